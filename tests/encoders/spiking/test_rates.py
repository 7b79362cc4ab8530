import numpy as np
import pytest

from encoders.spiking.lobe import OpticLobe
from encoders.spiking.rates import RunningRates


def lobe(steps):
    return OpticLobe(columns=4, rows=1, lobe_columns=4, steps=steps)


@pytest.mark.parametrize(("steps", "expected", "dtype"), [(8, [0, 2, -3, 6], "i1"), (202, [8, 80, -96, 200], "i2")])
def test_features_are_counted_with_their_sign_up_to_saturation(steps, expected, dtype):
    counts = lobe(steps).spike_counts(np.array([0.1, 1, -1.2, 9], np.float32))
    assert counts.tolist() == [expected]
    assert counts.dtype == dtype


def test_spikes_are_made_from_the_counts_that_a_subclass_gives():
    class Fixed(RunningRates):
        def spike_counts(self, views):
            return np.array([[0, 2, -3, 6]], np.int8)

    spikes = Fixed(lobe(8), (0,)).encode(None)
    steps_by_input = [np.flatnonzero(train).tolist() for train in spikes.T]
    assert steps_by_input == [[], [2, 5], [], [0, 1, 2, 3, 4, 5], [], [], [1, 3, 5], [], [5]]
