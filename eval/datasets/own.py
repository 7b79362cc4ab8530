"""The user's own rides."""

from __future__ import annotations

from pathlib import Path

from encoders.positions.files import own_positions, read_positions
from encoders.readers import Source, open_recording
from eval.datasets.footage import Footage
from eval.datasets.pair import Pair
from eval.datasets.truth import read_matrix
from eval.options.groups import OwnRides
from lava_models.base.errors import SettingError


def own_footage(options: OwnRides, source: Source, positions: Path | None = None) -> Footage:
    """One recording, with the positions that the user gives, or else its own GNSS if it has any."""
    assert options.camera
    recording = open_recording(source, **options.reading)
    if positions:
        return Footage(recording, options.camera, read_positions(positions))
    has_gnss = len(recording.fixes()) > 1
    return Footage(recording, options.camera, own_positions(recording) if has_gnss else None)


def own_pair(options: OwnRides) -> Pair:
    if options.teach is None or options.repeat is None:
        raise SettingError("this protocol needs two rides: --teach and --repeat.")
    teach = own_footage(options, options.teach, options.teach_positions)
    repeat = own_footage(options, options.repeat, options.repeat_positions)
    matrix = read_matrix(options.ground_truth) if options.ground_truth else None
    return Pair("own", teach, repeat, matrix, options.tolerance_m)
