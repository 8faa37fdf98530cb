"""The GPU comparison, against whatever EGL driver is here: normally Mesa's llvmpipe."""
import json
import os
import shutil
import signal
import socket
import subprocess
from pathlib import Path

import numpy as np

from contract import Client, ServiceTest
from support import CUBE, RASTERD, ProgramTest, answer_on, needs_gpu_worker, pixels, png, wait_until
from test_jobs import children_of

ALL = ["color.png", "gpu.png", "diff.png"]
MODES = ["none", "msaa4", "ssaa4"]
RASTERIZERS = ["hardware", "shader"]
SMALL = CUBE | {"outputs": ["diff.png"]}
# Keeps the worker busy for minutes, in one session.
SLOW = {"size": 4096, "outputs": ["diff.png"], "gpu": {"rasterizer": "shader"},
        "pipeline": {"shading": "unlit"},
        "objects": [{"mesh": {"positions": [[0, 0, 0], [1, 0, 0], [0, 1, 0]],
                              "indices": [0, 1, 2] * 200}}]}


def in_pixels(width, height, objects, **pipeline):
    """A scene whose x and y count pixels from the top left, and whose z from 0 to 1 is away."""
    projection = [[2 / width, 0, 0, -1], [0, -2 / height, 0, 1], [0, 0, 1, 0], [0, 0, 0, 1]]
    return {"size": [width, height], "objects": objects,
            "pipeline": {"shading": "unlit"} | pipeline,
            "camera": {"type": "matrix", "view": np.eye(4).tolist(), "projection": projection}}


def triangle(corners, depth, color):
    return {"mesh": {"positions": [[x, y, depth] for x, y in corners]},
            "material": {"color": color}}


def soup(width, height, count, step):
    """Overlapping triangles on a grid of `step` pixels, each at a depth and in a colour."""
    random = np.random.default_rng(5)
    return [triangle((random.integers(0, [width / step, height / step], (3, 2)) * step).tolist(),
                     int(random.integers(1, 64)) / 64, random.random(3).tolist())
            for _ in range(count)]


def floor_and_box(texture="noise.png"):
    """In perspective. The floor passes behind the eye, and the box is drawn before it."""
    floor = {"positions": [[-2, 0, 6], [2, 0, 6], [2, 0, -4], [-2, 0, -4]],
             "uvs": [[-1, 3], [1, 3], [1, 0], [-1, 0]], "indices": [0, 1, 2, 0, 2, 3]}
    return {"size": [96, 64], "pipeline": {"shading": "lambert"},
            "camera": {"type": "look_at", "eye": [0.3, 1.1, 3], "target": [0, 0.3, 0],
                       "near": 0.5, "far": 20},
            "objects": [{"shape": "cube", "translation": [0, 0.3, 0], "rotation": [0, 20, 0]},
                        {"mesh": floor, "material": {"texture": texture} if texture else {}}]}


@needs_gpu_worker
class GpuTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.write("noise.png", png(np.random.default_rng(1).integers(0, 256, (9, 7, 3), np.uint8)))

    def render(self, scene, outputs=ALL, **settings):
        """The manifest. A keyword a_b__c sets a_b.c."""
        self.write("scene.json", scene | {"outputs": outputs})
        words = [f"--set={key.replace('__', '.')}={value}" for key, value in settings.items()]
        return self.json("render", "scene.json", "-o", "out", *words)

    def picture(self, name):
        return pixels(self.read(f"out/{name}.png")).astype(int)

    def far_off(self, a, b):
        """How many pixels differ by more than a driver's rounding."""
        return (abs(a - b).max(axis=2) > 4).sum()

    def masked_quad(self):
        """A glTF whose texture has holes. Returns its scene."""
        image = np.full((4, 4, 4), 255, np.uint8)
        image[::2, ::2, 3] = 0
        self.write("holes.png", png(image))
        self.write("quad.bin", np.array([0, 0, .25, 64, 0, .25, 0, 64, .25, 0, 0, 2, 0, 0, 2],
                                        "<f4").tobytes())
        self.write("quad.gltf", {
            "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 1},
                                        "material": 0}]}],
            "materials": [{"alphaMode": "MASK", "doubleSided": True,
                           "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}],
            "textures": [{"source": 0}], "images": [{"uri": "holes.png"}],
            "buffers": [{"uri": "quad.bin", "byteLength": 60}],
            "bufferViews": [{"buffer": 0, "byteLength": 60}],
            "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"},
                          {"bufferView": 0, "byteOffset": 36, "componentType": 5126, "count": 3,
                           "type": "VEC2"}]})
        behind = triangle([(0, 0), (64, 0), (0, 64)], 0.5, "#f00")
        return in_pixels(64, 64, [{"model": "quad.gltf"}, behind], filter="nearest")


class Agreement(GpuTest):
    def assert_same(self, scene, **settings):
        diff = self.render(scene, **settings)["diff"]
        self.assertEqual((diff["pixels"], diff["max"]), (0, 0), diff)
        self.assertEqual(self.read("out/color.png"), self.read("out/gpu.png"))
        self.assertEqual(self.picture("diff")[..., :3].max(), 0)
        self.assertGreater(len(np.unique(self.picture("gpu").reshape(-1, 4), axis=0)), 2)

    def test_no_pixel_of_exact_flat_triangles_differs(self):
        # Eighths put many samples of each mode on edges, and 512ths put vertices on ties.
        scene = in_pixels(128, 64, soup(128, 64, 60, 1 / 8) + soup(128, 64, 20, 1 / 512))
        for rasterizer in RASTERIZERS:
            for mode, shading in zip(MODES, ["unlit", "lambert", "vertex"]):
                with self.subTest(rasterizer=rasterizer, mode=mode):
                    self.assert_same(scene, gpu__rasterizer=rasterizer, pipeline__antialias=mode,
                                     pipeline__shading=shading)

    def test_an_image_that_is_drawn_in_parts_has_no_seam(self):
        for rasterizer in RASTERIZERS:
            self.assert_same(in_pixels(4096, 16, soup(4096, 16, 12, 1 / 4), antialias="ssaa4"),
                             gpu__rasterizer=rasterizer)

    def test_both_sides_cull_the_backs_of_twins_among_other_triangles(self):
        positions = [[4, 4, .5], [60, 8, .25], [8, 60, .75], [64, 20, .5], [64, 64, .5],
                     [20, 64, .5]]
        colors = [[1, 0, 0]] * 3 + [[0, 0, 1]] * 3 + [[0, 1, 0]] * 3
        for first, second in (([0, 1, 2], [8, 7, 6]), ([2, 1, 0], [6, 7, 8])):
            scene = in_pixels(64, 64, [{"mesh": {"positions": positions + positions[:3],
                                                 "colors": colors,
                                                 "indices": first + [3, 4, 5] + second}}])
            for rasterizer in RASTERIZERS:
                self.assert_same(scene, gpu__rasterizer=rasterizer)
            self.assertEqual(self.render(scene)["stats"]["faced_away"], 1)

    def test_masked_surfaces_show_what_is_behind_their_holes(self):
        for rasterizer in RASTERIZERS:
            self.assert_same(self.masked_quad(), gpu__rasterizer=rasterizer)
            self.assertEqual(self.picture("gpu")[3, 3].tolist(), [255, 0, 0, 255])
            self.assertEqual(self.picture("gpu")[3, 11].tolist(), [255, 255, 255, 255])

    def test_effects_are_on_both_sides(self):
        self.assert_same(in_pixels(64, 64, soup(64, 64, 8, 1), dither=True, wireframe=True)
                         | {"background": "environment"})

    def test_textures_and_lighting_agree_but_for_rounding(self):
        for shading, mode in zip(["pbr", "lambert", "vertex"], MODES):
            self.render(floor_and_box(), pipeline__shading=shading, pipeline__antialias=mode)
            # A driver estimates the mip level, which shows on the far floor: 1% of the pixels.
            self.assertLess(self.far_off(self.picture("color"), self.picture("gpu")), 61, shading)

    def test_what_cannot_be_compared_is_a_warning(self):
        lines = {"mesh": {"positions": [[2, 60, 0.1], [60, 60, 0.1]], "mode": "lines"}}
        glass = triangle([(0, 0), (32, 0), (0, 32)], 0.5, "#00ff0080")
        manifest = self.render(in_pixels(64, 64, [lines, glass]))
        self.assertEqual([warning["code"] for warning in manifest["warnings"]],
                         ["gpu_blending", "gpu_lines_and_points"])
        for side in ("color", "gpu"):
            self.assertEqual(self.picture(side)[4, 4].tolist(), [0, 255, 0, 255])
            self.assertEqual(self.picture(side)[50:].max(), 0)
        self.assertEqual(manifest["diff"]["pixels"], 0)

    def test_each_view_has_its_own_counts(self):
        views = self.render(CUBE | {"views": {"turntable": 2}}, pipeline__subpixel_bits=0)["views"]
        for name, view in views.items():
            self.assertEqual(view["diff"]["pixels"],
                             self.picture(f"{name}/diff")[..., :3].any(axis=2).sum())


class Switches(GpuTest):
    def cases(self):
        """Each is a scene, our side's switch, and its cause."""
        plain = floor_and_box(texture=None)
        halves = [triangle([(4.5, 4.5), (60.5, 4.5), (4.5, 60.5)], 0.5, "#f00"),
                  triangle([(60.5, 4.5), (60.5, 60.5), (4.5, 60.5)], 0.5, "#00f")]
        square = in_pixels(64, 64, halves, antialias="none")
        return [(plain, "near_clip", "false", "coverage"),
                (plain | {"objects": plain["objects"][1:]}, "cull", "front", "coverage"),
                (plain | {"objects": plain["objects"][:1]}, "cull", "front", "visibility"),
                (plain, "subpixel_bits", 0, "coverage"),
                (square, "fill_rule", "bottom_left", "coverage"),
                (square, "fill_rule", "inclusive", "coverage"),
                (plain, "antialias", "none", "coverage"),
                (plain, "depth_test", "false", "visibility"),
                (floor_and_box(), "perspective_correct", "false", "interpolation"),
                (floor_and_box(), "filter", "nearest", "filtering")]

    def test_each_lights_the_diff_under_its_cause(self):
        for scene, switch, value, cause in self.cases():
            with self.subTest(switch=switch, value=value):
                pinned = {"cull": "auto", "filter": "auto",
                          "antialias": scene["pipeline"].get("antialias", "msaa4")}
                diff = self.render(scene | {"gpu": {"pipeline": pinned}},
                                   **{f"pipeline__{switch}": value})["diff"]
                self.assertGreater(diff["by_cause"][cause], max(50, 0.8 * diff["pixels"]), diff)
                self.assertEqual(sum(diff["by_cause"].values()), diff["pixels"])
                distance = abs(self.picture("color") - self.picture("gpu")).max(axis=2)
                self.assertEqual(diff["max"], distance.max())
                np.testing.assert_array_equal(self.picture("diff")[..., :3].any(axis=2),
                                              distance > 0)

    def test_the_driver_takes_only_cull_filter_and_antialias(self):
        self.render(floor_and_box())
        normal = self.read("out/gpu.png")
        self.render(floor_and_box(), pipeline__near_clip="false", pipeline__subpixel_bits=0,
                    pipeline__depth_test="false", pipeline__perspective_correct="false")
        self.assertEqual(self.read("out/gpu.png"), normal)
        self.render(floor_and_box(), pipeline__cull="front", pipeline__filter="nearest",
                    pipeline__antialias="none")
        self.assertNotEqual(self.read("out/gpu.png"), normal)
        self.assertLess(self.far_off(self.picture("color"), self.picture("gpu")), 10)


class Shader(GpuTest):
    def cpu_and_shader(self, scene, **settings):
        for rasterizer in RASTERIZERS:
            manifest = self.render(scene, ["color.png"], gpu__rasterizer=rasterizer, **settings)
            self.assertEqual("gpu" in manifest["stats"]["ms"], rasterizer == "shader")
            yield self.picture("color")

    def test_follows_each_switch_as_the_cpu_does(self):
        for scene, switch, value, _ in Switches.cases(self):
            with self.subTest(switch=switch, value=value):
                pair = self.cpu_and_shader(scene, **{f"pipeline__{switch}": value})
                self.assertLess(self.far_off(*pair), 4)

    def test_filters_as_the_cpu_does(self):
        for shading, mode in zip(["pbr", "lambert", "unlit"], MODES):
            pair = self.cpu_and_shader(floor_and_box("checker"), pipeline__shading=shading,
                                       pipeline__antialias=mode)
            self.assertLess(self.far_off(*pair), 4, shading)

    def test_draws_the_example_exactly_as_the_cpu_does(self):
        text = (Path(__file__).parents[2] / "scenes/gpu/blocks.jsonc").read_text()
        np.testing.assert_array_equal(*self.cpu_and_shader(json.loads(text[text.index("{"):])))

    def test_draws_10000_triangles_and_refuses_more(self):
        def stack(count):
            # All lie on the same pixels, and the last is nearest.
            positions = [[x, y, 0.5 - (i == count - 1) / 4]
                         for i in range(count) for x, y in [(1, 1), (4, 1), (1, 4)]]
            colors = ["#f00"] * (3 * count - 3) + ["#0f0"] * 3
            return in_pixels(8, 8, [{"mesh": {"positions": positions, "colors": colors}}],
                             antialias="none") | {"gpu": {"rasterizer": "shader"}}
        self.assertEqual(self.render(stack(10_000))["diff"]["pixels"], 0)
        self.assertEqual(self.picture("color")[1, 1].tolist(), [0, 255, 0, 255])
        self.write("scene.json", stack(10_001))
        self.refused("render", "scene.json", "-o", "out", saying="draws up to 10000")


class Demand(GpuTest):
    def setUp(self):
        super().setUp()
        if "llvmpipe" not in self.render(CUBE)["diff"]["renderer"]:
            self.skipTest("this machine has a GPU")

    def test_the_variable_refuses_a_software_driver(self):
        self.refused("render", "scene.json", "-o", "out", env=os.environ | {"RASTERD_GPU": "yes"},
                     status=3, saying="only llvmpipe")

    def test_a_worker_refuses_it_before_it_joins_its_cluster(self):
        port = self.enterContext(socket.create_server(("127.0.0.1", 0))).getsockname()[1]
        keys = {"AWS_ACCESS_KEY_ID": "tester", "AWS_SECRET_ACCESS_KEY": "unused"}
        self.refused("worker", "--gpu", "yes", "--nats", f"nats://127.0.0.1:{port}",
                     "--s3", f"http://127.0.0.1:{port}/bucket", env=os.environ | keys,
                     status=3, saying="only llvmpipe")


@needs_gpu_worker
class Worker(ServiceTest):
    def worker_of(self, service):
        wait_until(lambda: children_of(service.process))
        (worker,) = children_of(service.process)
        return worker

    def start_slow(self, service):
        """Returns the request's connection and the worker, once that is drawing it."""
        service.post("/v1/render", SMALL)
        worker = self.worker_of(service)

        def ticks():
            return int(Path(f"/proc/{worker}/stat").read_text().split()[13])
        idle = ticks()
        connection = service.send("/v1/render", SLOW)
        wait_until(lambda: ticks() > idle + 10)
        return connection, worker

    def test_is_started_on_first_use_and_kept_and_its_results_are_not_cached(self):
        service = Client(self)
        service.post("/v1/render", CUBE)
        self.assertEqual(children_of(service.process), [])
        self.assertNotIn("ETag", service.post("/v1/render", SMALL).headers)
        worker = self.worker_of(service)
        job = service.ended(service.submit(SMALL))
        self.assertTrue(job["manifest"]["diff"]["renderer"])
        self.assertEqual(self.worker_of(service), worker)
        # Only a new drawing can start a new worker.
        os.kill(worker, signal.SIGKILL)
        service.post("/v1/render", SMALL)
        self.assertNotEqual(self.worker_of(service), worker)

    def test_its_death_fails_one_request_alone(self):
        service = Client(self)
        victim, worker = self.start_slow(service)
        waiting = service.send("/v1/render", SMALL)
        os.kill(worker, signal.SIGKILL)
        answer = answer_on(victim)
        self.assertEqual((answer.status, json.loads(answer.data)["code"]), (500, "gpu_failed"))
        self.assertEqual(answer_on(waiting).status, 200)

    def test_is_replaced_when_it_hangs(self):
        service = Client(self, env=os.environ | {"RASTERD_GPU_TIMEOUT": "8"})
        victim, worker = self.start_slow(service)
        os.kill(worker, signal.SIGSTOP)
        self.assertEqual(json.loads(answer_on(victim).data)["code"], "gpu_timeout")
        self.assertFalse(Path(f"/proc/{worker}").exists())
        service.post("/v1/render", SMALL)

    def test_stops_drawing_for_a_client_that_left(self):
        service = Client(self)
        connection, worker = self.start_slow(service)
        connection.close()
        wait_until(lambda: not Path(f"/proc/{worker}").exists())
        service.post("/v1/render", SMALL)

    def test_with_no_driver_the_answer_says_what_to_install(self):
        service = Client(self, env=os.environ | {"__EGL_VENDOR_LIBRARY_DIRS": str(self.folder)})
        problem = service.post("/v1/render", SMALL, status=501).json
        self.assertIn("libegl-mesa0", problem["detail"])
        self.assertEqual(service.ended(service.submit(SMALL))["error"]["code"], "no_gpu_worker")
        service.post("/v1/render", CUBE)


class NoWorker(ProgramTest):
    def test_rasterd_does_without_it(self):
        self.assertNotRegex(subprocess.check_output(["ldd", RASTERD], text=True), "lib(E|Open)?GL")
        alone = shutil.copy(RASTERD, self.folder)
        for scene, status in [(CUBE, 0), (SMALL, 3)]:
            result = subprocess.run([alone, "render", self.write("scene.json", scene), "-o",
                                     self.folder / "out"], capture_output=True, text=True)
            self.assertEqual(result.returncode, status)
        self.assertIn("libegl-dev", result.stderr)
