"""The encodings of `event_camera_msgs/EventPacket`."""

from __future__ import annotations

import numpy as np
from numba import njit

from encoders.events.array import EVENT
from lava_models.base.errors import RecordingError

# evt3 and libcaer_cmp are both streams of 16-bit words: a 4-bit code, then 12 bits of value.
# They number their codes differently, and evt3 runs along rows where libcaer_cmp runs down columns.
IGNORED, TIME_HIGH, TIME_LOW, LINE, SINGLE, VECTOR_BASE, VECTOR_8, VECTOR_12 = range(8)
_EVT3 = {8: TIME_HIGH, 6: TIME_LOW, 0: LINE, 2: SINGLE, 3: VECTOR_BASE, 5: VECTOR_8, 4: VECTOR_12}
_LIBCAER_CMP = {0: TIME_HIGH, 1: TIME_LOW, 2: LINE, 3: SINGLE, 4: VECTOR_BASE, 5: VECTOR_8, 6: VECTOR_12}
_MEANINGS = {
    name: np.array([codes.get(code, IGNORED) for code in range(16)], np.uint8)
    for name, codes in (("evt3", _EVT3), ("libcaer_cmp", _LIBCAER_CMP))
}
_UNKNOWN = -1


class PacketDecoder:
    """Decodes the packets of one topic in order, as evt3 carries its state from one to the next."""

    def __init__(self) -> None:
        self.encoding = ""
        self._state = np.array([_UNKNOWN, 0, 0, 0, 0])

    def decode(self, encoding: str, data: np.ndarray, base_ns: int) -> np.ndarray:
        self.encoding = encoding
        if encoding not in (*_MEANINGS, "libcaer", "mono"):
            raise RecordingError(
                f"the events are encoded as {encoding!r}; Kenyon reads evt3, libcaer, libcaer_cmp and mono."
            )
        if len(data) % (2 if encoding in _MEANINGS else 8) or base_ns >= 2**62:
            raise ValueError(f"a packet of {encoding} is cut or damaged")
        if encoding == "evt3":
            return _words(data.view("<u2"), _MEANINGS[encoding], self._state, 0, True)
        if encoding == "libcaer_cmp":
            self._state[:2] = 0
            return _words(data.view("<u2"), _MEANINGS[encoding], self._state, base_ns // 1000, False)
        first, second = data.view("<u4").reshape(-1, 2).T
        events = np.empty(len(first), EVENT)
        if encoding == "mono":
            events["t"] = (base_ns + first.astype(np.int64)) // 1000
            events["x"], events["y"], events["p"] = second & 0xFFFF, (second >> 16) & 0x7FFF, second >> 31
            return events
        low_us = second.astype(np.int64)
        events["t"] = base_ns // 1000 + low_us + ((low_us < low_us[:1] - 2**30).astype(np.int64) << 31)
        events["x"], events["y"], events["p"] = first >> 17, (first >> 2) & 0x7FFF, (first >> 1) & 1
        return events


@njit(cache=True, nogil=True)
def _words(words: np.ndarray, meanings: np.ndarray, state: np.ndarray, base_us: int, by_row: bool) -> np.ndarray:
    """Events before the first `TIME_HIGH` of a stream have no time, and are skipped."""
    room = 0
    for word in words:
        room += 12 if meanings[word >> 12] >= VECTOR_8 else 1
    events, count = np.empty(room, EVENT), 0
    high, low, line, base, on = state
    for word in words:
        meaning, value = meanings[word >> 12], np.int64(word & 0xFFF)
        if meaning == TIME_HIGH:
            wrapped = high != _UNKNOWN and (high & 0xFFF) - value > 2048
            high = (max(high, 0) & ~0xFFF) + 4096 * wrapped + value
        elif meaning == TIME_LOW:
            low = value
        elif meaning == LINE:
            line = value & 0x7FF
        elif meaning == VECTOR_BASE:
            base, on = value & 0x7FF, value >> 11
        elif meaning != IGNORED:
            position, bits, polarity = value & 0x7FF, 1, value >> 11
            if meaning != SINGLE:
                width = 8 if meaning == VECTOR_8 else 12
                position, bits, polarity, base = base, value & ((1 << width) - 1), on, base + width  # type: ignore[assignment]
            while bits and high != _UNKNOWN:
                if bits & 1:
                    event = events[count]
                    event.x, event.y = (position, line) if by_row else (line, position)
                    event.t, event.p, count = base_us + (high << 12) + low, polarity, count + 1
                position, bits = position + 1, bits >> 1
    state[0], state[1], state[2], state[3], state[4] = high, low, line, base, on
    return events[:count]
