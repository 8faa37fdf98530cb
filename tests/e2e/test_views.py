"""Views that change the scene, rounds of views, and the keys that size and surround objects."""
import json

import numpy as np

from support import CUBE, TRIANGLE_OBJ, pixels, png, quad_obj
from test_distortion import glass_gltf
from test_labels import EYE, Drawing, box_of

LAMP = [{"type": "directional", "direction": [-1, -1, -1], "shadow": False}]
FRONT = {"azimuth": 0, "elevation": 0}
SLIDING_DAE = b"""<COLLADA><asset><unit meter="0.0254"/></asset><library_geometries>
<geometry id="g"><mesh><source id="p"><float_array id="a">0 0 0 10 0 0 0 5 0</float_array>
<technique_common><accessor source="#a" count="3" stride="3"/></technique_common></source>
<vertices id="v"><input semantic="POSITION" source="#p"/></vertices>
<triangles count="1"><input semantic="VERTEX" source="#v" offset="0"/><p>0 1 2</p></triangles>
</mesh></geometry></library_geometries><library_animations><animation>
<source id="t"><float_array id="ta">0 1</float_array>
<technique_common><accessor source="#ta" count="2"/></technique_common></source>
<source id="x"><float_array id="xa">0 4</float_array>
<technique_common><accessor source="#xa" count="2"/></technique_common></source>
<sampler id="s"><input semantic="INPUT" source="#t"/>
<input semantic="OUTPUT" source="#x"/></sampler>
<channel source="#s" target="n/move.X"/></animation></library_animations>
<library_visual_scenes><visual_scene id="w"><node id="n"><translate sid="move">0 0 0</translate>
<instance_geometry url="#g"/></node></visual_scene></library_visual_scenes>
<scene><instance_visual_scene url="#w"/></scene></COLLADA>"""


def sky(turn=0):
    """A Radiance file that is brighter to one side, moved along by `turn` of its 64 columns."""
    texels = np.full((32, 64, 4), 128, np.uint8)
    texels[..., 0] = np.roll(np.arange(64) * 3 + 30, turn)
    return b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 32 +X 64\n" + texels.tobytes()


def cameras_of(made):
    return {name: view["camera"] for name, view in made["manifest.json"]["views"].items()}


class OwnViews(Drawing):
    def test_each_is_the_scene_with_its_changes_written_out(self):
        self.write("a.dae", SLIDING_DAE)
        self.write("sky.hdr", sky())
        self.write("photo.png", png((9, 99, 199)))
        objects = [{"name": "box", "shape": "cube", "scale": 0.5, "translation": [1, 0, 0]},
                   {"name": "flag", "model": "a.dae", "scale": 0.1},
                   {"name": "ball", "shape": "sphere", "visible": False}]
        shift = [[1, 0, 0, -1], [0, 1, 0, 0], [0, 0, 1, -4], [0, 0, 0, 1]]
        changes = [{}, {"objects": {"box": {"rotation": [0, 40, 0]}, "flag": {"time": 1}}},
                   {"objects": {"ball": {"visible": True, "matrix": shift},
                                "flag": {"visible": False}}},
                   {"lights": LAMP}, {"background": {"image": "photo.png"}},
                   {"environment": {"file": "sky.hdr", "rotation": 70},
                    "background": "environment"}]
        base = {"size": 40, "shadow": True, "outputs": ["color.png", "depth.npy", "labels.json"]}
        # Enough of them to be drawn side by side.
        views = [{**change, "camera": camera} for change in changes for camera in (EYE, {})]
        made = self.draw({**base, "objects": objects, "views": views}, "--threads", 2)
        for i, view in enumerate(views):
            moved = [{**each, **view.get("objects", {}).get(each["name"], {})} for each in objects]
            alone = self.draw({**base, **view, "objects": moved})
            for output in base["outputs"]:
                np.testing.assert_array_equal(made[f"{i:03}/{output}"], alone[output], str(view))
        self.assertEqual(len({made[f"{i:03}/color.png"] for i in range(12)}), 12)

    def test_the_depth_scale_holds_the_farthest_pose(self):
        views = [{"camera": EYE}, {"camera": EYE, "objects": {"a": {"translation": [-2, -4, -14]}}}]
        made = self.draw({"size": 40, "objects": [{"name": "a", "shape": "cube"}], "views": views,
                          "outputs": ["depth.png", "depth.npy"]})
        self.assertGreater(made["manifest.json"]["depth_scale"] * 65535,
                           made["001/depth.npy"].max())
        self.assertGreater(made["001/depth.npy"].max(), 17)

    def test_each_may_have_a_photo_of_its_own(self):
        for i in range(12):
            self.write(f"{i}.png", png((i, 99, 199)))
        scene = {**CUBE, "views": [{"background": {"image": f"{i}.png"}} for i in range(12)]}
        made = self.draw(scene)
        self.assertEqual([pixels(made[f"{i:03}/color.png"])[0, 0, 0] for i in range(12)],
                         list(range(12)))
        self.write("11.png", b"no picture")
        error = self.json("render", self.write("a.json", scene), "-o", "bad", status=2)
        self.assertEqual(error["pointer"], "/views/11/background/image")

    def test_a_hidden_model_keeps_its_camera(self):
        model = glass_gltf()
        model["cameras"] = [{"type": "perspective", "perspective": {"yfov": 1, "znear": 0.1}}]
        model["nodes"].append({"camera": 0, "translation": [0, 0, 4]})
        model["scenes"][0]["nodes"].append(1)
        self.write("a.gltf", model)
        views = [{"camera": {"type": "model"}, "objects": {"a": {"visible": visible}}}
                 for visible in (True, False)]
        made = self.draw({"size": 32, "views": views, "outputs": ["object_id.npy"],
                          "objects": [{"name": "a", "model": "a.gltf"}, {"shape": "cube"}]})
        self.assertEqual([made[f"00{i}/object_id.npy"][16, 16] for i in (0, 1)], [1, 2])

    def test_a_view_without_a_camera_has_the_scenes(self):
        self.assertEqual(
            cameras_of(self.draw({**CUBE, "camera": EYE, "views": [{}, {"camera": FRONT}]})),
            cameras_of(self.draw({**CUBE, "views": [{"camera": EYE}, {"camera": FRONT}]})))
        blind = {"type": "look_at", "eye": [0, 0, 0]}
        for keys, pointer in [({"camera": blind, "views": [{}]}, '"/camera'),
                              ({"camera": EYE, "views": [{}, {"camera": blind}]},
                               '"/views/1/camera')]:
            scene = self.write("a.json", {**CUBE, **keys})
            answer = self.rasterd("render", scene, "--json", status=2)
            self.assertIn(pointer, answer.stdout.decode())

    def test_mistakes_are_named(self):
        placed = {"name": "a", "shape": "cube", "matrix": np.eye(4).tolist()}
        for objects, change, message in [
                ([placed], {"b": {}},
                 '/views/0/objects/b: No object has the name "b". The names are "a"'),
                ([placed], {"a": {"scale": 2}},
                 '/views/0/objects/a/scale cannot change an object that has a "matrix"'),
                ([placed], {"a": {"time": 2}},
                 "/views/0/objects/a/time is only for an object that has a model"),
                ([placed, placed], {}, '/objects/1/name is "a", as an earlier')]:
            scene = self.write("a.json", {"objects": objects, "views": [{"objects": change}]})
            self.refused("render", scene, saying=message)

    def test_strict_names_the_first_bad_view_on_any_number_of_threads(self):
        views = [{"camera": EYE, "objects": {"a": {"visible": i not in (7, 30)}}}
                 for i in range(40)]
        scene = {"size": 16, "objects": [{"name": "a", "shape": "cube"}], "views": views}
        for threads in (1, 3):
            self.refused("render", self.write("a.json", scene), "--strict", "--threads", threads,
                         saying="Nothing is in view 007")
        made = self.draw({**scene, "strict": {"allow": ["nothing_in_view"]}})
        self.assertEqual(len(made["manifest.json"]["warnings"]), 2)
        self.write("quad.obj", quad_obj("absent.mtl"))
        self.refused("render", "quad.obj", "--set", "strict.allow=nothing_in_view",
                     saying="absent.mtl")


class Rounds(Drawing):
    BRICK = {"size": 100,
             "objects": [{"shape": "cube", "scale": [4, 2, 1], "translation": [5, 0, 0]}],
             "outputs": ["object_id.npy"]}

    def test_six_sides_share_one_scale(self):
        made = self.draw({**self.BRICK, "views": "six_sides",
                          "camera": {"projection": "orthographic", "margin": 0.1}})
        sides = {"front": ([0, 0, 1], 80, 40), "back": ([0, 0, -1], 80, 40),
                 "left": ([-1, 0, 0], 20, 40), "right": ([1, 0, 0], 20, 40),
                 "top": ([0, 1, 0], 80, 20), "bottom": ([0, -1, 0], 80, 20)}
        self.assertEqual(list(cameras_of(made)), list(sides))
        for name, (direction, width, height) in sides.items():
            self.assertEqual(box_of(made[f"{name}/object_id.npy"]),
                             [50 - width // 2, 50 - height // 2, width, height])
            away = np.subtract(cameras_of(made)[name]["eye"], [5, 0, 0])
            np.testing.assert_allclose(away / np.linalg.norm(away), direction, atol=1e-12)

    def test_a_sphere_is_even_and_holds_the_scene(self):
        made = self.draw({**self.BRICK, "views": {"sphere": 60}})
        eyes = np.array([camera["eye"] for camera in cameras_of(made).values()]) - [5, 0, 0]
        distances = np.linalg.norm(eyes, axis=1)
        np.testing.assert_allclose(distances, distances[0])
        units = eyes / distances[0]
        nearest = np.sort(np.linalg.norm(units[:, None] - units, axis=2), axis=1)[:, 1]
        self.assertLess(nearest.max() / nearest.min(), 1.25)
        self.assertLess(np.linalg.norm(units.mean(0)), 0.01)
        boxes = np.array([box_of(made[f"{i:03}/object_id.npy"]) for i in range(60)])
        self.assertGreaterEqual(boxes[:, :2].min(), 5)
        self.assertLessEqual((boxes[:, :2] + boxes[:, 2:]).max(), 95)
        self.assertGreater(boxes[:, 2:].max(), 80)

    def test_the_orbits_zoom_target_distance_and_height(self):
        def box(**camera):
            return box_of(self.draw({**self.BRICK, "camera": {**FRONT, **camera}})["object_id.npy"])

        self.assertEqual(box(margin=0.3), [30, 40, 40, 20])
        self.assertEqual(box(margin=0.3, zoom=2), [10, 30, 80, 40])
        self.assertEqual(box(height=10), [30, 40, 40, 20])
        self.assertEqual(box(height=10, zoom=2), [10, 30, 80, 40])
        self.assertEqual(box(height=10, target=[3, 1, 0]), [50, 50, 40, 20])
        # The front face is five units away, where a right angle spans ten.
        self.assertEqual(box(distance=5.5, fov=90), [30, 40, 40, 20])
        self.assertEqual(box(target=[3, 1, 0], margin=0.1), [50, 50, 40, 20])
        turn = self.draw({**self.BRICK, "views": {"turntable": 3},
                          "camera": {"target": [1, 2, 3], "distance": 30}})
        for camera in cameras_of(turn).values():
            np.testing.assert_allclose(camera["target"], [1, 2, 3])
            self.assertAlmostEqual(np.linalg.norm(np.subtract(camera["eye"], [1, 2, 3])), 30)


class Sizes(Drawing):
    def scaling_of(self, **keys):
        self.write("a.dae", SLIDING_DAE)
        made = self.draw({"size": 16, "objects": [{"model": "a.dae", **keys}],
                          "camera": {"type": "opencv", "K": np.eye(3).tolist()},
                          "outputs": ["labels.json"]})
        return np.array(made["labels.json"]["objects"][0]["pose"])

    def test_unit_scales_from_the_files_own(self):
        for unit, factor in (("m", 0.0254), ("cm", 2.54), ("mm", 25.4)):
            np.testing.assert_allclose(self.scaling_of(unit=unit), np.diag([factor] * 3 + [1]))
        self.write("a.obj", TRIANGLE_OBJ)
        self.refused("render", "a.obj", "--set", "objects.0.unit=m", "--strict",
                     saying="states no unit")

    def test_fit_centres_and_scales_before_the_transform(self):
        pose = self.scaling_of(fit=2, translation=[0, 0, 7], time=1)
        np.testing.assert_allclose(pose @ [[4, 14], [0, 5], [0, 0], [1, 1]],
                                   [[-1, 1], [-0.5, 0.5], [7, 7], [1, 1]], atol=1e-6)

    def test_surface_alpha_decides_what_counts(self):
        def counts(alpha, least):
            veil = {"shape": "cube", "material": {"color": [1, 1, 1, alpha]}}
            return self.draw({**CUBE, "objects": [veil], "camera": EYE, "surface_alpha": least,
                              "outputs": ["depth.npy"]})["depth.npy"].any()

        self.assertEqual([counts(0.3, None), counts(0.3, 0.25), counts(0.9, 1), counts(0, 0)],
                         [False, True, False, False])

    def test_a_view_that_surface_alpha_empties_names_it(self):
        for output in ("depth.npy", "labels.json"):
            scene = self.write("a.json", {
                "size": 32, "strict": True, "outputs": [output],
                "objects": [{"shape": "cube", "material": {"color": [1, 1, 1, 0.3]}}]})
            self.refused("render", scene, "-o", "out", saying="surface_alpha, which is 0.5")

    def test_surface_alpha_leaves_the_colour_alone(self):
        veils = [{"shape": "torus", "translation": [i, 0, 0], "material": {"color": [1, 1, 1, a]}}
                 for i, a in enumerate((0.3, 0.9))]
        pictures = {self.draw({"size": 64, "objects": veils, "shadow": True,
                               "surface_alpha": least})["color.png"] for least in (0.2, 0.5, 1)}
        self.assertEqual(len(pictures), 1)


class Surroundings(Drawing):
    def test_a_background_image_covers_the_picture(self):
        photo = np.random.default_rng(1).integers(0, 256, (48, 300, 3), np.uint8)
        self.write("photo.png", png(photo))
        for width, shading in ((300, "pbr"), (100, "unlit")):
            scene = {**CUBE, "size": [width, 48], "pipeline": {"shading": shading}}
            plain = pixels(self.draw(scene)["color.png"])
            made = pixels(self.draw({**scene, "background": {"image": "photo.png"}})["color.png"])
            middle = photo[:, 150 - width // 2:150 + width // 2]
            np.testing.assert_array_equal(made[plain[..., 3] == 0, :3], middle[plain[..., 3] == 0])
            np.testing.assert_array_equal(made[plain[..., 3] == 255], plain[plain[..., 3] == 255])
            self.assertTrue((made[..., 3] == 255).all())

    def test_a_bad_background_is_an_error_with_its_place(self):
        self.write("photo.png", b"no picture")
        scene = self.write("a.json", {**CUBE, "views": [{"background": {"image": "photo.png"}}]})
        error = json.loads(self.rasterd("render", scene, "--json", status=2).stdout)
        self.assertEqual(error["pointer"], "/views/0/background/image")

    def test_a_turned_environment_is_as_if_the_rest_had_turned_back(self):
        self.write("sky.hdr", sky())

        def picture(rotation, azimuth, turn):
            return pixels(self.draw({
                "size": 48, "environment": {"file": "sky.hdr", "rotation": rotation},
                "objects": [{"shape": "cube", "rotation": [0, turn, 0]}],
                "background": "environment",
                "camera": {"azimuth": azimuth}})["color.png"]).astype(int)

        turned = picture(90, 30, 0)
        self.assertLessEqual(np.abs(turned - picture(0, -60, -90)).max(), 2)
        self.assertGreater(np.abs(turned - picture(0, 30, 0)).mean(), 5)
