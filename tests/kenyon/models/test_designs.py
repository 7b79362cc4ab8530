"""What each model sets up for a camera, as the manual states it."""

import numpy as np
import pytest

import kenyon
from encoders.events.array import EVENT
from encoders.spiking.centre_surround import CentreSurround
from kenyon.models import MODELS


def design(model, camera="panorama", like=None, **settings):
    like = np.zeros((1, 48, 360)) if like is None else like
    return kenyon.Memory.untaught(like, camera, model, settings=settings).contents


@pytest.mark.parametrize("model", MODELS.values(), ids=MODELS)
def test_every_setting_has_a_meaning_and_every_number_a_range(model):
    assert {"scan_deg", "view_ms", "horizon_ms", "background_ms"} <= model.settings.keys()
    for name, declaration in model.settings.items():
        assert declaration.meaning.endswith("."), name
        assert "number" not in declaration.allowed or " from " in declaration.allowed, name


def test_longrange_on_panoramic_frames_and_events(events):
    on_frames = design("longrange")
    assert on_frames.view_settings.shape == (1, 24, 180)
    assert (on_frames.lobe.stacked_rows, on_frames.lobe.columns) == (4 * 8, 60)
    assert on_frames.circuit.sizes["kc_front"] == on_frames.circuit.sizes["kc_rear"] == 512
    assert np.multiply(on_frames.encoder.shifts, on_frames.encoder.column_deg).tolist() == list(range(-42, 43, 6))
    on_events = design("longrange", "navdataset", events)
    assert on_events.view_settings.shape == (1, 24, 180)
    assert on_events.circuit.sizes["kc_front"] == 1024
    assert on_events.view_settings.polarity and not on_frames.view_settings.polarity


def test_a_forward_camera_has_one_lobe_and_scans_a_quarter_of_its_view():
    contents = design("longrange", "forward:60", np.zeros((1, 100, 200)))
    assert contents.view_settings.shape == (1, 48, 96)
    assert "kc_rear" not in contents.circuit.sizes
    assert max(contents.encoder.shifts) * contents.encoder.column_deg == 15
    assert design("longrange", "forward", np.zeros((1, 100, 200))).encoder.shifts == contents.encoder.shifts


def test_a_camera_too_coarse_for_edges_has_centre_surround_and_counts_its_events():
    events = np.array([(6, 6, 0, True)], EVENT)
    contents = design("longrange", kenyon.Camera("forward", size=(7, 7)), events)
    assert isinstance(contents.lobe.filter, CentreSurround)
    assert contents.view_settings.shape == (1, 7, 7)
    assert contents.view_settings.trace and not contents.view_settings.polarity


def test_a_view_of_events_is_never_finer_than_the_sensor():
    contents = design("longrange", kenyon.Camera("forward", size=(64, 32)), np.array([(0, 0, 0, True)], EVENT))
    assert contents.view_settings.shape == (1, 24, 48)


def test_polarity_is_refused_where_there_is_none():
    with pytest.raises(kenyon.SettingError, match="polarity is for events"):
        design("longrange", polarity=True)


def test_unwrapped_events_are_spared_the_filters_that_go_by_neighbours(events):
    unwrapped = design("longrange", "panorama", events).view_settings.denoising
    assert (unwrapped.background_ms, unwrapped.hot_ratio) == (0, 0)
    assert design("longrange", "navdataset", events).view_settings.denoising.background_ms == 60
    assert design("zhu", "navdataset", events).view_settings.denoising.background_ms == 30


def test_opponent_has_anti_goals_12_degrees_to_each_side_and_needs_a_field_of_view():
    contents = design("opponent")
    assert np.multiply(contents.tracking.banks, contents.encoder.column_deg).tolist() == [-12, 0, 12]
    with pytest.raises(kenyon.SettingError, match="field of view"):
        design("opponent", "forward")


def test_ardin_has_the_papers_sizes_and_scales_with_the_image():
    published = design("ardin")
    assert published.circuit.sizes == {"input": 360, "pn": 360, "kc": 20_000, "mbon": 1}
    assert (published.encoder.norm, published.encoder.window) == (5250, 74)
    smaller = design("ardin", width=18, height=2)
    assert smaller.circuit.sizes["kc"] == 2000
    assert smaller.encoder.norm == pytest.approx(267.14 * 6 + 240)


def test_zhu_takes_events_a_millisecond_at_a_time(events):
    contents = design("zhu", "navdataset", events, view_ms=20, kc_count=100)
    assert contents.view_settings.shape == (20, 7, 32)
    assert contents.circuit.steps == 20


def test_infomax_starts_from_standardised_weights_of_its_seed():
    def weights(seed):
        memory = kenyon.Memory.untaught(np.zeros((1, 48, 360)), "panorama", "infomax", seed, settings={"units": 4})
        return memory.contents.matrix.values

    assert weights(0).shape == (4, 90 * 17)
    assert weights(0).mean(axis=1) == pytest.approx(0)
    assert weights(0).std(axis=1) == pytest.approx(1)
    assert not np.allclose(weights(0), weights(1))


def test_the_users_settings_reach_every_part():
    contents = design("longrange", kc_count=np.int64(300), view_ms=50, hot_ratio=3, dark=0.5, decision=0.9, scan_deg=6)
    assert contents.circuit.sizes["kc_front"] == 150
    assert (contents.view_settings.view_ms, contents.view_settings.denoising.hot_ratio) == (50, 3)
    assert (contents.lobe.filter.dark, contents.lobe.shifts) == (0.5, (-1, 0, 1))
    assert contents.tracking.weighing.decision == 0.9


def test_a_model_without_spikes_has_no_processes(frames):
    with pytest.raises(kenyon.BackendError, match="not a spiking model"):
        kenyon.learn(frames[:2], "panorama", "perfect").processes()
