"""Controllers for the corridor: the paper's, and ours in floats and in fixed point."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager

import numpy as np

from encoders.flow.estimators import Bilinear, Normalised, servo
from encoders.flow.fixed_point import FRACTION_BITS, FixedPointFlow, to_pixels
from eval.sim.corridor import RAYS, Controller, cruise
from lava_models.runtime.lava_import import lava_installed

HEADING_GAIN = 5.0
"""Rotation in rad/s for each radian of heading."""
CENTRING_RAD_PER_M = 15.0
"""The heading back to the middle for each metre away from it."""
SERVO_GAIN = 3.0
SMOOTHING_STEPS = 8
"""The robot's own turn leaks into the next estimate. Unsmoothed, the loop chatters on fine texture."""

PoseEstimator = Callable[[np.ndarray, np.ndarray, float], np.ndarray]
"""From the last view, this one and the rotation between them, to the heading and the metres left of the middle."""
IntegerStep = Callable[[np.ndarray, int], np.ndarray]
"""As `FixedPointFlow.step`, which keeps the last view itself."""


def heading_controller(estimator: Bilinear) -> Controller:
    """Eq. 2: turn against the estimated heading."""

    def control(before: np.ndarray, view: np.ndarray) -> tuple[np.ndarray, float]:
        heading = float(estimator.estimate(before, view))
        return cruise(-HEADING_GAIN * heading), heading

    return control


def centring_controller(estimate: PoseEstimator) -> Controller:
    """Eq. 2, about a heading that leads back to the middle."""
    rotation = 0.0

    def control(before: np.ndarray, view: np.ndarray) -> tuple[np.ndarray, float]:
        nonlocal rotation
        heading, left_m = estimate(before, view, rotation)
        wanted = -HEADING_GAIN * (heading + CENTRING_RAD_PER_M * left_m)
        rotation += (wanted - rotation) / SMOOTHING_STEPS
        return cruise(rotation), heading

    return control


def snapshot_controller(estimators: list[Bilinear], goal: np.ndarray) -> Controller:
    """Moves to where the view is `goal`. It does not estimate the heading."""

    def control(before: np.ndarray, view: np.ndarray) -> tuple[np.ndarray, float]:
        return servo(estimators, view, goal, SERVO_GAIN), 0.0

    return control


@contextmanager
def fixed_point(estimator: Normalised) -> Iterator[tuple[PoseEstimator, str]]:
    """The fixed-point estimator, and where it runs: as a Lava process if Lava is installed."""
    if lava_installed():
        with _lava_process(estimator) as step:
            yield _in_floats(step), "a Lava process"
    else:
        yield _in_floats(FixedPointFlow(estimator).step), "a direct call, as Lava is not installed"


@contextmanager
def _lava_process(estimator: Normalised) -> Iterator[IntegerStep]:
    from encoders.processes import OpticFlow
    from lava_models.runtime.runner import Runner

    process = OpticFlow(estimator, RAYS)
    with closing(Runner(process, [process.pixels_in, process.rotation_in, process.pose_out])) as runner:

        def step(pixels: np.ndarray, rotation: int) -> np.ndarray:
            runner.send(process.pixels_in, pixels)
            runner.send(process.rotation_in, np.array([rotation]))
            return runner.receive(process.pose_out)

        yield step


def _in_floats(step: IntegerStep) -> PoseEstimator:
    last_view = None

    def estimate(before: np.ndarray, view: np.ndarray, rotation: float) -> np.ndarray:
        nonlocal last_view
        if before is not last_view:  # A new flight.
            step(to_pixels(before), 0)
        last_view = view
        return step(to_pixels(view), round(rotation * 2**FRACTION_BITS)) / 2**FRACTION_BITS

    return estimate
