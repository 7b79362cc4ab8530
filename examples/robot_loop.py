"""A robot's loop on `follow`. The robot is simulated: replace `Robot` with your camera and motors."""

import math

import numpy as np

import kenyon
from eval.sim.ride import OTHER_LIGHT
from eval.sim.scenes import Scene
from eval.sim.sensors import FrameCamera
from eval.sim.track import Track

FRAME_S = 0.1
GAIN = 0.4  # The share of turn_deg to turn by in one step.
STEP_M = 0.5
CREEP_M = 0.2


class Robot:
    def __init__(self, scene: Scene) -> None:
        self.camera = FrameCamera(scene.world, OTHER_LIGHT)
        self.pose = scene.track.pose(along_m=0.0, left_m=0.5)

    def frame(self) -> np.ndarray:
        return self.camera.capture(self.pose)

    def drive(self, left_deg: float, metres: float) -> None:
        east_m, north_m, heading = self.pose
        heading += math.radians(left_deg)
        self.pose = np.array([east_m + metres * math.cos(heading), north_m + metres * math.sin(heading), heading])


scene = Scene.along(Track.winding(200, seed=3), seed=3)
memory = kenyon.learn(scene.ride(sensor="frames"), camera="panorama")
robot = Robot(scene)

with memory.follow() as follower:
    for step in range(600):
        (reading,) = follower.feed(robot.frame(), time_s=FRAME_S * step)
        if reading.at_end:
            break
        # Creep while unsure; a real robot should stop if that lasts.
        robot.drive(GAIN * reading.turn_deg, STEP_M if reading.on_route else CREEP_M)

missed_m = math.dist(robot.pose[:2], scene.track.points_m[-1])
outcome = "ok" if missed_m < 4 else "lost"
print(f"{outcome}: stopped {missed_m:.1f} m from the end of a 200 m route")
