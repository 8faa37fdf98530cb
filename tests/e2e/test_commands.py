import hashlib
import io
import json
import os
import resource
import signal
import subprocess
import threading
from pathlib import Path

import numpy as np
from PIL import Image

from support import (CUBE, ENDLESS, GREEN, RED, TRIANGLE_OBJ, UNLIT, ProgramTest, centre, files_in,
                     isas, pixels, png, quad_mtl, quad_obj, wait_until)


class Usage(ProgramTest):
    def test_help_names_every_command_and_each_has_its_own(self):
        overview = self.rasterd("--help").stdout.decode()
        for command in ("render", "thumbs", "inspect", "bench", "serve"):
            self.assertIn(f"  {command} ", overview)
            self.assertIn(f"Usage: rasterd {command}".encode(), self.rasterd(command, "-h").stdout)

    def test_mistakes_are_named(self):
        self.write("a.obj", TRIANGLE_OBJ)
        for words, message in [
            ([], "Commands:"),
            (["rendr"], '"rendr" is not a command'),
            (["render"], "SCENE_OR_MODEL is missing"),
            (["render", "a.obj", "a.png"], '"a.png" is one argument too many'),
            (["render", "a.obj", "--colour"], "--colour is not an option"),
            (["render", "a.obj", "-o"], "-o needs a value"),
            (["render", "a.obj", "--threads", "0"], "--threads takes a whole number"),
            (["render", "a.obj", "--isa", "mmx"], "baseline"),
            (["render", "a.obj", "--set", "size"], "KEY=VALUE"),
            (["render", "a.obj", "--set", "camera.azimut=3"], "azimuth"),
            (["render", "a.obj", "--asset-root", "nowhere"], "nowhere"),
            (["render", "a.obj", "-o", "a.bmp"], ".png"),
            (["render", "a.obj", "-o", "-", "--outputs", "color.png,depth.png"], "one output"),
            (["render", "b.obj"], "b.obj: No such file"),
            (["render", "."], "rasterd thumbs"),
            (["render", "/dev/zero"], "not a file"),
            (["bench", "a.obj", "--frames", "1.5"], "--frames"),
            (["serve", "--host", "example.invalid"], "loopback"),
        ]:
            with self.subTest(words):
                self.refused(*words, saying=message)
        self.assertEqual(list(files_in(self.folder)), ["a.obj"])

    def test_an_error_is_json_when_asked(self):
        self.write("scene.json", {"objects": [{"shape": "cube", "scael": 2}]})
        error = self.json("render", "scene.json", status=2)
        self.assertEqual(error["pointer"], "/objects/0/scael")

    def test_a_name_cannot_drive_the_terminal(self):
        self.refused("render", "a\x1b[2J\n.obj", saying="a\\x1b[2J\\x0a.obj")

    def test_bench_reports_its_conditions(self):
        self.write("cube.json", CUBE)
        result = self.json("--threads", "3", "bench", "cube.json", "--frames=4", "--isa", isas()[0])
        self.assertEqual([result[key] for key in ("frames", "triangles", "threads", "isa")],
                         [4, 12, 3, "baseline"])
        self.assertTrue(0 < result["min_ms"] <= result["median_ms"] <= result["max_ms"])

    def test_more_threads_than_cpus_really_run(self):
        self.write("ball.json", {"size": 2048, "objects": [{"shape": "sphere"}]})
        process = self.start("bench", "ball.json", "--frames", 100000, "--threads", 13)
        wait_until(lambda: len(os.listdir(f"/proc/{process.pid}/task")) >= 13)

    def test_inspect_counts(self):
        self.write("a.obj", TRIANGLE_OBJ)
        facts = self.json("inspect", "a.obj")
        self.assertEqual((facts["format"], facts["triangles"]), ("obj", 1))
        self.assertIn(b"obj", self.rasterd("inspect", "a.obj").stdout.lower())


class Destinations(ProgramTest):
    def setUp(self):
        super().setUp()
        self.write("cube.json", CUBE)
        self.picture = self.rasterd("render", "cube.json", "-o", "-").stdout

    def test_a_file_gets_the_picture_and_nothing_else_is_written(self):
        result = self.rasterd("render", "cube.json", "-o", "new/folder/a.PNG")
        self.assertEqual((result.stdout, result.stderr), (b"", ""))
        self.assertEqual(files_in(self.folder / "new"), {"folder/a.PNG": self.picture})
        self.assertEqual(pixels(self.picture)[24, 24, 3], 255)

    def test_the_extension_picks_the_format(self):
        for name, expected in [("a.jpg", "JPEG"), ("a.jpeg", "JPEG"), ("a.webp", "WEBP")]:
            self.rasterd("render", "cube.json", "-o", name)
            self.assertEqual(Image.open(io.BytesIO(self.read(name))).format, expected)
        self.rasterd("render", "cube.json", "-o", "a.npy", "--outputs", "depth.png")
        self.assertEqual(np.load(self.folder / "a.npy").dtype, np.float32)

    def test_a_folder_gets_the_outputs_and_their_manifest(self):
        printed = self.json("render", "cube.json", "-o", "out", "--outputs", "color.png,depth.npy",
                            "--set", 'views={"turntable": 2}')
        files = files_in(self.folder / "out")
        self.assertEqual(json.loads(files.pop("manifest.json")), printed)
        self.assertEqual({output["name"]: output["sha256"] for output in printed["outputs"]},
                         {name: hashlib.sha256(data).hexdigest() for name, data in files.items()})
        self.assertEqual(len(files), 4)

    def test_the_default_name_spares_a_texture_of_the_same_stem(self):
        self.write("quad.obj", quad_obj())
        self.write("quad.mtl", quad_mtl("quad.png"))
        self.write("quad.png", png(RED))
        self.assertIn("quad.obj.png", self.rasterd("render", "quad.obj", *UNLIT).stderr)
        self.assertEqual(centre(self.read("quad.obj.png")), RED)
        (self.folder / "link.png").symlink_to("quad.png")
        for name in ("quad.png", "./link.png"):
            self.refused("render", "quad.obj", "-o", name, saying="is an input")
        self.assertEqual(self.read("quad.png"), png(RED))

    def test_a_link_and_a_mode_survive_replacement(self):
        self.write("real.png", b"old").chmod(0o640)
        (self.folder / "link.png").symlink_to("real.png")
        self.rasterd("render", "cube.json", "-o", "link.png")
        self.assertEqual(self.read("real.png"), self.picture)
        self.assertEqual((self.folder / "real.png").stat().st_mode & 0o777, 0o640)

    def test_devices_and_pipes_are_written_in_place(self):
        self.rasterd("render", "cube.json", "-o", os.devnull, "--outputs", "color.png,depth.png")
        self.assertTrue(Path(os.devnull).is_char_device())
        self.assertEqual(self.rasterd("render", "cube.json", "-o", "/dev/stdout").stdout,
                         self.picture)
        os.mkfifo(self.folder / "pipe.png")
        self.start("render", "cube.json", "-o", "pipe.png")
        self.assertEqual(self.read("pipe.png"), self.picture)

    def test_scenes_and_models_come_from_pipes(self):
        piped = ["render", "-", "-o", "-"]
        self.assertEqual(self.rasterd(*piped, input=self.read("cube.json")).stdout, self.picture)
        self.write("a.obj", TRIANGLE_OBJ)
        expected = self.rasterd("render", "a.obj", "-o", "-").stdout
        self.assertEqual(self.rasterd(*piped, input=TRIANGLE_OBJ).stdout, expected)
        os.mkfifo(self.folder / "pipe")
        threading.Thread(target=self.write, args=("pipe", TRIANGLE_OBJ), daemon=True).start()
        self.assertEqual(self.rasterd("render", "pipe", "-o", "-").stdout, expected)


class UsedFolders(ProgramTest):
    def setUp(self):
        super().setUp()
        self.write("cube.json", CUBE)

    def turn(self, views, *flags, **options):
        return self.rasterd("render", "cube.json", "-o", "out", "--set",
                            f'views={{"turntable": {views}}}', *flags, **options)

    def entries(self):
        out = self.folder / "out"
        return {str(path.relative_to(out)) for path in out.rglob("*")} - {"manifest.json"}

    def test_stale_outputs_go_with_their_folders(self):
        self.turn(6, "--outputs", "color.png,depth.npy")
        self.assertIn("removed 10 stale", self.turn(2, "--size", 20).stderr)
        self.assertEqual(self.entries(), {"000", "000/color.png", "001", "001/color.png"})
        self.rasterd("render", "cube.json", "-o", "out")
        self.assertEqual(self.entries(), {"color.png"})

    def test_what_the_user_added_edited_or_draws_from_stays(self):
        self.turn(4)
        self.write("out/001/notes.txt", b"mine")
        self.write("out/002/color.png", png(RED))
        self.turn(1, "--set", "objects.0.material.texture=out/003/color.png")
        self.assertEqual({name for name in self.entries() if "." in name},
                         {"000/color.png", "001/notes.txt", "002/color.png", "003/color.png"})

    def test_a_file_of_the_users_is_never_replaced(self):
        self.write("out/color.png", png(RED))
        self.refused("render", "cube.json", "-o", "out", "--outputs", "depth.png,color.png",
                     saying="out/color.png is no output")
        self.assertEqual(files_in(self.folder / "out"), {"color.png": png(RED)})
        self.turn(2)
        self.write("out/001/color.png", png(RED))
        before = files_in(self.folder)
        self.assertIn("001/color.png has changed", self.turn(2, "--size", 20, status=2).stderr)
        self.assertEqual(files_in(self.folder), before)

    def test_a_render_that_lost_its_manifest_can_be_repeated(self):
        self.turn(2)
        (self.folder / "out/manifest.json").unlink()
        self.turn(2)

    def test_a_manifest_deletes_nothing_outside_its_folder(self):
        theirs = self.write("other/color.png", png(RED))
        names = ["../other/color.png", str(theirs), "link/color.png", "notes.txt"]
        digest = hashlib.sha256(png(RED)).hexdigest()
        self.write("out/notes.txt", png(RED))
        self.write("out/manifest.json", {
            "image_revision": 1, "outputs": [{"name": name, "sha256": digest} for name in names]})
        (self.folder / "out/link").symlink_to("../other")
        self.turn(1)
        self.assertEqual((theirs.read_bytes(), self.read("out/notes.txt")), (png(RED), png(RED)))

    def test_a_manifest_of_another_kind_is_kept(self):
        for text in (b'{"name": "app"}', b'{"image_revision": 1, "warnings": []}', b"[" * 5000,
                     b'{"image_revision": 1, "outputs": [1]}', b'the "image_revision" is 1'):
            self.write("out/manifest.json", text)
            self.assertIn("not written by rasterd", self.turn(1, status=2).stderr)
            self.assertEqual(files_in(self.folder / "out"), {"manifest.json": text})


class ReusedCameras(ProgramTest):
    def cube(self, camera, **place):
        self.write("a.json", CUBE | {"objects": [{"shape": "cube", **place}], "camera": camera,
                                     "strict": True, "outputs": ["object_id.png", "zbuffer.npy"]})
        manifest = self.json("render", "a.json", "-o", "out")
        return manifest["camera"], self.read("out/object_id.png"), self.read("out/zbuffer.npy")

    def test_a_fitted_plane_gives_way_to_what_has_moved(self):
        opencv = {"type": "opencv", "K": [[60, 0, 24], [0, 60, 24], [0, 0, 1]], "t": [0, 0, 3]}
        for asked in ({}, {"projection": "orthographic"}, opencv):
            first = self.cube(asked)
            camera = first[0]
            self.assertEqual(self.cube(camera), first)
            fitted = {key: camera[key] for key in camera if not key.endswith(("near", "far"))}
            for step in (0.1, -0.1, 0.6, -0.6):
                place = {"translation": [step] * 3}
                self.assertEqual(self.cube(camera, **place)[1], self.cube(fitted, **place)[1])

    def test_a_plane_that_the_user_chose_still_cuts(self):
        camera, whole, _ = self.cube({})
        middle = (camera["near"] + camera["far"]) / 2
        for plane in ("near", "far"):
            edited, picture, _ = self.cube(camera | {plane: middle})
            self.assertEqual(edited[plane], middle)
            self.assertNotEqual(picture, whole)
            self.assertEqual(self.cube(edited)[1], picture)


class Failures(ProgramTest):
    def setUp(self):
        super().setUp()
        self.write("cube.json", CUBE)
        self.write("endless.json", ENDLESS)
        self.write("broken.obj", b"v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 nine\n")
        self.write("out/color.png", b"old")
        self.write("out/000/color.png", b"old")
        outputs = [{"name": name, "sha256": hashlib.sha256(b"old").hexdigest()}
                   for name in ("color.png", "000/color.png")]
        self.write("out/manifest.json", {"outputs": outputs, "image_revision": 1})
        self.before = files_in(self.folder)

    def tearDown(self):
        self.assertEqual(files_in(self.folder), self.before)

    def test_a_broken_model_keeps_the_old_file_and_makes_no_folder(self):
        self.refused("render", "broken.obj", "-o", "out/color.png", saying="broken.obj")
        self.refused("render", "broken.obj", "-o", "new/deep", saying="broken.obj")
        self.assertFalse((self.folder / "new").exists())

    def test_a_later_output_that_cannot_be_written_keeps_the_earlier(self):
        (self.folder / "out/depth.png").mkdir()
        self.refused("render", "cube.json", "-o", "out", "--outputs", "color.png,depth.png",
                     saying="depth.png")

    def test_running_out_of_space_is_status_3(self):
        self.refused("render", "cube.json", "-o", "out", "--outputs", "color.png,depth.npy",
                     saying="depth.npy", status=3,
                     preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (8000, 8000)))
        self.refused("render", "cube.json", "-o", "/dev/full", saying="No space", status=3)

    def test_a_signal_removes_the_views_written_so_far(self):
        for number in (signal.SIGINT, signal.SIGTERM):
            process = self.start("render", "endless.json", "-o", "out", "--size", 1024,
                                 stderr=subprocess.DEVNULL,
                                 preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
            wait_until(lambda: len(list(self.folder.rglob("*.part"))) >= 2)
            process.send_signal(number)
            self.assertEqual(process.wait(), -number)


class Reach(ProgramTest):
    def finds(self, texture, *flags):
        self.write("project/model/quad.obj", quad_obj())
        self.write("project/model/quad.mtl", quad_mtl(texture))
        result = self.rasterd("render", "project/model/quad.obj", "-o", "-", *UNLIT, *flags)
        found = centre(result.stdout) == GREEN
        self.assertEqual("--asset-root" in result.stderr, not found, result.stderr)
        return found

    def test_the_models_tree_and_sibling_images_are_within_reach(self):
        self.write("project/model/tex/my wood.png", png(GREEN))
        self.write("project/textures/near.png", png(GREEN))
        self.write("project/materials/textures/deep.png", png(GREEN))
        for name in ("tex/my wood.png", "Tex\\My Wood.PNG", "C:\\art\\my wood.png",
                     "../textures/near.png", "near.png", "../materials/textures/deep.png"):
            with self.subTest(name):
                self.assertTrue(self.finds(name))

    def test_everything_else_needs_an_asset_root(self):
        far = self.write("elsewhere/far.png", png(GREEN))
        self.write("project/above.png", png(GREEN))
        self.write("project/textures/data.bin", png(GREEN))
        (self.folder / "project/model").mkdir()
        (self.folder / "project/model/link.png").symlink_to(far)
        (self.folder / "project/model/door").symlink_to(far.parent)
        for name in (far, "../../elsewhere/far.png", "../above.png", "../textures/data.bin",
                     "link.png", "door/far.png"):
            with self.subTest(name):
                self.assertFalse(self.finds(name))
                self.assertTrue(self.finds(name, "--asset-root", self.folder))

    def test_a_fifo_counts_as_missing(self):
        (self.folder / "project/model").mkdir(parents=True)
        os.mkfifo(self.folder / "project/model/pipe.png")
        self.assertFalse(self.finds("pipe.png"))

    def test_strict_turns_a_missing_file_into_an_error(self):
        self.write("quad.obj", quad_obj())
        self.refused("render", "quad.obj", "--strict", saying="quad.mtl")

    def test_a_scene_names_files_anywhere_relative_to_itself(self):
        self.write("a/b/quad.obj", quad_obj())
        texture = self.write("c/d/green.png", png(GREEN))
        self.write("e/f/scene.json", {"objects": [
            {"model": "../../a/b/quad.obj", "material": {"texture": str(texture)}}]})
        self.assertEqual(centre(self.rasterd("render", "e/f/scene.json", "-o", "-", *UNLIT).stdout),
                         GREEN)
