"""The ledger across features: what is outdated, what stays in the queue, and what a report then says."""

import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest

from engine.casework.backup import restore
from engine.casework.evaluative.assembly import without_names
from engine.casework.evaluative.lookalikes import findings
from engine.casework.workspace import Workspace
from engine.domain.errors import VoxcaseError
from engine.domain.voices import Role, Sex
from engine.domain.workspace import Review
from engine.store import ledger
from engine.store.library import Database
from tests.support.linked_case import disclosure
from tests.support.pitch_system import ANN, BEN, CY
from tests.support.reports import pages, text


@pytest.fixture
def people(heron):
    return {name: heron.enrol(name, pitch).suspect for name, pitch in {"Ben": BEN, "Cy": CY}.items()}


def search(workspace, heron, name, **options):
    return workspace.searches.run(heron.id, voice_ids=[heron.voice(name)], **options)


def outdated_leads(workspace, heron):
    return {lead.candidate.name: lead.outdated for lead in workspace.searches.leads(heron.id)}


def test_a_kept_callers_recordings_have_their_edits_and_links(workspace, heron):
    call = workspace.exhibits.find("b2.wav")
    heron.run()
    workspace.edits.exclude(call.id, (0, 0.3), "A cough")
    workspace.edits.undo(call.id)
    workspace.edits.redo(call.id)
    heron.run()
    kept = workspace.links.keep(heron.voice("b2"))
    workspace.custody.erase_exhibits([call.id])
    words = disclosure(workspace, heron.add("b4", BEN, seed=9).voices[0].id, kept)
    assert all(part in words for part in ("A cough Yes", "Undid an edit Yes", "Redid an edit Yes", "Linking K1"))
    assert words.count("No manual edits were made") == 3  # the new call, and the two others that were kept


def test_a_suspect_who_came_from_a_link_was_found_by_voice(workspace, heron):
    heron.run()
    kept = workspace.links.keep(heron.voice("c1"))
    (same,) = (one for one in workspace.suspects.recordings(kept.id) if one.facts.name == "c2.wav")
    workspace.custody.erase_exhibits([same.id])
    words = disclosure(workspace, heron.voice("c2"), kept)
    assert "was linked with one of their known voices among 7 voices" in words
    assert words.count("Linking Q1-V1") == 1


def test_the_check_for_duplicates_is_disclosed_under_both_people_and_after_their_merger(workspace, heron, people):
    twin = heron.enrol("Twin", BEN, seed=7)
    assert "sounds like Ben" in twin.notices[0]
    workspace.edits.exclude(twin.exhibit.id, (0, 0.3), "A cough")
    assert "Enrolment check Another recording" in disclosure(workspace, heron.voice("b1"), people["Ben"])
    words = disclosure(workspace, heron.voice("b1"), twin.suspect)
    assert all(part in words for part in ("Enrolment check K1-V1", "A cough Yes"))
    merged = workspace.suspects.merge(twin.suspect.id, people["Ben"].id)
    assert "Person 1" not in disclosure(workspace, heron.voice("b1"), merged)
    assert workspace.custody.verify().problems == ()


@pytest.mark.parametrize("change", [{"name": "Benjamin"}, {"sex": Sex.FEMALE}])
def test_changing_a_suspect_outdates_their_results_and_nobody_elses(workspace, heron, people, change):
    found = workspace.searches.run(heron.id, voice_ids=[heron.voice("b1"), heron.voice("c1")])
    compared = {name: workspace.comparisons.run(heron.voice("b1"), one.id) for name, one in people.items()}
    workspace.suspects.update(replace(people["Ben"], **change))
    assert outdated_leads(workspace, heron) == {"Ben": True, "Cy": False}
    assert [workspace.comparisons.result(one.id).outdated for one in compared.values()] == [True, False]
    with pytest.raises(VoxcaseError, match="outdated"):
        workspace.reports.issue(found.id)
    workspace.suspects.update(people["Ben"])
    assert not workspace.searches.summary(found.id).outdated


def test_editing_or_erasing_a_listed_suspect_leaves_the_leads_on_others(workspace, heron, people):
    assert [one.name for one in search(workspace, heron, "b1").voices[0].candidates] == ["Ben", "Cy"]
    workspace.edits.exclude(workspace.suspects.recordings(people["Cy"].id)[0].id, (0, 0.3), "A cough")
    assert outdated_leads(workspace, heron) == {"Ben": False}
    workspace.custody.erase_suspects([people["Cy"].id])
    assert outdated_leads(workspace, heron) == {"Ben": False}


def test_a_reviewed_lead_stays_when_a_later_search_drops_it(workspace, heron, people):
    workspace.searches.run(heron.id)
    leads = {lead.voice.exhibit.name: lead for lead in workspace.searches.leads(heron.id)}
    workspace.searches.review(leads["b1.wav"].id, Review.FOLLOW_UP)
    workspace.searches.review(leads["b2.wav"].id, Review.NEW, "Same lisp")
    strict = workspace.searches.run(heron.id, max_chance_hits=1e-300)
    assert not any(one.lead for voice in strict.voices for one in voice.candidates)
    queue = workspace.searches.leads(heron.id)
    assert {(one.voice.exhibit.name, one.superseded) for one in queue} == {("b1.wav", True), ("b2.wav", True)}
    workspace.searches.run(heron.id)
    assert [one.superseded for one in workspace.searches.leads(heron.id)] == [False] * len(leads)


def test_a_reviewed_lead_stays_when_its_voice_is_merged_away(workspace, heron, people):
    search(workspace, heron, "b1")
    workspace.searches.review(workspace.searches.leads(heron.id)[0].id, Review.FOLLOW_UP)
    workspace.edits.merge(heron.voice("b1"), heron.voice("b1", "V2"))
    (lead,) = workspace.searches.leads(heron.id)
    assert lead.outdated
    workspace.searches.review(lead.id, Review.DISMISSED)
    assert workspace.searches.leads(heron.id)[0].review is Review.DISMISSED


def test_merging_suspects_keeps_both_notes(workspace, heron, people):
    twin = heron.enrol("Twin", BEN, seed=7).suspect
    search(workspace, heron, "b1")
    for lead in workspace.searches.leads(heron.id):
        workspace.searches.review(lead.id, Review.FOLLOW_UP, f"Ask {lead.candidate.name}.")
    workspace.suspects.merge(twin.id, people["Ben"].id)
    assert [lead.remark for lead in workspace.searches.leads(heron.id)] == ["Ask Ben. Ask Twin."]


def test_a_dismissed_lead_is_off_the_first_page_and_in_the_results(workspace, heron, people):
    search(workspace, heron, "b1")
    workspace.searches.review(workspace.searches.leads(heron.id)[0].id, Review.DISMISSED)
    again = workspace.searches.run(heron.id, voice_ids=[heron.voice("b1"), heron.voice("c1")])
    pdf = workspace.reports.pdf(workspace.reports.issue(again.id).id)
    assert "Ben" not in pages(pdf)[0]
    assert all(part in pages(pdf)[0] for part in ("Lead: Cy", "Voices with a lead: 1", "does not count: 1"))
    assert "Dismissed: Ben" in text(pdf)


def test_scores_travel_with_a_case_and_a_backup_but_names_only_with_the_backup(workspace, heron, tmp_path):
    ben = heron.enrol("Benedict", BEN).suspect
    workspace.custody.export_case(heron.id, tmp_path / "case.zip")
    workspace.custody.back_up(tmp_path / "backup.zip")
    assert b"Benedict" not in (tmp_path / "case.zip").read_bytes()
    assert restore(tmp_path / "backup.zip", tmp_path / "restored").problems == ()
    with Workspace(tmp_path / "restored") as restored:
        assert "The suspect was found by voice" in disclosure(restored, heron.voice("b1"), ben)
    with Workspace(tmp_path / "other") as other:
        other.custody.import_case(tmp_path / "case.zip")
        heron.workspace = other
        words = disclosure(other, heron.voice("b1"), heron.enrol("Ann", ANN).suspect)
        assert all(part in words for part in ("Unsolved voices Q1-V1", "Person 1", "not found by a voice search"))
        assert other.custody.verify().problems == ()


def test_a_score_that_is_deleted_by_hand_fails_verification(workspace, heron, people):
    with closing(sqlite3.connect(workspace.folder / "workspace.db")) as db, db:
        db.execute("DELETE FROM run_sides WHERE rowid = 1")
    (problem,) = workspace.custody.verify().problems
    assert problem.startswith("The ledger entry")


def test_a_search_records_its_cohort_by_id_and_a_change_to_a_member_outdates_nothing(workspace, heron):
    ben, cy = heron.enrol("Ben", BEN).suspect, heron.enrol("Cy", CY).suspect
    searched, victim, other = heron.voice("b1"), heron.voice("b1", "V2"), heron.voice("c1")
    workspace.edits.set_role(victim, Role.OTHER_PARTY)
    search = workspace.searches.run(heron.id, voice_ids=[searched])
    with closing(sqlite3.connect(workspace.folder / "workspace.db")) as db:
        cohort = set(ledger.get(Database(db), search.id).cohort)
    assert {ben.id, cy.id, searched, other} <= cohort and victim not in cohort
    assert (search.cohort.suspects, search.cohort.voices) == (2, len(cohort) - 2)
    workspace.edits.set_role(other, Role.OTHER_PARTY)
    assert not workspace.searches.summary(search.id).outdated


def test_a_validations_warnings_lose_the_speakers_names():
    notices = findings(40, 40, (("Ola Berg", "Una Holt"),), ("Ida Marsh",)).notices
    assert [notice.split(",")[0].split(".")[0] for notice in without_names(notices)] == [
        "1 of the population's speakers may be the suspect",
        "One pair of the population's speakers sound alike",
    ]
