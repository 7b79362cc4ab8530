import numpy as np
import pytest

from encoders.autoencoder.network import Autoencoder


@pytest.fixture
def tiny():
    """Panoramas of 3 x 2 pixels, a hidden layer of 4 and a code of 2, with no parameter at 0 or 1."""
    rng = np.random.default_rng(0)

    def drawn(*shape):
        return rng.standard_normal(shape).astype(np.float32)

    return Autoencoder((3, 2), [drawn(4, 6), drawn(2, 4)], [drawn(4), drawn(2)], [drawn(6), drawn(4)], drawn(2), 0.5)
