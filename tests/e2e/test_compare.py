"""`rasterd compare` and POST /v1/compare, on files as other programs write them."""
import base64
import io
import json
import struct
import zlib

import numpy as np
from PIL import Image

from support import ProgramTest, Service, form, pixels, png

ADAM7 = [(0, 0, 8, 8), (4, 0, 8, 8), (0, 4, 4, 8), (2, 0, 4, 4), (0, 2, 2, 4), (1, 0, 2, 2),
         (0, 1, 1, 2)]


def raw_png(values, interlaced=False, size=None):
    """A PNG of 1 to 4 channels of uint8 or uint16, which PIL cannot all write."""
    def chunk(kind, body):
        return struct.pack(">I4s", len(body), kind) + body + struct.pack(
            ">I", zlib.crc32(kind + body))

    values = np.atleast_3d(values).astype(values.dtype.newbyteorder(">"))
    height, width, channels = values.shape
    passes = [values[y::dy, x::dx] for x, y, dx, dy in ADAM7] if interlaced else [values]
    rows = b"".join(b"\0" + row.tobytes() for part in passes if part.size for row in part)
    header = struct.pack(">IIBBBBB", *(size or (width, height)), 8 * values.itemsize,
                         [0, 4, 2, 6][channels - 1], 0, 0, interlaced)
    return (b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", zlib.compress(rows))
            + chunk(b"IEND", b""))


def npy(values, version=None):
    stream = io.BytesIO()
    np.lib.format.write_array(stream, np.asanyarray(values), version)
    return stream.getvalue()


def saved(image, **options):
    stream = io.BytesIO()
    image.save(stream, "PNG", **options)
    return stream.getvalue()


def noise(shape, dtype=np.uint8, seed=1):
    return np.random.default_rng(seed).integers(0, np.iinfo(dtype).max, shape, dtype)


class CompareTest(ProgramTest):
    def compare(self, a, b, *flags, status=1):
        self.write("a", a)
        self.write("b", b)
        result = self.json("compare", "a", "b", *flags, status=status)
        self.assertEqual(result["match"], status == 0)
        return result["pixels"], result["max"]

    def same(self, a, b):
        self.assertEqual(self.compare(a, b, status=0), (0, 0))


class Pictures(CompareTest):
    def test_counts_and_marks_what_numpy_does_at_any_thread_count(self):
        a = noise((700, 333, 4))
        b = np.where(noise(a.shape, seed=2) < 3, noise(a.shape, seed=3), a)
        steps = np.abs(a.astype(int) - b).max(axis=2)
        for threads, tolerance in ((1, 0), (3, 40)):
            found = self.compare(png(a), png(b), "--threads", threads, "--tolerance", tolerance,
                                 "-o", "diff.png")
            self.assertEqual(found, ((steps > tolerance).sum(), steps.max()))
            diff = pixels(self.read("diff.png"))
            np.testing.assert_array_equal(diff[..., 0] == 255, steps > tolerance)
            np.testing.assert_array_equal(diff[..., :3].any(axis=2), steps > 0)

    def test_every_kind_of_png_is_read_at_full_depth(self):
        for dtype in (np.uint8, np.uint16):
            for channels in (1, 2, 3, 4):
                with self.subTest(dtype=dtype, channels=channels):
                    a = noise((11, 13, channels), dtype)
                    self.same(raw_png(a), raw_png(a, interlaced=True))
                    self.same(raw_png(a), npy(a))
                    b = a.copy()
                    b[5, 7, -1] ^= 1
                    self.assertEqual(self.compare(raw_png(a), raw_png(b, interlaced=True)), (1, 1))

    def test_the_way_of_saving_does_not_count(self):
        indices = Image.fromarray(noise((9, 9)) % 4, "P")
        indices.putpalette([255, 0, 0, 0, 9, 0, 1, 2, 3, 7, 7, 7])
        for data in (saved(indices, bits=2, transparency=1), saved(indices, bits=8),
                     saved(Image.fromarray(noise((9, 9)) > 127))):
            self.same(data, png(pixels(data)))
        rgb = noise((5, 6, 3))
        self.same(png(rgb), raw_png(rgb.astype(np.uint16) * 257))
        self.assertEqual(self.compare(png(rgb), raw_png(rgb.astype(np.uint16) * 257 + 1)), (30, 1))

    def test_different_sizes_fail_under_any_leniency(self):
        self.compare(png(noise((4, 6))), png(noise((6, 4))), "--max-pixels", "100%", "-o", "d.png")
        self.assertIn(b"sizes differ: 6x4 and 4x6",
                      self.rasterd("compare", "a", "b", status=1).stdout)
        self.assertFalse((self.folder / "d.png").exists())

    def test_allowance_and_regions_have_exact_edges(self):
        a = np.zeros((10, 20), np.uint8)
        b = a.copy()
        b[2:4, 5:8] = 200
        pair = png(a), png(b)
        for flags, status in ((["--max-pixels", 6], 0), (["--max-pixels", 5], 1),
                              (["--max-pixels", "3%"], 0), (["--max-pixels", "2.9%"], 1)):
            self.assertEqual(self.compare(*pair, *flags, status=status), (6, 200))
        self.assertEqual(self.json("compare", "a", "b", status=1)["bounds"], [5, 2, 3, 2])
        self.assertEqual(self.compare(*pair, "--ignore", "5,2,2,2"), (2, 200))
        self.assertEqual(self.compare(*pair, "--ignore", "5,2,2,2", "--ignore",
                                      "7,0,2147483647,4", status=0), (0, 0))

    def test_threshold_follows_what_the_eye_sees(self):
        def flat(*color):
            return png(np.full((2, 2, 4), color, np.uint8))

        grey = flat(100, 100, 100, 255)
        self.compare(grey, flat(100, 100, 145, 255), "--threshold", 0.1, status=0)
        self.compare(grey, flat(100, 145, 100, 255), "--threshold", 0.1)
        clear = flat(0, 0, 0, 0)
        self.compare(clear, flat(255, 255, 255, 0))
        self.compare(clear, flat(255, 255, 255, 0), "--threshold", 0.01, status=0)
        for level in (0, 255):
            self.compare(clear, flat(level, level, level, 255), "--threshold", 0.5)

    def test_antialiased_edges_are_excused_and_a_speck_is_not(self):
        y, x = np.mgrid[:32, :32]
        coverage = np.clip(x - 0.3 * y - 10, 0, 1)
        smooth, hard = (coverage * 255).astype(np.uint8), (coverage.round() * 255).astype(np.uint8)
        self.compare(png(smooth), png(hard))
        self.compare(png(smooth), png(hard), "--ignore-antialiasing", status=0)
        hard[4, 3] = 128
        self.assertEqual(self.compare(png(smooth), png(hard), "--ignore-antialiasing")[0], 1)


class Arrays(CompareTest):
    def test_values_count_and_not_their_type_or_order(self):
        values = noise((5, 7, 3)) // 2
        for dtype in ("i1", "<u2", ">i2", "<i4", ">u4", "<i8", ">u8", "<f2", ">f2", ">f4", "<f8"):
            with self.subTest(dtype=dtype):
                self.same(npy(values), npy(np.asfortranarray(values.astype(dtype))))
        self.same(npy(values > 60), npy((values > 60).astype("f4"), (2, 0)))
        self.same(npy(values[..., 0]), npy(values[None, ..., :1], (3, 0)))
        self.compare(npy(values), npy(values[..., :2]))

    def test_every_half_float_is_read_exactly(self):
        halves = np.arange(65536, dtype="<u2").view("<f2").reshape(256, 256)
        self.same(npy(halves), npy(halves.astype("<f4")))

    def test_the_smallest_steps_show(self):
        self.assertEqual(self.compare(npy([2 ** 62]), npy([2 ** 62 + 1])), (1, 1))
        self.assertEqual(self.compare(npy([1.0]), npy([1 + 2 ** -52])), (1, 2 ** -52))
        self.compare(npy([1.0]), npy([1.00005]), "--tolerance", "1e-4", status=0)

    def test_nan_equals_only_nan(self):
        self.same(npy([np.nan, np.inf, 0.0]), npy([-np.nan, np.inf, -0.0]))
        self.assertEqual(self.compare(npy([np.nan, np.inf, np.inf, 1]), npy([0, 1, -np.inf, 3]),
                                      "--tolerance", "1e300"), (3, 2))


class Refusals(CompareTest):
    def test_a_file_that_cannot_be_read_is_named_with_the_cause(self):
        good = npy(noise((4, 4)))
        self.write("a", good)
        for content, cause in (
                (good[:-1], "cut short"), (good[:20], "cut short"), (b"", "empty"),
                (good.replace(b"(4, 4), }" + b" " * 18, b"(2000000000, 2000000000), }"), "cut"),
                (npy(np.zeros((2, 2), complex)), "astype"), (npy(np.zeros((2,) * 4)), "4 axes"),
                (npy(np.zeros((0, 3))), "no values"), (b"a note", "neither"),
                (raw_png(noise((9, 9), np.uint16))[:60], "cut short"),
                (png(noise((4, 4))).replace(b"\r\n", b"\n"), ".gitattributes"),
                (b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull")):
            with self.subTest(cause=cause):
                self.write("bad", content)
                self.assertRegex(self.rasterd("compare", "a", "bad", status=2).stderr,
                                 f"bad: .*{cause}")

    def test_bad_options_and_outputs(self):
        content = self.write("a.png", png(noise((4, 4)))).read_bytes()
        for flag, value in (("tolerance", "-1"), ("tolerance", "nan"), ("threshold", "10"),
                            ("max-pixels", "0.5"), ("ignore", "1,2,3"), ("ignore", "1,2,0,4")):
            self.refused("compare", "a.png", "a.png", f"--{flag}", value, saying=f"{flag} takes")
        self.refused("compare", "a.png", "a.png", "-o", "./a.png", saying="being compared")
        self.refused("compare", ".", ".", "-o", "diffs", saying="being compared")
        self.refused("compare", "a.png", ".", saying="directory")
        self.assertEqual(self.read("a.png"), content)


class Folders(CompareTest):
    def test_images_are_paired_by_path(self):
        for name, content in {"a/same.npy": npy([1]), "b/same.npy": npy([1.0]), "a/notes.txt": b"",
                              "a/x/c.PNG": png((1, 2, 3)), "b/x/c.PNG": png((1, 2, 9)),
                              "a/old.png": png((0, 0, 0)), "b/new.png": png((0, 0, 0)),
                              "a/bad.png": b"?", "b/bad.png": b"?"}.items():
            self.write(name, content)
        result = self.json("compare", "a", "b", "-o", "d", status=1)
        self.assertEqual({file["name"]: file["status"] for file in result["files"]},
                         {"same.npy": "match", "x/c.PNG": "differs", "old.png": "only_in_a",
                          "new.png": "only_in_b", "bad.png": "unreadable"})
        self.assertEqual((result["pixels"], result["max"]), (16, 6))
        self.assertEqual([path.name for path in self.folder.glob("d/**/*.png")], ["c.PNG.diff.png"])
        self.rasterd("compare", "a/x", "b/x", "--tolerance", 6, "-o", "d/x")
        self.assertEqual(list(self.folder.glob("d/**/*.png")), [])
        self.refused("compare", "d", "d", saying="Neither")


class Route(CompareTest):
    def test_images_and_their_diff_count_against_the_memory_limit(self):
        def ask(service, side, query="", encode=png, channels=(4,)):
            image = encode(np.zeros((side, side, *channels), np.uint8))
            return service.ask("/v1/compare" + query, *form(("a", "a", image), ("b", "b", image)))

        service = Service(self, "--memory-limit", 20)
        self.assertEqual(ask(service, 1000).status, 200)
        # An array needs no decoding, so here the diff makes the difference.
        self.assertEqual(ask(service, 2400, "", npy, ()).status, 200)
        for refused in (ask(service, 2400, "?diff=true", npy, ()), ask(service, 2000)):
            self.assertEqual(refused.status, 413)
            self.assertIn(b"--memory-limit", refused.data)

    def test_answers_as_the_command_does(self):
        service = Service(self)
        a, b = ("a", "a.png", png(noise((8, 8)))), ("b", "b.npy", npy(noise((8, 8), seed=2)))
        self.compare(a[2], b[2], "--tolerance", 9, "--ignore", "0,0,2,2", "-o", "diff.png")
        expected = self.json("compare", "a", "b", "--tolerance", 9, "--ignore", "0,0,2,2", status=1)
        answer = json.loads(service.ask("/v1/compare?tolerance=9&diff=true",
                                        *form(a, b, ("ignore", None, b"0,0,2,2"))).data)
        self.assertEqual(base64.b64decode(answer.pop("diff")), self.read("diff.png"))
        self.assertEqual(answer, expected)
        self.assertTrue(json.loads(service.ask("/v1/compare?max_pixels=64", *form(a, b)).data)[
            "match"])

        huge = ("b", "b.png", raw_png(noise((1, 1)), size=(16000, 16000)) + bytes(40_000))
        for query, request, status in (
                ("", (a[2],), 400), ("", form(a), 400), ("", form(a, a, b), 400),
                ("?tolerence=1", form(a, b), 400), ("", form(a, ("b", "b", b"?")), 422),
                ("", form(a, huge), 413)):
            self.assertEqual(service.ask("/v1/compare" + query, *request).status, status)
