"""Pack, submit and collect, against a real sshd on loopback whose Python has Lava but not Kenyon."""

import getpass
import json
import os
import shlex
import shutil
import socket
import subprocess
import sys
import sysconfig
import time
from pathlib import Path

import pytest

import kenyon
from hw_configs.jobs import remote
from kenyon.loihi import jobs


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@pytest.fixture(scope="module")
def far(tmp_path_factory):
    """The options of `submit`. The config has the hosts good, wrong-key, unknown and closed."""
    sshd = shutil.which("sshd", path=f"{os.environ['PATH']}:/usr/sbin")
    if not sshd:
        assert not os.environ.get("CI"), "CI must install sshd"
        pytest.skip("sshd is not installed")
    folder, port = tmp_path_factory.mktemp("far"), free_port()
    for key in ("host", "user", "other"):
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / key], check=True)
    if os.geteuid() == 0:
        Path("/run/sshd").mkdir(exist_ok=True)
    (folder / "sshd").write_text(
        f"ListenAddress 127.0.0.1:{port}\nHostKey {folder}/host\nAuthorizedKeysFile {folder}/user.pub\nPidFile none\n"
        "StrictModes no\nPasswordAuthentication no\nKbdInteractiveAuthentication no\nUsePAM yes\n"
    )
    (folder / "known").write_text(f"[127.0.0.1]:{port} {(folder / 'host.pub').read_text()}")
    (folder / "config").write_text(
        f"Host wrong-key\n IdentityFile {folder}/other\nHost closed\n Port {free_port()}\n"
        "Host unknown\n UserKnownHostsFile /dev/null\n StrictHostKeyChecking no\n"
        f"Host good unknown\n IdentityFile {folder}/user\n"
        f"Host *\n HostName 127.0.0.1\n Port {port}\n User {getpass.getuser()}\n IdentitiesOnly yes\n BatchMode "
        f"yes\n UserKnownHostsFile {folder}/known\n"
    )
    # Without `site`, the editable install of Kenyon is not on the path, but the packages beside it are.
    python = folder / 'it\'s a "python"'
    python.write_text(
        f"#!/bin/sh\nPYTHONPATH={shlex.quote(sysconfig.get_path('purelib'))} "
        f'exec {shlex.quote(os.path.realpath(sys.executable))} -s "$@"\n'
    )
    python.chmod(0o755)
    assert subprocess.run([python, "-c", "import kenyon"], cwd=folder, capture_output=True).returncode
    server = subprocess.Popen([sshd, "-D", "-f", folder / "sshd"])
    for _ in range(100):
        with socket.socket() as probe:
            if not probe.connect_ex(("127.0.0.1", port)):
                break
        time.sleep(0.05)
    yield {"ssh_config": folder / "config", "python": str(python), "directory": str(folder / "jobs; $(touch x) 'here'")}
    server.terminate()
    server.wait()


@pytest.fixture
def job(tmp_path, memory, frames):
    jobs.pack(memory, memory.views(frames[:3]), tmp_path / 'my "job"', profile=True)
    return tmp_path / 'my "job"'


def ended(job):
    for _ in range(300):
        state, log = remote.fetch(job)
        if state != "running":
            return state, log
        time.sleep(0.2)
    raise AssertionError("the job did not end")


def test_a_job_runs_on_after_the_connection_and_gives_the_same_readings(cli, far, tmp_path, event_memory, bag):
    event_memory.save(tmp_path / "route.h5")
    assert json.loads(cli("loihi", "plan", "route.h5", bag, "--end", 0.3, "--json").stdout)["fits"]
    cli("loihi", "pack", "route.h5", bag, "--end", 0.3, "-o", "a job")
    options = [
        "--host",
        "good",
        "--ssh-config",
        far["ssh_config"],
        "--python",
        far["python"],
        "--remote-dir",
        far["directory"],
    ]
    assert "PARTITION=kp" in cli("loihi", "submit", "a job", *options, "--partition", "kp", "--dry-run").stdout
    assert not (tmp_path / "a job" / remote.SUBMISSION).exists()
    cli("loihi", "submit", "a job", *options, "--simulate")
    assert ended(tmp_path / "a job")[0] == "done"
    printed = cli("loihi", "collect", "a job", "-o", "far.csv").stdout
    assert "45 of 45 responses" in printed and "simulator" in printed and "measured:" not in printed
    kenyon.write_csv(event_memory.recall(bag, "direct", end_s=0.3), tmp_path / "near.csv")
    assert (tmp_path / "far.csv").read_text() == (tmp_path / "near.csv").read_text()


@pytest.mark.parametrize(
    ("host", "message"),
    [
        ("wrong-key", "Permission denied"),
        ("closed", "refused"),
        ("unknown", "Host key verification failed"),
        ("-oProxyCommand=x", "not a host"),
    ],
)
def test_no_connection(far, job, host, message):
    with pytest.raises(kenyon.KenyonError, match=message):
        remote.submit(job, host, **far, simulate=True)
    assert remote.fetch(job)[0] == "not started"


def test_a_job_for_hardware_fails_where_there_is_none(far, job):
    remote.submit(job, "good", **far)
    state, log = ended(job)
    assert state == "failed" and "hardware extension" in log and not (job / "result.npz").exists()


def test_the_time_limit(far, job):
    remote.submit(job, "good", **far, simulate=True, time_limit_s=0.1)
    assert ended(job)[0] == "timed out"


def test_an_own_circuit_is_packed_and_run_by_hand(tmp_path, frames, same):
    projections = [kenyon.Projection(kenyon.INPUT, "out", kenyon.AllToAll(9), rule=kenyon.TeacherGated(-1))]
    circuit = kenyon.Circuit(80, 4, [kenyon.Population("out", 1, kenyon.Lif(4095, 0, 30))], projections, "out")
    memory = kenyon.learn(frames[:4], "panorama", circuit, "direct")
    jobs.pack(memory, memory.views(frames[:9]), tmp_path / "job")
    subprocess.run([sys.executable, tmp_path / "job/run_job.py", "--simulate"], check=True, capture_output=True)
    readings, facts = jobs.results(tmp_path / "job")
    same(readings, memory.recall(frames[:9], "direct"))
    assert facts["differing"] == 0
    with pytest.raises(kenyon.OutputError, match="not empty"):
        jobs.pack(memory, memory.views(frames[:9]), tmp_path / "job")
