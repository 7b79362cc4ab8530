import math
from dataclasses import replace

import h5py
import numpy as np
import pytest

import kenyon
from kenyon.contents import Matrix
from kenyon.reference.matcher_1bit import OneBitMatcher, kept_features


def design(model, like=None, camera="panorama", **settings):
    like = np.zeros((1, 48, 360)) if like is None else like
    return kenyon.Memory.untaught(like, camera, model, settings=settings).contents


def bits_of(contents):
    return math.prod(contents.matrix.values.shape[1:])


def network(*shape):
    return OneBitMatcher(replace(design("matcher-1bit"), network=Matrix(np.zeros(shape, bool))))


@pytest.mark.parametrize("settings", [{}, {"kc_count": 64}])
@pytest.mark.parametrize("camera", ["panorama", "forward", "navdataset"])
def test_a_compartment_has_a_bit_for_each_kc_or_else_for_each_feature(camera, settings, events):
    like = events if camera == "navdataset" else None
    sizes = design("longrange", like, camera, **settings).circuit.sizes
    kc_count = sum(size for name, size in sizes.items() if name.startswith("kc"))
    features = bits_of(design("matcher", like, camera))
    assert bits_of(design("matcher-1bit", like, camera, **settings)) == min(kc_count, features)


def test_the_setting_bits_outranks_the_kcs():
    assert bits_of(design("matcher-1bit", bits=100, kc_count=64)) == 100
    assert bits_of(design("matcher-1bit", bits=2**20)) == bits_of(design("matcher"))
    with pytest.raises(kenyon.SettingError, match="bits"):
        design("matcher-1bit", bits=1)


def test_float_features_are_compared_with_stored_signs():
    matcher = network(2, 2, 2)
    matcher.run(np.array([[[[3, -0.1], [1, 1]]], [[[-2, 0], [-5, 9]]]]), np.array([1, 0]))
    assert matcher.weights()[0].tolist() == [[[False, False], [False, True]], [[True, False], [True, True]]]
    scores = matcher.run(np.array([[[[0.5, -1.5], [2, 4]]]]))
    np.testing.assert_allclose(scores, math.sqrt(math.pi / 2) * np.array([[0.5, 1, 1, 3]]))


def test_a_score_estimates_the_correlation_from_the_kept_features():
    taught, noise = np.random.default_rng(0).standard_normal((2, 1, 1, 1, 20_000))
    matcher = network(1, 1, 10_000)
    matcher.run(taught, np.array([0]))
    assert matcher.run(0.6 * taught + 0.8 * noise).item() == pytest.approx(0.6, abs=0.03)


def test_the_kept_features_are_those_of_saved_memories():
    """SplitMix64 from 0 begins e220a8397b1dcdaf, 6e789e6aa1b965f4."""
    assert kept_features(1000, 2).tolist() == sorted([0xE220A8397B1DCDAF % 1000, 1 + 0x6E789E6AA1B965F4 % 999])
    assert kept_features(5, 5).tolist() == [0, 1, 2, 3, 4]


def test_the_file_has_one_bit_a_feature_and_a_second_route_keeps_it_so(frames, tmp_path, same):
    memory = kenyon.learn(frames[:20], "panorama", "matcher-1bit", settings={"bits": 256})
    memory.add(frames[20:40])
    memory.save(tmp_path / "route.h5")
    compartments = sum(len(route.starts) for route in memory.contents.routes)
    with h5py.File(tmp_path / "route.h5") as file:
        assert [file[name].nbytes for name in file if name.startswith("values")] == [compartments * 256 // 8]
    same(kenyon.load(tmp_path / "route.h5").recall(frames[:10]), memory.recall(frames[:10]))
