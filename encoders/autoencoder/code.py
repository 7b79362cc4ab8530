"""An autoencoder's code in place of a view's pixels."""

from __future__ import annotations

import os
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

import numpy as np

from encoders.autoencoder.network import Autoencoder
from lava_models.base.errors import SettingError


@dataclass(frozen=True)
class Code:
    """Which autoencoder, by its hash. `path` is only where it was last found."""

    digest: str
    path: str

    @classmethod
    def of(cls, path: str | os.PathLike[str]) -> Code:
        return cls(_opened(Path(path)).digest, str(Path(path).absolute()))

    def found(self, given: str | os.PathLike[str] | None, folder: Path) -> Code:
        """Look at the `given` path, or else in `folder` and where it was."""
        for path in [Path(given)] if given else filter(Path.is_file, (folder / Path(self.path).name, Path(self.path))):
            if _opened(path).digest == self.digest:
                return replace(self, path=str(path.absolute()))
        raise SettingError(
            f"the route was taught through the encoder {Path(self.path).name} (hash {self.digest[:12]}), "
            + (f"and {given} is another." if given else "which is not beside the memory. Name it with --encoder.")
        )

    def autoencoder(self) -> Autoencoder:
        return _opened(Path(self.found(self.path, Path()).path))


def as_views(autoencoder: Autoencoder, panoramas: np.ndarray) -> np.ndarray:
    """(n, 1, 1, code size): each code as a view one row high, whose log brightness is the code."""
    code = (autoencoder.layers(panoramas)[-1] - autoencoder.code_mean) / autoencoder.code_spread
    return np.exp(np.clip(code, -4, 4) / 2)[:, None, None].astype(np.float32)


def _opened(path: Path) -> Autoencoder:
    return _load(path.absolute(), path.stat().st_mtime_ns if path.exists() else 0)


@lru_cache(maxsize=2)
def _load(path: Path, changed_ns: int) -> Autoencoder:
    return Autoencoder.load(path)
