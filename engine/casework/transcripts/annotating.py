"""What a person does to a transcript. It is evidence: logged, never computed away, and kept even once withdrawn."""

from collections.abc import Callable
from dataclasses import replace

from engine.casework.context import Context, required, storable
from engine.casework.transcripts.derived import (
    ANNOTATIONS,
    in_force,
    save_annotations,
    stored_annotations,
    stored_transcript,
)
from engine.casework.voices.analysis import about
from engine.casework.voices.voice_edits import checked
from engine.domain.errors import BadInput, VoxcaseError
from engine.domain.spans import Span
from engine.domain.transcripts import Act, Annotation, Word, text_of
from engine.domain.workspace import Exhibit, NotFound
from engine.store import codec, derived, exhibits
from engine.store.derived import Basis
from engine.transcription.corrections import affirmed, retyped

MOST_CHARACTERS = 10_000


class Annotating:
    """Times are seconds and channels count from 0. A passage is the words whose middles lie in the span."""

    def __init__(self, context: Context) -> None:
        self._context = context

    def correct(self, exhibit_id: str, span: Span, text: str, channel: int | None = None) -> Annotation:
        """Replaces a passage, or fills a stretch that has no words. An empty text strikes the passage out."""

        def fill(exhibit: Exhibit, blank: Annotation, words: list[Word]) -> Annotation:
            if len(on := _channels(exhibit, blank, words)) != 1:
                raise BadInput(exhibit.facts.name, "that stretch is not on one channel alone. Say which is meant.")
            if not words and not text.strip():
                raise VoxcaseError("There are no words there to strike out.")
            typed = retyped(words, _within_limit(text), (blank.start_s, blank.end_s), on[0])
            return replace(blank, channel=on[0], words=typed)

        return self._add(Act.CORRECTED, exhibit_id, span, channel, fill)

    def check(self, exhibit_id: str, span: Span | None = None, channel: int | None = None) -> Annotation:
        """Records that a passage, or with no span all of it, was listened to and is right. It then stays as it is."""
        return self._add(
            Act.CHECKED, exhibit_id, span, channel, lambda _, one, words: replace(one, words=affirmed(words))
        )

    def star(self, exhibit_id: str, span: Span, channel: int | None = None) -> Annotation:
        return self._add(Act.STARRED, exhibit_id, span, channel, lambda _, blank, __: blank)

    def note(self, exhibit_id: str, span: Span, text: str) -> Annotation:
        note = required(_within_limit(text), "the note a text")
        return self._add(Act.NOTED, exhibit_id, span, None, lambda _, blank, __: replace(blank, note=note))

    def withdraw(self, exhibit_id: str, annotation_id: str) -> None:
        with self._context.change("annotation withdrawn", annotation=annotation_id) as change:
            exhibit, made = exhibits.get(change.db, exhibit_id), stored_annotations(change.db, exhibit_id)
            change.details.update(about(exhibit))
            if not (found := next((one for one in made if one.id == annotation_id and not one.withdrawn_by), None)):
                raise NotFound("annotation", annotation_id)
            later = (one for one in made[made.index(found) + 1 :] if one.sets_words and in_force(one, exhibit))
            if found.act is Act.CORRECTED and any(one.covers(word) for one in later for word in found.words):
                raise VoxcaseError("That passage has since been corrected or checked. Withdraw that first.")
            withdrawn = replace(found, withdrawn_by=self._context.actor)
            save_annotations(change.db, exhibit, tuple(withdrawn if one is found else one for one in made))

    def of_exhibit(self, exhibit_id: str) -> list[tuple[Annotation, str]]:
        """Returns all that were ever made, oldest first, each with why it is not in force, or with nothing."""
        with self._context.store.reading() as db:
            exhibit = exhibits.get(db, exhibit_id)
            return [(one, _lapse(one, exhibit)) for one in stored_annotations(db, exhibit_id)]

    def highlights(self, case_id: str) -> list[tuple[Exhibit, Annotation]]:
        """Returns a case's starred passages and notes."""
        with self._context.store.reading() as db:
            annotated = (exhibits.get(db, key) for key in derived.exhibits_with(db, ANNOTATIONS, case_id))
            made = ((exhibit, one) for exhibit in annotated for one in stored_annotations(db, exhibit.id))
            return [(exhibit, one) for exhibit, one in made if not one.sets_words and in_force(one, exhibit)]

    def _add(
        self,
        act: Act,
        exhibit_id: str,
        span: Span | None,
        channel: int | None,
        fill: Callable[[Exhibit, Annotation, list[Word]], Annotation],
    ) -> Annotation:
        context, key = self._context, codec.new_id()
        with context.change(f"passage {act}", annotation=key) as change:
            exhibit, stored = exhibits.get(change.db, exhibit_id), stored_transcript(change.db, exhibit_id)
            change.details.update(about(exhibit))
            if channel is not None and channel not in range(len(exhibit.marks or ())):
                raise BadInput(exhibit.facts.name, f"it has no channel {channel + 1}.")
            times_s = checked(exhibit, span or (0.0, exhibit.facts.duration_s))
            blank = Annotation(key, act, *times_s, channel, context.actor, codec.now(), Basis.of(exhibit).sha256)
            if blank.sets_words and not stored:
                raise BadInput(exhibit.facts.name, "it has not been transcribed yet.")
            words = list(filter(blank.covers, stored.words if stored else ()))
            annotation = fill(exhibit, replace(blank, before=text_of(words)), words)
            save_annotations(change.db, exhibit, (*stored_annotations(change.db, exhibit_id), annotation))
        return annotation


def _channels(exhibit: Exhibit, blank: Annotation, words: list[Word]) -> list[int]:
    if blank.channel is not None:
        return [blank.channel]
    return sorted({word.channel for word in words} or range(len(exhibit.marks or ())))


def _within_limit(text: str) -> str:
    if len(text) > MOST_CHARACTERS:
        raise VoxcaseError(f"A correction or note can have at most {MOST_CHARACTERS:,} characters.")
    return storable(text)


def _lapse(annotation: Annotation, exhibit: Exhibit) -> str:
    if annotation.withdrawn_by:
        return f"withdrawn by {annotation.withdrawn_by}"
    return "" if in_force(annotation, exhibit) else "made before a repair changed the times"
