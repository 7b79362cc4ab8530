"""Sends a job to another machine and fetches its results, through the user's own OpenSSH."""

from __future__ import annotations

import base64
import io
import json
import re
import secrets
import shlex
import subprocess
import tarfile
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import NamedTuple

from hw_configs.jobs import run_job
from hw_configs.jobs.folder import files_to_send, read_facts
from lava_models.base.errors import BackendError, SettingError
from lava_models.base.files import replacing
from lava_models.base.settings import check_range, from_plain

SUBMISSION = "submission.json"
SSH_OPTIONS = ("-T", "-o", "StrictHostKeyChecking=yes", "-o", "ConnectTimeout=30", "-o", "ServerAliveInterval=30")
SSH_FAILED = 255
"""The exit status of ssh itself, as against that of the command."""

SHOWN_ERROR_CHARACTERS = 400


class Status(NamedTuple):
    """`state` is not started, running, done, failed, timed out, stopped or lost."""

    state: str
    log: str


@dataclass(frozen=True)
class Remote:
    """Where a job runs. `folder` and `python` are paths on that machine; `~/` is its home."""

    host: str
    folder: str
    python: str = "python3"
    ssh_config: str | None = None

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[\w\[][\w.@:/%\[\]-]*", self.host):
            raise SettingError(f"{self.host!r} is not a host. Give one as you would to ssh.")

    def command(self, script: str) -> list[str]:
        """The login shell may be any; it only has to start `sh`."""
        config = ["-F", self.ssh_config] if self.ssh_config else []
        return ["ssh", *config, *SSH_OPTIONS, "--", self.host, f"sh -c {shlex.quote(script)}"]

    def run(self, script: str, stdin: bytes = b"") -> str:
        try:
            done = subprocess.run(self.command(script), input=stdin, capture_output=True, check=False)
        except FileNotFoundError:
            raise BackendError("there is no `ssh` command here. Install OpenSSH.") from None
        if done.returncode:
            raise BackendError(f"{self.host}: {self._cause(done)}")
        return done.stdout.decode(errors="replace")

    def runner(self, *arguments: str) -> str:
        """The shell command that calls the job's `run_job.py`."""
        return f"{_shell_path(self.python)} {_shell_path(self.folder)}/run_job.py {shlex.join(arguments)}"

    def _cause(self, failed: subprocess.CompletedProcess[bytes]) -> str:
        """In one line, without the frame of @ that ssh draws round a warning."""
        words = failed.stderr.decode(errors="replace").replace("@@", "").split()
        cause = " ".join(words)[-SHOWN_ERROR_CHARACTERS:] or f"exit status {failed.returncode}"
        if failed.returncode == SSH_FAILED:
            cause += f" Check that `ssh {self.host}` works, and has accepted the host's key."
        return cause


def submit(
    job: Path,
    host: str,
    *,
    python: str = "python3",
    directory: str = "kenyon-jobs",
    ssh_config: Path | None = None,
    partition: str | None = None,
    board: str | None = None,
    simulate: bool = False,
    time_limit_s: float = 3600,
    dry_run: bool = False,
) -> list[str]:
    """Copy a job to a new folder under `directory` and start it. Returns the command that does so."""
    read_facts(job)
    check_range("the time limit", time_limit_s, 0.1, 10**7)
    if simulate and (partition or board):
        raise SettingError("a simulation runs on the far side's CPU, so it takes no partition or board.")
    folder = f"{directory.rstrip('/')}/{job.resolve().name}-{secrets.token_hex(4)}"
    remote = Remote(host, folder, python, str(ssh_config.absolute()) if ssh_config else None)
    start = ["start", "--time-limit", str(time_limit_s)]
    if simulate:
        launch = remote.runner(*start, "--simulate")
    else:
        launch = f"{_hardware_variables(partition, board)} {remote.runner(*start)}"
    there = _shell_path(folder)
    script = f"umask 077 && mkdir -p {there} && (cd {there} && tar -xf -) && {launch}"
    if not dry_run:
        remote.run(script, _archive(job))
        with replacing(job / SUBMISSION) as partial:
            partial.write_text(json.dumps(asdict(remote), indent=1), encoding="utf-8")
    return remote.command(script)


def fetch(job: Path) -> Status:
    """The job's state and log; its results, if it is done, are put in `job`.

    A job that was never submitted is looked for in its own folder, where it may have been run by hand.
    """
    read_facts(job)
    if not (job / SUBMISSION).exists():
        report = run_job.report(job)
        return Status(report["state"], report["log"])
    remote = from_plain(Remote, read_facts(job, SUBMISSION), SUBMISSION)
    answer = remote.run(remote.runner("report"))
    _, _, marked = answer.rpartition(run_job.REPORT_MARK)  # A login may print a greeting first.
    try:
        report = json.loads(marked.partition("\n")[0])
        status = Status(report["state"], report["log"])
        files = {name: base64.b64decode(report[name]) for name in run_job.RESULTS if name in report}
    except (ValueError, KeyError):
        raise BackendError(f"{remote.host} did not answer with the job's report.") from None
    files["log.txt"] = status.log.encode()
    for name, data in files.items():
        with replacing(job / name) as partial:
            partial.write_bytes(data)
    return status


def _hardware_variables(partition: str | None, board: str | None) -> str:
    """What tells Lava where to find a chip, as a shell sets it before a command."""
    variables = {"SLURM": "1", "LOIHI_GEN": "N3B3", "PARTITION": partition, "BOARD": board}
    return " ".join(f"{name}={shlex.quote(value)}" for name, value in variables.items() if value)


def _shell_path(path: str) -> str:
    """Quoted, but so that `~/` is still the home folder, and no command takes it for an option."""
    if path.startswith("~/"):
        return f'"$HOME"/{shlex.quote(path.removeprefix("~/"))}'
    return shlex.quote(f"./{path}" if path.startswith("-") else path)


def _archive(job: Path) -> bytes:
    """Only what the far side needs, and without this machine's owners and modes."""
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name in files_to_send(job):
            data = (job / name).read_bytes()
            entry = tarfile.TarInfo(name)
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))
    return buffer.getvalue()
