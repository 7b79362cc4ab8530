from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
import pytest

from lava_models.base.errors import SettingError
from lava_models.base.settings import Settings, check_integers, declarations, from_plain, limits, setting


@dataclass(frozen=True)
class Wheel(Settings):
    spokes: Annotated[int, setting("How many.", 3, 40)]
    radius_m: Annotated[float, limits(0, 1)] | None = None


@dataclass(frozen=True)
class Cart:
    wheels: tuple[Wheel, ...]
    spare: Wheel | None = None
    colour: Literal["red", "blue"] = "red"
    size: tuple[int, int] = (1, 1)


def test_nested_tables_are_built_and_numbers_converted():
    cart = from_plain(
        Cart, {"wheels": [{"spokes": 3.0}], "spare": Wheel(np.int64(40), 1), "size": np.array([2, 3])}, "c"
    )
    assert cart == Cart((Wheel(3),), Wheel(40, 1.0), "red", (2, 3))
    assert (type(cart.wheels[0].spokes), type(cart.spare.spokes), type(cart.spare.radius_m)) == (int, int, float)


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({}, "cart needs wheels"),
        ([], "cart must be a table"),
        ({"wheels": [{"spoke": 3}]}, "cart: wheels has no setting 'spoke'; it has spokes, radius_m"),
        ({"wheels": [], "spare": {"spokes": 41}}, "cart: spare: spokes must be from 3 to 40, not 41"),
        ({"wheels": [{"spokes": 3.5}]}, "spokes must be a whole number from 3 to 40, not 3.5"),
        ({"wheels": [{"spokes": 3, "radius_m": float("nan")}]}, "radius_m must be from 0 to 1, not nan"),
        ({"wheels": 4}, "wheels must be a list, each a table"),
        ({"wheels": [], "colour": "green"}, "colour must be one of red, blue, not 'green'"),
        ({"wheels": [], "size": [1]}, "size must be a list of 2 values, each a whole number"),
    ],
)
def test_a_mistake_names_the_field_and_what_would_be_right(values, message):
    with pytest.raises(SettingError, match=message):
        from_plain(Cart, values, "cart")


def test_a_declared_range_holds_however_the_settings_are_made():
    with pytest.raises(SettingError, match="spokes must be from 3 to 40, not 2"):
        Wheel(2)


def test_a_declaration_gives_meaning_default_and_range():
    spokes, radius = declarations(Wheel).values()
    assert (spokes.meaning, spokes.allowed) == ("How many.", "a whole number from 3 to 40")
    assert (radius.meaning, radius.default) == (None, None)


@pytest.mark.parametrize("values", [[0, 4], [-1, 3], [1.5], ["a"]])
def test_integers_that_hardware_would_change_are_refused(values):
    check_integers("weights", [0.0, 3.0], 0, 3)
    with pytest.raises(SettingError, match="whole numbers from 0 to 3"):
        check_integers("weights", values, 0, 3)
