"""Recall in a strobed circuit, with its codes and its one-bit synapses packed into 64-bit words.

The outputs are exactly those of the general kernel, but only those that are asked for are worked out.
"""

from __future__ import annotations

import math

import numpy as np
from numba import njit

from lava_models.circuit import INPUT, Circuit
from lava_models.kernels.counts import Counts
from lava_models.kernels.instructions import LANES, lanes_above, popcount
from lava_models.kernels.strobed import StrobedLobe

WORD_BITS = 64
WORDS_AT_ONCE = 4
"""A code is padded to a multiple of this many words, which `_overlaps` takes in one pass."""

BLOCK = 128
"""The outputs whose synapses are laid side by side, to be counted in vector instructions."""

TOTALS = np.dtype([(name, "i8") for name in ("presentations", "vpn_spikes", "claw_ops", "kc_spikes", "active_spikes")])
"""What a lobe has seen and done so far. Every other count follows from these."""


class PackedNetwork:
    """`lobes` are the circuit's `strobed_lobes`. Both steps are pure, but that `codes` adds to `totals`."""

    def __init__(self, circuit: Circuit, lobes: list[StrobedLobe]) -> None:
        self.circuit = circuit
        self.totals = np.zeros(len(lobes), TOTALS)
        self._lobes = lobes
        self._cell_count = circuit.inputs // 2
        self._claw_starts = np.cumsum(np.concatenate([[0], *(lobe.fan_in for lobe in lobes)]))
        self._cells = np.concatenate([lobe.cells for lobe in lobes])
        self._weights = np.concatenate([lobe.weights for lobe in lobes])
        self._thresholds = np.stack([lobe.thresholds for lobe in lobes])
        self._fan_out = np.stack([np.bincount(lobe.cells, minlength=self._cell_count) for lobe in lobes])

        kc_count, mbon_count = lobes[0].synapses.shape
        self._words = WORDS_AT_ONCE * math.ceil(kc_count / (WORDS_AT_ONCE * WORD_BITS))
        # The neuron that counts the active KCs is a last MBON, with every synapse on.
        self._synapses = np.full((len(lobes), mbon_count + 1, self._words), ~np.uint64(0))
        for lobe, packed in zip(lobes, self._synapses, strict=True):
            _pack(lobe.synapses, packed[:-1])

    def codes(self, counts: np.ndarray) -> np.ndarray:
        """(presentations, lobes, words): the KCs that fire for (presentations, cells) signed spike counts."""
        if counts.shape[1:] != (self._cell_count,):
            raise ValueError(f"expected the spike counts of {self._cell_count} cells: {counts.shape}")
        codes = np.zeros((len(counts), len(self._lobes), self._words), np.uint64)
        _fire(counts, self._claw_starts, self._cells, self._weights, self._thresholds, codes)
        _tally(counts, codes, self._fan_out, self.totals)
        return codes

    def outputs(self, codes: np.ndarray, chosen: np.ndarray) -> np.ndarray:
        """(presentations, len(chosen)) in uint16: those columns of the circuit's response."""
        return _overlaps(codes, self._synapses, chosen)

    @property
    def counts(self) -> Counts:
        """What a chip does, with every MBON in every presentation. It lacks the MBONs' spikes and all peaks."""
        circuit = self.circuit
        presentations = int(self.totals["presentations"][0])
        spikes = {INPUT: int(self.totals["vpn_spikes"][0]) + presentations}
        synaptic_ops = {}
        for lobe, totals in zip(self._lobes, self.totals, strict=True):
            kc_count, mbon_count = lobe.synapses.shape
            spikes[lobe.kc] = int(totals["kc_spikes"])
            spikes[lobe.active] = int(totals["active_spikes"])
            synaptic_ops[INPUT, lobe.kc] = int(totals["claw_ops"]) + presentations * kc_count
            synaptic_ops[lobe.kc, lobe.mbon] = spikes[lobe.kc] * mbon_count
            synaptic_ops[lobe.kc, lobe.active] = spikes[lobe.kc]
        updates = {cells.name: presentations * circuit.steps * cells.size for cells in circuit.populations}
        return Counts(
            presentations=presentations,
            spikes=spikes,
            neuron_updates={INPUT: 0} | updates,
            peak_input={},
            synaptic_ops=synaptic_ops,
            weight_updates=dict.fromkeys(synaptic_ops, 0),
        )


@njit(cache=True, nogil=True)
def _pack(synapses: np.ndarray, packed: np.ndarray) -> None:
    """From (KCs, MBONs) to (MBONs, words). KC k is bit k % 64 of word k // 64."""
    bits = np.empty(len(packed), np.uint64)
    for word in range(packed.shape[1]):
        bits[:] = 0
        for kc in range(word * WORD_BITS, min((word + 1) * WORD_BITS, len(synapses))):
            row = synapses[kc]
            bit = np.uint64(kc % WORD_BITS)
            for mbon in range(len(bits)):
                bits[mbon] |= np.uint64(row[mbon] != 0) << bit
        packed[:, word] = bits


@njit(cache=True, nogil=True)
def _fire(
    counts: np.ndarray,
    claw_starts: np.ndarray,
    cells: np.ndarray,
    weights: np.ndarray,
    thresholds: np.ndarray,
    codes: np.ndarray,
) -> None:
    """Fill in `codes`, `LANES` presentations at a time."""
    lobes, kc_count = thresholds.shape
    fired = np.zeros(codes.shape[2] * WORD_BITS, np.uint64)
    for first in range(0, len(counts), LANES):
        lanes = min(LANES, len(counts) - first)
        by_cell = _in_lanes(counts[first : first + lanes])
        for lobe in range(lobes):
            starts = claw_starts[lobe * kc_count :]
            for kc in range(kc_count):
                fired[kc] = lanes_above(by_cell, cells, weights, starts[kc], starts[kc + 1], thresholds[lobe, kc])
            for lane in range(lanes):
                _pack_lane(fired, np.uint64(lane), codes[first + lane, lobe])


@njit(cache=True, nogil=True)
def _in_lanes(counts: np.ndarray) -> np.ndarray:
    """The transpose, as (cells, `LANES`) int16. It is made by log2(`LANES`) perfect shuffles, which vectorise."""
    cards = np.zeros(LANES * counts.shape[1], counts.dtype)
    given = counts.ravel()
    for k in range(len(given)):
        cards[k] = given[k]
    shuffled = np.empty_like(cards)
    half = len(cards) // 2
    for _ in range(int(np.log2(LANES))):
        lower = cards[half:]
        for k in range(half):
            shuffled[2 * k] = cards[k]
            shuffled[2 * k + 1] = lower[k]
        cards, shuffled = shuffled, cards
    return cards.astype(np.int16).reshape(-1, LANES)


@njit(cache=True, inline="always")
def _pack_lane(fired: np.ndarray, lane: np.uint64, code: np.ndarray) -> None:
    for word in range(len(code)):
        part = fired[word * WORD_BITS : (word + 1) * WORD_BITS]
        bits = np.uint64(0)
        for kc in range(len(part)):
            bits |= ((part[kc] >> lane) & np.uint64(1)) << np.uint64(kc)
        code[word] = bits


@njit(cache=True, nogil=True)
def _tally(counts: np.ndarray, codes: np.ndarray, fan_out: np.ndarray, totals: np.ndarray) -> None:
    sent = np.zeros(counts.shape[1], np.int32)
    for presentation in range(len(counts)):
        for cell in range(len(sent)):
            sent[cell] += np.int32(abs(counts[presentation, cell]))
    for lobe, total in enumerate(totals):
        total.presentations += len(counts)
        vpn_spikes = claw_ops = 0
        for cell in range(len(sent)):
            vpn_spikes += sent[cell]
            claw_ops += sent[cell] * fan_out[lobe, cell]
        total.vpn_spikes += vpn_spikes
        total.claw_ops += claw_ops
        for code in codes[:, lobe]:
            active = np.int64(0)
            for word in code:
                active += np.int64(popcount(word))
            total.kc_spikes += active
            total.active_spikes += active > 0


@njit(cache=True, nogil=True)
def _overlaps(codes: np.ndarray, synapses: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    """Takes the `chosen` outputs in blocks, each within one lobe."""
    lobes, per_lobe, words = synapses.shape
    overlaps = np.zeros((len(codes), len(chosen)), np.uint16)
    block = np.empty((words, BLOCK), np.uint64)
    first = 0
    while first < len(chosen):
        lobe = chosen[first] // per_lobe
        if not 0 <= lobe < lobes:
            raise IndexError("the circuit has no such output")
        size = 0
        for output in chosen[first : first + BLOCK]:
            mbon = output - lobe * per_lobe
            if not 0 <= mbon < per_lobe:
                break
            for word in range(words):
                block[word, size] = synapses[lobe, mbon, word]
            size += 1
        for presentation in range(len(codes)):
            _add_overlaps(codes[presentation, lobe], block, overlaps[presentation, first : first + size])
        first += size
    return overlaps


@njit(cache=True, inline="always")
def _add_overlaps(code: np.ndarray, block: np.ndarray, overlaps: np.ndarray) -> None:
    for first in range(0, len(code), WORDS_AT_ONCE):
        word = np.uint64(first)
        for k in range(len(overlaps)):
            shared = np.uint64(0)
            for offset in range(WORDS_AT_ONCE):
                shared += popcount(code[word + np.uint64(offset)] & block[word + np.uint64(offset), k])
            overlaps[k] += np.uint16(shared)
