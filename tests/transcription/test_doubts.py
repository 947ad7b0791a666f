from dataclasses import replace

import pytest

from engine.domain.transcripts import Doubt, Word
from engine.transcription.doubts import may_be_invented, merit, with_doubts

CLEAR = "Is there anything else I can help with?"
INVENTED = "I'm going to go to the next one."
AT_FIRST = [0.1, 0.03, 0.94, 0.09, 0.23, 0.34, 0.07, 0.12]
"""What whisper-small gave those words after a mutter. By the third time, it gave most of them over 0.75."""


def said(text, chances=0.95):
    parts = text.split()
    chances = chances if isinstance(chances, list) else [chances] * len(parts)
    return [Word(part, 0, 1, probability=chance) for part, chance in zip(parts, chances, strict=True)]


def doubted(words):
    return [bool(word.doubt) for word in with_doubts(words)]


@pytest.mark.parametrize("text", [f"{INVENTED} " * 3, "Thank you. thank you, Thank you!", "谢 谢 你 " * 4])
def test_a_phrase_three_times_in_a_row_is_kept_and_wholly_marked_however_sure_the_model_is(text):
    words = said(f"Hello. {text} {CLEAR}")
    assert doubted(words) == [False] + [True] * len(text.split()) + [False] * 8
    assert may_be_invented(with_doubts(words))


@pytest.mark.parametrize("text", ["", f"{CLEAR} {CLEAR}", "No, no, no, no, no, no.", "0 " * 9, "20 20 20 14"])
def test_ordinary_repetition_is_neither_marked_nor_heard_again(text):
    assert not any(doubted(said(text)))
    assert not may_be_invented(with_doubts(said(text)))


def test_a_copy_of_doubtful_wording_is_doubtful_wherever_it_comes():
    marks = doubted(said(INVENTED, AT_FIRST) + said(CLEAR) + said(INVENTED))
    assert all(marks[:8] + marks[16:])
    assert not any(marks[11:14])


def test_a_doubtful_passage_or_a_loop_is_heard_again_but_not_a_doubtful_word():
    assert may_be_invented(with_doubts(said(CLEAR) + said(INVENTED, AT_FIRST)))
    assert may_be_invented([Word("so", 0, 1, doubt=Doubt.LOOP)] * 2)
    assert not may_be_invented(with_doubts(said(CLEAR) + said("Hapa", 0.2)))


def test_a_reading_gains_by_likely_words_and_never_by_inventing_repeating_or_skipping():
    clear = said(CLEAR)
    assert merit(clear + said("Yes, we do.", 0.7)) > merit(clear) > merit(said("Is there anything", 1.0))
    assert merit(clear + said(INVENTED, AT_FIRST)) < merit(clear)
    assert merit(clear * 3) == pytest.approx(merit(clear))
    assert merit(clear + [replace(word, doubt=Doubt.LOOP) for word in said("so so")]) < merit(clear)
