"""The ground shadow's darkness, and the room that the framing leaves for it."""
import math

import numpy as np

from scene_test import SceneTest
from support import files_in, pixels

BALL = {"size": 96, "objects": [{"shape": "sphere"}]}


def box(scale, translation):
    return {"shape": "cube", "scale": scale, "translation": translation}


class GroundShadow(SceneTest):
    def along_x(self, objects, shadow=True):
        """The darkness on the X axis, from -1 to 1 in 200 steps, as seen from low down."""
        camera = {"type": "look_at", "eye": [0, 1, 3], "target": [0, 0, 0], "height": 2.01}
        scene = {"size": [200, 201], "camera": camera, "objects": objects, "shadow": shadow}
        return self.picture(scene)[100, :, 3] / 255

    def test_under_a_sphere_it_is_the_share_of_the_sky_that_is_hidden(self):
        darkness = self.along_x([{"shape": "sphere", "translation": [0, 0.5, 0]}])
        for column in (130, 140, 149):
            distance = math.hypot((column + 0.5) / 100 - 1, 0.5)
            self.assertAlmostEqual(darkness[column], 0.85 * (0.5 / distance) ** 3, delta=0.04)
        self.assertEqual(darkness[188:].max(), 0)

    def test_a_thin_leg_stands_in_a_dark_spot_and_a_lifted_one_does_not(self):
        table = [box([1, 0.04, 1], [0, 0.8, 0]), box([0.04, 0.8, 0.04], [0.4, 0.4, 0]),
                 box([0.04, 0.7, 0.04], [-0.4, 0.45, 0])]
        darkness = self.along_x(table)
        self.assertGreater(darkness[142], 0.45)
        self.assertLess(darkness[57], 0.3)

    def test_the_strength_scales_it(self):
        ball = [{"shape": "sphere", "translation": [0, 0.5, 0]}]
        np.testing.assert_allclose(self.along_x(ball, 0.25)[125:], self.along_x(ball)[125:] / 4,
                                   atol=1 / 255)

    def test_each_orbit_leaves_it_room(self):
        # The framed rim is 60% of the way to the shadow's end, where 35% is left of it.
        at_rim = 0.85 * (0.5 / math.hypot(0.5 + 0.6 * 0.35, 0.5)) ** 3 * 0.352
        for views in (None, {"turntable": 3}, {"sphere": 4}, "six_sides"):
            for projection in ("perspective", "orthographic"):
                with self.subTest(views=views, projection=projection):
                    self.render(BALL | {"shadow": True, "views": views,
                                        "camera": {"projection": projection}})
                    for name, content in files_in(self.folder / "out").items():
                        if name.endswith(".png"):
                            alpha = pixels(content)[..., 3].copy()
                            alpha[5:-5, 5:-5] = 0
                            self.assertLess(alpha.max(), at_rim * 255 + 2, name)

    def test_a_shadow_that_is_not_drawn_takes_no_room(self):
        for keys in ({"shadow": 0}, {"pipeline": {"shading": "lambert"}},
                     {"camera": {"elevation": -20}}):
            np.testing.assert_array_equal(self.picture(BALL | {"shadow": True} | keys),
                                          self.picture(BALL | keys | {"shadow": False}))
