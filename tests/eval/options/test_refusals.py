"""Which options each protocol takes. Every refusal comes before any work, so none of these files need exist."""

import pickle
import re

import numpy as np
import pytest

import kenyon
from eval.harness import evaluate
from eval.options.protocols import PROTOCOLS

MODELS = "seed seeds models settings"
OWN = "teach repeat camera ground_truth teach_positions repeat_positions tolerance_m reading"
SIMULATED = "length_m track sky"
TAKES = {
    "capacity": f"{MODELS} backend encoder {OWN} {SIMULATED} sensor others video other_videos offset_s",
    "parity": f"{MODELS} backend encoder {OWN} {SIMULATED} sensor",
    "places": f"{MODELS} backend encoder {OWN} {SIMULATED} sensor data",
    "heading": f"{MODELS} backend data",
    "seville": f"{MODELS} backend data routes",
    "inputs": f"{MODELS} backend encoder {OWN} {SIMULATED} sensor data",
    "follow": f"{MODELS} backend encoder {SIMULATED} sensor data routes camera worlds second_sky carries",
    "energy": f"{MODELS} encoder {OWN} {SIMULATED} sensor cpu_watts profile",
    "compass": f"{MODELS} backend encoder {OWN} {SIMULATED} data",
    "corridor": "seed data profile test_texture",
}
TEACH = {"teach": "a.bag", "camera": "panorama"}
RIDES = TEACH | {"repeat": "b.bag"}
MATRIX = RIDES | {"ground_truth": "truth.npy"}
POSITIONS = {"teach_positions": "a.csv", "repeat_positions": "b.csv"}
FRAMES = np.zeros((3, 8, 16), np.uint8)


def own_model(seed):
    raise AssertionError("work has begun")


def test_what_each_protocol_takes():
    assert {name: set(kind.keywords()) for name, kind in PROTOCOLS.items()} == {
        name: set(keywords.split()) for name, keywords in TAKES.items()
    }


@pytest.mark.parametrize("protocol", TAKES)
def test_any_other_keyword_is_refused_with_a_list_of_those(protocol, tmp_path):
    own = set(TAKES[protocol].split())
    for keyword in {*" ".join(TAKES.values()).split(), "lenght_m"} - own:
        with pytest.raises(kenyon.SettingError, match=f"^`{keyword}` is not an option of {protocol};") as caught:
            evaluate(protocol, tmp_path / "out", **{keyword: 1})
        assert set(re.findall(r"\w+", str(caught.value).partition(" takes ")[2])) == own
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("protocol", "others", "idle"),
    [
        ("places", {}, {"camera": "forward"}),
        ("places", {}, {"repeat": "b.bag"}),
        ("parity", {}, {"teach_positions": "a.csv"}),
        ("inputs", {}, {"tolerance_m": 2}),
        ("energy", {}, {"reading": {"start_s": 1}}),
        ("compass", {}, {"ground_truth": "truth.npy"}),
        ("places", RIDES, {"length_m": 30}),
        ("parity", RIDES, {"sky": "sky.hdr"}),
        ("capacity", RIDES, {"sensor": "frames"}),
        ("compass", RIDES, {"track": "a.gpx"}),
        ("places", RIDES, {"data": "sets"}),
        ("compass", RIDES, {"data": "sets"}),
        ("places", {"data": "sets"}, {"sensor": "frames"}),
        ("places", {"track": "a.gpx"}, {"length_m": 30}),
        ("energy", {"track": "a.gpx"}, {"length_m": 30}),
        ("compass", {"track": "a.gpx"}, {"length_m": 30}),
        ("places", MATRIX, {"tolerance_m": 2}),
        ("parity", MATRIX, {"repeat_positions": "b.csv"}),
        ("capacity", MATRIX, {"tolerance_m": 2}),
        ("capacity", {}, {"others": ["c.bag"]}),
        ("capacity", {}, {"video": "a.mp4"}),
        ("capacity", TEACH, {"teach_positions": "a.csv"}),
        ("capacity", TEACH, {"offset_s": 0}),
        ("capacity", TEACH, {"other_videos": ["c.mp4"]}),
        ("capacity", TEACH | {"teach": FRAMES, "video": "a.mp4"}, {"others": [FRAMES]}),
        ("capacity", TEACH | {"teach": np.zeros(1, kenyon.EVENT), "models": ["zhu"]}, {"video": "a.mp4"}),
        ("follow", {"track": "a.gpx"}, {"data": "sets"}),
        ("corridor", {"test_texture": "a.png"}, {"data": "sets"}),
        ("places", {"models": ["matcher"]}, {"settings": {"kc_count": 64}}),
        ("follow", {"sensor": "events"}, {"settings": {"units": 64}}),
        ("parity", {}, {"settings": {"kc_cuont": 64}}),
        ("inputs", {"models": [own_model]}, {"settings": {"view_ms": 50}}),
        ("places", {"models": ["matcher", own_model]}, {"backend": "direct"}),
        ("places", {"models": [own_model]}, {"encoder": "e.h5"}),
    ],
)
def test_an_option_with_no_effect_beside_the_others_is_refused(protocol, others, idle, tmp_path):
    (keyword,) = idle
    with pytest.raises(kenyon.SettingError, match=f"^`{keyword}` has no effect .*; {protocol} takes "):
        evaluate(protocol, tmp_path, **others, **idle)


@pytest.mark.parametrize("protocol", ["places", "inputs", "follow", "compass", "corridor"])
def test_a_data_folder_with_nothing_for_the_protocol_is_refused(protocol, tmp_path):
    options = {"encoder": "e.h5"} if protocol == "compass" else {}
    with pytest.raises(kenyon.SettingError, match=r"^`data` has no effect as"):
        evaluate(protocol, tmp_path, data=tmp_path, **options)
    with pytest.raises(kenyon.SettingError, match="does not exist"):
        evaluate(protocol, tmp_path, data=tmp_path / "absent", **options)


@pytest.mark.parametrize(
    ("protocol", "options"),
    [
        ("places", MATRIX | POSITIONS),
        ("compass", MATRIX | POSITIONS | {"tolerance_m": 2}),
        ("compass", {"data": "sets", "length_m": 30}),
        ("inputs", RIDES | {"data": "sets"}),
        ("capacity", {"track": "a.gpx", "length_m": 30}),
        ("follow", {"track": "a.gpx", "length_m": 30, "routes": 1}),
        ("follow", {"data": "sets", "length_m": 30, "sensor": "events"}),
    ],
)
def test_options_that_do_have_an_effect_together(protocol, options):
    assert PROTOCOLS[protocol].of(options).given() == options | {"seed": 0}


def test_an_empty_option_has_not_been_given():
    assert PROTOCOLS["places"].of({"camera": None, "reading": {}, "models": [], "seed": None}).given() == {"seed": 0}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"seeds": 0}, "seeds must be from 1 to 1,000, not 0"),
        ({"seeds": 1001}, "seeds must be from 1 to 1,000, not 1,001"),
        ({"seeds": 1.5}, "seeds must be a whole number"),
        ({"length_m": 0}, "length_m must be from"),
        ({"length_m": "long"}, "length_m must be a number"),
        ({"sensor": "radar"}, "frames or events"),
        ({"teach": "a.bag"}, "say which camera"),
        (TEACH, "needs two rides"),
        ({"models": ["ardin"], "backend": "stock"}, "ardin does not run on stock"),
    ],
)
def test_bad_values(options, message, tmp_path):
    with pytest.raises(kenyon.KenyonError, match=message):
        evaluate("places", tmp_path, **options)
