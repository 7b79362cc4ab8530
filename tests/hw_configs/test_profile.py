import pytest

from hw_configs.profile import FOLDER, Fact, load_profile
from kenyon import SettingError


def test_an_own_profile_must_source_its_numbers(tmp_path):
    text = (FOLDER / "loihi1.toml").read_text()
    (tmp_path / "own.toml").write_text(text.replace("value = 128,", "value = 64,"))
    assert int(load_profile(tmp_path / "own.toml").limits.cores_per_chip) == 64
    (tmp_path / "own.toml").write_text(text.replace(', source = "One chip"', ""))
    with pytest.raises(SettingError, match="chips needs source"):
        load_profile(tmp_path / "own.toml")


@pytest.mark.parametrize(("name", "cores"), [("loihi1", 128), ("oheo-gulch", 120), ("Kapoho_Point", 8 * 120)])
def test_the_shipped_chips(name, cores):
    assert load_profile(name).limits.cores == cores


def test_the_cpu_is_no_chip():
    with pytest.raises(SettingError, match="is not kapoho-point, loihi1, oheo-gulch or a TOML file"):
        load_profile("cpu")


@pytest.mark.parametrize("limit", [{"chips": 0}, {"neurons_per_core": 1.5}, {"input_bits": 65}])
def test_limits_are_whole_and_within_reason(toy_chip, limit):
    with pytest.raises(SettingError, match=f"{next(iter(limit))} must be whole"):
        toy_chip(**limit)


@pytest.mark.parametrize(("value", "source"), [(-1, "A paper"), (1, " ")])
def test_a_fact_is_not_negative_and_has_a_source(value, source):
    with pytest.raises(SettingError, match="at least 0 and has a source"):
        Fact(value, "assumed", source)
