import numpy as np
import pytest
from PIL import Image
from scipy.ndimage import gaussian_filter

import kenyon
from eval.harness import evaluate
from eval.protocols.heading import Trial, shift_px
from eval.reports.heading import trial_row

WIDTH = 128
RIGHT_PX = [12, -16, 0, 20, -8, 16] * 4
START = 4


@pytest.fixture(scope="module")
def park(tmp_path_factory):
    """Each snow frame is its leaf frame with the content moved to the right, but the ride first waits at `START`."""
    folder = tmp_path_factory.mktemp("data") / "stromovka"
    noise = gaussian_filter(
        np.random.default_rng(0).standard_normal((len(RIGHT_PX), 48, WIDTH)), (0, 3, 3), mode="wrap"
    )
    leaf = np.clip(128 + 40 * noise / noise.std(), 0, 255).astype(np.uint8)
    snow = [np.roll(leaf[max(index, START)], right_px, axis=1) for index, right_px in enumerate(RIGHT_PX)]
    for ride, frames in {"leaf": leaf, "snow": snow}.items():
        (folder / ride).mkdir(parents=True)
        for index, frame in enumerate(frames):
            Image.fromarray(frame).save(folder / ride / f"{index:03}.png")
    rows = "".join(f"{index:03}.png,{right_px},0\n" for index, right_px in enumerate(RIGHT_PX))
    (folder / "shifts.csv").write_text(f"file,right_px,vertical_px\n{rows}")
    return folder.parent


def test_content_moved_to_the_right_is_found_to_the_right(park, tmp_path):
    results = evaluate("heading", tmp_path, data=park, seeds=1)
    assert [row["model"] for row in results["models"]] == ["longrange", "matcher", "matcher-1bit"]
    for row in results["models"]:
        assert 10 <= row["exactly placed"] < len(RIGHT_PX)
        assert row["shift right"] > 0.8
        assert row["median error (px)"] < 6
        assert row["no turn: shift right"] < 0.3
        assert 48 <= row["no turn: median error (px)"] <= 64
    assert results["headline"]["shift_right"]["matcher"] == results["models"][1]["shift right"]
    assert (tmp_path / "heading.svg").exists()


def test_a_quarter_of_the_field_of_view_to_the_left_is_128_pixels_to_the_left():
    assert shift_px(np.array([7.5, -15]), 30).tolist() == [-128, 256]


def test_a_shift_is_right_within_17_and_a_half_pixels():
    trial = Trial("m", np.array([100, -40, 10, -60]), np.array([117.5, -58, 10, -61]), 1500)
    assert trial_row(trial) == {
        "model": "m",
        "exactly placed": 4,
        "shift right": 0.75,
        "median error (px)": 9.25,
        "no turn: shift right": 0.25,
        "no turn: median error (px)": 50,
        "memory (kB)": 1.5,
    }
    assert np.isnan(trial_row(Trial("m", np.empty(0), np.empty(0), 1))["median error (px)"])


def test_what_heading_cannot_measure_is_refused(park, tmp_path):
    with pytest.raises(kenyon.SettingError, match="needs --data DIR with stromovka/"):
        evaluate("heading", tmp_path, data=tmp_path)
    with pytest.raises(kenyon.SettingError, match="reports a place and a turn, which infomax does not"):
        evaluate("heading", tmp_path, data=park, models=["infomax"], settings={"units": 4}, seeds=1)

    short = tmp_path / "stromovka"
    short.mkdir()
    for ride in ("leaf", "snow"):
        (short / ride).symlink_to(park / "stromovka" / ride)
    (short / "shifts.csv").write_text("right_px\n1\n2\n")
    with pytest.raises(kenyon.RecordingError, match="has 2 shifts, but the second ride has 24 frames"):
        evaluate("heading", tmp_path, data=tmp_path)
