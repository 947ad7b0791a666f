"""What the analyst does with links and callers."""

from pathlib import Path

from PySide6.QtWidgets import QDoubleSpinBox, QWidget

from engine.domain.links import CHANCE_SHARE, Caller, CaseLinks, Link, Verdict
from engine.domain.workspace import Case
from forensic_app.gui.desk import Desk
from forensic_app.gui.text import tr, trn
from forensic_app.gui.widgets.dialogs import Form, pick_destination

VERDICTS = {Verdict.PROPOSED: tr("Proposed"), Verdict.CONFIRMED: tr("Confirmed"), Verdict.REJECTED: tr("Rejected")}


def link_calls(desk: Desk, case: Case, chance_share: float = CHANCE_SHARE) -> None:
    def linked(found: CaseLinks) -> None:
        several = trn(
            "Found {n} probable caller with several calls.",
            "Found {n} probable callers with several calls.",
            len(found.callers),
        )
        desk.notify(several if found.callers else tr("No two voices met the rule for a link."))

    desk.run(tr("Linking"), lambda ws, progress: ws.links.run(case.id, chance_share, progress=progress), linked)


def ask_threshold(parent: QWidget, desk: Desk, case: Case) -> None:
    rule = tr(
        "Links are made from the strongest down, while the pairs expected by chance in the whole case stay within "
        "this share of them. A larger share finds more true links, and more false ones."
    )
    form = Form(parent, tr("Link the calls"), rule, tr("Link"))
    share = QDoubleSpinBox(decimals=1, minimum=0.1, maximum=100, suffix=" %", value=100 * CHANCE_SHARE)
    form.add(tr("Chance pairs allowed"), share)
    form.ask(lambda: link_calls(desk, case, share.value() / 100))


def judge(desk: Desk, verdict: Verdict, link: Link, remark: str | None = None) -> None:
    note = link.remark if remark is None else remark
    desk.change(lambda workspace: workspace.links.review(*link.voice_ids, verdict, note))


def ask_verdict(parent: QWidget, desk: Desk, link: Link) -> None:
    form = Form(parent, tr("Judge the link"), verb=tr("Save"))
    remark = form.line(tr("Note"), link.remark)
    verdicts = {one: VERDICTS[one] for one in (Verdict.CONFIRMED, Verdict.REJECTED)}
    verdict = form.choice(tr("Verdict"), verdicts, link.verdict)
    form.ask(lambda: judge(desk, verdict.value, link, remark.text()))


def search_with(desk: Desk, caller: Caller) -> None:
    desk.run(
        tr("Searching"),
        lambda workspace, progress: workspace.links.search(caller.members[0].voice.id, progress),
        lambda search: desk.open_case(caller.members[0].exhibit.case_id or "", lambda: desk.go("search", search.id)),
    )


def keep(parent: QWidget, desk: Desk, caller: Caller) -> None:
    why = tr("The caller joins the suspects, and later calls are searched against them. Listen to the links first.")
    form = Form(parent, tr("Keep the caller in the database"), why, tr("Keep"))
    name = form.line(tr("Name"), hint=tr("Unnamed caller, and a code"))

    def accepted(text: str) -> None:
        desk.change(
            lambda workspace: workspace.links.keep(caller.members[0].voice.id, text),
            lambda kept: desk.notify(tr("The caller is in the database, as {name}.", name=kept.name)),
        )

    form.ask(lambda: accepted(name.text()))


def export(parent: QWidget, desk: Desk, suffix: str, found: CaseLinks) -> None:
    def write(path: Path, force: bool) -> None:
        desk.run(
            tr("Exporting"),
            lambda workspace, _: workspace.links.export(found.case.id, path, force=force),
            lambda _: desk.notify(tr("The links are in {path}.", path=path)),
        )

    pick_destination(parent, tr("Export the links"), found.case.title, suffix, write)
