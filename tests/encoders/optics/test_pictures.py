"""Pictures of a recording."""

import numpy as np
import pytest
from PIL import Image

from encoders.optics.pictures import to_image, write_picture


def test_grey_is_the_root_of_the_level_and_a_hot_pixel_does_not_set_white():
    values = np.full((2, 720), 110.0)
    values[0, :3] = 10, 35, 1e6
    assert np.array(to_image(values))[0, :4] == pytest.approx([0, 127, 255, 255], abs=1)


def test_a_lone_bright_pixel_still_shows():
    values = np.zeros((2, 720))
    values[0, :2] = 4, 1
    assert np.array(to_image(values))[0, :3] == pytest.approx([255, 127, 0], abs=1)


def test_a_small_picture_is_enlarged_by_a_whole_factor(tmp_path):
    write_picture(np.zeros((100, 250)), tmp_path / "values.png")
    write_picture(Image.new("RGB", (5, 4)), tmp_path / "image.png")
    with Image.open(tmp_path / "values.png") as enlarged, Image.open(tmp_path / "image.png") as as_given:
        assert enlarged.size == (750, 300)
        assert as_given.size == (5, 4)
