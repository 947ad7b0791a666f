"""A case's people, suspects and telephone numbers as entities and links, for a chart or a link-analysis program."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from engine.domain.people import Overview, Person, Tier
from engine.domain.workspace import Exhibit

LINK_COLUMNS = (
    "Entity 1 Type",
    "Entity 1 Identity",
    "Entity 1 Label",
    "Entity 2 Type",
    "Entity 2 Identity",
    "Entity 2 Label",
    "Link Label",
    "Link Strength",
    "Date",
    "Time",
    "UTC Offset",
    "Description",
)


@dataclass(slots=True)
class LineUse:
    number: str
    made: list[Exhibit] = field(default_factory=list)
    received: list[Exhibit] = field(default_factory=list)
    people: dict[int, Person] = field(default_factory=dict)
    """By their number, the people who stand out and are heard on either side of its calls."""


def lines_used(found: Overview) -> list[LineUse]:
    """Returns each telephone line with its calls, the busiest first."""
    heard: dict[str, dict[int, Person]] = defaultdict(dict)
    for person in found.people:
        for member in person.members if person.stands_out else ():
            heard[member.exhibit.id][person.number] = person
    lines = {number: LineUse(number) for number in found.lines.values()}
    for call in found.calls:
        for is_made, text in (True, call.call.from_number), (False, call.call.to_number):
            if line := lines.get(found.lines.get(text, "")):
                (line.made if is_made else line.received).append(call)
                line.people.update(heard[call.id])
    return sorted(lines.values(), key=lambda line: -len(line.made) - len(line.received))


def link_rows(found: Overview) -> Iterator[list[str]]:
    """Gives a row for each link, with both of its entities, under `LINK_COLUMNS`. No voice's link is "Confirmed"."""
    note = "Synthetic demonstration. " * found.case.synthetic

    def call_entity(call: Exhibit) -> list[str]:
        return ["Event", f"call {call.id}", call.facts.name]

    def when(call: Exhibit) -> list[str]:
        at = found.times.get(call.id)
        return [f"{at:%Y-%m-%d}", f"{at:%H:%M:%S}", f"{at:%z}"] if at else ["", "", ""]

    for person in found.people:
        ours = ["Person", f"voice {person.id}", person.name]
        for match in person.matches:
            theirs = ["Person", f"suspect {match.suspect_id}", match.name]
            kind = ["Lead", "Unconfirmed"] if match.tier is Tier.LEAD else ["Possible only", "Tentative"]
            words = f"{person.match_text(match)}. Strongest likelihood ratio {match.lr_text}. Not an identification."
            yield [*ours, *theirs, *kind, "", "", "", " ".join([note + words, *found.measured_against])]
        for member in person.members:
            call = member.exhibit
            yield [*ours, *call_entity(call), "Heard in", "Unconfirmed", *when(call), note + member.voice.label]
    for line in lines_used(found):
        for label, calls in ("Made", line.made), ("Received", line.received):
            for call in calls:
                ours = ["Telephone", line.number, line.number]
                yield [*ours, *call_entity(call), label, "Confirmed", *when(call), f"{note}From the call records."]
