import numpy as np
import pytest

import kenyon
from encoders.optics.views import ViewBatch
from kenyon.learning.compartments import open_compartments
from kenyon.learning.every_view import LEVEL_SAMPLES


def views_of(memory, frames):
    return np.concatenate([batch.grids for batch in memory.views(frames)])


@pytest.mark.parametrize("batch", [1, 4, 9])
def test_a_compartment_opens_when_the_view_has_left_its_first_and_holds_the_mean(batch):
    """Features turn by 25 degrees a view, so they correlate at 0.91, 0.64 and then 0.26 with an earlier one."""
    angles = np.radians(25 * np.array([0, 1, 2, 3, 3, 3, 3, 4, 6]))
    grids = np.sqrt(2) * np.column_stack([np.cos(angles), np.sin(angles)]).reshape(-1, 1, 1, 2)
    starts, means = open_compartments(np.array_split(grids, range(batch, 9, batch)), lambda views: views, 0.5)
    assert starts.tolist() == [0, 3, 8]
    np.testing.assert_allclose(means, [grids[:3].mean(axis=0), grids[3:8].mean(axis=0), grids[8]])


def test_each_compartment_is_taught_once_with_the_mean_of_its_views(frames):
    memory = kenyon.learn(frames[:40], "panorama", backend="direct")
    starts = memory.contents.routes[0].starts
    assert memory.counts.presentations == len(starts) > 3
    means = np.array([views.mean(axis=0) for views in np.split(views_of(memory, frames[:40]), starts[1:])])
    with memory.scorer("direct") as score:
        assert np.diag(score(means)[:, starts]) == pytest.approx(1, abs=0.01)


def test_a_forward_lobe_starts_adapted_to_the_first_route_and_stays_so(frames):
    ahead = frames[..., 60:120]
    memory = kenyon.learn(ahead, "forward", backend="direct")
    lobe = memory.contents.lobe
    by_row = lobe.mean.reshape(lobe.rows, lobe.columns).mean(axis=1)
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
        memory.teach_views(frames[:, None])
    with pytest.raises(kenyon.SettingError, match="not been taught"):
        memory.recall(frames)
