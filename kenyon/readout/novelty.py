"""Readouts for models that give one response to a view, however much they have been taught."""

from __future__ import annotations

import math

import numpy as np

from kenyon.contents import Contents
from kenyon.readout.base import Readout, Verdict
from kenyon.readout.steering import refine
from lava_models.base.errors import SettingError
from lava_models.circuit.rules import TeacherGated

ODDS_KEPT = 0.7
"""The share of the log odds that outlasts a view, so about the last three views decide."""

MOST_EVIDENCE = 2.0
"""In log odds. No single view decides."""

DOUBT = 0.5
"""Taken off the log odds with each view, so a model that cannot tell views apart says that it is lost."""

LEAST_SPREAD = 1 / 3
"""As a share of the gap between the levels. A later ride varies more than the taught views did."""

END_VIEWS = 2


class NoveltyReadout(Readout):
    """The network's summed output is the view's novelty.

    The evidence for the route is the log likelihood ratio of two Gaussians of one spread, around
    the levels of taught and of untaught views.
    """

    def __init__(self, contents: Contents, route: str | None = None) -> None:
        super().__init__(contents, route)
        if len(self.routes) < len(contents.routes):
            raise SettingError(f"{contents.model} mixes its routes in one memory, and cannot keep to one.")
        self._headings_deg = self.turns_deg(contents.encoder.shifts)
        self._log_odds = 0.0

    def familiarity(self, response: np.ndarray) -> np.ndarray:
        """At each heading."""
        return 0.0 - response.sum(axis=-1, dtype=np.float64)

    def scores(self, response: np.ndarray) -> np.ndarray:
        return self.familiarity(response)

    def read(self, response: np.ndarray) -> Verdict:
        by_heading = self.familiarity(response)
        best = _middle_of_best(by_heading)
        confidence = self._weigh(by_heading[best])
        verdict = Verdict(
            familiarity=by_heading[best],
            confidence=confidence,
            on_route=confidence > 0.5,
            turn_deg=refine(by_heading, self._headings_deg, best),
        )
        return self._placed(verdict, response[best])

    def _placed(self, verdict: Verdict, outputs: np.ndarray) -> Verdict:
        """With what the `outputs` at the best heading say about the place: here, nothing."""
        return verdict._replace(route=self.routes[0].name) if len(self.routes) == 1 else verdict

    def _weigh(self, familiarity: float) -> float:
        """Add a view's evidence, and return the confidence."""
        levels = self.contents.levels
        assert levels
        gap = max(levels.familiar - levels.unfamiliar, 0.0)
        spread = max(levels.spread, LEAST_SPREAD * gap, 1e-12)
        evidence = gap * (familiarity - levels.unfamiliar - gap / 2) / spread**2
        evidence = min(max(evidence, -MOST_EVIDENCE), MOST_EVIDENCE)
        self._log_odds = ODDS_KEPT * self._log_odds + evidence - DOUBT
        return 1 / (1 + math.exp(-self._log_odds))


class CircuitReadout(NoveltyReadout):
    """For any circuit. Where teaching strengthens its output, that output is the familiarity itself."""

    def __init__(self, contents: Contents, route: str | None = None) -> None:
        super().__init__(contents, route)
        rules = (projection.rule for projection in contents.circuit.projections)
        self._strengthens = any(isinstance(rule, TeacherGated) and rule.change > 0 for rule in rules)

    def familiarity(self, response: np.ndarray) -> np.ndarray:
        minus_output = super().familiarity(response)
        return 0.0 - minus_output if self._strengthens else minus_output


class NearestViewReadout(NoveltyReadout):
    """The network's outputs are the view's differences from each taught view. The least gives the place."""

    def familiarity(self, response: np.ndarray) -> np.ndarray:
        return 0.0 - response.min(axis=-1)

    def scores(self, response: np.ndarray) -> np.ndarray:
        return 0.0 - response.min(axis=0)

    def _placed(self, verdict: Verdict, outputs: np.ndarray) -> Verdict:
        view = int(np.argmin(outputs))
        for route in self.routes:
            if view < route.views:
                break
            view -= route.views
        return verdict._replace(
            route=route.name,
            at_end=verdict.on_route and view >= route.views - END_VIEWS,
            place=view,
            taught_time_s=route.time_s(view),
            distance_m=route.distance_m(view),
        )


def _middle_of_best(scores: np.ndarray) -> int:
    """Of equally good headings, the middle one; a silent MBON often gives a run of them."""
    ties = np.flatnonzero(scores == scores.max())
    return ties[np.argmin(np.abs(ties - ties.mean()))]
