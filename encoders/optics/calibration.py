"""Calibrates a mirror camera from a picture of a recording: the camera, its file, and a picture to check it by."""

from __future__ import annotations

import math
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from encoders.optics.camera import Camera, Mirror
from encoders.optics.pictures import to_image
from encoders.optics.pooling import FramePooler, area_resize
from encoders.optics.ring import find_ring
from lava_models.base.files import replacing

WORKING_SIDE = 400
"""A larger picture is shrunk to at most this, by a whole factor, which bounds the time of the search."""

RING_COLOUR = "#ff7f0e"
AHEAD_COLOUR = "#00c0ff"
PANORAMA_COLUMNS = 720
PANORAMA_ROWS = 120

# A template, as TOML writers drop comments, and these tell the user what is left to check.
CAMERA_FILE = """\
kind = "mirror"
size = {size}

[mirror]
centre = {centre}
inner_radius = {mirror.inner_radius}
outer_radius = {mirror.outer_radius}
# These three cannot be found from a picture. Check them against the unwrapped view.
ahead_deg = {mirror.ahead_deg}  # where straight ahead is, clockwise from up in the image
clockwise = {clockwise}  # whether clockwise in the image is to the right in the world
outer_is_top = {outer_is_top}
"""


def find_mirror(picture: np.ndarray, events: bool, name: str, ahead_deg: float = 0.0) -> Camera:
    """`picture` is events per pixel, or a mean frame. Which way is ahead cannot be seen in it."""
    height, width = picture.shape
    scale = max(math.ceil(max(height, width) / WORKING_SIDE), 1)
    rows = max(height // scale, 1)
    columns = max(width // scale, 1)
    whole_blocks = np.maximum(picture[: rows * scale, : columns * scale], 0).astype(np.float32)
    centre, inner, outer = find_ring(area_resize(whole_blocks, (columns, rows)), events, name)
    x, y = (centre + 0.5) * scale - 0.5
    mirror = Mirror((round(x, 1), round(y, 1)), round(inner * scale, 1), round(outer * scale, 1), ahead_deg)
    return Camera("mirror", size=(width, height), mirror=mirror)


def check_picture(picture: np.ndarray, camera: Camera) -> Image.Image:
    """The ring drawn on the picture, with a line straight ahead, above the unwrapped panorama."""
    assert camera.mirror
    sensor = to_image(picture).convert("RGB")
    _draw_ring(sensor, camera.mirror, zoom=sensor.width / picture.shape[1])
    unwrapped = FramePooler(camera, PANORAMA_COLUMNS, PANORAMA_ROWS, "the picture").pool(picture)
    panorama = to_image(unwrapped).resize((sensor.width, sensor.width * PANORAMA_ROWS // PANORAMA_COLUMNS))
    page = Image.new("RGB", (sensor.width, sensor.height + panorama.height))
    page.paste(sensor)
    page.paste(panorama, (0, sensor.height))
    return page


def write_camera(camera: Camera, path: Path) -> None:
    mirror = camera.mirror
    assert mirror and camera.size
    text = CAMERA_FILE.format(
        size=list(camera.size),
        centre=[float(coordinate) for coordinate in mirror.centre],
        mirror=mirror,
        clockwise=str(mirror.clockwise).lower(),
        outer_is_top=str(mirror.outer_is_top).lower(),
    )
    with replacing(path) as partial:
        partial.write_text(text, encoding="utf-8")


def _draw_ring(image: Image.Image, mirror: Mirror, zoom: float) -> None:
    draw = ImageDraw.Draw(image)
    x, y = zoom * (np.array(mirror.centre) + 0.5)
    inner = zoom * mirror.inner_radius
    outer = zoom * mirror.outer_radius
    for radius in (inner, outer):
        draw.ellipse((x - radius, y - radius, x + radius, y + radius), outline=RING_COLOUR, width=2)
    ahead_rad = np.radians(mirror.ahead_deg)
    draw.line((x, y, x + outer * np.sin(ahead_rad), y - outer * np.cos(ahead_rad)), fill=AHEAD_COLOUR, width=2)
