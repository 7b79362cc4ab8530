import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, settings

import kenyon
from encoders.events.array import join
from encoders.writers import write_recording
from eval.sim.ride import SECOND_RIDE
from eval.sim.scenes import Scene
from eval.sim.track import Track

ROOT = Path(__file__).parent.parent
settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=40, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    folder = Path(os.environ.get("KENYON_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("the public data sets are absent; set KENYON_DATA")
    return folder


@pytest.fixture(scope="session")
def scene():
    return Scene.along(Track.winding(60, 4), 4)


@pytest.fixture(scope="session")
def frames(scene):
    return np.array([frame.image for frame in scene.ride(sensor="frames").frames()])


@pytest.fixture(scope="session")
def second_frames(scene):
    return np.array([frame.image for frame in scene.ride(SECOND_RIDE, "frames").frames()])


@pytest.fixture(scope="session")
def bag(scene, tmp_path_factory):
    """Twelve seconds of events through the mirror, with GNSS."""
    path = tmp_path_factory.mktemp("ride") / "ride.bag"
    write_recording(scene.ride(), path)
    return path


@pytest.fixture(scope="session")
def events(bag):
    """The bag's first second and a half. Copy them before changing them."""
    return join(list(kenyon.read_events(bag, end_s=1.5)))


@pytest.fixture(scope="session")
def memory(frames):
    return kenyon.learn(frames, "panorama", backend="direct")


@pytest.fixture(scope="session")
def event_memory(bag):
    return kenyon.learn(bag, "navdataset", backend="direct", positions="gnss")


@pytest.fixture(scope="session")
def same():
    """Asserts that two arrays of readings are equal, counting NaN as equal to NaN."""

    def check(first, second, but=()):
        for column in set(kenyon.READING.names) - set(but):
            np.testing.assert_array_equal(np.array(first)[column], np.array(second)[column], err_msg=column)

    return check


@pytest.fixture
def cli(tmp_path):
    """Runs the command in a scratch folder, and checks its exit status."""

    def run(*arguments, status=0, env=None):
        command = [sys.executable, "-m", "kenyon_cli", *map(str, arguments)]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=240, env=env)
        assert done.returncode == status, done.stderr
        assert "Traceback" not in done.stderr or "  | " in done.stderr
        if status == 2:
            assert done.stderr.startswith("error: ") and done.stderr.count("\n") == 1, done.stderr
        return done

    return run
