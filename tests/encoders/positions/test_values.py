import pytest

from encoders.positions.values import parse_seconds


@pytest.mark.parametrize(
    ("text", "unit", "seconds"),
    [
        ("2,5", None, 2.5),
        ("\N{MINUS SIGN}2", None, -2),
        ("2500", "ms", 2.5),
        ("1700000000500", None, 1_700_000_000.5),
        ("1970-01-02 00:00:01.25", None, 86_401.25),
        ("1970-01-01T03:00:00+02:00", None, 3600),
    ],
)
def test_times(text, unit, seconds):
    assert parse_seconds(text, unit) == seconds
