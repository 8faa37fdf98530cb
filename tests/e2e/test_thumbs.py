import json
import os
import re
import shutil
import signal
import subprocess
import urllib.parse

from support import (BLUE, GREEN, RED, TRIANGLE_OBJ, UNLIT, ProgramTest, centre, files_in, pixels,
                     png, quad_mtl, quad_obj, wait_until)


class Thumbs(ProgramTest):
    def setUp(self):
        super().setUp()
        self.write("lib/a.obj", TRIANGLE_OBJ)
        self.write("lib/kit/quad.obj", quad_obj())
        self.write("lib/kit/quad.mtl", quad_mtl("paint.png"))
        self.write("lib/kit/paint.png", png(RED))

    def thumbs(self, *flags, output="out", status=0):
        """The models by status."""
        self.report = self.json("thumbs", "lib", "-o", output, *UNLIT, *flags, status=status)
        self.assertEqual(json.loads(self.read(f"{output}/report.json")), self.report)
        by_status = {}
        for item in self.report["models"]:
            by_status.setdefault(item["status"], []).append(item["model"])
        return by_status

    def redone(self, *flags):
        return self.thumbs(*flags).get("rendered", [])

    def test_a_blank_model_fails_with_more_views_than_there_is_room_for_warnings(self):
        views = [{"size": 4, "camera": {"type": "look_at", "eye": [0, 0, 9], "target": [0, 0, 10]}}]
        self.write("away.json", {"views": views * 201})
        failed = self.thumbs("--scene", "away.json", "--exclude", "kit", status=1)
        self.assertEqual(failed, {"failed": ["a.obj"]})

    def test_each_model_is_drawn_as_render_draws_it_and_the_rest_are_listed(self):
        self.write("lib/broken.stl", b"solid x\nfacet normal oops")
        self.write("lib/cad/Part.STEP", b"ISO-10303-21;")
        os.mkfifo(self.folder / "lib/pipe.obj")
        for ignored in (".git/a.obj", "$RECYCLE.BIN/a.obj", "__MACOSX/a.obj", "._a.obj", "a.txt"):
            self.write(f"lib/{ignored}", TRIANGLE_OBJ)
        (self.folder / "lib/kit/loop").symlink_to("..")
        before = files_in(self.folder / "lib")

        self.assertEqual(self.thumbs(status=1), {
            "rendered": ["a.obj", "kit/quad.obj"], "failed": ["broken.stl", "pipe.obj"],
            "unsupported": ["cad/Part.STEP"]})
        self.assertIn("broken.stl", self.report["models"][1]["error"]["detail"])
        self.assertEqual(self.read("out/kit/quad.obj.png"),
                         self.rasterd("render", "lib/kit/quad.obj", "-o", "-", *UNLIT).stdout)
        self.assertEqual(files_in(self.folder / "lib"), before)
        self.assertEqual(self.thumbs(status=1)["failed"], ["broken.stl", "pipe.obj"])

    def test_only_what_changed_is_redone(self):
        self.assertEqual(len(self.redone()), 2)
        self.assertEqual(self.redone(), [])
        os.utime(self.folder / "lib/a.obj", (1, 1))
        self.assertEqual(self.redone(), [])

        # The same size and modification time, as `cp -p` can leave.
        self.write("lib/a.obj", TRIANGLE_OBJ.replace(b"1 0 0", b"2 0 0"))
        os.utime(self.folder / "lib/a.obj", (1, 1))
        self.assertEqual(self.redone(), ["a.obj"])
        self.write("lib/kit/paint.png", png(GREEN))
        self.assertEqual(self.redone(), ["kit/quad.obj"])
        self.assertEqual(centre(self.read("out/kit/quad.obj.png")), GREEN)
        self.write("out/a.obj.png", b"")
        self.assertEqual(self.redone(), ["a.obj"])
        self.assertEqual(len(self.redone("--set", "background=#fff")), 2)

    def test_a_file_that_was_missing_is_noticed_anywhere_in_the_library(self):
        (self.folder / "lib/kit/paint.png").unlink()
        self.thumbs()
        self.write("lib/shared/deep/other.png", png(RED))
        self.assertEqual(self.redone(), [])
        self.assertIn("paint.png", self.report["models"][1]["warnings"][0]["message"])
        self.write("lib/shared/deep/PAINT.png", png(BLUE))
        self.assertEqual(self.redone(), ["kit/quad.obj"])
        self.assertEqual(centre(self.read("out/kit/quad.obj.png")), BLUE)

    def test_a_moved_library_stays_fresh(self):
        self.thumbs()
        shutil.copytree(self.folder / "lib", self.folder / "copy")
        counts = self.json("thumbs", "copy", "-o", "out", *UNLIT)["counts"]
        self.assertEqual(counts["unchanged"], 2)

    def test_a_template_and_its_files_apply_to_each_model(self):
        self.write("look/look.json", {"objects": [{"material": {"texture": "skin.png"}}],
                                      "outputs": ["color.png", "depth.npy"]})
        for colour in (GREEN, BLUE):
            self.write("look/skin.png", png(colour))
            self.thumbs("--scene", "look/look.json")
            self.assertEqual(centre(self.read("out/kit/quad.obj/color.png")), colour)

    def test_exclude_matches_names_and_paths(self):
        for glob in ("kit", "./kit/", "QUAD.*", "kit/*.obj", "**/kit/**"):
            with self.subTest(glob):
                self.assertEqual(list(self.thumbs("--exclude", glob).values()), [["a.obj"]])

    def test_prune_deletes_only_thumbnails_that_it_made(self):
        self.thumbs()
        self.write("out/mine.obj.png", b"mine")
        shutil.rmtree(self.folder / "lib/kit")
        self.thumbs("--outputs", "color.jpg")
        self.assertTrue((self.folder / "out/kit/quad.obj.png").exists())
        self.thumbs("--outputs", "color.jpg", "--prune")
        self.assertEqual(self.report["pruned"], 2)
        self.assertEqual(sorted(path.name for path in self.folder.glob("out/[a-z]*")),
                         ["a.obj.jpg", "index.html", "mine.obj.png", "report.json"])

    def test_a_first_run_replaces_no_file_of_the_users(self):
        self.write("out/kit/quad.obj.png", b"mine")
        self.refused("thumbs", "lib", "-o", "out", saying="has a kit/quad.obj.png of its own")
        self.assertEqual(files_in(self.folder / "out"), {"kit/quad.obj.png": b"mine"})

    def test_a_thumbnail_that_others_changed_is_redone_and_not_lost(self):
        self.thumbs()
        good = self.read("out/a.obj.png")
        self.write("lib/b.obj", TRIANGLE_OBJ)
        self.write("out/b.obj.png", b"mine")
        for content in (bytes(len(good)), b"edited"):
            self.write("out/a.obj.png", content)
            self.assertIn("a.obj", self.redone())
            self.assertEqual(self.read("out/a.obj.png"), good)
        self.redone("--set", "background=#fff")
        self.assertEqual(files_in(self.folder / "out/.rasterd-thumbs/replaced"), {
            "1/a.obj.png": bytes(len(good)), "1/b.obj.png": b"mine", "2/a.obj.png": b"edited"})

        self.write("out/a.obj.png", b"edited again")
        (self.folder / "lib/a.obj").unlink()
        self.thumbs("--prune")
        self.assertEqual(self.read("out/a.obj.png"), b"edited again")

    def test_its_own_output_is_never_input(self):
        self.write("lib/kit/quad.mtl", quad_mtl("a.obj.png"))
        self.thumbs(output="lib/thumbs")
        self.write("lib/thumbs/stray.obj", TRIANGLE_OBJ)
        self.write("lib/kit/quad.mtl", quad_mtl("../thumbs/a.obj.png"))
        self.assertEqual(self.thumbs(output="lib/thumbs"),
                         {"unchanged": ["a.obj"], "rendered": ["kit/quad.obj"]})
        self.assertIn("a.obj.png", self.report["models"][1]["warnings"][0]["message"])

    def test_folders_of_the_users_are_not_written_over(self):
        self.write("site/index.html", b"mine")
        before = files_in(self.folder)
        self.refused("thumbs", "lib", "-o", "lib/", saying="library itself")
        self.refused("thumbs", "lib", "-o", "lib/kit", saying="part of the library")
        self.refused("thumbs", "lib", "-o", "site", saying="index.html")
        self.refused("thumbs", "lib", saying="-o")
        self.refused("thumbs", "nowhere", "-o", "out", saying="nowhere")
        self.refused("thumbs", "lib", "-o", "out", "--set", "sise=3", saying="size")
        self.assertEqual(files_in(self.folder), before)

        self.write("lib/lib/b.obj", TRIANGLE_OBJ)
        self.assertEqual(self.thumbs(output=".", status=1)["failed"], ["lib/b.obj"])
        self.assertFalse((self.folder / "lib/b.obj.png").exists())

    def test_a_slow_model_times_out_and_is_tried_again(self):
        slow = ["--set", 'views={"turntable": 1000}', "--size", 4096, "--timeout", 0.2]
        for _ in range(2):
            result = self.rasterd("thumbs", "lib", "-o", "out", *slow, status=1)
            self.assertEqual(result.stderr.count("--timeout"), 2)

    def test_a_stopped_run_goes_on_where_it_was(self):
        for number in range(150):
            self.write(f"lib/many/{number}.obj", TRIANGLE_OBJ)
        for number in (signal.SIGKILL, signal.SIGTERM):
            shutil.rmtree(self.folder / "out", ignore_errors=True)
            words = ["thumbs", "lib", "-o", "out", "--threads", 1, "--size", 400]
            process = self.start(*words, stderr=subprocess.DEVNULL)
            wait_until(lambda: len(list(self.folder.glob("out/many/*.png"))) >= 3)
            process.send_signal(signal.SIGSTOP)
            self.refused(*words, saying="Another run", status=3)
            process.send_signal(number)
            process.send_signal(signal.SIGCONT)
            self.assertEqual(process.wait(), -number)

            counts = self.json(*words)["counts"]
            self.assertGreaterEqual(counts["unchanged"], 2)
            self.assertEqual(counts["unchanged"] + counts["rendered"], 152)
            self.assertEqual(len({path.read_bytes() for path in self.folder.glob("out/many/*")}), 1)
            self.assertEqual(list(self.folder.rglob("*.part")), [])

    def test_names_stay_text_in_the_gallery(self):
        names = ["<script>alert(1)<!--.obj", 'a "b" #1?%41.obj', "caf\udce9.obj", "x<", "木.obj"]
        names[3] += "/script>.obj"
        for name in names:
            self.write(f"lib/{name}", TRIANGLE_OBJ)
        self.thumbs()
        page = self.read("out/index.html").decode()
        data = re.search(r'type="application/json">(.*?)</script>', page, re.DOTALL)[1]
        self.assertNotIn("<", data)
        models = json.loads(data)["models"]
        self.assertEqual(len(models), 7)
        for model in models:
            url = urllib.parse.urlsplit(model["url"])
            path = urllib.parse.unquote(url.path, errors="surrogateescape")
            self.assertEqual(pixels(self.read(f"out/{path}")).shape, (32, 32, 4))
        self.assertEqual(self.redone(), [])
