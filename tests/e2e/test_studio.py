"""The default picture of white, black, coloured and shiny things."""
import numpy as np

from lit_scenes import linear
from scene_test import SceneTest

MODELS = [{"shape": "sphere"}, {"shape": "cube"}, {"shape": "torus"}, {"shape": "cylinder"}]


class Studio(SceneTest):
    def colors(self, model, **material):
        picture = self.picture({"size": 128, "objects": [model | {"material": material}]})
        return picture[picture[..., 3] == 255][:, :3]

    def lightness(self, model, **material):
        """The 5th, 50th and 95th percentiles of L*."""
        y = linear(self.colors(model, **material)) @ [0.2126, 0.7152, 0.0722]
        return np.percentile(np.where(y > 0.008856, 116 * np.cbrt(y) - 16, 903.3 * y), [5, 50, 95])

    def test_white_shows_its_shape_and_stands_off_the_page(self):
        for model in MODELS:
            with self.subTest(model):
                dark, median, light = self.lightness(model, color="white")
                self.assertTrue(70 < median <= 88, median)
                self.assertGreaterEqual(light - dark, 30)

    def test_black_shows_its_shape(self):
        for model in MODELS:
            with self.subTest(model):
                dark, median, light = self.lightness(model, color="#0a0a0a")
                self.assertTrue(10 <= median < 25, median)
                self.assertGreaterEqual(light - dark, 18)

    def test_a_product_keeps_its_colour(self):
        for color in ((200, 30, 30), (30, 90, 200), (240, 200, 40), (40, 140, 70), (128, 128, 128)):
            shown = self.colors({"shape": "sphere"}, color="#%02x%02x%02x" % color)
            self.assertGreater(np.mean(np.abs(shown - color).max(1) <= 20), 0.2, color)

    def test_chrome_has_more_contrast_than_grey_plastic(self):
        dark, _, light = self.lightness({"shape": "sphere"}, color="#ddd", metallic=1,
                                        roughness=0.05)
        self.assertLess(dark, 30)
        self.assertGreater(light, 90)
