"""How a ride is cut into compartments, and how a later one is followed through them: the settings of each job."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Annotated, Any

from lava_models.base.settings import Settings, check_range, setting


@dataclass(frozen=True)
class Opening(Settings):
    """A compartment opens when correlation(view, first view of the current compartment) < novelty.

    Until the current one has `least_views`, it takes correlation(view, last view) < novelty^2, which only sparse
    views give. So a busy street costs little more than open land.
    What the last `novelty_views` had in common does not count.
    """

    novelty: Annotated[float, setting("A compartment opens below this correlation.", 0.001, 1)] = 0.85
    novelty_views: Annotated[float, setting("The changed views that novelty adapts over; 0 never.", 0, 100_000)] = 100.0
    least_views: Annotated[int, setting("The fewest views in a compartment, unless they are sparse.", 1, 1000)] = 1


@dataclass(frozen=True)
class Weighing(Settings):
    """With z the standardised score of a compartment, and news the share of a view that is new:

    odds of the compartment against others  *= exp(sharpness news z)
    odds of being on the route at all       *= the belief's mean of exp(conviction news (z - bar))
    bar = max(neutral, rigour x the usual z of this ride's sure places)

    A ride that has matched very well, and then finds a mere likeness, has probably left the route.
    """

    sharpness: Annotated[float, setting("The gain of a view's evidence for a place.", 0, 5)] = 1.1
    conviction: Annotated[float, setting("The gain of a view's evidence for the route.", 0, 5)] = 1.5
    neutral: Annotated[float, setting("The z that leaves the route's odds as they are.", 0, 10)] = 1.1
    rigour: Annotated[float, setting("The share of its usual z that a ride must keep up.", 0, 1)] = 0.3
    chance: Annotated[float, setting("The mean of unrelated scores, for routes too short to show it.", 0, 1)] = 0.07
    spread: Annotated[float, setting("The sd of unrelated scores, likewise.", 0.001, 1)] = 0.05
    decision: Annotated[float, setting("The confidence from which on_route is set.", 0.001, 1)] = 0.5

    def scaled(self, contrast: float) -> Weighing:
        """For scores that are so many times larger."""
        return replace(self, chance=contrast * self.chance, spread=contrast * self.spread)


def _chance(meaning: str) -> Any:
    return setting(f"The chance {meaning}.", 1e-9, 0.4)


@dataclass(frozen=True)
class Motion(Settings):
    """Between two views the robot goes on along the route at its speed, unless one of these happens."""

    leave: Annotated[float, _chance("per new view of leaving the route")] = 0.001
    join: Annotated[float, _chance("per new view of joining the route")] = 0.0002
    jump: Annotated[float, _chance("per new view of being carried to another place on the route")] = 0.001
    shift: Annotated[float, _chance("per view of changing speed")] = 0.03
    skip: Annotated[float, _chance("per view of passing a stop in the taught ride")] = 0.002


@dataclass(frozen=True)
class Steering(Settings):
    """turn = heading error + approach_deg tanh(centring parallax / approach_deg)"""

    lead: Annotated[float, setting("Steer for a point this many compartments ahead.", 0, 5)] = 0.25
    centring: Annotated[float, setting("How strongly a sideways offset turns the robot back.", 0, 5)] = 3.0
    approach_deg: Annotated[float, setting("The steepest angle at which it heads back.", 0.1, 90)] = 6.0


@dataclass(frozen=True)
class Tracking:
    """Each compartment has an MBON for its view turned by each of `banks` columns."""

    opening: Opening = Opening()
    weighing: Weighing = Weighing()
    motion: Motion = Motion()
    steering: Steering = Steering()
    banks: tuple[int, ...] = (0,)

    def __post_init__(self) -> None:
        check_range("the number of banks", len(self.banks), 1, 64)


TRACKING_GROUPS = (Opening, Weighing, Motion, Steering)
