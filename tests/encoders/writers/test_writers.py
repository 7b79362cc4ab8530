"""What each writer makes, read without Kenyon's readers."""

import h5py
import numpy as np
import pytest

import kenyon
from encoders.events.array import EVENT
from encoders.readers import open_recording
from encoders.recording import FIX, IMU, Frame, Recording, every
from encoders.writers import write_recording


class Ride(Recording):
    sensor = "events"
    size = (240, 180)

    def __init__(self, rows=((3, 40, 1_500, True), (239, 0, 12_000_001, False))):
        super().__init__("my ride.bag")
        self._rows = list(rows)
        self.frame_streams = ["images"]
        self.unread = ["/tf"]

    def events(self):
        return iter([np.array(self._rows, EVENT)])

    def frames(self, wanted=every, stream="images"):
        return iter([Frame(np.uint8([[1, 2, 3]])), Frame(np.uint8([[4, 5, 6]]))])

    def fixes(self):
        return np.array([(2_500_000, 52, 4, 90, 5, 3)], FIX)

    def imu(self):
        return np.array([(3_000_000, 1, 2, 3, 4, 5, 6)], IMU)


def test_text(tmp_path):
    ride = Ride([(3, 40, 1_500, True), (-1, 0, -12_000_001, False)])
    assert write_recording(ride, tmp_path / "a.csv", masked=True) == ["GNSS", "IMU", "frames (images)", "/tf"]
    assert (tmp_path / "a.csv").read_text().splitlines() == [
        "from_file: my_ride.bag, resolution: 240x180, masked: True, unwrapped: False",
        "t,x,y,p",
        "0.001500,3,40,1",
        "-12.000001,-1,0,0",
    ]


def test_hdf5(tmp_path):
    expected = {
        "events/xs": [3, 239],
        "events/ys": [40, 0],
        "events/ts": [0.0015, 12.000001],
        "events/ps": [True, False],
        "gps/rosTime": [2.5],
        "gps/lat": [52],
        "gps/heading": [90],
        "gps/gSpeed": [5],
        "gps/hAcc": [3],
        "imu/w_x": [4],
        "images/image000000001": [[4, 5, 6]],
    }
    assert write_recording(Ride(), tmp_path / "a.h5") == ["/tf"]
    with h5py.File(tmp_path / "a.h5") as file:
        assert {name: file[name][()].tolist() for name in expected} == expected
        assert file["events"].attrs["resolution"].tolist() == [240, 180]
        assert file["images/image000000001"].attrs["timestamp"] == 0.2


def test_bag(tmp_path):
    from rosbags.highlevel import AnyReader

    assert write_recording(Ride(), tmp_path / "a.bag") == ["the heading and speed of GNSS fixes", "/tf"]
    with AnyReader([tmp_path / "a.bag"]) as bag:
        assert [time_ns // 10**6 for _, time_ns, _ in bag.messages()] == [100, 200, 2500, 3000, 6000]
        last = {topic.topic: bag.deserialize(raw, topic.msgtype) for topic, _, raw in bag.messages()}
    fix = last["/gnss/fix"]
    assert (fix.latitude, fix.longitude, fix.position_covariance[0], fix.header.stamp.nanosec) == (52, 4, 9, 5 * 10**8)
    assert (last["/imu"].linear_acceleration.y, last["/imu"].angular_velocity.z) == (2, 6)
    assert (last["/images"].width, last["/images"].data.tolist()) == (3, [4, 5, 6])
    assert [event.x for event in last["/dvs/events"].events] == [3, 239]
    np.testing.assert_array_equal(open_recording(tmp_path / "a.bag").imu(), Ride().imu())


@pytest.mark.parametrize(
    ("name", "t_us", "message"),
    [("a.bag", -1, "before 0"), ("a.bag", 2**32 * 10**6, "after 2106"), ("a.mp4", 0, "must end in")],
)
def test_what_cannot_be_written_leaves_no_file(name, t_us, message, tmp_path):
    with pytest.raises(kenyon.KenyonError, match=message):
        write_recording(Ride([(0, 0, t_us, True)]), tmp_path / name)
    assert not list(tmp_path.iterdir())
