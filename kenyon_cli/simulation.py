"""`kenyon demo` and `kenyon simulate`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

from typer import Option

from eval.options.worlds import CAMERA_HELP, SECOND_SKY_HELP, WORLD_HELP
from kenyon_cli.console import progress_bar, say, say_notes
from kenyon_cli.options import Backend, Seed
from lava_models.base.errors import SettingError
from lava_models.base.files import check_writable

RANDOM_TRACK_M = 300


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
    length_m: Annotated[
        float | None,
        Option(
            "--length-m",
            "--length",
            help=f"The length of a random track (default: {RANDOM_TRACK_M}), or how far to ride in a mesh.",
        ),
    ] = None,
    track: Annotated[Path | None, Option(help="Ride this track instead: GPX, KML, KMZ or CSV.")] = None,
    track_index: Annotated[int, Option(help="Which track of that file.")] = 0,
    second: Annotated[
        bool, Option("--second", help="A second ride: other speeds, stops, offset, light, tilt and noise.")
    ] = False,
    detour: Annotated[bool, Option("--detour", help="A second ride that also leaves the route for a while.")] = False,
    frames: Annotated[
        bool, Option("--frames", help="Frames (usual camera: panorama), not events (navdataset).")
    ] = False,
    sky: Annotated[Path | None, Option(help="A 360 degree photograph to take the sky from.")] = None,
    world: Annotated[Path | None, Option(help=WORLD_HELP)] = None,
    second_sky: Annotated[Path | None, Option(help=SECOND_SKY_HELP)] = None,
    camera: Annotated[str | None, Option(help=CAMERA_HELP)] = None,
    seed: Seed = 0,
) -> None:
    """Simulate a ride with GNSS. Rides with the same track and seed are in the same world."""
    check_writable(output, track, sky, world, second_sky)
    if world and (detour or track_index):
        raise SettingError("--detour and --track-index do not go with --world: a mesh has only its one road.")
    if second_sky and not world:
        raise SettingError("--second-sky has no effect without --world.")
    from encoders.writers import write_recording
    from eval.sim.mesh.scenes import Site, one_mesh
    from eval.sim.ride import FIRST_RIDE
    from eval.sim.scenes import AnyScene, Scene, choose_track, second_ride
    from eval.sim.track import Track

    scene: AnyScene
    if world:
        scene = Site.of(one_mesh(world), track, sky, second_sky, length_m).scene()
    else:
        random_m = RANDOM_TRACK_M if length_m is None else length_m
        line = choose_track(track, track_index) if track else Track.winding(random_m, seed)
        # The detour is kept free on every ride, so that all of them are in the same world.
        scene = Scene.along(line, seed, sky, detour=True)
    conditions = second_ride(detour) if second or detour else FIRST_RIDE
    recording = scene.ride(conditions, "frames" if frames else "events", camera)
    with progress_bar("Simulating") as progress:
        write_recording(recording, output, progress=progress)
    camera = camera or ("panorama" if frames else "navdataset")
    say(f"wrote {output}: {scene.track.length_m:,.0f} m in {recording.ride.time_s[-1]:,.0f} s, for --camera {camera}")
