"""Files as other systems and programs name and save them."""
import json
import os
import struct
import unicodedata
import zipfile
import zlib

from support import (GREEN, RED, TRIANGLE_OBJ, UNLIT, ProgramTest, Service, centre, form, png,
                     quad_mtl, quad_obj)
from test_awkward_inputs import DAE, FACET, gltf, zipped

RENDER = "/v1/render?size=32&pipeline.shading=unlit"


def utf16(content, order="le"):
    text = json.dumps(content) if isinstance(content, dict) else content.decode()
    return ("\ufeff" + text).encode(f"utf-16-{order}")


def mtl_naming(name):
    return quad_mtl("@").replace(b"@", name)


class RawName(zipfile.ZipInfo):
    """An entry whose name is these very bytes, with no flag."""

    def __init__(self, name, unicode_name=None):
        super().__init__(name.decode("latin-1"))
        if unicode_name:
            field = struct.pack("<BI", 1, zlib.crc32(name)) + unicode_name.encode()
            self.extra = b"up" + struct.pack("<H", len(field)) + field

    def _encodeFilenameFlags(self):
        return self.filename.encode("latin-1"), self.flag_bits


class Drawing(ProgramTest):
    def draw(self, name, *flags):
        """The colour in the middle. The warnings are kept."""
        manifest = self.json("render", name, "-o", "drawn.png", *UNLIT, *flags)
        self.warnings = {warning["code"]: warning["message"] for warning in manifest["warnings"]}
        return centre(self.read("drawn.png"))


class Names(Drawing):
    def zip_of(self, reference, entries):
        return self.write("kit.zip", zipped(
            {"kit/quad.obj": quad_obj(), "kit/quad.mtl": mtl_naming(reference), **entries}))

    def test_the_same_bytes_match_in_any_code_page(self):
        # In Shift-JIS, the second byte of 表 is a backslash.
        for code_page, name in (("gbk", "木纹"), ("shift_jis", "表面"), ("cp1252", "bär")):
            path, other = (f"{folder}/{name}.png" for folder in (name, name * 2))
            raw = path.encode(code_page)
            with self.subTest(code_page):
                for has_unicode in (False, True):
                    self.assertEqual(self.draw(self.zip_of(raw, {
                        RawName(f"kit/{each}".encode(code_page), has_unicode and f"kit/{each}"):
                        png(colour) for each, colour in ((other, RED), (path, GREEN))})), GREEN)
                    self.assertEqual(self.warnings, {})
                self.write(f"{code_page}/{os.fsdecode(raw)}", png(GREEN))
                self.write(f"{code_page}/quad.mtl", mtl_naming(raw))
                self.assertEqual(self.draw(self.write(f"{code_page}/quad.obj", quad_obj())), GREEN)

    def test_a_code_page_is_not_guessed_and_the_message_says_so(self):
        utf8, gbk = "木纹.png".encode(), "木纹.png".encode("gbk")
        for number, (reference, name) in enumerate(((gbk, utf8), (utf8, gbk))):
            self.write(f"{number}/{os.fsdecode(name)}", png(GREEN))
            self.write(f"{number}/quad.mtl", mtl_naming(reference))
            for model in (self.write(f"{number}/quad.obj", quad_obj()),
                          self.zip_of(reference, {RawName(name): png(GREEN)})):
                self.assertNotEqual(self.draw(model), GREEN)
                self.assertIn("code page", self.warnings["missing_texture"])
        self.draw(self.zip_of(utf8, {}))
        self.assertNotIn("code page", self.warnings["missing_texture"])

    def test_an_entry_with_percent_escapes_is_found_by_its_plain_name(self):
        entries = {"kit/a%20b/%C3%A9.png": png(GREEN), "kit/c/%C3%A9.png": png(RED)}
        self.assertEqual(self.draw(self.zip_of("a b/é.png".encode(), entries)), GREEN)

    def test_other_forms_and_extensions_are_found_on_disk_in_zips_and_in_uploads(self):
        service = Service(self)
        composed, decomposed = (unicodedata.normalize(kind, "é한") for kind in ("NFC", "NFD"))
        for number, (reference, name, codes) in enumerate((
                (f"{composed}.png", f"{decomposed}.png", []),
                (f"{decomposed}.png", f"{composed}.png", []),
                (f"D:\\art\\{composed}.psd", f"maps/{decomposed}.png", ["substituted_file"]))):
            files = {"quad.obj": quad_obj(), "quad.mtl": quad_mtl(reference), name: png(GREEN)}
            for path, content in files.items():
                self.write(f"{number}/{path}", content)
            for model in (f"{number}/quad.obj", self.write("kit.zip", zipped(files))):
                self.assertEqual((self.draw(model), list(self.warnings)), (GREEN, codes))
            upload = form(*(("file", path, content) for path, content in files.items()))
            self.assertEqual(centre(service.ask(RENDER, *upload).data), GREEN)

    def test_a_stem_reaches_no_further_than_a_name(self):
        self.write("private/paint.png", png(GREEN))
        self.write("kit/quad.mtl", quad_mtl("../private/paint.tga"))
        self.assertNotEqual(self.draw(self.write("kit/quad.obj", quad_obj())), GREEN)

    def test_thumbs_follows_files_that_stand_in(self):
        def colour():
            self.rasterd("thumbs", "lib", "-o", "out", *UNLIT)
            return centre(self.read("out/kit/quad.obj.png"))

        self.write("lib/kit/quad.obj", quad_obj("renamed.mtl"))
        self.write("lib/other/é.tga", png(RED))
        self.assertNotIn(colour(), (RED, GREEN))
        self.write("lib/kit/quad.mtl", quad_mtl("é.tga"))
        self.assertEqual(colour(), RED)
        self.write("lib/kit/e\u0301.png", png(GREEN))
        self.assertEqual(colour(), GREEN)
        self.write("lib/kit/e\u0301.tga", png(RED))
        self.assertEqual(colour(), RED)

    def test_thumbs_draws_the_longest_names_and_lists_robots(self):
        for name in ("a" * 249 + ".obj", "a" * 250 + ".obj", "b" + "é" * 125 + ".obj"):
            self.write(f"lib/{name}", TRIANGLE_OBJ)
        self.write("lib/robot.urdf", b"<robot/>")
        for status in ("rendered", "unchanged"):
            *models, robot = self.json("thumbs", "lib", "-o", "out", "--prune", *UNLIT)["models"]
            self.assertEqual([model["status"] for model in models], [status] * 3)
            self.assertEqual(len({(self.folder / "out" / model["outputs"][0]).stat().st_ino
                                  for model in models}), 3)
            self.assertEqual(robot["status"], "unsupported")


class Utf16(Drawing):
    def test_every_text_format_is_read_in_either_order(self):
        ply = (b"ply\nformat ascii 1.0\nelement vertex 2\nproperty float x\nproperty float y\n"
               b"property float z\nend_header\n0 0 0\n1 1 1\n")
        numbers = b"v 0.999999 9.999999 0.999999\n" * 99
        for model in (TRIANGLE_OBJ + numbers, b"solid a\n" + FACET + b"endsolid", ply, DAE,
                      b'<?xml version="1.0" encoding="UTF-16"?>' + DAE, gltf()):
            self.write("plain", model)
            plain = self.rasterd("render", "plain", "-o", "-", *UNLIT)
            for order in ("le", "be"):
                drawn = self.rasterd("render", "-", "-o", "-", *UNLIT, input=utf16(model, order))
                self.assertEqual((drawn.stdout, drawn.stderr), (plain.stdout, plain.stderr))

    def test_long_text_keeps_its_characters_and_survives_broken_ones(self):
        self.write("😀.png", png(GREEN))
        comment = ("# " + "a😀" * 40_000 + "\n").encode()
        mtl = utf16(comment + b"# @\n" + quad_mtl("😀.png")).replace(b"@\0", b"\0\xd8") + b"x"
        self.write("quad.mtl", mtl)
        self.assertEqual(self.draw(self.write("quad.obj", utf16(quad_obj()))), GREEN)
        self.assertEqual(self.warnings, {})

    def test_scenes_are_read_wherever_they_are_taken(self):
        look = {"size": 8, "pipeline": {"shading": "unlit"}}
        cube = {"objects": [{"shape": "cube", "material": {"color": "#00ff00"}}]}
        scene = utf16({**look, **cube, "views": [{"name": "asset"}]})
        self.assertEqual(self.draw(self.write("s/scene.json", scene)), GREEN)
        self.assertEqual(centre(self.rasterd("render", "-", "-o", "-", input=scene).stdout), GREEN)
        self.rasterd("check", "s", "--update")
        self.assertEqual(centre(self.read("s/goldens/scene/asset/color.png")), GREEN)
        service = Service(self)
        for request in ((scene,), form(("scene", None, scene)), form(("a", "a.json", scene))):
            self.assertEqual(centre(service.ask("/v1/render", *request).data), GREEN)
        self.write("lib/a.obj", quad_obj())
        self.write("look.json", utf16({**look, "objects": [{"material": {"color": "#00ff00"}}]}))
        self.rasterd("thumbs", "lib", "-o", "out", "--scene", "look.json")
        self.assertEqual(centre(self.read("out/a.obj.png")), GREEN)


class Defects(Drawing):
    def test_faces_that_are_not_finite_are_named(self):
        self.draw(self.write("a.obj", TRIANGLE_OBJ + b"v nan 0 0\nf 1 2 4\n"))
        self.assertEqual(list(self.warnings), ["non_finite"])
