"""A real scheduler and two workers, on loopback."""

import json
import os
import subprocess
import sys
import time
from dataclasses import replace

import pytest

from engine.casework.voices.cluster import ClusterUnavailable, check_address
from engine.casework.workspace import Workspace
from engine.runtime.folders import RESOURCES
from engine.store import voiceprints
from tests.support.pitch_system import BEN, record

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@pytest.fixture
def cluster(tmp_path, transcriber_models):
    """The scheduler's address, and the workers' processes."""
    from distributed import Client

    started, listed = [], tmp_path / "scheduler.json"

    def start(role, *arguments):
        command = [sys.executable, "-m", "dask", role, *LOOPBACK, "--scheduler-file", listed, *arguments]
        settings = {"VOXCASE_MODELS": str(transcriber_models), "DASK_TEMPORARY_DIRECTORY": str(tmp_path)}
        started.append(subprocess.Popen(command, env=os.environ | settings, stderr=subprocess.DEVNULL))

    try:
        start("scheduler", "--port", "0")
        for _ in range(2):
            start("worker", "--no-nanny", "--nthreads", "1")
        while not (listed.exists() and listed.read_text().rstrip().endswith("}")):
            assert started[0].poll() is None
            time.sleep(0.1)
        address = json.loads(listed.read_text())["address"]
        with Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=200)
        yield address, started[1:]
    finally:
        for process in started:
            process.kill()
            process.wait()


def imported(workspace, paths):
    return [one.exhibit.id for one in workspace.exhibits.add(workspace.cases.create("Heron").id, paths).all_done()]


def results(workspace, analysed):
    with workspace._store.reading() as db:
        found = [
            voiceprints.get(db, voice.id, workspace.system.fingerprint) for one in analysed for voice in one.voices
        ]
    prints = [one if isinstance(one, str) else (one.embedding.tobytes(), one.conditions) for one in found]
    return [one.diarization for one in analysed], prints


def test_a_cluster_that_loses_a_worker_gives_the_results_of_a_local_run(cluster, system, shared, tmp_path):
    address, workers = cluster
    names = ["plain.wav", "pbx.ulaw", "echo-leak.wav", "one-word.wav", "silence.wav", "alaw.wav"]
    paths = [shared / "data/formats" / name for name in names]

    def kill_one_part_way(stage, done, total):
        if done == 1:
            workers[0].kill()

    with Workspace(tmp_path / "here", system) as here, Workspace(tmp_path / "there", system) as there:
        local = here.exhibits.analyse(imported(here, paths)).all_done()
        remote = there.exhibits.analyse(imported(there, paths), kill_one_part_way, address).all_done()
        assert (workers[0].poll() is None, len(remote)) == (False, len(names))
        assert results(there, remote) == results(here, local)
        assert there.custody.verify().problems == ()
        assert len([entry for entry in there.custody.audit() if entry.action == "recordings sent to a cluster"]) == 1


def test_a_cluster_writes_the_transcript_of_a_local_run(cluster, system, transcriber_models, tmp_path):
    with Workspace(tmp_path / "here", system, transcriber_models) as here:
        ids = imported(here, [RESOURCES / "demo/calls/synthetic-tax-refund.wav"])
        here.transcripts.make(ids, scheduler=cluster[0]).all_done()
        remote = here.transcripts.get(ids[0]).stored
        assert here.transcripts.make(ids, again=True).all_done()
        assert len(remote.words) > 50 and remote == here.transcripts.get(ids[0]).stored
        assert len([entry for entry in here.custody.audit() if entry.action == "recordings sent to a cluster"]) == 1


def test_workers_with_another_build_of_the_system_get_no_recording(cluster, system, workspace, case, tmp_path):
    workspace.system.card = replace(system.card, fingerprint="another")
    (added,) = workspace.exhibits.add(case.id, [record(tmp_path / "call.wav", BEN)]).all_done()
    with pytest.raises(ClusterUnavailable, match="is another build"):
        workspace.exhibits.analyse([added.exhibit.id], scheduler=cluster[0])


@pytest.mark.parametrize(
    "address",
    [
        "tcp://192.0.2.1:8786",
        "192.0.2.1:8786",
        "ws://127.0.0.1:8786",
        "tcp://localhost:8786",
        "tcp://0.0.0.0:1",
        "tcp://127.0.0.1.example:8786",
        "tcp://x@127.0.0.1:8786",
        "tcp://127.0.0.1:1/x",
        "tls://host",
        "tcp://[",
        "",
    ],
)
def test_an_address_that_is_neither_loopback_nor_tls_is_refused(address):
    with pytest.raises(ClusterUnavailable, match="tls://HOST:PORT"):
        check_address(address)


def test_the_command_refuses_before_it_connects(voxcase, tmp_path, monkeypatch):
    monkeypatch.setattr("distributed.Client", lambda *_, **__: pytest.fail("it tried to connect"))
    record(tmp_path / "call.wav", BEN)
    for address, words in ("tcp://192.0.2.1:8786", "not sent to"), ("tls://192.0.2.1:8786", "your certificate"):
        assert words in voxcase("import", "call.wav", "--case", "Heron", "--scheduler", address, status=1).output
