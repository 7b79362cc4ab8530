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
from eval.datasets.truth import read_column, read_matrix
from eval.options.groups import PublicData


@dataclass(frozen=True)
class PublicSet:
    """The folder `name`, with a folder of images for each ride, and perhaps `RIDE_positions.csv` beside it.

    Its truth is the positions, if it has a `tolerance_m`. Otherwise it is the file `matrix`, or the file
    `alignment` with a `teach_index` for each repeat frame, or else the rides are in step, frame for frame;
    each may be off by `within_views`. `fov_deg` and `caveat` are as for a `Pair`.
    """

    name: str
    teach: str
    repeat: str
    camera: str
    tolerance_m: float | None = None
    matrix: str | None = None
    alignment: str | None = None
    within_views: int = 0
    fov_deg: float | None = None
    caveat: str | None = None

    def open(self, data: Path) -> Pair:
        folder = data / self.name
        teach = self._footage(folder, self.teach)
        repeat = self._footage(folder, self.repeat)
        match = None if self.tolerance_m else self._match(folder, teach)
        return Pair(self.name, teach, repeat, match, self.tolerance_m, fov_deg=self.fov_deg, caveat=self.caveat)

    def _match(self, folder: Path, teach: Footage) -> np.ndarray:
        if self.matrix:
            return maximum_filter(read_matrix(folder / self.matrix), 2 * self.within_views + 1, mode="constant")
        taught = np.arange(len(teach.grids(teach.plain_view_settings())))
        aligned = read_column(folder / self.alignment, "teach_index") if self.alignment else taught
        return np.abs(aligned[:, None] - taught) <= self.within_views

    def _footage(self, folder: Path, ride: str) -> Footage:
        file = folder / f"{ride}_positions.csv"
        return Footage(open_recording(folder / ride), self.camera, read_positions(file) if file.exists() else None)


STROMOVKA = PublicSet("stromovka", "leaf", "snow", "forward", within_views=2, fov_deg=30.0)
PUBLIC_SETS = (
    PublicSet("brisbane", "sunset2", "sunset1", "forward", matrix="sunset2_sunset1_GT.npy", within_views=3),
    PublicSet("nordland", "summer", "winter", "forward", within_views=1),
    PublicSet("qcr", "reference", "query", "forward", within_views=2),
    PublicSet("sussex", "teach", "repeat", "panorama", tolerance_m=0.5),
    PublicSet("gardens", "right", "left", "forward", within_views=3, fov_deg=60.0),
    STROMOVKA,
    PublicSet(
        "speck",
        "teach",
        "repeat",
        "forward",
        alignment="repeat_alignment.csv",
        within_views=10,
        fov_deg=70.0,
        caveat="Its truth is model-labelled, by time-warping the pictures, and so is generous.",
    ),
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
