"""Models and scenes that could give a blank, cut or misleading picture without a word."""
import base64
import io
import json
import shutil
import zipfile

import numpy as np

from support import (BLUE, CUBE, RED, TRIANGLE_OBJ, UNLIT, ProgramTest, Service, centre, files_in,
                     form, pixels, png, quad_mtl, quad_obj)

FACET = b"facet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1.25 0\n" \
        b"endloop\nendfacet\n"
DAE = b"""<COLLADA><library_geometries><geometry id="g"><mesh><source id="p">
<float_array>0 0 0 1 0 0 0 1 0</float_array></source><triangles>
<input semantic="POSITION" source="#p"/><p>0 1 2</p></triangles></mesh></geometry>
</library_geometries></COLLADA>"""


def zipped(files):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return stream.getvalue()


def ball(count=5000):
    points = np.random.default_rng(1).normal(size=(count, 3))
    return points / np.linalg.norm(points, axis=1, keepdims=True)


def vertex_lines(points, colour=""):
    return "".join(f"v {x:.6f} {y:.6f} {z:.6f}{colour}\n" for x, y, z in points).encode()


def gltf(node=None, material=None, offset=0):
    """One triangle. Further nodes, cameras and animations may be added."""
    data = (np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0]]) + offset).astype("<f4").tobytes()
    model = {"asset": {"version": "2.0"}, "nodes": [{"mesh": 0, **(node or {})}],
             "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}],
             "materials": [material or {}], "accessors": [], "bufferViews": [], "buffers": []}
    add_accessor(model, "VEC3", np.frombuffer(data, "<f4").reshape(3, 3))
    return model


def add_accessor(model, kind, values):
    data = np.array(values, "<f4").tobytes()
    index = len(model["accessors"])
    model["buffers"].append({"byteLength": len(data), "uri":
                             "data:application/octet-stream;base64,"
                             + base64.b64encode(data).decode()})
    model["bufferViews"].append({"buffer": index, "byteLength": len(data)})
    model["accessors"].append(
        {"bufferView": index, "componentType": 5126, "count": len(values), "type": kind})
    return index


class Drawing(ProgramTest):
    def draw(self, name, content, *flags):
        """The warnings' codes. The manifest and the picture are kept."""
        self.write(name, content)
        self.manifest = self.json("render", name, "-o", "drawn.png", "--size", 64, *flags)
        self.picture = pixels(self.read("drawn.png"))
        return [warning["code"] for warning in self.manifest["warnings"]]

    def eye_direction(self):
        offset = np.subtract(self.manifest["camera"]["eye"], self.manifest["camera"]["target"])
        return offset / np.linalg.norm(offset)


class Truncation(Drawing):
    def test_no_cut_of_a_text_stl_is_silent(self):
        whole = b"solid a\n" + FACET * 2 + b"endsolid"
        self.assertEqual(self.draw("a.stl", whole), [])
        for end in range(len(whole) - len(FACET) - 12, len(whole)):
            with self.subTest(whole[:end]):
                if whole[:end].rstrip().endswith(b"endfacet"):
                    self.assertEqual(self.draw("a.stl", whole[:end]), ["truncated"])
                else:
                    self.write("a.stl", whole[:end])
                    self.refused("inspect", "a.stl", saying="a.stl")

    def test_an_obj_that_stops_within_a_line_is_told_from_one_with_no_last_line_break(self):
        cloud = vertex_lines(ball(50))
        for text in (cloud, quad_obj().replace(b"usemtl", b"#").replace(b"mtllib", b"#")):
            self.assertEqual(self.draw("a.obj", text[:-1]), [])
            self.assertEqual(self.draw("a.obj", text[:-3]), ["truncated"])
        header = b"ply\nformat ascii 1.0\nelement vertex 2\nproperty float x\nproperty float y\n" \
                 b"property float z\nend_header\n0 0 0\n"
        for cut in (cloud + b"v 1 2", header, header + b"1 2"):
            self.write("cut.bin", cut)
            self.refused("inspect", "cut.bin", saying="truncated")
        self.assertEqual(self.draw("a.obj", cloud + b"vt 0 0\n"), ["truncated"])
        for ending, codes in ((b"map", ["truncated"]), (b"map_Kd ", ["truncated"]), (b"Ns 9", []),
                              (b"map_Kd\n", []), (b"# end", []), (b"\x1a", [])):
            self.write("a.mtl", b"newmtl paint\nKd 1 0 0\n" + ending)
            self.assertEqual(self.draw("a.obj", b"mtllib a.mtl\nusemtl paint\n" + TRIANGLE_OBJ),
                             codes, ending)
        self.assertEqual(self.draw("a.obj", TRIANGLE_OBJ + b"v 1 2 3"), ["truncated"])


class Framing(Drawing):
    def test_only_what_has_no_relief_is_seen_face_on(self):
        self.draw("flat.obj", TRIANGLE_OBJ)
        self.assertEqual(self.eye_direction().tolist(), [0, 0, 1])
        for axis in range(3):
            scale = [100, 100, 100]
            scale[axis] = 0.3
            self.draw("thin.json", {"objects": [{"shape": "cube", "scale": scale}]})
            self.assertTrue(0.5 < self.eye_direction()[axis] < 0.85)
        self.draw("card.json", {"objects": [
            {"shape": "cube", "scale": [100, 100, 0.3], "material": {"texture": "checker"}}]})
        self.assertEqual(self.eye_direction().tolist(), [0, 0, 1])

    def test_faces_without_area_are_not_framed(self):
        for copies in (1, 5000):
            body = TRIANGLE_OBJ + b"v 0 0 1\nf 2 3 4\n" + b"f 1 2 3\n" * copies
            shadow = ["--set", "shadow=true", "--set", "camera.elevation=40"]
            for flags in ([], ["--set", "views.turntable=1"], shadow):
                self.draw("a.obj", body, *flags)
                clean = self.picture
                self.assertEqual(self.draw("a.obj", body + b"v 500 0 0\nf 5 5 5\nf 1 2 5\n",
                                           *flags), [])
                # Snapping may open the long face enough to catch a sample.
                self.assertLessEqual((self.picture[..., 3] != clean[..., 3]).sum(), 2)

    def test_a_clouds_far_outliers_are_not_framed_unless_it_is_small(self):
        self.assertEqual(self.draw("a.obj", vertex_lines(ball())), [])
        clean = self.manifest["camera"]["eye"]
        stray = b"v 90 20 5\n"
        self.assertEqual(self.draw("a.obj", vertex_lines(ball()) + stray), ["outliers"])
        np.testing.assert_allclose(self.manifest["camera"]["eye"], clean, atol=1e-4)
        mast = vertex_lines((0, y, 0) for y in np.linspace(1, 4, 30))
        self.assertEqual(self.draw("a.obj", vertex_lines(ball()) + mast), [])
        self.assertEqual(self.draw("a.obj", vertex_lines(ball(8)) + stray), [])
        self.assertGreater(self.manifest["camera"]["target"][0], 20)
        self.assertEqual(self.draw("a.obj", vertex_lines(ball()) + stray,
                                   "--set", "camera.type=look_at", "--set", "camera.eye=0,0,5"), [])

    def test_ordinary_scatter_is_framed_whole(self):
        for seed in range(10):
            random = np.random.default_rng(seed)
            for points in (random.normal(size=(400, 3)), random.normal(size=(200, 3)) * [9, 1, 1],
                           random.exponential(size=(400, 3))):
                cloud = {"mesh": {"positions": points.tolist(), "mode": "points"}}
                self.assertEqual(self.draw("a.json", {"objects": [cloud]}), [], seed)

    def test_the_depth_scale_fits_what_is_within_the_view(self):
        self.write("floor.json", {
            "size": 128, "outputs": ["depth.png", "depth.npy"],
            "camera": {"type": "look_at", "eye": [2, 1.5, 3], "target": [0, -0.5, 0], "fov": 20},
            "objects": [{"shape": "plane", "scale": 1000, "rotation": [-90, 0, 0]}]})
        for flags in ([], ["--set", "pipeline.subpixel_bits=0"]):
            scale = self.json("render", "floor.json", "-o", "out", *flags)["depth_scale"]
            steps = np.load(self.folder / "out/depth.npy").max() / scale
            self.assertTrue(55000 < steps <= 65535, steps)


class Blanks(Drawing):
    def test_a_coloured_cloud_is_shaded_and_keeps_its_hue(self):
        self.draw("red.obj", vertex_lines(ball(), " 0.8 0.1 0.1"))
        seen = self.picture[self.picture[..., 3] == 255].astype(int)
        self.assertGreater(np.ptp(np.percentile(seen[:, 0], [5, 95])), 25)
        self.assertGreater(np.median(seen[:, 0]), 3 * np.median(seen[:, 1]))

    def test_a_picture_without_light_says_what_to_change(self):
        weak = {"type": "point", "position": [3, 4, 5], "intensity": 0.1}
        behind = {"type": "directional", "direction": [1, 1, 1]}
        for keys, remedy in (({"lights": []}, "Add a light"), ({"environment": "none"}, "studio"),
                             ({"lights": [weak]}, "squared"), ({"exposure": 0}, "exposure"),
                             ({"lights": [behind], "pipeline": {"shading": "lambert"}}, "travels")):
            for background in ("transparent", "white", "black", "#48c"):
                with self.subTest(keys=keys, background=background):
                    scene = {**CUBE, **keys, "background": background}
                    self.assertEqual(self.draw("a.json", scene), ["no_light"])
                    self.assertIn(remedy, self.manifest["warnings"][0]["message"])
        for keys in ({"lights": [{**weak, "intensity": 50}], "background": "black"},
                     {"lights": [], "pipeline": {"shading": "unlit"}},
                     {"lights": [{"type": "ambient"}],
                      "objects": [{"shape": "cube", "material": {"color": "black"}}]}):
            self.assertEqual(self.draw("a.json", {**CUBE, **keys}), [])

    def test_a_model_with_nothing_to_draw_is_an_error_that_says_why(self):
        clear = {"alphaMode": "BLEND", "pbrMetallicRoughness": {"baseColorFactor": [1, 1, 1, 0]}}
        for content, reason in ((gltf({"scale": [0, 0, 0]}), "scale it to nothing"),
                                (b"v 1 2 3\nf 1 1 1\n", "no area"),
                                (gltf(material=clear), "transparent")):
            self.write("model", content)
            self.refused("render", "model", saying=reason)
        self.assertEqual(self.draw("model", content, "--set", "objects.0.material.color=red"), [])

    def test_what_cannot_take_effect_is_a_warning(self):
        self.write("quad.mtl", quad_mtl("a.png"))
        self.write("a.png", png(RED))
        self.assertEqual(self.draw("a.obj", b"mtllib quad.mtl\nusemtl paint\n" + TRIANGLE_OBJ),
                         ["no_uvs"])


class Gltf(Drawing):
    def x_at(self, time, interpolation, values):
        model = gltf()
        sampler = {"input": add_accessor(model, "SCALAR", [0, 2]), "interpolation": interpolation,
                   "output": add_accessor(model, "VEC3", [[x, 0, 0] for x in values])}
        model["animations"] = [{"samplers": [sampler], "channels": [
            {"sampler": 0, "target": {"node": 0, "path": "translation"}}]}]
        self.draw("a.gltf", model, "--set", f"objects.0.time={time}")
        return self.manifest["camera"]["target"][0] - 0.5

    def test_a_step_holds_until_the_next_key(self):
        for time, x in ((-1, 3), (1.99, 3), (2, 7), (5, 7)):
            self.assertAlmostEqual(self.x_at(time, "STEP", [3, 7]), x, 4)

    def test_a_cubic_spline_follows_its_tangents(self):
        # The keys of t ** 3 + t, with slopes 1 and 13. The outer tangents are not used.
        for time in (0, 0.5, 1.25, 2):
            self.assertAlmostEqual(self.x_at(time, "CUBICSPLINE", [99, 0, 1, 13, 10, 99]),
                                   time ** 3 + time, 4)

    def test_its_cameras_follow_their_nodes(self):
        model = gltf()
        model["cameras"] = [
            {"name": "near", "type": "perspective", "perspective": {"yfov": np.pi / 2, "znear": 1}},
            {"type": "orthographic", "orthographic": {"xmag": 4, "ymag": 4, "znear": 0, "zfar": 9}}]
        model["nodes"] += [{"translation": [0, 0, 2], "children": [2, 3]},
                           {"camera": 0}, {"camera": 1}]
        for choice, side in (("camera.name=near", 16), ("camera.index=1", 8)):
            self.draw("a.gltf", model, "--set", "camera.type=model", "--set", choice)
            rows, columns = np.nonzero(self.picture[..., 3])
            self.assertEqual((columns.min(), columns.max(), rows.min(), rows.max()),
                             (32, 31 + side, 32 - side, 31))

    def test_a_mesh_far_from_the_origin_looks_the_same(self):
        view = ["--set", "camera.azimuth=30"]
        self.draw("a.gltf", gltf(), *view)
        near = self.picture[..., 3].astype(int)
        self.draw("a.gltf", gltf(offset=1_000_000), *view)
        self.assertLess(np.abs(self.picture[..., 3] - near).mean(), 0.05)


class SideFiles(Drawing):
    def test_only_the_command_line_tells_that_a_file_exists_out_of_reach(self):
        library = self.write("far/away/quad.mtl", b"newmtl paint\n")
        self.draw("model/a.obj", quad_obj(library))
        self.assertIn("exists, but", self.manifest["warnings"][0]["message"])
        service = Service(self)
        present = service.ask("/v1/inspect", quad_obj(library)).data
        library.unlink()
        self.assertEqual(service.ask("/v1/inspect", quad_obj(library)).data, present)
        self.draw("model/a.obj", quad_obj(library))
        self.assertIn("not found", self.manifest["warnings"][0]["message"])

    def test_a_namesake_from_another_models_folder_is_a_warning(self):
        self.write("lib/other/maps/paint.png", png(RED))
        for reference, codes in (("paint.png", ["borrowed_file"]), ("../other/maps/paint.png", [])):
            self.write("lib/kit/quad.mtl", quad_mtl(reference))
            self.assertEqual(self.draw("lib/kit/a.obj", quad_obj(), "--asset-root", "lib"), codes)
        self.write("lib/kit/quad.mtl", quad_mtl("C:\\paint.png"))
        self.write("lib/kit/maps/paint.png", png(BLUE))
        self.assertEqual(self.draw("lib/kit/a.obj", quad_obj(), "--asset-root", "lib"), [])

    def test_a_nested_zip_is_read_one_level_deep_and_within_the_limits(self):
        inner = zipped({"a.obj": quad_obj(), "quad.mtl": quad_mtl("paint.png")})
        outer = zipped({"source/a.zip": inner, "textures/paint.png": png(BLUE)})
        self.assertEqual(self.draw("a.zip", outer, *UNLIT), [])
        self.assertEqual(centre(self.read("drawn.png")), BLUE)
        self.write("deep.zip", zipped({"a.zip": outer}))
        self.refused("render", "deep.zip", saying="two zips deep")
        self.write("bomb.zip", zipped({"a.zip": zipped({"a.obj": bytes(65 << 20)})}))
        self.refused("render", "bomb.zip", saying="expands")


class Library(ProgramTest):
    def statuses(self, *flags, status=0):
        report = self.json("thumbs", "lib", "-o", "out", *UNLIT, *flags, status=status)
        return {item["model"]: item["status"] for item in report["models"]}

    def test_every_3d_file_is_listed_and_nothing_else(self):
        self.write("lib/a.vrm", gltf())
        for name in ("a.xyz", "a.stl.gz", "notes.txt.gz"):
            self.write(f"lib/{name}", b"x")
        self.write("lib/cad.zip", zipped({"a.step": b"x"}))
        self.write("lib/photos.zip", zipped({"a.png": png(RED)}))
        for made in ("rendered", "unchanged"):
            self.assertEqual(self.statuses(), {"a.vrm": made, "a.xyz": "unsupported",
                                               "a.stl.gz": "unsupported", "cad.zip": "unsupported"})

    def test_kmz_and_zae_are_drawn_also_from_a_zip(self):
        files = {"a.dae": DAE, "larger.dae": b"<COLLADA>%s</COLLADA>" % (b" " * 999)}
        kml = "<kml><Model><Link><href>a.dae</href></Link></Model></kml>"
        kmz = zipped(files | {"doc.kml": kml})
        self.write("lib/a.kmz", kmz)
        self.write("lib/a.zae", zipped(files | {"manifest.xml": "<dae_root>a.dae</dae_root>"}))
        self.write("lib/a.zip", zipped({"a.kmz": kmz}))
        self.write("lib/places.kmz", zipped({"doc.kml": "<kml><Placemark/></kml>"}))
        self.assertEqual(self.statuses(), dict.fromkeys(("a.kmz", "a.zae", "a.zip"), "rendered"))
        self.refused("render", "lib/a.kmz#larger.dae", saying="no triangles")

    def test_a_blank_thumbnail_is_a_failure(self):
        self.write("lib/a.obj", TRIANGLE_OBJ)
        self.assertEqual(self.statuses("--set", "pipeline.cull=front", status=1),
                         {"a.obj": "failed"})

    def test_folders_may_have_the_names_of_the_reports(self):
        for folder in ("index.html", "index.html_", "report.json"):
            self.write(f"lib/{folder}/a.obj", TRIANGLE_OBJ)
        self.assertEqual(list(self.statuses().values()), ["rendered"] * 3)
        self.assertEqual(len(list(self.folder.glob("out/*/a.obj.png"))), 3)

    def test_prune_keeps_the_thumbnails_of_a_share_that_is_not_mounted(self):
        self.write("lib/a.obj", TRIANGLE_OBJ)
        self.write("share/b.obj", TRIANGLE_OBJ)
        (self.folder / "lib/linked").symlink_to("../share")
        self.statuses()
        shutil.rmtree(self.folder / "share")
        self.statuses("--prune")
        self.assertTrue((self.folder / "out/linked/b.obj.png").exists())
        before = files_in(self.folder / "out")
        (self.folder / "lib/a.obj").unlink()
        self.refused("thumbs", "lib", "-o", "out", "--prune", saying="every thumbnail")
        self.assertEqual(files_in(self.folder / "out"), before)


class Mistakes(ProgramTest):
    def setUp(self):
        super().setUp()
        self.write("a.obj", TRIANGLE_OBJ)

    def test_only_its_own_manifest_is_replaced(self):
        for _ in range(2):
            self.rasterd("render", "a.obj", "-o", ".", *UNLIT)
        self.write("manifest.json", {"name": "my app"})
        self.refused("render", "a.obj", "-o", ".", saying="not written by rasterd")
        self.assertEqual(json.loads(self.read("manifest.json")), {"name": "my app"})

    def test_a_mistaken_destination_is_refused(self):
        self.refused("render", "a.obj", "out.png", saying="put -o before it")
        for name in ("x.pgn", "x.zip"):
            self.refused("render", "a.obj", "-o", name, saying="for a folder")
            self.rasterd("render", "a.obj", "-o", name + "/", *UNLIT)

    def test_a_key_is_pointed_to_its_name_and_place(self):
        for setting, hint in (("azimuth=90", "at camera.azimuth."),
                              ("wireframe=true", "at pipeline.wireframe."),
                              ("preset=ps1", "at pipeline.preset."),
                              ("objects.0.color=red", "at objects.0.material.color."),
                              ("pipeline.shadow=true", "at shadow."),
                              ("objects.1.mesh.vertices=0,0,0", 'mean "positions"'),
                              ("camera.position=1,2,3", 'mean "eye"'),
                              ("outputs=mask.png", 'mean "object_id.png"')):
            self.refused("render", "a.obj", "--set", setting, saying=hint)

    def test_a_body_without_its_line_breaks_names_the_curl_option(self):
        service = Service(self)
        for body in (TRIANGLE_OBJ, b'{// a cube\n"objects": [{"shape": "cube"}]}'):
            answer = service.ask("/v1/render", body.replace(b"\n", b""))
            self.assertIn(b"--data-binary", answer.data)

    def test_a_file_that_was_only_cut_short_is_not_blamed_on_curl(self):
        service = Service(self)
        for body in (b"glTF\2\0\0\0\xff\0\0\0", b'{"asset": {"version": "2.0"}, "meshes": [',
                     b'<?xml version="1.0"?><COLLADA'):
            answer = service.ask("/v1/render", *form(("file", "part", body)))
            self.assertEqual(answer.status, 422)
            self.assertNotIn(b"curl", answer.data)
        self.assertNotIn("curl", self.rasterd("render", "-", input=b"v 0 0", status=2).stderr)
