"""What can be done to exhibits without opening them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from engine.domain.repairs import Repairs
from engine.domain.voices import Role
from engine.domain.wording import clock, seconds
from engine.domain.workspace import CallRecord, Case, Exhibit
from forensic_app.gui.cases import case_actions
from forensic_app.gui.cases.repair_form import RepairForm
from forensic_app.gui.desk import Desk
from forensic_app.gui.terms import ROLES, format_text
from forensic_app.gui.text import tr, trn, when
from forensic_app.gui.widgets.dialogs import Form, show_lines

if TYPE_CHECKING:
    from engine.casework.batches import Batch
    from engine.casework.voices.recurring import Recurrence


def facts_text(exhibit: Exhibit) -> str:
    facts = exhibit.facts
    imported = tr("{format}. Imported {time}.", format=format_text(facts), time=when(facts.imported_at))
    record = " · ".join(f"{heading}: {cell}" for heading, cell in exhibit.call.details)
    diarizer = [tr("Diarized by {name}", name=facts.diarizer)] if facts.diarizer else []
    return "\n".join([imported, f"SHA-256 {facts.sha256}", *facts.notes, *diarizer, *[record] * bool(record)])


def describe(parent: QWidget, desk: Desk, exhibit: Exhibit) -> None:
    form = Form(parent, tr("Note and call details"), exhibit.facts.name, tr("Save"))
    remark = form.line(tr("Note"), exhibit.remark)
    fields = [
        form.line(tr("Time of the call"), exhibit.call.time),
        form.line(tr("From"), exhibit.call.from_number),
        form.line(tr("To"), exhibit.call.to_number),
    ]

    def accepted() -> None:
        time, caller, called = (field.text().strip() for field in fields)
        text, call = remark.text(), CallRecord(time, caller, called, exhibit.call.details)
        desk.change(lambda workspace: workspace.exhibits.describe(exhibit.id, remark=text, call=call))

    form.ask(accepted)


def repair(parent: QWidget, desk: Desk, exhibit: Exhibit) -> None:
    def chosen(repairs: Repairs) -> None:
        desk.run(
            tr("Repairing"),
            lambda workspace, _: workspace.exhibits.repair(exhibit.id, repairs),
            lambda _: case_actions.analyse(desk, [exhibit.id]),
        )

    form = RepairForm(parent, desk, exhibit)
    form.ask(lambda: chosen(form.repairs))


def roles_by_channel(parent: QWidget, desk: Desk, exhibits: Sequence[Exhibit]) -> None:
    ids = [exhibit.id for exhibit in exhibits]
    scope = trn("For the {n} selected call.", "For the {n} selected calls.", len(ids))
    form = Form(parent, tr("Set roles by channel"), f"{scope} {_about_roles()}", tr("Set roles"))
    channel, role = form.choice(tr("Whoever is on"), _channels()), form.choice(tr("Role"), ROLES, Role.OTHER_PARTY)

    def accepted(channel: int, role: Role) -> None:
        desk.change(lambda workspace: workspace.edits.set_role_by_channel(ids, channel, role), lambda b: _set(desk, b))

    form.ask(lambda: accepted(channel.value, role.value))


def roles_by_number(parent: QWidget, desk: Desk, case: Case) -> None:
    scope = tr("For this number's side of every call in the case.")
    form = Form(parent, tr("Set roles by telephone number"), f"{scope} {_about_roles()}", tr("Set roles"))
    number = form.line(tr("Number"), required=True, hint=tr("With or without its country code"))
    channel = form.choice(tr("The recorder puts the caller on"), _channels())
    role = form.choice(tr("Role"), ROLES, Role.OTHER_PARTY)

    def accepted(number: str, role: Role, channel: int) -> None:
        desk.change(
            lambda workspace: workspace.edits.set_role_by_number(case.id, number, role, channel),
            lambda batch: _set(desk, batch),
        )

    form.ask(lambda: accepted(number.text(), role.value, channel.value))


def find_recurring(parent: QWidget, desk: Desk, case: Case) -> None:
    def show(found: list[Recurrence]) -> None:
        if not found:
            desk.notify(tr("No audio recurs in this case."))
            return
        why = tr("The same audio is one recording heard twice, such as a menu prompt. It says nothing about a voice.")
        show_lines(parent, tr("Recurring audio"), why, [_recurrence_text(one) for one in found])

    title = tr("Looking for recurring audio")
    desk.run(title, lambda workspace, progress: workspace.exhibits.recurring(case.id, progress), show)


def _recurrence_text(found: Recurrence) -> str:
    names = {"first": found.first.facts.name, "second": found.second.facts.name}
    if found.is_same_file:
        return tr("{second} is the same file as {first}.", **names)
    return tr(
        "{second} from {there} shares {length} with {first} from {here}.",
        length=seconds(found.in_first.duration_s),
        here=clock(found.in_first.ranges[0][0]),
        there=clock(found.in_second.ranges[0][0]),
        **names,
    )


def _set(desk: Desk, batch: Batch[Exhibit]) -> None:
    desk.summarise(trn("Roles are set in {n} call.", "Roles are set in {n} calls.", len(batch.done)), batch.failures)


def _channels() -> dict[int, str]:
    return {0: tr("Channel 1 (left)"), 1: tr("Channel 2 (right)")}


def _about_roles() -> str:
    return tr(
        "Each party must have a channel of their own. An other party, such as a victim, is never searched, and their "
        "voiceprint is erased. Undo in any of these calls takes it back in all."
    )
