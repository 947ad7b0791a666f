"""Writes the application's `licences` folder: the list, every licence's text, and FFmpeg's source."""

import re
import shutil
from pathlib import Path

from engine import __version__
from engine.runtime.files import remove
from installer import ffmpeg
from installer.bootstrap import ROOT
from installer.licences.inventory import Component, standard_texts
from installer.licences.policy import is_permissive

_OPENING = f"""Voxcase {__version__} is under the Apache License 2.0, whose text is in Voxcase.txt.

It comes with the work of others that is listed below, each part under its own terms. The list was made from the files
of this very build. The texts are in the folders that it names, and the standard texts in `standard`.

Parts marked * are under the LGPL or the MPL. You may change them, put your own versions in their place, and examine
this program as far as that needs: each is in separate files. FFmpeg's source, and the script that built it, are in
`source`. For the others, the list says where the source is published.
"""


def write_notices(components: list[Component], work: Path) -> None:
    folder = work / "licences"
    remove(folder)
    _copy(ROOT / "LICENSE", folder / "Voxcase.txt")
    for source in (work / ffmpeg.ARCHIVE, Path(ffmpeg.__file__)):
        _copy(source, folder / "source" / f"{source.name}{'.txt' * (source.suffix == '.py')}")
    entries = [_OPENING]
    for one in components:
        for text in standard_texts(one.licence):
            _copy(text, folder / "standard" / ("Apache-2.0.txt" if text.name == "LICENSE" else text.name))
        own = re.sub(r"[^\w.]+", "-", one.name).strip("-")
        for number, text in enumerate(one.texts, 1):
            _copy(text, folder / own / (f"{number:02}-{text.name}" if len(one.texts) > 1 else text.name))
        facts = {"Licence": one.licence, "Credit": one.credit, "Source": one.source, "Texts": own * bool(one.texts)}
        title = f"{one.name} {one.version}".strip() + " *" * (not is_permissive(one.licence))
        entries.append("".join([f"{title}\n", *(f"    {key}: {value}\n" for key, value in facts.items() if value)]))
    (folder / "THIRD-PARTY.txt").write_text("\n".join(entries), encoding="utf-8")


def _copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(source, target)
