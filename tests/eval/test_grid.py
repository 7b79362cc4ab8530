import hashlib
import json
from importlib import metadata

import pytest

import kenyon
from eval.grid import read_cells

OWN = 'teach = "a.bag"\nrepeat = "b.bag"\ncamera = "forward"\n'


@pytest.fixture
def cells_of(tmp_path):
    def read(route="", head=""):
        (tmp_path / "grid.toml").write_text(f'{head}\n[[routes]]\nname = "one"\n{route}')
        return read_cells(tmp_path / "grid.toml")

    return read


def test_every_combination_is_a_cell(cells_of):
    cells = cells_of(head='models = ["longrange", "matcher"]\nseeds = [4]\n[settings]\nkc_count = [16, 32]\nrows = 6')
    assert [(cell.model, cell.seed, cell.settings) for cell in cells] == [
        (model, 4, {"kc_count": count, "rows": 6}) for model in ("longrange", "matcher") for count in (16, 32)
    ]


def test_a_cell_keeps_the_name_that_finished_sweeps_gave_it(cells_of):
    unset = "data teach repeat camera ground_truth teach_positions repeat_positions tolerance_m track"
    route = dict.fromkeys(unset.split()) | {"name": "one", "length_m": 300.0, "sensor": "frames", "world": 0}
    identity = [{"route": route, "model": "longrange", "settings": {}, "seed": 0}, [], metadata.version("kenyon")]
    (cell,) = cells_of()
    assert cell.key() == hashlib.sha256(json.dumps(identity, sort_keys=True).encode()).hexdigest()[:20]


def test_paths_count_from_the_file_and_a_changed_recording_is_another_cell(cells_of, tmp_path):
    (tmp_path / "a.bag").write_bytes(b"1")
    (cell,) = cells_of(OWN)
    assert (cell.route.teach, cell.route.camera) == (str(tmp_path / "a.bag"), "forward")
    before = cell.key()
    (tmp_path / "a.bag").write_bytes(b"12")
    assert cell.key() != before


@pytest.mark.parametrize(
    ("route", "refused"),
    [
        ('camera = "forward"', "camera"),
        ("tolerance_m = 2", "tolerance_m"),
        (OWN + "length_m = 300", "length_m"),
        (OWN + "world = 0", "world"),
        (OWN + 'data = "sets"', "data"),
        ('data = "sets"\nsensor = "frames"', "sensor"),
        ('data = "sets"\nworld = 1', "world"),
        ('track = "a.gpx"\nlength_m = 30', "length_m"),
    ],
)
def test_a_key_of_a_route_that_has_no_effect_is_refused(cells_of, route, refused):
    with pytest.raises(kenyon.SettingError, match=f"route 'one': `{refused}` has no effect .*; a route takes name, "):
        cells_of(route)


def test_a_setting_that_no_model_has_is_refused(cells_of):
    with pytest.raises(kenyon.SettingError, match="none of the models has the setting 'kc_count'"):
        cells_of(head='models = ["matcher"]\n[settings]\nkc_count = 64')
