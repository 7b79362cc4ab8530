"""A spiking network as data. Every back end, count and export is derived from a `Circuit`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from lava_models.errors import SettingError
from lava_models.settings import check_range
from lava_models.wiring import Synapses, Wiring

INPUT = "input"
"""The name under which projections find the circuit's input."""

NOBODY, EVERYBODY = -1, -2
"""What a teacher can name in place of one neuron's index."""

MAX_NEURONS = 2_000_000


@dataclass(frozen=True, eq=False)
class Lif:
    """Loihi's integer neuron. With D(x, d) = sign(x) (|x| (4096 - d) >> 12), each step is

    u = wrap24(D(u, du + 1) + (input << 6))
    v = clip24(D(v, dv) + u + (bias_mant << bias_exp))
    and where v > (vth << 6) it spikes, and v = 0.
    """

    du: int
    dv: int
    vth: int
    bias_mant: int | np.ndarray = 0
    bias_exp: int = 0

    def __post_init__(self) -> None:
        for name, high in (("du", 4095), ("dv", 4095), ("vth", 2**17 - 1), ("bias_exp", 7)):
            _check_integers(name, np.asarray(getattr(self, name)), 0, high)
        _check_integers("bias_mant", np.asarray(self.bias_mant), -4096, 4095)


@dataclass(frozen=True)
class Graded:
    """Sends its summed input on as one graded spike, and keeps no state (Loihi 2's `GradedVec`)."""


@dataclass(frozen=True)
class Population:
    name: str
    size: int
    neuron: Lif | Graded


@dataclass(frozen=True)
class TeacherGated:
    """After a view, each synapse from a source that fired onto a taught target moves by `change`.

    Weights stay from 0 to 255, or, with `one_bit`, at 0 or 1. While a circuit learns, the targets
    of such a projection are driven by the teacher alone.
    """

    change: int = 1
    one_bit: bool = False

    @property
    def ceiling(self) -> int:
        return 1 if self.one_bit else 255

    def __post_init__(self) -> None:
        _check_integers("change", np.asarray(self.change), 1 if self.one_bit else -255, self.ceiling)


@dataclass(frozen=True, eq=False)
class Projection:
    """Synapses from one population to another. A spike arrives one step later, as weight << exp.

    `weights` is a wiring, or a (target, source) matrix, dense or sparse. `learned` holds what a
    `rule` has made of those weights, in the order of `Synapses.values`.
    """

    source: str
    target: str
    weights: Wiring
    weight_exp: int = 0
    rule: TeacherGated | None = None
    learned: np.ndarray | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.weights, Wiring):
            object.__setattr__(self, "weights", Synapses.from_matrix(self.weights))
        _check_integers("weight_exp", np.asarray(self.weight_exp), 0, 7)

    @property
    def name(self) -> str:
        return f"{self.source} -> {self.target}"


@dataclass(frozen=True, eq=False)
class Circuit:
    """Populations and the projections between them, shown each view for `steps` time steps.

    Every neuron is reset before a view; spikes sent on a view's last step arrive in the next. The
    response to a view is what each neuron of the `outputs` sent, summed over the view's steps.
    Input spikes are 0 or 1, or 0 to 255 with `graded_input`.
    """

    inputs: int
    steps: int
    populations: tuple[Population, ...]
    projections: tuple[Projection, ...]
    outputs: tuple[str, ...]
    graded_input: bool = False

    def __post_init__(self) -> None:
        for field in ("populations", "projections", "outputs"):
            value = getattr(self, field)
            object.__setattr__(self, field, (value,) if isinstance(value, str) else tuple(value))
        check_range("steps", self.steps, 1, 4096)
        if len(self.sizes) <= len(self.populations):
            raise SettingError(f"populations need distinct names, other than {INPUT!r}.")
        for name, size in self.sizes.items():
            check_range(f"the size of {name}", size, 1, MAX_NEURONS)
        reached = {projection.target for projection in self.projections}
        for name in reached | {p.source for p in self.projections} | set(self.outputs):
            if name not in self.sizes:
                raise SettingError(f"the circuit has no population {name!r}.")
        if not 0 < len(self.outputs) == len(set(self.outputs)) or INPUT in {*reached, *self.outputs}:
            raise SettingError("a circuit needs distinct outputs, and no projection to its input.")
        driven = {INPUT}
        for _ in self.populations:
            driven |= {p.target for p in self.projections if p.source in driven}
        for population in self.populations:
            if population.name not in driven:
                raise SettingError(f"no path leads from the input to {population.name!r}.")
            if np.shape(getattr(population.neuron, "bias_mant", 0)) not in ((), (population.size,)):
                raise SettingError(f"{population.name} needs one bias, or one for each neuron.")
        for projection, synapses in zip(self.projections, self.synapses, strict=True):
            self._check_weights(projection, synapses)

    @cached_property
    def sizes(self) -> dict[str, int]:
        """Neurons by population, the input first."""
        return {INPUT: self.inputs} | {p.name: p.size for p in self.populations}

    @cached_property
    def synapses(self) -> tuple[Synapses, ...]:
        """Each projection's synapses, with their learned weights."""
        return tuple(self._build(projection) for projection in self.projections)

    @property
    def output_size(self) -> int:
        return sum(self.sizes[name] for name in self.outputs)

    @property
    def taught(self) -> set[str]:
        """The populations that the teacher drives."""
        return {p.target for p in self.projections if isinstance(p.rule, TeacherGated)}

    def sends_graded(self, name: str) -> bool:
        graded = {p.name for p in self.populations if isinstance(p.neuron, Graded)}
        return self.graded_input if name == INPUT else name in graded

    def with_learned(self, weights: Sequence[np.ndarray]) -> Circuit:
        """This circuit with new weights for its plastic projections, in their order."""
        values = iter(weights)
        projections = [replace(p, learned=next(values)) if p.rule else p for p in self.projections]
        return replace(self, projections=tuple(projections))

    def plain(self) -> dict[str, Any]:
        """The circuit as dictionaries and matrices, which `stock.py` reads without Kenyon."""
        populations = [
            {"name": p.name, "size": p.size, "kind": type(p.neuron).__name__, **asdict(p.neuron)}
            for p in self.populations
        ]
        projections = [
            {
                "source": p.source,
                "target": p.target,
                "weights": synapses.matrix(self.sizes[p.target]),
                "weight_exp": p.weight_exp,
                "graded": self.sends_graded(p.source),
                "rule": p.rule and {"kind": type(p.rule).__name__, **asdict(p.rule)},
            }
            for p, synapses in zip(self.projections, self.synapses, strict=True)
        ]
        return {
            "inputs": self.inputs,
            "steps": self.steps,
            "outputs": list(self.outputs),
            "populations": populations,
            "projections": projections,
        }

    def _build(self, projection: Projection) -> Synapses:
        sources, targets = self.sizes[projection.source], self.sizes[projection.target]
        try:
            synapses = projection.weights.build(sources, targets)
        except SettingError as error:
            raise SettingError(f"{projection.name}: {error}") from None
        if projection.learned is None:
            return synapses
        if projection.learned.shape != synapses.values.shape:
            raise SettingError(f"{projection.name}: the learned weights do not fit the synapses.")
        return replace(synapses, values=projection.learned)

    def _check_weights(self, projection: Projection, synapses: Synapses) -> None:
        """Refuse what Loihi would silently clip or round."""
        name, values = f"the weights of {projection.name}", synapses.values
        if projection.rule:
            _check_integers(name, values, 0, projection.rule.ceiling)
            if len(synapses.targets) or self.sends_graded(projection.source):
                raise SettingError(f"{projection.name} learns: make it dense, from plain spikes.")
            return
        _check_integers(name, values, -255, 255)
        if values.min(initial=0) < 0 < values.max(initial=0) and np.any(values % 2):
            raise SettingError(f"{name} have both signs, so they must be even: Loihi drops a bit.")


def _check_integers(name: str, values: np.ndarray, low: int, high: int) -> None:
    whole = values.dtype.kind in "biu" or (values.dtype.kind == "f" and np.all(values == np.floor(values)))
    if values.size and not (whole and low <= values.min() and values.max() <= high):
        raise SettingError(f"{name} must be whole numbers from {low} to {high}.")
