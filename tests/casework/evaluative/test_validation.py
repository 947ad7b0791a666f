"""Validating for a case."""

import hashlib
import io
from dataclasses import replace

import numpy as np
import pytest

from engine.domain.errors import Cancelled, VoxcaseError
from engine.domain.populations import Adaptation, Selection, SideOptions
from engine.domain.voices import Sex
from tests.support.laboratory import PLAN, SPEAKERS, readers, samples, write
from tests.support.reports import text


@pytest.fixture
def validate(workspace, caller, nora):
    return lambda **changes: workspace.validations.run(caller.id, nora.id, replace(PLAN, **{"name": ""} | changes))


def arrays(workspace, saved):
    data = (workspace.folder / "fitted" / saved.sha256).read_bytes()
    assert hashlib.sha256(data).hexdigest() == saved.sha256
    return np.load(io.BytesIO(data))


def test_its_trials_pair_a_known_side_with_a_questioned_side_from_another_occasion(workspace, validation):
    trials, stored = workspace.validations.trials(validation.id), arrays(workspace, validation)
    assert (len(trials.same_log10_lr), len(trials.different_log10_lr)) == (2 * SPEAKERS, 4 * SPEAKERS * (SPEAKERS - 1))
    assert np.array_equal(stored["data.views.conditions"][:, 2] > 4500, stored["data.as_known"])
    same, different = (
        10 ** np.clip(lrs, *trials.log10_bounds) for lrs in (trials.same_log10_lr, trials.different_log10_lr)
    )
    cllr = (np.log2(1 + 1 / same).mean() + np.log2(1 + different).mean()) / 2
    assert validation.metrics.cllr == pytest.approx(cllr, abs=1e-5)
    assert validation.cllr_interval[0] < cllr < validation.cllr_interval[1] < 1
    assert "coded with alaw" in validation.simulation[1]
    words = text(workspace.validations.pdf(validation.id))
    assert all(part in words for part in (f"{cllr:.3f}", "calibrated for one case", "Audiobook readers"))


def test_a_repeat_embeds_nothing_and_has_the_same_hash(validate, validation, system, monkeypatch):
    monkeypatch.setattr(system, "extractor", None)
    again, bent = validate(), validate(calibration="bi-gaussianized")
    assert (again.name, again.sha256) == ("Readers for call.wav", validation.sha256)
    assert (bent.name, bent.sha256 == validation.sha256) == ("Readers for call.wav (2)", False)


def test_a_cancelled_validation_saves_none_and_keeps_its_work(workspace, caller, nora, shared):
    room = next((shared / "data" / "rooms").iterdir())
    plan, totals = replace(PLAN, name="", questioned=SideOptions(("gsm", "alaw"), (250, 3300), True, room)), []

    def progress(stage, done, total):
        if stage.startswith("Embedding") and not done:
            totals.append(total)
        if stage.startswith("Embedding") and done == 10 and len(totals) == 1:
            raise Cancelled

    with pytest.raises(Cancelled):
        workspace.validations.run(caller.id, nora.id, plan, progress)
    assert len(workspace.validations.all()) == 1
    words = workspace.validations.run(caller.id, nora.id, plan, progress).simulation[1]
    assert totals == [2 * SPEAKERS, 2 * SPEAKERS - 10]
    assert all(
        part in words
        for part in (room.name, "250–3,300 Hz", "the exhibit's noise", "gsm, then alaw, as the examiner chose")
    )


@pytest.mark.parametrize("adaptation", [Adaptation.CORAL, Adaptation.INTERPOLATION])
def test_no_speaker_of_a_trial_shapes_the_plda(workspace, validate, validation, shared, tmp_path, adaptation):
    """One of the other population's speakers is a trial's speaker under a new name."""
    for number, sessions in enumerate(readers(shared)[16:31]):
        write(tmp_path / "more" / f"Other {number}" / "one.wav", samples(sessions[0], 11))
    write(tmp_path / "more" / "Twin" / "one.wav", samples(readers(shared)[2][0], 12.5))
    workspace.populations.add("Others", tmp_path / "more", "More readers", sex=Sex.FEMALE).all_done()
    saved = validate(adaptation=adaptation, adapt_with="Others")
    stored = arrays(workspace, saved)
    assert not np.allclose(stored["fit.backend.plda.basis"], arrays(workspace, validation)["fit.backend.plda.basis"])
    assert saved.speakers == SPEAKERS
    assert saved.metrics.cllr < 1
    assert 8 <= len(set(stored["data.adapting.speakers"])) <= 15
    assert (
        b'"Twin"'
        not in workspace.folder.joinpath("workspace.db").read_bytes()
        + workspace.folder.joinpath("workspace.db-wal").read_bytes()
    )


def test_unlabelled_calls_adapt_the_plda(workspace, validate, validation, shared, tmp_path):
    for number, sessions in enumerate(readers(shared)[16:28]):
        write(tmp_path / "calls" / f"{number}.wav", samples(sessions[0], 11), 8000, "ALAW")
    workspace.populations.add("Calls", tmp_path / "calls", "Seized calls", unlabelled=True).all_done()
    saved = validate(adaptation=Adaptation.CORAL, adapt_with="Calls")
    adapted, plain = (arrays(workspace, each)["fit.backend.plda.basis"] for each in (saved, validation))
    assert not np.allclose(adapted, plain)
    assert (saved.speakers, saved.metrics.cllr < 1) == (SPEAKERS, True)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"selection": Selection("Readers", without=tuple(f"Reader 0{n}" for n in range(7)))}, "this selection has 7"),
        ({"selection": Selection("Readers", Sex.MALE)}, "recorded as female"),
        ({"selection": Selection("Readers", language="Dutch")}, "no labelled speaker"),
        ({"selection": Selection("Nobody")}, "no population “Nobody”"),
        ({"adaptation": Adaptation.CORAL}, "at least 8 voices, and 4 are left"),
        ({"adapt_with": "Readers"}, "no kind of adaptation"),
        ({"questioned": SideOptions(codecs=("amr",))}, "no codec “amr”"),
        ({"known": SideOptions(codecs=("gsm",))}, "is wideband"),
        ({"known": SideOptions(band_hz=(3400, 300))}, "A band must"),
        ({"name": PLAN.name}, "already has a validation"),
    ],
)
def test_a_plan_that_cannot_work_is_refused(workspace, validate, changes, cause):
    with pytest.raises(VoxcaseError, match=cause):
        validate(**changes)
    assert len(workspace.validations.all()) == 1


def test_a_population_of_the_other_sex_is_refused_and_another_language_is_pointed_out(
    workspace, validate, caller, nora
):
    workspace.edits.describe(caller.id, Sex.UNKNOWN, "Welsh")
    assert any("speaking Welsh" in notice for notice in validate().notices)
    workspace.suspects.update(replace(nora, sex=Sex.MALE))
    with pytest.raises(VoxcaseError, match="recorded as male, and nobody"):
        validate()


def test_telephone_recordings_cannot_stand_for_a_wideband_side(workspace, validate, shared, tmp_path):
    for number, sessions in enumerate(readers(shared)[2:10]):
        for day, source in enumerate(sessions):
            write(tmp_path / "calls" / str(number) / f"{day}.wav", samples(source, 5), 8000, "ALAW")
    workspace.populations.add("Calls", tmp_path / "calls", "Calls", sex=Sex.FEMALE, separate_occasions=True).all_done()
    with pytest.raises(VoxcaseError, match=r"stand for the known side: .* not wideband"):
        validate(selection=Selection("Calls"))
