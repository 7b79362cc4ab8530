"""The public sets with two rides. docs/evaluation.md says where each is from."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.ndimage import maximum_filter

from encoders.positions.files import read_positions
from encoders.readers import open_recording
from eval.datasets.footage import Footage
from eval.datasets.pair import Pair
from eval.datasets.truth import read_matrix
from eval.options.groups import PublicData


@dataclass(frozen=True)
class PublicSet:
    """The folder `name`, with a folder of images for each ride, and perhaps `RIDE_positions.csv` beside it.

    Its truth is the positions, if it has a `tolerance_m`. Otherwise it is the file `matrix`, or else the
    rides are in step, frame for frame; either may be off by `within_views`.
    """

    name: str
    teach: str
    repeat: str
    camera: str
    tolerance_m: float | None = None
    matrix: str | None = None
    within_views: int = 0

    def open(self, data: Path) -> Pair:
        folder = data / self.name
        teach = self._footage(folder, self.teach)
        repeat = self._footage(folder, self.repeat)
        if self.tolerance_m:
            return Pair(self.name, teach, repeat, tolerance_m=self.tolerance_m)
        if self.matrix:
            match = maximum_filter(read_matrix(folder / self.matrix), 2 * self.within_views + 1, mode="constant")
        else:
            views = np.arange(len(teach.grids(teach.plain_view_settings())))
            match = np.abs(views[:, None] - views) <= self.within_views
        return Pair(self.name, teach, repeat, match)

    def _footage(self, folder: Path, ride: str) -> Footage:
        file = folder / f"{ride}_positions.csv"
        return Footage(open_recording(folder / ride), self.camera, read_positions(file) if file.exists() else None)


PUBLIC_SETS = (
    PublicSet("brisbane", "sunset2", "sunset1", "forward", matrix="sunset2_sunset1_GT.npy", within_views=3),
    PublicSet("nordland", "summer", "winter", "forward", within_views=1),
    PublicSet("qcr", "reference", "query", "forward", within_views=2),
    PublicSet("sussex", "teach", "repeat", "panorama", tolerance_m=0.5),
)


def public_pairs(options: PublicData, sets: Sequence[PublicSet] = PUBLIC_SETS) -> list[Pair]:
    """Those of the `sets` that are in the data folder. A folder that has none is refused."""
    data = options.data_folder()
    if data is None:
        return []
    present = [public for public in sets if (data / public.name).is_dir()]
    if not present:
        options.refuse(["data"], f"as {data} has none of the sets ({', '.join(public.name for public in sets)})")
    return [public.open(data) for public in present]
