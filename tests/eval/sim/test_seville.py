import numpy as np
import pytest
from scipy.io import savemat

from eval.sim.seville import Habitat
from lava_models.base.errors import RecordingError

LEFT_DEG = 146 - 4 * np.arange(74)
UP_DEG = 60 - 75 / 19 * (np.arange(19)[:, None] + 0.5)
BARE = np.where(UP_DEG > 0, 255, 183) * np.ones(74, int)
HERE_M = np.array([3.0, 5.0])


def blade(bearing_deg, range_m, grey):
    """From `HERE_M`, it is 30 degrees wide at eye height, and its tip is 45 degrees up."""
    bearings = np.radians(bearing_deg + np.array([-15, 15, 0]))
    return {
        "X": HERE_M[0] + range_m * np.cos(bearings),
        "Y": HERE_M[1] + range_m * np.sin(bearings),
        "Z": -np.array([0.01, 0.01, 0.01 + range_m]),  # Heights are read without their sign.
        "colp": np.full(3, grey),
    }


def covers(left_deg):
    return (UP_DEG > 0) & (np.abs(LEFT_DEG - left_deg) / 15 + UP_DEG / 45 < 1)


@pytest.fixture
def habitat_of(tmp_path):
    def make(*blades):
        savemat(tmp_path / "world5000_gray.mat", {name: [each[name] for each in blades] for name in blades[0]})
        return Habitat(tmp_path)

    return make


@pytest.mark.parametrize("heading_deg", [0, 100, 180, -170])
def test_blades_are_drawn_where_they_stand(habitat_of, heading_deg):
    habitat = habitat_of(blade(heading_deg + 40, 1, grey=0.2), blade(heading_deg - 80, 2, grey=0.4))
    views = habitat.views(HERE_M, heading_deg, turns_deg=np.array([0, 30]))
    for view, turn_deg in zip(views, (0, 30), strict=True):
        expected = np.select([covers(40 - turn_deg), covers(-80 - turn_deg)], [51, 102], BARE)
        np.testing.assert_array_equal(view, expected)


@pytest.mark.parametrize("order", [1, -1])
def test_the_nearer_blade_hides_the_other(habitat_of, order):
    blades = [blade(0, 1, grey=0.2), blade(10, 2, grey=0.4)]
    (view,) = habitat_of(*blades[::order]).views(HERE_M, 0, np.zeros(1))
    np.testing.assert_array_equal(view, np.select([covers(0), covers(10)], [51, 102], BARE))


def test_a_missing_or_damaged_file_is_named(tmp_path):
    with pytest.raises(RecordingError, match=r"world5000_gray\.mat is missing"):
        Habitat(tmp_path)
    for damaged in (b"", b"not MATLAB" * 20):
        (tmp_path / "world5000_gray.mat").write_bytes(damaged)
        with pytest.raises(RecordingError, match="a MATLAB file"):
            Habitat(tmp_path)
