"""`rasterd check`, its reports, and the project's own goldens."""
import json
import re
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

from support import (CUBE, RASTERD, RED, TRIANGLE_OBJ, ProgramTest, files_in, pixels, png,
                     quad_mtl, quad_obj)

ROOT = Path(__file__).resolve().parents[2]
GREEN_CUBE = {**CUBE, "objects": [{"shape": "cube", "material": {"color": "#0f0"}}]}


class CheckTest(ProgramTest):
    def check(self, *flags, status=0, folder="s"):
        """What was found, as {scene: {subject: kind}}."""
        self.result = self.json("check", folder, *flags, status=status)
        return {scene["name"]: {item["subject"]: item["kind"] for item in scene["findings"]}
                for scene in self.result["scenes"] if scene["status"] != "passed"}

    def accept(self, files, *flags):
        for name, content in files.items():
            self.write(f"s/{name}", content)
        self.check("--update", *flags)
        self.assertEqual(self.check(*flags), {})

    def tree(self):
        return {name: (content, (self.folder / "s" / name).stat().st_ino)
                for name, content in files_in(self.folder / "s").items()}

    def edit_record(self, scene, **changes):
        path = f"s/goldens/{scene}/manifest.json"
        self.write(path, {**json.loads(self.read(path)), **changes})


class Goldens(CheckTest):
    def test_a_texture_from_another_models_folder_is_a_warning_as_in_render(self):
        self.accept({"a.json": {"size": 8, "objects": [{"model": "kit/quad.obj"}]},
                     "kit/quad.obj": quad_obj(), "kit/quad.mtl": quad_mtl("paint.png"),
                     "other/maps/paint.png": png(RED)})
        (warning,) = self.result["scenes"][0]["warnings"]
        self.assertEqual(warning["code"], "borrowed_file")
        self.assertIn(" other/maps/paint.png has", warning["message"])

    def test_goldens_are_what_render_writes(self):
        outputs = ["color.png", "color.jpg", "depth.png", "normal.npy"]
        self.accept({"x/a.json": {**CUBE, "outputs": outputs, "views": {"turntable": 2}}})
        self.rasterd("render", "s/x/a.json", "-o", "out")
        rendered, goldens = files_in(self.folder / "out"), files_in(self.folder / "s/x/goldens/a")
        self.write("s/x/goldens/a/manifest.json", rendered.pop("manifest.json"))
        del goldens["manifest.json"]
        self.assertEqual(goldens, rendered)
        self.assertEqual(self.check("--threads", 3, "--isa", "baseline"), {})

    def test_changed_missing_and_left_over_fail_and_update_mends_only_those(self):
        both = {**CUBE, "outputs": ["color.png", "depth.npy"]}
        self.accept({f"{name}.json": both for name in ("same", "changed", "fewer", "gone")})
        self.write("s/changed.json", {**both, **GREEN_CUBE})
        self.write("s/fewer.json", CUBE)
        self.write("s/new.json", CUBE)
        (self.folder / "s/gone.json").unlink()
        before = self.tree()
        expected = {"changed": {"color.png": "changed"}, "fewer": {"depth.npy": "left_over"},
                    "new": {"color.png": "missing", "manifest.json": "missing"},
                    "gone": dict.fromkeys(["color.png", "depth.npy", "manifest.json"], "left_over")}
        self.assertEqual(self.check("--report", "report", status=1), expected)
        self.assertEqual(self.tree(), before)

        self.assertEqual(self.check("--update"), expected)
        after = self.tree()
        self.assertEqual({name for name in after if after[name] != before.get(name)},
                         {"goldens/changed/color.png", "goldens/new/color.png",
                          "goldens/new/manifest.json"})
        self.assertFalse((self.folder / "s/goldens/gone").exists())
        self.assertEqual(self.check(), {})

    def test_one_step_in_one_pixel_fails_and_another_encoding_does_not(self):
        self.accept({"a.json": CUBE})
        golden = pixels(self.read("s/goldens/a/color.png")).copy()
        self.write("s/goldens/a/color.png", png(golden))
        record = self.read("s/goldens/a/manifest.json")
        record, count = re.subn(rb'("image_revision": \d+),', rb"\1.0,", record)
        self.assertEqual(count, 1)
        self.write("s/goldens/a/manifest.json", b"\xef\xbb\xbf" + record.replace(b"\n", b"\r\n"))
        self.assertEqual(self.check("--update"), {})
        golden[20, 30, 1] ^= 1
        self.write("s/goldens/a/color.png", png(golden))
        self.check(status=1)
        self.assertEqual(self.result["scenes"][0]["findings"][0]["bounds"], [30, 20, 1, 1])

    def test_damaged_goldens_fail_and_are_replaced(self):
        self.accept({"a.json": CUBE})
        self.write("s/goldens/a/color.png", b"version https://git-lfs.github.com/spec/v1\n")
        self.write("s/goldens/a/manifest.json", b"<<<<<<< HEAD\n")
        self.assertIn(b"git lfs pull", self.rasterd("check", "s", status=1).stdout)
        self.accept({})
        deep = b"[" * 200_000 + b"]" * 200_000
        self.write("s/goldens/a/manifest.json",
                   b'{"image_revision": 1, "warnings": %s, "camera": {"eye": %s}}' % (deep, deep))
        self.assertEqual(self.check(status=1), {"a": {"camera": "camera"}})

    def test_a_rescaled_model_fails_though_its_picture_is_the_same(self):
        self.accept({"a.json": {"size": 32, "objects": [{"model": "t.obj"}]},
                     "t.obj": TRIANGLE_OBJ})
        self.write("s/t.obj", TRIANGLE_OBJ.replace(b"v 1", b"v 4").replace(b"0 1 0", b"0 4 0"))
        self.assertEqual(self.check(status=1), {"a": {"camera": "camera"}})

    def test_a_newly_missing_texture_fails_though_it_was_white(self):
        scene = {"size": 32, "pipeline": {"shading": "unlit"}, "objects": [{"model": "q.obj"}]}
        self.accept({"a.json": scene, "q.obj": quad_obj(), "quad.mtl": quad_mtl("w.png"),
                     "w.png": png((255, 255, 255))})
        (self.folder / "s/w.png").unlink()
        self.assertEqual(self.check(status=1), {"a": {"warnings": "warning"}})

    def test_warnings_do_not_depend_on_where_the_tree_is(self):
        scene = {"size": 32, "objects": [{"model": "../m/q.obj"}]}
        self.accept({"x/a.json": scene, "m/q.obj": quad_obj(), "m/quad.mtl": quad_mtl("c:/bad.png"),
                     "m/deep/bad.png": png(RED)[:50]})
        self.assertIn("../m/deep/bad.png", self.result["scenes"][0]["warnings"][0]["message"])
        moved = shutil.copytree(self.folder / "s", self.folder / "else/where")
        for folder in (moved, "else/where/x/", "./else/../else"):
            self.assertEqual(self.check(folder=folder), {})

    def test_another_revision_is_told_first(self):
        self.accept({"a.json": CUBE, "b.json": CUBE, "0.json": {}})
        self.edit_record("b", image_revision=999)
        self.assertEqual(self.check(), {})
        self.write("s/a.json", GREEN_CUBE)
        text = self.rasterd("check", "s", "--report", "r", status=1).stdout
        for first in (text, self.read("r/summary.md")):
            self.assertIn(b"image_revision 999", first.splitlines()[0])
        self.accept({})
        self.assertEqual(self.result["notices"], [])


class Selection(CheckTest):
    def test_no_scenes_is_a_failure_that_deletes_nothing(self):
        self.accept({"a.json": CUBE})
        self.check("--filter", "zebra", status=1)
        (self.folder / "s/a.json").unlink()
        self.check("--update", "--report", "r", status=1)
        self.assertTrue((self.folder / "s/goldens/a/color.png").exists())
        self.assertEqual(ElementTree.parse(self.folder / "r/junit.xml").getroot().get("failures"),
                         "2")
        self.refused("check", "absent", saying="absent")

    def test_other_files_are_listed_and_left_alone(self):
        others = {"package.json": {"name": "x"}, "list.json": b"[1]", "look.json": {"size": 64},
                  "labels.json": {"image": "a.png", "objects": [{"label": "cat"}]},
                  "lock.json": {str(i): i for i in range(999)},
                  "tsconfig.json": b'{"compilerOptions": {},}'}
        foreign = {"goldens/button/pressed.png": png(RED), "goldens/a/README.md": b"why"}
        self.accept({"a.json": CUBE, **others, **foreign})
        self.assertEqual(self.result["other_files"], sorted(others))
        self.assertLessEqual(set(foreign), set(self.tree()))

    def test_an_update_deletes_only_what_rasterd_wrote(self):
        self.accept({"a.json": {**CUBE, "views": {"turntable": 2}}, "gone.json": CUBE})
        (self.folder / "s/gone.json").unlink()
        foreign = {f"goldens/{name}": png(RED) for name in (
            "ui/button.png", "ui/color.png", "web/color.png", "a/sketch.png", "a/old/color.png",
            "gone/photo.jpg")} | {"goldens/web/manifest.json": {"name": "x"}}
        for name, content in {"a.json": CUBE, **foreign}.items():
            self.write(f"s/{name}", content)
        self.check("--update")
        self.assertEqual(self.result["other_files"], sorted(foreign))
        self.assertEqual(self.check(), {})
        self.assertEqual(set(self.tree()) - set(foreign),
                         {"a.json", "goldens/a/color.png", "goldens/a/manifest.json"})
        self.assertLessEqual(set(foreign), set(self.tree()))

    def test_a_scene_renamed_to_jsonc_is_listed_and_keeps_its_goldens(self):
        self.accept({"a.json": CUBE, "x/b.json": CUBE})
        (self.folder / "s/x/b.json").rename(self.folder / "s/x/b.jsonc")
        before = self.tree()
        self.assertEqual(self.check("--update"), {})
        self.assertEqual((self.result["other_files"], self.tree()), (["x/b.jsonc"], before))
        self.assertIn(b"x/b.jsonc: only .json scenes", self.rasterd("check", "s").stdout)

    def test_a_faulty_scene_fails_and_keeps_its_goldens(self):
        self.accept({"was.json": CUBE})
        before = self.tree()["goldens/was/color.png"]
        faulty = {"was": {}, "cut": b'{"size": 4, "obj', "typo": {"object": [{"shape": "cube"}]},
                  "key": {**CUBE, "colour": 1}, "absent": {"objects": [{"model": "no.obj"}]},
                  "gpu": {**CUBE, "outputs": ["diff.png"]}, "empty": b"",
                  "late": {**CUBE, "strict": True, "views": [
                      {"name": "a"}, {"name": "b", "camera": {"near": 90, "far": 99}}]}}
        for name, content in {**faulty, "good": CUBE}.items():
            self.write(f"s/{name}.json", content)
        self.check("--update", status=1)
        self.assertEqual({scene["name"]: scene["status"] for scene in self.result["scenes"]},
                         {**dict.fromkeys(faulty, "error"), "good": "updated"})
        self.assertEqual(self.tree()["goldens/was/color.png"], before)
        self.assertEqual({path.name for path in self.folder.glob("s/goldens/*")}, {"was", "good"})

    def test_filter_picks_scenes_and_spares_the_goldens_of_others(self):
        self.accept({f"{name}.json": CUBE for name in ("cube", "cube2", "x/ball", "x/y/z", "gone")})
        (self.folder / "s/gone.json").unlink()
        for pattern, names in (("cube", ["cube"]), ("cube*", ["cube", "cube2"]), ("al", ["x/ball"]),
                               ("x/", ["x/ball", "x/y/z"]), ("ball.json", ["x/ball"])):
            self.check("--update", "--filter", pattern)
            self.assertEqual([scene["name"] for scene in self.result["scenes"]], names)
        self.assertEqual(self.check("--update", "--exclude", "x", "--exclude", "gone"), {})
        self.assertEqual(list(self.check(status=1)), ["gone"])

    def test_an_update_deletes_nothing_through_a_link(self):
        self.accept({"a.json": CUBE})
        goldens = self.folder / "s/goldens"
        (goldens / "a").rename(goldens / "shared")
        (goldens / "a").symlink_to("shared")
        photo = self.write("photos/cat.png", png(RED))
        (goldens / "b").symlink_to(photo.parent)
        self.write("s/b.json", CUBE)
        self.assertEqual(list(self.check("--update")), ["b"])
        self.assertEqual(self.check(), {})
        self.assertTrue(photo.exists())

    def test_a_template_checks_models_beside_the_scenes(self):
        self.accept({"a.json": CUBE})
        self.accept({"m/t.obj": TRIANGLE_OBJ, "look.json": {"size": 20}}, "--scene", "s/look.json")
        self.assertEqual(pixels(self.read("s/m/goldens/t.obj/color.png")).shape, (20, 20, 4))
        self.assertEqual(self.check(), {})
        self.write("s/m/t.obj", TRIANGLE_OBJ.replace(b"v 0 0", b"v 1 1"))
        self.assertIn("color.png", self.check("--scene", "s/look.json", status=1)["m/t.obj"])


class Reports(CheckTest):
    def test_names_stay_text_in_every_form(self):
        name = "<!--<script>&\"]]> `@a` {{script}}\n\x01\uffff\udcff"
        self.accept({f"{name}.json": CUBE, "fine.json": CUBE})
        self.write(f"s/{name}.json", GREEN_CUBE)
        self.write("s/broken.json", {"objects": [{"model": "</script><b>.obj"}]})
        self.check("--report", "r", status=1)
        self.assertEqual(json.loads(self.read("r/report.json")), self.result)

        shown = "<!--<script>&\"]]> `@a` {{script}}\\x0a\\x01"
        cases = ElementTree.parse(self.folder / "r/junit.xml").findall("*/testcase")
        self.assertEqual({case.get("name"): [child.tag for child in case] for case in cases},
                         {shown + "\ufffd\ufffd": ["failure"], "broken": ["error"], "fine": []})
        self.assertIn(f"`` {shown}\uffff\ufffd ``", self.read("r/summary.md").decode())
        page = self.read("r/index.html").decode()
        data = re.search(r'application/json">([^<]*)</script>\n<script type="module">', page)[1]
        scene = json.loads(data)["scenes"][0]
        self.assertEqual(scene["name"], name[:-1] + "\ufffd")
        self.assertEqual({role: address[:15] for role, address in
                          scene["findings"][0]["pictures"].items()},
                         dict.fromkeys(["golden", "actual", "diff"], "data:image/png;"))

    def test_pictures_show_the_change_and_go_when_it_does(self):
        self.accept({"a.json": {**CUBE, "outputs": ["depth.npy"]}})
        depth = np.load(self.folder / "s/goldens/a/depth.npy")
        depth[24, 24] += 0.5
        np.save(self.folder / "s/goldens/a/depth.npy", depth)
        self.check("--report", "r", status=1)
        paths = self.result["scenes"][0]["findings"][0]["pictures"]
        golden, actual, diff = (pixels(self.read(f"r/{paths[role]}"))[..., 0]
                                for role in ("golden", "actual", "diff"))
        for marked in (golden != actual, diff):
            self.assertEqual(np.argwhere(marked).tolist(), [[24, 24]])
        self.accept({})
        self.check("--report", "r")
        self.assertEqual(list(self.folder.glob("r/**/*.png")), [])

    def test_a_report_replaces_nothing_but_a_report(self):
        self.accept({"a.json": CUBE, "site/index.html": b"mine"})
        before = self.tree()
        self.refused("check", "s", "--report", "s/site", saying="its own index.html")
        self.refused("check", "s", "--report", "s/goldens/a", saying="among the goldens")
        self.assertEqual(self.tree(), before)


class OwnScenes(CheckTest):
    def goldens(self, *words):
        return subprocess.run([ROOT / "tests/goldens", "--rasterd", RASTERD, *words], text=True,
                              stdout=subprocess.PIPE, stderr=subprocess.STDOUT, cwd=self.folder)

    def test_they_match_the_goldens_of_this_revision(self):
        done = self.goldens("verify")
        self.assertEqual(done.returncode, 0, done.stdout)

    def test_goldens_cannot_change_within_a_revision(self):
        self.write("s/a.json", CUBE)
        self.assertEqual(self.goldens("update", "--scenes", "s").returncode, 0)
        self.write("s/a.json", GREEN_CUBE)
        self.assertIn("pictures changed", self.goldens("update", "--scenes", "s").stdout)
        self.check("--update")
        self.assertIn("goldens changed", self.goldens("verify", "--scenes", "s").stdout)
        self.goldens("update", "--same-revision", "--scenes", "s")
        self.assertEqual(self.goldens("verify", "--scenes", "s").returncode, 0)
