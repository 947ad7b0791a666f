"""Adding, filtering, checking and erasing populations."""

import shutil

import pytest

from engine.casework.custody.erasure import Held
from engine.domain.errors import VoxcaseError
from engine.domain.populations import Selection
from engine.domain.voices import Sex
from tests.support.laboratory import SPEAKERS, readers, samples, write


def test_a_folder_per_speaker_gives_an_occasion_per_file_and_resumes(workspace, laboratory):
    population, head = workspace.populations.get("Readers"), workspace.head
    assert (population.speakers, population.recordings) == (SPEAKERS, 2 * SPEAKERS)
    again = workspace.populations.add("Readers", laboratory / "readers", sex=Sex.FEMALE).all_done()
    assert [(one.speaker, one.occasion) for one in again[:2]] == [("Reader 00", f"day {day}.wav") for day in (0, 1)]
    assert workspace.head == head


def test_a_list_names_each_bad_row_and_takes_the_rest(workspace, shared, tmp_path):
    first, second = readers(shared, "M")[1]
    write(tmp_path / "a.wav", samples(first, 9))
    write(tmp_path / "copy.wav", samples(first, 8, start_s=1), 8000, "ULAW")
    write(tmp_path / "b.wav", samples(second, 6))
    write(tmp_path / "word.wav", samples(second, 1.5))
    rows = [
        "Al;a.wav;m;German;May",
        "Al;copy.wav;m;;June",
        "Al;b.wav;f;;July",
        "Bo;a.wav;m;;",
        "Cy;b.wav;;;",
        "Di;word.wav;f;;",
    ]
    (tmp_path / "list.csv").write_text("\n".join(["Speaker;File;Sex;Language;Occasion", *rows]))
    batch = workspace.populations.add("Callers", tmp_path / "list.csv", "Our staff")
    assert [(one.speaker, one.sex, one.language, one.occasion) for one in batch.done] == [("Al", "M", "German", "May")]
    causes = [
        "line 6: the sex is missing",
        "same audio as a.wav",
        "already recorded as M",
        "speaker Al's",
        "Too little",
    ]
    assert [cause in failure.message for cause, failure in zip(causes, batch.failures, strict=True)] == [True] * 5


def test_a_new_population_needs_a_source_and_a_folder_needs_a_sex(workspace, laboratory):
    with pytest.raises(VoxcaseError, match="population's source"):
        workspace.populations.add("Others", laboratory / "readers", sex=Sex.FEMALE)
    with pytest.raises(VoxcaseError, match="speakers' sex"):
        workspace.populations.add("Others", laboratory / "readers", "Readers")
    assert [one.name for one in workspace.populations.all()] == ["Readers"]


def test_filters(workspace):
    def count(**filters):
        return len(workspace.populations.members(Selection("Readers", **filters)))

    assert (count(sex=Sex.MALE), count(language="french"), count(language=" english")) == (0, 0, 2 * SPEAKERS)
    assert count(without=("Reader 03",)) == 2 * SPEAKERS - 2
    with pytest.raises(VoxcaseError, match="no speaker “Reader 3”"):
        count(without=("Reader 3",))


def test_the_check_points_out_too_few_speakers_a_duplicate_and_the_suspect(workspace, shared, nora, tmp_path):
    write(tmp_path / "more" / "Lodger" / "one.wav", samples(readers(shared)[0][0], 20, start_s=15))
    write(tmp_path / "more" / "Twin" / "one.wav", samples(readers(shared)[2][0], 20, start_s=15))
    workspace.populations.add("Readers", tmp_path / "more", sex=Sex.FEMALE).all_done()
    found = workspace.populations.check(Selection("Readers"), nora.id)
    assert (found.speakers, found.on_two_occasions) == (SPEAKERS + 2, SPEAKERS)
    assert found.like_suspect == ("Lodger",)
    assert ("Reader 00", "Twin") in found.duplicates
    assert found.notices[0].startswith("Too few speakers: 14")
    assert workspace.populations.check(Selection("Readers", cleared=("Lodger",)), nora.id).like_suspect == ()


def test_erasing_a_speaker_leaves_no_audio_name_or_embedding(workspace, compare, validation, tmp_path):
    result, members = compare(), workspace.populations.members(Selection("Readers"))
    workspace.custody.back_up(tmp_path / "backup.zip")
    erasure = workspace.populations.erase("Readers", ["Reader 05"])
    assert erasure.finished
    assert [copy.kind for copy in erasure.copies] == ["backup"]
    files = [path for path in workspace.folder.rglob("*") if path.is_file()]
    assert {one.sha256 for one in members} - {path.name for path in files} == {
        one.sha256 for one in members if one.speaker == "Reader 05"
    }
    assert not any(b"Reader 05" in path.read_bytes() for path in files)
    assert list((workspace.folder / "fitted").iterdir()) == []
    kept = workspace.validations.get(validation.id)
    assert (kept.usable, kept.metrics) == (False, validation.metrics)
    assert workspace.comparisons.result(result.id).outdated
    assert workspace.custody.verify().problems == ()
    with pytest.raises(VoxcaseError, match="were erased"):
        compare()


def test_an_issued_report_holds_its_population_until_it_is_released(workspace, report):
    with pytest.raises(Held, match=report.number):
        workspace.populations.erase("Readers")
    workspace.custody.release(workspace.populations.get("Readers").id, "Consent was withdrawn.")
    assert workspace.populations.erase("Readers").reports == (report,)
    assert workspace.populations.all() == []


def test_erasing_a_suspect_says_that_a_population_has_the_same_file(workspace, laboratory, nora, tmp_path):
    (tmp_path / "more" / "N").mkdir(parents=True)
    shutil.copy(laboratory / "Nora Vale.wav", tmp_path / "more" / "N")
    workspace.populations.add("Readers", tmp_path / "more", sex=Sex.FEMALE).all_done()
    assert [one.name for one in workspace.custody.erase_suspects([nora.id]).populations] == ["Readers"]
