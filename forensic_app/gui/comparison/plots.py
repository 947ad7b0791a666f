"""Rows of plots for a validation and for two voices."""

from collections.abc import Sequence

from PySide6.QtWidgets import QWidget

from engine.domain.evidence import Validation
from engine.domain.figures import Figure
from engine.domain.wording import cost, lr_range, percent
from forensic_app.gui.text import tr
from forensic_app.gui.widgets.controls import column, label, row
from forensic_app.gui.widgets.figure import FigurePlot


class PlotRow(QWidget):
    def __init__(self, count: int) -> None:
        super().__init__()
        self._plots = [FigurePlot() for _ in range(count)]
        self._caption = label(kind="muted")
        layout = column(row(*self._plots), self._caption)
        layout.setStretch(0, 1)
        self.setLayout(layout)

    def show_figures(self, figures: Sequence[Figure] = (), caption: str = "") -> None:
        self._caption.setText(caption)
        for place, plot in enumerate(self._plots):
            plot.show_figure(figures[place] if figures else None)


def validation_figures(trials: Validation, case: float | None = None) -> tuple[Figure, ...]:
    """Making the figures is slow enough to belong in the background."""
    from engine.scoring import plots
    from engine.scoring.metrics import Tally

    tally, bounds = Tally.of(trials.same_log10_lr, trials.different_log10_lr), trials.log10_bounds
    return (
        plots.distributions_figure(tally, case, bounds),
        plots.det_figure(tally, case),
        plots.tippett_figure(tally, case, bounds),
    )


def performance_text(trials: Validation, cllr_interval: tuple[float, float], on_two_occasions: int) -> str:
    return tr(
        "Cllr {cllr} (95 % interval {low} to {high}), Cllr-min {least}, equal error rate {eer}, from {speakers:,} "
        "speakers on two occasions. The data can support likelihood ratios of {bounds}.",
        cllr=cost(trials.metrics.cllr),
        low=cost(cllr_interval[0]),
        high=cost(cllr_interval[1]),
        least=cost(trials.metrics.cllr_min),
        eer=percent(trials.metrics.eer),
        speakers=on_two_occasions,
        bounds=lr_range(trials.log10_bounds),
    )
