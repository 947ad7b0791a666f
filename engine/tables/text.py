"""Turns bytes of unstated encoding into text."""

import codecs
from collections.abc import Sequence

_ASIAN = ("cp874", "cp932", "gb18030", "cp949", "big5hkscs")
_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
_WINDOWS = tuple(f"cp{page}" for page in range(1250, 1259))
FILE_ENCODINGS = (*_UNICODE, *_WINDOWS, *_ASIAN)
"""What Excel, Notepad and Praat save."""
ZIP_ENCODINGS = ("utf-8", "cp437", "cp850", "cp852", "cp857", "cp866", *_ASIAN)
"""What archivers write names in. On Windows that is the DOS code page."""


def encoding_of(data: bytes, among: Sequence[str] = FILE_ENCODINGS) -> str:
    """Raises `UnicodeError` for bytes that are not text."""
    import chardet

    found = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=among, compat_names=False)
    if not found["encoding"]:
        raise UnicodeError
    return codecs.lookup(found["encoding"]).name


def encoding_doubt(encoding: str, text: str) -> str:
    """Returns a sentence that shows how a legacy encoding was read, since a few words may fit several.

    Unicode needs none.
    """
    if encoding.startswith("utf") or text.isascii():
        return ""
    sample = next(line for line in text.splitlines() if not line.isascii())
    return f"the encoding is not stated, and was taken to be {encoding}, which gives “{sample[:100]}”."
