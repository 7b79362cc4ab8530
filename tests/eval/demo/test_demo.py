import pytest

from eval.demo.report import demo_report
from eval.demo.run import run_demo


def test_the_demo(tmp_path):
    demo = run_demo(tmp_path)
    figures = demo.figures()
    assert demo.backend == "lava"
    assert demo.scene.track.length_m >= 300
    assert figures.placed >= 0.9
    assert figures.right_turn >= 0.9
    assert figures.false_alarms <= 0.02
    assert 0.95 <= figures.parity < 1 - 1e-9
    assert demo.memory.size_in_bytes() == pytest.approx((tmp_path / "route.h5").stat().st_size, rel=0.01)
    assert len((tmp_path / "readings.csv").read_text().splitlines()) == 1 + len(demo.readings)
    demo_report(demo, tmp_path).write(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text()
    assert page.count('src="data:') == page.count("src=") == 4
    assert "estimate" in page
