import json
import math
from pathlib import Path

import numpy as np
import pytest

from eval.reports.page import Report, shown
from eval.reports.tables import measured, nested, over_seeds
from eval.reports.write_up import WriteUp


def test_means_over_the_seeds_leave_out_what_is_unknown():
    rows = [
        {"model": "a", "seed": 0, "on": "cpu", "AUC": 0.2, "ops": 1},
        {"model": "b", "seed": 0, "on": "cpu", "AUC": 0.9},
        {"model": "a", "seed": 1, "on": "cpu", "AUC": 0.4, "ops": math.nan},
        {"model": "a", "seed": 2, "on": "cpu", "AUC": 0.9, "ops": 4},
    ]
    first, second = over_seeds(rows, ["model"], ["AUC"])
    assert first == pytest.approx({"model": "a", "on": "cpu", "AUC": 0.5, "AUC sd": 0.13**0.5, "ops": 2.5})
    assert second["AUC"] == 0.9
    assert math.isnan(second["AUC sd"])


def test_nested_has_only_the_known_numbers():
    rows = [
        measured({"set": "x", "model": "a", "AUC": 0}),
        measured({"set": "x", "model": "b", "AUC": None}),
        measured({"set": "y", "model": "a", "AUC": math.nan}),
    ]
    assert nested(rows, ["set", "model"], "AUC") == {"x": {"a": 0}}


def test_values_for_people():
    values = (0.12345, -12345.6, 12345, math.nan, None, "text")
    assert list(map(shown, values)) == ["0.123", "-12,346", "12,345", "", "", "text"]


def test_a_write_up_is_plain_json_a_page_and_full_tables(tmp_path):
    report = Report("A <b> title", "Lead")
    report.table("table", [{"name": "=1+1", "value": 0.123456}, {"value": math.nan, "more": 1000}])
    headline = {4: np.float32(0.5), "unknown": math.inf}
    results = WriteUp(headline, report, [7], {"rows": ()}).save(
        "mine", {"data": Path("a"), "teach": np.ones(2)}, tmp_path
    )
    assert results == json.loads((tmp_path / "results.json").read_text())
    assert results.pop("versions")["numpy"] == np.__version__
    assert results == {
        "protocol": "mine",
        "headline": {"4": 0.5, "unknown": None},
        "settings": {"data": "a", "teach": "ndarray"},
        "seeds": [7],
        "rows": [],
    }
    assert (tmp_path / "table.csv").read_text() == "name,value,more\n'=1+1,0.123456,\n,,1000\n"
    page = (tmp_path / "report.html").read_text()
    assert "A &lt;b&gt; title" in page
    assert "<td>0.123</td>" in page
