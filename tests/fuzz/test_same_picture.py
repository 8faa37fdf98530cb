"""A model that is saved in an odd way is framed and lit as the plain one is."""
import itertools
import struct

import numpy as np

from gltf_seeds import CORNERS, Quad, draco
from support import ProgramTest, pixels

CUBE = list(itertools.product((-1, 1), repeat=3))
FACES = [face for a, b, c, d in ((0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6),
                                 (0, 2, 6, 4), (1, 5, 7, 3)) for face in ((a, b, c), (a, c, d))]


def stl(faces):
    return bytes(80) + struct.pack("<I", len(faces)) + b"".join(
        struct.pack("<12x9f2x", *(x for corner in face for x in CUBE[corner])) for face in faces)


def obj(half_side, centre):
    lines = [("v", *(at + half_side * x for at, x in zip(centre, corner))) for corner in CUBE]
    lines += [("f", *(corner + 1 for corner in face)) for face in FACES]
    return "".join("%s %r %r %r\n" % line for line in lines).encode()


def gltf_cube(**node):
    """Single-sided, with eight vertices and no normals."""
    model = Quad()
    model.attributes["POSITION"] = model.accessor("f", 3, sum(CUBE, ()))
    model.primitive["indices"] = model.accessor("B", 1, sum(FACES, ()))
    model.node.update(node)
    return model


class SamePicture(ProgramTest):
    def draw(self, content):
        self.write("model", content)
        return pixels(self.rasterd("render", "model", "--strict", "--size", 64, "-o", "-",
                                   "--set", "pipeline.shading=lambert",
                                   "--set", "pipeline.antialias=none").stdout)

    def assert_same(self, odd, plain, edge_pixels=0):
        odd, plain = self.draw(odd), self.draw(plain)
        self.assertGreater(np.count_nonzero(plain[..., 3]), 1000)
        self.assertLessEqual(np.count_nonzero((odd != plain).any(axis=2)), edge_pixels)

    def test_all_or_half_of_an_stls_facets_are_reversed(self):
        for step in (1, 2):
            faces = [face if i % step else face[::-1] for i, face in enumerate(FACES)]
            self.assert_same(stl(faces), stl(FACES))

    def test_an_obj_is_georeferenced(self):
        self.assert_same(obj(0.05, (500000, 5000000, 100)), obj(0.05, (0, 0, 0)), 4)

    def test_a_gltf_without_normals_has_one_shade_on_each_face(self):
        picture = self.draw(gltf_cube().glb())
        shades = np.unique(picture[picture[..., 3] > 0][:, :3], axis=0)
        self.assertEqual(len(shades), 3)
        self.assertGreater(shades.min(), 20)

    def test_a_single_sided_cube_is_mirrored_once_or_twice(self):
        model = gltf_cube(scale=[-1, 1, 1])
        self.assert_same(model.glb(), gltf_cube().glb(), 4)
        model.add("nodes", {"children": [0], "scale": [1, -1, 1]})
        self.assert_same(model.glb(), gltf_cube().glb(), 4)

    def test_a_skin_takes_the_mesh_far_from_its_node(self):
        model = gltf_cube(skin=0, scale=[1, 7, 1])
        model.attributes.update(JOINTS_0=model.accessor("B", 4, [0] * 32),
                                WEIGHTS_0=model.accessor("f", 4, [1, 0, 0, 0] * 8))
        joint = model.add("nodes", {"scale": [100] * 3, "translation": [500, 0, 0]})
        model.root["skins"] = [{"joints": [joint]}]
        self.assert_same(model.glb(), gltf_cube().glb(), 4)

    def test_positions_are_quantized_or_compressed(self):
        model = Quad()
        model.attributes["POSITION"] = model.accessor(
            "h", 3, [int(x * 32766) for x in CORNERS], normalized=True)
        model.node["scale"] = [3] * 3
        self.assert_same(model.glb(), Quad().glb(), 4)
        self.assert_same(draco().glb(), Quad().glb())
