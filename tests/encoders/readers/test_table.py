"""Tables of events and of positions, as people save them."""

import re

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from encoders.events.array import EVENT
from encoders.positions.files import read_positions

EVENTS = np.array([(3, 40, 1_500, 1), (17, 2, 2_250, 0), (239, 179, 1_000_001, 1)], EVENT)


STYLES = st.fixed_dictionaries(
    {
        "separator": st.sampled_from([",", ";", "\t", " ", ", ", "|"]),
        "end": st.sampled_from(["\n", "\r\n", "\r"]),
        "before": st.sampled_from(
            ["", "\ufeff", "Ride of 3 May\n", "# a comment, with commas\n\n", "My events, lab 2\n\n"]
        ),
        "between": st.sampled_from(["", "\n", "# 1 2 3 4\n", ",,,\n"]),
        "case": st.sampled_from([str.lower, str.upper, str.title]),
        "quote": st.sampled_from(["", '"']),
        "decimal_comma": st.booleans(),
        "order": st.permutations(range(4)),
    }
)


def table(path, names, rows, style):
    separator = style["separator"]
    quote = style["quote"]
    lines = []
    for row in [[style["case"](name) for name in names], *rows]:
        lines.append(separator.join(f"{quote}{row[k]}{quote}" for k in style["order"]))
    if style["decimal_comma"] and separator == ";":
        lines = [re.sub(r"(?<=\d)\.", ",", line) for line in lines]
    between = style["between"].replace(",", separator.strip(" "))
    path.write_bytes((style["before"] + f"\n{between}".join(lines) + "\n").replace("\n", style["end"]).encode())
    return path


@given(STYLES, st.sampled_from([("t", 1e6), ("time_ms", 1e3), ("timestamp [us]", 1), ("t_ns", 1e-3)]))
def test_events_read_alike(tmp_path, read, style, unit):
    rows = [(x, y, f"{t / unit[1]:.6f}", int(p)) for x, y, t, p in EVENTS.tolist()]
    np.testing.assert_array_equal(read(table(tmp_path / "e.csv", ["x", "y", unit[0], "polarity"], rows, style)), EVENTS)


@given(STYLES)
def test_positions_read_alike(tmp_path, style):
    rows = [("a.png", 0.5, 52.001, 4.25), ("b.png", 1.5, 52.002, -4.5)]
    positions = read_positions(table(tmp_path / "p.csv", ["file", "time_s", "latitude", "lon"], rows, style))
    assert positions.files == ["a.png", "b.png"]
    assert positions.times_s.tolist() == [0.5, 1.5]
    assert positions.points.tolist() == [[52.001, 4.25], [52.002, -4.5]]
