from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from eval.sim.mesh.centre_line import read_centre_line
from lava_models.base.errors import RecordingError


def read(folder, text):
    (folder / "line.csv").write_text(text, encoding="utf-8")
    return read_centre_line(folder / "line.csv")


@pytest.mark.parametrize(
    "text",
    [
        "x_m,y_m,z_m\n1.5,-2,3\n31.5,38,8\n",
        "\ufeffMy park\n\nX (m);Y (m);Z (m)\r\n1,5;-2;3\r\n;;\r\n31,5;38;8\r\n",
        "# x y z\n1.5 -2 3\n# a bend\n31.5 38 8",
        "name\tz\tx\ty\n---\t---\t---\t---\ngate\t3\t1.5\t-2\nname\tz\tx\ty\npond\t8\t31.5\t38\n",
    ],
)
def test_a_line_as_people_save_it(tmp_path, text):
    np.testing.assert_allclose(read(tmp_path, text).pose(25.0), [16.5, 18, np.arctan2(4, 3), 5.5], atol=1e-6)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no table"),
        ("x_m,y_m\n0,0\n9,0\n", "wrong header"),
        ("0,0,0\n9,0,0\n", "wrong header"),
        ("x_cm,y_cm,z_cm\n0,0,0\n900,0,0\n", "wrong header"),
        ("x,y,z,z\n0,0,0,1\n9,0,0,1\n", "wrong header"),
        ("x,y,z\n0,0,0\n", "two points"),
        ("x,y,z\n0,0,0\n0,0,9\n", r"line\.csv: .*track"),
        ("x,y,z\n0,0,0\n9,0\n", "line 3: a point needs three"),
        ("x,y,z\n0,0,0\n9,inf,0\n", "line 3: a point needs three"),
        ("x,y,z\n0,0,0\n9,5,0,0\n", "line 3: it has more cells"),
        ("x,y,z\n0,0,0\n9,far,0\n", "line 3: 'far' is not a number"),
    ],
)
def test_a_bad_line_is_refused(tmp_path, text, message):
    with pytest.raises(RecordingError, match=message):
        read(tmp_path, text)


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.lists(st.lists(st.sampled_from(["0", "7", "-3.5", "1e9", "", "x", '"']), min_size=2, max_size=4), max_size=4))
def test_any_rows_give_a_finite_track_or_an_error(tmp_path_factory, rows):
    with suppress(RecordingError):
        track = read(tmp_path_factory.getbasetemp(), "x,y,z\n0,0,0\n" + "\n".join(map(",".join, rows)))
        assert np.isfinite(track.pose(track.along_m)).all()
