"""The scan of headings, which all encoders share."""

import numpy as np
import pytest

from encoders.spiking.pixels import Pixels
from encoders.spiking.scanning import ScanningEncoder
from kenyon import SettingError
from kenyon.reference.scan import scanned


@pytest.mark.parametrize(
    ("wraps", "expected"),
    [(True, [[3, 4, 5, 0], [1, 2, 3, 4], [4, 5, 0, 1]]), (False, [[3, 4, 5, 5], [1, 2, 3, 4], [0, 0, 0, 1]])],
)
def test_a_turn_to_the_left_brings_columns_from_the_left_into_the_middle(wraps, expected):
    grid = np.arange(6).reshape(1, 1, 6)
    shifts = (-2, 0, 3)
    assert ScanningEncoder(columns=6, rows=1, wraps=wraps).turned(grid, shifts, 4)[0, :, 0].tolist() == expected
    assert scanned(grid, 4, shifts, wraps)[0, :, 0].tolist() == expected


def test_spikes_come_by_view_then_heading_then_step():
    image = {"window": 2, "width": 2, "height": 1, "preprocessing": "plain"}
    pixels = Pixels(columns=2, rows=1, wraps=True, shifts=(1, 0), steps=2, spike_unit=0.25, **image)
    views = np.array([[1, 4], [4, 2]], np.float32).reshape(2, 1, 1, 2)
    rest = [0, 0]
    assert pixels.start(scan=True).encode(views).tolist() == [[4, 1], rest, [1, 4], rest, [2, 4], rest, [4, 2], rest]
    assert pixels.start(scan=False).encode(views).tolist() == [[1, 4], rest, [4, 2], rest]


@pytest.mark.parametrize(
    ("shifts", "message"),
    [((1, 2), "straight-ahead"), ((0, 0), "straight-ahead"), (tuple(range(1026)), "headings must be from 1 to 1,025")],
)
def test_a_scan_has_one_heading_straight_ahead_and_not_too_many_others(shifts, message):
    with pytest.raises(SettingError, match=message):
        ScanningEncoder(columns=6, rows=1, shifts=shifts)
