#!/usr/bin/env python3
"""Usage: make_dataset.py FOLDER obj_000005.ply...   Writes a BOP scene with COCO labels, in mm."""
import json
import sys
from pathlib import Path

import numpy as np
import rasterd

folder, models, random = Path(sys.argv[1]), sys.argv[2:], np.random.default_rng(0)
ids = [int(Path(model).stem.removeprefix("obj_")) for model in models]
K = np.array([[600.0, 0, 319.5], [0, 600, 239.5], [0, 0, 1]])
cameras, poses, images, notes = {}, {}, [], list[object]()
for frame in range(20):
    out = rasterd.render({
        "size": [640, 480], "camera": {"type": "opencv", "K": K}, "strict": True, "depth_scale": 1,
        "objects": [{"model": model, "rotation": random.normal(size=4),
                     "translation": random.uniform([-100, -80, 500], [100, 80, 900])}
                    for model in models],
        "lights": [{"type": "ambient", "intensity": 0.4},
                   {"type": "directional", "direction": [0.3, 1, 0.6], "intensity": 2.5}],
        "background": random.random(3), "outputs": ["color.png", "depth.png", "labels.json"]})
    for kind, output in ("rgb", "color.png"), ("depth", "depth.png"):
        (folder / kind).mkdir(parents=True, exist_ok=True)
        (folder / kind / f"{frame:06}.png").write_bytes(out[output])
    objects = list(zip(ids, out["labels.json"]["objects"]))
    cameras[frame] = {"cam_K": K.ravel().tolist(), "depth_scale": 1}
    poses[frame] = [{"obj_id": i, "cam_R_m2c": np.array(o["pose"])[:3, :3].ravel().tolist(),
                     "cam_t_m2c": [row[3] for row in o["pose"][:3]]} for i, o in objects]
    images.append({"id": frame, "file_name": f"rgb/{frame:06}.png", "width": 640, "height": 480})
    notes += [{"id": frame * len(models) + o["id"], "image_id": frame, "category_id": i,
               "bbox": o["box"], "area": o["pixels"], "segmentation": o["mask"], "iscrowd": 0}
              for i, o in objects if o["pixels"]]
categories = [{"id": i, "name": f"obj_{i:06}"} for i in sorted(set(ids))]
coco = {"images": images, "annotations": notes, "categories": categories}
for name, content in ("camera", cameras), ("gt", poses), ("gt_coco", coco):
    (folder / f"scene_{name}.json").write_text(json.dumps(content))
