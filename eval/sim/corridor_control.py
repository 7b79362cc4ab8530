"""Controllers for the corridor: the paper's, and ours in floats and in fixed point."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np

from encoders.flow.estimators import Bilinear, Normalised, servo
from encoders.flow.fixed_point import FRACTION_BITS, FixedPointFlow, to_pixels
from eval.sim.corridor import RAYS, SPEED_M_S, Controller
from lava_models.runtime.lava_import import lava_installed

HEADING_GAIN = 5.0
CENTRING_RAD_PER_M = 15.0
SERVO_GAIN = 3.0
SMOOTHING_STEPS = 8
"""The robot's own turn leaks into the next estimate. Unsmoothed, the loop chatters on fine texture."""

PoseEstimator = Callable[[np.ndarray, np.ndarray, float], np.ndarray]


def heading_controller(estimator: Bilinear) -> Controller:
    """Eq. 2: turn against the estimated heading."""

    def control(before: np.ndarray, view: np.ndarray) -> tuple[np.ndarray, float]:
        heading = float(estimator.estimate(before, view))
        return np.array([-HEADING_GAIN * heading, SPEED_M_S, 0]), heading

    return control


def centring_controller(estimate: PoseEstimator) -> Controller:
    """Eq. 2, about a heading that leads back to the middle."""
    rotation = 0.0

    def control(before: np.ndarray, view: np.ndarray) -> tuple[np.ndarray, float]:
        nonlocal rotation
        heading, left_m = estimate(before, view, rotation)
        rotation += (-HEADING_GAIN * (heading + CENTRING_RAD_PER_M * left_m) - rotation) / SMOOTHING_STEPS
        return np.array([rotation, SPEED_M_S, 0]), heading

    return control


def snapshot_controller(estimators: list[Bilinear], goal: np.ndarray) -> Controller:
    return lambda before, view: (servo(estimators, view, goal, SERVO_GAIN), 0.0)


@contextmanager
def fixed_point(estimator: Normalised) -> Iterator[tuple[PoseEstimator, str]]:
    """The fixed-point estimator, and where it runs: as a Lava process if Lava is installed."""
    step, runner = FixedPointFlow(estimator).step, None
    if lava_installed():
        from encoders.processes import OpticFlow
        from lava_models.runtime.runner import Runner

        process = OpticFlow(estimator, RAYS)
        lava = runner = Runner(process, [process.pixels_in, process.rotation_in, process.pose_out])

        def step(pixels: np.ndarray, rotation: int) -> np.ndarray:  # type: ignore[misc]
            lava.send(process.pixels_in, pixels)
            lava.send(process.rotation_in, np.array([rotation]))
            return lava.receive(process.pose_out)

    last = None

    def estimate(before: np.ndarray, view: np.ndarray, rotation: float) -> np.ndarray:
        nonlocal last
        if before is not last:  # A new flight.
            step(to_pixels(before), 0)
        last = view
        return step(to_pixels(view), round(rotation * 2**FRACTION_BITS)) / 2**FRACTION_BITS

    try:
        yield estimate, "a Lava process" if runner else "a direct call, as Lava is not installed"
    finally:
        if runner:
            runner.close()
