"""A spiking network as data. Every back end, count and export is derived from a `Circuit`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from lava_models.base.errors import SettingError
from lava_models.base.settings import check_integers, check_range
from lava_models.circuit.neurons import Conductance, Graded, Izhikevich, Lif
from lava_models.circuit.rules import Stdp, TeacherGated, ThreeFactor
from lava_models.circuit.wiring import Synapses, Wiring

INPUT = "input"
"""The name under which projections find the circuit's input."""

NOBODY, EVERYBODY = -1, -2
"""What a teacher can name in place of one neuron's index."""

MAX_NEURONS = 2_000_000


@dataclass(frozen=True)
class Population:
    name: str
    size: int
    neuron: Lif | Graded | Izhikevich


@dataclass(frozen=True, eq=False)
class Projection:
    """Synapses from one population to another. A spike arrives one step later, as weight << exp.

    `weights` is a wiring, or a (target, source) matrix, dense or sparse. `learned` holds what a
    `rule` has made of those weights, in the order of `Synapses.values`. Synapses between
    `Izhikevich` neurons have a `conductance`.
    """

    source: str
    target: str
    weights: Wiring
    weight_exp: int = 0
    rule: TeacherGated | Stdp | ThreeFactor | None = None
    learned: np.ndarray | None = None
    conductance: Conductance | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.weights, Wiring):
            object.__setattr__(self, "weights", Synapses.from_matrix(self.weights))
        check_integers("weight_exp", self.weight_exp, 0, 7)

    @property
    def name(self) -> str:
        return f"{self.source} -> {self.target}"


@dataclass(frozen=True, eq=False)
class Circuit:
    """Populations and the projections between them, shown each view for `steps` time steps.

    Every neuron is reset before a view; spikes sent on a view's last step arrive in the next. The
    response to a view is what each neuron of the `outputs` sent, summed over the view's steps.
    Input spikes are 0 or 1, or 0 to 32,767 with `graded_input`.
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
        if not self.integer:
            self._check_chain()
        for projection, synapses in zip(self.projections, self.synapses, strict=True):
            if self.integer:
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
    def integer(self) -> bool:
        """Whether Loihi's arithmetic can run this circuit."""
        return not any(isinstance(population.neuron, Izhikevich) for population in self.populations)

    @property
    def input_type(self) -> type:
        return np.int16 if self.graded_input else np.uint8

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

    def wiring_digests(self) -> list[str]:
        """A hash of who is connected to whom, for each projection."""
        return [synapses.digest() for synapses in self.synapses]

    def frozen(self) -> Circuit:
        """For recall: timing rules are dropped, and with them the synapses that they left at 0."""
        if not any(isinstance(projection.rule, Stdp) for projection in self.projections):
            return self
        projections = [
            Projection(p.source, p.target, synapses.pruned(), p.weight_exp) if isinstance(p.rule, Stdp) else p
            for p, synapses in zip(self.projections, self.synapses, strict=True)
        ]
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
            "graded_input": self.graded_input,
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

    def _check_chain(self) -> None:
        names = list(self.sizes)
        chain = [(p.source, p.target) for p in self.projections] == list(pairwise(names))
        first, *inner, last = self.projections if len(self.projections) > 1 else self.projections * 2
        if not (
            chain
            and all(isinstance(p.neuron, Izhikevich) for p in self.populations)
            and all(p.conductance for p in (*inner, last))
            and not any(p.rule for p in (first, *inner))
            and not first.conductance
            and isinstance(last.rule, ThreeFactor)
            and self.outputs == (last.target,)
            and self.output_size == 1
            and not len(self.synapses[-1].targets)
        ):
            raise SettingError(
                "Izhikevich neurons form a chain from the input to one output neuron, with "
                "conductances after the first link, and a dense ThreeFactor projection as the last."
            )

    def _check_weights(self, projection: Projection, synapses: Synapses) -> None:
        """Refuse what Loihi would silently clip or round."""
        name, values = f"the weights of {projection.name}", synapses.values
        if projection.conductance or isinstance(projection.rule, ThreeFactor):
            raise SettingError(f"{projection.name}: conductances and ThreeFactor need Izhikevich neurons.")
        if projection.rule:
            gated = isinstance(projection.rule, TeacherGated)
            check_integers(name, values, *projection.rule.bounds)
            if gated == bool(len(synapses.targets)) or self.sends_graded(projection.source):
                kind = "dense" if gated else "sparse"
                raise SettingError(f"{projection.name} learns: make it {kind}, from plain spikes.")
            return
        check_integers(name, values, -255, 255)
        if values.min(initial=0) < 0 < values.max(initial=0) and np.any(values % 2):
            raise SettingError(f"{name} have both signs, so they must be even: Loihi drops a bit.")
