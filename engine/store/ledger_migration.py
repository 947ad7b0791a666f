"""Fills the ledger from the records and the audit log of version 0.1.

It reads and writes plain rows and JSON, so that no later change to a class alters what it does.
"""

import json
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, TypeAlias

from engine.store import codec
from engine.store.library import Database

Row: TypeAlias = dict[str, Any]

_VOICES = """SELECT voices.id AS voice_id, exhibit_id, sha256 AS original, json_extract(voice, '$.label') AS label,
    basis, language FROM voices JOIN exhibits ON exhibits.id = exhibit_id"""
_UNKNOWN = dict.fromkeys(("voice_id", "exhibit_id", "original", "label", "basis", "language"), "")


def fill(db: Database) -> None:
    for search in list(db.query("SELECT * FROM searches ORDER BY rowid")):
        _search(db, search)
    for comparison in list(db.query("SELECT * FROM comparisons ORDER BY rowid")):
        _comparison(db, comparison)
    _linkings(db)
    for entry in _logged(db, "unsolved voices checked"):
        _unsolved_check(db, entry)
    for entry in _logged(db, "caller kept"):
        _edits_of_kept_caller(db, entry)
    _dissents(db)


class _Run:
    """A run that is being written. Its entries must be added before the sides that they were scored against."""

    def __init__(self, db: Database, **row: Any) -> None:
        self._db, self._id, self._sides = db, row["id"], 0
        codec.upsert(db, "runs", row | {"cohort": "[]"})

    def side(self, inputs: list[Row], suspect_id: str | None = None, name: str | None = None, sex: str = "") -> int:
        position, self._sides = self._sides, self._sides + 1
        row = {"run_id": self._id, "position": position, "suspect_id": suspect_id, "name": name, "sex": sex}
        codec.upsert(self._db, "run_sides", {"id": codec.new_id(), **row})
        for one in inputs:
            codec.upsert(self._db, "run_inputs", {"id": codec.new_id(), "run_id": self._id, "side": position, **one})
        return position

    def anonymous(self) -> int:
        return self.side([], name="")

    def scores(self, position: int, scores: list[list[Any]], among: int) -> None:
        self._db.execute(
            "UPDATE run_sides SET scores = ?, among = ? WHERE run_id = ? AND position = ?",
            [codec.dump(scores), among, self._id, position],
        )


def _lr(lr: Row | None) -> list[Any] | None:
    if lr is None:
        return None
    return [lr["unbounded_log10"], lr["log10_bounds"], lr.get("log10_interval", lr["log10_bounds"])]


def _voice(db: Database, voice_id: str, **as_scored: str) -> Row:
    """Returns the voice as it is now, but for what the old record says that it was."""
    now = list(db.query(f"{_VOICES} WHERE voices.id = ?", [voice_id]))
    return (now[0] if now else _UNKNOWN) | {"voice_id": voice_id} | as_scored


def _logged(db: Database, action: str) -> Iterator[Row]:
    for row in list(db.query("SELECT * FROM audit WHERE action = ? ORDER BY seq", [action])):
        yield row | {"details": json.loads(row["details"])}


def _by_position(db: Database, table: str, search_id: str, order: str) -> dict[int, list[Row]]:
    found = defaultdict(list)
    for row in db.query(f"SELECT * FROM {table} WHERE search_id = ? ORDER BY {order}", [search_id]):
        found[row["position"]].append(row)
    return found


def _search(db: Database, search: Row) -> None:
    key = search["id"]
    run = _Run(db, id=key, kind="search", at=search["searched_at"], system=search["system"], case_id=search["case_id"])
    used, listed = _by_position(db, "search_inputs", key, "rowid"), _by_position(db, "candidates", key, "rank")
    results = _by_position(db, "search_voices", key, "position")
    for position, (row,) in results.items():
        result = json.loads(row["result"])
        calls = [result, *result["joined"]] if row["voice_id"] else []
        inputs = [
            _as_searched(db, was) | {"original": call["exhibit"]["sha256"], "label": call["voice"]}
            for call, was in zip(calls, used[position], strict=False)  # the questioned voices were stored first
        ]
        if inputs:
            inputs[0]["language"] = result["language"]
        run.side(inputs)
    sides: dict[tuple[str, str], int] = {}
    for position in results:
        scores = []
        for row in listed[position]:
            candidate = json.loads(row["candidate"])
            person = candidate["suspect_id"] if row["suspect_id"] else row["id"], candidate["name"]
            if person not in sides:
                sides[person] = _candidate(db, run, row["suspect_id"], candidate, used[position])
            scores.append([sides[person], _lr(candidate["lr"]), row["rank"], candidate["lead"], False])
        run.scores(position, scores, search["suspects"])


def _as_searched(db: Database, was: Row) -> Row:
    return _voice(db, was["voice_id"], exhibit_id=was["exhibit_id"], basis=was["basis"])


def _candidate(db: Database, run: _Run, suspect_id: str | None, candidate: Row, used: list[Row]) -> int:
    if not suspect_id:
        return run.anonymous()
    theirs = dict(db.execute("SELECT id, sha256 FROM exhibits WHERE suspect_id = ?", [suspect_id]).fetchall())
    voices = {theirs[was["exhibit_id"]]: _as_searched(db, was) for was in used if was["exhibit_id"] in theirs}
    originals = [facts["sha256"] for facts, _ in candidate["known"]]
    inputs = [voices.get(original, _UNKNOWN) | {"original": original} for original in originals]
    return run.side(inputs, suspect_id, candidate["name"], candidate["sex"])


def _comparison(db: Database, row: Row) -> None:
    result, frozen = json.loads(row["result"]), json.loads(row["inputs"])
    ids = {name: row[name] for name in ("id", "case_id", "validation_id")}
    run = _Run(db, kind="comparison", at=result["compared_at"], system=result["system"], **ids)
    inputs = [_voice(db, was.pop("voice_id"), **was) for was in frozen["inputs"]] or [_voice(db, result["voice_id"])]
    questioned, *known = inputs
    for one, sample in zip(known, json.loads(row["comparison"])["known"] if row["comparison"] else (), strict=False):
        one.update(original=sample["exhibit"]["sha256"], label=sample["voice"])
    run.side([questioned | {"original": row["original"], "label": result["voice"]}])
    suspect_id = row["suspect_id"]
    against = run.side(known, suspect_id, result["suspect"], frozen["suspect_sex"]) if suspect_id else run.anonymous()
    run.scores(0, [[against, _lr(result["lr"]), None, False, False]], 1)


def _linkings(db: Database) -> None:
    """Only each case's last linking was kept. The log tells when the earlier ones were run."""
    logged = defaultdict(list)
    for entry in _logged(db, "calls linked"):
        logged[entry["details"]["case"]].append(entry)
    for row in list(db.query("SELECT * FROM linkings")):
        case_id, linking = row["id"], json.loads(row["linking"])
        for entry in logged[case_id][:-1]:
            run = _Run(db, id=codec.new_id(), kind="linking", at=entry["at"], system="", case_id=case_id, scope="lost")
            positions = [run.side([voice]) for voice in _questioned(db, case_id, entry["at"]).values()]
            unknown = run.side([])
            for position in positions:
                run.scores(position, [[unknown, None, None, False, True]], entry["details"]["voices"])
        _last_linking(db, case_id, linking, row["basis"])


def _last_linking(db: Database, case_id: str, linking: Row, scope: str) -> None:
    at, system = linking["linked_at"], linking["system"]["name"]
    run = _Run(db, id=linking["id"], kind="linking", at=at, system=system, case_id=case_id, scope=scope)
    voices = {key: voice for key, voice in _questioned(db, case_id, at).items() if key not in linking["refused"]}
    voices |= {key: _voice(db, key) for link in linking["links"] for key in link["voice_ids"]}
    positions = {key: run.side([voice]) for key, voice in voices.items()}
    scores = defaultdict(list)
    for link in linking["links"]:
        for one, other in link["voice_ids"], link["voice_ids"][::-1]:
            scores[one].append([positions[other], _lr(link["strength"]), None, False, False])
    for key, position in positions.items():
        run.scores(position, scores[key], linking["voices"])


def _questioned(db: Database, case_id: str, at: str) -> dict[str, Row]:
    rows = db.query(
        f"""{_VOICES} WHERE case_id = ? AND json_extract(facts, '$.imported_at') < ?
            AND (role = 'target' OR role = 'not set'
            AND NOT EXISTS (SELECT 1 FROM voices AS one WHERE one.exhibit_id = exhibits.id AND one.role = 'target'))""",
        [case_id, at],
    )
    return {row["voice_id"]: row for row in rows}


def _unsolved_check(db: Database, entry: Row) -> None:
    """The log has the suspects and voices that a note named, in order, but not the LRs."""
    for suspect_id, voice_ids in entry["details"]["hits"].items():
        suspect = _suspect_now(db, suspect_id)
        for rank, voice_id in enumerate(voice_ids, 1):
            if not (exhibit := _exhibit_of(db, voice_id)):
                continue
            run = _Run(db, id=codec.new_id(), kind="unsolved", at=entry["at"], system="", case_id=exhibit["case_id"])
            run.side([_voice(db, voice_id, exhibit_id=exhibit["id"], original=exhibit["sha256"])])
            if suspect:
                enrolled = "suspect_id = ? AND role = 'target' AND json_extract(facts, '$.imported_at') < ?"
                known = list(db.query(f"{_VOICES} WHERE {enrolled}", [suspect["id"], entry["at"]]))
                against = run.side(known, suspect["id"], suspect["name"], suspect["sex"])
            else:
                against = run.anonymous()
            run.scores(0, [[against, None, rank, True, True]], entry["details"]["voices"])


def _exhibit_of(db: Database, voice_id: str) -> Row | None:
    """An edit may since have removed the voice. The log then still ties it to its exhibit."""
    rows = list(db.query("SELECT * FROM exhibits WHERE id = (SELECT exhibit_id FROM voices WHERE id = ?)", [voice_id]))
    rows = rows or list(
        db.query(
            """SELECT exhibits.* FROM audit JOIN exhibits ON exhibits.id = json_extract(details, '$.exhibit')
               WHERE instr(seals, ?) LIMIT 1""",
            [f"voices/{voice_id}"],
        )
    )
    return rows[0] if rows else None


def _suspect_now(db: Database, suspect_id: str) -> Row | None:
    for merger in _logged(db, "suspects merged"):
        if merger["details"]["duplicate"] == suspect_id:
            suspect_id = merger["details"]["suspect"]
    return next(iter(list(db.query("SELECT * FROM suspects WHERE id = ?", [suspect_id]))), None)


def _edits_of_kept_caller(db: Database, entry: Row) -> None:
    """Gives each known recording the edits that its call had when it was kept, undone or not as they were then."""
    known = [key.removeprefix("exhibits/") for key in json.loads(entry["seals"]) if key.startswith("exhibits/")]
    rows = db.query(
        """SELECT edits.*, known.id AS known_id FROM edits JOIN exhibits AS call ON call.id = exhibit_id
           JOIN exhibits AS known ON known.sha256 = call.sha256
           WHERE call.id IN (SELECT value FROM json_each(?)) AND known.id IN (SELECT value FROM json_each(?))
           AND at < ?""",
        [codec.dump(entry["details"]["exhibits"]), codec.dump(known), entry["at"]],
    )
    steps = "SELECT count(*) FROM audit WHERE seq < ? AND action IN ('edit undone', 'edit redone') AND instr(seals, ?)"
    for place, edit in enumerate(sorted(rows, key=lambda row: -row["position"]), 1):
        undone = db.execute(steps, [entry["seq"], f"edits/{edit['id']}"]).fetchone()[0] % 2
        key, copied = codec.new_id(), {name: edit[name] for name in ("description", "at", "actor")}
        placed = {"id": key, "exhibit_id": edit["known_id"], "position": -place, "batch": key, "undone": undone}
        codec.upsert(db, "edits", placed | copied)


def _dissents(db: Database) -> None:
    """A dissent stands unless its reviewer later gave another review of the same evidence."""
    reviews = []
    for (text,) in db.execute("SELECT draft FROM issued_reports UNION ALL SELECT draft FROM drafts").fetchall():
        if (draft := json.loads(text))["review"]:
            reviews.append((draft["comparison_id"], draft["review"]))
    last = {}
    for comparison_id, review in sorted(reviews, key=lambda both: both[1]["at"]):
        comparison = db.table("comparisons").get(comparison_id)
        if comparison["suspect_id"]:
            reviewer = review["reviewer"]["name"].casefold()
            last[comparison["original"], comparison["suspect_id"], reviewer] = comparison_id, review
    for comparison_id, review in last.values():
        if not review["agrees"]:
            row = {"id": codec.new_id(), "comparison_id": comparison_id, "review": codec.dump(review)}
            codec.upsert(db, "dissents", row)
