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


def write_configs(folder, port):
    """For sshd, and for ssh, whose hosts are good, wrong-key, unknown and closed. All are on loopback."""
    for key in ("host", "user", "other"):
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / key], check=True)
    (folder / "known").write_text(f"[127.0.0.1]:{port} {(folder / 'host.pub').read_text()}")
    (folder / "sshd").write_text(f"""
        ListenAddress 127.0.0.1:{port}
        HostKey {folder}/host
        AuthorizedKeysFile {folder}/user.pub
        PidFile none
        StrictModes no
        PasswordAuthentication no
        KbdInteractiveAuthentication no
        UsePAM yes
    """)
    (folder / "config").write_text(f"""
        Host wrong-key
            IdentityFile {folder}/other
        Host closed
            Port {free_port()}
        Host unknown
            UserKnownHostsFile /dev/null
            StrictHostKeyChecking no
        Host good unknown
            IdentityFile {folder}/user
        Host *
            HostName 127.0.0.1
            Port {port}
            User {getpass.getuser()}
            IdentitiesOnly yes
            BatchMode yes
            UserKnownHostsFile {folder}/known
    """)


def python_without_kenyon(folder):
    """Outside the environment, the editable install of Kenyon is not on the path, but the packages beside it are."""
    packages = shlex.quote(sysconfig.get_path("purelib"))
    interpreter = shlex.quote(os.path.realpath(sys.executable))
    python = folder / 'it\'s a "python"'
    python.write_text(f'#!/bin/sh\nPYTHONPATH={packages} exec {interpreter} -s "$@"\n')
    python.chmod(0o755)
    assert subprocess.run([python, "-c", "import kenyon"], cwd=folder, capture_output=True).returncode
    return python


def wait_for(port):
    for _ in range(100):
        with socket.socket() as probe:
            if not probe.connect_ex(("127.0.0.1", port)):
                return
        time.sleep(0.05)


@pytest.fixture(scope="module")
def far(tmp_path_factory):
    """Runs sshd, and gives the options of `submit` that reach it."""
    sshd = shutil.which("sshd", path=f"{os.environ['PATH']}:/usr/sbin")
    if not sshd:
        assert not os.environ.get("CI"), "CI must install sshd"
        pytest.skip("sshd is not installed")
    if os.geteuid() == 0:
        Path("/run/sshd").mkdir(exist_ok=True)
    folder = tmp_path_factory.mktemp("far")
    port = free_port()
    write_configs(folder, port)
    python = python_without_kenyon(folder)
    server = subprocess.Popen([sshd, "-D", "-f", folder / "sshd"])
    wait_for(port)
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
    options = ["--host", "good", "--ssh-config", far["ssh_config"]]
    options += ["--python", far["python"], "--remote-dir", far["directory"]]
    assert "PARTITION=kp" in cli("loihi", "submit", "a job", *options, "--partition", "kp", "--dry-run").stdout
    assert not (tmp_path / "a job" / remote.SUBMISSION).exists()
    cli("loihi", "submit", "a job", *options, "--simulate")
    assert ended(tmp_path / "a job")[0] == "done"
    printed = cli("loihi", "collect", "a job", "-o", "far.csv").stdout
    assert "45 of 45 responses" in printed
    assert "simulator" in printed
    assert "measured:" not in printed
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
    assert state == "failed"
    assert "hardware extension" in log
    assert not (job / "result.npz").exists()


def test_the_time_limit(far, job):
    remote.submit(job, "good", **far, simulate=True, time_limit_s=0.1)
    assert ended(job)[0] == "timed out"
