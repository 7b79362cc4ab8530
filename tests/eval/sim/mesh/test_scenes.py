import numpy as np
import pytest
from PIL import Image

import kenyon
from encoders.readers import open_recording
from eval.harness import evaluate
from eval.sim.mesh.scenes import Site, mesh_files, one_mesh
from eval.sim.ride import FIRST_RIDE, SECOND_RIDE
from lava_models.base.errors import RecordingError


def copy_as(street, name):
    for suffix in (".csv", ".glb"):
        street.with_name(name + suffix).write_bytes(street.with_suffix(suffix).read_bytes())
    return street.with_stem(name)


def skies_of(site):
    scene = site.scene()
    return [round(255 * scene.lit(day).light.dome.mean() ** (1 / 2.2)) for day in (FIRST_RIDE, SECOND_RIDE)]


def test_each_day_has_its_sky(street, tmp_path):
    assert Site.of(street).scene().lit(SECOND_RIDE).light.dome is None
    for name, grey in {"park": 10, "hacienda": 100, "cornfield_crossing": 200}.items():
        Image.new("L", (8, 4), grey).save(tmp_path / f"{name}_sky.png")
    assert skies_of(Site.of(street)) == [10, 100]
    assert skies_of(Site.of(copy_as(street, "hacienda"))) == [100, 200]
    given = Site.of(street, sky=tmp_path / "hacienda_sky.png", second_sky=tmp_path / "park_sky.png")
    assert skies_of(given) == [100, 10]


def test_a_line_that_is_missing_or_off_the_mesh_is_refused(street):
    street.with_suffix(".csv").write_text("x,y,z\n0,0,0\n0,0,-9\n30,1.5,-9\n")
    with pytest.raises(RecordingError, match=r"of the centre line lies on the ground of .*park\.glb"):
        Site.of(street).scene()
    street.with_suffix(".csv").unlink()
    with pytest.raises(RecordingError, match=r"park\.csv is missing"):
        Site.of(street)


def test_a_folder_stands_for_its_meshes(street, tmp_path):
    other = copy_as(street, "lane")
    assert mesh_files([tmp_path]) == [other, street]
    refusals = {tmp_path: "several worlds", tmp_path / "no.glb": "does not exist", tmp_path / "park.csv": "not a .glb"}
    for path, message in refusals.items():
        with pytest.raises(RecordingError, match=message):
            one_mesh(path)


def test_follow_reports_each_world_and_all(street, tmp_path):
    copy_as(street, "lane").with_suffix(".csv").write_text("x,y,z\n0,0,0\n20,0,1\n")
    options = {"worlds": tmp_path, "models": ["matcher"], "sensor": "frames", "carries": 0}
    results = evaluate("follow", tmp_path / "out", **options)
    assert [row["world"] for row in results["worlds"]] == ["lane", "park"]
    assert [row["km"] for row in results["worlds"]] == pytest.approx([0.02, 0.03], abs=0.001)
    (total,) = results["models"]
    assert total["resets"] == 0
    assert total["mean error (m)"] < 1
    assert total["on route, right"] > 0.5
    assert total["on route, wrong"] < 0.1
    assert "placed again" not in total


def test_follow_refuses_one_line_for_several_worlds(street, tmp_path):
    with pytest.raises(kenyon.SettingError, match="centre line of one world"):
        evaluate("follow", tmp_path / "out", worlds=[street, street], track=street.with_suffix(".csv"))


def test_simulate_writes_forward_events_in_a_mesh(street, cli, tmp_path):
    done = cli("simulate", "--world", street, "--camera", "forward:90", "--length-m", 5, "-o", "ride.h5")
    assert "5 m in 1 s, for --camera forward:90" in done.stderr
    events = np.concatenate(list(open_recording(tmp_path / "ride.h5").events()))
    assert (events["x"].max(), events["y"].max()) == (95, 53)
    assert len(events) > 10_000
    assert "do not go with" in cli("simulate", "--world", street, "--detour", "-o", "ride.h5", status=2).stderr
