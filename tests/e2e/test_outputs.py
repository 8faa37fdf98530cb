import io
import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
from PIL import Image

from support import RASTERD, RED, ProgramTest, Service, pixels, png, quad_obj

ROOT = Path(__file__).resolve().parents[2]
STAGES = ROOT / "scenes/stages.json"
# The type of each array, and the values in a pixel.
ARRAYS = {
    "depth": ("f4",), "normal": ("f4", 3), "object_id": ("u4",), "triangle_id": ("u4",),
    "vertices": ("u4",), "clip": ("u1",), "cull": ("u1",), "wireframe": ("u1",), "bins": ("u4",),
    "blocks": ("u4", 4), "overdraw": ("u4",), "zbuffer": ("f4",), "barycentric": ("f4", 3),
    "uv": ("f4", 2), "mip": ("f4",), "albedo": ("f4", 3),
}
WITHOUT_PICTURES = {"color", "face_id", "position"}


class Files(ProgramTest):
    def test_numpy_reads_every_array_and_every_picture_lines_up(self):
        schema = Service(self).ask("/v1/schema").data.decode()
        self.assertEqual(set(re.findall(r'"(\w+)\.npy"', schema)), set(ARRAYS) | WITHOUT_PICTURES)
        names = [f"{buffer}.{kind}" for buffer in ARRAYS for kind in ("npy", "png")]
        self.rasterd("render", STAGES, "--size", "101x70", "--outputs", ",".join(names),
                     "-o", "out")
        arrays = {buffer: np.load(self.folder / f"out/{buffer}.npy") for buffer in ARRAYS}
        for buffer, (dtype, *values) in ARRAYS.items():
            with self.subTest(buffer), Image.open(self.folder / f"out/{buffer}.png") as picture:
                self.assertEqual(arrays[buffer].dtype, np.dtype(dtype))
                self.assertEqual(arrays[buffer].shape, (70, 101, *values))
                self.assertGreater(len(np.unique(arrays[buffer])), 1)
                self.assertEqual(picture.size, (101, 70))

        seen = arrays["triangle_id"] > 0
        np.testing.assert_array_equal(arrays["overdraw"] > 0, seen)
        np.testing.assert_array_equal(arrays["zbuffer"] < 1, seen)
        np.testing.assert_array_equal(arrays["cull"] & 1, seen)
        self.assertTrue(arrays["bins"][seen].all())
        self.assertLessEqual(arrays["clip"].max(), 7)
        np.testing.assert_allclose(arrays["barycentric"].sum(-1), seen, atol=1e-2)
        near, far = (json.loads(STAGES.read_text())["camera"][key] for key in ("near", "far"))
        window = (1 / near - 1 / arrays["depth"][seen]) / (1 / near - 1 / far)
        np.testing.assert_allclose(arrays["zbuffer"][seen], window, atol=1e-4)

    def test_the_sheet_stays_small_for_any_frame(self):
        for size in ["1x1", "4000x3", "3x4000", "1300x1100"]:
            sheet = self.rasterd("render", STAGES, "--size", size, "--outputs", "stages.png",
                                 "-o", "-").stdout
            self.assertTrue(all(500 < side < 2700 for side in Image.open(io.BytesIO(sheet)).size))

    def test_stage_buffers_past_their_memory_limit_are_refused(self):
        self.refused("render", STAGES, "--size", 16384, "--outputs", "stages.png", "-o", "-",
                     "--set", "pipeline.shading=unlit", saying="the limit is 4096 MiB")


class Explain(ProgramTest):
    def test_it_agrees_with_the_images(self):
        self.rasterd("render", STAGES, "--outputs", "color.png,triangle_id.npy", "-o", "out")
        ids = np.load(self.folder / "out/triangle_id.npy")
        colors = np.asarray(Image.open(self.folder / "out/color.png"))
        for x, y in [(0, 0), (399, 299), (110, 140), (235, 225), (290, 60), (200, 150)]:
            told = self.json("explain", STAGES, x, y)
            visible = [t["triangle_id"] for t in told["triangles"] if t["outcome"] == "visible"]
            self.assertEqual(visible, [ids[y, x]] if ids[y, x] else [])
            self.assertEqual(told["color"], colors[y, x].tolist())
            self.assertEqual(len(told["samples"]), 4)

    def test_the_colour_is_the_same_whatever_outputs_the_scene_asks_for(self):
        self.write("quad.obj", quad_obj())
        self.write("quad.mtl", b"newmtl paint\nKd 0 0 0\nKe 1 1 1\nmap_Ke glow.png\n")
        self.write("glow.png", png(RED))
        self.rasterd("render", "quad.obj", "-o", "a.png", "--size", 16)
        told = self.json("explain", "quad.obj", 8, 8, "--size", 16, "--outputs", "depth.npy")
        self.assertEqual(told["color"], pixels(self.read("a.png"))[8, 8].tolist())

    def test_a_person_can_read_it(self):
        text = self.rasterd("explain", STAGES, 110, 140).stdout.decode()
        self.assertRegex(text, r"triangle \d+ of object 2: visible")
        self.assertRegex(text, r"triangle \d+ of object 2: cull")

    def test_http_tells_the_same_of_a_named_view(self):
        scene = {"objects": [{"shape": "torus"}], "views": {"turntable": 3}}
        self.write("a.json", scene)
        told = self.json("explain", "a.json", 9, 20, "--view", "001", "--size", 40)
        answer = Service(self).ask("/v1/explain?x=9&y=20&view=001&size=40", scene)
        self.assertEqual(json.loads(answer.data), told)
        self.assertNotEqual(self.json("explain", "a.json", 9, 20, "--size", 40), told)

    def test_a_wrong_pixel_or_view_is_told_what_is_allowed(self):
        allowed = "x from 0 to 399 and y from 0 to 299"
        self.refused("explain", STAGES, 400, 0, saying=allowed)
        self.refused("explain", STAGES, 5, -1, saying=allowed)
        self.refused("explain", STAGES, 1.5, 0, saying="whole number")
        self.refused("explain", STAGES, 0, 0, "--view", "top", saying="has no views")
        self.refused("explain", STAGES, 0, 0, "--view", "top", "--set", "views.turntable=2",
                     "--set", "camera={}", saying='"000" or "001"')
        service = Service(self)
        outside = service.ask("/v1/explain?x=0&y=300", STAGES.read_bytes())
        self.assertEqual(outside.status, 422)
        self.assertIn(allowed, json.loads(outside.data)["detail"])
        self.assertEqual(service.ask("/v1/explain?x=0", STAGES.read_bytes()).status, 400)


class Manual(ProgramTest):
    def test_the_explained_pixel_is_as_the_page_quotes_it(self):
        page = (ROOT / "docs/outputs.md").read_text()
        command, quoted = re.search(r"\$ rasterd (explain .*?)\n(.*?)\.\.\.\n", page, re.S).groups()
        printed = subprocess.check_output([RASTERD, *command.split()], cwd=ROOT, text=True)
        self.assertEqual(printed[:len(quoted)], quoted)

    def test_one_command_makes_the_pictures_that_the_page_shows(self):
        subprocess.run([sys.executable, ROOT / "docs/pipeline/make-pictures", RASTERD, self.folder],
                       check=True)
        shown = re.findall(r"\(pipeline/([\w-]+\.png)\)", (ROOT / "docs/pipeline.md").read_text())
        self.assertEqual({path.name for path in self.folder.iterdir()}, set(shown))
