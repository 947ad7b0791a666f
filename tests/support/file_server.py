"""A web server on this machine that can misbehave as real ones do."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer


class FileServer(HTTPServer):
    def __init__(self, files):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.files = files
        self.honours_range = True
        self.drops_after = None
        self.token = None
        self.asked = []  # each request's file name, and the byte it asked to start from


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        name = self.path.lstrip("/")
        start = int(self.headers.get("Range", "bytes=0-").removeprefix("bytes=").rstrip("-"))
        self.server.asked.append((name, start))
        if self.server.token and self.headers["Authorization"] != f"Bearer {self.server.token}":
            return self.send_error(401)
        if name not in self.server.files:
            return self.send_error(404)
        data = self.server.files[name]
        if start and self.server.honours_range:
            if start >= len(data):
                return self.send_error(416)
            self.send_response(206)
            self.send_header("Content-Range", f"bytes {start}-{len(data) - 1}/{len(data)}")
            data = data[start:]
        else:
            self.send_response(200)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        return self.wfile.write(data[: self.server.drops_after])

    def log_message(self, *_):
        pass


@contextmanager
def serving(files):
    with FileServer(files) as server:
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        try:
            yield server
        finally:
            server.shutdown()
            thread.join()
