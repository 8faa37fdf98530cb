"""Every output is the same on each instruction set, thread count and interface."""
import io
import json
import zipfile

import numpy as np

from lit_scenes import GLASS, LAMP, cube_of
from support import ProgramTest, Service, files_in, form, isas, pixels, png, write_terrain_stl

PIPELINES = [
    {},
    {"shading": "lambert", "antialias": "none", "filter": "bilinear", "cull": "back"},
    {"shading": "unlit", "antialias": "ssaa4", "filter": "nearest", "fill_rule": "inclusive"},
    {"shading": "lambert", "wireframe": True, "perspective_correct": False, "subpixel_bits": 3},
    {"preset": "ps1", "depth_test": False, "near_clip": False},
]
LIGHTS = [
    {"type": "point", "position": [1, 1, 1], "intensity": 5},
    {"type": "spot", "position": [0, 2, 0], "direction": [0, -1, 0], "intensity": 9},
    {"type": "directional", "direction": [-1, -1, -1], "color": "#ffd0a0"},
]


def output_names(schema):
    """Finds the list of outputs, wherever the schema has it."""
    if isinstance(schema, list) and "color.png" in schema and "depth.png" in schema:
        return schema
    children = schema.values() if isinstance(schema, dict) else schema
    if not isinstance(schema, (dict, list)):
        return None
    return next(filter(None, map(output_names, children)), None)


def portable_outputs(service):
    names = output_names(json.loads(service.ask("/v1/schema").data))
    # A driver's pictures depend on the machine.
    return [name for name in names if not name.startswith(("gpu.", "diff."))]


def busy_scene(random):
    """Textured, transparent and dense surfaces; the floor passes behind the camera."""
    return {
        "size": [203, 157],
        "camera": {"type": "look_at", "eye": [0.3, 0.7, 2.1], "target": [0, 0, 0], "fov": 55},
        "objects": [
            {"shape": "plane", "scale": 5000, "translation": [0, -0.5, 0],
             "material": {"texture": "checker", "double_sided": True}},
            {"shape": "torus", "rotation": [50, 20, 0], "translation": [-0.6, 0, 0],
             "material": {"texture": "noise.png", "metallic": 0.7, "roughness": 0.3}},
            {"shape": "sphere", "translation": [0.2, 0, 0.5], "material": {"color": "#3080ff80"}},
            {"shape": "cube", "rotation": [10, 30, 5], "translation": [0.6, 0.1, 0],
             "material": {"color": "#ff602060"}},
            {"model": "terrain.stl", "scale": 1.5, "translation": [-0.9, -0.3, -1]},
            {"mesh": {"positions": random.uniform(-1, 1, (60, 3)).tolist(), "mode": "lines"}},
            {"mesh": {"positions": random.uniform(-1, 1, (60, 3)).tolist(), "mode": "points"}},
            {"mesh": {"positions": [[-1, 0.4, 0], [-0.7, 0.9, 0], [-0.6, 0.5, 9]],
                      "colors": [[1, 0, 0], [0, 1, 0], [0, 0, 1]]}},
        ],
    }


class SameBytes(ProgramTest):
    def setUp(self):
        super().setUp()
        self.random = np.random.default_rng(7)
        self.write("noise.png", png(self.random.integers(0, 256, (37, 53, 3), np.uint8)))
        write_terrain_stl(self.folder / "terrain.stl", 150)
        self.service = Service(self, "--threads", 3)
        self.outputs = portable_outputs(self.service)

    def assert_same_everywhere(self, scene, *more_files):
        self.write("scene.json", scene | {"outputs": self.outputs})
        results = {}
        for isa in isas():
            for threads in (1, 2, 13):
                self.rasterd("render", "scene.json", "-o", "out", "--isa", isa,
                             "--threads", threads)
                results[f"{isa} on {threads}"] = files_in(self.folder / "out")
        uploads = [("file", name, self.read(name))
                   for name in ("noise.png", "terrain.stl", *more_files)]
        answer = self.service.ask("/v1/render",
                                  *form(("scene", None, self.read("scene.json")), *uploads))
        archive = zipfile.ZipFile(io.BytesIO(answer.data))
        expected = {name: archive.read(name) for name in self.outputs}

        self.assertGreater(len(np.unique(pixels(expected["color.png"]).reshape(-1, 4), axis=0)), 20)
        differing = [f"{name} with {way}" for way, files in results.items()
                     for name in self.outputs if files[name] != expected[name]]
        self.assertEqual(differing, [])

    def test_a_busy_scene_under_each_pipeline(self):
        for pipeline in PIPELINES:
            with self.subTest(pipeline):
                self.assert_same_everywhere(busy_scene(self.random) | {"pipeline": pipeline})

    def test_a_framed_model_with_its_shadow(self):
        self.assert_same_everywhere({"size": 130, "objects": [{"model": "terrain.stl"}],
                                     "shadow": True, "background": "environment"})

    def test_outlines(self):
        outline = {"color": "#204080c0", "width": 2.3, "crease": 20}
        self.assert_same_everywhere(busy_scene(self.random) | {"outline": outline})

    def test_punctual_lights(self):
        lighting = {"tone_map": "aces", "lights": LIGHTS}
        self.assert_same_everywhere(busy_scene(self.random) | lighting)

    def test_soft_shadows(self):
        lights = [light | {"size": size} for light, size in zip(LIGHTS, (0.1, 0.2, 6))]
        self.assert_same_everywhere(busy_scene(self.random) | {"lights": lights})

    def test_traced_light(self):
        self.outputs = ["color.png", "depth.npy"]
        lit = {"lights": [light | {"size": 0.2} for light in LIGHTS * 2], "environment": "studio"}
        for keys in ({"samples": 8}, lit | {"pipeline": {"antialias": "ssaa4"}, "samples": 4}):
            with self.subTest(keys):
                scene = busy_scene(self.random) | {"quality": "high", "size": [83, 41]} | keys
                self.write("glass.gltf", cube_of(GLASS))
                self.write("lamp.gltf", cube_of(LAMP))
                scene["objects"] += [
                    {"model": "glass.gltf", "scale": 0.4, "translation": [0, 0, 1]},
                    {"model": "lamp.gltf", "scale": 0.3, "translation": [0, 0.6, 0]}]
                self.assert_same_everywhere(scene, "glass.gltf", "lamp.gltf")
