import hashlib
import json

import pytest
from click.testing import CliRunner

from engine.casework import selftest
from engine.casework.selftest import STORED_VALUES, self_test
from engine.domain.errors import BadInput
from engine.runtime.folders import workspace_folder
from forensic_app.cli.main import main
from tests.support.reports import text

STORED = json.loads(STORED_VALUES.read_text())
LR = "bank-security: Caspar Feignwell, unbounded LR, log10"


def voxcase(*arguments):
    return CliRunner().invoke(main, ["selftest", *map(str, arguments)], catch_exceptions=False)


def test_it_passes_and_prints_the_record(models, system, tmp_path):
    run = voxcase("--models", models, "--out", tmp_path)
    assert run.exit_code == 0, f"{run.output}\nIf builtin has changed, run python -m tests.compatibility.remake"
    pdf = (tmp_path / "synthetic-bank-security.pdf").read_bytes()
    assert "Caspar Feignwell" in text(pdf)
    hashes = [hashlib.sha256(pdf).hexdigest(), system.fingerprint, *dict(system.card.model_hashes).values()]
    assert [part for part in [*hashes, "FFmpeg", "onnxruntime", "Passed"] if part not in run.stdout] == []
    assert not workspace_folder().exists()


def test_it_keeps_to_the_diarizer_that_its_values_were_recorded_with(models, monkeypatch):
    monkeypatch.setenv("VOXCASE_DIARIZER", "pyannote")
    assert self_test(models=models).faults == ()


def test_the_stored_values_agree_with_the_demonstrations_script():
    figures = STORED["figures"]
    assert [value for name, value in figures.items() if "voices" in name] == [2, 2, 2]
    assert min(figures[LR], figures[LR.replace("bank-security", "tax-refund")]) >= 1
    assert figures["computer-support: leads, count"] == 0


@pytest.mark.parametrize(
    ("figures", "problems", "fault"),
    [
        ({**STORED["figures"], LR: STORED["figures"][LR] + 0.02}, (), f"“{LR}” is not as stored"),
        ({**STORED["figures"], LR: float("nan")}, (), f"“{LR}” is not as stored"),
        ({name: value for name, value in STORED["figures"].items() if name != LR}, (), f"“{LR}” was not found"),
        ({**STORED["figures"], "Nobody, log10": 1.0}, (), "has no stored value"),
        (STORED["figures"], ("The log is broken.",), "The log is broken."),
    ],
)
def test_it_fails_when_a_run_differs(figures, problems, fault, models, monkeypatch):
    monkeypatch.setattr(selftest, "_run", lambda *_: (figures, problems, {}))
    run = voxcase("--models", models)
    assert (run.exit_code, fault in run.stdout, "Passed" in run.stdout) == (1, True, False)


@pytest.mark.parametrize(
    ("content", "cause"), [(json.dumps({**STORED, "fingerprint": "0" * 64}), "fingerprint"), ("[1]", "does not hold")]
)
def test_values_of_another_system_or_of_none_are_refused(content, cause, models, tmp_path):
    (tmp_path / "values.json").write_text(content)
    with pytest.raises(BadInput, match=cause):
        self_test(tmp_path / "values.json", models)
