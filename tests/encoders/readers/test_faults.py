"""The faults that real recordings have, in each format in which they can occur."""

import struct

import h5py
import numpy as np
import pytest
from rosbags.rosbag1 import Writer

import kenyon
from encoders.events.array import join
from encoders.readers import open_recording
from encoders.recording import FIX, Frame, Recording
from encoders.ros.event_arrays import EVENT_ARRAY, event_types, pack_event_array
from encoders.survey import survey
from encoders.writers import write_recording
from eval.bench.formats import write_ros2, write_with_faery

SIZE = (240, 180)
FORMATS = [".bag", ".mcap", ".db3", ".h5", ".csv", ".npy"]


class Made(Recording):
    sensor, size = "events", SIZE

    def __init__(self, events, **streams):
        super().__init__("made")
        self._events, self._streams, self.frame_streams = events, streams, list(streams)

    def events(self):
        return iter([self._events])

    def frames(self, wanted=None, stream="images"):
        return (Frame(image, int(self._events["t"][0]) + k) for k, image in enumerate(self._streams[stream]))


def saved(events, path):
    if path.suffix in (".mcap", ".db3"):
        write_ros2([events], SIZE, path)
    elif path.suffix in (".aedat4", ".raw"):
        write_with_faery(events, SIZE, path)
    elif path.suffix == ".npy":
        np.save(path, events)
    else:
        write_recording(Made(events), path)
    return path


def read(path, **options):
    return join(list(kenyon.read_events(path, **options)))


def bag_of(path, topics, compression=None, delay_ns=0):
    """`topics` maps each name to its raw messages."""
    writer = Writer(path)
    if compression:
        writer.set_compression(Writer.CompressionFormat[compression])
    with writer:
        for topic, messages in topics.items():
            connection = writer.add_connection(topic, EVENT_ARRAY, typestore=event_types())
            for index, raw in enumerate(messages):
                writer.write(connection, 1_700_000_000 * 10**9 + index * 10**7 + delay_ns, raw)
    return path


def messages(events, size=SIZE):
    return [pack_event_array(part, size, 0) for part in np.array_split(events, 30)]


@pytest.fixture(scope="module")
def clean(event_memory, events):
    return event_memory.recall(events, "direct")


@pytest.mark.parametrize("suffix", [*FORMATS, ".txt"])
def test_every_format_keeps_each_event_and_gives_the_same_readings(suffix, tmp_path, events, event_memory, clean, same):
    path = saved(events, tmp_path / f"ride{suffix}")
    np.testing.assert_array_equal(read(path), events)
    same(event_memory.recall(path, "direct"), clean)


@pytest.mark.parametrize("suffix", [".aedat4", ".raw"])
def test_the_makers_formats_keep_each_event(suffix, tmp_path, events):
    expected = events.copy()
    expected["t"] -= events["t"][0]
    order = ["t", "y", "x", "p"]
    np.testing.assert_array_equal(
        np.sort(read(saved(events, tmp_path / f"ride{suffix}")), order=order), np.sort(expected, order=order)
    )


def test_bag_to_hdf5_to_bag_keeps_events_gnss_and_depth(tmp_path, bag, events):
    write_recording(open_recording(bag), tmp_path / "a.h5")
    write_recording(open_recording(tmp_path / "a.h5"), tmp_path / "b.bag")
    np.testing.assert_array_equal(read(tmp_path / "b.bag"), read(bag))
    fields = ["t", "lat", "lon"]
    np.testing.assert_array_equal(
        open_recording(tmp_path / "b.bag").fixes()[fields], open_recording(bag).fixes()[fields]
    )
    depth = np.random.default_rng(0).random((2, 5, 7)).astype(np.float32)
    write_recording(Made(events, depth=depth), tmp_path / "c.bag")
    write_recording(open_recording(tmp_path / "c.bag"), tmp_path / "d.h5")
    np.testing.assert_array_equal([f.image for f in open_recording(tmp_path / "d.h5").frames(stream="depth")], depth)


@pytest.mark.parametrize("suffix", FORMATS)
def test_unsorted_late_and_stray_events(suffix, tmp_path, events, event_memory, clean, same, caplog):
    """Disorder within the horizon changes nothing. The rest is dropped and counted."""
    blocks = (events["t"] - events["t"][0]) // 1000
    shuffled = events[np.argsort(blocks ^ 3, kind="stable")]
    extra = shuffled[[30_000, 40_000, 50_000]].copy()
    extra["t"] += [-500_000, 10**14, 3_000_000]
    faulty = np.insert(shuffled, [30_000, 40_000, 50_000], extra)
    same(event_memory.recall(saved(faulty, tmp_path / f"ride{suffix}"), "direct"), clean)
    assert "2 stray time, 1 late" in caplog.text


@pytest.mark.parametrize("suffix", FORMATS)
def test_events_from_before_the_clock_was_set(suffix, tmp_path, events, event_memory, clean, same):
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
def test_coordinates_outside_the_sensor(suffix, tmp_path, events, event_memory, caplog):
    few, swapped = events.copy(), events.copy()
    few["x"][::10_000] = 5000
    swapped["x"], swapped["y"] = events["y"], events["x"]
    event_memory.recall(saved(few, tmp_path / f"few{suffix}"), "direct")
    assert f"{len(few[::10_000])} outside the sensor" in caplog.text
    with pytest.raises(kenyon.RecordingError, match="x and y are swapped"):
        event_memory.recall(saved(swapped, tmp_path / f"swapped{suffix}"), "direct")


@pytest.mark.parametrize(("off", "dtype"), [(0, "u1"), (-1, "i1"), (255, "u1"), (-1, "f8"), (2, "u1")])
@pytest.mark.parametrize("suffix", [".h5", ".npz", ".csv", ".bag"])
def test_polarities(suffix, off, dtype, tmp_path, events):
    part, path = events[:2000], tmp_path / f"ride{suffix}"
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


@pytest.mark.parametrize("compression", [None, "LZ4", "BZ2"])
def test_compression_late_bag_time_and_messages_of_0_or_1_events(
    compression, tmp_path, events, event_memory, clean, same
):
    empty = struct.pack("<7I", 0, 0, 0, 0, 180, 240, 0)
    raws = [empty, pack_event_array(events[:1], SIZE, 0), empty, *messages(events[1:])]
    path = bag_of(tmp_path / "ride.bag", {"data": raws}, compression, delay_ns=20_000_000)
    same(event_memory.recall(path, "direct"), clean)


def test_the_last_partial_view_is_kept(events, event_memory):
    assert len(event_memory.recall(events[events["t"] < events["t"][0] + 210_000], "direct")) == 3
    assert len(event_memory.recall(events[:1], "direct")) == 1


def test_a_size_of_zero_comes_from_the_camera_or_is_asked_for(tmp_path, events):
    path = bag_of(tmp_path / "ride.bag", {"/events": messages(events, (0, 0))})
    assert kenyon.learn(path, "navdataset", backend="direct").contents.camera.size == SIZE
    assert kenyon.learn(path, "forward", backend="direct", size=SIZE).contents.camera.size == SIZE
    with pytest.raises(kenyon.RecordingError, match="--size"):
        kenyon.learn(path, "forward")


def test_two_cameras_need_a_topic(tmp_path, events):
    path = bag_of(tmp_path / "ride.bag", {"/left": messages(events[:900]), "/right": messages(events[900:2000])})
    with h5py.File(tmp_path / "mvsec.hdf5", "w") as file:
        for side, part in (("left", events[:900]), ("right", events[900:2000])):
            file[f"davis/{side}/events"] = np.column_stack([part["x"], part["y"], part["t"] / 1e6, 2.0 * part["p"] - 1])
    for source, topic in ((path, "/right"), (tmp_path / "mvsec.hdf5", "davis/right/events")):
        with pytest.raises(kenyon.RecordingError, match=r"left.*right.*--topic"):
            read(source)
        np.testing.assert_array_equal(read(source, topic=topic), events[900:2000])


def test_dsec_and_event_utils_layouts(tmp_path, events):
    import hdf5plugin

    with h5py.File(tmp_path / "dsec.h5", "w") as file:
        file["t_offset"], file["ms_to_idx"] = events["t"][0], [0]
        for name, values in (
            ("x", events["x"]),
            ("y", events["y"]),
            ("p", events["p"].astype("u1")),
            ("t", (events["t"] - events["t"][0]).astype("u4")),
        ):
            file.create_dataset(f"events/{name}", data=values, **hdf5plugin.Blosc())
    with h5py.File(tmp_path / "utils.h5", "w") as file:
        file.attrs["sensor_resolution"] = (180, 240)
        file.update(
            {
                "events/xs": events["x"],
                "events/ys": events["y"],
                "events/ts": events["t"] / 1e6,
                "events/ps": events["p"],
            }
        )
    for name, size in (("dsec.h5", (640, 480)), ("utils.h5", SIZE)):
        np.testing.assert_array_equal(read(tmp_path / name), events)
        assert open_recording(tmp_path / name).size == size


def test_another_definition_under_the_same_name_is_not_misread(tmp_path, events):
    definition = (
        "uint32 height\nuint32 width\nEvent[] events\n"
        + "=" * 80
        + "\nMSG: dvs_msgs/Event\ntime ts\nuint16 y\nuint16 x\nbool polarity"
    )
    rows = b"".join(struct.pack("<IIHH?", t // 10**6, t % 10**6 * 1000, y, x, p) for x, y, t, p in events[:50].tolist())
    with Writer(tmp_path / "other.bag") as writer:
        connection = writer.add_connection("/events", EVENT_ARRAY, msgdef=definition, md5sum="0" * 32)
        writer.write(connection, 1, struct.pack("<III", 180, 240, 50) + rows)
    np.testing.assert_array_equal(read(tmp_path / "other.bag"), events[:50])


@pytest.mark.parametrize("suffix", [".bag", ".h5"])
def test_colour_and_16_bit_frames_never_block_the_events(suffix, tmp_path, events):
    streams = {"images": np.full((2, 6, 8, 3), 7, np.uint8), "deep": np.full((2, 6, 8), 999, np.uint16)}
    write_recording(Made(events, **streams), tmp_path / f"ride{suffix}")
    np.testing.assert_array_equal(read(tmp_path / f"ride{suffix}"), events)
    assert next(open_recording(tmp_path / f"ride{suffix}", topic="deep").frames()).image.max() == 999


@pytest.mark.parametrize("suffix", [".bag", ".mcap", ".db3", ".h5", ".npy", ".aedat4"])
def test_a_cut_file_is_refused(suffix, tmp_path, events):
    path = saved(events, tmp_path / f"ride{suffix}")
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2 + 1])
    with pytest.raises(kenyon.RecordingError, match="cut or damaged"):
        read(path)


def test_gnss_in_a_second_bag_beside_the_events(tmp_path, events):
    class Gnss(Recording):
        def fixes(self):
            return np.array(
                [(events["t"][0] + k * 10**6, 52 + k * 1e-4, 4.0, np.nan, np.nan, 1) for k in range(3)], FIX
            )

    saved(events, tmp_path / "0_DVS.bag")
    write_recording(Gnss("gnss"), tmp_path / "0_GPS.bag")
    memory = kenyon.learn(tmp_path, "navdataset", backend="direct", positions="gnss")
    assert memory.contents.routes[0].distances_mm[10] == pytest.approx(11_130, abs=30)


def test_a_declared_length_that_the_file_cannot_hold_is_refused(tmp_path):
    with h5py.File(tmp_path / "huge.h5", "w") as file:
        for name in ("xs", "ys", "ts", "ps"):
            file.create_dataset(f"events/{name}", (10**12,), "f8", chunks=(1024,))
    with pytest.raises(kenyon.RecordingError, match="declares far more"):
        read(tmp_path / "huge.h5")


def test_info_counts_the_faults(events):
    faulty = events.copy()
    faulty["t"][40_000] -= 200_000
    facts, picture = survey(open_recording(faulty, size=SIZE))
    assert (facts["events"], facts["backward_steps"], facts["left_out"]["late"], facts["hot_pixels"]) == (
        len(events),
        1,
        1,
        12,
    )
    assert picture.shape == SIZE[::-1]
