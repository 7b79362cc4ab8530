import numpy as np
import pytest
from matplotlib.colors import to_hex

from eval.reports.page import BLUE, GREY
from eval.reports.recall import plot_readings, recall_report
from kenyon import READING


@pytest.fixture
def readings():
    readings = np.zeros(4, READING)
    readings["view"] = [0, 1, 2, 3]
    readings["time_s"] = [0.5, 1, 1.5, 2]
    readings["on_route"] = [True, False, True, True]
    readings["familiarity"] = 0.25
    readings["confidence"] = 0.75
    readings["place"] = 0
    readings["distance_m"] = 12
    readings["turn_deg"] = -4
    return readings


def first_points(figure):
    return {panel.get_ylabel(): panel.collections[0].get_offsets()[0].tolist() for panel in figure.axes}


def test_each_column_is_plotted_against_time(readings):
    figure = plot_readings(readings)
    assert first_points(figure) == {
        "familiarity": [0.5, 0.25],
        "confidence": [0.5, 0.75],
        "taught view": [0.5, 0],
        "along the route (m)": [0.5, 12],
        "turn to the left (degrees)": [0.5, -4],
    }
    assert figure.axes[-1].get_xlabel() == "time (s)"
    assert [to_hex(colour) for colour in figure.axes[0].collections[0].get_facecolors()] == [BLUE, GREY, BLUE, BLUE]


def test_empty_columns_are_left_out_and_views_stand_in_for_time(readings):
    readings["place"] = -1
    for column in ("time_s", "distance_m", "turn_deg"):
        readings[column] = np.nan
    figure = plot_readings(readings)
    assert first_points(figure) == {"familiarity": [0, 0.25], "confidence": [0, 0.75]}
    assert figure.axes[-1].get_xlabel() == "view"


def test_the_page_says_what_was_recalled(memory, readings):
    report = recall_report(memory, readings, "ride.bag")
    assert [value for value, _ in report.tiles] == ["4", "75%"]
    assert report.lead.startswith("ride.bag, recalled with the model longrange")
    assert report.lead.endswith("Taught routes: route1.")
    assert list(report.files) == ["readings.svg"]
