"""The commands that work on a recording alone, called without a process of their own."""

import json

import pytest
import typer
from typer.testing import CliRunner

from encoders.readers import open_recording
from kenyon_cli import recordings


@pytest.fixture
def ride(tmp_path):
    """Two events on the ring of `navdataset`, straight ahead, and one at its centre."""
    (tmp_path / "ride.csv").write_text("t,x,y,p\n0.001,117,8,1\n0.002,117,9,0\n0.003,117,74,1\n")
    return tmp_path / "ride.csv"


def run(*arguments):
    app = typer.Typer()
    app.command()(recordings.info)
    app.command()(recordings.convert)
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout


def test_info_prints_a_line_for_each_fact_that_has_a_value(ride):
    facts = {line[:16].strip(): line[16:] for line in run("info", ride).splitlines()}
    assert (facts["size"], facts["events"], facts["left out"], facts["gnss fixes"]) == (
        "not stated",
        "3",
        "background: 2",
        "0",
    )
    assert not facts.keys() & {"sum x", "topics", "frame streams"}
    assert "240 x 180" in run("info", ride, "--size", "240x180")
    assert json.loads(run("info", ride, "--json"))["sum_x"] == 351


@pytest.mark.parametrize(
    ("flags", "rows"), [([], [8, 9, 74]), (["--mask"], [8, 9]), (["--denoise"], [9]), (["--unwrap"], [3, 6])]
)
def test_convert_cleans_as_it_is_told(flags, rows, ride, tmp_path):
    run("convert", ride, tmp_path / "out.csv", "--camera", "navdataset", *flags)
    assert next(open_recording(tmp_path / "out.csv").events())["y"].tolist() == rows
    assert ("masked: True" in (tmp_path / "out.csv").read_text()) == (flags in (["--mask"], ["--unwrap"]))
