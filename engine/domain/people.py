"""A case as people: who called, how often, whom, and who they might be. Every figure is one that a run recorded."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from enum import IntEnum, StrEnum

from engine.domain.evidence import LikelihoodRatio
from engine.domain.links import Caller, CallVoice, CaseLinks, Member, Verdict
from engine.domain.spans import total_s
from engine.domain.wording import lr_number
from engine.domain.workspace import Case, Exhibit, Lead, Review


class Tier(IntEnum):
    LEAD = 0
    POSSIBLE = 1
    NONE = 2


@dataclass(frozen=True, slots=True)
class Match:
    """One suspect's standing results for one person. They are never combined: the strongest speaks for itself."""

    results: tuple[Lead, ...]
    """One for each call, strongest first. Where any is a lead, the possibles are left out."""

    @property
    def best(self) -> Lead:
        return self.results[0]

    @property
    def name(self) -> str:
        return self.best.candidate.name

    @property
    def suspect_id(self) -> str:
        return self.best.candidate.suspect_id

    @property
    def tier(self) -> Tier:
        return Tier.LEAD if self.best.candidate.lead else Tier.POSSIBLE

    @property
    def is_reviewed(self) -> bool:
        return any(one.review is not Review.NEW for one in self.results)

    @property
    def lr_text(self) -> str:
        return capped_text(self.best.candidate.lr)


@dataclass(frozen=True, slots=True)
class Person:
    """A probable caller, or a voice that is linked to no other."""

    number: int
    """The place in the case's list, from 1. It changes as the results do."""
    caller: Caller
    given_name: str
    matches: tuple[Match, ...]
    """Leads come before possibles, and within each the suspect who came up in most calls is first."""
    results: tuple[Lead, ...]
    """Every lead and possible for their voices, with those that are dismissed, outdated or superseded."""
    times: tuple[datetime, ...]
    """The times of the calls whose records give one that can be read, earliest first."""
    from_numbers: tuple[str, ...]
    to_numbers: tuple[str, ...]
    """Each line is here once, however the records write it."""

    @property
    def id(self) -> str:
        """Returns the id of their first voice. Any of their voices names them."""
        return self.members[0].voice.id

    @property
    def members(self) -> tuple[Member, ...]:
        return self.caller.members

    @property
    def name(self) -> str:
        return self.given_name or f"Person {self.number}"

    @property
    def tier(self) -> Tier:
        return self.matches[0].tier if self.matches else Tier.NONE

    @property
    def is_confirmed(self) -> bool:
        return all(one.link.verdict is Verdict.CONFIRMED for one in self.members if one.link)

    @property
    def stands_out(self) -> bool:
        """Says whether there is anything to tell of them beyond the one call that they are heard in."""
        return bool(len(self.members) > 1 or self.matches or self.given_name or self.caller.kept_as)

    @property
    def sample(self) -> Member:
        """Returns the voice with most speech."""
        return max(self.members, key=lambda one: total_s(one.exhibit.speech(one.voice)))

    @property
    def dates_text(self) -> str:
        return " to ".join(dict.fromkeys(f"{at:%Y-%m-%d}" for at in (*self.times[:1], *self.times[-1:])))

    @property
    def suspects_text(self) -> str:
        kept = [f"Kept as {one.name}" for one in self.caller.kept_as]
        return "; ".join([*kept, *map(self.match_text, self.matches)])

    def match_text(self, match: Match) -> str:
        calls = f" ({len(match.results):,} of {len(self.members):,} calls)" * (len(self.members) > 1)
        return f"{'Lead' if match.tier is Tier.LEAD else 'Possible only'}: {match.name}{calls}"


@dataclass(frozen=True, slots=True)
class Recommendation:
    """A call that is worth hearing, and why."""

    person: Person
    voice: CallVoice
    reason: str


class Question(StrEnum):
    ROLES = "roles"
    WHO_CALLED = "who called"
    LEADS = "leads"
    SEVERAL_SUSPECTS = "several suspects"
    SHARED_SUSPECT = "shared suspect"
    GROUPS = "groups"
    REFUSED = "refused"


@dataclass(frozen=True, slots=True)
class Decision:
    question: Question
    text: str
    subject: Person | Exhibit
    """Where to start."""


@dataclass(frozen=True, slots=True)
class Overview:
    case: Case
    calls: tuple[Exhibit, ...]
    """A recording that only repeats another's audio is not among them."""
    repeats: int
    suspects: int
    nameless_leads: int
    """The number of leads to suspects who are not in this workspace."""
    people: tuple[Person, ...]
    """Those with a lead come first, then those with a possible, and then the rest by their number of calls."""
    links: CaseLinks | None
    refused: tuple[tuple[CallVoice, str], ...]
    proposed_callers: tuple[CallVoice, ...]
    """For calls with several voices and no target, the voice that is proposed as the caller's."""
    undecided: tuple[Exhibit, ...]
    """The calls with several voices for which nothing can be proposed."""
    times: Mapping[str, datetime]
    """By exhibit. A time is naive where its record names no zone."""
    lines: Mapping[str, str]
    """Maps each way in which the records write a number to the one way in which it is shown."""
    first_seen: Mapping[tuple[str, str], datetime]
    """By voice and suspect, when a search first gave that lead."""
    measured_against: tuple[str, ...]
    """The sentences that say what the searches' LRs were measured against."""
    paragraph: str
    """The analyst's own words, for the briefing."""
    is_current: bool
    """False if `People.update` has work to do."""

    @property
    def summary(self) -> str:
        if self.case.is_blind:
            return f"{counted(len(self.calls), 'call')}. The case is blind, so nothing is linked or searched."
        people = self.people
        several, tiers = sum(len(one.members) > 1 for one in people), [one.tier for one in people]
        repeats = f" Not counted, since they repeat another's audio: {counted(self.repeats, 'recording')}."
        found = (
            f"Searched against {counted(self.suspects, 'suspect')}: a lead for "
            f"{counted(tiers.count(Tier.LEAD), 'person', 'people')}, and only a possible for "
            f"{tiers.count(Tier.POSSIBLE):,}."
        )
        if self.nameless_leads:
            found += f" Not shown: {counted(self.nameless_leads, 'lead')} to suspects who are not in this workspace."
        return (
            f"{counted(len(self.calls), 'call')}, with {counted(several, 'person', 'people')} heard in several and "
            f"{counted(len(people) - several, 'voice')} linked to no other.{repeats * bool(self.repeats)} "
            + (found if self.measured_against else "No suspects have been searched.")
        )

    def news(self, since: datetime) -> str:
        """Says what has been added and found after a time. It is empty if nothing has."""
        calls = sum(one.facts.imported_at > since for one in self.calls)
        leads = [
            f"{match.name} for {person.name}"
            for person in self.people
            for match in person.matches
            if match.tier is Tier.LEAD
            and min(self.first_seen[one.voice.voice_id, match.suspect_id] for one in match.results) > since
        ]
        parts = [f"{counted(calls, 'new call')}."] * bool(calls) + [f"New leads: {listed(leads, 5)}."] * bool(leads)
        return " ".join(parts)


def capped_text(lr: LikelihoodRatio) -> str:
    """Returns the stated LR, with the analyst's word for a bound."""
    return lr_number(lr.log10) + " (capped)" * lr.is_bounded


def counted(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def listed(texts: Iterable[str], most: int) -> str:
    every = list(texts)
    return ", ".join(every[:most]) + f" and {len(every) - most:,} more" * (len(every) > most)
