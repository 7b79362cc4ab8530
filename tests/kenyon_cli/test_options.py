import pytest

from kenyon import SettingError
from kenyon_cli.options import parse_settings, reads_recording


def test_settings_are_numbers_truth_values_or_text():
    pairs = ["kc_count=4000", " dark = .5", "lead=-.25", "level_rows=True", "preprocessing=thesis"]
    expected = {"kc_count": 4000, "dark": 0.5, "lead": -0.25, "level_rows": True, "preprocessing": "thesis"}
    assert parse_settings(pairs) == expected


def test_a_command_gets_the_reading_options_that_were_given():
    given = []
    command = reads_recording(lambda *, reading: given.append(reading))
    nothing = dict.fromkeys(command.__signature__.parameters)
    command(**nothing | {"size": "346 X 260", "start_s": 0.0})
    assert given == [{"size": (346, 260), "start_s": 0.0}]
    with pytest.raises(SettingError, match="WIDTHxHEIGHT"):
        command(**nothing | {"size": "346"})
