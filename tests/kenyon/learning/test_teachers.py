import numpy as np
import pytest

import kenyon
from encoders.optics.views import ViewBatch
from kenyon.learning.compartments import Opener
from kenyon.learning.every_view import LEVEL_SAMPLES
from kenyon.readout.tracking import Opening


def views_of(memory, frames):
    return np.concatenate([batch.grids for batch in memory.views(frames)])


def starts_of(steps, opening):
    """Features turn by 25 degrees a step, so they correlate at 0.91, 0.64, 0.26 and -0.17 with an earlier one."""
    opener = Opener(opening)
    for angle in np.radians(25 * np.array(steps)):
        opener.opens(np.sqrt(2) * np.array([np.cos(angle), np.sin(angle)]))
    return opener.starts


def test_a_compartment_opens_when_the_view_has_left_its_first():
    assert starts_of([0, 1, 2, 3, 3, 3, 3, 4, 6], Opening(novelty=0.5)) == [0, 3, 8]


def test_a_compartment_has_its_least_views_unless_views_are_sparse():
    opening = Opening(novelty=0.7, least_views=4)
    assert starts_of(range(0, 20, 2), opening) == [0, 4, 8]
    assert starts_of(range(0, 12, 3), opening) == [0, 1, 2, 3]


@pytest.mark.parametrize("batch", [1, 7, 40])
def test_each_compartment_is_taught_once_with_the_mean_maps_of_its_views(frames, batch):
    memory = kenyon.Memory.untaught(frames, "panorama:170", "matcher")
    grids = views_of(memory, frames[:40])
    memory.teach_views(ViewBatch(part, np.zeros(len(part))) for part in np.split(grids, range(batch, 40, batch)))
    starts = memory.contents.routes[0].starts
    maps = memory.contents.lobe.start(scan=False).features(grids)[:, 0]
    means = np.array([views.mean(axis=0) for views in np.split(maps, starts[1:])])
    assert len(means) > 3
    np.testing.assert_allclose(memory.contents.matrix.values, means / means.std(-1, keepdims=True), atol=0.02)


def test_a_circuit_sees_each_compartment_once(memory):
    assert memory.contents.circuit.sizes["mbon_front"] == len(memory.contents.routes[0].starts)
    again = kenyon.learn(np.random.default_rng(0).random((3, 24, 180)), "panorama", backend="direct")
    assert again.counts.presentations == 3


def test_a_forward_lobe_starts_adapted_to_the_first_route_and_stays_so(frames):
    ahead = frames[..., 60:120]
    memory = kenyon.learn(ahead, "forward", backend="direct")
    lobe = memory.contents.lobe
    by_row = lobe.mean.reshape(-1, lobe.columns).mean(axis=1)
    assert np.ptp(by_row) > 0.5  # The horizon is in every view.
    assert np.mean(lobe.variance + lobe.mean**2) == pytest.approx(1, abs=0.1)
    memory.add(ahead[:20, ::-1], backend="direct")
    np.testing.assert_array_equal(memory.contents.lobe.mean, lobe.mean)


@pytest.mark.parametrize("batch", [7, 121])
def test_levels_are_those_of_evenly_spread_taught_views_and_their_mirror_images(frames, batch):
    memory = kenyon.Memory.untaught(frames, "panorama", "infomax", settings={"width": 18, "height": 4})
    grids = views_of(memory, frames)
    memory.teach_views(ViewBatch(part, np.zeros(len(part))) for part in np.split(grids, range(batch, 121, batch)))
    sample = grids[::4]
    assert LEVEL_SAMPLES / 2 < len(sample) <= LEVEL_SAMPLES
    with memory.scorer() as score:
        taught = score(sample)
        mirrored = score(sample[..., ::-1])
    levels = memory.contents.levels
    assert (levels.familiar, levels.unfamiliar) == pytest.approx((taught.mean(), mirrored.mean()))
    assert levels.spread == pytest.approx(np.sqrt((taught.var() + mirrored.var()) / 2))


def test_a_route_keeps_its_times_only_if_every_view_has_one(frames):
    memory = kenyon.Memory.untaught(frames, "panorama")
    grids = views_of(memory, frames[:3])
    memory.teach_views([ViewBatch(grids, np.array([0, 0.25, 1.5]))], backend="direct")
    memory.teach_views([ViewBatch(grids, np.array([0, np.nan, 1.5]))], backend="direct")
    timed, untimed = memory.contents.routes
    assert timed.times_us.tolist() == [0, 250_000, 1_500_000]
    assert untimed.times_us is None


@pytest.mark.parametrize("model", ["longrange", "perfect"])
def test_no_views_or_views_of_another_shape_teach_nothing(frames, model):
    memory = kenyon.Memory.untaught(frames, "panorama", model)
    with pytest.raises(kenyon.RecordingError, match="no views"):
        memory.teach_views([])
    with pytest.raises(kenyon.SettingError, match="have the shape"):
        memory.teach_views(frames[:, None, 1:])
    with pytest.raises(kenyon.SettingError, match="not been taught"):
        memory.recall(frames)
