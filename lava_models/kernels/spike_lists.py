"""Spikes as lists of who fired, so that a silent neuron costs its synapses nothing."""

from __future__ import annotations

import numpy as np
from numba import njit

from lava_models.kernels.tables import Compiled

BLOCK = 64
"""So many neurons are tested for silence at once, in a few vector instructions."""


@njit(cache=True)
def list_spikes(values: np.ndarray, who: np.ndarray, payload: np.ndarray) -> Compiled:
    """List the entries that are not 0, and return their number. There is no branch per entry."""
    count = np.uint64(0)
    for first in range(0, len(values), BLOCK):
        block = values[first : first + BLOCK]
        busy = np.int32(0)
        for k in range(len(block)):
            busy |= np.int32(block[k])
        if busy:
            for k in range(len(block)):
                who[count] = first + k
                payload[count] = block[k]
                count += np.uint64(block[k] != 0)
    return np.int64(count)
