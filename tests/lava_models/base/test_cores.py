import pytest

from lava_models.base.cores import CORES_VARIABLE, core_count, in_threads, one_core
from lava_models.base.errors import SettingError


def test_one_core_holds_only_within_its_block(monkeypatch):
    monkeypatch.setenv(CORES_VARIABLE, "5")
    with one_core():
        assert core_count() == 1
    assert core_count() == 5


def test_by_default_every_allowed_core_is_used(monkeypatch):
    monkeypatch.delenv(CORES_VARIABLE, raising=False)
    monkeypatch.setattr("os.sched_getaffinity", lambda pid: {0, 4, 9}, raising=False)
    assert core_count() == 3


@pytest.mark.parametrize("text", ["0", "-1", "1.5", "many"])
def test_a_count_that_is_none_is_refused(monkeypatch, text):
    monkeypatch.setenv(CORES_VARIABLE, text)
    with pytest.raises(SettingError, match="a whole number from 1"):
        core_count()


@pytest.mark.parametrize(
    ("least", "parts"),
    [(0, [(0, 0, 3), (1, 3, 6), (2, 6, 10)]), (4, [(0, 0, 5), (1, 5, 10)]), (11, [(0, 0, 10)])],
)
def test_work_is_shared_evenly_and_comes_back_in_order(monkeypatch, least, parts):
    monkeypatch.setenv(CORES_VARIABLE, "3")
    assert in_threads(lambda k, span: (k, span.start, span.stop), 10, least) == parts
