"""A download that is retried and resumed, and checked before it takes its name.

`huggingface_hub` would not do: it serves one of our three hosts, checks no pinned hash, and starts again from nothing
after an interruption.
"""

from __future__ import annotations

import re
import time
from collections.abc import Callable
from functools import partial
from http import HTTPStatus
from pathlib import Path
from typing import TYPE_CHECKING

from engine.domain.errors import ModelUnavailable
from engine.domain.progress import Progress, silent
from engine.runtime.files import digest_of
from engine.runtime.mirror import without_login

if TYPE_CHECKING:
    from requests import Response, Session

_CHUNK_BYTES = 1 << 18
_CONNECT_AND_READ_S = (15, 60)
_WAITS_S = (1, 2, 4)
"""The pauses between tries that bring nothing new. They ride out a hiccup, and tell an offline user within seconds."""
_LONGEST_WAIT_S = 60
_CANCEL_WITHIN_S = 0.2


class AccessRefused(ModelUnavailable):
    """The server wants a login or a token, or did not accept the one that it was given."""


def download(
    url: str, destination: Path, checksum: str, progress: Progress = silent, stage: str = "Downloading", token: str = ""
) -> None:
    """Fetches `url`, unless `destination` already has the `checksum`, which is "sha256:HEX" or "md5:HEX".

    What has arrived is kept in `<destination>.part`, and the next call goes on from there. Progress is in bytes.
    """
    algorithm, expected = checksum.lower().split(":")
    if destination.is_file() and digest_of(destination, algorithm) == expected:
        return
    from engine.runtime.web import new_session

    destination.parent.mkdir(parents=True, exist_ok=True)
    part = destination.with_name(destination.name + ".part")
    with new_session(token) as session:
        for is_last_chance in (False, True):
            was_pieced = _fetch_with_retries(session, url, part, partial(progress, stage))
            if (found := digest_of(part, algorithm)) == expected:
                part.replace(destination)
                return
            part.unlink()
            if is_last_chance or not was_pieced:  # otherwise the joining may be at fault, so fetch the whole once
                raise ModelUnavailable(
                    f"{without_login(url)} is not the published file: its {algorithm} is {found}, not {expected}. It "
                    "was discarded. A network's sign-in page or filter may have answered in the server's place."
                )


def _fetch_with_retries(session: Session, url: str, part: Path, progress: Callable[[int, int], None]) -> bool:
    """Returns whether the file was pieced together from more than one answer."""
    from engine.runtime.web import Failure

    waits, total = iter(_WAITS_S), 0

    def report(done: int, size: int) -> None:
        nonlocal total
        progress(done, total := size)

    while True:
        held = _size(part)
        try:
            _fetch(session, url, part, report)
            return held > 0
        except Failure as failure:
            if _size(part) > held:
                waits = iter(_WAITS_S)
            elif failure.transient and (wait_s := next(waits, None)) is not None:
                until = time.monotonic() + min(max(wait_s, failure.wait_s), _LONGEST_WAIT_S)
                while time.monotonic() < until:
                    progress(held, max(held + 1, total))
                    time.sleep(_CANCEL_WITHIN_S)
            else:
                is_login = failure.status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN)
                kind = AccessRefused if is_login else ModelUnavailable
                raise kind(f"{without_login(url)} could not be downloaded: {failure}") from None


def _fetch(session: Session, url: str, part: Path, progress: Callable[[int, int], None]) -> None:
    """Asks once for what `part` lacks."""
    import requests

    from engine.runtime import web

    held = _size(part)
    headers = {"Range": f"bytes={held}-"} if held else {}
    try:
        with session.get(url, headers=headers, stream=True, timeout=_CONNECT_AND_READ_S) as response:
            if held and response.status_code == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
                return  # nothing is left to fetch
            if not response.ok:
                raise web.refusal(response)
            done, total = _extent(response)
            part.touch()
            with part.open("r+b") as file:  # written over in place, so that a try which starts again loses nothing
                file.seek(done)
                for chunk in response.iter_content(_CHUNK_BYTES):
                    done += file.write(chunk)
                    progress(done, max(done, total))
                if done < total:
                    raise web.Failure("the server sent only a part of it.", transient=True)
                file.truncate()
    except requests.RequestException as error:
        raise web.failure(url, error) from error


def _extent(response: Response) -> tuple[int, int]:
    """Returns where the body starts in the file, and the file's size or 0.

    The status does not tell: a server may answer a range with 200, and send either that range or the whole file.
    """
    if stated := re.fullmatch(r"bytes (\d+)-\d+/(\d+|\*)", response.headers.get("Content-Range", "")):
        return int(stated[1]), int(stated[2].replace("*", "0"))
    length = response.headers.get("Content-Length", "")
    return 0, int(length) if length.isdecimal() and "Content-Encoding" not in response.headers else 0


def _size(part: Path) -> int:
    return part.stat().st_size if part.exists() else 0
