"""Lens distortion, against OpenCV."""
import base64
import struct

import cv2
import numpy as np

from support import ProgramTest, files_in, isas, pixels, png

SIZE = (320, 240)
K = [[300, 0, 159.5], [0, 300, 119.5], [0, 0, 1]]
BARREL = [-0.3, 0.1, 0, 0]
# Close to an equidistant fisheye.
FISHEYE = [0.27, 0.0044, 0, 0, 0, 0.586, 0.034, 0.00008]
LENSES = {
    "barrel": (K, BARREL),
    "pincushion": (K, [0.6, 0.3, 0, 0, 0.1]),
    "tangential": (K, [0, 0, 0.04, -0.03]),
    "rational": (K, [2.1, -0.4, 0.002, -0.001, 0.02, 2.5, 0.3, -0.1]),
    "off centre": ([[340, 0, 101.25], [0, 270, 150.75], [0, 0, 1]], [-0.2, 0.05, 0.01, 0.02, 0.01]),
    "mirrored": ([[-300, 0, 159.5], [0, 300, 119.5], [0, 0, 1]], [-0.2, 0.05, 0.01, 0.02]),
    "fisheye": ([[150, 0, 159.5], [0, 150, 119.5], [0, 0, 1]], FISHEYE),
}
FOLDING = [-0.5, 0, 0, 0]
SURFACES = ["depth.npy", "normal.npy", "object_id.npy", "triangle_id.npy", "zbuffer.npy", "uv.npy",
            "barycentric.npy", "albedo.npy", "overdraw.npy"]


def camera(distortion, k=K, **keys):
    return {"type": "opencv", "K": k, "distortion": distortion, **keys}


def project(points, k, distortion):
    none = np.zeros(3)
    return cv2.projectPoints(np.asarray(points, float), none, none, np.array(k, float),
                             np.array(distortion, float))[0].reshape(-1, 2)


def quad(corners, color="white", **keys):
    return {"mesh": {"positions": np.asarray(corners).tolist(), "indices": [0, 1, 2, 0, 2, 3],
                     **keys}, "material": {"color": color}}


def square(centre, radius, color="white"):
    return quad(centre + radius * np.array([[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]]), color)


def wall_depth(x):
    return 2 + 0.02 * x


def wall():
    """It fills any view, and its uv says which of its points a pixel shows."""
    corners = [[-40, -40], [40, -40], [40, 40], [-40, 40]]
    return quad([[x, y, wall_depth(x)] for x, y in corners], uvs=corners)


def glass_gltf():
    corners = struct.pack("<9f", -1, -0.4, 0.7, 1, -0.4, 0.7, 0, 0.5, 0.5)
    return {
        "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}],
        "materials": [{"pbrMetallicRoughness": {"metallicFactor": 0, "roughnessFactor": 0.3},
                       "extensions": {"KHR_materials_transmission": {"transmissionFactor": 1}}}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "buffers": [{"byteLength": 36, "uri": "data:application/octet-stream;base64,"
                     + base64.b64encode(corners).decode()}]}


def still_life(distortion, zoom=1, **keys):
    """Has creases, glass and a shadow, all of which depend on the extent of the picture."""
    k = [[300 * zoom, 0, 160 * zoom - 0.5], [0, 300 * zoom, 120 * zoom - 0.5], [0, 0, 1]]
    return {"size": [side * zoom for side in SIZE], "shadow": True, "background": "#d0d8e0",
            "camera": camera(distortion, k, R=[-2.7, 0, 0], t=[0, 0, 2.6]),
            "objects": [{"shape": "cube", "rotation": [0, 30, 0], "translation": [-0.5, 0, 0]},
                        {"shape": "sphere", "translation": [0.4, 0, 0],
                         "material": {"color": "#e08030"}},
                        {"model": "glass.gltf"}], **keys}


class LensTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.write("glass.gltf", glass_gltf())

    def render(self, scene, *outputs):
        """The outputs as arrays. The manifest is left in `self.manifest`."""
        self.write("scene.json", {"size": SIZE, "outputs": outputs} | scene)
        self.manifest = self.json("render", "scene.json", "-o", "out")
        return [np.load(self.folder / "out" / name) if name.endswith(".npy")
                else pixels(self.read(f"out/{name}")) for name in outputs]


class Places(LensTest):
    def assert_lands_as_in_opencv(self, k, distortion, size=SIZE):
        """Returns which pixels show anything."""
        scene = {"size": size, "camera": camera(distortion, k), "objects": [wall()]}
        uv, depth = self.render(scene, "uv.npy", "depth.npy")
        seen = depth > 0
        np.testing.assert_allclose(depth[seen], wall_depth(uv[seen][:, 0]), rtol=1e-4)
        landed = project(np.column_stack([uv[seen], depth[seen]]), k, distortion)
        self.assertLess(np.hypot(*(landed - np.argwhere(seen)[:, ::-1]).T).max(), 0.25)
        return seen

    def test_each_pixel_shows_a_point_that_opencv_puts_within_a_quarter_pixel(self):
        for name, (k, distortion) in LENSES.items():
            with self.subTest(name):
                self.assertTrue(self.assert_lands_as_in_opencv(k, distortion).all())

    def test_a_picture_of_many_blocks_and_one_of_few_pixels(self):
        for width, height in [(1101, 703), (16384, 3), (3, 9000), (1, 1), (17, 5)]:
            with self.subTest(width=width, height=height):
                focal = max(width, height, 20) * 0.8
                k = [[focal, 0, width / 2], [0, focal, height / 2], [0, 0, 1]]
                self.assertTrue(self.assert_lands_as_in_opencv(k, BARREL, [width, height]).all())

    def test_a_model_that_folds_back_ends_at_the_fold(self):
        seen = self.assert_lands_as_in_opencv(K, FOLDING)
        y, x = np.indices(seen.shape)
        past_fold = np.hypot(x - 159.5, y - 119.5) - 300 * (2 / 3) ** 1.5
        self.assertTrue(seen[past_fold < -0.25].all())
        self.assertFalse(seen[past_fold > 0].any())
        for antialias in ("msaa4", "none"):
            color, = self.render({"camera": camera(FOLDING), "objects": [wall()],
                                  "background": "red",
                                  "pipeline": {"shading": "unlit", "antialias": antialias}},
                                 "color.png")
            np.testing.assert_array_equal(color, np.where(seen[..., None], 255, [255, 0, 0, 255]))

    def test_a_round_fisheye_picture_ends_85_degrees_from_the_axis(self):
        k = [[75, 0, 159.5], [0, 75, 119.5], [0, 0, 1]]
        seen = self.assert_lands_as_in_opencv(k, FISHEYE)
        rim = project([[np.tan(np.radians(85)), 0, 1]], k, FISHEYE)[0, 0] - 159.5
        self.assertAlmostEqual(np.sqrt(seen.sum() / np.pi), rim, delta=0.5)

    def test_skew_comes_after_the_distortion(self):
        skewed = [[300, 40, 159.5], [0, 300, 119.5], [0, 0, 1]]
        uv, depth = self.render({"camera": camera(BARREL, skewed), "objects": [wall()]},
                                "uv.npy", "depth.npy")
        landed = project(np.dstack([uv, depth]).reshape(-1, 3), K, BARREL)
        landed[:, 0] += 40 * (landed[:, 1] - 119.5) / 300
        self.assertLess(np.hypot(*(landed - np.argwhere(depth > 0)[:, ::-1]).T).max(), 0.25)

    def test_the_colour_of_small_marks_is_centred_where_opencv_puts_them(self):
        centres = np.array([[x, y, 1] for x in np.linspace(-0.25, 0.4, 5)
                            for y in np.linspace(-0.31, 0.29, 4)])
        for name, (k, distortion) in LENSES.items():
            with self.subTest(name):
                color, = self.render({"camera": camera(distortion, k),
                                      "objects": [square(centre, 0.01) for centre in centres]},
                                     "color.png")
                for x, y in project(centres, k, distortion):
                    left, top = round(x) - 7, round(y) - 7
                    moments = cv2.moments(color[top:top + 15, left:left + 15, 3].astype(float))
                    self.assertLess(np.hypot(left + moments["m10"] / moments["m00"] - x,
                                             top + moments["m01"] / moments["m00"] - y), 0.15)


class Edges(LensTest):
    CARDS = [square([-0.1, 0, 1], 0.3, "red"), square([0.6, 0.2, 3], 1, "blue")]

    def test_no_value_is_mixed_across_an_edge(self):
        ids, depth, normal, triangles = self.render(
            {"camera": camera(BARREL), "objects": self.CARDS},
            "object_id.npy", "depth.npy", "normal.npy", "triangle_id.npy")
        self.assertEqual(set(ids.flat), {0, 1, 2})
        np.testing.assert_allclose(depth, np.array([0, 1, 3])[ids], rtol=1e-5)
        np.testing.assert_allclose(normal, (ids > 0)[..., None] * [0, 0, -1], atol=1e-5)
        np.testing.assert_array_equal((triangles + 1) // 2, ids)

    def test_without_antialiasing_the_colour_lines_up_with_the_ids(self):
        scene = still_life(BARREL, 3, pipeline={"antialias": "none"}, shadow=False,
                           background="transparent")
        del scene["objects"][2]
        color, ids = self.render(scene, "color.png", "object_id.npy")
        np.testing.assert_array_equal(color[..., 3], np.where(ids > 0, 255, 0))
        np.testing.assert_array_equal(color[..., 0] > 1.2 * color[..., 2], ids == 2)

    def test_edges_are_blended_in_linear_light_and_get_no_fringe(self):
        scene = {"camera": camera(BARREL), "pipeline": {"shading": "unlit"},
                 "objects": [square([0, 0, 1], 0.3)]}
        clear, = self.render(scene, "color.png")
        on_black, = self.render(scene | {"background": "black"}, "color.png")
        alpha = clear[..., 3]
        self.assertGreater(len(np.unique(alpha)), 30)
        self.assertTrue((clear[alpha > 0][:, :3] == 255).all())
        self.assertFalse(clear[alpha == 0].any())
        code = on_black[..., 0] / 255
        linear = np.where(code < 0.04045, code / 12.92, ((code + 0.055) / 1.055) ** 2.4)
        np.testing.assert_allclose(linear, alpha / 255, atol=0.01)


class Pictures(LensTest):
    def test_a_faint_lens_keeps_the_look_and_shows_no_seam_between_its_blocks(self):
        plain, = self.render(still_life(None, 4), "color.png")
        bent, = self.render(still_life([1e-6, 0, 0, 0], 4), "color.png")
        self.assertFalse(np.array_equal(plain, bent))
        gap = cv2.blur(plain.astype(float) - bent, (9, 9))
        self.assertLess(np.abs(gap).max(), 5)

    def test_a_cloud_is_as_dense_as_without_it(self):
        y, x = np.mgrid[-27:28, -48:49] / 50
        self.write("a.off", f"OFF\n{x.size} 0 0\n".encode()
                   + b"".join(b"%f %f 1\n" % point for point in zip(x.flat, y.flat)))
        k = [[900, 0, 959.5], [0, 900, 539.5], [0, 0, 1]]
        shares = [(self.render({"size": [1920, 1080], "camera": camera(distortion, k),
                                "objects": [{"model": "a.off"}]}, "depth.npy")[0] > 0).mean()
                  for distortion in (None, [1e-6, 0, 0, 0])]
        self.assertGreater(shares[0], 0.8)
        self.assertAlmostEqual(*shares, delta=0.02)

    def test_a_photo_is_not_bent_behind_glass_either(self):
        ramp = np.zeros((240, 320, 3), np.uint8)
        ramp[..., 0], ramp[..., 1] = np.arange(320) * 0.75, np.arange(240)[:, None]
        self.write("photo.png", png(ramp))
        pane = glass_gltf()
        pane["materials"][0]["pbrMetallicRoughness"]["roughnessFactor"] = 0
        pane["materials"][0]["extensions"]["KHR_materials_specular"] = {"specularFactor": 0}
        self.write("pane.gltf", pane)
        color, depth = self.render(
            {"camera": camera(BARREL), "background": {"image": "photo.png"}, "tone_map": "none",
             "objects": [{"model": "pane.gltf", "rotation": [0, 180, 0],
                          "translation": [0.5, 0.3, 2]}]}, "color.png", "depth.npy")
        self.assertGreater((depth > 0).mean(), 0.2)
        self.assertLess(np.abs(color[..., :3].astype(int) - ramp)[depth > 0].max(), 4)

    def test_what_lies_just_outside_the_picture_is_nothing_in_view(self):
        self.write("photo.png", png((9, 99, 199)))
        lens = camera([-0.2, 0.05, 0, 0], [[500, 0, 319.5], [0, 500, 239.5], [0, 0, 1]])

        def warnings(x, output, color="white", **keys):
            ball = {"shape": "sphere", "scale": 50, "translation": [x, 0, 1000],
                    "material": {"color": color}}
            self.write("scene.json", {"size": [640, 480], "camera": lens, "objects": [ball],
                                      "outputs": [output], **keys})
            return [each["message"] for each in
                    self.json("render", "scene.json", "-o", "out")["warnings"]]

        white_on_white = {"background": "white", "pipeline": {"shading": "unlit"}}
        for output, keys in [
                *((name, {}) for name in ("color.png", "depth.npy", "labels.json", "uv.npy")),
                *(("color.png", {"background": background})
                  for background in ("environment", "#4080c040", {"image": "photo.png"})),
                ("color.png", white_on_white), ("color.png", {"shadow": True}),
                ("color.png", {"pipeline": {"antialias": "none"}}),
                ("color.png", {"background": "environment", "color": [1, 0, 0, 0.3]})]:
            with self.subTest(output=output, keys=keys):
                self.assertRegex("".join(warnings(760, output, **keys)), "^Nothing.*outside")
                self.assertEqual(warnings(720, output, **keys), [])

    def test_zeros_are_no_lens(self):
        outputs = ["color.png", "wireframe.png", *SURFACES]
        self.render(still_life(None), *outputs)
        plain = self.manifest["outputs"]
        self.render(still_life([0, 0, -0.0, 0, 0]), *outputs)
        self.assertEqual(self.manifest["outputs"], plain)
        self.assertNotIn("lens", self.manifest["stats"]["ms"])

    def test_no_output_changes_another(self):
        for antialias in ("msaa4", "none"):
            scene = still_life(BARREL, pipeline={"antialias": antialias})
            together = self.render(scene, "color.png", *SURFACES)
            for name, expected in zip(["color.png", "depth.npy"], together):
                np.testing.assert_array_equal(self.render(scene, name)[0], expected)

    def test_the_same_bytes_on_each_instruction_set_and_thread_count(self):
        self.write("scene.json", still_life([-0.5, 0, 0.01, 0.02], size=[317, 239],
                                            outputs=["color.png", *SURFACES]))
        digests = [self.json("render", "scene.json", "-o", "out", "--isa", isa,
                             "--threads", threads)["outputs"]
                   for isa in isas() for threads in (1, 5)]
        self.assertEqual(digests, digests[:1] * len(digests))

    def test_views_with_other_lenses_and_sizes_do_not_disturb_each_other(self):
        views = [{"camera": still_life(distortion)["camera"], "size": size} for distortion, size in
                 [(BARREL, SIZE), ([0.2, 0, 0, 0], SIZE), (None, SIZE), (BARREL, [200, 150]),
                  (BARREL, SIZE)]]
        outputs = ["color.png", "depth.npy"]
        self.write("views.json", still_life(None, camera=None, views=views, outputs=outputs))
        self.rasterd("render", "views.json", "-o", "views")
        together = files_in(self.folder / "views")
        for index, view in enumerate(views):
            self.render(still_life(None) | view, *outputs)
            for name in outputs:
                self.assertEqual(together[f"{index:03}/{name}"], self.read(f"out/{name}"))

    def test_the_dither_keeps_to_the_pixels_of_the_picture(self):
        scene = {"camera": camera(BARREL), "objects": [square([0, 0, 1], 9, "#818181")],
                 "pipeline": {"shading": "unlit", "dither": True}}
        bent, = self.render(scene, "color.png")
        plain, = self.render(scene | {"camera": camera(None)}, "color.png")
        self.assertGreater(len(np.unique(plain[..., 0])), 1)
        np.testing.assert_array_equal(bent, plain)

    def test_the_depth_scale_holds_what_only_the_lens_brings_into_view(self):
        objects = [square([0, 0, 1], 0.1), square([57, 0, 100], 2)]
        depth, _ = self.render({"camera": camera(BARREL), "objects": objects},
                               "depth.npy", "depth.png")
        self.assertAlmostEqual(depth.max(), 100, places=2)
        self.assertAlmostEqual(self.manifest["depth_scale"], 0.0016)

    def test_each_triangle_is_counted_once(self):
        self.render(still_life(BARREL, 3), "color.png", "depth.npy")
        stats = self.manifest["stats"]
        fates = ["non_finite", "outside_view", "faced_away", "covered_no_sample", "kept"]
        self.assertEqual(sum(stats[fate] for fate in fates), stats["triangles"])
        self.assertEqual(stats["outside_view"], 0)
        self.assertEqual(list(stats["ms"]),
                         ["load", "effects", "geometry", "tiles", "lens", "encode"])


class Keys(LensTest):
    def scene(self, distortion, **keys):
        return {"size": SIZE, "camera": camera(distortion), "objects": Edges.CARDS} | keys

    def assert_refused(self, scene, pointer, saying, *words):
        self.write("scene.json", scene)
        error = self.json(*words or ("render", "scene.json", "-o", "out"), status=2)
        self.assertEqual(error["pointer"], pointer)
        self.assertIn(saying, error["detail"])

    def test_each_shape_that_opencv_returns_is_read_and_the_manifest_repeats_it(self):
        five = [*BARREL, 0]
        expected, = self.render(self.scene(BARREL), "color.png")
        for given in (five, [five], [[value] for value in five], [five + [0] * 9]):
            with self.subTest(given):
                np.testing.assert_array_equal(self.render(self.scene(given), "color.png")[0],
                                              expected)
                self.assertEqual(self.manifest["camera"]["distortion"], np.ravel(given).tolist())
        again, = self.render(self.scene(None, camera=self.manifest["camera"]), "color.png")
        np.testing.assert_array_equal(again, expected)

    def test_a_list_of_another_kind_is_refused(self):
        for given, place, saying in [
                (0.1, "", "4, 5 or 8"), ([], "", "4, 5 or 8"), ([0.1, 0, 0], "", "4, 5 or 8"),
                ([[0.1, 0]], "/0", "4, 5 or 8"), ([0] * 15, "", "4, 5 or 8"),
                ([0, "a", 0, 0], "/1", "a number"), ([0] * 5 + [0.1], "/5", "rational"),
                ([[0] * 9 + [0.1, 0, 0]], "/0/9", "thin prism")]:
            with self.subTest(given):
                self.assert_refused(self.scene(given), "/camera/distortion" + place, saying)

    def test_a_lens_that_makes_no_sense_is_refused(self):
        for given in ([-40, 0, 0, 0], [0, 0, 30, 30], [1e308, -1e308, 0, 0, 1e308]):
            with self.subTest(given):
                self.assert_refused(self.scene(given), "/camera/distortion", "folds")

    def test_what_shows_the_rasterizers_own_pixels_is_refused(self):
        for output in ["vertices.png", "clip.npy", "cull.png", "wireframe.png", "bins.npy",
                       "blocks.png", "mip.npy", "stages.png"]:
            with self.subTest(output):
                self.assert_refused(self.scene(BARREL, outputs=["color.png", output]),
                                    "/camera/distortion", output)
        self.assert_refused(self.scene(BARREL, pipeline={"wireframe": True}), "/camera/distortion",
                            "pipeline.wireframe")
        bent = {"name": "bent", "camera": camera(BARREL)}
        views = self.scene(None, camera=None, views=[{}, bent])
        self.assert_refused(views, "/views/1/camera/distortion", "explain",
                            "explain", "scene.json", 1, 1, "--view", "bent")
        self.assertIn("color", self.json("explain", "scene.json", 1, 1))
