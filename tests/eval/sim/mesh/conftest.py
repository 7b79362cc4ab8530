import io
import json
import struct

import numpy as np
import pytest
from PIL import Image

from eval.sim.mesh.gltf import read_world
from eval.sim.mesh.renderer import MeshRenderer
from eval.sim.render import Light

COMPONENT_TYPES = {"float32": 5126, "uint32": 5125, "uint16": 5123, "uint8": 5121}
CORNERS_UV = np.array([[0, 0], [1, 0], [1, 1], [0, 1]], np.float32)
OVERCAST = Light(sunshine=0, dome=np.ones((1, 1)))


class Glb:
    """Writes glTF by its specification, so that no convention of trimesh's can cancel itself out."""

    def __init__(self, path):
        self.path = path
        self.binary = b""
        self.tree = {"asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": []}]}

    def add(self, kind, item):
        self.tree.setdefault(kind, []).append(item)
        return len(self.tree[kind]) - 1

    def view(self, data):
        index = self.add("bufferViews", {"buffer": 0, "byteOffset": len(self.binary), "byteLength": len(data)})
        self.binary += data + bytes(-len(data) % 4)
        return index

    def accessor(self, rows, **more):
        kind = f"VEC{rows.shape[1]}" if rows.ndim > 1 else "SCALAR"
        layout = {"componentType": COMPONENT_TYPES[rows.dtype.name], "count": len(rows), "type": kind}
        return self.add("accessors", {"bufferView": self.view(rows.tobytes())} | layout | more)

    def mesh(self, corners, texture=None, factor=None, colours=None, repeats=1, **material):
        """A quadrilateral, whose corners go clockwise from the texture's top left."""
        attributes = {"POSITION": self.accessor(np.array(corners, np.float32))}
        primitive = {"attributes": attributes, "indices": self.accessor(np.array([0, 2, 1, 0, 3, 2], np.uint32))}
        base = {} if factor is None else {"baseColorFactor": factor}
        if texture is not None:
            png = io.BytesIO()
            Image.fromarray(np.array(texture, np.uint8)).save(png, "png")
            image = self.add("images", {"bufferView": self.view(png.getvalue()), "mimeType": "image/png"})
            base["baseColorTexture"] = {"index": self.add("textures", {"source": image})}
            attributes["TEXCOORD_0"] = self.accessor(CORNERS_UV * repeats)
        if colours is not None:
            attributes["COLOR_0"] = self.accessor(np.tile(colours, (4, 1)), normalized=colours.dtype.kind == "u")
        if base:
            primitive["material"] = self.add("materials", {"pbrMetallicRoughness": base} | material)
        return self.add("meshes", {"primitives": [primitive]})

    def root(self, **node):
        self.tree["scenes"][0]["nodes"].append(self.add("nodes", node))
        return self

    def wall(self, x=10, half=4, **look):
        """Across the way of a camera that looks east from the origin, and centred on its eye."""
        top = 1.2 + half
        bottom = 1.2 - half
        corners = [[x, top, -half], [x, top, half], [x, bottom, half], [x, bottom, -half]]
        return self.root(mesh=self.mesh(corners, **look))

    def floor(self, y=0, half=100, **look):
        corners = [[-half, y, -half], [half, y, -half], [half, y, half], [-half, y, half]]
        return self.root(mesh=self.mesh(corners, **look))

    def write(self):
        text = json.dumps(self.tree | {"buffers": [{"byteLength": len(self.binary)}]}).encode()
        text += b" " * (-len(text) % 4)
        chunks = struct.pack("<I4s", len(text), b"JSON") + text
        chunks += struct.pack("<I4s", len(self.binary), b"BIN\0") + self.binary
        self.path.write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks)
        return self.path

    def world(self):
        return read_world(self.write())

    def seen(self, pose=(0, 0, 0, 0), light=OVERCAST, forward_deg=90, tilt_rad=(0, 0)):
        """Forward, a pixel is 0.2 m at 10 m, and ahead lies between columns 49 and 50 and rows 69 and 70."""
        return MeshRenderer(self.world(), light, 100, 100, forward_deg).render(np.array(pose, float), tilt_rad)


@pytest.fixture
def glb(tmp_path):
    pytest.importorskip("trimesh")
    pytest.importorskip("embreex")
    return Glb(tmp_path / "park.glb")


@pytest.fixture
def street(glb):
    """A road that climbs eastwards for 30 m between walls of coloured patches, with its centre line."""
    rng = np.random.default_rng(0)

    def patches(rows, columns):
        return rng.integers(256, size=(rows, columns, 3)).repeat(8, axis=0).repeat(8, axis=1)

    glb.root(mesh=glb.mesh([[-20, -1, -8], [60, 3, -8], [60, 3, 8], [-20, -1, 8]], factor=[0.2, 0.2, 0.2, 1]))
    for z in (-8, 8):
        glb.root(mesh=glb.mesh([[-20, 11, z], [60, 11, z], [60, -1, z], [-20, -1, z]], texture=patches(4, 32)))
    glb.wall(x=60, half=12, texture=patches(8, 8))
    glb.path.with_suffix(".csv").write_text("x_m,y_m,z_m\n0,0,0\n30,0,1.5\n")
    return glb.write()
