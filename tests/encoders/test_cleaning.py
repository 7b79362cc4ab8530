import numpy as np
import pytest

from encoders.cleaning import Cleaned
from encoders.events.array import EVENT, join
from encoders.optics.camera import Camera, Mirror
from encoders.readers import open_recording
from lava_models.base.errors import SettingError

CAMERA = Camera("mirror", size=(21, 21), mirror=Mirror((10, 10), 4.5, 9.5))
RIGHT = (16, 10)
NEXT_TO_IT = (17, 10)
CENTRE = (10, 10)


@pytest.mark.parametrize(
    ("step", "expected"),
    [
        (None, [RIGHT, NEXT_TO_IT, CENTRE]),
        ("mask", [RIGHT, NEXT_TO_IT]),
        ("denoise", [NEXT_TO_IT]),
        ("unwrap", [(270, 10), (270, 7)]),
    ],
)
def test_each_step_does_its_own_job_on_ordered_events(step, expected):
    events = np.array([(*NEXT_TO_IT, 2000, 1), (*RIGHT, 1000, 1), (*CENTRE, 3000, 1)], EVENT)
    steps = {name: name == step for name in ("mask", "denoise", "unwrap")}
    cleaned = Cleaned(open_recording(events, size=CAMERA.size), CAMERA, **steps)
    assert join(list(cleaned.events()))[["x", "y"]].tolist() == expected
    assert cleaned.size == ((360, 15) if step == "unwrap" else (21, 21))
    assert cleaned.unwrapped == (step == "unwrap")


@pytest.mark.parametrize("value", [np.uint8(200), np.float32(0.25)])
def test_frames_are_unwrapped_in_their_own_type(value):
    raw = open_recording(np.full((1, 21, 21), value))
    (frame,) = Cleaned(raw, CAMERA, mask=True, denoise=False, unwrap=True).frames()
    assert frame.image.shape == (15, 360) and frame.image.dtype == value.dtype
    assert np.median(frame.image) == pytest.approx(value)
    (frame,) = Cleaned(raw, CAMERA, mask=True, denoise=False, unwrap=False).frames()
    assert frame.image.shape == (21, 21)


def test_masking_needs_a_mirror():
    with pytest.raises(SettingError, match="mirror"):
        Cleaned(
            open_recording(np.ones((1, 2, 2))), Camera("forward", size=(2, 2)), mask=True, denoise=False, unwrap=False
        )
