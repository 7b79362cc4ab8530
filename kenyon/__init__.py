"""Insect-style route memory: ride a route once, then know where you are and which way to turn."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import Any

import numpy as np

from encoders.camera import Camera, Mirror
from encoders.events import EVENT
from kenyon.follower import Follower
from kenyon.memory import Memory, learn, load
from kenyon.readings import READING, write_csv
from lava_models.errors import KenyonError
from lava_models.lava_import import import_lava
