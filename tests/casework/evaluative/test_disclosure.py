"""Bundles: what they hold, opening them, and reproducing from them."""

import hashlib
import json
import os
import subprocess
import sys
import zipfile
from dataclasses import replace

import pytest

from engine.casework.workspace import Workspace
from engine.domain.errors import BadInput, VoxcaseError
from engine.domain.repairs import Repair
from engine.domain.voices import Sex
from tests.support.laboratory import PLAN, PROPOSITIONS, REASON, complete
from tests.support.reports import text


@pytest.fixture
def plain(workspace, report, tmp_path):
    workspace.disclosure.export(report.id, tmp_path / "plain.zip", encrypted=False)
    return tmp_path / "plain.zip"


@pytest.fixture
def defence(tmp_path):
    """It has no model and no system."""
    with Workspace(tmp_path / "defence", "missing") as opened:
        yield opened


def entries(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def rewritten(path, changes, *, manifest_too=False):
    files = {name: data for name, data in (entries(path) | changes).items() if data is not None}
    if manifest_too:
        hashes = {name: hashlib.sha256(data).hexdigest() for name, data in files.items() if name != "voxcase.json"}
        files["voxcase.json"] = json.dumps(json.loads(files["voxcase.json"]) | {"files": hashes})
    with zipfile.ZipFile(path.with_name("altered.zip"), "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return path.with_name("altered.zip")


def test_it_holds_the_originals_and_names_no_other_suspect_and_no_speaker(
    workspace, report, call, laboratory, tmp_path
):
    workspace.exhibits.describe(call.id, remark="Olga Quist's telephone")
    made = workspace.disclosure.export(report.number, tmp_path / "plain.zip", encrypted=False)
    files = entries(tmp_path / "plain.zip")
    assert files["audio/Q1.wav"] == (laboratory / "call.wav").read_bytes()
    assert files["audio/K1.wav"] == (laboratory / "Nora Vale.wav").read_bytes()
    assert files["report.pdf"] == workspace.reports.pdf(report.id)
    olga = workspace.suspects.get("Olga Quist")
    secrets = ["Olga", olga.id, workspace.suspects.recordings(olga.id)[0].facts.sha256, "Reader 0"]
    assert [(name, word) for name, data in files.items() for word in secrets if word.encode() in data] == []
    caller, victim, *scraps = (f"{voice.label} in call.wav," for voice in call.voices)
    assert [party[: len(caller)] for party in made.other_parties] == [victim, *scraps]
    assert made.other_parties[0] in files["README.txt"].decode()
    assert {"comparison run", "report issued"} <= {entry["action"] for entry in json.loads(files["audit.json"])}


def test_it_is_encrypted_by_default_and_reproduces_on_one_core_and_after_later_edits(workspace, report, call, tmp_path):
    workspace.edits.exclude(call.id, (0, 4), "Second thoughts")
    made = workspace.disclosure.export(report.id, tmp_path / "bundle.zip")
    data = (tmp_path / "bundle.zip").read_bytes()
    assert hashlib.sha256(data).hexdigest() == made.sha256
    assert not any(word in data for word in (b"Nora", b"%PDF", b"WAVEfmt"))
    assert not any(made.passphrase.encode() in path.read_bytes() for path in workspace.folder.glob("workspace.db*"))
    program = "import engine.runtime.parallel as p; p.cores = lambda: 1; from forensic_app.cli.main import main; main()"
    settings = {"VOXCASE_PASSPHRASE": made.passphrase, "OMP_NUM_THREADS": "3", "OPENBLAS_NUM_THREADS": "3"}
    line = [sys.executable, "-c", program, "reproduce", tmp_path / "bundle.zip"]
    run = subprocess.run(line, env=os.environ | settings, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
    reported, recomputed = map(float, run.stdout.split("before the bounds")[1].split()[:2])
    expected = workspace.comparisons.result(report.comparison_id).lr.unbounded_log10
    assert (reported, recomputed) == pytest.approx((expected, expected), abs=0.001)
    assert "byte for byte" in run.stdout


def test_an_encrypted_bundle_says_what_is_wrong(workspace, report, defence, plain, tmp_path):
    path = tmp_path / "bundle.zip"
    passphrase = workspace.disclosure.export(report.id, path).passphrase
    with zipfile.ZipFile(path) as archive:
        place = archive.getinfo("audio/Q1.wav").header_offset + 5000
    data = bytearray(path.read_bytes())
    data[place] ^= 1
    (tmp_path / "flipped.zip").write_bytes(data)
    (tmp_path / "short.zip").write_bytes(data[:-100])
    for file, given, cause in [
        (path, "", "Give its passphrase"),
        (path, "guess", "passphrase is wrong"),
        (tmp_path / "flipped.zip", passphrase, "audio/Q1.wav in it was altered"),
        (tmp_path / "short.zip", passphrase, "cut short"),
        (plain, passphrase, "it has been replaced"),
    ]:
        with pytest.raises(BadInput, match=cause):
            defence.disclosure.reproduce(file, given)


def test_a_repair_is_in_the_report_and_the_bundle_which_still_reproduces(workspace, call, nora, defence, tmp_path):
    workspace.exhibits.repair(call.id, Repair(speed=0.99))
    caller = workspace.exhibits.analyse([call.id]).all_done()[0].voices[0]
    workspace.edits.describe(caller.id, Sex.FEMALE, "English")
    workspace.edits.confirm_target(caller.id)
    validation = workspace.validations.run(caller.id, nora.id, replace(PLAN, name="After the repair"))
    compared = workspace.comparisons.run(caller.id, nora.id, validation.id, PROPOSITIONS, REASON)
    report = workspace.drafts.issue(complete(workspace, workspace.drafts.start(compared.id)).id)
    workspace.disclosure.export(report.id, tmp_path / "repaired.zip", encrypted=False)
    files, said = entries(tmp_path / "repaired.zip"), "played at 0.99 times its speed"
    assert f"Repaired by the user: {said}" in text(files["report.pdf"])
    assert f"analysed as repaired: {said}" in files["README.txt"].decode()
    assert "exhibit repaired" in {entry["action"] for entry in json.loads(files["audit.json"])}
    assert defence.disclosure.reproduce(tmp_path / "repaired.zip").agrees


def test_an_altered_bundle_fails_and_says_where(plain, defence):
    files = entries(plain)
    records = json.loads(files["case.json"])
    records["exhibits"][0]["exclusions"] = [{"start_s": 1, "end_s": 2, "reason": ""}]
    for changes, manifest_too, cause in [
        ({"result.csv": b"0"}, False, "result.csv in it was altered"),
        ({"audio/K1.wav": None}, False, "lacks audio/K1.wav"),
        ({"extra.txt": b""}, False, "extra.txt was added"),
        ({"audio/Q1.wav": files["audio/K1.wav"]}, True, "audio/Q1.wav in it is not the file"),
        ({"fitted/fit.npz": b"0"}, True, "fit.npz in it is not the file"),
        ({"fitted/scoring-2.npz": b"0"}, True, "scoring-2.npz in it is not the file"),
        ({"fitted/system.json": b"{}"}, True, "system.json"),
        ({"case.json": json.dumps(records).encode()}, True, "case.json in it does not have"),
        ({"report.json": b"[]"}, True, "report.json: its records are damaged"),
    ]:
        with pytest.raises(VoxcaseError, match=cause):
            defence.disclosure.reproduce(rewritten(plain, changes, manifest_too=manifest_too))
    assert (defence.cases.all(), list((defence.folder / "incoming").glob("*/"))) == ([], [])


def test_a_forged_figure_is_shown_beside_the_true_one(plain, defence):
    content = json.loads(entries(plain)["report.json"])
    true = content["comparison"]["lr"]["unbounded_log10"]
    content["comparison"]["lr"]["unbounded_log10"] = 1.1
    found = defence.disclosure.reproduce(
        rewritten(plain, {"report.json": json.dumps(content).encode()}, manifest_too=True)
    )
    assert not found.agrees
    assert (found.figures[1].reported, found.figures[1].recomputed) == pytest.approx((1.1, true), abs=1e-4)
    assert found.faults[-1].startswith("report.pdf is not")


def test_it_opens_as_a_case_that_can_be_edited_and_compared_again(workspace, report, plain, defence):
    case = defence.disclosure.open(plain)
    (exhibit,), (suspect,), (saved,) = (
        defence.exhibits.of_case(case.id),
        defence.suspects.page(),
        defence.validations.all(),
    )

    def compare():
        return defence.comparisons.run(exhibit.targets[0].id, suspect.id, saved.id, PROPOSITIONS, REASON).lr

    reported = workspace.comparisons.result(report.comparison_id).lr
    assert [(one.lr, one.outdated) for one in defence.comparisons.all()] == [(reported, False)]
    assert compare().unbounded_log10 == pytest.approx(reported.unbounded_log10, abs=1e-4)
    assert [edit.actor for edit in defence.edits.history(exhibit.id)] == ["s.field", "s.field"]
    defence.edits.exclude(exhibit.id, (1, 1.6), "Disputed")
    assert compare().unbounded_log10 != pytest.approx(reported.unbounded_log10, abs=1e-4)
    assert defence.reports.pdf(report.number) == workspace.reports.pdf(report.id)
    with pytest.raises(VoxcaseError, match="another title"):
        defence.disclosure.open(plain)
    defence.disclosure.open(plain, title="Again")
    assert defence.custody.verify().problems == ()


def test_only_an_evaluative_report_is_disclosed_and_an_erasure_lists_the_bundle(workspace, plain, nora, tmp_path):
    lead = workspace.reports.issue(workspace.searches.all()[0].id)
    with pytest.raises(VoxcaseError, match="not an evaluative report"):
        workspace.disclosure.export(lead.id, tmp_path / "lead.zip")
    workspace.custody.release(nora.id, "Acquitted.")
    assert [copy.path for copy in workspace.custody.erase_suspects([nora.id]).copies] == [plain]
