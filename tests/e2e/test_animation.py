"""animation.png, animation.webp and views.frames."""
import base64
import io
import json
import struct

import numpy as np
from PIL import Image, ImageSequence

from support import TRIANGLE_OBJ, ProgramTest, Service, files_in, isas, pixels

ANIMATIONS = ["animation.png", "animation.webp"]
TURNING = {"size": [61, 47], "views": {"turntable": 9},
           "objects": [{"shape": "cube", "scale": [3, 1, 0.3], "material": {"color": "#e07030"}},
                       {"shape": "sphere", "translation": [1, 1, 1],
                        "material": {"color": "#3080ff80"}}]}


def frames_of(file):
    """Each frame as it is shown, and its milliseconds."""
    return [(np.asarray(frame.convert("RGBA")), frame.info.get("duration"))
            for frame in ImageSequence.Iterator(Image.open(io.BytesIO(file)))]


def slider():
    """A triangle that moves 6 along x in a second."""
    data = struct.pack("<17f", 0, 0, 0, 1, 0, 0, 0, 1, 1, 0, 1, 0, 0, 0, 6, 0, 0)
    accessors = [(0, 3, "VEC3"), (36, 2, "SCALAR"), (44, 2, "VEC3")]
    return {"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
            "animations": [{"samplers": [{"input": 1, "output": 2}], "channels": [
                {"sampler": 0, "target": {"node": 0, "path": "translation"}}]}],
            "accessors": [{"bufferView": 0, "byteOffset": at, "componentType": 5126, "count": count,
                           "type": kind} for at, count, kind in accessors],
            "bufferViews": [{"buffer": 0, "byteLength": len(data)}],
            "buffers": [{"byteLength": len(data), "uri": "data:application/octet-stream;base64,"
                         + base64.b64encode(data).decode()}]}


class AnimationTest(ProgramTest):
    def draw(self, scene, *flags):
        self.rasterd("render", self.write("a.json", scene), "-o", "out", *flags)
        return files_in(self.folder / "out")


class Files(AnimationTest):
    def test_the_frames_are_the_views_with_no_ghosts(self):
        for count in (1, 9):
            made = self.draw(TURNING | {"views": {"turntable": count},
                                        "outputs": [*ANIMATIONS, "color.png", "color.webp"]})
            for kind in ("png", "webp"):
                frames = frames_of(made[f"animation.{kind}"])
                self.assertEqual(len(frames), count)
                for i, (frame, _) in enumerate(frames):
                    np.testing.assert_array_equal(frame, pixels(made[f"{i:03}/color.{kind}"]))
                    np.testing.assert_array_equal(frame[..., 3],
                                                  pixels(made[f"{i:03}/color.png"])[..., 3])

    def test_they_loop_at_fps(self):
        for fps in (None, 0.01, 29.97, 1000):
            made = self.draw(TURNING | {"outputs": ANIMATIONS, "fps": fps})
            for name in ANIMATIONS:
                with self.subTest(name, fps=fps):
                    self.assertEqual(Image.open(io.BytesIO(made[name])).info["loop"], 0)
                    self.assertAlmostEqual(sum(ms for _, ms in frames_of(made[name])),
                                           9000 / (fps or 24), delta=0.5)
        self.refused("render", "a.json", "--set", "fps=0", saying="/fps")

    def test_every_cpu_and_interface_gives_the_same_bytes(self):
        scene = TURNING | {"outputs": ANIMATIONS}
        wanted = self.draw(scene, "--threads", 1)
        service = Service(self)
        job = json.loads(service.ask("/v1/jobs", scene).data)["id"]
        for name in ANIMATIONS:
            for isa in isas():
                for threads in (2, 5):
                    made = self.draw(scene, "--isa", isa, "--threads", threads)
                    self.assertEqual(made[name], wanted[name])
            answer = service.ask(f"/v1/render?outputs={name}", scene)
            self.assertEqual(answer.getheader("Content-Type"), "image/" + name.split(".")[1])
            self.assertEqual(answer.data, wanted[name])
            self.assertEqual(service.ask(f"/v1/jobs/{job}/outputs/{name}?wait=100").data,
                             wanted[name])

    def test_frames_that_cannot_be_joined_are_refused_before_any_is_drawn(self):
        self.write("a.json", TURNING | {"views": [{}, {}, {"size": 20}]})
        self.refused("render", "a.json", "--outputs", "animation.png",
                     saying="/views/2/size is 20x20, but the first view's is 61x47")
        self.write("a.json", TURNING | {"size": 16384})
        self.refused("render", "a.json", "-o", "a.webp", saying="too large for WebP")

    def test_thumbs_makes_one_file_for_each_model(self):
        self.write("models/a.obj", TRIANGLE_OBJ)
        self.rasterd("thumbs", "models", "-o", "out", "--size", 32, "--set", "views.turntable=3",
                     "--outputs", "animation.webp")
        self.assertEqual(len(frames_of(self.read("out/a.obj.webp"))), 3)


class Destination(AnimationTest):
    def test_a_picture_s_name_gets_the_animation(self):
        wanted = self.draw(TURNING | {"outputs": ANIMATIONS})
        self.write("a.json", TURNING)
        for name in ("x.png", "x.webp", "x.webp", "y.WEBP"):
            self.rasterd("render", "a.json", "-o", name)
            self.assertEqual(self.read(name), wanted["animation" + name[1:].lower()])
        self.rasterd("render", "a.json", "-o", "z.png/")
        self.assertIn("008/color.png", files_in(self.folder / "z.png"))

    def test_other_formats_are_refused_with_those_that_exist(self):
        self.write("a.json", TURNING)
        for name in ("x.gif", "x.mp4", "x.jpg"):
            self.refused("render", "a.json", "-o", name, saying="in .webp or .png")
        for views in ("null", "six_sides"):
            self.refused("render", "a.json", "-o", "x.mp4", "--set", f"views={views}",
                         saying=".png, .jpg, .webp")
        self.refused("render", "a.json", "-o", "x.png", "--outputs", "color.png,depth.npy",
                     saying="other outputs")
        self.assertEqual([path.name for path in self.folder.iterdir()], ["a.json"])


class Goldens(AnimationTest):
    def test_a_change_in_any_frame_or_in_the_rate_fails(self):
        def scene(last="red", count=3, **keys):
            views = [{}] * (count - 1) + [{"background": last}]
            return TURNING | {"views": views, "outputs": ANIMATIONS} | keys

        self.write("tree/a.json", scene())
        self.rasterd("check", "tree", "--report", "report", status=1)
        self.rasterd("check", "tree", "--update")
        self.rasterd("check", "tree")
        for changed, saying in [(scene("blue"), "in frame 2, "), (scene(fps=9), "the frame rates"),
                                (scene(count=4), "the numbers of frames differ: 3 and 4")]:
            self.write("tree/a.json", changed)
            result = self.rasterd("check", "tree", "--report", "report", status=1)
            self.draw(changed)
            for name in ANIMATIONS:
                self.assertIn(f"{name}: {saying}", result.stdout.decode() + result.stderr)
                compared = self.json("compare", f"tree/goldens/a/{name}", f"out/{name}", status=1)
                self.assertIn(saying, compared["message"])


class Frames(AnimationTest):
    SCENE = {"size": 100, "objects": [{"model": "a.gltf"}], "views": {"frames": 5}, "fps": 4}

    def setUp(self):
        super().setUp()
        self.write("a.gltf", slider())

    def test_one_still_camera_holds_every_frame_tightly(self):
        for camera in ({}, {"projection": "orthographic"}, {"azimuth": 0, "elevation": 0}):
            with self.subTest(camera):
                made = self.draw(self.SCENE | {"camera": camera, "outputs": ["animation.png"]})
                views = json.loads(made["manifest.json"])["views"].values()
                self.assertEqual(len({str(view["camera"]["eye"]) for view in views}), 1)
                shown = [frame[..., 3] > 0 for frame, _ in frames_of(made["animation.png"])]
                self.assertTrue(all(frame.any() for frame in shown))
                columns = np.flatnonzero(np.any(shown, axis=(0, 1)))
                np.testing.assert_allclose(columns[[0, -1]], [5, 94], atol=2)

    def test_a_frame_is_the_scene_at_its_time(self):
        scene = self.SCENE | {"camera": {"type": "look_at", "eye": [3, 1, 9], "target": [3, 0, 0]}}
        made = self.draw(scene, "--set", "objects.0.time=0.125")
        for i in (0, 3):
            still = self.draw(scene | {"views": None}, "--set", f"objects.0.time={0.125 + i / 4}")
            self.assertEqual(made[f"{i:03}/color.png"], still["color.png"])

    def test_a_scene_with_nothing_to_play_warns(self):
        made = self.draw(TURNING | {"views": {"frames": 2}})
        warnings = json.loads(made["manifest.json"])["warnings"]
        self.assertEqual([warning["code"] for warning in warnings], ["no_animation"])
        self.refused("render", "a.json", "--set", "views.turntable=2", saying="cannot stand beside")
