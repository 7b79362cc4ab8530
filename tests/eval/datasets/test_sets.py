import numpy as np
import pytest
from PIL import Image

from eval.datasets.public import public_pairs
from eval.datasets.recorded_run import Activity, recorded_activity
from eval.datasets.simulated import scene_elsewhere, simulated_scene
from eval.datasets.truth import read_column
from eval.options.protocols import PlacesOptions
from eval.sim.track import Track
from kenyon import RecordingError

VIEWS = 14


@pytest.fixture(scope="module")
def pairs(tmp_path_factory):
    """Made-up sets in the public ones' layout. The taught ride is dark, and the second bright."""
    data = tmp_path_factory.mktemp("data")
    rides = {
        "brisbane": ("sunset2", "sunset1"),
        "nordland": ("summer", "winter"),
        "qcr": ("reference", "query"),
        "sussex": ("teach", "repeat"),
        "gardens": ("right", "left"),
        "stromovka": ("leaf", "snow"),
        "speck": ("teach", "repeat"),
    }
    for name, folders in rides.items():
        for brightness, ride in zip((10, 200), folders, strict=True):
            (data / name / ride).mkdir(parents=True)
            for view in range(VIEWS):
                Image.new("L", (8, 4), brightness).save(data / name / ride / f"{view}.png")
    for ride in rides["sussex"]:
        rows = "".join(f"{0.2 * view},0\n" for view in range(VIEWS))
        (data / "sussex" / f"{ride}_positions.csv").write_text(f"x_m,y_m\n{rows}")
    alignment = "".join(f"{view}.png,{min(3 * view, VIEWS - 1)}\n" for view in range(VIEWS))
    (data / "speck" / "repeat_alignment.csv").write_text(f"file,teach_index\n{alignment}")
    one_match = np.zeros((VIEWS, VIEWS))
    one_match[4, 1] = 1
    np.save(data / "brisbane" / "sunset2_sunset1_GT.npy", one_match)
    return {pair.name: pair for pair in public_pairs(PlacesOptions(data=data))}


@pytest.mark.parametrize(
    ("name", "matches", "wraps"),
    [
        ("brisbane", [0, 1, 2, 3, 4], False),
        ("nordland", [3, 4, 5], False),
        ("qcr", [2, 3, 4, 5, 6], False),
        ("sussex", [2, 3, 4, 5, 6], True),
        ("gardens", [1, 2, 3, 4, 5, 6, 7], False),
        ("stromovka", [2, 3, 4, 5, 6], False),
        ("speck", list(range(2, 14)), False),
    ],
)
def test_each_public_set_has_its_own_truth(pairs, name, matches, wraps):
    pair = pairs[name]
    view_settings = pair.teach.plain_view_settings()
    assert np.flatnonzero(pair.truth(view_settings).match[4]).tolist() == matches
    assert pair.teach.grids(view_settings).mean() < pair.repeat.grids(view_settings).mean()
    assert pair.camera.wraps == wraps


def test_a_field_of_view_is_given_only_on_request_and_is_nominal_where_it_is_unknown(pairs):
    given = {name: pair.camera_with_fov.fov_deg for name, pair in pairs.items()}
    assert given == {
        "brisbane": 60,
        "nordland": 60,
        "qcr": 60,
        "sussex": 360,
        "gardens": 60,
        "stromovka": 30,
        "speck": 70,
    }
    assert [name for name, pair in pairs.items() if pair.fov_is_nominal] == ["brisbane", "nordland", "qcr"]
    assert [name for name, pair in pairs.items() if pair.camera.fov_deg] == ["sussex"]
    assert "model-labelled" in pairs["speck"].caveat


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        (None, "No such file"),
        ("file,left_px\na,1\n", "needs a column right_px"),
        ("file,right_px\na,1\nb\n", "a number in every row"),
        ("file,right_px\na,far\n", "CSV file"),
    ],
)
def test_a_column_that_is_not_all_numbers_is_refused(tmp_path, text, problem):
    if text:
        (tmp_path / "shifts.csv").write_text(text)
    with pytest.raises(RecordingError, match=problem):
        read_column(tmp_path / "shifts.csv", "right_px")


def test_simulations_are_in_worlds_that_no_default_was_chosen_in():
    options = PlacesOptions(seed=2, length_m=20)
    np.testing.assert_array_equal(simulated_scene(options, 500).track.points_m, Track.winding(20, 1002).points_m)
    np.testing.assert_array_equal(scene_elsewhere(options, 15, 500).track.points_m, Track.winding(15, 1502).points_m)


def test_the_recorded_run_is_read_before_and_after_teaching():
    record = {
        "PN_activity": np.array([10, 20, 99, 99]),
        "KC_activity": np.array([3, 5, 99, 99]),
        "EN_activity": np.array([10, 30, 1, 3]),
        "weight_matrix_KC_EN": np.array([0, 2, 2, 2]),
    }
    assert recorded_activity(record, 2) == Activity(
        active_pns=15, active_kcs=4, depleted_share=0.25, response_ratio=0.1
    )
