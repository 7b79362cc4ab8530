import numpy as np
import pytest

from encoders.flow.estimators import Normalised

RAYS = 300
SECTOR_ANGLE = np.arange(30) * 2 * np.pi / 30


@pytest.fixture(scope="session")
def estimator():
    """Fields in pixels per step / 4: centred, and per rad, per m and per rad/s."""
    angle = SECTOR_ANGLE
    return Normalised(0.02 * np.array([np.sin(angle), 2 * np.cos(angle), 5 * np.sin(2 * angle), np.full(30, 0.5)]))


@pytest.fixture(scope="session")
def views_with_flow():
    """Two views of a textured ring, whose sectors have exactly this flow by the estimator's own finite differences."""
    middle = 0.5 + 0.3 * np.sin(np.arange(RAYS) * 2 * np.pi / 10)
    slope = 2 * (np.roll(middle, -1) - np.roll(middle, 1))

    def views(flow):
        change = np.repeat(flow, RAYS // 30, axis=-1) * slope
        return middle - change / 2, middle + change / 2

    return views
