import json
import math
from dataclasses import replace

import numpy as np
import pytest
from click.testing import CliRunner

from engine.domain.errors import BadInput
from engine.report.evaluation import Evaluation
from engine.report.score_files import read_scores
from engine.report.validation import ValidationReport, render_validation_report
from engine.scoring.metrics import Costs
from engine.tables.reading import read_table
from forensic_app.cli.commands.evaluate import evaluate
from tests.support.reports import CARD, NOON, sha, text, validation


@pytest.fixture
def scores(tmp_path):
    def write(content):
        (tmp_path / "scores.csv").write_text(content.replace("|", "\n"), encoding="utf-8")
        return tmp_path / "scores.csv"

    return write


def run(*arguments):
    result = CliRunner().invoke(evaluate, [*map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == 0
    return result.stdout


def test_the_published_voxceleb_figures_are_reproduced(shared, tmp_path):
    outputs = "--json", "--report", tmp_path / "v.pdf", "--data", tmp_path
    figures = json.loads(run(shared / "data/scores/voxceleb1.tsv", "--prior", 0.05, *outputs))
    assert figures["same_trials"] + figures["different_trials"] == 37_720
    assert (round(figures["eer"], 4), round(figures["cllr_min"], 3), round(figures["cllr"], 3)) == (
        0.0366,
        0.136,
        0.941,
    )
    assert (figures["min_dcf"], figures["actual_dcf"]) == pytest.approx((0.20694592, 1))  # llreval 0.0.3
    said = text((tmp_path / "v.pdf").read_bytes())
    for words in ("0.941 0.136 3.7 %", "0.05 1 1 0.207 1.000", "ROC curve", "PAV plot", "cross-entropy", "Zoo plot"):
        assert words in said
    assert "read English" not in said
    assert len(read_table(tmp_path / "zoo.tsv", ["speaker", "mean_same_log10_lr"])) == 40


@pytest.mark.parametrize(
    ("content", "options"),
    [
        ("same,log10_lr|1,2|0,-0.5", {}),
        ("same,LR|target,100|nontarget,0.3162278", {}),
        ("same,score|TRUE,4.60517|FALSE,−1.151293", {}),
        ("same;log10_lr|1;2,000|0;-0,5", {}),
        ("key,mine|yes,2|no,-.5", {"column": "mine", "scale": "log10", "label": "key"}),
    ],
)
def test_every_spelling_gives_the_same_trials(scores, content, options):
    read = read_scores(scores(content), **options)
    assert read.log10_lr == pytest.approx([2, -0.5], abs=1e-6)
    assert read.same.tolist() == [True, False]


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        ("same,score|1,2|2,1", {}, "line 3: “2” in the column “same”"),
        ("same,score|1,2|0,nan", {}, "line 3: “nan” is not a plain number"),
        ("same;lr|1;1,200|0;3", {}, "line 2: “1,200” is not a plain number"),
        ("same,lr|1,2|0,-1", {}, "line 3: “-1” is below 0"),
        ("same,score|1,2|0,", {}, "both same-speaker and different-speaker"),
        ("same,score,log10_lr|1,2,2|0,1,1", {}, "Name the column"),
        ("same,mine|1,2|0,1", {}, "Name the column"),
        ("same,mine|1,2|0,1", {"column": "mine"}, "which scale"),
        ("speaker_a,speaker_b,same,score|a,a,1,2|a,a,0,1", {}, "line 3: the column “same” contradicts"),
        ("questioned,same,score|a,1,2|,0,1", {}, "line 3: the column “questioned” is empty"),
    ],
)
def test_what_could_be_misread_is_refused(scores, content, options, cause):
    with pytest.raises(BadInput, match=rf"scores\.csv: .*{cause}"):
        read_scores(scores(content), **options)


def test_refused_trials_are_counted_and_searches_are_grouped_by_voice(scores):
    path = scores("questioned,same,log10_lr|a,1,2|b,1,0.5|a,0,-1|b,0,1.5|a,0,-2|b,0,1.2|c,1,")
    figures = json.loads(run(path, "--json"))
    assert figures["unscored_trials"] == 1
    assert figures["search"]["by_size"] == [
        {"people": 2, "within_rank": {"1": 0.5, "5": 1, "10": 1}, "miss": 0.5, "false_alarm": 0.5}
    ]
    assert "2 50 % 100 % 100 % 50 % 50 %" in " ".join(run(path).split())


def test_an_infinitely_wrong_lr_is_reported_and_plotted(scores, tmp_path):
    path = scores("speaker_a,speaker_b,same,lr|a,a,1,0|b,b,1,inf|a,b,0,0.1")
    assert json.loads(run(path, "--json", "--report", tmp_path / "v.pdf", "--data", tmp_path))["cllr"] is None
    assert "Cllr is 1 or more" in text((tmp_path / "v.pdf").read_bytes())


def test_a_systems_costs_and_searches_use_the_bounded_lrs():
    trials = replace(validation(), same_log10_lr=np.full(5, 4.0), log10_bounds=(-1, math.log10(8)))
    evaluation = Evaluation.of_validation(trials, Costs(prior_same=0.01))
    assert evaluation.actual_dcf == 1
    assert [(rates.miss, rates.false_alarm) for rates in evaluation.search] == [(1, 0), (1, 0)]


def test_a_systems_report_has_its_card_and_its_caveat():
    evaluations = (("Telephone", Evaluation.of_validation(validation())),)
    said = text(render_validation_report(ValidationReport("builtin", NOON, "Voxcase 1.0", evaluations, CARD)))
    for words in (
        "Telephone 0.123 0.101 2.7 %",
        "2 to 4 s 0.452 0.430 13 %",
        sha("system"),
        "better than those of casework",
    ):
        assert words in said
