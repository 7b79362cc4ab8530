import numpy as np
import pytest

from encoders.flow.estimators import Normalised

RAYS = 300
SECTOR_ANGLE = np.arange(30) * 2 * np.pi / 30


@pytest.fixture(scope="session")
def estimator():
    """Fields in pixels per step / 4, which overlap as real ones do."""
    centred = np.sin(SECTOR_ANGLE)
    per_heading = 2 * np.cos(SECTOR_ANGLE) + centred
    per_left = 5 * np.sin(2 * SECTOR_ANGLE) + per_heading + 2 * centred
    per_rotation = 0.5 + 0.3 * per_heading
    return Normalised(0.02 * np.array([centred, per_heading, per_left, per_rotation]))


@pytest.fixture(scope="session")
def views_with_flow():
    """Two views of a textured ring, whose sectors have exactly this flow by the estimator's own finite differences."""
    middle = 0.5 + 0.3 * np.sin(np.arange(RAYS) * 2 * np.pi / 10)
    slope = 2 * (np.roll(middle, -1) - np.roll(middle, 1))

    def views(flow):
        change = np.repeat(flow, RAYS // 30, axis=-1) * slope
        return middle - change / 2, middle + change / 2

    return views
