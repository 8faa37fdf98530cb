"""labels.json, transforms.json and color.npy."""
import json

import numpy as np

from support import CUBE, ProgramTest, Service, files_in, pixels, png

EYE = {"type": "look_at", "eye": [0.4, 0.9, 3], "target": [0, 0, 0], "fov": 40}


def decoded(mask):
    counts = mask["counts"]
    height, width = mask["size"]
    return np.repeat(np.arange(len(counts)) % 2 == 1, counts).reshape(width, height).T


def box_of(mask):
    rows, columns = np.nonzero(mask)
    if not len(rows):
        return None
    return [columns.min(), rows.min(), np.ptp(columns) + 1, np.ptp(rows) + 1]


class Drawing(ProgramTest):
    def draw(self, scene, *words):
        self.count = getattr(self, "count", 0) + 1
        out = self.folder / f"out{self.count}"
        self.rasterd("render", self.write("scene.json", scene), "-o", out, *words)
        return {name: json.loads(data) if name.endswith(".json")
                else np.load(out / name) if name.endswith(".npy") else data
                for name, data in files_in(out).items()}


class Labels(Drawing):
    def crowd(self, seed):
        random = np.random.default_rng(seed)
        holes = random.integers(0, 2, (6, 6, 4), np.uint8) * 255
        self.write("holes.png", png(holes))
        looks = [{}, {"color": "#ff0000c0"}, {"color": "#00ff0040"}, {"texture": "holes.png"}]
        return [{"shape": ["cube", "sphere", "torus"][i % 3], "scale": random.uniform(0.2, 1.2),
                 "rotation": random.uniform(0, 90, 3).tolist(), "material": looks[i % 4],
                 "translation": random.uniform(-1.1, 1.1, 3).tolist()} for i in range(9)] + [
            {"shape": "plane", "scale": 50, "translation": [0, -0.6, 0]},
            {"shape": "cube", "translation": [0, 0, 9]},
            {"mesh": {"positions": random.uniform(-1, 1, (8, 3)).tolist(), "mode": "lines"}}]

    def test_masks_are_the_ids_and_amodal_ones_are_each_object_alone(self):
        lens = {"type": "opencv", "K": [[90, 0, 60], [0, 90, 50], [0, 0, 1]], "R": [np.pi, 0, 0],
                "t": [0, 0.2, 3], "distortion": [-0.2, 0.05, 0.01, 0]}
        for seed, (size, antialias, camera) in enumerate([
                ([131, 97], "msaa4", EYE), ([70, 192], "none", EYE), ([128, 99], "msaa4", lens)]):
            objects = self.crowd(seed)
            scene = {"size": size, "camera": {**camera, "near": 0.1, "far": 40}, "objects": objects,
                     "pipeline": {"antialias": antialias}}
            made = self.draw({**scene, "outputs": ["labels.json", "object_id.npy", "color.png"]})
            labels = made["labels.json"]["objects"]
            self.assertEqual([label["id"] for label in labels], list(range(1, 13)))
            self.assertTrue(any(0 < label["visibility"] < 1 for label in labels))
            self.assertEqual(made["color.png"], self.draw(scene)["color.png"])
            for label, thing in zip(labels, objects):
                alone = self.draw({**scene, "objects": [thing], "outputs": ["object_id.npy"]})
                for prefix, mask in (("", made["object_id.npy"] == label["id"]),
                                     ("amodal_", alone["object_id.npy"] == 1)):
                    np.testing.assert_array_equal(decoded(label[prefix + "mask"]), mask)
                    self.assertEqual(label[prefix + "pixels"], mask.sum())
                    self.assertEqual(label[prefix + "box"], box_of(mask))
                self.assertEqual(label["visibility"],
                                 label["pixels"] / max(label["amodal_pixels"], 1))

    def test_a_mask_that_fills_the_picture_is_one_run(self):
        wall = {"size": [70, 64], "camera": EYE, "objects": [{"shape": "cube", "scale": [9, 9, 1]}]}
        label = self.draw({**wall, "outputs": ["labels.json"]})["labels.json"]["objects"][0]
        self.assertEqual(label["mask"], {"size": [64, 70], "counts": [0, 70 * 64]})
        self.assertEqual(label["box"], [0, 0, 70, 64])

    def test_any_perspective_camera_and_the_pose_project_the_model_onto_its_pixels(self):
        self.write("a.obj", b"v 10 10 10\nv 14 10 10\nv 10 13 11\nf 1 2 3\n")
        thing = {"name": 'a "b"', "model": "a.obj", "fit": 1.5, "rotation": [10, 20, 30], "id": 9}
        skewed = {"type": "opencv", "K": [[80, 7, 33], [0, 70, 20], [0, 0, 1]], "t": [0, 0, 3]}
        frustum = {"type": "matrix",
                   "view": [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, -3], [0, 0, 0, 1]],
                   "projection": [[2, 0.1, 0.2, 0], [0, 3, -0.1, 0], [0, 0, -1.2, -2],
                                  [0, 0, -1, 0]]}
        for camera in ({}, EYE, skewed, frustum):
            made = self.draw({"size": [64, 48], "camera": camera, "objects": [thing],
                              "outputs": ["labels.json", "position.npy", "depth.npy"]})
            label, = made["labels.json"]["objects"]
            self.assertEqual((label["id"], label["name"]), (9, 'a "b"'))
            rows, columns = np.nonzero(made["depth.npy"])
            pose = np.array(label["pose"])
            points = made["position.npy"][rows, columns] @ pose[:3, :3].T + pose[:3, 3]
            np.testing.assert_allclose(points[:, 2], made["depth.npy"][rows, columns], atol=1e-4)
            landed = points @ np.array(made["labels.json"]["camera"]["K"]).T / points[:, 2:]
            self.assertGreater(len(rows), 100)
            np.testing.assert_allclose(landed[:, :2], np.stack([columns, rows], 1), atol=0.02)

    def test_the_labels_camera_draws_the_same_picture(self):
        made = self.draw({**CUBE, "outputs": ["labels.json", "object_id.npy"]})
        again = self.draw({**CUBE, "camera": {"type": "opencv", **made["labels.json"]["camera"]},
                           "outputs": ["object_id.npy"]})
        np.testing.assert_array_equal(made["object_id.npy"], again["object_id.npy"])
        flat = self.draw({**CUBE, "camera": {"height": 3}, "outputs": ["labels.json"]})
        self.assertIsNone(flat["labels.json"]["camera"]["K"])

    def test_the_colour_array_has_the_pictures_pixels(self):
        made = self.draw({**CUBE, "size": [40, 30], "outputs": ["color.png", "color.npy"]})
        self.assertEqual(made["color.npy"].dtype, np.uint8)
        np.testing.assert_array_equal(made["color.npy"], pixels(made["color.png"]))


class Transforms(Drawing):
    SCENE = {"size": [60, 40], "objects": [{"shape": "sphere", "translation": [1, 2, 3]}],
             "views": {"sphere": 5}, "outputs": ["transforms.json", "color.png", "depth.npy"]}

    def test_a_trainers_rays_end_on_the_surface(self):
        listed = [{"camera": {"zoom": 0.5, "target": [1.2, 2, 3]}}, {"size": 30, "name": "b"}]
        for views in ({"sphere": 5}, listed):
            made = self.draw({**self.SCENE, "views": views})
            file = made["transforms.json"]
            self.assertEqual("fl_x" in file, views != listed)
            for frame in file["frames"]:
                lens, depth = {**file, **frame}, made[frame["depth_file_path"]]
                self.assertEqual(pixels(made[frame["file_path"]]).shape, (lens["h"], lens["w"], 4))
                self.assertAlmostEqual(np.tan(lens["camera_angle_x"] / 2) * lens["fl_x"],
                                       lens["w"] / 2)
                v, u = np.nonzero(depth)
                rays = np.stack([(u + 0.5 - lens["cx"]) / lens["fl_x"],
                                 (lens["cy"] - v - 0.5) / lens["fl_y"], -np.ones(len(u))], 1)
                to_world = np.array(frame["transform_matrix"])
                points = (rays * depth[v, u, None]) @ to_world[:3, :3].T + to_world[:3, 3]
                np.testing.assert_allclose(np.linalg.norm(points - [1, 2, 3], axis=1), 0.5,
                                           atol=4e-3)

    def test_a_camera_that_it_cannot_say_is_refused(self):
        self.refused("render", self.write("a.json", {**self.SCENE, "camera": {"height": 2}}),
                     saying="of the view 000 is not a perspective camera")
        self.assertEqual(list(self.folder.glob("**/color.png")), [])
        self.refused("render",
                     self.write("a.json", {**self.SCENE, "views": [{"name": "Transforms.json"}]}),
                     saying="/views/0/name is also an output's name")

    def test_a_job_and_check_know_the_file(self):
        wanted = self.draw(self.SCENE)["transforms.json"]
        service = Service(self)
        job = json.loads(service.ask("/v1/jobs", self.SCENE).data)["id"]
        answer = service.ask(f"/v1/jobs/{job}/outputs/transforms.json?wait=100")
        self.assertEqual(json.loads(answer.data), wanted)

        scene = {**self.SCENE, "outputs": ["transforms.json", "labels.json"]}
        self.write("tree/a.json", scene)
        self.rasterd("check", "tree", "--update")
        golden = "tree/goldens/a/transforms.json"
        self.write(golden, self.read(golden).replace(b"\n", b"\r\n"))
        self.assertEqual(self.json("check", "tree")["other_files"], [])
        self.write("tree/a.json", {**scene, "objects": [{**scene["objects"][0], "name": "x"}]})
        printed = self.rasterd("check", "tree", "--report", "report", status=1).stdout
        self.assertRegex(printed, rb"labels.json.*1 value differs\s+/objects/0/name")
        self.write("tree/a.json", {**scene, "outputs": ["labels.json"]})
        self.rasterd("check", "tree", "--update")
        self.assertEqual(list(self.folder.glob("tree/**/transforms.json")), [])

    def test_thumbs_keeps_each_models_cameras(self):
        self.write("library/a.obj", b"v 0 0 0\nv 4 0 0\nv 0 1 2\nf 1 2 3\n")
        words = "thumbs", "library", "-o", "thumbs", "--size", "24", "--set", "views=six_sides"
        self.assertEqual(len(self.json(*words)["models"][0]["outputs"]), 6)
        camera = json.loads(self.read("thumbs/a.obj/manifest.json"))["views"]["top"]["camera"]
        again = self.draw({"size": 24, "camera": camera, "objects": [{"model": "library/a.obj"}]})
        self.assertEqual(again["color.png"], self.read("thumbs/a.obj/top/color.png"))
        self.assertEqual(self.json(*words, "--prune")["counts"]["unchanged"], 1)
        (self.folder / "thumbs/a.obj/manifest.json").unlink()
        self.assertEqual(self.json(*words)["counts"]["rendered"], 1)
