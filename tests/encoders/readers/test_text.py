"""Text, positions and camera files as people save them."""

import re
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import kenyon
from encoders.events.array import EVENT, join
from encoders.optics.camera import NAVDATASET, parse_camera
from encoders.positions.files import read_positions, read_tracks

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
    separator, quote = style["separator"], style["quote"]
    lines = [
        separator.join(f"{quote}{row[k]}{quote}" for k in style["order"])
        for row in [[style["case"](n) for n in names], *rows]
    ]
    if style["decimal_comma"] and separator == ";":
        lines = [re.sub(r"(?<=\d)\.", ",", line) for line in lines]
    between = style["between"].replace(",", separator.strip(" "))
    path.write_bytes((style["before"] + f"\n{between}".join(lines) + "\n").replace("\n", style["end"]).encode())
    return path


def read(path, **options):
    return join(list(kenyon.read_events(path, **options)))


@given(STYLES, st.sampled_from([("t", 1e6), ("time_ms", 1e3), ("timestamp [us]", 1), ("t_ns", 1e-3)]))
def test_events_read_alike(tmp_path, style, unit):
    rows = [(x, y, f"{t / unit[1]:.6f}", int(p)) for x, y, t, p in EVENTS.tolist()]
    np.testing.assert_array_equal(read(table(tmp_path / "e.csv", ["x", "y", unit[0], "polarity"], rows, style)), EVENTS)


@given(STYLES)
def test_positions_read_alike(tmp_path, style):
    rows = [("a.png", 0.5, 52.001, 4.25), ("b.png", 1.5, 52.002, -4.5)]
    positions = read_positions(table(tmp_path / "p.csv", ["file", "time_s", "latitude", "lon"], rows, style))
    assert (positions.files, positions.times_s.tolist(), positions.points.tolist()) == (
        ["a.png", "b.png"],
        [0.5, 1.5],
        [[52.001, 4.25], [52.002, -4.5]],
    )


@pytest.mark.parametrize(
    ("text", "message", "options"),
    [
        ("1500 3 40 1\n2250 17 2 0\n1000001 239 179 1\n", "--time-unit", {"time_unit": "us"}),
        ("1 3 0.0015 40\n0 17 0.00225 2\n1 239 1.000001 179\n", "--columns", {"columns": "p,x,t,y"}),
        ("x,y,when,p\n3,40,.0015,1\n17,2,.00225,0\n239,179,1.000001,1\n", "--columns", {"columns": "x,y,t,p"}),
    ],
)
def test_an_ambiguous_table_asks_for_an_option(tmp_path, text, message, options):
    (tmp_path / "e.txt").write_text(text)
    with pytest.raises(kenyon.RecordingError, match=message):
        read(tmp_path / "e.txt")
    np.testing.assert_array_equal(read(tmp_path / "e.txt", **options), EVENTS)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"t,x,y,p\n0.1,1,2,1\n0.2,1\n", "line 3"),
        ("t,x,y,p\n0.1,1,2,1\n".encode("utf-16"), "UTF-8"),
        (b"t,x,y,p\n0.1,1.5,2,1\n", "whole pixels"),
    ],
)
def test_a_bad_table_names_its_fault(tmp_path, data, message):
    (tmp_path / "e.csv").write_bytes(data)
    with pytest.raises(kenyon.RecordingError, match=message):
        read(tmp_path / "e.csv")


def test_gpx_and_kmz(tmp_path):
    points = "".join(f'<trkpt lat="{52 + k}" lon="4"><time>2021-04-08T11:00:0{k}.5Z</time></trkpt>' for k in range(2))
    (tmp_path / "a.gpx").write_text(
        f'<gpx xmlns="http://www.topografix.com/GPX/1/1"><trk><trkseg>{points}</trkseg></trk></gpx>'
    )
    line = "<Placemark><LineString><coordinates>4,52,0\n 4,53,0</coordinates></LineString></Placemark>"
    with zipfile.ZipFile(tmp_path / "b.kmz", "w") as archive:
        archive.writestr("doc.kml", f"<kml><Document>{line * 2}</Document></kml>")
    gpx, tracks = read_positions(tmp_path / "a.gpx"), read_tracks(tmp_path / "b.kmz")
    assert gpx.times_s.tolist() == [1617879600.5, 1617879601.5]
    assert gpx.points.tolist() == tracks[1].points.tolist() == [[52, 4], [53, 4]]
    assert gpx.metres()[1, 1] == pytest.approx(111_270, rel=1e-3)


def test_a_camera_file_as_people_save_it(tmp_path):
    text = '\ufeff# the Delft mirror\n\nSize = [240, 180]\nKIND = "mirror"\n'
    text += "[Mirror]\nouter_radius = 67\ncentre = [117, 74]\nInner_Radius = 45.0\n"
    (tmp_path / "c.toml").write_bytes(text.replace("\n", "\r\n").encode())
    assert parse_camera(tmp_path / "c.toml") == NAVDATASET
    (tmp_path / "c.toml").write_text(text.replace("centre", "center"))
    with pytest.raises(kenyon.SettingError, match="no setting 'center'; it has centre"):
        parse_camera(tmp_path / "c.toml")


@pytest.mark.parametrize(
    ("rows", "message"),
    [("2.566;1;2;1\n4.513;3;4;0\n", "thousands"), ("2566;1;2;1\n#VALUE!;3;4;0\n", "line 3: '#VALUE")],
)
def test_what_a_spreadsheet_spoiled_is_not_misread(rows, message, tmp_path):
    (tmp_path / "events.csv").write_text("t_us;x;y;p\n" + rows)
    with pytest.raises(kenyon.RecordingError, match=message):
        list(kenyon.read_events(tmp_path / "events.csv"))
