"""Installing the segmentation model and the recommended system, and offering to at the first run."""

from pathlib import Path

from PySide6.QtWidgets import QWidget

from engine.domain.evidence import SystemCard
from engine.domain.progress import Progress
from engine.runtime.left_out import lacks
from forensic_app.gui.desk import Desk, Notice, Tone
from forensic_app.gui.jobs import Lane
from forensic_app.gui.text import tr
from forensic_app.gui.widgets.dialogs import Form, pick_file, pick_folder

_OFFERED = "offered_recommended_system"


def offer_at_first_run(parent: QWidget, desk: Desk) -> None:
    """The model is offered until it is there, and the system once."""

    def look(_: object) -> tuple[bool, bool]:
        from engine.systems.catalogue import RECOMMENDED, installed_systems
        from engine.systems.models import has_segmentation

        return has_segmentation(desk.models), any(one.name == RECOMMENDED for one in installed_systems(desk.models))

    def offer(found: tuple[bool, bool]) -> None:
        has_model, has_system = found
        if not has_model:
            _welcome(parent, desk, has_system)
        elif not has_system and not desk.settings.contains(_OFFERED):
            text = tr("The recommended system, campplus, makes far fewer errors than the built-in one.")
            desk.notify(text, Tone.NOTICE, (tr("Install campplus…"), lambda: ask_for_recommended(parent, desk)))
        desk.settings.setValue(_OFFERED, True)

    desk.read("first run", look, offer, Lane.AUDIO)


def install_model(desk: Desk, source: Path | None = None) -> None:
    from engine.systems.models import install_segmentation

    def installed(_: bool) -> None:
        desk.notify(tr("The segmentation model is installed."))
        desk.use_system(desk.system_name)

    title = tr("Installing the segmentation model")
    desk.run(title, lambda _, progress: install_segmentation(desk.models, source, progress), installed)


def install_model_from_folder(parent: QWidget, desk: Desk) -> None:
    pick_folder(parent, tr("Folder with the segmentation model"), lambda folder: install_model(desk, folder))


def import_system_from_file(parent: QWidget, desk: Desk) -> None:
    def load(path: Path) -> SystemCard:
        from engine.systems.transfer import import_system

        return import_system(path, desk.models).card

    def chosen(path: Path) -> None:
        desk.run(tr("Importing a system"), lambda *_: load(path), lambda card: _offer_to_use(desk, card), Lane.INSTALL)

    pick_file(parent, tr("Exported system"), chosen, tr("Exported systems (*.zip)"))


def ask_for_recommended(parent: QWidget, desk: Desk) -> None:
    if lacks("torch"):
        text = tr(
            "The packaged application leaves out PyTorch, which fitting campplus needs. Install campplus where Voxcase "
            "is installed with Python, write it to a file with “voxcase system export”, and import that file here."
        )
        form = Form(parent, tr("Install campplus"), text, tr("Import a system…"))
        form.ask(lambda: import_system_from_file(parent, desk))
        return
    Form(parent, tr("Install campplus"), _about_recommended(), tr("Download and install")).ask(
        lambda: _install_recommended(desk)
    )


def install_recommended_from_files(parent: QWidget, desk: Desk) -> None:
    def with_model(model: Path) -> None:
        pick_file(parent, tr("Manifest of labelled speech"), lambda speech: _install_recommended(desk, model, speech))

    pick_file(parent, tr("CAM++ checkpoint"), with_model, tr("Checkpoints (*.pt)"))


def _install_recommended(desk: Desk, model: Path | None = None, speech: Path | None = None) -> None:
    from engine.systems.catalogue import RECOMMENDED

    notices: list[str] = []

    def install(_: object, progress: Progress) -> SystemCard:
        from engine.systems.corpus import manifest_rows
        from engine.systems.install import install_system

        notices.extend(manifest_rows(speech).notices if speech else ())
        return install_system(RECOMMENDED, desk.models, model, speech, progress)

    desk.run(
        tr("Installing {name}", name=RECOMMENDED),
        install,
        lambda card: _offer_to_use(desk, card, tuple(notices)),
        Lane.INSTALL,
    )


def _offer_to_use(desk: Desk, card: SystemCard, notices: tuple[str, ...] = ()) -> None:
    desk.system_changed.emit()
    use = tr("Use it now"), lambda: desk.use_system(card.name)
    desk.noticed.emit(Notice(tr("The system {name} is installed.", name=card.name), Tone.NOTICE, notices, use))


def _welcome(parent: QWidget, desk: Desk, has_system: bool) -> None:
    needed = tr(
        "Voxcase needs the segmentation model (a 6 MB download) to find who speaks when. "
        "Nothing about your cases is sent. With no network, install it from a folder under Systems."
    )
    text = needed if has_system else f"{needed}\n\n{_about_recommended()}"
    form = Form(parent, tr("Set up Voxcase"), text, tr("Download and install"))
    form.cancel.setText(tr("Not now"))
    also = None if has_system else form.tick(tr("Also install campplus (recommended)"), checked=True)

    def accepted() -> None:
        install_model(desk)
        if also and also.isChecked():
            _install_recommended(desk)

    form.ask(accepted)


def _about_recommended() -> str:
    return tr(
        "The system campplus makes far fewer errors than the built-in one. Installing it downloads a network and "
        "about 1.3 GB of public speech, and fits the system on this computer, which takes a while. You can work "
        "meanwhile, and if you cancel, it goes on later from where it stopped."
    )
