"""Populations, the projections between them, and the circuit that they make."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Annotated, cast

import numpy as np

from lava_models.base.errors import SettingError
from lava_models.base.plain import INPUT, PlainCircuit, PlainPopulation, PlainProjection, PlainRule
from lava_models.base.settings import Settings, check_integers, limits
from lava_models.circuit.checks import check_circuit
from lava_models.circuit.neurons import Conductance, Graded, Izhikevich, Lif
from lava_models.circuit.rules import Stdp, TeacherGated, ThreeFactor
from lava_models.circuit.wiring import Synapses, Wiring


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
class Circuit(Settings):
    """Populations and the projections between them, shown each view for `steps` time steps.

    Every neuron is reset before a view; spikes sent on a view's last step arrive in the next. The
    response to a view is what each neuron of the `outputs` sent, summed over the view's steps.
    Input spikes are 0 or 1, or 0 to 32,767 with `graded_input`.
    """

    inputs: int
    steps: Annotated[int, limits(1, 4096)]
    populations: tuple[Population, ...]
    projections: tuple[Projection, ...]
    outputs: tuple[str, ...]
    graded_input: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        for field in ("populations", "projections", "outputs"):
            value = getattr(self, field)
            object.__setattr__(self, field, (value,) if isinstance(value, str) else tuple(value))
        check_circuit(self)

    @cached_property
    def sizes(self) -> dict[str, int]:
        """Neurons by population, the input first."""
        return {INPUT: self.inputs} | {population.name: population.size for population in self.populations}

    @cached_property
    def neurons(self) -> dict[str, Lif | Graded | Izhikevich]:
        """The kind of neuron by population. The input has none."""
        return {population.name: population.neuron for population in self.populations}

    @cached_property
    def synapses(self) -> tuple[Synapses, ...]:
        """Each projection's synapses, with their learned weights."""
        return tuple(self._build(projection) for projection in self.projections)

    @property
    def integer(self) -> bool:
        """Whether Loihi's arithmetic can run this circuit."""
        return not any(isinstance(neuron, Izhikevich) for neuron in self.neurons.values())

    @property
    def input_type(self) -> type:
        return np.int16 if self.graded_input else np.uint8

    @property
    def output_size(self) -> int:
        return sum(self.sizes[name] for name in self.outputs)

    @property
    def taught(self) -> set[str]:
        """The populations that the teacher drives."""
        return {projection.target for projection in self.projections if isinstance(projection.rule, TeacherGated)}

    def wired(self) -> Iterator[tuple[Projection, Synapses]]:
        """Each projection, with its synapses."""
        return zip(self.projections, self.synapses, strict=True)

    def sends_graded(self, name: str) -> bool:
        return self.graded_input if name == INPUT else isinstance(self.neurons[name], Graded)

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
        projections = []
        for projection, synapses in self.wired():
            if isinstance(projection.rule, Stdp):
                projection = replace(projection, weights=synapses.pruned(), rule=None, learned=None)
            projections.append(projection)
        return replace(self, projections=tuple(projections))

    def plain(self, late: Collection[str] = ()) -> PlainCircuit:
        """As the stock graph and jobs take it. The populations named in `late` run a step behind."""
        return PlainCircuit(
            inputs=self.inputs,
            graded_input=self.graded_input,
            steps=self.steps,
            outputs=list(self.outputs),
            populations=[_plain_population(p, lag=int(p.name in late)) for p in self.populations],
            projections=[self._plain_projection(projection, synapses) for projection, synapses in self.wired()],
        )

    def _plain_projection(self, projection: Projection, synapses: Synapses) -> PlainProjection:
        rule = projection.rule
        return PlainProjection(
            source=projection.source,
            target=projection.target,
            weights=synapses.matrix(self.sizes[projection.target]),
            weight_exp=projection.weight_exp,
            graded=self.sends_graded(projection.source),
            rule=cast(PlainRule, {"kind": type(rule).__name__, **asdict(rule)}) if rule else None,
        )

    def _build(self, projection: Projection) -> Synapses:
        try:
            synapses = projection.weights.build(self.sizes[projection.source], self.sizes[projection.target])
        except SettingError as error:
            raise SettingError(f"{projection.name}: {error}") from None
        if projection.learned is None:
            return synapses
        if projection.learned.shape != synapses.values.shape:
            raise SettingError(f"{projection.name}: the learned weights do not fit the synapses.")
        return replace(synapses, values=projection.learned)


def _plain_population(population: Population, lag: int) -> PlainPopulation:
    neuron = population.neuron
    common = PlainPopulation(name=population.name, size=population.size, kind=type(neuron).__name__, lag=lag)
    return cast(PlainPopulation, {**common, **asdict(neuron)})
