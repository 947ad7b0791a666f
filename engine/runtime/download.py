"""The only code that uses the network: a resumable download, checked before it takes its name."""

from http import HTTPStatus
from pathlib import Path

from engine.domain.errors import ModelUnavailable
from engine.domain.progress import Progress, silent
from engine.runtime.files import digest_of

_CHUNK_BYTES = 1 << 18
_PATIENCE_S = 60


def download(
    url: str, destination: Path, checksum: str, progress: Progress = silent, stage: str = "Downloading"
) -> None:
    """Fetches `url`, unless `destination` already has the `checksum`, which is "sha256:HEX" or "md5:HEX".

    What has arrived is kept in `<destination>.part`, and the next call goes on from there. Progress is in bytes.
    """
    algorithm, expected = checksum.lower().split(":")
    if destination.is_file() and digest_of(destination, algorithm) == expected:
        return
    destination.parent.mkdir(parents=True, exist_ok=True)
    part = destination.with_name(destination.name + ".part")
    while True:
        held = part.stat().st_size if part.exists() else 0
        _fetch(url, part, held, progress, stage)
        found = digest_of(part, algorithm)
        if found == expected:
            part.replace(destination)
            return
        part.unlink()
        if not held:  # otherwise the part left earlier may be at fault, so fetch the whole once
            raise ModelUnavailable(
                f"{url} is not the published file: its {algorithm} is {found}, not {expected}. It was discarded. "
                "Try again, or from another network."
            )


def _fetch(url: str, part: Path, held: int, progress: Progress, stage: str) -> None:
    import requests

    headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={held}-"} if held else {})
    try:
        with requests.get(url, headers=headers, stream=True, timeout=_PATIENCE_S) as response:
            if held and response.status_code == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
                return  # nothing is left to fetch
            if not response.ok:
                raise ModelUnavailable(
                    f"{url} could not be downloaded: the server answered {response.status_code} {response.reason}."
                )
            done = held if response.status_code == HTTPStatus.PARTIAL_CONTENT else 0
            total = done + int(response.headers.get("Content-Length", 0))
            with part.open("ab" if done else "wb") as file:
                for chunk in response.iter_content(_CHUNK_BYTES):
                    done += file.write(chunk)
                    progress(stage, done, max(done, total))
    except requests.exceptions.SSLError as error:
        raise ModelUnavailable(
            f"{url} could not be downloaded: no trusted connection could be made. If your network has its own "
            "certificate authority, name its certificate file in REQUESTS_CA_BUNDLE."
        ) from error
    except requests.RequestException as error:
        raise ModelUnavailable(
            f"{url} could not be downloaded: the server could not be reached, or the connection was lost. "
            "Check the network and try again; the download goes on from where it stopped."
        ) from error
