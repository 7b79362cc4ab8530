"""The models by name. Each is one module, which says how it is set up, taught and read."""

from __future__ import annotations

from kenyon.models import ardin, infomax, longrange, matcher, matcher_1bit, opponent, own_circuit, perfect, zhu
from kenyon.models.model import Model
from lava_models.base.errors import SettingError
from lava_models.circuit import Circuit

MODELS: dict[str, Model] = {}


def register(model: Model) -> None:
    """Make a model known by its name, to `learn`, `load` and the harness."""
    if model.name in (*MODELS, own_circuit.NAME):
        raise SettingError(f"there already is a model {model.name!r}.")
    MODELS[model.name] = model


def find_model(model: str | Circuit) -> Model:
    """A registered model, or the model of a user's own circuit."""
    if isinstance(model, Circuit):
        return own_circuit.model_of(model)
    if not isinstance(model, str) or model not in MODELS:
        raise SettingError(f"there is no model {model!r}; choose from {', '.join(MODELS)}.")
    return MODELS[model]


register(longrange.LONGRANGE)
register(opponent.OPPONENT)
register(ardin.ARDIN)
register(ardin.ARDIN_LIF)
register(zhu.ZHU)
register(infomax.INFOMAX)
register(perfect.PERFECT)
register(matcher.MATCHER)
register(matcher_1bit.MATCHER_1BIT)
