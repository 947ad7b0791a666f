"""Where published files are fetched from when their publishers' hosts are blocked."""

import os
from pathlib import Path
from urllib.parse import urlsplit

from engine.domain.errors import VoxcaseError
from engine.runtime.files import write_atomically
from engine.runtime.folders import models_folder

HUB = "https://huggingface.co"
_CHOICE = "mirror.txt"


def mirrored(url: str, models: Path | None = None) -> str:
    """Returns the address to ask. A mirror holds each file under the path that it has on its publisher's host."""
    mirror = chosen_mirror(models) or (os.environ.get("HF_ENDPOINT", "") if url.startswith(f"{HUB}/") else "")
    return _checked(mirror) + urlsplit(url).path if mirror else url


def chosen_mirror(models: Path | None = None) -> str:
    """Returns the address in `VOXCASE_MIRROR`, or else the one kept with the models. It is empty if there is none."""
    choice = models_folder(models) / _CHOICE
    return os.environ.get("VOXCASE_MIRROR") or (choice.read_text("utf-8", "replace") if choice.is_file() else "")


def set_mirror(address: str, models: Path | None = None) -> None:
    """Keeps the address for every later download into this models folder. An empty one goes back to the publishers."""
    write_atomically(models_folder(models) / _CHOICE, _checked(address).encode() if address.strip() else b"")


def without_login(address: str) -> str:
    """Drops the name and password that a mirror's or a proxy's address may hold, so that it can be shown."""
    scheme, separator, rest = address.rpartition("://")
    return scheme + separator + rest.rpartition("@")[2]


def _checked(address: str) -> str:
    from urllib3.exceptions import LocationParseError
    from urllib3.util import parse_url

    address = address.strip().rstrip("/")
    try:
        parts = parse_url(address)
        if parts.scheme in ("http", "https") and parts.host and not (parts.query or parts.fragment):
            return address
    except LocationParseError:
        pass
    raise VoxcaseError(
        f"“{without_login(address)}” is not a mirror's address. Write it as https://HOST or https://HOST/FOLDER."
    )
