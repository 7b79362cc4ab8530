"""What work costs on the host: its CPU time, and its energy from RAPL or from a stated power."""

from __future__ import annotations

import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from hw_configs.profile import cpu_profile
from lava_models.base.settings import check_range

RAPL = Path("/sys/class/powercap/intel-rapl:0")


class HostMeter:
    """Adds up CPU seconds by name. RAPL covers the whole package, so keep the machine otherwise idle."""

    def __init__(self, cpu_watts: float | None = None, rapl: Path = RAPL) -> None:
        if cpu_watts is not None:
            check_range("cpu_watts", cpu_watts, 0.001, 10_000)
        self.seconds: dict[str, float] = defaultdict(float)
        self._stated_w = cpu_watts
        self._rapl = rapl
        self._uses_rapl = cpu_watts is None and self._read("energy_uj") is not None
        self._measured_j = 0.0

    @contextmanager
    def timing(self, name: str) -> Iterator[None]:
        before_s = time.process_time()
        before_uj = self._counter_uj()
        yield
        self.seconds[name] += time.process_time() - before_s
        if self._uses_rapl:
            wraps_at_uj = self._read("max_energy_range_uj") or 2**63
            self._measured_j += (self._counter_uj() - before_uj) % wraps_at_uj / 1e6

    @property
    def watts(self) -> float:
        if self._measured_j:
            return self._measured_j / sum(self.seconds.values())
        return self._stated_w or cpu_profile().busy_core_w.value

    @property
    def basis(self) -> str:
        """Where `watts` comes from."""
        if self._measured_j:
            return "measured with RAPL"
        return "given with --cpu-watts" if self._stated_w else "assumed"

    def _counter_uj(self) -> int:
        if not self._uses_rapl:
            return 0
        return self._read("energy_uj") or 0

    def _read(self, name: str) -> int | None:
        try:
            return int((self._rapl / name).read_text())
        except (OSError, ValueError):
            return None
