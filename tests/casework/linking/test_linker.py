from collections import defaultdict
from dataclasses import replace

import numpy as np
import pytest

from engine.domain.progress import silent
from engine.domain.voiceprints import Gallery
from engine.domain.voices import Sex
from engine.scoring import pairs as pairs_module
from engine.scoring.grouping import Groups
from engine.scoring.linking import Linker
from engine.scoring.pairs import Pairs
from tests.support.drawn import WIDTH, drawn_views, voiceprints
from tests.support.drawn_system import DrawnSystem


def clear_views(speakers, seed, calls, shift=0.0):
    """Each speaker's calls of 20 s, which differ little. `shift` is what they all have in common."""
    views, rng = drawn_views(speakers, seed, occasions=calls, each=1), np.random.default_rng(seed)
    people = 1 + shift * (-1) ** np.arange(WIDTH) + rng.normal(size=(speakers, WIDTH))
    embeddings = people[views.speakers] + 0.3 * rng.normal(size=views.embeddings.shape)
    return replace(views, embeddings=embeddings, conditions=np.tile([20, 20, 3800, 0], (len(views), 1)))


def compared(views, sexes=None):
    gallery = Gallery.of([[one] for one in voiceprints(views)], sexes)
    return Pairs(DrawnSystem().index(gallery), gallery)


def joined(views, share=0.05):
    return Linker(compared(views), share).join(lambda: Groups(range(len(views)), [Sex.UNKNOWN] * len(views)))


def test_every_way_of_scoring_a_pair_gives_the_lr_of_a_comparison(monkeypatch):
    monkeypatch.setattr(pairs_module, "_COLUMNS", 7)
    monkeypatch.setattr(pairs_module, "_ROWS", 5)
    views, sexes = drawn_views(9, seed=2, each=1), [Sex.UNKNOWN, Sex.FEMALE, Sex.UNKNOWN] * 6
    prints, pairs = voiceprints(views), compared(views, sexes)
    index = DrawnSystem().index(Gallery.of([[one] for one in prints], sexes))
    expected = np.array([index.compare([one], sex).unbounded_log10 for one, sex in zip(prints, sexes, strict=True)])
    later, earlier, log10_lr = pairs.reaching(-np.inf, silent)
    assert sorted(zip(later, earlier, strict=True)) == list(zip(*np.tril_indices(18, -1), strict=True))
    assert log10_lr == pytest.approx(expected[later, earlier], abs=1e-3)
    assert pairs.log10_lr(later, earlier) == pytest.approx(expected[later, earlier], abs=1e-3)


def test_expected_chance_pairs_are_those_that_strangers_give():
    pairs = compared(drawn_views(300, seed=3, occasions=1, each=1))
    counted = np.count_nonzero(pairs.log10_lr(*np.tril_indices(300, -1)) >= 1)
    assert 0.5 < pairs.chance_pairs(1).expected / counted < 2


def test_links_are_true_and_their_chance_pairs_stay_within_the_share():
    views = clear_views(60, seed=4, calls=3)
    found = joined(views)
    assert 110 <= sum(views.speakers[one] == views.speakers[other] for one, other, _ in found.links) <= 120
    assert len(found.links) <= 126
    assert found.chance_pairs.expected <= 0.05 * len(found.links)


def test_a_pair_that_is_linked_in_a_small_case_is_not_among_many_strangers():
    pair = clear_views(1, seed=4, calls=2)
    assert [link[:2] for link in joined(pair.joined(clear_views(3, seed=5, calls=1))).links] == [(1, 0)]
    assert (1, 0) not in [link[:2] for link in joined(pair.joined(clear_views(600, seed=5, calls=1))).links]


def test_many_strangers_give_no_link():
    assert joined(drawn_views(400, seed=5, occasions=1, each=1)).links == []


def test_strangers_who_share_an_accent_are_pulled_back(monkeypatch):
    monkeypatch.setattr(Pairs, "chance_scale", lambda *_: 1.0)  # which would also hold them back
    views = clear_views(100, seed=6, calls=1, shift=0.8)
    found = joined(views)
    assert found.pulled_back > 50
    monkeypatch.setattr(pairs_module, "FEWEST_FOR_A_MASS", 1000)
    assert len(found.links) < len(joined(views).links) / 4


def test_strangers_like_validations_keep_its_rate_of_chance_pairs():
    assert 0.5 < joined(drawn_views(300, seed=3, occasions=1, each=1)).chance_scale < 2


def test_an_accent_too_rare_to_be_the_mass_raises_the_chance_pairs():
    views = drawn_views(160, seed=3, occasions=1, each=1).joined(clear_views(40, seed=9, calls=1, shift=1.2))
    found = joined(views)
    assert found.pulled_back < 20 and found.chance_scale > 2 and found.links == []


def test_true_pairs_that_are_left_unlinked_do_not_pass_for_a_case_of_alike_strangers():
    views = clear_views(400, seed=4, calls=2)
    views = replace(views, embeddings=views.embeddings + np.random.default_rng(0).normal(0, 0.3, (800, WIDTH)))
    assert sum(views.speakers[one] == views.speakers[other] for one, other, _ in joined(views).links) > 300


def test_a_few_voices_keep_to_validations_rate():
    assert joined(clear_views(2, seed=4, calls=2)).chance_scale == pytest.approx(1, abs=0.1)


def test_one_caller_who_makes_most_of_the_calls_is_not_taken_for_the_mass():
    views = clear_views(1, seed=7, calls=40).joined(clear_views(15, seed=8, calls=1))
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
