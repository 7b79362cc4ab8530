import math

import numpy as np
import pytest

from encoders.readers import open_recording
from eval.datasets.footage import Footage
from eval.datasets.pair import Pair
from eval.metrics import Curve
from eval.protocols.paces import AtPace, Placing
from eval.protocols.places import HalfTaught, PlacesResults, Sequences, Tracked, Trial
from eval.reports.places import write_up


def trial(name, placing, untaught, twice_right, memory_bytes):
    curve = Curve(np.ones(1), np.ones(1))
    paces = [
        AtPace("as recorded", placing, untaught, recall_with_fov=0.7),
        AtPace("each frame twice", Placing(placing.recall, twice_right, 0), untaught, recall_with_fov=0.75),
    ]
    tracked = Tracked(placing, curve, None, None, memory_bytes)
    return Trial(name, "m", [Sequences(1, {1: 1.0}, curve)], tracked, HalfTaught(1, 1, untaught), paces)


def test_the_headline_has_each_set_its_largest_change_and_the_means():
    footage = Footage(open_recording(np.zeros((1, 4, 4))), "forward")
    pairs = [Pair("a", footage, footage), Pair("b", footage, footage, fov_deg=70, caveat="Generous.")]
    trials = [
        trial("a", Placing(0.9, 0.8, 0.02), untaught=0.1, twice_right=0.5, memory_bytes=1000),
        trial("b", Placing(0.5, 0.4, 0.0), untaught=math.nan, twice_right=0.4, memory_bytes=3000),
    ]
    written = write_up(PlacesResults(pairs, trials, [0]))
    headline = written.headline
    assert headline["on_route_right"] == {"a": {"m": 0.8}, "b": {"m": 0.4}}
    assert headline["on_route_wrong"]["a"]["m"] == 0.02
    assert headline["tracked_recall_with_fov"]["a"]["m"] == 0.7
    assert headline["by_pace"]["on_route_right"]["a"]["m"] == {"as recorded": 0.8, "each frame twice": 0.5}
    assert [headline["largest_change"][name]["m"] for name in "ab"] == pytest.approx([0.3, 0.05])
    assert {key: by_model["m"] for key, by_model in headline["mean_over_sets"].items()} == pytest.approx(
        {
            "tracked_recall": 0.7,
            "tracked_recall_with_fov": 0.7,
            "on_route_right": 0.6,
            "on_route_wrong": 0.01,
            "on_route_untaught": 0.1,
            "largest_change": 0.175,
            "memory_kb": 2,
        }
    )
    assert written.report.files["sets.csv"].decode().splitlines()[1:] == ["a,60.0,nominal,", "b,70,known,Generous."]
    for table in ("means", "tracked", "half_taught", "paces", "sequences"):
        assert b"memory (kB)" in written.report.files[f"{table}.csv"]
