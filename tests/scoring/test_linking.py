from collections import defaultdict
from dataclasses import replace

import numpy as np
import pytest

from engine.domain.progress import silent
from engine.domain.voiceprints import Gallery
from engine.domain.voices import Sex
from engine.scoring import pairs as pairs_module
from engine.scoring.backend import Backend
from engine.scoring.grouping import Groups
from engine.scoring.index import SuspectIndex
from engine.scoring.linking import Linker
from engine.scoring.pairs import Pairs
from tests.support.crowds import callers, crowd_model
from tests.support.drawn import drawn_views, voiceprints
from tests.support.drawn_system import drawn_model


def compared(views, sexes=None):
    model, voices = crowd_model(), Gallery.of([[one] for one in voiceprints(views)], sexes)
    return Pairs(model, voices, model.cohort(model.voices(voices)))


def joined(views, share=0.05):
    return Linker(compared(views), share).join(lambda: Groups(range(len(views)), [Sex.UNKNOWN] * len(views)))


def true_links(views, found):
    return sum(views.speakers[one] == views.speakers[other] for one, other, _ in found.links)


def test_every_way_of_scoring_a_pair_gives_the_lr_of_a_comparison(monkeypatch):
    monkeypatch.setattr(pairs_module, "_COLUMNS", 7)
    monkeypatch.setattr(pairs_module, "_ROWS", 5)
    views, sexes = drawn_views(9, seed=2, each=1), [Sex.UNKNOWN, Sex.FEMALE, Sex.UNKNOWN] * 6
    prints = voiceprints(views)
    voices = Gallery.of([[one] for one in prints], sexes)
    pairs, index = Pairs(drawn_model(), voices, None), SuspectIndex(drawn_model(), voices)
    expected = np.array([index.compare([one], sex).unbounded_log10 for one, sex in zip(prints, sexes, strict=True)])
    later, earlier, log10_lr = pairs.reaching(-np.inf, silent)
    assert sorted(zip(later, earlier, strict=True)) == list(zip(*np.tril_indices(18, -1), strict=True))
    assert log10_lr == pytest.approx(expected[later, earlier], abs=1e-3)
    assert pairs.log10_lrs(np.arange(18), np.arange(18)) == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("accent", [0, 1])
def test_expected_chance_pairs_are_about_those_that_strangers_give(accent):
    views = callers(600, seed=3, calls=1, accent=accent)
    pairs, found = compared(views), joined(views)
    counted = np.count_nonzero(np.tril(pairs.log10_lrs(np.arange(600), np.arange(600)), -1) >= 1)
    assert 0.5 < found.chance_scale * pairs.chance.expected(1.0) / counted < 2
    assert found.links == []


def test_links_are_true_and_their_chance_pairs_stay_within_the_share():
    views = callers(60, seed=4, calls=3)
    found = joined(views)
    assert 110 <= true_links(views, found) <= 120
    assert len(found.links) <= 126
    assert found.chance_pairs.expected <= 0.05 * len(found.links)


def test_strangers_who_share_an_accent_are_not_linked_and_their_callers_are():
    views = callers(50, seed=6, accent=1).joined(callers(100, seed=7, calls=1))
    found = joined(views)
    assert true_links(views, found) >= max(40, 0.9 * len(found.links))


def test_a_large_case_still_gets_its_links():
    views = callers(2500, seed=4)
    found = joined(views)
    assert true_links(views, found) >= max(1500, 0.94 * len(found.links))


def test_a_few_seconds_of_alike_speech_make_no_link_in_a_large_case():
    views = callers(1, seed=7, calls=4).joined(callers(300, seed=8, calls=1))
    brief = views.conditions.copy()
    brief[:4, 0] = 2
    assert true_links(views, joined(views)) == 3
    assert true_links(views, joined(replace(views, conditions=brief))) == 0


def test_two_voices_that_both_show_a_mishap_are_not_linked(monkeypatch):
    views = callers(2, seed=7).joined(callers(30, seed=8, calls=1))
    monkeypatch.setattr(Backend, "distorted", lambda *_: np.arange(len(views)) < 3)
    assert [link[:2] for link in joined(views).links] == [(3, 2)]


def test_a_few_voices_keep_to_validations_rate():
    assert joined(callers(2, seed=4)).chance_scale == pytest.approx(1, abs=0.1)


def test_one_caller_who_makes_most_of_the_calls_is_linked():
    views = callers(1, seed=7, calls=40).joined(callers(15, seed=8, calls=1))
    assert sum(max(one, other) < 40 for one, other, _ in joined(views).links) >= 36


def test_groups_never_hold_two_voices_that_must_stay_apart():
    rng = np.random.default_rng(0)
    calls, sexes = rng.integers(40, size=80).tolist(), [list(Sex)[one] for one in rng.integers(3, size=80)]
    apart = [(one, other) for one, other in rng.integers(80, size=(30, 2)).tolist() if one != other]
    groups, members = Groups(calls, sexes, apart), defaultdict(list)
    joins = sum(groups.join(*pair) for pair in rng.integers(80, size=(300, 2)).tolist())
    for voice, label in enumerate(groups.labels):
        members[label].append(voice)
    assert len(members) == 80 - joins < 30
    assert not any(groups.are_together(*pair) for pair in apart)
    for voices in members.values():
        assert len({calls[voice] for voice in voices}) == len(voices)
        assert not {Sex.FEMALE, Sex.MALE} <= {sexes[voice] for voice in voices}
