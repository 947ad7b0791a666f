"""A comparison as a workspace lists it, and the examiner's draft of its report."""

from dataclasses import dataclass, field
from datetime import date, datetime

from engine.domain.comparisons import Affirmation, Event, ExhibitDetails, ListeningCheck, Person, Review
from engine.domain.evidence import LikelihoodRatio
from engine.domain.notes import NotesPart


@dataclass(frozen=True, slots=True)
class ComparisonResult:
    """A refused comparison has a reason and no LR."""

    id: str
    case_id: str
    compared_at: datetime
    exhibit: str
    voice: str
    voice_id: str
    system: str
    suspect_id: str | None
    suspect: str
    validation_id: str | None = None
    """None on the generic population."""
    lr: LikelihoodRatio | None = None
    reason: str | None = None
    outdated: bool = False

    @property
    def is_evaluative(self) -> bool:
        """A comparison without a case's validation is investigative, and takes no verbal scale."""
        return self.validation_id is not None


@dataclass(frozen=True, slots=True)
class Particulars:
    """All that the examiner writes. The workspace supplies the rest of the report."""

    examiner: Person
    template: str = "evaluative"
    """A shipped template's name, or a file's path."""
    requester: str = ""
    requested_on: date | None = None
    request: str = ""
    information: str = ""
    assistants: tuple[Person, ...] = ()
    limitations: tuple[str, ...] = ()
    mismatches: tuple[str, ...] = ()
    """Those that cannot be measured, such as speaking style."""
    statements: dict[str, str] = field(default_factory=dict)
    custody: dict[str, tuple[Event, ...]] = field(default_factory=dict)
    """By the recording's SHA-256."""
    named_on_other_grounds: bool = False
    """The suspect was named before any search listed them. The searches are disclosed either way."""
    correction: str = ""
    """Why an issued report is being replaced."""
    exhibits: dict[str, ExhibitDetails] = field(default_factory=dict)
    """By the recording's SHA-256."""
    editors: dict[str, str] = field(default_factory=dict)
    """The name of the person behind each login that made an edit."""
    conclusion: str = ""
    """The examiner's own, with the score in view."""
    unprinted: tuple[NotesPart, ...] = ()


@dataclass(frozen=True, slots=True)
class Draft:
    id: str
    case_id: str
    comparison_id: str
    started_at: datetime
    particulars: Particulars
    listening: ListeningCheck | None = None
    affirmations: tuple[Affirmation, ...] = ()
    review: Review | None = None
    replaces: str | None = None
    """The id of the issued report that it corrects."""
    other_reviews: tuple[Review, ...] = ()
    """Further reviews of the same evidence. Where anyone disagrees, `review` is a dissent."""
    login: str = ""
    """The computer's account that it was started under, which is the examiner's unless `editors` names another."""
