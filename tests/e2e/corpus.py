"""Tests on a folder of real models, whose manifest.tsv has the columns path and triangles."""
import csv
import json
import os
import subprocess
from pathlib import Path

from contract import Client, ServiceTest
from support import RASTERD, ProgramTest, isas, pixels

CORPUS = Path(os.environ["CORPUS"]).resolve()


class EveryModel(ProgramTest):
    def test_renders_with_its_triangles_and_the_same_on_each_instruction_set(self):
        with open(CORPUS / "manifest.tsv", encoding="utf-8") as manifest:
            rows = list(csv.DictReader(manifest, delimiter="\t", quoting=csv.QUOTE_NONE))
        self.assertTrue(rows)
        for row in rows:
            with self.subTest(row["path"]):
                self.check(row["path"], row["triangles"])

    def check(self, path, triangles):
        words = ["render", CORPUS / path, "-o", self.folder / "out", "--size", "192",
                 "--outputs", "color.png,depth.npy,triangle_id.npy", "--json"]
        result = subprocess.run([RASTERD, *words], capture_output=True)
        answer = json.loads(result.stdout)
        self.assertEqual(result.returncode, 0, answer)
        if "beam_lattice" in path:  # the list counts the file's own triangles, and not its struts
            self.assertGreater(answer["stats"]["triangles"], int(triangles))
        elif triangles != "-":
            self.assertEqual(answer["stats"]["triangles"], int(triangles))
        self.assertGreater((pixels(self.read("out/color.png"))[..., 3] > 0).sum(), 20)
        for isa in isas()[:-1]:
            other = json.loads(self.rasterd(*words, "--isa", isa).stdout)
            self.assertEqual(other["outputs"], answer["outputs"], isa)


class Helmet(ServiceTest):
    def test_at_1080p_fits_a_memory_limit_of_400_mib(self):
        path = CORPUS / "bench/DamagedHelmet.glb"
        service = Client(self, "--memory-limit", 400, "--cache-size", 0)
        response = service.post("/v1/render?size=1920x1080", path.read_bytes(), status=200)
        self.assertEqual(response.data,
                         self.rasterd("render", path, "--size", "1920x1080", "-o", "-").stdout)


class Dragon(ProgramTest):
    def test_a_4096_pixel_frame_takes_under_250_mb(self):
        self.assertLess(self.peak_megabytes(
            "render", CORPUS / "bench/dragon_202k.ply", "-o", "dragon.png", "--size", 4096,
            "--set", "pipeline.antialias=msaa4", "--threads", 2), 250)
