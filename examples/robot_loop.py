"""A robot's loop on `follow`. The robot is simulated: replace `Robot` with your camera and motors."""

import math

import numpy as np

import kenyon
from eval.sim.ride import OTHER_LIGHT
from eval.sim.scenes import Scene
from eval.sim.sensors import FrameCamera
from eval.sim.track import Track


class Robot:
    def __init__(self, scene: Scene) -> None:
        self.camera = FrameCamera(scene.world, OTHER_LIGHT)
        self.pose = scene.track.pose(0.0, 0.5)

    def frame(self) -> np.ndarray:
        return self.camera.capture(self.pose)

    def drive(self, left_deg: float, metres: float) -> None:
        self.pose[2] += math.radians(left_deg)
        self.pose[:2] += metres * math.cos(self.pose[2]), metres * math.sin(self.pose[2])


scene = Scene.along(Track.winding(200, seed=3), seed=3)
memory = kenyon.learn(scene.ride(sensor="frames"), camera="panorama")
robot = Robot(scene)

with memory.follow() as follower:
    for step in range(600):
        (reading,) = follower.feed(robot.frame(), time_s=0.1 * step)
        if reading.at_end:
            break
        # Creep while unsure; a real robot should stop if that lasts.
        robot.drive(0.4 * reading.turn_deg, 0.5 if reading.on_route else 0.2)

missed_m = math.dist(robot.pose[:2], scene.track.points_m[-1])
print(f"{'ok' if missed_m < 4 else 'lost'}: stopped {missed_m:.1f} m from the end of a 200 m route")
