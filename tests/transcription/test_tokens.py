import pytest

from engine.domain.transcripts import Doubt, text_of
from engine.transcription.tokens import Token, loop_in, token_bytes, words_of


def tokens(*parts, probability=0.9):
    encoded = [part if isinstance(part, bytes) else part.encode() for part in parts]
    return [Token(data, place / 2, (place + 1) / 2, probability) for place, data in enumerate(encoded)]


def test_the_vocabulary_is_read_as_gpt_2_writes_it():
    assert token_bytes("ĠfÃ¼rĊ").decode() == " für\n"


def test_punctuation_joins_its_word_and_takes_none_of_its_time():
    words = words_of(tokens("Hel", "lo", ",", " $", "13", "."))
    assert [(one.text, one.start_s, one.end_s, one.attached) for one in words] == [
        ("Hello,", 0, 1, False),
        ("$13.", 2, 2.5, False),
    ]


def test_a_character_may_span_tokens_and_an_unfinished_one_is_dropped():
    bank = "银行".encode()
    words = words_of(tokens(bank[:2], bank[2:3], bank[3:], "。", " OK", bank[:1]))
    assert ([word.text for word in words], text_of(words)) == (["银", "行。", "OK"], "银行。 OK")


def test_a_likely_word_is_doubted_only_in_an_unlikely_passage():
    sure, unsure = tokens(" yes") * 7, tokens(" what", probability=0.2)
    assert [word.doubt for word in words_of(sure + unsure)] == [Doubt.NONE] * 7 + [Doubt.UNSURE]
    assert {word.doubt for word in words_of(unsure * 3 + sure[:1] + unsure * 3)} == {Doubt.UNSURE}


@pytest.mark.parametrize(
    ("text", "loop"),
    [("xy" + "abc" * 30, range(2, 8)), ("x" + "a" * 40 + "y", range(1, 3)), ("0," * 12, range(0)), ("", range(0))],
)
def test_a_loop_is_a_long_run_of_repeats(text, loop):
    assert loop_in(text) == loop
