import numpy as np

from encoders.readers import open_recording
from encoders.writers import write_recording


def test_bag_to_hdf5_to_bag_keeps_events_gnss_and_depth(tmp_path, bag, events, made, read):
    write_recording(open_recording(bag), tmp_path / "a.h5")
    write_recording(open_recording(tmp_path / "a.h5"), tmp_path / "b.bag")
    np.testing.assert_array_equal(read(tmp_path / "b.bag"), read(bag))
    fields = ["t", "lat", "lon"]
    np.testing.assert_array_equal(
        open_recording(tmp_path / "b.bag").fixes()[fields], open_recording(bag).fixes()[fields]
    )
    depth = np.random.default_rng(0).random((2, 5, 7)).astype(np.float32)
    write_recording(made(events, depth=depth), tmp_path / "c.bag")
    write_recording(open_recording(tmp_path / "c.bag"), tmp_path / "d.h5")
    np.testing.assert_array_equal([f.image for f in open_recording(tmp_path / "d.h5").frames(stream="depth")], depth)
