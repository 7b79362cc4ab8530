"""The faults that real recordings have, in each format in which they can occur."""

import h5py
import numpy as np
import pytest

import kenyon
from encoders.events.array import join
from encoders.readers import open_recording
from encoders.ros.event_arrays import pack_event_array
from encoders.writers import write_recording
from eval.bench.formats import write_video

SIZE = (240, 180)


FORMATS = [".bag", ".mcap", ".db3", ".h5", ".csv", ".npy"]


@pytest.mark.parametrize("suffix", [*FORMATS, ".txt"])
def test_every_format_keeps_each_event_and_gives_the_same_readings(
    suffix, tmp_path, events, event_memory, clean, same, saved, read
):
    path = saved(events, tmp_path / f"ride{suffix}")
    np.testing.assert_array_equal(read(path), events)
    same(event_memory.recall(path, "direct"), clean)


@pytest.mark.parametrize("suffix", FORMATS)
def test_unsorted_late_and_stray_events(suffix, tmp_path, events, event_memory, clean, same, caplog, saved):
    """Disorder within the horizon changes nothing. The rest is dropped and counted."""
    blocks = (events["t"] - events["t"][0]) // 1000
    shuffled = events[np.argsort(blocks ^ 3, kind="stable")]
    extra = shuffled[[30_000, 40_000, 50_000]].copy()
    extra["t"] += [-500_000, 10**14, 3_000_000]
    faulty = np.insert(shuffled, [30_000, 40_000, 50_000], extra)
    same(event_memory.recall(saved(faulty, tmp_path / f"ride{suffix}"), "direct"), clean)
    assert "2 stray time, 1 late" in caplog.text


@pytest.mark.parametrize("suffix", FORMATS)
def test_events_from_before_the_clock_was_set(suffix, tmp_path, events, event_memory, clean, same, saved, read):
    early = events[:300].copy()
    early["t"] -= events["t"][0]
    path = saved(join([early, events]), tmp_path / f"ride{suffix}")
    same(event_memory.recall(path, "direct"), clean)
    assert read(path, start_s=1.0)["t"][0] - events["t"][0] == pytest.approx(1e6, abs=1000)


@pytest.mark.parametrize(("shift_s", "message"), [(4000, "gap of 4,000 s"), (-30, "clock was reset")])
def test_a_long_gap_or_a_reset_clock_is_refused(events, event_memory, shift_s, message):
    faulty = events.copy()
    faulty["t"][len(events) // 2 :] += shift_s * 10**6
    with pytest.raises(kenyon.RecordingError, match=message):
        event_memory.recall(faulty, "direct")


@pytest.mark.parametrize("suffix", FORMATS)
def test_coordinates_outside_the_sensor(suffix, tmp_path, events, event_memory, caplog, saved):
    few = events.copy()
    swapped = events.copy()
    few["x"][::10_000] = 5000
    swapped["x"] = events["y"]
    swapped["y"] = events["x"]
    event_memory.recall(saved(few, tmp_path / f"few{suffix}"), "direct")
    assert f"{len(few[::10_000])} outside the sensor" in caplog.text
    with pytest.raises(kenyon.RecordingError, match="x and y are swapped"):
        event_memory.recall(saved(swapped, tmp_path / f"swapped{suffix}"), "direct")


@pytest.mark.parametrize(("off", "dtype"), [(0, "u1"), (-1, "i1"), (255, "u1"), (-1, "f8"), (2, "u1")])
@pytest.mark.parametrize("suffix", [".h5", ".npz", ".csv", ".bag"])
def test_polarities(suffix, off, dtype, tmp_path, events, read, bag_of):
    part = events[:2000]
    path = tmp_path / f"ride{suffix}"
    columns = {field: part[field] for field in "xyt"} | {"p": np.where(part["p"], 1, off).astype(dtype)}
    if suffix == ".h5":
        with h5py.File(path, "w") as file:
            file.update({f"events/{name}": values for name, values in columns.items()})
    elif suffix == ".npz":
        np.savez(path, **columns)
    elif suffix == ".csv":
        np.savetxt(
            path,
            np.column_stack([v.astype(np.int64) for v in columns.values()]),
            "%d",
            ",",
            header="x,y,t,p",
            comments="",
        )
    else:
        raw = np.frombuffer(pack_event_array(part, SIZE, 0), np.uint8).copy()
        raw[40::13] = columns["p"].astype(np.int64) % 256
        bag_of(path, {"/events": [raw.tobytes()]})
    if off == 2:
        with pytest.raises(kenyon.RecordingError, match="polarity"):
            read(path)
    else:
        np.testing.assert_array_equal(read(path), part)


def test_the_last_partial_view_is_kept(events, event_memory):
    assert len(event_memory.recall(events[events["t"] < events["t"][0] + 210_000], "direct")) == 3
    assert len(event_memory.recall(events[:1], "direct")) == 1


def test_two_cameras_need_a_topic(tmp_path, events, read, bag_of, messages):
    path = bag_of(tmp_path / "ride.bag", {"/left": messages(events[:900]), "/right": messages(events[900:2000])})
    with h5py.File(tmp_path / "mvsec.hdf5", "w") as file:
        for side, part in (("left", events[:900]), ("right", events[900:2000])):
            file[f"davis/{side}/events"] = np.column_stack([part["x"], part["y"], part["t"] / 1e6, 2.0 * part["p"] - 1])
    for source, topic in ((path, "/right"), (tmp_path / "mvsec.hdf5", "davis/right/events")):
        with pytest.raises(kenyon.RecordingError, match=r"left.*right.*--topic"):
            read(source)
        np.testing.assert_array_equal(read(source, topic=topic), events[900:2000])


@pytest.mark.parametrize("suffix", [".bag", ".h5"])
def test_colour_and_16_bit_frames_never_block_the_events(suffix, tmp_path, events, made, read):
    streams = {"images": np.full((2, 6, 8, 3), 7, np.uint8), "deep": np.full((2, 6, 8), 999, np.uint16)}
    write_recording(made(events, **streams), tmp_path / f"ride{suffix}")
    np.testing.assert_array_equal(read(tmp_path / f"ride{suffix}"), events)
    assert next(open_recording(tmp_path / f"ride{suffix}", topic="deep").frames()).image.max() == 999


@pytest.mark.parametrize("suffix", [".bag", ".mcap", ".db3", ".h5", ".npy", ".aedat4"])
def test_a_cut_file_is_refused(suffix, tmp_path, events, saved, read):
    path = saved(events, tmp_path / f"ride{suffix}")
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2 + 1])
    with pytest.raises(kenyon.RecordingError, match="cut or damaged"):
        read(path)


@pytest.mark.parametrize(
    ("suffix", "ours"),
    [
        (".bag", "encoders.ros.event_messages.unpack_events"),
        (".mcap", "encoders.ros.event_messages.unpack_events"),
        (".h5", "encoders.readers.columns.time_scale"),
        (".h5", "encoders.readers.columns.make_events"),
        (".npy", "encoders.readers.columns.time_scale"),
        (".csv", "encoders.readers.text.time_scale"),
        (".aedat4", "encoders.readers.vendor.make_events"),
        (".raw", "encoders.readers.vendor.make_events"),
    ],
)
@pytest.mark.parametrize("bug", [ValueError, IndexError])
def test_a_bug_in_a_reader_is_not_called_damage(suffix, ours, bug, tmp_path, few, monkeypatch, saved, read):
    def fail(*arguments, **keywords):
        raise bug

    path = saved(few, tmp_path / f"ride{suffix}")
    monkeypatch.setattr(ours, fail)
    with pytest.raises(bug):
        read(path)


@pytest.mark.parametrize("suffix", [".bag", ".h5", ".mp4"])
def test_a_bug_of_the_caller_is_not_called_damage(suffix, tmp_path, few, made):
    def fail(_):
        raise ValueError("the caller's")

    images = np.zeros((2, 16, 16), np.uint8)
    path = tmp_path / f"ride{suffix}"
    if suffix == ".mp4":
        write_video(images, path)
    else:
        write_recording(made(few, images=images), path)
    recording = open_recording(path)
    with pytest.raises(ValueError, match="the caller's"):
        list(recording.frames(fail))
    with pytest.raises(ValueError, match="the caller's"), recording.watched(fail):
        list(recording.events() if recording.sensor == "events" else recording.frames())
