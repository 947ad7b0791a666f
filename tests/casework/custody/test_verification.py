import hashlib
import re
import shutil
import sqlite3
import stat
from contextlib import closing

import pytest

from engine.casework.workspace import Workspace
from engine.domain.errors import VoxcaseError
from engine.domain.workspace import CallRecord
from engine.runtime.files import remove
from tests.support.platforms import posix_only
from tests.support.reports import text


@pytest.fixture
def report(workspace, case, suspects, call):
    return workspace.reports.issue(workspace.searches.run(case.id).id)


def tamper(workspace, script):
    with closing(sqlite3.connect(workspace.folder / "workspace.db")) as db:
        db.executescript(script)


def problems(workspace, **kept):
    return "\n".join(workspace.custody.verify(**kept).problems)


def test_a_report_prints_a_head_of_the_chain_and_is_numbered(workspace, report):
    *_, before, issued = workspace.custody.audit()
    assert (issued.action, issued.actor, issued.at.utcoffset().total_seconds()) == ("report issued", "dc.hale", 0)
    assert before.hash in "".join(text(workspace.reports.pdf(report.id)).split())
    second = workspace.reports.issue(report.search_id)
    assert (report.number[4:], second.number[4:]) == ("-0001", "-0002")
    assert problems(workspace, heads=[before.hash.upper()]) == ""


def test_altered_and_missing_files_are_named_and_not_used(workspace, call, report):
    original = workspace.folder / "originals" / call.facts.sha256
    original.chmod(0o600)
    original.write_bytes(original.read_bytes()[:-2] + b"\1\1")
    remove(workspace.folder / "reports" / f"{report.sha256}.pdf")
    assert "The original of call.wav was altered" in problems(workspace)
    assert f"Report {report.number} is missing" in problems(workspace)
    for use in lambda: workspace.exhibits.recording(call.id), lambda: workspace.reports.issue(report.search_id):
        with pytest.raises(VoxcaseError, match=r"call\.wav: its stored copy was altered"):
            use()


UNLOCK = "DROP TRIGGER audit_keeps_its_text; DROP TRIGGER audit_keeps_its_entries;"


@pytest.mark.parametrize(
    ("script", "found"),
    [
        ("UPDATE derived SET data = zeroblob(64) WHERE rowid = 2", r"voiceprint \w+ was altered"),
        ("DELETE FROM derived WHERE rowid = 2", r"voiceprint \w+ is missing"),
        ("UPDATE gallery SET embeddings = zeroblob(32) WHERE recordings", "packed copy of the voiceprints was altered"),
        ("UPDATE suspects SET name = 'Someone Else' WHERE rowid = 2", r"suspect \w+ was altered"),
        ("DELETE FROM searches", r"search \w+ is missing"),
        (
            "INSERT INTO cases (id, title, created_at, synthetic, template) VALUES ('x', 'Planted', '2020', 0, '')",
            "case x is not in the audit log",
        ),
        (f"{UNLOCK} UPDATE audit SET actor = 'nobody' WHERE seq = 3", "Audit entry 3 was altered"),
        (f"{UNLOCK} DELETE FROM audit WHERE seq = 3", "Audit entry 3 is missing"),
        (f"{UNLOCK} DELETE FROM audit WHERE seq > 3", r"does not reach report \d+-0001"),
        (f"{UNLOCK} DELETE FROM audit WHERE action = 'report issued'", r"report \w+ is not in the audit log"),
    ],
)
def test_a_change_made_outside_is_found(workspace, report, script, found):
    tamper(workspace, script)
    assert re.search(found, problems(workspace))


def test_a_later_honest_change_does_not_hide_an_earlier_one(workspace, call):
    tamper(workspace, "UPDATE exhibits SET remark = 'planted'")
    workspace.exhibits.describe(call.id, remark="honest")
    assert "altered outside Voxcase before audit entry" in problems(workspace)


def test_the_log_refuses_changes(workspace, case):
    for script in "DELETE FROM audit", "UPDATE audit SET actor = ''":
        with pytest.raises(sqlite3.IntegrityError, match="append-only"):
            tamper(workspace, script)


def test_a_workspace_put_back_to_an_earlier_day_is_caught_only_by_what_was_kept_outside(
    workspace, case, call, tmp_path
):
    workspace.close()
    shutil.copytree(workspace.folder, tmp_path / "earlier")
    report = workspace.reports.issue(workspace.searches.run(case.id).id)
    workspace.reports.save(report.id, tmp_path / "in hand.pdf")
    with Workspace(tmp_path / "earlier") as earlier:
        assert problems(earlier) == ""
        assert "cut short or rewritten" in problems(earlier, heads=[report.audit_head])
        assert "is no report of this workspace" in problems(earlier, pdfs=[tmp_path / "in hand.pdf"])
        shutil.copytree(workspace.folder / "reports", earlier.folder / "reports", dirs_exist_ok=True)
        assert "a report that the log does not record" in problems(earlier)


def test_the_log_holds_no_name_or_number(workspace, call, report, tmp_path):
    workspace.exhibits.describe(call.id, call=CallRecord("", "07700 900461"), remark="Heron")
    workspace.edits.rename(call.voices[0].id, "Olive")
    workspace.reports.save(report.id, tmp_path / "Birtle.pdf")
    with closing(sqlite3.connect(workspace.folder / "workspace.db")) as db:
        log = str(db.execute("SELECT * FROM audit").fetchall())
    assert [word for word in ("Birtle", "Heron", "07700 900461", "Olive", ".wav") if word in log] == []


@posix_only
def test_only_the_owner_can_read_the_workspace(workspace, report):
    modes = {stat.S_IMODE(path.stat().st_mode) for path in [workspace.folder, *workspace.folder.rglob("*")]}
    assert modes == {0o700, 0o600, 0o400}


def test_a_workspace_of_a_newer_version_is_refused_untouched(workspace, call):
    def contents():
        return {path: path.is_file() and hashlib.sha256(path.read_bytes()).digest() for path in folder.rglob("*")}

    folder = workspace.folder
    workspace.close()
    tamper(workspace, "INSERT INTO _sqlite_migrations VALUES (99, 'voxcase', 'from_the_future', '')")
    (folder / "scrubs").rmdir()
    before = contents()
    with pytest.raises(VoxcaseError, match="newer version"):
        Workspace(folder)
    assert contents() == before


def test_a_damaged_database_is_a_sentence(workspace):
    workspace.close()
    (workspace.folder / "workspace.db").write_bytes(b"not a database" * 100)
    with pytest.raises(VoxcaseError, match="damaged"):
        Workspace(workspace.folder)


def test_a_copy_cannot_overwrite_the_workspaces_own_files(workspace, report):
    with pytest.raises(VoxcaseError, match="inside the workspace"):
        workspace.reports.save(report.id, workspace.folder / "workspace.db")


def test_an_export_does_not_launder_an_altered_record(workspace, case, call, tmp_path):
    tamper(workspace, "UPDATE exhibits SET remark = 'planted'")
    with pytest.raises(VoxcaseError, match="fails verification"):
        workspace.custody.export_case(case.id, tmp_path / "case.zip")
