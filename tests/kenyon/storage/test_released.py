"""Memories that released versions wrote, and what those versions read from them. They are never made again."""

import json
from dataclasses import replace
from pathlib import Path

import h5py
import numpy as np
import pytest

import kenyon
from kenyon.storage import format1

STORED = Path(__file__).parents[2] / "stored"
COLUMNS = ["familiarity", "confidence", "place", "turn_deg"]
RIDES = np.load(STORED / "rides.npz")
THEN = {name: readings for path in STORED.glob("format*-readings.npz") for name, readings in np.load(path).items()}


def memories(version):
    paths = sorted(STORED.glob(f"format{version}-*.h5"))
    return pytest.mark.parametrize("path", paths, ids=lambda path: path.stem)


def ride_for(path, which="second"):
    ride = RIDES["events" if "events" in path.stem else which]
    return ride[..., 60:120] if "forward" in path.stem else ride


def arrays_in(path):
    with h5py.File(path) as file:
        return {name: dataset[()] for name, dataset in file.items() if name != "contents"}


@memories("*")
def test_a_released_memory_recalls_as_it_did(path):
    """Format 1 had another tracker, so its places may differ by a little, and its confidence by more."""
    memory = kenyon.load(path)
    readings = memory.recall(ride_for(path))
    familiarity, confidence, place, turn_deg = THEN[path.stem].T
    if path.stem.startswith("format1-ardin"):
        np.testing.assert_allclose(readings["familiarity"], familiarity, rtol=1e-3, atol=2)
    elif path.stem.startswith("format1") and memory.model.readout.tracks:
        np.testing.assert_allclose(readings["familiarity"], familiarity, atol=0.1 if "forward" in path.stem else 1e-3)
        assert np.median(abs(readings["place"] - place)) <= 1
        assert np.nan_to_num(np.median(abs(readings["turn_deg"] - turn_deg))) < 1.5
        assert readings["on_route"].sum() >= (confidence >= 0.5).sum() - 1
    else:
        np.testing.assert_allclose(readings[COLUMNS].tolist(), THEN[path.stem], rtol=1e-3, atol=1e-3)


@memories(1)
def test_a_memory_of_format_1_keeps_its_routes_and_synapses_when_it_is_saved_again(path, tmp_path, same):
    memory = kenyon.load(path)
    memory.save(tmp_path / "again.h5")
    np.testing.assert_equal(arrays_in(tmp_path / "again.h5"), arrays_in(path))
    with h5py.File(path) as file:
        routes = json.loads(file["contents"][()].tobytes())["contents"]["routes"]
    again = kenyon.load(tmp_path / "again.h5")
    assert [(route.name, route.views) for route in again.contents.routes] == [(r["name"], r["views"]) for r in routes]
    same(again.recall(ride_for(path)), memory.recall(ride_for(path)))


@pytest.mark.parametrize("name", ["format1-longrange", "format1-opponent-forward"])
def test_a_route_can_be_added_to_a_memory_of_format_1(name):
    memory = kenyon.load(STORED / f"{name}.h5")
    elsewhere = ride_for(Path(name), "first")[:, ::-1]
    memory.add(elsewhere, "upside down", backend="direct")
    last = memory.recall(elsewhere[:-3], "direct")[-1]
    assert (last["route"], last["on_route"]) == ("upside down", True)


def test_the_adaptation_of_two_lobes_goes_to_the_cells_that_they_saw():
    lobe = replace(kenyon.load(STORED / "format1-longrange.h5").contents.lobe, rows=1, columns=6, lobe_columns=2)
    assert format1._by_cell(lobe, np.array([1, 2, 3, 4]), unseen=9).tolist() == [4, 9, 1, 2, 9, 3]
