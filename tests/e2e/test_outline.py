"""Lines along silhouettes, borders and creases."""
import math

import numpy as np

from scene_test import SceneTest

SIDE = 128
# x and y are in pixels from the top left, and z is the depth.
FLAT = {"type": "look_at", "eye": [64, 64, -500], "target": [64, 64, 0], "up": [0, -1, 0],
        "height": SIDE}


def quads(*corners):
    """Each has its own vertices."""
    indices = [4 * i + k for i in range(len(corners)) for k in (0, 1, 2, 0, 2, 3)]
    return {"mesh": {"positions": np.reshape(corners, -1).tolist(), "indices": indices}}


def card(left, top, right, bottom, z=0, right_z=None):
    right_z = z if right_z is None else right_z
    return [[left, top, z], [right, top, right_z], [right, bottom, right_z], [left, bottom, z]]


def roof(degrees):
    drop = 40 * math.tan(math.radians(degrees / 2))
    return quads(card(24, 24, 64, 104, drop, 0), card(64, 24, 104, 104, 0, drop))


class Outline(SceneTest):
    def ink(self, *objects, camera=FLAT, outline=None, **keys):
        """How much of each pixel is covered: black lines on white, in linear light."""
        scene = {"size": SIDE, "camera": camera, "objects": objects, "outline": outline or True,
                 "background": "#fff", "default_material": {"color": "#fff"},
                 "pipeline": {"shading": "unlit"}}
        code = self.picture(scene | keys)[..., 0] / 255
        return 1 - np.where(code <= 0.04045, code / 12.92, ((code + 0.055) / 1.055) ** 2.4)

    def test_a_border_has_its_width_and_its_place_at_any_slope_and_size(self):
        for size, width, slope in ((128, 1.5, 0.03), (128, 1, 0), (128, 6, 1), (2048, 2, 0.4)):
            with self.subTest(size=size, width=width, slope=slope):
                edge = [[x, 64.3 + slope * (x - 64), 0] for x in (-9, 140)]
                sheet = quads(edge + [[140, 300, 0], [-9, 300, 0]])
                ink = self.ink(sheet, outline={"width": width}, size=size)
                centres = np.arange(size) + 0.5
                inner = slice(size // 4, -size // 4)
                widths = ink.sum(0)[inner] / math.hypot(1, slope)
                self.assertLess(np.abs(widths - width).max(), 0.12)
                middles = (centres @ ink[:, inner]) / ink.sum(0)[inner]
                expected = 64.3 * size / SIDE + slope * (centres[inner] - size / 2)
                self.assertLess(np.abs(middles - expected).max(), 0.12)

    def test_a_line_thinner_than_a_pixel_is_fainter(self):
        ink = self.ink(quads(card(64.3, -9, 140, 140)), outline={"width": 0.5})
        np.testing.assert_allclose(ink.sum(1), 0.5, atol=0.02)

    def test_a_crease_has_a_line_only_if_it_is_sharper_than_asked(self):
        for bend, crease, width in ((35, 30, 1.5), (25, 30, 0), (12, 10, 1.5), (100, 180, 0)):
            with self.subTest(bend=bend, crease=crease):
                ink = self.ink(roof(bend), outline={"crease": crease})
                np.testing.assert_allclose(ink[30:98, 30:98].sum(1), width, atol=0.02)

    def test_a_flat_face_of_unwelded_pieces_with_t_junctions_has_no_line_when_grazed(self):
        chance = np.random.default_rng(1)
        pieces = []
        for row in range(60):
            cuts = [-50, *np.sort(chance.uniform(-5, 5, 40)), 50]
            pieces += [card(a, row / 6 - 5, b, (row + 1) / 6 - 5) for a, b in zip(cuts, cuts[1:])]
        floor = quads(*np.array(pieces) @ [[0.8, 0.6, 0], [-0.6, 0.8, 0], [0, 0, 1]])
        for height in (3, 0.3, 0.05):
            camera = {"type": "look_at", "eye": [0, -3, height], "target": [0, 0, 0],
                      "up": [0, 0, 1], "fov": min(30, 10 * height)}
            self.assertEqual(self.ink(floor, camera=camera, size=512).max(), 0, height)

    def test_a_sphere_has_one_ring(self):
        sphere = {"shape": "sphere", "scale": 100, "translation": [64, 64, 0]}
        for size in (128, 1024):
            ink = self.ink(sphere, size=size)
            radius = 50 * size / SIDE
            off = np.hypot(*(np.mgrid[:size, :size] + 0.5 - size / 2)) - radius
            self.assertEqual(ink[np.abs(off) > 2.2].max(), 0)
            self.assertAlmostEqual(ink.sum() / (2 * math.pi * radius), 1.5, delta=0.12)

    def test_a_low_step_seen_from_above_has_a_line_and_hides_those_under_it(self):
        ink = self.ink(quads(card(-9, -9, 140, 140, 5), card(50, 50, 70, 70, 0.2),
                             card(32, 32, 96, 96)))
        self.assertEqual(ink[34:94, 34:94].max(), 0)
        np.testing.assert_allclose(ink[34:94].sum(1), 3, atol=0.03)
        ink = self.ink(quads(card(-9, -9, 140, 140, 0.2), card(32, 32, 96, 96)))
        np.testing.assert_allclose(ink[34:94].sum(1), 3, atol=0.03)

    def test_surfaces_that_cut_each_other_have_a_line_there(self):
        ink = self.ink(quads(card(-36, -9, 164, 140), card(-35.75, -9, 164.25, 140, -100, 100)))
        np.testing.assert_allclose(ink[:, 63:65], [[0.5, 1]] * SIDE, atol=0.02)

    def test_objects_that_meet_in_one_plane_have_a_line_between_them(self):
        ink = self.ink(quads(card(-9, -9, 64, 140)), quads(card(64, -9, 140, 140)))
        np.testing.assert_allclose(ink.sum(1), 1.5, atol=0.02)

    def test_only_the_colour_changes_under_each_shading_and_over_nothing(self):
        for shading in ("pbr", "lambert", "vertex", "unlit"):
            scene = {"size": SIDE, "camera": FLAT, "objects": [quads(card(32, 32, 96, 96))],
                     "pipeline": {"shading": shading}}
            plain, depth = self.picture(scene), self.read("out/depth.npy")
            lined = self.picture(scene | {"outline": {"color": "#f00", "width": 3}})
            self.assertEqual(self.read("out/depth.npy"), depth)
            np.testing.assert_allclose(lined[64, 29:33], [[0, 0, 0, 0], [255, 0, 0, 127.5],
                                                          [255, 0, 0, 255], [255, 0, 0, 255]],
                                       atol=0.5)
            np.testing.assert_array_equal(lined[34:94, 34:94], plain[34:94, 34:94])

    def test_a_lens_bends_the_lines(self):
        camera = {"type": "opencv", "K": [[100, 0, 63.5], [0, 100, 63.5], [0, 0, 1]],
                  "distortion": [-0.2, 0, 0, 0]}
        ink = self.ink(quads(card(0.4, -9, 9, 9, 1)), camera=camera)[64]
        self.assertAlmostEqual(ink.sum(), 1.5 * (1 - 3 * 0.2 * 0.4 ** 2), delta=0.1)
        self.assertAlmostEqual(ink @ (np.arange(SIDE) + 0.5) / ink.sum(),
                               64 + 100 * 0.4 * (1 - 0.2 * 0.4 ** 2), delta=0.1)

    def test_bad_values_are_refused(self):
        for setting in ("outline.width=0", "outline.width=33", "outline.crease=181", "outline=[]"):
            self.write("scene.json", {"objects": [{"shape": "cube"}]})
            self.refused("render", "scene.json", "--set", setting, saying="outline")
