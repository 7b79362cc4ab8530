"""Damaged files give a result or a `KenyonError`, and nothing else."""

import contextlib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import kenyon
from encoders.optics.camera import parse_camera
from encoders.positions.files import read_positions
from encoders.readers import open_recording
from encoders.writers import write_recording
from eval.bench.formats import write_ros2

DAMAGE = st.lists(st.tuples(st.floats(0, 1), st.binary(min_size=1, max_size=4), st.booleans()), min_size=1, max_size=4)


TEXTS = {
    "p.csv": "file,time_s,lat,lon\na.png,0.5,52.0,4.1\nb.png,1.5,52.1,4.2\n",
    "p.gpx": '<gpx><trk><trkpt lat="1" lon="2"><time>2021-04-08T11:00:00Z</time></trkpt>'
    '<trkpt lat="1" lon="3"/></trk></gpx>',
    "p.kml": "<kml><Placemark><LineString><coordinates>4,52,0 4,53,0</coordinates></LineString></Placemark></kml>",
    "c.toml": 'kind = "mirror"\nsize = [240, 180]\n[mirror]\n'
    "centre = [117, 74]\ninner_radius = 45\nouter_radius = 67\n",
}


def damaged(path, original, damage):
    data = bytearray(original)
    for where, new, in_place in damage:
        start = int(where * (len(data) - 1))
        end = start + len(new) if in_place else start
        data[start:end] = new
    path.write_bytes(data)
    return path


@pytest.fixture(scope="module")
def originals(tmp_path_factory, events, event_memory):
    folder = tmp_path_factory.mktemp("originals")
    for suffix in (".bag", ".h5", ".csv"):
        write_recording(open_recording(events[:40], size=(240, 180)), folder / f"e{suffix}")
    write_ros2([events[:40]], (240, 180), folder / "e.mcap")
    write_ros2([events[:40]], (240, 180), folder / "e.db3")
    np.savez_compressed(folder / "e.npz", events=events[:40])
    np.save(folder / "e.npy", events[:40])
    event_memory.save(folder / "route.h5")
    return {file.name: file.read_bytes() for file in folder.iterdir()}


@pytest.mark.parametrize("name", ["e.bag", "e.mcap", "e.csv", "e.npy", "e.npz", "e.db3"])
@settings(max_examples=100)
@given(damage=DAMAGE)
def test_recordings(tmp_path, originals, event_memory, name, damage):
    with contextlib.suppress(kenyon.KenyonError):
        assert 0 < len(event_memory.recall(damaged(tmp_path / name, originals[name], damage), "direct")) < 7000


@settings(max_examples=150)
@given(damage=DAMAGE)
def test_a_damaged_memory_is_refused_or_unchanged(tmp_path, originals, event_memory, events, same, damage):
    with contextlib.suppress(kenyon.KenyonError):
        loaded = kenyon.load(damaged(tmp_path / "route.h5", originals["route.h5"], damage))
        same(loaded.recall(events[:20_000], "direct"), event_memory.recall(events[:20_000], "direct"))


@pytest.mark.parametrize("name", TEXTS)
@settings(max_examples=150)
@given(damage=DAMAGE)
def test_positions_and_cameras(tmp_path, name, damage):
    path = damaged(tmp_path / name, TEXTS[name].encode(), damage)
    with contextlib.suppress(kenyon.KenyonError):
        assert parse_camera(path).kind if name == "c.toml" else len(read_positions(path).points) >= 2
