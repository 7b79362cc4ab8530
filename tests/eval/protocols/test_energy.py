from collections import Counter
from contextlib import nullcontext
from types import SimpleNamespace

import numpy as np
import pytest

from eval.harness import evaluate
from eval.protocols.energy import cpu_s_per_view


def test_energy_never_leaves_out_static_and_host(nearest, registered, tmp_path):
    results = evaluate("energy", tmp_path, length_m=30, seeds=1, models=[registered, "perfect", nearest], cpu_watts=5)
    assert len(results["models"]) == 5
    kernel, chip, *in_floats = results["models"]
    assert "estimate" in chip["runs on"]
    dynamic_mj = chip["headings"] * chip["dynamic uJ per heading"] / 1000
    assert chip["total mJ per scan"] == pytest.approx(chip["static mJ"] + chip["host mJ"] + dynamic_mj)
    assert chip["host mJ"] > 0
    assert chip["host mJ"] == pytest.approx(5 * chip["CPU ms per scan"])
    assert chip["low"] < chip["dynamic uJ per heading"] < chip["high"]
    assert [row["headings"] for row in results["models"]] == [15, 15, 15, 21, 1]
    for row in (kernel, *in_floats):
        assert row["total mJ per scan"] == pytest.approx(5 * row["CPU ms per scan"])
        assert row["AUC"] > 0.5
    headline = results["headline"]
    assert headline["dynamic_energy_j_per_view"] == {registered: chip["dynamic uJ per heading"] / 1e6}
    assert headline["total_energy_j_per_scan"][registered][chip["runs on"]] == chip["total mJ per scan"] / 1e3


@pytest.mark.parametrize(("per_view_s", "expected_s"), [(30, 30), (0, 100 / 5 / 4)])
def test_the_cost_of_starting_is_left_out_of_a_view(per_view_s, expected_s):
    meter = SimpleNamespace(seconds=Counter(), timing=lambda name: nullcontext())

    def respond(views):
        meter.seconds["cpu"] += 100 + per_view_s * len(views)

    assert cpu_s_per_view(respond, np.zeros(5), meter) == expected_s
