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

from hw_configs.jobs import run_job
from hw_configs.jobs.folder import CARRIED_MODULES, read_facts
from lava_models.base.errors import BackendError, SettingError
from lava_models.base.files import replacing
from lava_models.base.settings import check_range, from_plain

SENT = (
    "job.json",
    "network.npz",
    "input.npz",
    "expected.npz",
    "run_job.py",
    *(f"lava_models/{m}.py" for m in CARRIED_MODULES),
)
SUBMISSION = "submission.json"
SSH_FAILED = 255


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
        options = ["-T", "-o", "StrictHostKeyChecking=yes", "-o", "ConnectTimeout=30", "-o", "ServerAliveInterval=30"]
        return ["ssh", *config, *options, "--", self.host, f"sh -c {shlex.quote(script)}"]

    def run(self, script: str, stdin: bytes = b"") -> str:
        try:
            done = subprocess.run(self.command(script), input=stdin, capture_output=True, check=False)
        except FileNotFoundError:
            raise BackendError("there is no `ssh` command here. Install OpenSSH.") from None
        if done.returncode:
            cause = " ".join(done.stderr.decode(errors="replace").replace("@@", "").split())[-400:]
            hint = f" Check that `ssh {self.host}` works, and has accepted the host's key." * (
                done.returncode == SSH_FAILED
            )
            raise BackendError(f"{self.host}: {cause or f'exit status {done.returncode}'}{hint}")
        return done.stdout.decode(errors="replace")

    def runner(self, *arguments: str) -> str:
        return f"{_path(self.python)} {_path(self.folder)}/run_job.py {shlex.join(arguments)}"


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
    variables = {} if simulate else {"SLURM": "1", "LOIHI_GEN": "N3B3", "PARTITION": partition, "BOARD": board}
    environment = "".join(f"{name}={shlex.quote(value)} " for name, value in variables.items() if value)
    start = remote.runner("start", "--time-limit", str(time_limit_s), *["--simulate"] * simulate)
    script = f"umask 077 && mkdir -p {_path(folder)} && (cd {_path(folder)} && tar -xf -) && {environment}{start}"
    if not dry_run:
        remote.run(script, _archive(job))
        with replacing(job / SUBMISSION) as partial:
            partial.write_text(json.dumps(asdict(remote), indent=1), encoding="utf-8")
    return remote.command(script)


def fetch(job: Path) -> tuple[str, str]:
    """The job's state and log; its results, if it is done, are put in `job`.

    A job that was never submitted is looked for in its own folder, where it may have been run by hand.
    """
    read_facts(job)
    if not (job / SUBMISSION).exists():
        report = run_job.report(job)
        return report["state"], report["log"]
    remote = from_plain(Remote, read_facts(job, SUBMISSION), SUBMISSION)
    answer = remote.run(remote.runner("report")).rpartition(run_job.REPORT_MARK)[2]
    try:
        report = json.loads(answer.partition("\n")[0])
        files = {name: base64.b64decode(report[name]) for name in ("result.npz", "result.json") if name in report}
        files["log.txt"] = report["log"].encode()
    except (ValueError, KeyError):
        raise BackendError(f"{remote.host} did not answer with the job's report.") from None
    for name, data in files.items():
        with replacing(job / name) as partial:
            partial.write_bytes(data)
    return report["state"], report["log"]


def _path(path: str) -> str:
    if path.startswith("~/"):
        return f'"$HOME"/{shlex.quote(path[2:])}'
    return shlex.quote(f"./{path}" if path.startswith("-") else path)


def _archive(job: Path) -> bytes:
    """Only what the far side needs, and without this machine's owners and modes."""
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name in SENT:
            if not (job / name).is_file():
                raise SettingError(f"{job} is not a whole job: it lacks {name}.")
            data, entry = (job / name).read_bytes(), tarfile.TarInfo(name)
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))
    return buffer.getvalue()
