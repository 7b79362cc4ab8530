import numpy as np
import pytest

import kenyon
from encoders.events.array import EVENT
from encoders.readers import open_recording

EVENTS = np.array([(3, 40, 1_500, 1), (17, 2, 2_250, 0), (239, 179, 1_000_001, 1)], EVENT)


@pytest.mark.parametrize(
    ("text", "message", "options"),
    [
        ("1500 3 40 1\n2250 17 2 0\n1000001 239 179 1\n", "--time-unit", {"time_unit": "us"}),
        ("1 3 0.0015 40\n0 17 0.00225 2\n1 239 1.000001 179\n", "--columns", {"columns": "p,x,t,y"}),
        ("x,y,when,p\n3,40,.0015,1\n17,2,.00225,0\n239,179,1.000001,1\n", "--columns", {"columns": "x,y,t,p"}),
    ],
)
def test_an_ambiguous_table_asks_for_an_option(tmp_path, text, message, options, read):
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
def test_a_bad_table_names_its_fault(tmp_path, data, message, read):
    (tmp_path / "e.csv").write_bytes(data)
    with pytest.raises(kenyon.RecordingError, match=message):
        read(tmp_path / "e.csv")


@pytest.mark.parametrize(
    ("rows", "message"),
    [("2.566;1;2;1\n4.513;3;4;0\n", "thousands"), ("2566;1;2;1\n#VALUE!;3;4;0\n", "line 3: '#VALUE")],
)
def test_what_a_spreadsheet_spoiled_is_not_misread(rows, message, tmp_path):
    (tmp_path / "events.csv").write_text("t_us;x;y;p\n" + rows)
    with pytest.raises(kenyon.RecordingError, match=message):
        list(kenyon.read_events(tmp_path / "events.csv"))


@pytest.mark.parametrize(
    ("title", "size"), [("240 180", (240, 180)), ("# geometry: 346,260", (346, 260)), ("resolution: 0x0", None)]
)
def test_the_size_comes_from_the_title(title, size, tmp_path, read):
    (tmp_path / "e.txt").write_text(f"{title}\n0.0015 3 40 1\n0.00225 17 2 0\n1.000001 239 179 1\n")
    assert open_recording(tmp_path / "e.txt").size == size
    np.testing.assert_array_equal(read(tmp_path / "e.txt"), EVENTS)


def test_words_for_polarity_and_a_repeated_header(tmp_path, read):
    (tmp_path / "e.csv").write_text("t,x,y,p\n1500,3,40,True\nt,x,y,p\n2250,17,2,FALSE\n1000001,239,179,1 # last\n")
    np.testing.assert_array_equal(read(tmp_path / "e.csv"), EVENTS)
