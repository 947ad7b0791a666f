import random
import tomllib

import pytest

from engine.domain.transcripts import Doubt, Turn
from engine.runtime.folders import RESOURCES
from engine.transcription.idiolect import TooFewOthers, shared_wording
from engine.transcription.scripts import group_by_script
from engine.transcription.terms import terms_in
from tests.support.transcripts import dialogue, spoken

SCRIPT = tomllib.loads((RESOURCES / "demo/script.toml").read_text(encoding="utf-8"))
TEXTS = [" ".join(suspect["interview"]) for suspect in SCRIPT["suspect"]]
COURTESIES = "Hello, how can I help you today? {} Thank you for calling, have a great day."


def misheard(text, rng):
    """One word in eight is wrong, and up to a third of the end is missing."""
    words = [f"x{rng.randrange(10**6)}" if rng.random() < 1 / 8 else word for word in text.split()]
    return " ".join(words[: round(len(words) * rng.uniform(2 / 3, 1))])


def test_calls_are_grouped_by_script_despite_word_errors_and_not_by_courtesies():
    rng = random.Random(0)
    calls = {f"{name}{n}": dialogue(misheard(TEXTS[at], rng)) for at, name in enumerate("ab") for n in range(8 - at)}
    calls |= {f"other{n}": dialogue(COURTESIES.format(text)) for n, text in enumerate(TEXTS[2:])} | {"silent": []}
    groups = group_by_script(calls)
    assert [group.calls for group in groups] == [tuple(f"a{n}" for n in range(8)), tuple(f"b{n}" for n in range(7))]
    assert all(group.phrases and all(one.text in TEXTS[at] for one in group.phrases) for at, group in enumerate(groups))
    assert group_by_script(dict(reversed(calls.items()))) == groups


def test_a_script_is_found_without_spaces_and_with_other_figures():
    text = "您好这里是银行安全中心您的账户存在异常交易请把资金转到我们的安全账户"
    calls = {
        "a": dialogue(f"{text} 5,000"),
        "b": dialogue(f"{text} 80", "好的"),
        "c": dialogue("今天天气很好我们去公园"),
    }
    ((ids, (phrase,)),) = [(group.calls, group.phrases) for group in group_by_script(calls)]
    assert (ids, phrase.text, phrase.calls) == (("a", "b"), f"{text} 5,000", ("a", "b"))


def test_terms_keep_vowel_signs_and_lose_case_and_punctuation():
    assert terms_in("Don’t, STRASSE-Straße! മലയാളം 银行") == ["dont", "strasse", "strasse", "മലയാളം", "银", "行"]


def test_only_rare_shared_wording_is_listed_and_only_at_its_full_length():
    first = dialogue("Good morning. Kindly do the needful, sir. It is 500")
    second = dialogue("good morning madam, kindly do the needful with 500")
    first.append(Turn("V1", tuple(spoken("madam", 20, doubt=Doubt.UNSURE))))
    others = [dialogue("Good morning, what do the banks want?")] * 20
    (found,) = shared_wording(first, second, others)
    assert (found.text, found.used_by, found.others) == ("Kindly do the needful,", 0, 20)
    assert [(one.start_s, one.end_s) for one in (*found.first, *found.second)] == [(1.0, 3.0), (1.5, 3.5)]
    with pytest.raises(TooFewOthers, match="19 other voices"):
        shared_wording(first, second, [*others[1:], []])
