"""Each spiking model against its float reference, taught and recalled apart from the view onwards.

Correlation alone does not see a response that is too large, so sizes are compared too.
"""

from pathlib import Path

import numpy as np
import pytest

import kenyon

RIDES = np.load(Path(__file__).parents[1] / "stored" / "rides.npz")
FIRST = RIDES["first"]
SECOND = RIDES["second"]


def on_both(model, taught, tested, camera="panorama", **settings):
    """The (memory, scores) on `direct`, and those on `reference`."""
    results = []
    for backend in ("direct", "reference"):
        memory = kenyon.learn(taught, camera, model, backend, settings=settings)
        views = np.concatenate([batch.grids for batch in memory.views(tested)])
        with memory.scorer(backend) as score:
            results.append((memory, score(views)))
    return results


def correlation(first, second):
    return np.corrcoef(first.ravel(), second.ravel())[0, 1]


def learned(memory):
    return np.concatenate([p.learned for p in memory.contents.circuit.projections if p.rule]).astype(float)


@pytest.mark.parametrize(
    ("model", "camera"), [("longrange", "panorama"), ("longrange", "forward:90"), ("opponent", "panorama")]
)
def test_the_long_range_models_differ_only_by_the_rounding_of_rates(model, camera):
    (spiking, spiking_scores), (floats, float_scores) = on_both(model, FIRST, SECOND, camera, kc_count=8192)
    np.testing.assert_array_equal(spiking.contents.routes[0].starts, floats.contents.routes[0].starts)
    assert correlation(spiking_scores, float_scores) > 0.99
    assert np.abs(spiking_scores - float_scores).mean() < 0.012
    assert learned(spiking).mean() == pytest.approx(learned(floats).mean(), rel=0.03)


def test_the_scan_finds_the_same_turn():
    turned = np.roll(SECOND[:10], 9, axis=2)
    spiking = kenyon.learn(FIRST, "panorama", backend="direct").recall(turned, "direct")
    floats = kenyon.learn(FIRST, "panorama", backend="reference").recall(turned, "reference")
    assert np.median(floats["turn_deg"]) < -10
    assert np.median(np.abs(spiking["turn_deg"] - floats["turn_deg"])) < 1


def test_ardin_gives_the_same_spikes_and_weights():
    """The circuit's input is rounded to 1/16 pA, which moves a PN's spike in a few views."""
    (spiking, spiking_scores), (floats, float_scores) = on_both("ardin", FIRST[:4], SECOND, kc_count=2000)
    assert np.ptp(float_scores) > 8
    assert correlation(spiking_scores, float_scores) > 0.95
    assert np.mean(spiking_scores == float_scores) >= 0.8
    assert np.abs(learned(spiking) - learned(floats)).mean() < 0.002
    assert learned(floats).min() < 0.01


def test_ardin_lif_gives_the_same_spikes_and_weights():
    (spiking, spiking_scores), (floats, float_scores) = on_both("ardin-lif", FIRST[:4], SECOND[::3], kc_count=5000)
    assert np.ptp(float_scores) > 3
    assert np.abs(spiking_scores - float_scores).mean() <= 0.3
    assert np.mean(learned(spiking) != learned(floats)) < 0.002


def test_zhu_learns_and_responds_alike():
    """The integer circuit resets to rest and has a simpler MBON, so the two agree only roughly."""
    (spiking, spiking_scores), (floats, float_scores) = on_both(
        "zhu", FIRST[:8], SECOND[:20], kc_count=1000, view_ms=50
    )
    assert correlation(spiking_scores, float_scores) > 0.85
    assert 1.3 < spiking_scores.mean() / float_scores.mean() < 1.7
    assert correlation(learned(spiking), learned(floats)) > 0.55
    assert 0.65 < learned(spiking).sum() / learned(floats).sum() < 0.9
