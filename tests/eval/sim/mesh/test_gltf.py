import json
import sys

import numpy as np
import pytest

from encoders.optics.pooling import LUMA
from eval.sim.mesh import embree
from eval.sim.mesh.gltf import BARE_ALBEDO, read_world
from eval.sim.mesh.rays import DAYLIGHT
from lava_models.base.errors import BackendError, RecordingError

BLACK = [0, 0, 0, 1]
GREEN = [0, 1, 0, 1]
AHEAD = (70, 50)
RED_SHARE, GREEN_SHARE, BLUE_SHARE = LUMA


def test_a_texture_is_upright_and_not_mirrored(glb):
    quarters = np.kron([[255, 0], [128, 64]], np.ones((16, 16)))
    albedo = glb.wall(texture=quarters).seen()[60:81:20, 40:61:20] / DAYLIGHT
    np.testing.assert_allclose(albedo, [[1, 0], [0.216, 0.05]], atol=0.005)


@pytest.mark.parametrize(
    ("look", "albedo"),
    [
        ({}, BARE_ALBEDO),
        ({"factor": GREEN}, GREEN_SHARE),
        ({"factor": [0.2, 0.2, 0.2, 1]}, 0.2),
        ({"texture": [[[255, 0, 0]]]}, RED_SHARE),
        ({"texture": [[[255, 255, 0]]], "factor": GREEN}, GREEN_SHARE),
        ({"colours": np.array([0, 0, 1], np.float32)}, BLUE_SHARE),
        ({"colours": np.array([51, 51, 51, 255], np.uint8)}, 0.2),
        ({"colours": np.array([13000, 13000, 13000, 65535], np.uint16)}, 0.2),
        ({"colours": np.array([13000, 13000, 13000, 65535], np.uint16), "factor": [1, 1, 1, 1]}, 0.2),
        ({"colours": np.array([0.5, 0.5, 0.5], np.float32), "texture": [[[0, 255, 0]]]}, GREEN_SHARE / 2),
    ],
)
def test_every_way_to_colour_a_mesh(glb, look, albedo):
    assert glb.wall(**look).seen()[AHEAD] / DAYLIGHT == pytest.approx(albedo, abs=0.005)


@pytest.mark.parametrize(
    ("material", "sky_showing"),
    [
        ({}, [0, 0]),
        ({"alphaMode": "MASK"}, [1, 0]),
        ({"alphaMode": "MASK", "alphaCutoff": 0.1}, [0, 0]),
        ({"alphaMode": "BLEND"}, [0.8, 0.2]),
    ],
)
def test_alpha_counts_as_the_material_says(glb, material, sky_showing):
    texture = np.zeros((32, 32, 4))
    texture[..., 3] = np.repeat([51, 204], 16)
    np.testing.assert_allclose(glb.wall(texture=texture, **material).seen()[70, [40, 60]], sky_showing, atol=0.01)


def test_nodes_place_a_mesh_through_their_parents_and_more_than_once(glb):
    square = glb.mesh([[-1, 1, 0], [1, 1, 0], [1, -1, 0], [-1, -1, 0]], factor=BLACK)
    quarter_turn = [0, 0.5**0.5, 0, 0.5**0.5]
    child = glb.add("nodes", {"mesh": square, "translation": [2, 0, 0], "scale": [1, 2, 1]})
    glb.root(children=[child], rotation=quarter_turn, translation=[10, 1.2, 0])
    glb.root(mesh=square, matrix=[0, 0, -1, 0, 0, 1, 0, 0, 1, 0, 0, 0, 10, 5.2, 6, 1])
    expected = np.ones((100, 100))
    expected[60:80, 35:45] = 0
    expected[45:55, 75:85] = 0
    np.testing.assert_allclose(glb.seen(), expected, atol=1e-6)


def test_triangles_that_are_not_finite_or_have_no_area_are_left_out(glb):
    glb.wall().wall(x=np.nan).wall(half=0)
    assert len(glb.world().faces) == 2


@pytest.mark.parametrize("kept", [0, 3, 12, 40, -30])
def test_a_cut_file_is_refused(glb, kept):
    path = glb.wall(factor=GREEN).write()
    path.write_bytes(path.read_bytes()[:kept])
    with pytest.raises(RecordingError, match=r"park\.glb cannot be read as glTF"):
        read_world(path)


def test_a_gltf_file_takes_its_buffer_from_beside_it(glb, tmp_path):
    glb.wall(texture=[[[0, 255, 0]]])
    (tmp_path / "park.bin").write_bytes(glb.binary)
    buffers = [{"uri": "park.bin", "byteLength": len(glb.binary)}]
    (tmp_path / "park.gltf").write_text(json.dumps(glb.tree | {"buffers": buffers}))
    np.testing.assert_allclose(read_world(tmp_path / "park.gltf").textures.texels, [[GREEN_SHARE, 1]], atol=1e-6)


def test_a_file_without_triangles_is_refused(glb):
    with pytest.raises(RecordingError, match="no triangles"):
        glb.wall(half=0).world()


def test_a_texture_that_cannot_be_read_is_refused(glb):
    glb.wall(texture=[[255]])
    glb.tree["images"] = [{"uri": "left_behind.png"}]
    with pytest.raises(RecordingError, match="texture"):
        glb.world()


@pytest.mark.parametrize("package", ["trimesh", "embreex"])
def test_without_the_extra_the_error_names_it(glb, monkeypatch, package):
    monkeypatch.setitem(sys.modules, package, None)
    embree.library.cache_clear()
    with pytest.raises(BackendError, match="extra `mesh`"):
        glb.wall().world()
