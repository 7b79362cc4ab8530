"""Each encoding, on words that are spelled out by hand."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import kenyon
from encoders.ros.codecs import PacketDecoder
from encoders.ros.errors import MessageError


def decode(encoding, words, base_ns=0, decoder=None):
    data = np.array(words, "<u4" if encoding in ("mono", "libcaer") else "<u2").view(np.uint8)
    return (decoder or PacketDecoder()).decode(encoding, data, base_ns).tolist()


def test_evt3_runs_along_rows():
    time = [0x8002, 0x6005]
    row_7 = 0x0807  # The bit above y tells the cameras of a pair apart.
    singles = [0x2803, 0x2004]
    vectors = [0x3814, 0x4801, 0x5F81, 0x5002]
    trigger = 0xA001
    events = decode("evt3", [*time, row_7, *singles, trigger, *vectors], base_ns=10**9)
    assert events == [(x, 7, 2 * 4096 + 5, x != 4) for x in (3, 4, 20, 31, 32, 39, 41)]


def test_evt3_skips_events_without_a_time_and_carries_its_state_over_packets():
    decoder = PacketDecoder()
    assert decode("evt3", [0x0009, 0x2001, 0x8FFF, 0x6001, 0x3010], decoder=decoder) == []
    assert decode("evt3", [0x5001], decoder=decoder) == [(16, 9, 2**24 - 4095, False)]
    assert decode("evt3", [0x8003, 0x5001], decoder=decoder) == [(24, 9, 2**24 + 3 * 4096 + 1, False)]
    assert decode("evt3", [0x8002, 0x2001], decoder=decoder) == [(1, 9, 2**24 + 2 * 4096 + 1, False)]


def test_libcaer_cmp_runs_down_columns_and_starts_its_time_anew_in_each_packet():
    decoder = PacketDecoder()
    words = [0x0001, 0x1002, 0x2007, 0x3803, 0x400A, 0x5081, 0x6801]
    assert decode("libcaer_cmp", words, 5_000_000, decoder) == [(7, y, 9098, y == 3) for y in (3, 10, 17, 18, 29)]
    assert decode("libcaer_cmp", [0x3001], 6_000_000, decoder) == [(7, 1, 6000, False)]


def test_libcaer_and_its_roll_over():
    words = [300 << 17 | 200 << 2 | 0b11, 2**31 - 1, 5 << 17 | 6 << 2 | 0b01, 4]
    assert decode("libcaer", words, 7000) == [(300, 200, 2**31 + 6, True), (5, 6, 2**31 + 11, False)]


def test_mono():
    words = [1500, 1 << 31 | 200 << 16 | 300, 4000, 6 << 16 | 5]
    assert decode("mono", words, 10_600) == [(300, 200, 12, True), (5, 6, 14, False)]


def test_what_cannot_be_decoded_is_refused():
    with pytest.raises(kenyon.RecordingError, match="encoded as 'evt2'"):
        decode("evt2", [0])
    with pytest.raises(MessageError):
        decode("mono", [0])
    with pytest.raises(MessageError):
        decode("mono", [0, 0], 2**63)


@given(st.sampled_from(["evt3", "libcaer", "libcaer_cmp", "mono"]), st.binary(min_size=8, max_size=400))
def test_packets_of_any_bytes(encoding, data):
    words = np.frombuffer(data[: len(data) // 8 * 8], np.uint8)
    assert len(PacketDecoder().decode(encoding, words, 10**18)) <= 6 * len(words)
