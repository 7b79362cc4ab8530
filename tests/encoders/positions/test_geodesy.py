import numpy as np
import pytest

from encoders.positions.geodesy import to_degrees, to_metres


@pytest.mark.parametrize(("lat", "degree_m"), [(0, (111_319.5, 110_574.3)), (60, (55_800.0, 111_412.3))])
def test_the_length_of_a_degree_on_wgs_84(lat, degree_m):
    east_m, north_m = degree_m
    points_m = to_metres(np.array([lat + 0.002]), np.array([-179.9995]), (lat, 179.9995))
    np.testing.assert_allclose(points_m, [[0.001 * east_m, 0.002 * north_m]], rtol=1e-6)


def test_degrees_are_the_inverse_of_metres():
    points_m = np.array([[300.0, -40], [0, 7]])
    np.testing.assert_allclose(to_metres(*to_degrees(points_m, (52, 4)), (52, 4)), points_m, atol=1e-6)
