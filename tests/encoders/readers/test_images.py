import itertools
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import kenyon
from encoders.readers import open_recording
from encoders.readers.images import natural_order, read_image


def test_images_go_in_natural_order(tmp_path, frames):
    for index in (2, 10, 1):
        Image.fromarray(frames[index]).save(tmp_path / f"a_{index}.PNG")
    (tmp_path / "._a_0.png").write_bytes(b"not an image")
    np.testing.assert_array_equal([frame.image for frame in open_recording(tmp_path).frames()], frames[[1, 2, 10]])


@pytest.mark.parametrize(
    "names",
    [
        ["frame.2", "frame.10"],
        ["9.75", "10.125", "10.5"],
        ["a_3", "B_1"],
        ["1700000000000000001_9", "1700000000000000002_1"],
    ],
)
def test_numbers_in_names_count_as_numbers(names):
    files = [Path(f"{name}.png") for name in names]
    assert all(natural_order(first) < natural_order(second) for first, second in itertools.pairwise(files))


def test_an_image_is_turned_as_its_camera_was_held(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6  # To be shown a quarter turn clockwise.
    Image.fromarray(np.uint8([[1, 2, 3], [4, 5, 6]])).save(tmp_path / "a.png", exif=exif)
    assert read_image(tmp_path / "a.png").tolist() == [[4, 1], [5, 2], [6, 3]]


def test_images_of_two_sizes_are_refused(tmp_path):
    Image.new("L", (4, 3)).save(tmp_path / "1.png")
    Image.new("L", (3, 4)).save(tmp_path / "2.png")
    with pytest.raises(kenyon.RecordingError, match="has 3 x 4 pixels, unlike 1"):
        list(open_recording(tmp_path).frames())
