"""What a model may reach, what stands in for a file that is not there, and what reports tell."""
import json
import os
import shutil

from support import (GREEN, RED, TRIANGLE_OBJ, UNLIT, ProgramTest, Service, centre, files_in, form,
                     png, quad_mtl, quad_obj)
from test_awkward_inputs import zipped

RENDER = "/v1/render?size=32&pipeline.shading=unlit"
LOOK = {"size": 32, "pipeline": {"shading": "unlit"}}
POINTER = b"version https://git-lfs.github.com/spec/v1\noid sha256:" + b"0" * 64 + b"\nsize 999\n"


def triangle_gltf(buffer):
    return json.dumps({
        "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "buffers": [{"uri": buffer, "byteLength": 36}]}).encode()


class Reach(ProgramTest):
    def setUp(self):
        super().setUp()
        self.write("look.json", LOOK)
        self.environment = dict(os.environ)

    def finds(self, folder, texture, *flags, library=None):
        """Whether a model in the folder gets the green texture. Every command must agree."""
        model = self.write(f"{folder}/quad.obj", quad_obj())
        self.write(f"{folder}/quad.mtl", quad_mtl(texture))
        library = self.folder / (library or folder)
        options = {"env": self.environment}
        rendered = self.rasterd("render", model, "-o", "-", *UNLIT, *flags, **options)
        found = centre(rendered.stdout) == GREEN
        self.assertEqual("--asset-root" in rendered.stderr, not found, rendered.stderr)
        self.assertEqual(bool(self.json("inspect", model, *flags, **options)["textures"]), found)
        self.rasterd("thumbs", library, "-o", "out", *UNLIT, *flags, **options)
        self.assertEqual(self.read(f"out/{model.relative_to(library)}.png"), rendered.stdout)
        self.rasterd("check", library, "--scene", "look.json", "--update", *flags, **options)
        self.assertEqual(self.read(f"{folder}/goldens/quad.obj/color.png"), rendered.stdout)
        shutil.rmtree(self.folder / folder / "goldens")
        return found

    def test_a_folder_beside_the_models_needs_an_asset_root(self):
        scan = self.write("me/Documents/tax/scan.png", png(GREEN))
        for folder in ("Documents", "images", "Course materials", "Documents/textures"):
            self.write(f"me/{folder}/near.png", png(GREEN))
        self.write("me/inbox/readme.txt", b"")
        (self.folder / "me/inbox/link.png").symlink_to(scan)
        (self.folder / "me/inbox/door").symlink_to(scan.parent)
        (self.folder / "me/textures").symlink_to(scan.parent)
        (self.folder / "me/maps").mkdir()
        (self.folder / "me/maps/map.png").symlink_to(scan)
        for name in ("../Documents/tax/scan.png", scan, "../Documents/near.png", "near.png",
                     "../images/near.png", "../Documents/textures/near.png", "link.png",
                     "door/scan.png", "../textures/scan.png", "../maps/map.png", "map.png",
                     "../maps/../Documents/near.png"):
            with self.subTest(name):
                self.assertFalse(self.finds("me/inbox", name))
        self.assertTrue(self.finds("me/inbox", scan, "--asset-root", "me/Documents"))

    def test_texture_folders_beside_it_are_reached(self):
        for i, folder in enumerate(("Textures", "maps", "materials", "sourceimages", "tex",
                                    "chair_textures_4K", "images", "files")):
            texture = self.write(f"kit/{folder}/{i}.png", png(GREEN))
            for name in (f"../{folder}/{i}.png", f"C:/art/{i}.png", texture):
                with self.subTest(name):
                    self.assertTrue(self.finds("kit/models", name))

    def test_a_home_folder_is_neither_a_models_tree_nor_a_library(self):
        # One is known by the variable, and one by its folders.
        self.environment["HOME"] = str(self.folder / "one/me")
        (self.folder / "two/me/Desktop").mkdir(parents=True)
        for home, private in (("one/me", "papers"), ("two/me", "Documents")):
            for name in (f"{private}/tax/scan.png", ".face.png", "near.png", "textures/wood.png"):
                self.write(f"{home}/{name}", png(GREEN))
            for folder, name, found in (
                    ("", f"{private}/tax/scan.png", False), ("", "scan.png", False),
                    ("", ".face.png", False), ("", "near.png", True), ("", "wood.png", True),
                    ("/in", f"../{private}/tax/scan.png", False), ("/in", "scan.png", False),
                    ("/in", "wood.png", True)):
                for library in (home, home[:3]):
                    with self.subTest(home=home, folder=folder, name=name, library=library):
                        self.assertEqual(self.finds(home + folder, name, library=library), found)
            self.assertTrue(self.finds(home, f"{private}/tax/scan.png", "--asset-root", home))

    def test_buffers_and_material_libraries_are_confined_too(self):
        self.environment["HOME"] = str(self.folder / "me")
        self.write("me/papers/secret.bin", bytes(36))
        self.write("me/papers/secret.mtl", b"newmtl paint\n")
        for folder, way in (("me", "papers"), ("me/in", "../papers")):
            model = self.write(f"{folder}/a.gltf", triangle_gltf(f"{way}/secret.bin"))
            self.refused("inspect", model, saying="--asset-root", env=self.environment)
            model = self.write(f"{folder}/a.obj", quad_obj(f"{way}/secret.mtl"))
            self.refused("render", model, "--strict", saying="--asset-root", env=self.environment)


class Roots(ProgramTest):
    def test_two_roots_may_have_a_texture_at_the_same_path(self):
        colours = {"one": RED, "two": GREEN}
        for root, colour in colours.items():
            self.write(f"{root}/textures/diffuse.png", png(colour))
            self.write(f"{root}/quad.mtl", quad_mtl("textures/diffuse.png"))
            self.write(f"{root}/{root}.obj", quad_obj())
        service = Service(self, "--asset-root", "one", "--asset-root", "two")
        for root, colour in colours.items():
            response = service.ask(RENDER + "&strict=true", {"objects": [{"model": f"{root}.obj"}]})
            self.assertEqual(centre(response.data), colour)

    def test_a_tag_does_not_outlive_a_file_that_came_while_the_service_was_down(self):
        self.write("root/quad.mtl", quad_mtl("paint.png"))
        body, headers = form(("file", "quad.obj", quad_obj()))
        before = Service(self, "--asset-root", "root").ask(RENDER, body, headers)
        self.write("root/paint.png", png(GREEN))
        headers["If-None-Match"] = before.headers["ETag"]
        after = Service(self, "--asset-root", "root").ask(RENDER, body, headers)
        self.assertEqual(centre(after.data), GREEN)


class Updates(ProgramTest):
    def setUp(self):
        super().setUp()
        self.files = {"a.json": {**LOOK, "objects": [{"model": "quad.obj"}]},
                      "quad.obj": quad_obj(), "quad.mtl": quad_mtl("paint.png"),
                      "paint.png": png(GREEN)}
        self.restore()
        self.rasterd("check", "s", "--update")
        self.goldens = files_in(self.folder / "s/goldens")

    def restore(self):
        for name, content in self.files.items():
            self.write(f"s/{name}", content)

    def refuses(self, *flags, saying):
        self.assertIn(saying, self.rasterd("check", "s", *flags, status=1).stdout.decode())
        self.assertEqual(files_in(self.folder / "s/goldens"), self.goldens)

    def test_a_pointer_never_becomes_a_golden(self):
        for name in self.files:
            with self.subTest(name):
                self.restore()
                self.write(f"s/{name}", POINTER)
                for flags in ([], ["--update"], ["--update", "--accept-warnings"]):
                    self.refuses(*flags, saying="git lfs pull")
        shutil.rmtree(self.folder / "s/goldens")
        self.goldens = {}
        self.refuses("--update", saying="git lfs pull")

    def test_a_pointer_in_place_of_the_record_is_named(self):
        self.write("s/goldens/a/manifest.json", POINTER)
        self.assertIn(b"git lfs pull", self.rasterd("check", "s", status=1).stdout)

    def test_a_new_loss_must_be_accepted(self):
        away = {"type": "look_at", "eye": [0, 0, 9], "target": [0, 0, 10]}
        for name, content in (("paint.png", None), ("paint.png", png(GREEN)[:50]),
                              ("paint.png", b""), ("paint.png", b"DDS " + bytes(200)),
                              ("quad.mtl", None), ("quad.mtl", b""),
                              ("quad.obj", quad_obj() + b"f 1/1 2"),
                              ("a.json", {**self.files["a.json"], "camera": away})):
            with self.subTest(name=name, content=content):
                self.restore()
                path = self.write(f"s/{name}", content or b"")
                if content is None:
                    path.unlink()
                self.refuses("--update", saying="--accept-warnings")

    def test_an_accepted_loss_does_not_hold_up_later_updates(self):
        (self.folder / "s/paint.png").unlink()
        self.rasterd("check", "s", "--update", "--accept-warnings")
        self.write("s/a.json", {**self.files["a.json"], "size": 16})
        self.rasterd("check", "s", "--update")
        self.rasterd("check", "s")

        # Nor where another revision worded it otherwise.
        record = json.loads(self.read("s/goldens/a/manifest.json"))
        record["warnings"][0]["message"] = "No paint."
        self.write("s/goldens/a/manifest.json", {**record, "image_revision": 1})
        self.rasterd("check", "s", "--update")
        self.rasterd("check", "s")


class Pointers(ProgramTest):
    CASES = {  # the first file is the one to draw
        "texture": {"a.obj": quad_obj(), "quad.mtl": quad_mtl("a.png"), "a.png": POINTER},
        "bump": {"a.obj": quad_obj(), "quad.mtl": b"newmtl paint\nbump a.png\n", "a.png": POINTER},
        "library": {"a.obj": quad_obj(), "quad.mtl": POINTER},
        "buffer": {"a.gltf": triangle_gltf("a.bin"), "a.bin": POINTER},
        "model": {"a.glb": POINTER},
        "member": {"a.zip": zipped({"a.stl": POINTER})},
        "zipped buffer": {"a.zip": zipped({"a.gltf": triangle_gltf("a.bin"), "a.bin": POINTER})},
        "nested zip": {"a.zip": zipped({"source/a.zip": POINTER})},
        "scene": {"a.json": POINTER},
        "own texture": {"a.json": b'{"objects": [{"shape": "cube", "material": {"texture": '
                                  b'"a.png"}}]}', "a.png": POINTER},
        "environment": {"a.json": b'{"objects": [{"shape": "cube"}], "environment": "a.hdr"}',
                        "a.hdr": POINTER},
    }

    def test_every_command_and_route_says_how_to_fetch_it(self):
        service = Service(self)
        self.write("look.json", LOOK)
        for case, files in self.CASES.items():
            with self.subTest(case):
                first, *_ = [self.write(f"{case}/{name}", data) for name, data in files.items()]
                is_scene = first.suffix == ".json"
                self.refused("render", first, "--size", "8", "--strict", saying="git lfs pull")
                template = [] if is_scene else ["--scene", "look.json"]
                checked = self.rasterd("check", case, "--update", *template, status=1)
                self.assertIn(b"git lfs pull", checked.stdout)
                upload = form(*(("scene" if name == "a.json" else "file", name, data)
                                for name, data in files.items()))
                response = service.ask(RENDER + "&strict=true", *upload)
                self.assertIn(b"git lfs pull", response.data)
                if is_scene:
                    continue
                self.assertIn(b"git lfs pull", service.ask("/v1/inspect", *upload).data)
                thumbs = self.rasterd("thumbs", case, "-o", "out", "--strict", "--json", status=1)
                self.assertIn(b"git lfs pull", thumbs.stdout)


class MachinePaths(ProgramTest):
    def setUp(self):
        super().setUp()
        self.secret = self.folder.parent.name.encode()
        self.write("far away/maps/lent.png", png(RED)[:50])
        self.write("my lib/a.obj", TRIANGLE_OBJ)
        for name, texture in (("borrows", "lent.png"), ("own", self.folder / "my lib/own/bad.png")):
            self.write(f"my lib/{name}/quad.obj", quad_obj())
            self.write(f"my lib/{name}/quad.mtl", quad_mtl(texture))
        self.write("my lib/own/bad.png", png(RED)[:50])
        self.library = self.folder / "my lib"

    def published(self, folder):
        files = files_in(self.folder / folder)
        for name, content in files.items():
            self.assertNotIn(self.secret, content, name)
        return files["report.json"].decode()

    def test_thumbs_shows_none_in_the_gallery_the_report_or_the_records(self):
        words = ["thumbs", self.library, "-o", "out", "--asset-root", "far away", *UNLIT]
        self.rasterd(*words)
        self.assertIn("<asset-root 1>/maps/lent.png", self.published("out"))
        self.assertIn('\\"own/bad.png', self.published("out"))
        self.assertEqual(self.json(*words)["counts"]["unchanged"], 3)
        self.write("far away/maps/lent.png", png(RED))
        self.assertEqual(self.json(*words)["counts"]["rendered"], 1)

        (self.folder / "out/a.obj.png").unlink()
        (self.folder / "out/a.obj.png").mkdir()
        self.rasterd(*words, status=1)
        self.assertIn("Cannot write <output>/a.obj.png", self.published("out"))
        self.write("look/look.json", {"environment": "absent.hdr"})
        self.rasterd(*words, "--scene", "look/look.json", status=1)
        self.assertIn("Cannot read <template>/absent.hdr", self.published("out"))

    def test_check_shows_none_in_its_reports(self):
        for name, model in (("a", "absent.obj"), ("b", "own/quad.obj"), ("c", "../gone/a.obj"),
                            ("d", str(self.folder / "far away/absent.obj")), ("e", "a.obj")):
            self.write(f"my lib/{name}.json", {"size": 8, "objects": [{"model": model}]})
        (self.library / "goldens/e/color.png").mkdir(parents=True)
        self.rasterd("check", self.library, "--report", "report", status=1)
        for shown in ("read absent.obj", "own/bad.png", "read ../gone/a.obj", "read .../absent.obj",
                      "read goldens/e/color.png", "/objects/0/model"):
            self.assertIn(shown, self.published("report"))

    def test_the_service_does_not_tell_where_its_roots_are(self):
        self.write("my lib/empty.obj", b"")
        self.write("my lib/a.gltf", triangle_gltf("absent.bin"))
        service = Service(self, "--asset-root", self.library, "--asset-root", "far away")
        for model in ("absent.obj", "empty.obj", "a.gltf", "borrows/quad.obj", "borrows"):
            for route in (RENDER, "/v1/inspect"):
                response = service.ask(route, {"objects": [{"model": model}]})
                self.assertNotIn(self.secret, response.data + bytes(response.headers))
