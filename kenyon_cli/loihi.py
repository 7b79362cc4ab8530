"""`kenyon loihi`: plan, export, pack, submit and collect."""

from __future__ import annotations

import json
import shlex
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option, Typer

from kenyon_cli.console import progress_bar, say, say_notes
from kenyon_cli.options import AsJson, MemoryFile, Recording, reads_recording
from lava_models.base.errors import KenyonError, ProcessError
from lava_models.base.files import check_writable

if TYPE_CHECKING:
    from kenyon.loihi.jobs import Results

app = Typer(help="Fit a memory to Loihi, estimate its energy, export it, and run it as a job.", rich_markup_mode=None)
CHIP_HELP = "oheo-gulch, kapoho-point, loihi1, or a TOML file like theirs."
Job = Annotated[Path, Argument(help="A folder from `kenyon loihi pack`.")]
STILL_RUNNING = 3
"""The exit status of `collect` for a job that has not ended."""

POLL_S = 5.0
SHOWN_LOG_LINES = 30


@app.command()
@reads_recording
def plan(
    memory: MemoryFile,
    recording: Recording,
    chip: Annotated[str, Option("--chip", "--profile", help=CHIP_HELP)] = "oheo-gulch",
    cpu_watts: Annotated[
        float | None, Option(help="A busy core's power on the host, where RAPL cannot be read.")
    ] = None,
    as_json: AsJson = False,
    *,
    reading: dict[str, Any],
) -> None:
    """Say whether a memory fits the chip, and estimate the cost of recalling a ride on it."""
    import kenyon
    from kenyon.loihi import planning

    taught = kenyon.load(memory)
    with progress_bar("Counting") as progress:
        facts = planning.plan(taught, taught.views(recording, progress=progress, **reading), chip, cpu_watts)
    if as_json:
        print(json.dumps(facts, indent=2))
    if not facts["fits"]:
        raise KenyonError(f"{facts['model']} does not fit: {facts['problem']}")
    if not as_json:
        print(_plan_in_words(facts))
    say_notes()


def _plan_in_words(plan: dict[str, Any]) -> str:
    size = f"{plan['neurons']:,} neurons, {plan['synapse_bytes'] / 1000:,.0f} kB of synapses"
    lines = [
        f"{plan['model']} fits {plan['profile']}: {plan['cores']} of {plan['cores_available']} cores, {size}.",
        plan["basis"],
        "",
        *_layer_table(plan["layers"]),
        "",
        *(f"{label:14}{figures}" for label, figures in _totals(plan).items()),
        *(f"note: {note}" for note in plan["notes"]),
    ]
    return "\n".join(lines)


def _layer_table(layers: dict[str, dict[str, Any]]) -> list[str]:
    rows = [f"{'per view and heading':22}{'cores':>6}{'synaptic ops':>14}{'neuron updates':>16}{'uJ':>9}"]
    for name, layer in layers.items():
        operations = f"{layer['synaptic_ops']:>14,.0f}{layer['neuron_updates']:>16,.0f}"
        rows.append(f"{name:22}{layer['cores']:>6}{operations}{1e6 * layer['dynamic_energy_j']:>9.3f}")
    return rows


def _totals(plan: dict[str, Any]) -> dict[str, str]:
    low_j, high_j = plan["dynamic_energy_range_j_per_view"]
    heading = f"{1e6 * plan['dynamic_energy_j_per_view']:.3g} uJ dynamic ({1e6 * low_j:.3g} to {1e6 * high_j:.3g})"
    static = f"{1e6 * plan['static_energy_j_per_scan']:,.0f} uJ per scan in real time"
    host = plan["host"]
    host_energy = f"{1e6 * host['energy_j_per_scan']:,.0f} uJ per scan at {host['watts']:.3g} W ({host['basis']})"
    stages = ", ".join(f"{stage} {1e6 * seconds:,.0f} us" for stage, seconds in host["cpu_s_per_scan"].items())
    km_j = plan["energy_j_per_km"]
    shares = ", ".join(f"{km_j[part]:.3g} {part}" for part in ("dynamic", "static", "host"))
    return {
        "one heading": f"{heading}, in {1e6 * plan['latency_s_per_view']:,.0f} us",
        "full scan": f"{1e6 * plan['dynamic_energy_j_per_scan']:,.1f} uJ dynamic, for {plan['headings']} headings",
        "static": f"{static}, at {plan['static_power_w']:g} W",
        "host": f"{host_energy}: {stages}",
        "per km": f"{km_j['total']:.3g} J: {shares} ({plan['views_per_km']:,.0f} views, {plan['views_per_km_basis']})",
    }


@app.command()
def export(
    memory: MemoryFile,
    output: Annotated[Path, Option("--output", "-o", help="The file to write.")],
    kind: Annotated[
        str | None, Option("--format", help="netx or nir. Default: nir for a name in .nir, else netx.")
    ] = None,
) -> None:
    """Write the taught network for lava-dl's netx, or as a NIR graph."""
    check_writable(output, memory)
    import kenyon
    from hw_configs import export as exports

    if not kind:
        kind = "nir" if output.suffix.lower() == ".nir" else "netx"
    advice = exports.export(kenyon.load(memory).contents.circuit, output, kind)
    say(f"wrote {output}. {advice}")


@app.command()
@reads_recording
def pack(
    memory: MemoryFile,
    recording: Recording,
    output: Annotated[Path, Option("--output", "-o", help="A new folder for the job.")],
    chip: Annotated[str, Option(help=CHIP_HELP)] = "oheo-gulch",
    profile: Annotated[
        bool, Option("--profile", help="Also measure power and time, with no traffic to the host.")
    ] = False,
    *,
    reading: dict[str, Any],
) -> None:
    """Make a job that recalls a ride: the network, its input, the expected output and a runner."""
    import kenyon
    from kenyon.loihi import jobs

    taught = kenyon.load(memory)
    with progress_bar("Packing") as progress:
        jobs.pack(taught, taught.views(recording, progress=progress, **reading), output, chip, profile)
    say_notes()
    say(f"wrote {output}. Next: kenyon loihi submit {shlex.quote(str(output))} --host HOST")


@app.command()
def submit(
    job: Job,
    host: Annotated[str, Option(help="The machine to run on, as you would name it to ssh.")],
    python: Annotated[str, Option(help="The far side's Python, with Lava.")] = "python3",
    directory: Annotated[str, Option("--remote-dir", help="Where jobs go on the far side.")] = "kenyon-jobs",
    ssh_config: Annotated[Path | None, Option(help="An ssh config file, in place of your usual one.")] = None,
    partition: Annotated[str | None, Option(help="The SLURM partition, such as oheogulch or kp.")] = None,
    board: Annotated[str | None, Option(help="One board, by name.")] = None,
    time_limit_s: Annotated[float, Option("--time-limit", help="Seconds after which the job is stopped.")] = 3600,
    simulate: Annotated[bool, Option("--simulate", help="Run in Lava's simulator on the far side's CPU.")] = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Print the command, and run nothing.")] = False,
) -> None:
    """Copy a job to another machine and start it. It runs on if the connection drops."""
    from hw_configs.jobs import remote

    command = remote.submit(
        job,
        host,
        python=python,
        directory=directory,
        ssh_config=ssh_config,
        partition=partition,
        board=board,
        simulate=simulate,
        time_limit_s=time_limit_s,
        dry_run=dry_run,
    )
    if dry_run:
        print(shlex.join(command))
        say("(the job would go to its standard input)")
    else:
        say(f"started. Next: kenyon loihi collect {shlex.quote(str(job))}")


@app.command()
def collect(
    job: Job,
    output: Annotated[
        Path | None, Option("--output", "-o", help="The CSV file to write. Default: in the job's folder.")
    ] = None,
    wait: Annotated[bool, Option("--wait", help="Wait until the job has ended.")] = False,
) -> None:
    """Show a job's state and log, and fetch its readings. The exit status is 3 while it runs."""
    from hw_configs.jobs import remote

    state, log = remote.fetch(job)
    while wait and state == "running":
        time.sleep(POLL_S)
        state, log = remote.fetch(job)
    for line in log.splitlines()[-SHOWN_LOG_LINES:]:
        say(f"  | {line}")
    print(f"state: {state}")
    if state == "running":
        raise Exit(STILL_RUNNING)
    if state != "done":
        error = KenyonError if state == "not started" else ProcessError
        raise error(f"the job has no results: its state is '{state}'.")
    import kenyon
    from kenyon.loihi import jobs

    output = output or job / "readings.csv"
    check_writable(output, *(file for file in job.iterdir() if file.name != "readings.csv"))
    results = jobs.results(job)
    kenyon.write_csv(results.readings, output)
    _print_results(results)
    print(f"readings: {output}")
    if results.differing:
        raise ProcessError("the job's spikes differ from the expected ones.")


def _print_results(results: Results) -> None:
    from kenyon.loihi.planning import CONSTANTS

    print("ran on:", "Loihi" if results.on_chip else "Lava's simulator, on a CPU")
    agreeing = results.presentations - results.differing
    print(f"spikes: {agreeing:,} of {results.presentations:,} responses are as expected")
    print(f"dynamic energy per view and heading: {1e6 * results.estimated_energy_j_per_view.mid:.3g} uJ ({CONSTANTS})")
    if measured := results.measured:
        energy_uj = 1e6 * measured["dynamic_energy_j_per_view"]
        step_us = 1e6 * measured["step_s"]
        print(f"measured: {energy_uj:.3g} uJ, {step_us:.3g} us per step, {measured['static_w']:.3g} W static")
