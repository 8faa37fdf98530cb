"""TIFF, DDS, PSD and GIF, pixel by pixel. Pillow is the reference where it reads the form."""
import io
import struct
import zlib

import numpy as np
from PIL import Image

from image_seeds import dds, psd, tiff
from support import ProgramTest, pixels, png

WIDTH, HEIGHT = 37, 22


def noise(*shape):
    return np.random.default_rng(1).integers(0, 256, shape, np.uint8)


RGBA = noise(HEIGHT, WIDTH, 4)


def saved(image, kind, **options):
    stream = io.BytesIO()
    image.save(stream, kind, **options)
    return stream.getvalue()


def planes_of(array):
    return [array[:, :, i].tobytes() for i in range(array.shape[2])]


class Images(ProgramTest):
    def reads(self, file, expected=None, tolerance=0):
        self.write("image", file)
        self.write("expected.png", png(pixels(file) if expected is None else expected))
        report = self.json("compare", "image", "expected.png", "--tolerance", 255)
        self.assertLessEqual(report["max"], tolerance)

    def refuses(self, file, saying):
        self.write("image", file)
        self.refused("compare", "image", "image", saying=saying)


class Tiff(Images):
    def test_each_mode_and_compression(self):
        for mode in ("1", "L", "LA", "P", "RGB", "RGBA", "CMYK"):
            image = Image.fromarray(RGBA if "A" in mode else RGBA[:, :, :3]).convert(mode)
            for compression in ("raw", "tiff_lzw", "tiff_adobe_deflate", "packbits",
                                *{"1": ["group4"], "RGB": ["jpeg"]}.get(mode, [])):
                with self.subTest(mode=mode, compression=compression):
                    self.reads(saved(image, "TIFF", compression=compression))
        self.reads(saved(image.convert("YCbCr"), "TIFF", compression="jpeg"), tolerance=1)

    def test_planes_tiles_and_wide_samples(self):
        tags = {258: [8], 262: [2], 277: [4], 338: [2]}
        self.reads(tiff(WIDTH, HEIGHT, [zlib.compress(plane) for plane in planes_of(RGBA)],
                        {**tags, 259: [8], 284: [2]}), RGBA)
        padded = np.pad(RGBA, ((0, 10), (0, 11), (0, 0)))
        tiles = [padded[y:y + 16, x:x + 16].tobytes() for y in (0, 16) for x in (0, 16, 32)]
        self.reads(tiff(WIDTH, HEIGHT, tiles, {**tags, 322: [16], 323: [16]}), RGBA)
        for order in "<>":
            wide = (RGBA.astype(int) * 256 + 7).astype(f"{order}u2").tobytes()
            self.reads(tiff(WIDTH, HEIGHT, [wide], {**tags, 258: [16]}, order), RGBA)
        floats = (RGBA / 255).astype("<f4").tobytes()
        self.reads(tiff(WIDTH, HEIGHT, [floats], {**tags, 258: [32], 339: [3]}), RGBA)
        self.reads(tiff(WIDTH, HEIGHT, [RGBA[::-1, ::-1].tobytes()], {**tags, 274: [3]}), RGBA)
        self.reads(tiff(1, 1, [bytes([51, 0, 10, 51])], {**tags, 338: [1]}),
                   np.array([[[255, 0, 50, 51]]], np.uint8))

    def test_what_is_not_read_is_named(self):
        self.refuses(tiff(1, 1, [bytes(9)], {258: [8], 259: [50000], 262: [1]}), "ZSTD")
        self.refuses(tiff(1, 1, [bytes(3)], {258: [8], 262: [8], 277: [3]}), "not RGB")
        self.refuses(tiff(9, 9, [zlib.compress(bytes(9))], {258: [8], 259: [8], 262: [1]}),
                     "damaged")


class Dds(Images):
    def test_random_blocks_of_each_compression(self):
        blocks = noise(64 * 64, 16)
        for code in (b"DXT1", b"DXT3", b"DXT5", b"ATI1"):
            with self.subTest(code):
                self.reads(dds(253, 254, blocks.tobytes(), code))
        self.reads(dds(8, 8, blocks.tobytes(), 72), pixels(dds(8, 8, blocks.tobytes(), b"DXT1")))
        for mode in range(8):
            with self.subTest(mode=mode):
                blocks[:, 0] = (noise(64 * 64) | 1) << mode
                self.reads(dds(253, 254, blocks.tobytes(), 98))

    def test_a_normal_map_gets_its_third_component(self):
        for code, flip in ((b"ATI2", 0), (b"BC5S", 128)):
            block = b"".join(bytes([value ^ flip] * 2) + bytes(6) for value in (204, 128))
            self.reads(dds(1, 1, block, code), np.array([[[204, 128, 229]]], np.uint8))

    def test_uncompressed_pixels_follow_their_masks(self):
        bgra = RGBA[:, :, [2, 1, 0, 3]]
        masks = (0xFF0000, 0xFF00, 0xFF, 0xFF000000)
        self.reads(dds(WIDTH, HEIGHT, bgra.tobytes(), masks=(32, *masks)), RGBA)
        self.reads(dds(WIDTH, HEIGHT, RGBA.tobytes(), 29), RGBA)
        self.reads(dds(WIDTH, HEIGHT, bgra[:, :, :3].tobytes(), masks=(24, *masks), flags=0x40),
                   RGBA[:, :, :3])
        self.reads(dds(1, 1, b"\x20\xf8", 85), np.array([[[255, 4, 0]]], np.uint8))
        self.reads(dds(WIDTH, HEIGHT, RGBA[:, :, 0].tobytes(), masks=(8, 255, 0, 0, 0),
                       flags=0x20000), RGBA[:, :, 0])

    def test_what_is_not_read_is_named(self):
        self.refuses(dds(4, 4, bytes(16), 95), "BC6H")
        self.refuses(dds(8, 8, bytes(31), b"DXT1"), "cut short")


class Psd(Images):
    def test_each_mode_raw_and_packed(self):
        image = RGBA.copy()
        image[3] = 9
        planes = planes_of(image)
        for packed in (False, True):
            self.reads(psd(WIDTH, planes + planes[:1], packed=packed), image)
            self.reads(psd(WIDTH, planes[:1], mode=1, packed=packed), image[:, :, 0])
            self.reads(psd(WIDTH, planes[:1], mode=2, packed=packed, colours=noise(768).tobytes()))
            self.reads(psd(WIDTH, planes, mode=4, packed=packed), tolerance=1)
            wide = planes_of((image.astype(int) * 256 + 7).astype(">u2"))
            self.reads(psd(WIDTH, wide, depth=16, packed=packed), image)

    def test_the_white_behind_transparency_is_taken_out_if_it_is_there(self):
        self.reads(psd(1, [b"\xff", b"\xcc", b"\xcc", b"\x33"], layers=-1),
                   np.array([[[255, 0, 0, 51]]], np.uint8))
        self.reads(psd(WIDTH, planes_of(RGBA), layers=-1), RGBA)

    def test_what_is_not_read_is_named(self):
        self.refuses(psd(1, [b"a"] * 3, mode=9), "Lab")
        self.refuses(psd(1, [b"a"] * 3)[:-1], "cut short")
        no_picture = b"8BIM" + struct.pack(">HHIIH", 1057, 0, 6, 1, 0)
        self.refuses(psd(1, [b"a"] * 3, resources=no_picture), "Maximize Compatibility")


class Gif(Images):
    def test_the_first_frame_is_read_with_its_transparency(self):
        first = Image.fromarray(RGBA[:, :, :3]).convert("P")
        self.reads(saved(first, "GIF", save_all=True, append_images=[first.rotate(180)]))
        file = saved(first, "GIF", transparency=first.getpixel((0, 0)))
        self.reads(file, pixels(file) * (pixels(file)[:, :, 3:] // 255))
        self.refuses(file[:-99], "cut short")
