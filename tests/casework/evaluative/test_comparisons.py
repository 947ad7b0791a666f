"""Comparisons, and their place in custody."""

import csv
import json
import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest

from engine.casework.backup import restore
from engine.casework.suspects.enrolment import KnownRecording
from engine.casework.workspace import Workspace
from engine.domain.errors import VoxcaseError
from engine.domain.populations import Selection
from engine.domain.voiceprints import Gallery
from engine.domain.voices import Role, Sex
from tests.support.laboratory import PLAN, PROPOSITIONS, REASON, readers, samples, write


def test_on_the_generic_population_it_is_investigative_and_is_the_lr_of_the_pair_alone(
    workspace, system, call, caller, nora
):
    result, (interview,) = workspace.comparisons.run(caller.id, nora.id), workspace.suspects.recordings(nora.id)
    known, questioned = (
        system.voiceprint(workspace.exhibits.recording(one.id), one.speech(one.targets[0])) for one in (interview, call)
    )
    alone = system.index(Gallery.of([[known]], [nora.sex])).compare([questioned]).lr(0)
    assert result.lr.log10 == pytest.approx(alone.log10, abs=1e-4)
    assert not result.is_evaluative
    assert "support" not in workspace.comparisons.words(result.id)
    assert "validation.generic" in [one.key for one in workspace.drafts.blockers(workspace.drafts.start(result.id).id)]


def test_an_evaluative_one_takes_its_validations_bounds_and_is_logged(workspace, compare, validation):
    result = compare()
    comparison, entry = workspace.comparisons.get(result.id), workspace.custody.audit(1)[0]
    assert result.lr.log10_bounds == validation.log10_bounds
    assert (comparison.propositions, comparison.validation.relevance) == (PROPOSITIONS, REASON)
    assert {(one.sex, one.language) for one in (comparison.questioned, *comparison.known)} == {("F", "English")}
    assert workspace.comparisons.words(result.id).startswith("The findings")
    assert (entry.action, entry.details["comparison"]) == ("comparison run", result.id)
    assert "Nora" not in json.dumps(entry.details)


@pytest.mark.parametrize(
    ("propositions", "reason", "cause"),
    [
        (None, REASON, "proposition"),
        (replace(PROPOSITIONS, population=" "), REASON, "population"),
        (PROPOSITIONS, "", "reason"),
    ],
)
def test_it_needs_propositions_and_a_reason(workspace, caller, nora, validation, propositions, reason, cause):
    with pytest.raises(VoxcaseError, match=cause):
        workspace.comparisons.run(caller.id, nora.id, validation.id, propositions, reason)
    assert workspace.comparisons.all() == []


def test_a_validation_for_other_conditions_is_refused(workspace, call, caller, nora, validation, compare):
    assert workspace.validations.differences(validation.id, caller.id, nora.id) == []
    workspace.edits.exclude(call.id, (0, 3.5), "A cough")
    workspace.edits.describe(caller.id, Sex.FEMALE, "Welsh")
    with pytest.raises(VoxcaseError, match=r"(?s)does not suit.*s of speech, and the validation was made for.*Welsh"):
        compare()
    assert workspace.comparisons.all() == []


@pytest.mark.parametrize("voice", ["5s", "13s"])
def test_the_same_file_and_too_little_speech_are_refused_on_the_record(
    workspace, laboratory, call, caller, nora, voice
):
    twin = (
        workspace.suspects.enrol([KnownRecording("Twin", laboratory / "call.wav", voice=voice)]).all_done()[0].suspect
    )
    workspace.comparisons.run(caller.id, twin.id)
    workspace.edits.exclude(call.id, (1.5, 12), "Disputed")
    workspace.comparisons.run(caller.id, nora.id)
    refused = workspace.comparisons.all()
    assert [(one.lr, one.reason[:17]) for one in refused] == [(None, "Too little speech"), (None, "Both sides hold t")]
    with pytest.raises(VoxcaseError, match="nothing to report"):
        workspace.drafts.start(refused[0].id)


def test_a_re_encoded_excerpt_is_refused(workspace, laboratory, call, nora, tmp_path):
    excerpt = write(tmp_path / "excerpt.wav", samples(laboratory / "Nora Vale.wav", 7, start_s=1), 8000, "ULAW")
    added = workspace.exhibits.add(call.case_id, [excerpt]).all_done()[0].exhibit
    voice = workspace.edits.set_speakers(workspace.exhibits.analyse([added.id]).all_done()[0].id, 1).voices[0]
    assert workspace.comparisons.run(voice.id, nora.id).reason.startswith("Both sides hold the same audio")


def test_an_other_party_is_never_compared(workspace, call, nora):
    victim = workspace.edits.set_role(call.voices[1].id, Role.OTHER_PARTY).voices[1]
    with pytest.raises(VoxcaseError, match="other party"):
        workspace.comparisons.run(victim.id, nora.id)


def test_a_suspect_in_the_population_withholds_the_scale_until_left_out(
    workspace, shared, tmp_path, caller, nora, compare
):
    write(tmp_path / "more" / "Lodger" / "one.wav", samples(readers(shared)[0][0], 13, start_s=0.5))
    workspace.populations.add("Readers", tmp_path / "more", sex=Sex.FEMALE).all_done()
    tainted = workspace.validations.run(caller.id, nora.id, replace(PLAN, name="With"))
    assert any("Lodger may be the suspect" in notice for notice in tainted.notices)
    assert "The suspect is in the population" in workspace.comparisons.words(compare(validation=tainted).id)
    plan = replace(PLAN, name="Without", selection=Selection("Readers", without=("Lodger",)))
    clean = workspace.comparisons.get(compare(validation=workspace.validations.run(caller.id, nora.id, plan)).id)
    assert not clean.validation.holds_suspect
    assert "left out 1 by name" in clean.validation.population


def test_it_is_outdated_while_what_it_rests_on_is_changed(workspace, call, nora, compare):
    result = compare()

    def outdated():
        return workspace.comparisons.result(result.id).outdated

    workspace.edits.exclude(call.id, (1, 1.2), "A click")
    assert outdated()
    assert workspace.comparisons.words(result.id).startswith("No strength")
    workspace.edits.undo(call.id)
    assert not outdated()
    workspace.suspects.update(replace(nora, sex=Sex.UNKNOWN))
    assert outdated()


def test_results_export_as_json_and_as_an_inert_table(workspace, nora, compare, tmp_path):
    result = compare(workspace.suspects.update(replace(nora, name="=Nora()")))
    for name in "out.json", "out.csv":
        workspace.comparisons.export([result.id], tmp_path / name)
    (record,) = json.loads((tmp_path / "out.json").read_text(encoding="utf-8"))
    (row,) = csv.DictReader((tmp_path / "out.csv").read_text(encoding="utf-8-sig").splitlines())
    assert record["log10_lr"] == float(row["log10_lr"]) == result.lr.log10
    assert (record["suspect"], row["suspect"], row["kind"]) == ("=Nora()", "'=Nora()", "evaluative")
    assert [copy.path.name for copy in workspace.custody.erase_suspects([nora.id]).copies] == ["out.json", "out.csv"]


def test_an_export_is_still_listed_at_the_erasure_of_a_suspect_who_was_merged(workspace, nora, compare, tmp_path):
    workspace.comparisons.export([compare().id], tmp_path / "out.csv")
    kept = next(one for one in workspace.suspects.page() if one.id != nora.id and one.sex == nora.sex)
    workspace.suspects.merge(nora.id, kept.id)
    assert [copy.path.name for copy in workspace.custody.erase_suspects([kept.id]).copies] == ["out.csv"]
    assert workspace.custody.verify().problems == ()


def test_an_export_of_no_results_cannot_replace_the_database(workspace):
    with pytest.raises(VoxcaseError, match="inside the workspace"):
        workspace.comparisons.export([], workspace.folder / "workspace.db")
    assert (workspace.folder / "workspace.db").read_bytes().startswith(b"SQLite")


def test_erasing_the_suspect_leaves_only_the_figures(workspace, nora, draft):
    before = workspace.comparisons.result(draft.comparison_id)
    workspace.custody.erase_suspects([nora.id])
    after = workspace.comparisons.result(before.id)
    assert (after.suspect, after.lr, after.outdated, workspace.drafts.all()) == ("(erased)", before.lr, True, [])
    assert not any(b"Nora" in path.read_bytes() for path in workspace.folder.glob("workspace.db*"))
    assert workspace.custody.verify().problems == ()


def test_verification_covers_the_population_the_fit_and_the_comparison(workspace, compare, validation):
    result, member = compare(), workspace.populations.members(Selection("Readers"))[0]
    for path in workspace.folder / "populations" / member.sha256, workspace.folder / "fitted" / validation.sha256:
        path.chmod(0o600)
        path.write_bytes(b"other")
    with closing(sqlite3.connect(workspace.folder / "workspace.db")) as db:
        db.executescript("UPDATE comparisons SET comparison = replace(comparison, 'another woman', 'a man')")
    found = [problem.split(" was altered")[0] for problem in workspace.custody.verify().problems]
    assert found == [
        f"The comparison {result.id}",
        f"The population's recording {member.name}",
        "The validation's file fit.npz",
    ]
    with pytest.raises(VoxcaseError, match="stored copy was altered"):
        compare()


def test_a_restored_backup_gives_the_same_result_with_no_system_installed(
    workspace, compare, caller, nora, validation, tmp_path
):
    workspace.custody.back_up(tmp_path / "backup.zip")
    assert restore(tmp_path / "backup.zip", tmp_path / "restored").problems == ()
    with Workspace(tmp_path / "restored", "missing") as restored:
        assert restored.comparisons.run(caller.id, nora.id, validation.id, PROPOSITIONS, REASON).lr == compare().lr


def test_an_exported_case_has_the_figures_and_no_speaker(workspace, report, validation, tmp_path):
    workspace.custody.export_case(report.case_id, tmp_path / "case.zip")
    assert not any(name in (tmp_path / "case.zip").read_bytes() for name in (b"Reader 0", b"Olga", b"fitted/"))
    with Workspace(tmp_path / "other") as other:
        assert other.custody.import_case(tmp_path / "case.zip").template == ""
        (result,), (saved,) = other.comparisons.all(), other.validations.all()
        assert (result.suspect, result.lr) == ("(in another workspace)", workspace.comparisons.all()[0].lr)
        assert (saved.usable, saved.metrics) == (False, validation.metrics)
        assert other.reports.pdf(report.number) == workspace.reports.pdf(report.id)
        assert other.custody.verify().problems == ()
