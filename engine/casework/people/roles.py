"""Proposes which voice of a call is the caller's. The analyst decides, since an other party's voiceprint is erased."""

from collections import Counter
from collections.abc import Mapping, Sequence

from engine.domain.links import CallVoice
from engine.domain.people import Person, Tier
from engine.domain.workspace import Exhibit


def propose_callers(
    calls: Sequence[Exhibit], people: Sequence[Person], lines: Mapping[str, str]
) -> tuple[list[CallVoice], list[Exhibit]]:
    """Returns the voices proposed as callers, and the calls that must be listened to.

    The caller is the one voice that recurs, leaving aside anyone whom the numbers show to be answering. No proposal
    would make an other party of a voice that has a lead.
    """
    person_of = {member.voice.id: person for person in people for member in person.members}
    calls_to = Counter(lines.get(call.call.to_number) for call in calls)
    answering = {person.id for person in people if _answers(person, calls_to)}
    proposed, undecided = [], []
    for call in calls:
        if call.targets or len(call.questioned) < 2:
            continue
        heard = [(voice, person) for voice in call.questioned if (person := person_of.get(voice.id))]
        recurring = [voice for voice, person in heard if len(person.members) > 1 and person.id not in answering]
        with_leads = [voice for voice, person in heard if person.tier is Tier.LEAD]
        if len(recurring) == 1 and all(voice is recurring[0] for voice in with_leads):
            proposed.append(CallVoice(call, recurring[0]))
        else:
            undecided.append(call)
    return proposed, undecided


def _answers(person: Person, calls_to: Mapping[str | None, int]) -> bool:
    """A person who is heard in every call to one number, whichever number rang it, is the one who picks it up."""
    is_one_line = len(person.to_numbers) == 1 and len(person.from_numbers) > 1
    return is_one_line and calls_to[person.to_numbers[0]] <= len(person.members)
