import numpy as np
import pytest

from kenyon import INPUT, AllToAll, Circuit, Lif, Population, Projection, RandomWiring, SettingError


def test_wiring_from_a_seed_never_changes():
    synapses = RandomWiring(10, (2, -2), seed=7).build(100, 50)
    assert synapses.digest() == "23b6cbc261cb1c5b"
    assert np.all((synapses.matrix(50) != 0).sum(axis=1) == 10)


@pytest.mark.parametrize(
    ("projection", "message"),
    [
        (Projection(INPUT, "a", np.full((2, 3), 300)), "from -255 to 255"),
        (Projection(INPUT, "a", np.full((2, 3), 0.5)), "whole numbers"),
        (Projection(INPUT, "a", [[1, -1, 0], [0, 0, 0]]), "must be even"),
        (Projection(INPUT, "a", np.ones((3, 2))), r"shape \(2, 3\)"),
        (Projection(INPUT, "b", AllToAll(1)), "no population 'b'"),
        (Projection("a", "a", AllToAll(1)), "no path"),
    ],
)
def test_what_loihi_would_silently_change_is_refused(projection, message):
    with pytest.raises(SettingError, match=message):
        Circuit(3, 4, [Population("a", 2, Lif(0, 0, 1))], [projection], "a")
