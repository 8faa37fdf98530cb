"""An environment in each format. OpenCV writes with OpenEXR's own library."""
import io
import os
import struct

import numpy as np
from PIL import Image

from exr_seeds import FLOAT, HALF, IMAGES, NONE, ZIP, attribute, exr
from support import ProgramTest, pixels, png

os.environ["OPENCV_IO_ENABLE_OPENEXR"] = "1"
import cv2  # noqa: E402

SCENE = {"size": 64, "objects": [{"shape": "sphere", "material": {"metallic": 1, "roughness": 0}}],
         "environment": "sky", "background": "environment", "camera": {"fov": 120}}
FLOATS = {"B": FLOAT, "G": FLOAT, "R": FLOAT}


def rows_of(light):
    return light[..., ::-1].transpose(0, 2, 1).astype("<f4")


def plain_exr(light, **options):
    return exr(light.shape[1], light.shape[0], FLOATS, NONE,
               [row.tobytes() for row in rows_of(light)], **options)


class Environments(ProgramTest):
    def setUp(self):
        super().setUp()
        self.write("scene.json", SCENE)
        # Radiance's format and halves both hold these exactly.
        self.codes = np.random.default_rng(3).integers(128, 140, (75, 151, 3), np.uint8)
        self.codes[20:50, 30:90] = (250, 130, 4)
        self.light = self.codes.astype(np.float32) / 128

    def lit_by(self, file):
        self.write("sky", file)
        return pixels(self.rasterd("render", "scene.json", "-o", "-").stdout)

    def by_openexr(self, light, compression, kind=HALF):
        path = str(self.folder / "made.exr")
        cv2.imwrite(path, light[..., ::-1],
                    [cv2.IMWRITE_EXR_TYPE, kind, cv2.IMWRITE_EXR_COMPRESSION, compression])
        return self.read("made.exr")

    def assert_refused(self, file, saying):
        self.write("sky", file)
        self.refused("render", "scene.json", "-o", "a.png", saying=saying)

    def test_an_exr_of_any_kind_lights_as_the_same_hdr_does(self):
        texels = np.dstack([self.codes, np.full(self.codes.shape[:2], 129, np.uint8)])
        wanted = self.lit_by(b"#?RADIANCE\n\n-Y 75 +X 151\n" + texels.tobytes())
        files = {(compression, kind): self.by_openexr(self.light, compression, kind)
                 for compression in range(5) for kind in (HALF, FLOAT)}
        files["moved"] = plain_exr(self.light, corner=(-5, 9))
        tiles = [rows_of(self.light[y:y + 32, x:x + 64]).tobytes()
                 for y in range(0, 75, 32) for x in range(0, 151, 64)]
        files["tiles"] = exr(151, 75, FLOATS, ZIP, tiles, tile=(64, 32))
        for name, file in files.items():
            with self.subTest(name):
                np.testing.assert_array_equal(self.lit_by(file), wanted)

    def test_piz_holds_floats_with_more_than_14_bits_of_variety(self):
        light = np.random.default_rng(4).random((70, 1500, 3), np.float32)
        light[:, :600] = 0.25
        np.testing.assert_array_equal(self.lit_by(self.by_openexr(light, 4, FLOAT)),
                                      self.lit_by(plain_exr(light)))

    def test_values_that_are_no_light_do_not_spread(self):
        odd, sound = self.light.copy(), self.light.copy()
        odd[9, 9], sound[9, 9] = (np.nan, -4, np.inf), (0, 0, 65504)
        np.testing.assert_array_equal(self.lit_by(plain_exr(odd)), self.lit_by(plain_exr(sound)))

    def test_png_and_jpeg_are_srgb(self):
        jpeg = io.BytesIO()
        Image.fromarray(self.codes).save(jpeg, "JPEG")
        for file in (png(self.codes), jpeg.getvalue()):
            encoded = pixels(file)[..., :3] / 255
            light = np.where(encoded < 0.04045, encoded / 12.92, ((encoded + 0.055) / 1.055) ** 2.4)
            np.testing.assert_allclose(self.lit_by(file).astype(int),
                                       self.lit_by(plain_exr(light)), atol=1)

    def test_what_is_not_read_is_named(self):
        block = [struct.pack("<e", 1)]
        for file, saying in [
                (b"GIF89a", "not a Radiance, OpenEXR, PNG or JPEG image"),
                (self.by_openexr(self.light, 9), "DWAB compression"),
                (exr(1, 1, {"Z": HALF}, NONE, block), "no channels named R, G and B"),
                (exr(1, 1, {"Y": HALF}, NONE, block, flags=0x1000), "several parts"),
                (exr(1, 1, {"Y": HALF}, NONE, block, more=attribute(b"envmap", b"envmap", b"\1")),
                 "cube map"),
                (exr(16385, 1, {"Y": HALF}, NONE, block), "at most 16384"),
                (exr(16384, 16384, {"Y": HALF}, ZIP, block), "cut short"),
                (exr(4096, 4096, FLOATS, ZIP, [bytes(20000)], tile=(4096, 4096)), "32 MiB")]:
            with self.subTest(saying):
                self.assert_refused(file, saying)

    def test_a_file_that_is_cut_short_is_an_error(self):
        for file in IMAGES:
            self.lit_by(file)
            for length in (30, len(file) - 1):
                self.assert_refused(file[:length], "damaged")
