import zipfile
from types import SimpleNamespace

import numpy as np
import pytest

import kenyon
from encoders.positions.files import own_positions, read_positions, read_tracks
from encoders.recording import FIX


def test_gpx_and_kmz(tmp_path):
    points = "".join(f'<trkpt lat="{52 + k}" lon="4"><time>2021-04-08T11:00:0{k}.5Z</time></trkpt>' for k in range(2))
    (tmp_path / "a.gpx").write_text(
        f'<gpx xmlns="http://www.topografix.com/GPX/1/1"><trk><trkseg>{points}</trkseg></trk></gpx>'
    )
    line = "<Placemark><LineString><coordinates>4,52,0\n 4,53,0</coordinates></LineString></Placemark>"
    with zipfile.ZipFile(tmp_path / "b.kmz", "w") as archive:
        archive.writestr("doc.kml", f"<kml><Document>{line * 2}</Document></kml>")
    gpx = read_positions(tmp_path / "a.gpx")
    tracks = read_tracks(tmp_path / "b.kmz")
    assert gpx.times_s.tolist() == [1617879600.5, 1617879601.5]
    assert gpx.points.tolist() == tracks[1].points.tolist() == [[52, 4], [53, 4]]
    assert gpx.metres()[1, 1] == pytest.approx(111_270, rel=1e-3)


def positions_in(path, text):
    path.write_text(text)
    return read_positions(path)


def test_a_timed_kml_track_and_a_gpx_route(tmp_path):
    when = "<when>1970-01-01T00:00:05Z</when><when>1970-01-01T00:01:00Z</when>"
    track = f"<Track>{when}<coord>4 52 0</coord><coord>5 53 0</coord></Track>"
    kml = positions_in(tmp_path / "a.kml", f"<kml><Placemark><name>dyke</name>{track}</Placemark></kml>")
    gpx = positions_in(tmp_path / "b.gpx", '<gpx><rte><rtept lat="52" lon="4"/><rtept lat="53" lon="5"/></rte></gpx>')
    assert kml.points.tolist() == gpx.points.tolist() == [[52, 4], [53, 5]]
    assert (kml.name, kml.times_s.tolist()) == ("dyke", [5, 60])
    assert (gpx.name, gpx.times_s) == ("b 0", None)


def test_a_table_in_other_units_with_gaps_and_folders(tmp_path):
    text = "x_error,Y [cm],X [mm],t_ms,image\n9,100,2000,500,a/1.png\n9,NA,NA,,b\\2.png\n9,300,4000,1500\n"
    positions = positions_in(tmp_path / "p.csv", text)
    np.testing.assert_equal(positions.metres(), [[2, 1], [np.nan, np.nan], [4, 3]])
    np.testing.assert_equal(positions.times_s, [0.5, np.nan, 1.5])
    assert (positions.files, positions.geographic) == (["1.png", "2.png", ""], False)


LINE = "<Placemark><LineString><coordinates>4,52 4,53</coordinates></LineString></Placemark>"


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("p.csv", "1,2\n3,4\n", "needs a header"),
        ("p.csv", "lat,lon,lat\n1,2,3\n", "two columns called lat"),
        ("p.csv", "lat,lon\n1,2\n1,2,3\n", "line 3: it has more cells"),
        ("p.csv", "lat,lon\n1,2\n1,east\n", "line 3: 'east' is not a number"),
        ("p.csv", "lat,lon\n1,2\n", "fewer than two"),
        ("p.csv", "lat,lon\n1,2\n91,2\n", "not in degrees"),
        ("p.gpx", "<gpx/>", "has no track"),
        ("p.gpx", "<gpx>", "cut or damaged"),
        ("p.gpx", '<gpx><trk><trkpt lat="1"/></trk></gpx>', "cut or damaged"),
        ("p.kml", f"<kml>{LINE}{LINE}</kml>", "has 2 tracks"),
        ("p.kml", f"<kml>{LINE.replace('4,', '')}</kml>", "cut or damaged"),
    ],
)
def test_a_bad_file_names_its_fault(name, text, message, tmp_path):
    with pytest.raises(kenyon.RecordingError, match=message):
        positions_in(tmp_path / name, text)


def test_a_recordings_own_fixes():
    fixes = np.array([(500_000, 52, 4, 0, 0, 0), (1_500_000, 53, 5, 0, 0, 0)], FIX)
    positions = own_positions(SimpleNamespace(name="ride", fixes=lambda: fixes))
    assert (positions.points.tolist(), positions.times_s.tolist()) == ([[52, 4], [53, 5]], [0.5, 1.5])


def test_a_row_of_dashes_is_a_position_only_where_there_is_nothing_else(tmp_path):
    named = positions_in(tmp_path / "p.csv", "file,x,y\n-,-,-\na.png,1,2\nb.png,3,4\n```\n")
    assert named.points.tolist() == [[1, 2], [3, 4]]
    assert positions_in(tmp_path / "p.csv", "x,y\n1,2\n-,-\n3,4\n").known_rows.tolist() == [0, 2]
