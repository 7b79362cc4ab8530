"""The encodings of `event_camera_msgs/EventPacket`."""

from __future__ import annotations

import numpy as np
from numba import njit

from encoders.events.array import EVENT
from encoders.events.record import new_record
from encoders.ros.errors import MessageError
from lava_models.base.errors import RecordingError

# evt3 and libcaer_cmp are both streams of 16-bit words: a 4-bit code, then 12 bits of value.
# They number their codes differently, and evt3 runs along rows where libcaer_cmp runs down columns.
IGNORED, TIME_HIGH, TIME_LOW, LINE, SINGLE, VECTOR_BASE, VECTOR_8, VECTOR_12 = range(8)
_EVT3 = {8: TIME_HIGH, 6: TIME_LOW, 0: LINE, 2: SINGLE, 3: VECTOR_BASE, 5: VECTOR_8, 4: VECTOR_12}
_LIBCAER_CMP = {0: TIME_HIGH, 1: TIME_LOW, 2: LINE, 3: SINGLE, 4: VECTOR_BASE, 5: VECTOR_8, 6: VECTOR_12}
_EVT3_MEANINGS = np.array([_EVT3.get(code, IGNORED) for code in range(16)], np.uint8)
_LIBCAER_CMP_MEANINGS = np.array([_LIBCAER_CMP.get(code, IGNORED) for code in range(16)], np.uint8)

_WORD_BYTES = {"evt3": 2, "libcaer": 8, "libcaer_cmp": 2, "mono": 8}
_MAX_BASE_NS = 2**62
_UNKNOWN = -1
_STREAM = np.dtype([(name, "i8") for name in ("time_high", "time_low", "line", "vector_base", "vector_on")])
"""What earlier words have set, and later ones rely on."""


class PacketDecoder:
    """Decodes the packets of one topic in order, as evt3 carries its state from one to the next."""

    def __init__(self) -> None:
        self.encoding = ""
        self._stream = new_record(_STREAM, time_high=_UNKNOWN)

    def decode(self, encoding: str, data: np.ndarray, base_ns: int) -> np.ndarray:
        """The events in the bytes `data`. All encodings but evt3 count their times from `base_ns`."""
        self.encoding = encoding
        if encoding not in _WORD_BYTES:
            raise RecordingError(
                f"the events are encoded as {encoding!r}; Kenyon reads evt3, libcaer, libcaer_cmp and mono."
            )
        if len(data) % _WORD_BYTES[encoding] or base_ns >= _MAX_BASE_NS:
            raise MessageError(f"a packet of {encoding} is cut or damaged")
        if encoding == "mono":
            return _mono(data, base_ns)
        if encoding == "libcaer":
            return _libcaer(data, base_ns // 1000)
        if encoding == "evt3":
            return _words(data.view("<u2"), _EVT3_MEANINGS, self._stream, base_us=0, by_row=True)
        self._stream["time_high"] = 0
        self._stream["time_low"] = 0
        return _words(data.view("<u2"), _LIBCAER_CMP_MEANINGS, self._stream, base_us=base_ns // 1000, by_row=False)


def _mono(data: np.ndarray, base_ns: int) -> np.ndarray:
    """32 bits of nanoseconds; then, from the lowest bit, 16 of x, 15 of y and the polarity."""
    time_ns, address = data.view("<u4").reshape(-1, 2).T
    events = np.empty(len(address), EVENT)
    events["x"] = address & 0xFFFF
    events["y"] = (address >> 16) & 0x7FFF
    events["t"] = (base_ns + time_ns.astype(np.int64)) // 1000
    events["p"] = address >> 31
    return events


def _libcaer(data: np.ndarray, base_us: int) -> np.ndarray:
    """From the lowest bit: a flag, the polarity, 15 bits of y and 15 of x; then 31 of microseconds, which roll over."""
    address, time_us = data.view("<u4").reshape(-1, 2).T
    time_us = time_us.astype(np.int64)
    time_us[time_us < time_us[:1] - 2**30] += 2**31
    events = np.empty(len(address), EVENT)
    events["x"] = address >> 17
    events["y"] = (address >> 2) & 0x7FFF
    events["t"] = base_us + time_us
    events["p"] = (address >> 1) & 1
    return events


@njit(cache=True, nogil=True)
def _words(
    words: np.ndarray, meanings: np.ndarray, stream_record: np.ndarray, base_us: int, by_row: bool
) -> np.ndarray:
    """Events before the first `TIME_HIGH` of a stream have no time, and are skipped."""
    room = 0
    for word in words:
        room += 12 if meanings[word >> 12] >= VECTOR_8 else 1
    events = np.empty(room, EVENT)
    count = 0
    stream = stream_record[0]
    for word in words:
        meaning = meanings[word >> 12]
        value = np.int64(word & 0xFFF)
        if meaning == TIME_HIGH:
            stream.time_high = _unrolled(value, stream.time_high)
        elif meaning == TIME_LOW:
            stream.time_low = value
        elif meaning == LINE:
            stream.line = value & 0x7FF
        elif meaning == VECTOR_BASE:
            stream.vector_base = value & 0x7FF
            stream.vector_on = value >> 11
        elif meaning != IGNORED:
            if meaning == SINGLE:
                position = value & 0x7FF
                on = value >> 11
                bits = np.int64(1)
            else:
                width = 8 if meaning == VECTOR_8 else 12
                position = stream.vector_base
                on = stream.vector_on
                bits = value & ((1 << width) - 1)
                stream.vector_base += width
            if stream.time_high == _UNKNOWN:
                continue
            line = stream.line
            t_us = base_us + (stream.time_high << 12) + stream.time_low
            while bits:
                if bits & 1:
                    event = events[count]
                    event.x = position if by_row else line
                    event.y = line if by_row else position
                    event.t = t_us
                    event.p = on
                    count += 1
                position += 1
                bits >>= 1
    return events[:count]


@njit(cache=True)
def _unrolled(value: np.int64, before: np.int64) -> np.int64:
    """A 12-bit counter, carried on from `before`. A fall by more than half its range is a roll-over."""
    if before == _UNKNOWN:
        return value
    step = value - (before & 0xFFF)
    if step < -2048:
        step += 4096
    return before + step
