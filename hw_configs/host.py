"""What work costs on the host: its CPU time, and its energy from RAPL or from a stated power."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from hw_configs.profile import cpu_profile
from lava_models.base.settings import check_range

RAPL = Path("/sys/class/powercap/intel-rapl:0")


class HostMeter:
    """Adds up CPU seconds by name. RAPL covers the whole package, so keep the machine otherwise idle."""

    def __init__(self, cpu_watts: float | None = None, rapl: Path = RAPL) -> None:
        check_range("cpu_watts", 1 if cpu_watts is None else cpu_watts, 0.001, 10_000)
        self.seconds: Counter[str] = Counter()
        self._rapl, self._stated_w, self._joules = rapl, cpu_watts, 0.0
        self._readable = cpu_watts is None and self._read("energy_uj") is not None

    @contextmanager
    def timing(self, name: str) -> Iterator[None]:
        before_s, before_uj = time.process_time(), self._readable and self._read("energy_uj")
        yield
        self.seconds[name] += time.process_time() - before_s  # type: ignore[assignment]
        if self._readable:
            self._joules += (
                ((self._read("energy_uj") or 0) - (before_uj or 0)) % (self._read("max_energy_range_uj") or 2**63) / 1e6
            )

    @property
    def watts(self) -> float:
        if self._joules:
            return self._joules / self.seconds.total()
        return self._stated_w or cpu_profile().busy_core_w.value

    @property
    def basis(self) -> str:
        return "measured with RAPL" if self._joules else "given with --cpu-watts" if self._stated_w else "assumed"

    def _read(self, name: str) -> int | None:
        try:
            return int((self._rapl / name).read_text())
        except (OSError, ValueError):
            return None
