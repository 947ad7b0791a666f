"""How the spectrogram and the formant tracks are computed, and the form that changes that."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from engine.phonetics.formants import FormantSettings
from engine.speech.display import SpectrogramSettings
from forensic_app.gui.text import tr
from forensic_app.gui.widgets.dialogs import Form


def ask_settings(
    parent: QWidget,
    shown: SpectrogramSettings,
    tracked: FormantSettings,
    chosen: Callable[[SpectrogramSettings, FormantSettings], object],
) -> None:
    advice = tr(
        "A window of 5 ms shows formants and pulses, and one of 32 ms shows harmonics. Formant ceilings of 5,000 Hz "
        "suit most men and 5,500 Hz most women, with 10 poles. On a call, try 3,400 Hz with 7."
    )
    form = Form(parent, tr("Spectrogram settings"), advice, tr("Apply"))
    window = form.number(tr("Window (ms)"), round(shown.window_s * 1000), 2, 64)
    top = form.number(tr("Highest frequency (Hz)"), round(shown.top_hz), 500, 8000)
    depth = form.number(tr("Dynamic range (dB)"), round(shown.range_db), 20, 120)
    emphasis = form.tick(tr("Raise the spectrum by 6 dB an octave"), shown.pre_emphasis)
    ceiling = form.number(tr("Formant ceiling (Hz)"), round(tracked.ceiling_hz), 2000, 8000)
    poles = form.number(tr("Poles"), tracked.poles, 4, 16)
    for box in (top, ceiling):
        box.setSingleStep(100)
    form.ask(
        lambda: chosen(
            SpectrogramSettings(window.value() / 1000, top.value(), depth.value(), emphasis.isChecked()),
            FormantSettings(ceiling.value(), poles.value()),
        )
    )
