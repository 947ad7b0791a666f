"""The installed systems, how accurate each was in validation, and which is in use."""

from functools import partial

from engine.domain.evidence import Metrics, SystemCard
from engine.domain.wording import cost, percent
from engine.systems.catalogue import WITHOUT_TORCH, installed_systems
from engine.systems.models import has_segmentation
from forensic_app.gui import setup
from forensic_app.gui.desk import Desk
from forensic_app.gui.records import diarizers
from forensic_app.gui.text import tr
from forensic_app.gui.views import View
from forensic_app.gui.widgets.controls import Line, button, column, frame, label, menu_button, show_text, splitter
from forensic_app.gui.widgets.tables import Column, Table


class SystemsView(View):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        columns: list[Column[SystemCard]] = [
            Column(tr("System"), lambda card: card.name, 14),
            Column("", lambda card: tr("In use") if card == desk.card else "", 7),
            Column(tr("Method"), lambda card: card.extractor),
            Column(
                tr("Equal error rate"), lambda card: percent(card.metrics.eer), 8, lambda card: card.metrics.eer, True
            ),
            Column("Cllr", lambda card: cost(card.metrics.cllr), 8, lambda card: card.metrics.cllr, True),
        ]
        self.table = table = Table(tr("Systems"), columns, lambda card: card.name)
        table.chosen.connect(self._show_card)
        self._cards: tuple[SystemCard, ...] = ()
        self._has_model = True
        self._problem, self._name, self._about = label(kind="warning"), Line(kind="heading"), label()
        self._hashes = label(kind="muted")
        self._metrics = Table(tr("Accuracy by length of speech"), _metric_columns(), sortable=False)

        recommended = setup.recommended()

        def lacks_system() -> bool:
            return all(card.name != recommended for card in self._cards)

        def unused() -> SystemCard | None:
            return table.current if table.current != desk.card else None

        hint = tr("Voiceprints are recomputed at the next search. Those of different systems are never compared.")
        use = self.command_on(unused, tr("Use this system"), lambda card: desk.use_system(card.name), hint=hint)
        ask, from_files = partial(setup.ask_to_install, self, desk), partial(setup.install_from_files, self, desk)
        get = self.command(tr("Install {name}…", name=recommended), partial(ask, recommended), when=lacks_system)
        others = sorted({WITHOUT_TORCH} - {recommended})
        more = [
            self.command(tr("Import a system…"), partial(setup.import_system_from_file, self, desk)),
            *(self.command(tr("Install {name}…", name=name), partial(ask, name)) for name in others),
            *(
                self.command(tr("Install {name} from files…", name=name), partial(from_files, name))
                for name in (recommended, *others)
            ),
            *(
                self.command(text, run, when=lambda: not self._has_model)
                for text, run in (
                    (tr("Download the segmentation model"), partial(setup.install_model, desk)),
                    (
                        tr("Install the segmentation model from a folder…"),
                        partial(setup.install_model_from_folder, self, desk),
                    ),
                )
            ),
            self.command(tr("Install pyannote.audio's pipeline…"), partial(diarizers.install_from_hub, self, desk)),
            self.command(
                tr("Install pyannote.audio's pipeline from a folder…"),
                partial(diarizers.install_from_folder, self, desk),
            ),
            self.command(tr("Mirror for downloads…"), partial(setup.choose_mirror, self, desk)),
        ]
        diarizer = self.command(tr("Diarizer…"), partial(diarizers.choose, self, desk))
        table.opened.connect(use.trigger)
        card = frame(column(self._name, self._about, self._metrics, label(_terms(), "muted"), self._hashes), "card", 12)
        tools = [None, button(diarizer), button(use), button(get, "primary"), menu_button(tr("More"), *more)]
        self.lay_out(tr("Systems"), tools, self._problem, splitter("systems", (table, 1), (card, 4), vertical=True))
        self._problem.hide()
        self.setFocusProxy(table)
        desk.system_changed.connect(self.refresh)

    def refresh(self) -> None:
        models = self.desk.models
        self.desk.read(self, lambda _: (installed_systems(models), has_segmentation(models)), self._show)

    def _show(self, found: tuple[tuple[SystemCard, ...], bool]) -> None:
        self._cards, self._has_model = found
        missing = tr("The segmentation model is missing, so no recording can be analysed. Install it under “More”.")
        show_text(self._problem, self.desk.system_problem or ("" if self._has_model else missing))
        self.table.show_records(self._cards)
        if not self.table.current:
            self.table.select(self.desk.card.name if self.desk.card else self._cards and self._cards[0].name)

    def _show_card(self) -> None:
        self.sync()
        if not (card := self.table.current):
            return
        self._name.setText(f"{card.name}: {card.extractor}")
        self._about.setText(
            tr(
                "Fitted on {speech}: {training:,} speakers for training, and {validation:,} others for validation. "
                "Real calls are harder than this speech, so expect more errors in casework.",
                speech=card.speech,
                training=card.training_speakers,
                validation=card.validation_speakers,
            )
        )
        self._metrics.show_records([(tr("All"), card.metrics), *card.metrics_by_duration])
        hashes = [(tr("Fingerprint"), card.fingerprint), *card.model_hashes]
        self._hashes.setText("\n".join(f"{name}: {value}" for name, value in hashes))


def _metric_columns() -> list[Column[tuple[str, Metrics]]]:
    return [
        Column(tr("Shorter recording’s speech"), lambda one: one[0]),
        Column(tr("Equal error rate"), lambda one: percent(one[1].eer), 10, numeric=True),
        Column(tr("Same speaker, LR under 1"), lambda one: percent(one[1].misleading_same), 10, numeric=True),
        Column(tr("Different speakers, LR over 1"), lambda one: percent(one[1].misleading_different), 10, numeric=True),
        Column("Cllr", lambda one: cost(one[1].cllr), 8, numeric=True),
        Column("Cllr-min", lambda one: cost(one[1].cllr_min), 8, numeric=True),
    ]


def _terms() -> str:
    return tr(
        "The equal error rate is how often the system is wrong about a pair of recordings, at the threshold where it "
        "misses as often as it raises a false alarm. Cllr scores the likelihood ratios themselves: 0 is perfect, and "
        "1 or more tells a court nothing."
    )
