"""The suspects as the system searches them, kept in memory until one of them changes."""

from __future__ import annotations

import threading
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from engine.casework.analysis import analyse
from engine.casework.context import Context
from engine.domain.progress import Progress
from engine.store import gallery
from engine.store.library import Database

if TYPE_CHECKING:
    from engine.scoring.index import SuspectIndex
    from engine.systems.system import System

_RECORDINGS_PER_LOCK = 20_000


@dataclass(frozen=True, slots=True, eq=False)
class Known:
    """The suspects who have a voiceprint. Person i of `index` has the id `suspect_ids[i]`."""

    suspect_ids: NDArray[np.bytes_]
    index: SuspectIndex


class IndexCache:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._lock = threading.Lock()
        self._stamps: dict[str, str] | None = None
        self._known: Known | None = None

    def prepare(self, system: System, progress: Progress) -> None:
        """Makes the voiceprints that an edit or a change of system has left missing, and packs them."""
        store, fingerprint = self._context.store, system.fingerprint
        with store.reading() as db:
            loose = sorted(set(gallery.SHARDS) - gallery.stamps(db, fingerprint).keys())
            lacking = [exhibit_id for shard in loose for exhibit_id in gallery.lacking(db, fingerprint, shard)]
        analyse(self._context, system, lacking, progress, "Recomputing the suspects' voiceprints").all_done()
        total = len(loose)
        while loose:
            with store.locked() as db:
                packed = 0
                while loose and packed < _RECORDINGS_PER_LOCK:
                    packed += gallery.pack(db, fingerprint, loose.pop())
            progress("Indexing the suspects", total - len(loose), total)

    def known(self, db: Database, system: System) -> Known | None:
        """As this view of the database has them. None where there is nobody to search."""
        stamps = gallery.stamps(db, system.fingerprint)
        with self._lock:
            if stamps != self._stamps:
                self._stamps = self._known = None  # two large indexes would not fit in memory
                loaded = gallery.load(db, system.fingerprint)
                self._known = Known(loaded.suspect_ids, system.index(loaded.gallery)) if loaded.gallery else None
                self._stamps = stamps if len(stamps) == len(gallery.SHARDS) else None
            return self._known

    def forget(self) -> None:
        with self._lock:
            self._stamps = self._known = None
