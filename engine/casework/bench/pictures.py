"""The entries that are made from a file or from audio: attachments and aligned phrases."""

import hashlib
import io
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from engine.casework.bench.voices import NotedVoices
from engine.casework.context import Context, storable
from engine.casework.intake.sources import file_source
from engine.domain.errors import BadInput, VoxcaseError
from engine.domain.notes import AlignedPhrase, Attachment, Example
from engine.phonetics.alignment import Alignment, Phrase

LARGEST_ATTACHMENT = 20 << 20
_LARGEST_PICTURE = 1400, 1400


def read_attachment(context: Context, path: Path, caption: str) -> tuple[Attachment, bytes]:
    data = bytearray()
    for block in file_source(path, context.store.files).blocks():
        data += block
        if len(data) > LARGEST_ATTACHMENT:
            raise BadInput(path, f"an attachment can be of {LARGEST_ATTACHMENT >> 20} MB at most.")
    if not data:
        raise BadInput(path, "it is empty.")
    sha256 = hashlib.sha256(data).hexdigest()
    return Attachment(storable(path.name), caption, sha256, len(data), _picture(path, data)), bytes(data)


def _picture(path: Path, data: bytearray) -> bytes:
    """Returns a copy for a white page, which has none of the file's metadata."""
    try:
        image = ImageOps.exif_transpose(Image.open(io.BytesIO(data), formats=["PNG", "JPEG"])).convert("RGBA")
    except UnidentifiedImageError:
        return b""
    except (OSError, ValueError, Image.DecompressionBombError) as error:
        raise BadInput(path, "it is a picture that is damaged or too large to print.") from error
    image.thumbnail(_LARGEST_PICTURE)
    return _png(Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("RGB"))


def align(context: Context, voices: NotedVoices, questioned: Example, known: Example) -> AlignedPhrase:
    examples = voices.checked(questioned), voices.checked(known)
    exhibits = [voices.cited_by(example)[0] for example in examples]
    if [exhibit is voices.questioned[0] for exhibit in exhibits] != [True, False]:
        raise VoxcaseError("Mark the phrase once in the questioned recording, and once in one of the suspect's.")
    phrases = (
        Phrase.marked(exhibit.facts.name, context.recording(exhibit), (one.start_s, one.end_s), one.channel)
        for exhibit, one in zip(exhibits, examples, strict=True)
    )
    alignment = Alignment.of(*phrases)
    first, second = (
        _png(Image.fromarray((255 - 255 * one.T[::-1]).astype(np.uint8))) for one in alignment.spectrograms()
    )
    return AlignedPhrase(*examples, tuple(alignment.rows()), (first, second))


def _png(image: Image.Image) -> bytes:
    buffer = io.BytesIO()
    image.save(buffer, "PNG")
    return buffer.getvalue()
