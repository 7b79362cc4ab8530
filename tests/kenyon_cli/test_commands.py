import csv
import json
import os
import signal
import subprocess
import sys
import time

import numpy as np
import psutil
import pytest

import kenyon

FAILING = """
import sys
from kenyon_cli.main import main
from lava_models.processes.mushroom_body import PyMushroomBody

def run_spk(self):
    {}
PyMushroomBody.run_spk = run_spk
main()
"""


def test_from_a_simulation_to_readings(cli, tmp_path):
    cli("simulate", "--length-m", 40, "--seed", 2, "-o", "first.bag")
    cli("simulate", "--length-m", 40, "--seed", 2, "--second", "-o", "second.h5")
    assert json.loads(cli("info", "first.bag", "--json", "--preview", "ring.png").stdout)["size"] == [240, 180]
    cli("calibrate", "first.bag", "-o", "camera.toml")
    converted = cli("convert", "first.bag", "first.txt", "--camera", "camera.toml", "--mask", "--denoise")
    assert "not carried: GNSS" in converted.stderr
    options = ["--camera", "camera.toml", "--positions", "gnss", "--name", "<b>out"]
    assert "back end: lava" in cli("learn", "first.bag", *options, "-o", "route.h5").stderr
    cli("learn", "first.txt", "--add", "--name", "again", "-o", "route.h5")
    cli("recall", "route.h5", "second.h5", "--route", "<b>out", "-o", "readings.csv", "--report", "page.html")
    with (tmp_path / "readings.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert tuple(rows[0]) == kenyon.READING.names and float(rows[-1]["distance_m"]) == pytest.approx(40, abs=4)
    assert "&lt;b&gt;out" in (tmp_path / "page.html").read_text() and (tmp_path / "camera.png").exists()


def test_mistakes_get_one_line_and_lose_nothing(cli, tmp_path, bag, event_memory):
    event_memory.save(tmp_path / "route.h5")
    before = (tmp_path / "route.h5").read_bytes()
    (tmp_path / "empty.bag").touch()
    (tmp_path / "cut.bag").write_bytes(bag.read_bytes()[:100_000])
    np.save(tmp_path / "frames.npy", np.ones((3, 20, 30)))
    for arguments, message in [
        (["learn", "no\nsuch.bag", "--camera", "forward"], "No such file"),
        (["learn", "empty.bag", "--camera", "forward"], "is empty"),
        (["learn", "cut.bag", "--camera", "forward"], "cut or damaged"),
        (["learn", "frames.npy", "--camera", "navdataset"], "the camera has 240 x 180"),
        (["learn", bag], "--camera"),
        (["learn", bag, "--camera", "forward", "--set", "kc_count"], "NAME=VALUE"),
        (["learn", bag, "--bogus"], "--bogus"),
        (["recall", "route.h5", bag], "also an input"),
        (["recall", bag, "frames.npy"], "not a whole Kenyon memory"),
    ]:
        assert message in cli(*arguments, "-o", "route.h5", status=2).stderr
    assert (tmp_path / "route.h5").read_bytes() == before and len(list(tmp_path.iterdir())) == 4


@pytest.mark.parametrize(
    ("fault", "number", "status", "cause"),
    [
        ("raise ValueError('boom')", None, 1, "ValueError: boom"),
        ("__import__('os')._exit(9)", None, 1, "died"),
        ("__import__('time').sleep(100)", signal.SIGINT, 130, "Ctrl-C"),
        ("__import__('time').sleep(100)", signal.SIGTERM, 143, "SIGTERM"),
        ("__import__('time').sleep(100)", signal.SIGKILL, -9, ""),
    ],
)
def test_a_failure_or_a_signal_ends_the_command_cleanly(tmp_path, bag, event_memory, fault, number, status, cause):
    event_memory.save(tmp_path / "route.h5")
    before = (tmp_path / "route.h5").read_bytes()
    shared = set(os.listdir("/dev/shm"))
    script = FAILING.format(f"open('running', 'w'); {fault}")
    command = [sys.executable, "-c", script, "learn", bag, "--camera", "navdataset", "-o", "route.h5"]
    process = subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True, start_new_session=True)
    while not (tmp_path / "running").exists() and process.poll() is None:
        time.sleep(0.02)
    if number == signal.SIGINT:  # A terminal sends it to the whole group.
        os.killpg(process.pid, number)
    elif number:
        os.kill(process.pid, number)
    message = process.communicate(timeout=5)[1]  # Returns only when no child holds the pipe.
    assert process.returncode == status and cause in message and message.count("\n") <= 1
    alive = [
        p
        for p in psutil.process_iter(["status", "cwd"])
        if p.info["cwd"] == str(tmp_path) and p.info["status"] != "zombie"
    ]
    assert not alive and set(os.listdir("/dev/shm")) <= shared
    assert (tmp_path / "route.h5").read_bytes() == before


def test_help_loads_no_heavy_library():
    script = "import sys, kenyon_cli.main; print({'numpy', 'numba', 'rich'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "set()\n"


@pytest.mark.slow
def test_200_million_events_are_learned_in_under_500_mb(tmp_path):
    from encoders.writers import write_recording
    from eval.bench.inputs import LongRide
    from eval.bench.scaling import run_process

    write_recording(LongRide(200_000_000), tmp_path / "long.bag")
    try:
        peak_mb = run_process(
            ["-m", "kenyon_cli", "learn", tmp_path / "long.bag", "--camera", "navdataset", "-o", tmp_path / "r.h5"]
        )[1]
    finally:
        (tmp_path / "long.bag").unlink()
    print(f"peak memory: {peak_mb:.0f} MB")
    assert peak_mb < 500
