"""Asks how a population is to be validated for a case. Every default is what was measured."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QFormLayout, QFrame, QLineEdit, QSpinBox, QWidget

from engine.domain.populations import CaseSide, Population, SideOptions, ValidationPlan
from forensic_app.gui.terms import conditions_text
from forensic_app.gui.text import tr
from forensic_app.gui.widgets.controls import Choice, column, frame, label, row, show_text
from forensic_app.gui.widgets.dialogs import Form, pick_file

_CALIBRATIONS = {"logistic": tr("Logistic regression"), "bi-gaussianized": tr("Bi-Gaussianized")}
_NOISES = {False: tr("Generated"), True: tr("From the recording's pauses")}
_ROOMS: dict[bool | Path | None, str] = {False: tr("None added"), True: tr("Generated rooms")}


class _SideFields(QFrame):
    def __init__(self, title: str, side: CaseSide, codecs: Sequence[str], start: SideOptions) -> None:
        super().__init__()
        self.setProperty("kind", "card")

        def named(field: str) -> str:
            return f"{title}: {field}"

        self._offered = codecs
        self.codecs = QLineEdit(placeholderText=tr("The file's own: {codec}", codec=side.codec))
        self.codecs.setAccessibleName(named(tr("codecs")))
        if side.conditions.is_wideband:
            self.codecs.setPlaceholderText(tr("None: a wideband side is not coded"))
            self.codecs.setEnabled(False)
        self._fault = label(kind="warning")
        self.codecs.textChanged.connect(self._show_fault)
        self.band = QCheckBox(tr("As measured"))
        self.band.setChecked(True)
        self.band.setAccessibleName(named(tr("band as measured")))
        self.edges = [
            QSpinBox(minimum=20, maximum=1000, value=300, suffix=" Hz"),
            QSpinBox(minimum=1001, maximum=8000, value=3400, suffix=" Hz"),
        ]
        for edge, name in zip(self.edges, (tr("lowest frequency"), tr("highest frequency")), strict=True):
            edge.hide()
            edge.setAccessibleName(named(name))
            self.band.toggled.connect(edge.setHidden)
        self._noise = Choice(named(tr("noise")), _NOISES)
        self._room: Choice[bool | Path | None] = Choice(named(tr("room")), {})
        self._room.activated.connect(self._pick_room)
        fields = QFormLayout()
        fields.addRow(tr("Codecs"), self.codecs)
        fields.addRow(tr("Band"), row(self.band, *self.edges))
        fields.addRow(tr("Noise"), self._noise)
        fields.addRow(tr("Room"), self._room)
        measured = label(conditions_text(side.conditions), "muted")
        layout = column(label(title, "heading"), measured, None, self._fault, fields)
        layout.setContentsMargins(12, 10, 12, 10)
        self.setLayout(layout)
        self._fill(start)

    def _fill(self, options: SideOptions) -> None:
        self.band.setChecked(options.band_hz is None)
        for edge, hz in zip(self.edges, options.band_hz or (), strict=False):
            edge.setValue(round(hz))
        self._noise.offer(_NOISES, options.exhibit_noise)
        self._offer_rooms(options.room)
        if self.codecs.isEnabled():
            self.codecs.setText(", ".join(options.codecs or ()))
        self._show_fault()

    @property
    def options(self) -> SideOptions:
        chain = tuple(self.codecs.text().lower().replace(",", " ").split())
        band = None if self.band.isChecked() else (self.edges[0].value(), self.edges[1].value())
        return SideOptions(chain or None, band, self._noise.value, self._room.value or False)

    def is_valid(self) -> bool:
        return not self._unknown_codec()

    def _unknown_codec(self) -> str:
        return next((name for name in self.options.codecs or () if name not in self._offered), "")

    def _show_fault(self) -> None:
        name = self._unknown_codec()
        show_text(self._fault, name and tr("There is no codec “{name}”. Give the nearest of those below.", name=name))

    def _offer_rooms(self, room: bool | Path = False) -> None:
        own: dict[bool | Path | None, str] = {room: room.name} if isinstance(room, Path) else {}
        self._room.offer({**_ROOMS, **own, None: tr("An impulse response…")}, room)

    def _pick_room(self) -> None:
        if self._room.value is None:
            self._offer_rooms()
            pick_file(self, tr("A room's impulse response"), self._offer_rooms)


def ask_plan(
    parent: QWidget,
    start: ValidationPlan,
    sides: tuple[CaseSide, CaseSide],
    populations: Sequence[Population],
    codecs: Sequence[str],
    forecast: str,
    planned: Callable[[ValidationPlan], object],
) -> None:
    """The form opens with the choices of `start`, whose selection it keeps."""
    selection = start.selection
    why = tr(
        "The speakers of “{name}” are put through each side's measured conditions. Change only what you know and "
        "Voxcase cannot measure. Every validation is kept, and the report discloses it.",
        name=next(one.name for one in populations if one.id == selection.population),
    )
    form = Form(parent, tr("Validate for this case"), why, tr("Validate"))
    name = form.line(tr("Name"), start.name, hint=tr("By default, the population's and the exhibit's"))
    known = _SideFields(tr("Known"), sides[0], codecs, start.known)
    questioned = _SideFields(tr("Questioned"), sides[1], codecs, start.questioned)
    both = row()
    for fields in (questioned, known):
        both.addWidget(fields, 1)
        fields.codecs.textChanged.connect(form.check)
        form.require(fields.is_valid)
    form.add("", frame(both))
    chain = tr("Codecs, in the order that the call passed through them: {names}.", names=", ".join(codecs))
    form.add("", label(chain, "muted"))
    calibration = form.choice(tr("Calibration"), _CALIBRATIONS, start.calibration)
    form.add("", label(forecast, "heading"))
    form.setMinimumWidth(940)

    def accepted() -> None:
        planned(ValidationPlan(selection, name.text().strip(), known.options, questioned.options, calibration.value))

    form.ask(accepted)
