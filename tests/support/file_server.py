"""A web server and a proxy on this machine, which can misbehave as real ones do."""

import select
import socket
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class FileServer(ThreadingHTTPServer):
    daemon_threads = False

    def __init__(self, files, tls=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        self.files = files
        self.range_status = 206  # None ignores ranges
        self.longest_range = None
        self.drops_after = None
        self.errors = []  # the statuses of the next answers
        self.retry_after = None
        self.moved_to = None
        self.token = None
        self.tunnels_to = None  # as a proxy, the one server that it connects to
        self.asked = []  # each request's file name, and the byte it asked to start from
        self.logins = []


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server, name = self.server, self.path.lstrip("/")
        start = int(self.headers.get("Range", "bytes=0-").removeprefix("bytes=").rstrip("-"))
        server.asked.append((name, start))
        server.logins.append(self.headers["Authorization"])
        if server.errors:
            return self._answer(server.errors.pop(0), {"Retry-After": server.retry_after or 0})
        if server.token and self.headers["Authorization"] != f"Bearer {server.token}":
            return self._answer(401)
        if server.moved_to:
            return self._answer(302, {"Location": server.moved_to + self.path})
        if name not in server.files:
            return self._answer(404)
        data = server.files[name]
        if not (server.range_status and (start or server.longest_range)):
            return self._answer(200, body=data)
        if start >= len(data):
            return self._answer(416)
        piece = data[start:][: server.longest_range]
        extent = {"Content-Range": f"bytes {start}-{start + len(piece) - 1}/{len(data)}"}
        return self._answer(server.range_status, extent, piece)

    def do_CONNECT(self):
        self.server.asked.append((self.path, 0))
        if self.server.errors:
            return self._answer(self.server.errors.pop(0))
        with socket.create_connection(self.server.tunnels_to.server_address) as far, suppress(ConnectionError):
            self.send_response(200)
            self.end_headers()
            other = {far: self.connection, self.connection: far}
            while data := (ready := select.select(list(other), [], [])[0][0]).recv(1 << 16):
                other[ready].sendall(data)
        return None

    def _answer(self, status, headers=None, body=b""):
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **(headers or {})}.items():
            self.send_header(name, str(value))
        self.end_headers()
        with suppress(ConnectionError):
            self.wfile.write(body[: self.server.drops_after])

    def log_message(self, *_):
        pass


@contextmanager
def serving(files, tls=None):
    with FileServer(files, tls) as server:
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        try:
            yield server
        finally:
            server.shutdown()
            thread.join()
