"""`kenyon demo` and `kenyon simulate`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

from typer import Option

from kenyon_cli.console import progress_bar, say, say_notes
from kenyon_cli.options import Backend, Seed
from lava_models.base.files import check_writable


def demo(
    out: Annotated[Path, Option(help="The folder for the report, the rides and the memory.")] = Path("out/demo"),
    backend: Backend = None,
    seed: Seed = 0,
) -> None:
    """Simulate two rides, learn the first, recall it on the second, and write a report."""
    page = out / "report.html"
    check_writable(page)
    from eval.demo.report import demo_report
    from eval.demo.run import run_demo

    report = demo_report(run_demo(out, backend, seed, say), out)
    report.write(page)
    say_notes()
    for value, label in report.tiles:
        print(f"{value:>7} {label}")
    print(f"Open {page}")


def simulate(
    output: Annotated[Path, Option("--output", "-o", help="The recording to write: .bag, .h5, .txt or .csv.")],
    length_m: Annotated[float, Option("--length-m", "--length", help="The length of a random track.")] = 300,
    track: Annotated[Path | None, Option(help="Ride this track instead: GPX, KML, KMZ or CSV.")] = None,
    track_index: Annotated[int, Option(help="Which track of that file.")] = 0,
    second: Annotated[
        bool, Option("--second", help="A second ride: other speeds, stops, offset, light, tilt and noise.")
    ] = False,
    detour: Annotated[bool, Option("--detour", help="A second ride that also leaves the route for a while.")] = False,
    frames: Annotated[
        bool, Option("--frames", help="Panoramic frames (camera: panorama), not events (camera: navdataset).")
    ] = False,
    sky: Annotated[Path | None, Option(help="A 360 degree photograph to take the sky from.")] = None,
    seed: Seed = 0,
) -> None:
    """Simulate a ride with GNSS. Rides with the same track and seed are in the same world."""
    check_writable(output, track, sky)
    from encoders.writers import write_recording
    from eval.sim.ride import FIRST_RIDE
    from eval.sim.scenes import Scene, choose_track, second_ride
    from eval.sim.track import Track

    line = choose_track(track, track_index) if track else Track.winding(length_m, seed)
    conditions = second_ride(detour) if second or detour else FIRST_RIDE
    # The detour is kept free on every ride, so that all of them are in the same world.
    scene = Scene.along(line, seed, sky, detour=True)
    recording = scene.ride(conditions, "frames" if frames else "events")
    with progress_bar("Simulating") as progress:
        write_recording(recording, output, progress=progress)
    camera = "panorama" if frames else "navdataset"
    say(f"wrote {output}: {line.length_m:,.0f} m in {recording.ride.time_s[-1]:,.0f} s, for --camera {camera}")
