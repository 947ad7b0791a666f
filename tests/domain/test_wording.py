import math

import pytest

from engine.domain.evidence import ChanceHits, LikelihoodRatio
from engine.domain.wording import chance_hits_text, clock, lr_interval, lr_number, lr_sentence, percent, seconds


@pytest.mark.parametrize(
    ("lr", "text"),
    [
        (1, "1"),
        (1.09, "1"),
        (0.95, "1"),
        (9.99, "9.9"),
        (20, "20"),
        (1299, "1,200"),
        (1 / 56.9, "1/56"),
        (1e12, "1 × 10^12"),
    ],
)
def test_an_lr_has_two_figures_and_is_rounded_toward_one(lr, text):
    assert lr_number(math.log10(lr)) == text


def test_a_bound_is_stated_and_disclosed():
    lr = LikelihoodRatio(7.0, (-2.0, 3.0), (3.0, 3.0))
    assert "about 1,000 times" in lr_sentence(lr)
    assert "A bound applied" in lr_sentence(lr)
    assert lr_interval(lr) == "at the bound"


@pytest.mark.parametrize(
    ("hits", "text"), [(ChanceHits(0.0411, False), "0.042"), (ChanceHits(1e-30, True), "under 0.001 (modelled)")]
)
def test_chance_hits_are_rounded_up_and_never_zero(hits, text):
    assert chance_hits_text(hits) == text


def test_rounding_hides_neither_a_shortfall_nor_a_rare_event():
    assert (seconds(1.99), percent(0.9996), percent(0.00004), clock(3727.49)) == (
        "1.9 s",
        "99.9 %",
        "0.004 %",
        "1:02:07.5",
    )
