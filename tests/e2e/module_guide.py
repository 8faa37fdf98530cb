"""The dataset guide's program and examples, checked with OpenCV."""
import contextlib
import json
import re
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np

from support import RASTERD, ProgramTest
from test_labels import decoded

DOCS = Path(__file__).resolve().parents[2] / "docs"
CORNERS = np.array([[x, y, z] for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)], float)
SIDES = [[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]]


def brick_ply(half):
    header = ["ply", "format ascii 1.0", "element vertex 8",
              *(f"property float {x}" for x in "xyz"),
              "element face 6", "property list uchar int vertex_indices", "end_header"]
    rows = [*(CORNERS * half).tolist(), *([4, *side] for side in SIDES)]
    return "\n".join([*header, *(" ".join(map(str, row)) for row in rows), ""]).encode()


class Guide(ProgramTest):
    def test_the_programs_poses_masks_and_depths_agree(self):
        halves = {5: [50, 30, 20], 12: [25, 60, 40], 2: [70, 15, 35]}
        models = [self.write(f"obj_{i:06}.ply", brick_ply(half)) for i, half in halves.items()]
        subprocess.run([sys.executable, DOCS / "datasets/make_dataset.py", self.folder / "set",
                        *models],
                       check=True)
        cameras, poses, coco = (json.loads(self.read(f"set/scene_{name}.json"))
                                for name in ("camera", "gt", "gt_coco"))
        self.assertEqual(len(coco["images"]), 20)
        self.assertEqual([each["id"] for each in coco["categories"]], [2, 5, 12])
        self.assertEqual(len({note["id"] for note in coco["annotations"]}),
                         len(coco["annotations"]))
        self.assertGreater(len(coco["annotations"]), 55)
        for note in coco["annotations"]:
            frame, half = note["image_id"], halves[note["category_id"]]
            pose, = (each for each in poses[str(frame)] if each["obj_id"] == note["category_id"])
            lens = np.reshape(cameras[str(frame)]["cam_K"], (3, 3))
            turn, shift = np.reshape(pose["cam_R_m2c"], (3, 3)), np.array(pose["cam_t_m2c"])
            mask = decoded(note["segmentation"])
            self.assertEqual(list(cv2.boundingRect(mask.astype(np.uint8))), note["bbox"])
            color = cv2.imread(str(self.folder / "set" / coco["images"][frame]["file_name"]))
            self.assertEqual(color.shape, (480, 640, 3))

            # The mask lies in the outline that OpenCV projects, and its depths on the brick.
            landed = cv2.projectPoints(CORNERS * half, cv2.Rodrigues(turn)[0], shift, lens, None)[0]
            outline = cv2.convexHull(landed.astype(np.float32))
            v, u = np.nonzero(mask)
            inside = [cv2.pointPolygonTest(outline, (float(x), float(y)), True)
                      for x, y in zip(u[::7], v[::7])]
            self.assertGreater(min(inside), -0.02)
            depth = cv2.imread(str(self.folder / f"set/depth/{frame:06}.png"), cv2.IMREAD_UNCHANGED)
            rays = np.stack([u, v, np.ones_like(u)], 1) @ np.linalg.inv(lens).T
            on_model = (rays * depth[v, u, None] - shift) @ turn
            np.testing.assert_allclose((np.abs(on_model) - half).max(1), 0, atol=0.6)

    def test_the_pages_examples_run(self):
        half = np.array([50, 30, 20])
        self.write("mug.ply", brick_ply(half))
        page = (DOCS / "datasets.md").read_text()
        names = {}
        with contextlib.chdir(self.folder):
            for example in re.findall(r"```python\n(.*?)```", page, re.S):
                exec(example, names)
        np.testing.assert_allclose(names["in_camera"], names["from_depth"], atol=0.02)
        on_model = names["out"]["position.npy"][names["seen"]]
        centres = (CORNERS[SIDES].mean(1))[names["faces"]]
        np.testing.assert_allclose((on_model / half * centres).sum(1), 1, atol=1e-3)
        found, _, shift = cv2.solvePnP(on_model,
                                       np.stack([names["columns"], names["rows"]], 1) * 1.0,
                                       names["K"], None)
        self.assertTrue(found)
        np.testing.assert_allclose(shift.ravel(), [0, 0, 600], atol=0.05)
        self.assertEqual(names["pictures"].shape, (360, 96, 128, 4))
        self.assertEqual(names["small"][:2, 2].tolist(), [63.5, 47.5])

        command = re.search(r"```sh\nrasterd (render .*?)```", page, re.S)[1]
        subprocess.run(f"'{RASTERD}' {command}", shell=True, cwd=self.folder, check=True)
        self.assertEqual(len(json.loads(self.read("nerf/transforms.json"))["frames"]), 100)
