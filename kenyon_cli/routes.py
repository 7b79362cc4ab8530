"""`kenyon learn` and `kenyon recall`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from kenyon_cli.console import progress_bar, say, say_notes
from kenyon_cli.options import (
    CAMERA_HELP,
    Backend,
    Encoder,
    MemoryFile,
    Recording,
    Seed,
    Settings,
    parse_settings,
    reads_recording,
)
from lava_models.base.errors import SettingError
from lava_models.base.files import check_writable


@reads_recording
def learn(
    recording: Recording,
    output: Annotated[Path, Option("--output", "-o", help="The memory file to write.")],
    camera: Annotated[str | None, Option(help=f"Required, unless with --add: {CAMERA_HELP}")] = None,
    model: Annotated[
        str | None,
        Option(
            help="Such as longrange (default), opponent, ardin, ardin-lif, zhu, infomax, perfect, matcher "
            "or matcher-1bit."
        ),
    ] = None,
    backend: Backend = None,
    positions: Annotated[
        str | None, Option(help="CSV, GPX or a bag of positions, or `gnss` for the recording's own.")
    ] = None,
    view_ms: Annotated[float | None, Option(help="The length of a view of events or video. Default: 100.")] = None,
    settings: Settings = None,
    encoder: Encoder = None,
    seed: Seed = 0,
    name: Annotated[str | None, Option(help="The route's name in readings. Default: route1, route2, ...")] = None,
    add: Annotated[
        bool, Option("--add", help="Add the route to the memory that is already in the output file.")
    ] = False,
    *,
    reading: dict[str, Any],
) -> None:
    """Learn a route from one ride."""
    if add and (model or view_ms or settings or seed):
        raise SettingError("with --add, the model, its settings and the seed are those of the memory.")
    if not (add or camera):
        raise SettingError(f"say which camera made the recording, with --camera: {CAMERA_HELP}")
    check_writable(output, recording, positions, camera, encoder)
    import kenyon

    with progress_bar("Learning") as progress:
        if add:
            memory = kenyon.load(output, encoder)
            memory.add(
                recording, name, camera=camera, backend=backend, positions=positions, progress=progress, **reading
            )
        else:
            memory = kenyon.learn(
                recording,
                str(camera),
                model or "longrange",
                backend,
                seed,
                name=name,
                positions=positions,
                encoder=encoder,
                view_ms=view_ms,
                settings=parse_settings(settings),
                progress=progress,
                **reading,
            )
    memory.save(output)
    say_notes()
    route = memory.contents.routes[-1]
    say(f"learned {route.name} from {route.views:,} views: {output}, {output.stat().st_size / 1000:,.0f} kB")


@reads_recording
def recall(
    memory: MemoryFile,
    recording: Recording,
    output: Annotated[Path, Option("--output", "-o", help="The CSV file to write.")],
    backend: Backend = None,
    route: Annotated[str | None, Option(help="Keep to the taught route of this name.")] = None,
    report: Annotated[Path | None, Option(help="Also write the readings as a page of plots.")] = None,
    encoder: Encoder = None,
    *,
    reading: dict[str, Any],
) -> None:
    """Say for each view of a ride whether it is on the route, where, and which way to turn."""
    for target in filter(None, (output, report)):
        check_writable(target, memory, recording, encoder)
    if report and report.resolve() == output.resolve():
        raise SettingError("the report and the readings need a file each.")
    import kenyon

    taught = kenyon.load(memory, encoder)
    with progress_bar("Recalling") as progress:
        readings = taught.recall(recording, backend, route=route, progress=progress, **reading)
    kenyon.write_csv(readings, output)
    if report:
        from eval.reports.recall import recall_report

        recall_report(taught, readings, recording.name).write(report)
    say_notes()
    say(f"{len(readings):,} views, {readings['on_route'].mean():.0%} on a route: {output}")
