"""The results and the page of `kenyon eval follow`."""

from __future__ import annotations

from matplotlib.figure import Figure

from eval.protocols.follow import FollowResults, Ride, Total, totals
from eval.reports.animation import animate_ride
from eval.reports.page import BLUE, Report, new_figure
from eval.reports.tables import Row, measured, nested
from eval.reports.write_up import WriteUp
from eval.sim import closed_loop as loop
from eval.sim.maps import draw_map
from eval.sim.scenes import AnyScene

KEYS = ("sensor", "model")
RESETS_APART_M = 6
RIGHT = "on route, right"
WRONG = "on route, wrong"


def write_up(results: FollowResults) -> WriteUp:
    summary = [_total_row(total) for total in results.totals]
    rides = [_ride_row(ride) for ride in results.rides]
    worlds = _world_rows(results.rides)
    headline = {
        "resets_per_km": nested(summary, KEYS, "resets per km"),
        "mean_error_m": nested(summary, KEYS, "mean error (m)"),
        "kb_per_km": nested(summary, KEYS, "kB per km"),
        "on_route_right": nested(summary, KEYS, RIGHT),
        "on_route_wrong": nested(summary, KEYS, WRONG),
        "placed_again": nested(summary, KEYS, "placed again"),
    }
    tables = {"models": summary, "rides": rides}
    if worlds:
        tables["worlds"] = worlds
    return WriteUp(headline, _page(results, summary, worlds, rides), results.seeds, tables)


def _world_rows(rides: list[Ride]) -> list[Row]:
    """The totals in each mesh."""
    meshes = {ride.track: ride.world for ride in rides if ride.world}
    rows = []
    for track, name in sorted(meshes.items()):
        its_rides = [ride for ride in rides if ride.track == track]
        rows += [{"world": name, **_total_row(total)} for total in totals(its_rides)]
    return rows


def _total_row(total: Total) -> Row:
    return measured(
        {
            "model": total.model,
            "sensor": total.sensor,
            "km": total.km,
            "resets": total.resets,
            "resets per km": total.resets_per_km,
            "mean error (m)": total.mean_error_m,
            "error sd over rides": total.error_sd_m,
            "kB per km": total.kb_per_km,
            RIGHT: total.right_share,
            WRONG: total.wrong_share,
            "synaptic ops per step": total.synaptic_ops_per_step,
            "placed again": total.placed_share,
            "median views to place": total.median_views_to_place,
        }
    )


def _ride_row(ride: Ride) -> Row:
    row = {
        "model": ride.model,
        "sensor": ride.sensor,
        "track": ride.track,
        "world": ride.world,
        "seed": ride.seed,
        "km": ride.km,
        "resets": ride.run.resets,
        "mean error (m)": ride.run.mean_error_m,
        "kB": ride.memory_kb,
        "synaptic ops per step": ride.synaptic_ops_per_step,
    }
    if placing := ride.run.placing:
        row[RIGHT] = placing.right / placing.views
        row[WRONG] = placing.wrong / placing.views
    if ride.carried:
        row["placed again"] = ride.carried.placed_share
        row["median views to place"] = ride.carried.median_views
    return measured(row)


def _page(results: FollowResults, summary: list[Row], worlds: list[Row], rides: list[Row]) -> Report:
    report = Report(
        "Following routes in closed loop",
        "A simulated agent is taught a track once, and then steers by turn_deg alone: "
        f"{loop.STEP_M} m per 0.1 s, give or take {loop.STEP_SPREAD:.0%}; "
        f"each step turns by {loop.GAIN} x turn_deg, "
        f"plus noise of {loop.TURN_NOISE_RAD} rad and a bias of {loop.TURN_BIAS_RAD} rad. "
        f"It starts {loop.START_OFFSET_M} m off, in other light, with a tilted camera and more noise. "
        f"Straying {loop.RESET_M} m is a reset. "
        f"'{RIGHT}' is the share of views that are on_route and within {loop.PLACED_M:g} m of the truth, "
        f"and '{WRONG}' the share that are on_route and further off.",
        _tiles(results.totals),
    )
    report.table("follow", summary)
    if worlds:
        report.section("Each world")
        report.table("worlds", worlds)
    if carried := next((ride.carried for ride in results.rides if ride.carried), None):
        report.section(
            "Carried elsewhere",
            f"'placed again' is the share of {len(carried.views_to_place)} trials on the longest track "
            f"in which an agent that was carried to a random place said, within {loop.CARRY_VIEWS} views, "
            f"that it was on the route, within {loop.PLACED_M:g} m of where it was.",
        )
    shown = [ride for ride in results.rides if ride.track == results.shortest and ride.seed == results.seeds[0]]
    first = shown[0]
    report.section(
        "The shortest track",
        f"{first.model} on {first.sensor} in its sharpest bend: what is around the agent, and its path from above. "
        "On the map, each model's resets are drawn a little further east, to keep them apart.",
    )
    report.picture("ride.gif", animate_ride(results.scene, first.run.steps), "The agent's view and path")
    report.figure("map", _map(results.scene, shown), "The track, with each model's resets drawn a little to its east")
    report.figure("errors", _errors(shown), "Cross-track error along the track")
    report.section("Every ride")
    report.table("rides", rides)
    return report


def _tiles(totals: list[Total]) -> list[tuple[str, str]]:
    """Of the first model."""
    tiles = []
    for total in totals:
        if total.model == totals[0].model:
            tiles += [
                (f"{total.resets}", f"resets in {total.km:.1f} km on {total.sensor} ({total.model})"),
                (f"{total.mean_error_m:.2f} m", f"mean error on {total.sensor}, at {total.kb_per_km:.0f} kB per km"),
            ]
    return tiles


def _map(scene: AnyScene, rides: list[Ride]) -> Figure:
    figure, axes = new_figure(height=6)
    draw_map(axes, scene)
    first = rides[0]
    path = first.run.steps
    axes.plot(path["east_m"], path["north_m"], color=BLUE, linewidth=1, label=f"{first.model}, {first.sensor}")
    for index, ride in enumerate(rides):
        resets = ride.run.steps[ride.run.steps["reset"]]
        if len(resets):
            east_m = resets["east_m"] + RESETS_APART_M * index
            label = f"resets of {ride.model}, {ride.sensor}"
            axes.plot(east_m, resets["north_m"], ".", markersize=3, color=f"C{index}", label=label)
    figure.legend(loc="outside right upper")
    return figure


def _errors(rides: list[Ride]) -> Figure:
    figure, axes = new_figure(len(rides), 1, 0.9 * len(rides) + 0.6, sharex=True, sharey=True, squeeze=False)
    for index, (panel, ride) in enumerate(zip(axes[:, 0], rides, strict=True)):
        panel.plot(ride.run.steps["along_m"], ride.run.steps["left_m"], color=f"C{index}", linewidth=0.6)
        panel.set(ylabel=f"{ride.model}\n{ride.sensor}", ylim=(-3, 3))
    figure.supxlabel("along the track (m); each panel shows metres to its left", fontsize=9)
    return figure
