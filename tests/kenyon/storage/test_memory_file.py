import json
from dataclasses import dataclass, fields, replace
from pathlib import Path

import h5py
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

import kenyon
from kenyon.contents import Levels, Route
from kenyon.storage import format2
from kenyon.storage.arrays import load_array, store_array

STORED = Path(__file__).parents[2] / "stored"


def stored_in(path):
    with h5py.File(path) as file:
        datasets = {name: dataset[()] for name, dataset in file.items()}
    text = datasets.pop("contents").tobytes().replace(b'"<b1"', b'"|b1"')  # NumPy spells bool both ways.
    return json.loads(text), datasets


@pytest.mark.parametrize("path", sorted(STORED.glob("format2-*.h5")), ids=lambda path: path.stem)
def test_a_released_memory_is_saved_again_with_the_same_keys_and_values(path, tmp_path):
    kenyon.load(path).save(tmp_path / "again.h5")
    np.testing.assert_equal(stored_in(tmp_path / "again.h5"), stored_in(path))


@pytest.mark.parametrize("kind", format2.RECORDS, ids=lambda kind: kind.__name__)
def test_the_schema_has_every_field(kind):
    assert set(format2.RECORDS[kind].__struct_fields__) == {field.name for field in fields(kind)}


@given(
    st.sampled_from(["?", "u1", "i2", "i8", "f4"]).flatmap(
        lambda dtype: arrays(dtype, array_shapes(min_side=0, max_dims=2))
    ),
    st.booleans(),
)
def test_any_array_comes_back_as_it_was(array, rising):
    array = np.sort(array, axis=None) if rising else array
    with h5py.File("arrays", "w", driver="core", backing_store=False) as file:
        loaded = load_array(file, store_array(file, "values", array))
    np.testing.assert_array_equal(loaded, array, strict=True)


def test_one_bit_synapses_take_a_bit_each(memory, tmp_path):
    memory.save(tmp_path / "route.h5")
    _, datasets = stored_in(tmp_path / "route.h5")
    compartments = len(memory.contents.routes[0].starts)
    assert sum(array.nbytes for name, array in datasets.items() if "learned" in name) == 1024 * compartments / 8
    assert memory.size_in_bytes() == (tmp_path / "route.h5").stat().st_size


def test_what_the_schema_cannot_hold_is_refused_and_the_earlier_file_kept(memory, tmp_path):
    @dataclass(frozen=True)
    class FinerLevels(Levels):
        median: float

    (tmp_path / "route.h5").write_text("earlier")
    with pytest.raises(kenyon.OutputError, match="cannot hold a FinerLevels"):
        kenyon.Memory(replace(memory.contents, levels=FinerLevels(0, 1, 2, 3))).save(tmp_path / "route.h5")
    assert (tmp_path / "route.h5").read_text() == "earlier"


def test_a_later_format_other_wiring_and_a_huge_file_are_refused(memory, tmp_path, monkeypatch):
    memory.save(tmp_path / "route.h5")
    monkeypatch.setattr("lava_models.circuit.wiring.Synapses.digest", lambda self: "other")
    with pytest.raises(kenyon.MemoryFileError, match="not the wiring that was taught"):
        kenyon.load(tmp_path / "route.h5")
    with h5py.File(tmp_path / "route.h5", "a") as file:
        file.create_dataset("huge", (3 << 30,), "u1", chunks=(1024,))
    with pytest.raises(kenyon.MemoryFileError, match="limit of 2 GiB"):
        kenyon.load(tmp_path / "route.h5")
    with h5py.File(tmp_path / "route.h5", "a") as file:
        file.attrs["kenyon_format"] = 99
    with pytest.raises(kenyon.MemoryFileError, match="later Kenyon"):
        kenyon.load(tmp_path / "route.h5")


@pytest.mark.parametrize("starts", [[1, 2], [0, 2, 2], [0, 5], [0.0, 1.0]])
def test_compartments_must_rise_from_the_first_view_and_lie_on_the_route(starts):
    with pytest.raises(kenyon.SettingError, match="out of order"):
        Route("route", 5, np.array(starts))
