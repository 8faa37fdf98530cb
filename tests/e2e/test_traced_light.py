"""Quality high, against closed forms."""
import math
import os
import pty
import select

import numpy as np

from lit_scenes import GLASS, LAMP, SQUARE, LightTest, cube_of, linear, matte, model_of, sun
from support import CUBE, PATIENCE, files_in, pixels

SKY = [{"type": "ambient"}]
FRONT = {"type": "look_at", "eye": [0, 0, 5], "target": [0, 0, 0], "height": 2}
BLACK = (0, 0, 0)


def tinted_glass(color):
    return GLASS | {"pbrMetallicRoughness":
                    GLASS["pbrMetallicRoughness"] | {"baseColorFactor": [*color, 1]}}


class TracedLight(LightTest):
    def light(self, scene):
        return super().light({"quality": "high"} | scene)

    def test_white_things_vanish_in_a_white_furnace(self):
        white = cube_of(matte())
        heap = [self.floor(side=3), self.model(white, translation=[0, 0.7, 0]),
                self.model(white, scale=[0.1, 2, 3], translation=[-0.8, 1, 0])]
        rings = [[{"shape": "torus", "material": {"color": "white"} | keys}]
                 for keys in ({}, {"metallic": 1, "roughness": 0.1},
                              {"metallic": 1, "roughness": 1})]
        for objects in (heap, *rings, [self.model(cube_of(GLASS))]):
            with self.subTest(objects):
                shown = self.light({"size": 64, "objects": objects, "lights": SKY, "samples": 256,
                                    "exposure": 0.5, "background": [0.7354] * 3})
                self.assertAlmostEqual(shown.mean(), 0.5, delta=0.003)
                np.testing.assert_allclose(shown, 0.5, atol=0.04)

    def under_a_sphere(self, samples):
        """How far the floor is from the share of the sky that it sees."""
        sphere = {"shape": "sphere", "translation": [0, 0.75, 0],
                  "material": {"color": "black", "metallic": 1, "roughness": 1}}
        shown = self.on_floor([self.floor(), sphere], SKY, samples=samples)[..., 1]
        distance = np.sqrt(self.XS ** 2 + self.XS[:, None] ** 2 + 0.75 ** 2)
        return shown - (1 - 0.5 ** 2 * 0.75 / distance ** 3)

    def test_a_sphere_over_a_plane_converges(self):
        rough, usual, fine = (np.sqrt(np.mean(self.under_a_sphere(samples) ** 2))
                              for samples in (4, 16, 128))
        self.assertLess(usual, min(rough, 0.008))
        self.assertLess(fine, min(usual, 0.004))

    def test_an_emissive_square_lights_the_floor(self):
        lamp = self.model(model_of(SQUARE[::-1], LAMP), translation=[0, 1, 0])
        shown = self.on_floor([self.floor(), lamp], [], samples=64)[95:105, 95:105]
        # The form factor of a square, from under its middle.
        slope = 0.5 / math.hypot(0.5, 1)
        self.assertAlmostEqual(shown.mean(), 4 / math.pi * slope * math.atan(slope), delta=0.005)

    def test_a_wall_bounces_its_colour(self):
        # It fills half of the sky of the floor at its foot, which is too dark to light it back.
        wall = self.model(cube_of(matte((0.8, 0.2, 0))), scale=[1, 400, 400],
                          translation=[-0.5, 200, 0])
        shown = self.on_floor([self.floor((0.01,) * 3), wall], [sun([-1, 0, 0])], exposure=100,
                              samples=128)
        np.testing.assert_allclose(shown[:, 110:].mean((0, 1)), [0.4, 0.1, 0], atol=0.01)

    def test_a_mirror_shows_what_the_camera_cannot_see(self):
        mirror = {"shape": "cube", "material": {"color": "white", "metallic": 1, "roughness": 0}}
        red = self.model(cube_of(matte(BLACK, emissiveFactor=[0.5, 0, 0])), translation=[0.5, 0, 7])
        shown = self.light({"size": 64, "camera": FRONT, "objects": [mirror, red], "lights": []})
        np.testing.assert_allclose(shown[32, 40], [0.5, 0, 0], atol=0.01)
        np.testing.assert_allclose(shown[32, 24], BLACK, atol=0.01)

    def test_glass_shows_the_glass_behind_it(self):
        panes = [self.model(cube_of(tinted_glass(color)), scale=[1, 1, 0.1], translation=[0, 0, z])
                 for z, color in ((1, (1, 1, 0)), (0, (0, 1, 1)))]
        lamp = self.model(cube_of(LAMP), scale=[3, 3, 0.1], translation=[0, 0, -1])
        shown = self.light({"size": 64, "camera": FRONT, "objects": [*panes, lamp], "lights": [],
                            "samples": 64})
        # Stokes: four faces that each mirror 4%.
        np.testing.assert_allclose(shown[24:40, 24:40].mean((0, 1)), [0, 0.96 / 1.12, 0], atol=0.02)

    def test_no_light_leaks_into_a_closed_room(self):
        for unit, offset in ((1, 0), (1e-5, 0), (3, 1e6)):
            room = {"shape": "sphere", "scale": unit, "translation": [offset, 0, 0],
                    "material": {"color": "white", "double_sided": True}}
            camera = {"type": "look_at", "eye": [offset, 0, 0], "target": [offset, 0.2, 1]}
            shown = self.light({"size": 64, "camera": camera, "objects": [room], "exposure": 1e4,
                                "lights": [*SKY, sun([0.1, -1, 0.3])]})
            self.assertEqual(shown.max(), 0)

    def test_textures_stay_sharp(self):
        checked = self.floor(side=4) | {"material": {"texture": "checker"}}
        shade = {"shape": "sphere", "translation": [0, 1, 0], "material": {"color": "black"}}
        traced = self.on_floor([checked, shade], SKY)[..., 1]
        ratio = traced / self.on_floor([checked], SKY, quality="fast")[..., 1]
        self.assertLess(ratio.min(), 0.85)
        self.assertLess(np.abs(np.diff(ratio)).max(), 0.06)

    def test_a_turntable_does_not_flicker(self):
        # It looks the same from each side.
        objects = [{"shape": "cylinder", "scale": [3, 0.05, 3]},
                   {"shape": "sphere", "translation": [0, 0.53, 0]}]
        self.render({"size": 128, "quality": "high", "objects": objects, "background": "white",
                     "views": {"turntable": 7}, "outputs": ["color.png"]})
        frames = np.array([linear(pixels(content)) for name, content
                           in files_in(self.folder / "out").items() if name.endswith(".png")])
        self.assertEqual(len(frames), 7)
        self.assertLess(np.percentile(frames[..., 1].std(0), 98), 0.01)

    def test_many_copies_of_a_mesh_shade_as_a_few_do(self):
        ball = {"shape": "sphere", "translation": [0, 1, 0], "scale": [1, 0.5, 2]}
        far = [{"shape": "sphere", "translation": [i % 20, -9, i // 20]} for i in range(600)]
        few, many = (self.on_floor([self.floor(), ball, *more], [sun([0.3, -1, 0], size=9)])
                     for more in ([], far))
        self.assertLess(few.min(), 0.3)
        self.assertLess(np.abs(many - few).mean(), 0.001)

    def test_the_other_buffers_stay(self):
        buffers = []
        for quality in ("fast", "high"):
            self.render(CUBE | {"quality": quality})
            buffers.append(self.read("out/depth.npy"))
        self.assertEqual(*buffers)

    def test_what_rays_cannot_do_is_refused(self):
        for keys in ({"outputs": ["diff.png"]}, {"pipeline": {"perspective_correct": False}}):
            self.write("scene.json", CUBE | {"quality": "high"} | keys)
            self.refused("render", "scene.json", "-o", "out", saying='"fast"')

    def test_a_long_render_shows_its_progress_on_a_terminal(self):
        self.write("scene.json", CUBE | {"size": 4096, "quality": "high", "samples": 256})
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        self.start("render", "scene.json", stderr=terminal)
        os.close(terminal)
        self.assertTrue(select.select([screen], [], [], PATIENCE)[0])
        self.assertRegex(os.read(screen, 999).decode(), r"\[[#-]+\] \d+%, .* left")

    def test_glass_absorbs_a_lamps_light_and_that_of_what_it_holds(self):
        volume = {"thicknessFactor": 1, "attenuationColor": [1, 0.25, 0], "attenuationDistance": 1}
        extensions = GLASS["extensions"] | {"KHR_materials_volume": volume}
        red = cube_of(GLASS | {"extensions": extensions})
        shown = self.on_floor([self.floor(), self.model(red, translation=[0, 9, 0])],
                              [sun([0, -1, 0])])
        np.testing.assert_allclose(shown[100, 100], 0.92 * np.array([1, 0.25, 0]), atol=0.02)
        held = self.model(cube_of(LAMP), scale=[0.5, 0.5, 0.001])
        shown = self.light({"size": 64, "camera": FRONT, "objects": [self.model(red), held],
                            "lights": []})
        np.testing.assert_allclose(shown[32, 32], 0.96 * np.array([1, 0.5, 0]), atol=0.02)

    def test_a_face_that_is_written_for_each_side_shines_to_each(self):
        for corners in (SQUARE + SQUARE[::-1], SQUARE[::-1] + SQUARE):
            lamp = self.model(model_of(corners, LAMP), translation=[0, 1, 0])
            shown = self.on_floor([self.floor(), lamp], [])
            self.assertAlmostEqual(shown[90:110, 90:110].mean(), 0.23, delta=0.015)

    def test_a_veil_casts_an_even_shadow(self):
        material = matte(alphaMode="BLEND")
        material["pbrMetallicRoughness"]["baseColorFactor"] = [0, 0, 0, 0.25]
        veil = self.model(model_of(SQUARE, material), scale=9, translation=[0, 1, 0])
        shown = self.on_floor([self.floor(), veil], [sun([0, -1, 0])])
        np.testing.assert_allclose(shown, 0.75, atol=0.01)

    def test_a_soft_lamp_is_filtered_beside_hard_ones(self):
        hard, soft = sun([0, -1, 0], intensity=0.01), sun([0, -1, 0], size=40)
        block = self.model(cube_of(matte(BLACK)), translation=[0, 3, 0])
        shown = self.on_floor([self.floor(), block], [hard, soft, hard])
        self.assertLess(np.abs(np.diff(shown, 2, axis=1)).mean(), 0.02)
