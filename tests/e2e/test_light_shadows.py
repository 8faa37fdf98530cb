"""The shadows of lights, from depth maps and from rays, against closed forms."""
import math

import numpy as np

from lit_scenes import GLASS, SQUARE, LightTest, cube_of, matte, model_of, sun
from support import CUBE, png

DOWN = [0, -1, 0]


def uncovered(place):
    """The share of a disc that shows past an edge, which is `place` radii beyond its centre."""
    place = np.clip(place, -1, 1)
    return 0.5 + (place * np.sqrt(1 - place ** 2) + np.arcsin(place)) / math.pi


class Mapped(LightTest):
    QUALITY = "fast"
    PENUMBRA_ERROR = 0.09

    def light(self, scene):
        return super().light({"quality": self.QUALITY} | scene)

    def roof(self, height, unit=1):
        """Black, and over the floor's left half."""
        return self.model(model_of(SQUARE, matte((0, 0, 0))), scale=6 * unit,
                          translation=[-3 * unit, height * unit, 0])

    def profile(self, *scene, **keys):
        return self.on_floor(*scene, **keys)[90:110, :, 1].mean(0)

    def test_a_hard_shadow_has_its_place_at_any_scale(self):
        for unit in (1e-6, 1, 1e6):
            with self.subTest(unit=unit):
                shown = self.profile([self.floor(side=50 * unit), self.roof(1, unit)],
                                     [sun([0.5, -1, 0])], unit)
                self.assertEqual(shown[self.XS < 0.44].max(), 0)
                np.testing.assert_allclose(shown[self.XS > 0.56], 1 / math.hypot(0.5, 1), atol=0.01)

    def test_a_suns_penumbra_grows_with_the_distance(self):
        for height, degrees in ((1, 10), (3, 10), (1, 30)):
            with self.subTest(height=height, degrees=degrees):
                shown = self.profile([self.floor(), self.roof(height)], [sun(DOWN, size=degrees)])
                radius = height * math.tan(math.radians(degrees / 2))
                np.testing.assert_allclose(shown, uncovered(self.XS / radius),
                                           atol=self.PENUMBRA_ERROR)

    def test_a_lamps_penumbra_follows_its_radius(self):
        lamp = {"position": [0, 4, 0], "intensity": 45, "size": 0.3}
        for kind in ({"type": "point"}, {"type": "spot", "direction": DOWN}):
            with self.subTest(kind):
                shown = self.profile([self.floor(), self.roof(2)], [lamp | kind])
                unhidden = self.profile([self.floor()], [lamp | kind])
                np.testing.assert_allclose(shown / unhidden, uncovered(self.XS / 0.3),
                                           atol=self.PENUMBRA_ERROR)

    def test_a_lamp_among_things_casts_shadows_all_around(self):
        black = cube_of(matte((0, 0, 0)))
        places = [(1, 0), (-1, 0), (0, 1), (0, -1), (0.7, 0.7), (-0.7, -0.7)]
        posts = [self.model(black, scale=[0.2, 1, 0.2], translation=[x, 0.52, z])
                 for x, z in places]
        shown = self.on_floor([self.floor(), *posts],
                              [{"type": "point", "position": [0, 0.5, 0], "intensity": 9}])[..., 1]
        for x, z in places:
            self.assertEqual(shown[round(100 + 80 * z), round(100 + 80 * x)], 0, (x, z))
        self.assertAlmostEqual(shown[50, 150], 9 / math.pi * 0.5 / 2.25 ** 1.5, delta=0.02)

    def test_an_open_surface_does_not_shade_itself(self):
        lamps = [sun([1, -0.1, 0.3]), sun([-1, -1, -1], size=10),
                 {"type": "point", "position": [2, 2, 2], "intensity": 20}]
        for shape in ("plane", "sphere", "cube"):
            for lamp in lamps:
                with self.subTest(shape=shape, lamp=lamp):
                    scene = {"size": 128, "objects": [{"shape": shape}], "lights": [lamp]}
                    lost = self.light(scene | {"light_shadows": False}) - self.light(scene)
                    self.assertLess(np.percentile(np.abs(lost), 99.5), 0.005)
                    self.assertLess(np.abs(lost).max(), 0.06)

    def test_a_shadow_starts_at_the_foot(self):
        wall = self.model(cube_of(matte((0, 0, 0))), scale=[0.02, 1, 3],
                          translation=[-0.01, 0.5, 0])
        for size in (0, 5):
            shown = self.profile([self.floor(), wall], [sun([1, -1, 0], size=size)], ceiling=2)
            self.assertLess(shown[101:140].max(), 0.02)
            self.assertGreater(shown[160:].min(), 0.69)

    def test_light_passes_the_holes_of_a_mask(self):
        texels = np.zeros((64, 64, 4), np.uint8)
        texels[:, :32, 3] = 255
        material = matte((0, 0, 0), alphaMode="MASK")
        material["pbrMetallicRoughness"]["baseColorTexture"] = {"index": 0}
        sheet = self.model(model_of(SQUARE, material, png(texels)), scale=3, translation=[0, 1, 0])
        shown = self.profile([self.floor(), sheet], [sun(DOWN)])
        self.assertEqual(shown[np.abs(self.XS + 0.75) < 0.65].max(), 0)
        self.assertGreater(shown[self.XS > 0.1].min(), 0.99)

    def test_a_shadow_shows_through_a_pane(self):
        # What stands behind the camera makes the scene too deep for one map.
        blocks = [{"shape": "cube", "translation": [0, 0.5, z]} for z in (0, 9)]
        place = {"scale": 5, "rotation": [90, 0, 0], "translation": [0, 2, 5]}
        for pane in (self.model(cube_of(GLASS)) | place | {"scale": [5, 0.01, 5]},
                     {"shape": "plane", "material": {"color": "#00000088"}} | place):
            scene = {"size": 96, "camera": {"type": "look_at", "eye": [0, 2, 6]},
                     "objects": [self.floor(side=20), *blocks, pane], "lights": [sun([1, -1, 0])]}
            lost = self.light(scene | {"light_shadows": False}) - self.light(scene)
            self.assertGreater(lost.max(), 0.25)

    def test_a_point_is_shaded_and_a_far_one_changes_nothing(self):
        point = {"mesh": {"positions": [[-1, 0, 0], [1, 0, 0]], "normals": [[0, 1, 0]] * 2,
                          "mode": "points"}, "point_size": 20}
        shown = self.on_floor([self.roof(1), point], [sun(DOWN)])[100, :, 1]
        self.assertTrue(shown[50] == 0 and shown[150] > 0.1)
        far = {"mesh": {"positions": [[1e7, 0, 0]], "mode": "points"}}
        shown = self.profile([self.floor(), self.roof(1), far], [sun(DOWN)])
        self.assertTrue(shown[:95].max() == 0 and shown[105:].min() > 0.99)

    def test_either_switch_turns_a_shadow_off(self):
        objects = [self.floor(), self.roof(1)]
        self.assertGreater(self.profile(objects, [sun(DOWN, shadow=False)]).min(), 0.99)
        self.assertGreater(self.profile(objects, [sun(DOWN)], light_shadows=False).min(), 0.99)

    def test_a_later_view_is_as_it_would_be_alone(self):
        scene = {"size": 64, "environment": "studio", "lights": [sun([1, -2, 0], size=3)],
                 "objects": [{"shape": "torus"}, {"shape": "plane", "translation": [0, -0.3, 0]}],
                 "quality": self.QUALITY}
        cameras = [{"azimuth": 0}, {"azimuth": 100, "zoom": 3}]
        self.render(scene | {"views": [{"camera": camera} for camera in cameras]})
        later = self.read("out/001/color.png")
        self.render(scene | {"camera": cameras[1]})
        self.assertEqual(self.read("out/color.png"), later)


class Traced(Mapped):
    QUALITY = "high"
    PENUMBRA_ERROR = 0.03


class Defaults(LightTest):
    def test_lambert_has_shadows_only_on_request(self):
        objects = [{"shape": "plane", "scale": 9}, {"shape": "plane", "translation": [0, 1, 0]}]
        for shading in ("lambert", "vertex"):
            for keys, is_lit in (({}, True), ({"shadow": True}, False)):
                shown = self.on_floor(objects, [sun(DOWN, **keys)], pipeline={"shading": shading})
                self.assertEqual(shown[100, 100, 1] > 0, is_lit)
                self.assertGreater(shown[10, 10, 1], 0)

    def test_the_studios_key_light_casts_one(self):
        scene = {"size": 64, "objects": [{"shape": "plane", "scale": 3},
                                         {"shape": "sphere", "translation": [0, 0.5, 0]}]}
        lost = self.light(scene | {"light_shadows": False}) - self.light(scene)
        self.assertGreater(lost[:, 32:].max(), 0.15)
        self.assertLess(lost[:, :20].max(), 0.01)

    def test_too_many_shadows_are_named(self):
        for count, codes in ((16, []), (17, ["too_many_shadows"])):
            warnings = self.render(CUBE | {"lights": [sun([-1, -1, -1])] * count})["warnings"]
            self.assertEqual([warning["code"] for warning in warnings], codes)
