"""The program named by OTHER writes the same files as this build. See tests/portability/run."""
import csv
import json
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

import dae_seeds
import fbx_seeds
from lit_scenes import GLASS, LAMP, cube_of
from support import RASTERD, ProgramTest, Service, png, write_terrain_stl
from test_same_bytes import LIGHTS, PIPELINES, busy_scene, portable_outputs

OTHER = os.environ["OTHER"]
SCENES = Path(__file__).resolve().parents[2] / "scenes"


class OtherBuildTest(ProgramTest):
    def results(self, program, name, path, words):
        """The digest of each output, the camera and the warnings; or else the error."""
        out = self.folder / f"{name}.out"
        result = subprocess.run([program, "render", path, "-o", out, "--json", *words],
                                capture_output=True)
        self.assertIn(result.returncode, (0, 2), result.stderr)
        answer = json.loads(result.stdout)
        digests = {output["name"]: output["sha256"] for output in answer.get("outputs", [])}
        return digests | {key: answer[key] for key in ("camera", "warnings", "detail")
                          if key in answer}

    def assert_same(self, paths, *words):
        def differences(index, path):
            ours = self.results(RASTERD, f"ours{index}", path, words)
            theirs = self.results(OTHER, f"theirs{index}", path, words)
            self.assertNotIn("detail", ours)
            keys = [key for key in ours | theirs if ours.get(key) != theirs.get(key)]
            return f"{path}: {', '.join(keys)}" if keys else None

        self.assertTrue(paths)
        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            found = list(filter(None, pool.map(differences, range(len(paths)), paths)))
        self.assertFalse(found, "\n".join(["These differ:", *found]))


class Scenes(OtherBuildTest):
    def test_the_examples_pass_their_check(self):
        result = subprocess.run([OTHER, "check", SCENES], capture_output=True, text=True)
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)

    def test_every_output_under_each_pipeline(self):
        random = np.random.default_rng(7)
        self.write("noise.png", png(random.integers(0, 256, (37, 53, 3), np.uint8)))
        write_terrain_stl(self.folder / "terrain.stl", 60)
        scenes = [busy_scene(random) | {"pipeline": pipeline} for pipeline in PIPELINES]
        scenes.append(busy_scene(random) | {"tone_map": "aces", "lights": LIGHTS})
        scenes.append({"size": 130, "objects": [{"model": "terrain.stl"}], "shadow": True,
                       "background": "environment"})
        soft = [light | {"size": 0.2} for light in LIGHTS]
        scenes.append(busy_scene(random) | {"lights": soft, "outline": True})
        scenes.append(busy_scene(random) | {"lights": soft, "environment": "studio", "size": 64,
                                            "quality": "high", "samples": 4})
        scenes[-1]["objects"] += [{"model": "glass.gltf", "scale": 0.4, "translation": [0, 0, 1]},
                                  {"model": "lamp.gltf", "scale": 0.3, "translation": [0, 0.6, 0]}]
        self.write("glass.gltf", cube_of(GLASS))
        self.write("lamp.gltf", cube_of(LAMP))
        paths = [self.write(f"{index}.json", scene) for index, scene in enumerate(scenes)]
        self.assert_same(paths, "--outputs", ",".join(portable_outputs(Service(self))))

    def test_rigged_models_between_their_keys(self):
        paths = [self.write("a.fbx", fbx_seeds.binary(fbx_seeds.ANIMATED)),
                 self.write("b.fbx", fbx_seeds.binary(fbx_seeds.OLD, 6100)),
                 self.write("c.dae", dae_seeds.RIGGED)]
        self.assert_same(paths, "--size", "96", "--set", "objects.0.time=0.37", "--outputs",
                         "color.png,depth.npy,normal.npy")


class Corpus(OtherBuildTest):
    def test_every_model(self):
        corpus = Path(os.environ["CORPUS"])
        with open(corpus / "manifest.tsv", encoding="utf-8") as manifest:
            rows = list(csv.DictReader(manifest, delimiter="\t", quoting=csv.QUOTE_NONE))
        self.assert_same([corpus / row["path"] for row in rows], "--size", "96", "--outputs",
                         "color.png,depth.npy,normal.npy,uv.npy,triangle_id.npy")
