"""`kenyon eval` and `kenyon bench`."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from kenyon_cli.console import progress_bar, say
from kenyon_cli.options import CAMERA_HELP, Seed, Settings, parse_settings, reads_recording
from lava_models.base.errors import ProcessError, SettingError

Out = Annotated[Path, Option("--out", help="The folder for results.json, report.html, tables and plots.")]


@reads_recording
def evaluate(
    protocol: Annotated[
        str, Argument(help="capacity, parity, places, seville, inputs, follow, energy, compass, corridor or sweep.")
    ],
    out: Out,
    file: Annotated[Path | None, Argument(help="For sweep: its TOML file.")] = None,
    data: Annotated[Path | None, Option(help="The folder with seville/, brisbane/ and the other public sets.")] = None,
    teach: Annotated[Path | None, Option(help="Your own ride to teach.")] = None,
    repeat: Annotated[Path | None, Option(help="Your own second ride.")] = None,
    camera: Annotated[str | None, Option(help=CAMERA_HELP)] = None,
    other: Annotated[list[Path] | None, Option(help="For capacity: a ride elsewhere, to splice in.")] = None,
    video: Annotated[
        Path | None, Option(help="For capacity: forward video beside the taught events; see --offset.")
    ] = None,
    other_video: Annotated[list[Path] | None, Option(help="For capacity: video of a ride elsewhere.")] = None,
    ground_truth: Annotated[
        Path | None, Option(help="A .npy matrix, with a row for each view of the second ride.")
    ] = None,
    teach_positions: Annotated[Path | None, Option(help="Positions of the taught ride.")] = None,
    repeat_positions: Annotated[Path | None, Option(help="Positions of the second ride.")] = None,
    tolerance_m: Annotated[float | None, Option(help="Positions this close are the same place.")] = None,
    model: Annotated[list[str] | None, Option(help="A model to test; give it again for more.")] = None,
    settings: Settings = None,
    backend: Annotated[
        str | None, Option(help="Where the spiking models run. Default: direct; lava for parity.")
    ] = None,
    seed: Seed = 0,
    seeds: Annotated[int | None, Option(help="How many seeds.")] = None,
    length_m: Annotated[float | None, Option(help="The length of a simulated route.")] = None,
    routes: Annotated[int | None, Option(help="For seville and follow: only so many routes.")] = None,
    track: Annotated[Path | None, Option(help="Simulate along the tracks of this GPX, KML, KMZ or CSV file.")] = None,
    sky: Annotated[Path | None, Option(help="A 360 degree photograph for the simulated sky.")] = None,
    sensor: Annotated[str | None, Option(help="Simulate only frames, or only events.")] = None,
    cpu_watts: Annotated[
        float | None, Option(help="For energy: a busy core's power, where RAPL cannot be read.")
    ] = None,
    profile: Annotated[str, Option(help="For energy: a chip's profile, by name or as a TOML file.")] = "oheo-gulch",
    encoder: Annotated[
        Path | None, Option(help="A trained autoencoder to feed the models; compass then trains none.")
    ] = None,
    test_texture: Annotated[Path | None, Option(help="For corridor: an image for the unseen walls.")] = None,
    scheduler: Annotated[str | None, Option(help="For sweep: the address of a Dask scheduler.")] = None,
    *,
    reading: dict[str, Any],
) -> None:
    """Run a protocol on the public sets, on your own rides, or in simulation."""
    options = {name: value for name, value in locals().items() if name not in _NOT_SETUP}
    if (protocol == "sweep") != (file is not None) or (scheduler and not file):
        raise SettingError("a TOML file and --scheduler go with the protocol sweep, and it needs the file.")
    with progress_bar(protocol) as progress:
        if file:
            from eval.sweep import sweep

            results = sweep(file, out, scheduler, progress)
        else:
            from eval import harness

            offset_s = reading.pop("offset_s", 0.0) if video or protocol == "capacity" else 0.0
            results = harness.evaluate(
                protocol,
                out,
                **options,
                others=other or (),
                other_videos=other_video or (),
                offset_s=offset_s,
                models=[name for names in model or () for name in names.split(",")],
                settings=parse_settings(settings),
                progress=progress,
            )
    print(json.dumps(results["headline"], indent=2))
    say(f"wrote {out / 'results.json'} and {out / 'report.html'}")
    if results["headline"].get("failed"):
        raise ProcessError(
            f"{results['headline']['failed']} cells failed; the report lists them. Run again to retry those."
        )


def bench(
    out: Annotated[Path, Option(help="The folder for results.json, report.html and tables.")] = Path("out/bench"),
    only: Annotated[
        list[str] | None, Option(help="Run only this part: peers, live, readers, models or commands.")
    ] = None,
    scale: Annotated[float, Option(min=0.001, max=100, help="Multiply every size by this.")] = 1.0,
) -> None:
    """Time Kenyon beside its peers, and every reader, model and command at two sizes."""
    from eval.bench import run_bench

    with progress_bar("Timing") as progress:
        results = run_bench(out, only or (), scale, progress)
    print(json.dumps(results["headline"], indent=2))
    say(f"wrote {out / 'results.json'} and {out / 'report.html'}")


_NOT_SETUP = ("protocol", "out", "file", "other", "other_video", "model", "settings", "scheduler")
