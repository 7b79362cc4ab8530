import pytest

import kenyon
from encoders.optics.camera import NAVDATASET, parse_camera


def test_a_camera_file_as_people_save_it(tmp_path):
    text = '\ufeff# the Delft mirror\n\nSize = [240, 180]\nKIND = "mirror"\n'
    text += "[Mirror]\nouter_radius = 67\ncentre = [117, 74]\nInner_Radius = 45.0\n"
    (tmp_path / "c.toml").write_bytes(text.replace("\n", "\r\n").encode())
    assert parse_camera(tmp_path / "c.toml") == NAVDATASET
    (tmp_path / "c.toml").write_text(text.replace("centre", "center"))
    with pytest.raises(kenyon.SettingError, match="no setting 'center'; it has centre"):
        parse_camera(tmp_path / "c.toml")
