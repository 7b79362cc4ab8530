"""Zhu's adaptive PNs: by hand, for the product and the float reference, and one against the other."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from encoders.spiking.adaptive_pns import AdaptivePns
from kenyon.reference.front_end import float_features, float_input


@pytest.fixture(params=["product", "reference"])
def spike_times(request):
    """The steps in which each PN of one row fires, for (views, slices, PNs)."""

    def run(views, steps, **settings):
        views = np.array(views, np.float32)[:, :, None]
        pns = AdaptivePns(rows=1, columns=views.shape[-1], steps=steps, **settings)
        encode = pns.start(False).features if request.param == "product" else float_features(pns, False)
        return [np.flatnonzero(train).tolist() for train in pns.spikes(encode(views)).reshape(-1, pns.inputs).T]

    return run


def test_at_rest_they_fire_in_turn_about_every_250_ms(spike_times):
    """The threshold falls from 21 mV above its floor to 1 mV above, which is rest. Euler steps are a little early."""
    first, second = spike_times(np.zeros((1, 600, 2)), 600)
    assert first == pytest.approx([250, 500], rel=0.01)
    assert second == pytest.approx([250 * 0.382, 250 * 1.382, 250 * 2.382], rel=0.01, abs=2)


def test_a_steady_input_fires_it_ever_more_slowly(spike_times):
    """v passes the threshold at -35.6 against -41.0 mV, at -21.2 against -23.4, and at -8.7 against -9.4."""
    (times,) = spike_times(np.ones((1, 60, 1)), 60)
    assert times[:3] == [3, 8, 17]


def test_only_whether_a_cell_has_an_event_counts(spike_times):
    assert spike_times(np.full((1, 30, 1), 0.01), 30) == spike_times(np.full((1, 30, 1), 50), 30)


def test_a_change_between_frames_stands_for_evenly_spaced_events(spike_times):
    """The log brightness of the two cells changes by 0.237 and by -0.311: by 0.79 and 1.04 events a step."""
    events = np.zeros((3, 20, 2))
    events[1] = 1
    events[1, [0, 4, 9, 14, 19], 0] = 0
    from_frames = spike_times([[[100, 100]], [[1.2727, 0.7273]], [[1.2727, 0.7273]]], 20, from_frames=True)
    assert from_frames == spike_times(events, 20)
    assert all(from_frames)


PNS = st.builds(
    AdaptivePns,
    rows=st.integers(1, 3),
    columns=st.integers(3, 8),
    steps=st.integers(5, 25),
    wraps=st.booleans(),
    shifts=st.sampled_from([(0,), (-2, 0, 1)]),
    from_frames=st.booleans(),
)


@given(PNS, st.integers(0, 1000))
def test_they_agree_with_the_float_reference_in_any_batches(pns, seed):
    slices = 1 if pns.from_frames else pns.steps
    views = np.random.default_rng(seed).uniform(-0.5, 1, (4, slices, pns.rows, pns.columns)).astype(np.float32)
    running = pns.start(scan=True)
    found = np.concatenate([running.features(batch) for batch in np.split(views, [1])])
    reference = float_features(pns, scan=True)
    expected = np.concatenate([reference(batch) for batch in np.split(views, [3])])
    np.testing.assert_array_equal(found, expected)
    np.testing.assert_array_equal(pns.spikes(found), float_input(pns, expected))
