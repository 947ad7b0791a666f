from dataclasses import replace

import pytest

from engine.domain.errors import VoxcaseError
from engine.domain.searches import JoinedVoice
from engine.report.lead import render_lead_report
from tests.support.reports import (
    CALL,
    SPEECH,
    exhibit,
    lead_report,
    pages,
    refused,
    sha,
    stranger,
    text,
    validation,
    voice,
)


@pytest.fixture(scope="module")
def pdf():
    return render_lead_report(lead_report(voice(), stranger(), refused(), non_leads=True))


def test_the_first_page_gives_every_outcome_and_what_it_does_not_mean(pdf):
    first = pages(pdf)[0]
    assert "Voices searched: 3. People in the database: 1,250." in first
    assert "Voices with a lead: 1. With no lead: 1. Not compared: 1." in first
    assert "Lead: Zoë Okafor 310 0.0042 (modelled)" in first
    assert "call 2.wav No lead" in first
    assert "1.2 s found, 2.0 s needed" in first
    assert "does not identify anyone" in first
    assert "read English speech, which flatters" in first
    assert "Tom Reed" not in first


def test_candidates_have_their_lrs_intervals_and_chance_hits(pdf):
    assert "1 Zoë Okafor K1: 62.0 s, quality good 310 150 to 630 0.0042 (modelled) Yes" in text(pdf)
    assert "4 Ada Lind K4: 62.0 s, quality good 1/150 (bounded) at the bound 11 No" in text(pdf)


def test_the_validation_figures_are_those_of_the_trials(pdf):
    trials = validation()
    missed, alarms = sum(trials.same_log10_lr < 2.5), sum(trials.different_log10_lr >= 2.5)
    assert "58 400 9,000 1/150 to 1,200" in text(pdf)
    assert "0.123 0.101 2.7 % 3.1 % 2.4 %" in text(pdf)
    assert f"{missed} of 400 same-speaker trials were missed and {alarms} of 9,000 different" in text(pdf)


def test_each_scored_voice_has_three_marked_plots_and_each_voice_a_timeline(pdf):
    counts = [
        text(pdf).count(words)
        for words in ("Distributions of likelihood ratios", "DET curve", "Tippett plot", "This result")
    ]
    assert counts == [2, 2, 2, 6]
    assert text(pdf).count("The bar is the whole of") == 3


def test_hashes_are_printed_whole(pdf):
    for hashed in ("call 1.wav", "call 3.wav", "system", "segmentation", "head"):
        assert sha(hashed) in text(pdf)


def test_there_is_no_verbal_scale_and_no_word_of_identification(pdf):
    for word in ("moderately", "strong support", "match", "identified", "voiceprint", "SYNTHETIC"):
        assert word not in text(pdf)


def test_synthetic_material_is_labelled_on_every_page():
    pdf = render_lead_report(lead_report(replace(voice(), exhibit=exhibit("demo.wav", synthetic=True))))
    assert all("SYNTHETIC MATERIAL" in page for page in pages(pdf))


def test_a_pull_back_notes_and_joined_calls_are_disclosed():
    joined = (JoinedVoice(exhibit("second.wav"), "V1", SPEECH, CALL),)
    said = text(
        render_lead_report(lead_report(replace(voice(), log10_pull_back=1.0, notes=("A note.",), joined=joined)))
    )
    for words in ("divided by about 10.", "A note.", "2 calls scored together", "whole of Q2", sha("second.wav")):
        assert words in said


@pytest.mark.parametrize("voices", [(), (refused(),), (stranger(),)])
def test_a_search_with_no_lead_claims_no_strength(voices):
    said = text(render_lead_report(lead_report(*voices)))
    assert "Voices with a lead: 0." in said
    assert "times as probable" not in said


def test_an_exhibit_with_no_speech_is_not_called_a_voice():
    said = text(render_lead_report(lead_report(replace(refused("silence.wav"), voice="", reason="No speech found."))))
    assert "Voices searched: 0." in said
    assert "2.1 Q1: silence.wav Not compared No speech found." in said
    assert "Speech selected" not in said


def test_a_large_search_opens_with_its_strongest_lead_and_plots_ten_voices():
    voices = [*(stranger(f"{number}.wav") for number in range(14)), voice(), voice("last.wav", ("Max Top", 6, 1e-5))]
    pdf = render_lead_report(lead_report(*voices, non_leads=True))
    assert "The strongest lead is Max Top, for Q16, voice V2." in pages(pdf)[0]
    assert text(pdf).count("Tippett plot") == 10
    assert "first candidate, Max Top," in text(pdf)


def test_those_who_are_not_leads_are_named_only_on_request(pdf):
    said = text(render_lead_report(lead_report(voice(), stranger(), refused())))
    assert ("Ada Lind" in text(pdf), "Ada Lind" in said, "Tom Reed" in said) == (True, False, False)
    assert "With no lead: 1." in said
    assert (said.count("Tippett plot"), "Q2, voice V2:" in said) == (1, False)


def test_a_large_search_keeps_possibles_times_numbers_and_verdicts_in_its_outcome_table():
    lead, weak = voice(), voice("weak.wav", ("Pat Maybe", 1.3, 0.3))
    weak = replace(weak, voice_id="w", candidates=(replace(weak.candidates[0], lead=False, possible=True),))
    report = lead_report(
        *(stranger(f"{number}.wav") for number in range(4)),
        lead,
        weak,
        calls=((lead.exhibit, "2031-03-04 09:15", "07700 900123", "01632 960456"),),
        followed_up=frozenset({(lead.voice_id, lead.candidates[0].suspect_id)}),
        dismissed=frozenset({("w", weak.candidates[0].suspect_id)}),
    )
    said = text(render_lead_report(report))
    assert "2031-03-04 09:15 From 07700 900123 To 01632 960456 Lead: Zoë Okafor Analyst: follow up 310" in said
    assert "weak.wav Possible: Pat Maybe Analyst: dismissed 19 0.3" in said


def test_the_chinese_report_has_the_same_numbers_and_says_who_translated_it():
    said = text(render_lead_report(lead_report(voice()), "lead-zh")).replace(" ", "")
    assert "线索：ZoëOkafor3100.0042（模型估计）" in said
    assert "由语言模型翻译" in said


def test_a_template_of_another_kind_is_refused():
    with pytest.raises(VoxcaseError, match="kind “evaluative”"):
        render_lead_report(lead_report(voice()), "evaluative")
