"""Finds a mirror's ring in a picture of a recording."""

from __future__ import annotations

from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw
from scipy.ndimage import gaussian_filter, gaussian_filter1d, map_coordinates
from scipy.optimize import minimize

from encoders.optics.camera import Camera, Mirror
from encoders.optics.pictures import to_image
from encoders.optics.pooling import FramePooler, area_resize
from lava_models.base.errors import RecordingError
from lava_models.base.files import replacing

WORKING_SIDE, ANGLES = 400, 180
LEAST_ROUNDNESS = 0.7


def find_mirror(picture: np.ndarray, events: bool, name: str, ahead_deg: float = 0.0) -> Camera:
    """`picture` is events per pixel, or a mean frame. Which way is ahead cannot be seen in it."""
    height, width = picture.shape
    scale = max(-(-max(picture.shape) // WORKING_SIDE), 1)
    levels = np.maximum(picture, 0)[: height // scale * scale, : width // scale * scale]
    levels = area_resize(levels.astype(np.float32), (max(width // scale, 1), max(height // scale, 1)))
    image = np.log(levels + 0.03 * levels.mean() + 1e-9)
    if min(image.shape) < 24 or np.ptp(image) < 1e-3:
        raise RecordingError(f"{name} is too small or too blank to show a mirror's ring.")
    centre = _centre(image)
    inner, outer = _radii(image, levels, centre, events, name)
    x, y = (centre + 0.5) * scale - 0.5
    return Camera(
        "mirror",
        size=(width, height),
        mirror=Mirror((round(x, 1), round(y, 1)), round(inner * scale, 1), round(outer * scale, 1), ahead_deg),
    )


def _polar(image: np.ndarray, centre: np.ndarray, radii: np.ndarray, angles: int = ANGLES) -> np.ndarray:
    """(radii, angles); NaN off the image."""
    angle = np.arange(angles) * 2 * np.pi / angles
    where = [centre[1] + radii[:, None] * np.sin(angle), centre[0] + radii[:, None] * np.cos(angle)]
    return map_coordinates(image, where, order=1, cval=np.nan)


def _centre(image: np.ndarray) -> np.ndarray:
    """The point around which edges line up best: roughly on a blurred image, then ever more finely."""

    def misfit(centre: np.ndarray, blurred: np.ndarray, step: float, angles: int) -> float:
        radii = np.arange(step, 0.6 * min(image.shape), step)
        slopes = np.nan_to_num(np.diff(_polar(blurred, centre, radii, angles), axis=0))
        return -float(radii[1:] @ slopes.mean(axis=1) ** 2)

    coarse = min(image.shape) / 40
    blurred = gaussian_filter(image, coarse)
    grid = np.stack(
        np.meshgrid(*(np.arange(0.15 * side, 0.85 * side, 1.5 * coarse) for side in image.shape[::-1])), axis=-1
    ).reshape(-1, 2)
    centre = min(grid, key=lambda point: misfit(point, blurred, coarse, 48))
    for blur in (coarse, coarse / 2, 0.8):
        simplex = centre + blur * np.array([[0, 0], [1, 0], [0, 1]])
        fit = gaussian_filter(image, blur), min(blur, 1.0), ANGLES
        centre = minimize(misfit, centre, fit, "Nelder-Mead", options={"initial_simplex": simplex, "xatol": 0.02}).x
    return centre


def _radii(image: np.ndarray, levels: np.ndarray, centre: np.ndarray, events: bool, name: str) -> tuple[float, float]:
    """The widest band that shows a scene, with each rim moved to the sharpest edge near it."""
    step = 0.25
    radii = np.arange(2, 0.75 * min(image.shape), step)
    rings = _polar(image, centre, radii)
    seen = np.isfinite(rings).mean(axis=1) > 0.5
    radii, rings = radii[seen], rings[seen]
    light = _polar(levels, centre, radii)
    mean = np.log(np.nanmean(light, axis=1) + 0.01 * levels.mean()) if events else np.nanmean(rings, axis=1)
    # A scene has events in it; in a frame, it is bright and differs from one direction to another.
    scene = mean if events else np.log(np.nanstd(light, axis=1) + 0.02 * levels.std() + 1e-9) + mean / 2
    low, high = np.quantile(scene, (0.1, 0.95))
    inside = gaussian_filter1d(scene, 1 / step) > low + (0.2 if events else 0.35) * (high - low)
    bands = np.flatnonzero(np.diff(inside, prepend=False, append=False)).reshape(-1, 2)
    slope, reach = gaussian_filter1d(mean, 0.7 / step, order=1), round(3 / step)
    if len(bands):
        rims = []
        for rim, rising in zip(
            bands[np.argmax(np.diff(radii[np.minimum(bands, len(radii) - 1)] ** 2))], (1, -1), strict=True
        ):
            near = np.arange(max(rim - reach, 0), min(rim + reach, len(radii)))
            rims.append(int(near[np.argmax(rising * slope[near])]))
        # The outer rim is a circle: in most directions it is brighter, or busier, just inside.
        within, beyond = rings[max(rims[1] - 4 * reach, rims[0]) : rims[1]], rings[rims[1] + reach // 2 :][: 4 * reach]
        if radii[rims[1]] - radii[rims[0]] >= 4 and len(beyond):
            across = np.nan_to_num(within).mean(axis=0) - np.nan_to_num(beyond).mean(axis=0)
            if np.mean(across > 0.05) < LEAST_ROUNDNESS:
                raise RecordingError(f"{name} shows no mirror's ring with a round rim.")
            return float(radii[rims[0]]), float(radii[rims[1]])
    raise RecordingError(f"{name} shows no mirror's ring. For events, record some seconds of motion.")


def check_picture(picture: np.ndarray, camera: Camera) -> Image.Image:
    """The ring drawn on the picture, with a line straight ahead, above the unwrapped panorama."""
    assert camera.mirror
    mirror, top = camera.mirror, to_image(picture).convert("RGB")
    zoom, draw = top.width / picture.shape[1], ImageDraw.Draw(top)
    x, y = (zoom * (c + 0.5) for c in mirror.centre)
    for radius in (zoom * mirror.inner_radius, zoom * mirror.outer_radius):
        draw.ellipse((x - radius, y - radius, x + radius, y + radius), outline="#ff7f0e", width=2)
    ahead = np.radians(mirror.ahead_deg)
    draw.line((x, y, x + radius * np.sin(ahead), y - radius * np.cos(ahead)), fill="#00c0ff", width=2)
    panorama = to_image(FramePooler(camera, 720, 120, "the picture").pool(picture)).resize((top.width, top.width // 6))
    page = Image.new("RGB", (top.width, top.height + panorama.height))
    page.paste(top)
    page.paste(panorama, (0, top.height))
    return page


def write_camera(camera: Camera, path: Path) -> None:
    assert camera.mirror and camera.size
    mirror = camera.mirror
    with replacing(path) as partial:
        partial.write_text(
            f'kind = "mirror"\nsize = {list(camera.size)}\n\n[mirror]\ncentre = {[float(c) for c in mirror.centre]}\n'
            f"inner_radius = {mirror.inner_radius}\nouter_radius = {mirror.outer_radius}\n"
            "# These three cannot be found from a picture. Check them against the unwrapped view.\n"
            f"ahead_deg = {mirror.ahead_deg}  # where straight ahead is, clockwise from up in the image\n"
            f"clockwise = {str(mirror.clockwise).lower()}  # whether clockwise in the image is to the right in the "
            "world\n"
            f"outer_is_top = {str(mirror.outer_is_top).lower()}\n",
            encoding="utf-8",
        )
