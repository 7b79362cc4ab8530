from itertools import count
from types import SimpleNamespace

import pytest

from hw_configs.host import HostMeter
from kenyon import SettingError


@pytest.fixture
def rapl(tmp_path, monkeypatch):
    """A counter that is 1 J from wrapping, and a clock by which every block takes a quarter of a second."""
    monkeypatch.setattr("hw_configs.host.time", SimpleNamespace(process_time=count(3, 0.25).__next__))
    (tmp_path / "energy_uj").write_text("9000000")
    (tmp_path / "max_energy_range_uj").write_text("10000000")
    return tmp_path


def test_rapl_is_used_where_it_can_be_read_even_as_it_wraps(rapl):
    meter = HostMeter(rapl=rapl)
    for stage, counter_uj in [("work", 1_000_000), ("rest", 1_500_000), ("work", 5_000_000)]:
        with meter.timing(stage):
            (rapl / "energy_uj").write_text(str(counter_uj))
    assert meter.seconds == {"work": 0.5, "rest": 0.25}
    assert meter.basis == "measured with RAPL"
    assert meter.watts == pytest.approx((2 + 0.5 + 3.5) / 0.75)


def test_a_stated_power_goes_before_rapl(rapl):
    meter = HostMeter(7, rapl)
    with meter.timing("work"):
        (rapl / "energy_uj").write_text("9500000")
    assert (meter.watts, meter.basis) == (7, "given with --cpu-watts")


def test_otherwise_the_power_is_assumed(tmp_path):
    meter = HostMeter(rapl=tmp_path / "absent")
    assert (meter.watts, meter.basis) == (10, "assumed")


def test_no_power_is_refused():
    with pytest.raises(SettingError, match="cpu_watts"):
        HostMeter(0)
