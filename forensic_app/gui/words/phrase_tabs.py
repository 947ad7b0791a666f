"""Finding a phrase, and the watch list."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QCheckBox, QLineEdit

from engine.domain.workspace import Case
from forensic_app.gui.desk import Desk
from forensic_app.gui.text import tr, trn
from forensic_app.gui.widgets.controls import Choice, push
from forensic_app.gui.words.passages import Passage
from forensic_app.gui.words.tab import Tab

if TYPE_CHECKING:
    from engine.casework.transcripts.finding import Hit, Hits, Watch

_FIRST_PAGE, _GROWTH = 50, 10


class _HitsTab(Tab):
    def __init__(self, desk: Desk, name: str) -> None:
        super().__init__(desk, name, {tr("Voice"): 8, tr("Said"): 0})
        self.limit = _FIRST_PAGE
        self._more = push(tr("Show more"), self._show_more)
        self._more.hide()
        self.passages.tools.addWidget(self._more)

    def start(self) -> None:
        self.limit = _FIRST_PAGE
        self.again()

    def show_hits(self, hits: Hits) -> None:
        summary = trn("{n} hit", "{n} hits", len(hits.items)) + (tr(", and there are more") if hits.has_more else "")
        nothing = tr("Not found. A word that was misheard, or is in a call with no transcript, cannot be found.")
        self.passages.show_passages([_passage(hit) for hit in hits.items], nothing, summary)
        self._more.setVisible(hits.has_more)

    def _show_more(self) -> None:
        self.limit *= _GROWTH
        self.again()


class PhraseTab(_HitsTab):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk, tr("Hits"))
        self.text = self._box(tr("Word, phrase or number"))
        self._speaker = self._box(tr("Said by: voice, role or suspect"))
        self._speaker.setMaximumWidth(220)
        self._near = QCheckBox(tr("Near spellings"))
        self._everywhere = Choice(tr("Where"), {False: tr("This case"), True: tr("Every case")})
        self._near.toggled.connect(self.start)
        self._everywhere.activated.connect(self.start)
        tools = push(tr("Find"), self.start, "primary"), push(tr("Watch for it"), self._watch)
        self.arrange(self.text, self._speaker, self._near, self._everywhere, *tools)
        self.clear()

    def clear(self) -> None:
        super().clear()
        self.passages.show_passages((), tr("Type what to find. A star at the end finds the start of a word."))

    def refresh(self, case: Case) -> None:
        text, speaker, near, limit = self.text.text(), self._speaker.text(), self._near.isChecked(), self.limit
        if not text.strip():
            self.clear()
            return
        case_id = None if self._everywhere.value else case.id
        self.read(
            lambda workspace: workspace.transcripts.find.phrase(text, case_id, near=near, speaker=speaker, limit=limit),
            self.show_hits,
        )

    def _box(self, name: str) -> QLineEdit:
        box = QLineEdit(placeholderText=name, clearButtonEnabled=True)
        box.setAccessibleName(name)
        box.returnPressed.connect(self.start)
        return box

    def _watch(self) -> None:
        text, near, case = self.text.text(), self._near.isChecked(), self.desk.now.case
        case_id = case.id if case and not self._everywhere.value else None
        self.desk.change(
            lambda workspace: workspace.transcripts.find.watch(text, case_id, near=near),
            lambda watch: self.desk.notify(tr("“{phrase}” is on the watch list.", phrase=watch.phrase)),
        )


class WatchTab(_HitsTab):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk, tr("Hits of the watched phrase"))
        self._hits: dict[Watch, Hits] = {}
        self._watch: Choice[Watch] = Choice(tr("Watched phrase"), {})
        self._watch.setMinimumWidth(420)
        self._watch.activated.connect(self._show_chosen)
        self._remove = push(tr("Stop watching"), self._unwatch)
        self.arrange(self._watch, self._remove, None)

    def clear(self) -> None:
        super().clear()
        self._show([])

    def refresh(self, case: Case) -> None:
        limit = self.limit
        self.read(lambda ws: ws.transcripts.find.watched(case.id, limit), self._show)

    def _show(self, watched: list[tuple[Watch, Hits]]) -> None:
        chosen, self._hits = self._watch.value if self._hits else None, dict(watched)
        ordered = sorted(watched, key=lambda pair: -len(pair[1].items))
        self._watch.offer({watch: _title(watch, hits) for watch, hits in ordered}, chosen)
        self._remove.setEnabled(bool(watched))
        self._show_chosen()

    def _show_chosen(self) -> None:
        if self._hits:
            self.show_hits(self._hits[self._watch.value])
        else:
            self.passages.show_passages(
                (), tr("Nothing is watched. Type a phrase under Words, and choose “Watch for it”.")
            )

    def _unwatch(self) -> None:
        watch = self._watch.value
        self.desk.change(lambda workspace: workspace.transcripts.find.unwatch(watch.phrase, watch.case_id))


def _title(watch: Watch, hits: Hits) -> str:
    count = trn("{n}{more} hit", "{n}{more} hits", len(hits.items), more="+" * hits.has_more)
    remarks = [count, watch.near and tr("near spellings"), not watch.case_id and tr("watched in every case")]
    return f"{watch.phrase} ({', '.join(one for one in remarks if one)})"


def _passage(hit: Hit) -> Passage:
    text = tr("Machine translation: {text}", text=hit.text) if hit.in_translation else hit.text
    return Passage(hit.exhibit, (hit.start_s, hit.end_s), (hit.voice, text))
