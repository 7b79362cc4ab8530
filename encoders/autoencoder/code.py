"""An autoencoder's code in place of a view's pixels."""

from __future__ import annotations

import os
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

import numpy as np

from encoders.autoencoder.network import Autoencoder
from lava_models.base.errors import SettingError

CODE_LIMIT_SD = 4
"""A code is cut here, or one unit far from its training range would outshine all others."""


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
        name = Path(self.path).name
        places = [Path(given)] if given else [path for path in (folder / name, Path(self.path)) if path.is_file()]
        for path in places:
            if _opened(path).digest == self.digest:
                return replace(self, path=str(path.absolute()))
        problem = f"and {given} is another." if given else "which is not beside the memory. Name it with --encoder."
        raise SettingError(f"the route was taught through the encoder {name} (hash {self.digest[:12]}), {problem}")

    def autoencoder(self) -> Autoencoder:
        return _opened(Path(self.found(self.path, Path()).path))


def as_views(autoencoder: Autoencoder, panoramas: np.ndarray) -> np.ndarray:
    """(n, 1, 1, code size): each code as a view one row high, whose log brightness is half the code."""
    code = (autoencoder.layers(panoramas)[-1] - autoencoder.code_mean) / autoencoder.code_spread
    return np.exp(np.clip(code, -CODE_LIMIT_SD, CODE_LIMIT_SD) / 2)[:, None, None].astype(np.float32)


def _opened(path: Path) -> Autoencoder:
    changed_ns = path.stat().st_mtime_ns if path.exists() else 0
    return _load(path.absolute(), changed_ns)


@lru_cache(maxsize=2)
def _load(path: Path, changed_ns: int) -> Autoencoder:
    """`changed_ns` is only for the cache, so that a file that has been written anew is read anew."""
    return Autoencoder.load(path)
