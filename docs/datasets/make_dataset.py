#!/usr/bin/env python3
"""Makes a small RGB-D dataset of random table-top scenes, seen by calibrated cameras.

Each frame is a folder of images, with labels.json: the camera, and a box for each visible object.
"""
import argparse
import json
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

Floats = NDArray[np.float64]
Json = dict[str, Any]

WIDTH, HEIGHT = 640, 480
K = np.array([[600, 0, (WIDTH - 1) / 2], [0, 600, (HEIGHT - 1) / 2], [0, 0, 1]])
SHAPES = ["cube", "sphere", "torus"]
TABLE_ID = 1
BUILT = Path(__file__).resolve().parent / "../../build/rasterd"


def camera_at(eye: Floats) -> Json:
    """Looks at the origin of a Z-up world, in OpenCV's axes: x right, y down, z forward."""
    forward = -eye / np.linalg.norm(eye)
    right = np.array([forward[1], -forward[0], 0]) / np.linalg.norm(forward[:2])
    rotation = np.array([right, np.cross(forward, right), forward])
    return {"type": "opencv", "K": K.tolist(), "R": rotation.tolist(),
            "t": (-rotation @ eye).tolist()}


def random_scene(random: np.random.Generator, view_count: int) -> Json:
    """In metres. A "model" in place of a "shape" puts your own file on the table."""
    objects: list[Json] = [{"shape": "plane", "id": TABLE_ID, "scale": 3, "rotation": [90, 0, 0]}]
    for i, (x, y) in enumerate([(-0.1, -0.1), (-0.1, 0.1), (0.1, -0.1), (0.1, 0.1)]):
        size = random.uniform(0.06, 0.12)
        objects.append({
            "shape": SHAPES[random.integers(len(SHAPES))], "id": TABLE_ID + 1 + i, "scale": size,
            "rotation": [0, 0, random.uniform(0, 360)], "translation": [x, y, size / 2],
            "material": {"color": random.uniform(0.2, 1, 3).tolist()}})
    views = []
    for i, angle in enumerate(random.uniform(0, 2 * np.pi, view_count)):
        eye = np.array([0.5 * np.cos(angle), 0.5 * np.sin(angle), random.uniform(0.3, 0.5)])
        views.append({"name": f"{i:03}", "camera": camera_at(eye)})
    return {"size": [WIDTH, HEIGHT], "up": "z", "objects": objects, "views": views,
            "outputs": ["color.png", "depth.png", "normal.npy", "object_id.png"],
            "depth_scale": 0.001, "strict": True}


def label(frame: Path, objects: list[Json]) -> list[Json]:
    """Boxes are left, top, right and bottom, all inclusive."""
    ids = np.asarray(Image.open(frame / "object_id.png"))
    labels = []
    for thing in objects:
        rows, columns = np.nonzero(ids == thing["id"])
        if thing["id"] != TABLE_ID and rows.size > 0:
            box = [int(v) for v in (columns.min(), rows.min(), columns.max(), rows.max())]
            labels.append({"id": thing["id"], "class": thing["shape"], "box": box})
    return labels


def world_points(frame: Path) -> Floats:
    """The point that each pixel shows, by row and column. Background gives the camera's place."""
    camera = json.loads((frame / "labels.json").read_text())["camera"]
    depth = np.asarray(Image.open(frame / "depth.png")) * 0.001
    rows, columns = np.indices(depth.shape)
    rays = np.stack([columns, rows, np.ones_like(rows)], axis=-1) @ np.linalg.inv(camera["K"]).T
    points: Floats = (rays * depth[..., None] - camera["t"]) @ np.array(camera["R"])
    return points


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--scenes", type=int, default=10)
    parser.add_argument("--views", type=int, default=8)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--rasterd", help="by default, the one built here, else the one on PATH")
    arguments = parser.parse_args()
    rasterd = shutil.which(arguments.rasterd or shutil.which(BUILT) or "rasterd")
    if rasterd is None:
        sys.exit("rasterd was not found. Put it on PATH, or give its path with --rasterd.")

    random = np.random.default_rng(arguments.seed)
    for number in range(arguments.scenes):
        scene = random_scene(random, arguments.views)
        folder = arguments.folder / f"{number:04}"
        result = subprocess.run([rasterd, "render", "-", "-o", str(folder)],
                                input=json.dumps(scene).encode())
        if result.returncode != 0:
            sys.exit(f"rasterd could not render {folder}.")
        for view in scene["views"]:
            frame = folder / view["name"]
            labels = {"camera": view["camera"], "objects": label(frame, scene["objects"])}
            (frame / "labels.json").write_text(json.dumps(labels) + "\n")


if __name__ == "__main__":
    main()
