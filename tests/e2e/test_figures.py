"""Sizes in pixels, colour maps and the shapes for figures."""
import hashlib

import numpy as np

from support import ProgramTest, files_in, isas, needs_gpu_worker, pixels

WIDTH, HEIGHT = 128, 96
SAMPLES = {"none": [(8, 8)], "msaa4": [(6, 2), (14, 6), (2, 10), (10, 14)],
           "ssaa4": [(4, 4), (12, 4), (4, 12), (12, 12)]}
# x and y are in pixels from the top left, and z is the depth.
FLAT = {"type": "look_at", "eye": [WIDTH / 2, HEIGHT / 2, 0], "target": [WIDTH / 2, HEIGHT / 2, 1],
        "up": [0, -1, 0], "height": HEIGHT, "near": 1, "far": 100}
# The centre of the picture is at 64, 48, and a unit at a depth of 1 is 50 pixels.
PINHOLE = {"type": "opencv", "K": [[50, 0, 63.5], [0, 50, 47.5], [0, 0, 1]], "near": 1, "far": 100}
# The start of the SHA-256 of np.round(255 * colormaps[name](range(256))[:, :3]), as bytes, from
# Matplotlib 3.6.3.
COLORMAPS = {
    "viridis": "18545f7c72a02f02",
    "plasma": "7463ac7565e75449",
    "magma": "f95197e8391d18e2",
    "inferno": "e24e8bd38b972989",
    "cividis": "40881f40490dc08a",
    "turbo": "c4ae9ddb8a7f1356",
    "coolwarm": "c80051e617dce52a",
    "gray": "72432263dbfe17ab",
}


def mesh(mode, positions, indices=None, colors=None, **keys):
    arrays = {"mode": mode, "positions": np.asarray(positions).tolist(), "indices": indices,
              "colors": colors}
    return {"mesh": arrays, **keys}


def polyline(positions, **keys):
    return mesh("lines", positions, [[i, i + 1] for i in range(len(positions) - 1)], **keys)


def strip(**keys):
    """Two triangles that fill the picture. Vertices 0 and 3 are on the left."""
    corners = [[0, 0, 5], [WIDTH, 0, 5], [WIDTH, HEIGHT, 5], [0, HEIGHT, 5]]
    return mesh("triangles", corners, [0, 1, 2, 0, 2, 3], **keys)


def distances(start, end, sample=(8, 8)):
    """From one sample of each pixel to a segment, and how far along it the nearest place is."""
    y, x = np.mgrid[:HEIGHT, :WIDTH]
    offsets = np.stack([x + sample[0] / 16, y + sample[1] / 16], -1) - start[:2]
    step = np.subtract(end[:2], start[:2])
    along = np.clip(offsets @ step / max(step @ step, 1e-30), 0, 1)
    return np.linalg.norm(offsets - along[..., None] * step, axis=-1), along


def cloud_ply(positions):
    header = (f"ply\nformat ascii 1.0\nelement vertex {len(positions)}\n"
              + "".join(f"property float {axis}\n" for axis in "xyz")
              + "".join(f"property uchar {name}\n" for name in ("red", "green", "blue")))
    return (header + "end_header\n"
            + "".join(f"{x} {y} {z} 255 0 0\n" for x, y, z in positions)).encode()


class FigureTest(ProgramTest):
    def scene(self, *objects, antialias="msaa4", **keys):
        pipeline = {"shading": "unlit", "antialias": antialias}
        return self.write("scene.json", {"size": [WIDTH, HEIGHT], "camera": FLAT,
                                         "pipeline": pipeline, "objects": objects} | keys)

    def render(self, *objects, outputs=("color.png",), **keys):
        self.rasterd("render", self.scene(*objects, outputs=outputs, **keys), "-o", "out")
        images = [np.load(self.folder / "out" / name) if name.endswith(".npy")
                  else pixels(self.read(f"out/{name}")) for name in outputs]
        return images if len(images) > 1 else images[0]

    def assert_covers(self, alpha, segments, width, antialias="msaa4"):
        """Each pixel has the share of its samples that lie within half the width of a segment."""
        nearest = np.min([[distances(*segment, sample)[0] for sample in SAMPLES[antialias]]
                          for segment in segments], 0)
        covered = np.round(alpha / 255 * len(nearest))
        self.assertTrue(covered.any())
        # Snapping moves an edge by less than this.
        for wrong in (covered < (nearest < width / 2 - 0.02).sum(0),
                      covered > (nearest < width / 2 + 0.02).sum(0)):
            self.assertEqual(np.argwhere(wrong).tolist(), [])

    def assert_refused(self, item, saying):
        self.refused("render", self.scene(item), "-o", "-", saying=saying)


class Sizes(FigureTest):
    def setUp(self):
        super().setUp()
        self.random = np.random.default_rng(16)

    def scatter(self, count, reach=12):
        return self.random.uniform([-reach, -reach, 2], [WIDTH + reach, HEIGHT + reach, 90],
                                   (count, 3))

    def test_points_are_discs_around_their_exact_places(self):
        for antialias in SAMPLES:
            for size, count in ((0.6, 80), (3, 80), (7.3, 40), (70, 2)):
                with self.subTest(antialias=antialias, size=size):
                    points = self.scatter(count)
                    color = self.render(mesh("points", points, point_size=size),
                                        antialias=antialias)
                    self.assert_covers(color[..., 3], zip(points, points), size, antialias)

    def test_the_depth_scale_holds_what_reaches_in_from_outside(self):
        near = mesh("points", [[0, 0, 2]])
        for far in (mesh("points", [[27, 0, 20]], point_size=20),
                    mesh("lines", [[27, -1, 20], [27, 1, 20]], line_width=20)):
            _, depth = self.render(near, far, camera=PINHOLE, outputs=["depth.png", "depth.npy"])
            self.assertAlmostEqual(depth.max(), 20, places=3)

    def test_polylines_cover_all_within_half_their_width(self):
        for antialias in SAMPLES:
            for width in (0.5, 2.7, 19):
                with self.subTest(antialias=antialias, width=width):
                    # Long segments, then some of about a pixel, then one of no length.
                    points = self.scatter(6, reach=40)
                    steps = self.random.uniform(-1.2, 1.2, (12, 3))
                    walk = np.cumsum(steps, 0) + [60, 40, 50]
                    points = np.vstack([points, walk, [[9, 9, 5]] * 2])
                    color = self.render(polyline(points, line_width=width), antialias=antialias)
                    self.assert_covers(color[..., 3], zip(points, points[1:]), width,
                                       antialias)

    def test_a_line_between_two_rows_of_centres_takes_one_in_either_direction(self):
        ends = [[10, 20, 5], [50, 20, 5], [80, 10, 5], [80, 50, 5]]
        for positions in (ends, ends[::-1]):
            alpha = self.render(mesh("lines", positions, line_width=1), antialias="none")[..., 3]
            self.assertEqual(np.flatnonzero(alpha[:, 30]).tolist(), [19])
            self.assertEqual(np.flatnonzero(alpha[30]).tolist(), [79])

    def test_what_lies_beside_the_picture_reaches_into_it(self):
        point = [-3, 40.2, 5]
        line = [[20, -4, 5], [1e7, -2, 5]]
        color = self.render(mesh("points", [point], point_size=12),
                            mesh("lines", line, line_width=12))
        self.assert_covers(color[..., 3], [(point, point), line], 12)

    def test_depth_and_colour_follow_a_line_and_stay_level_in_its_caps(self):
        ends = np.array([[-0.8, -0.5, 2], [3, 2, 8]])
        start, end = ends[:, :2] / ends[:, 2:] * 50 + [64, 48]
        line = mesh("lines", ends, colors=["#f00", "#00f"], line_width=15)
        depth, albedo = self.render(line, camera=PINHOLE, outputs=["depth.npy", "albedo.npy"])
        distance, along = distances(start, end)
        inside = distance < 7.4
        expected = 1 / ((1 - along) / 2 + along / 8)
        np.testing.assert_allclose(depth[inside], expected[inside], rtol=2e-3)
        np.testing.assert_allclose(albedo[inside, 2], (expected[inside] - 2) / 6, atol=2e-3)

    def test_the_near_plane_cuts_a_line_and_drops_a_point(self):
        line = mesh("lines", [[0.6, 0.2, -3], [0.6, 0.2, 5]], line_width=6)
        point = mesh("points", [[0, 0, 0.9], [0, 0, -2], [0, 0, 101]], point_size=30)
        color, depth = self.render(line, point, camera=PINHOLE, outputs=["color.png", "depth.npy"])
        self.assert_covers(color[..., 3], [([94, 58], [70, 50])], 6)
        np.testing.assert_allclose([depth[depth > 0].min(), depth.max()], [1, 5], rtol=1e-4)

    def test_the_depth_test_cuts_a_line_where_it_enters_a_surface(self):
        line = mesh("lines", [[10, 30, 3], [110, 30, 7]], line_width=8)
        points = mesh("points", [[20, 70, 6], [50, 70, 4]], point_size=8)
        objects, ids = self.render(line, points, strip(),
                                   outputs=["object_id.npy", "triangle_id.npy"])
        self.assertEqual(np.flatnonzero(objects[30] == 1).tolist(), list(range(6, 60)))
        self.assertEqual(np.flatnonzero(objects[70] == 2).tolist(), list(range(46, 54)))
        self.assertEqual([*np.unique(ids[objects == 1]), *np.unique(ids[objects == 2])], [1, 3])

    def test_a_blended_curve_is_blended_once(self):
        for count in (2, 9, 400):
            with self.subTest(count):
                turn = np.linspace(0, 1, count)
                points = np.stack([10 + 100 * np.sin(turn), 80 - 100 * (1 - np.cos(turn)),
                                   5 + turn], -1)
                line = polyline(points, line_width=9, material={"color": "#ff000080"})
                alpha = self.render(line, antialias="none")[..., 3]
                self.assert_covers(255 * (alpha > 0), zip(points, points[1:]), 9, "none")
                self.assertEqual(np.unique(alpha).tolist(), [0, 128])

    def test_models_take_both_sizes(self):
        self.write("a.obj", b"v 10 10 5\nv 60 30.5 5\nv 20 70 5\nl 1 2 3\n")
        self.write("a.ply", cloud_ply([(100, 20, 5), (90.5, 60, 5)]))
        color = self.render({"model": "a.obj", "line_width": 5, "point_size": 1},
                            {"model": "a.ply", "line_width": 1, "point_size": 5})
        self.assert_covers(color[..., 3], [([10, 10], [60, 30.5]), ([60, 30.5], [20, 70]),
                                           ([100, 20],) * 2, ([90.5, 60],) * 2], 5)

    def test_stages_and_explain_see_whole_lines_and_points(self):
        objects = (mesh("lines", [[20.5, 20.5, 5], [60.5, 20.5, 7]], line_width=10),
                   mesh("points", [[90.25, 60.5, 4]], point_size=10))
        ids, clip, overdraw, wireframe = self.render(*objects, outputs=[
            "triangle_id.npy", "clip.npy", "overdraw.npy", "wireframe.npy"])
        np.testing.assert_array_equal(clip, ids > 0)
        np.testing.assert_array_equal(overdraw, ids > 0)
        self.assertEqual(np.argwhere(wireframe).tolist(),
                         [[20, x] for x in range(20, 61)] + [[60, 90]])
        for pixel, shape, corners, depth in (((63, 18), "line", [[20.5, 20.5], [60.5, 20.5]], 7),
                                             ((87, 58), "point", [[90.25, 60.5]], 4)):
            (seen,) = self.json("explain", self.scene(*objects), *pixel)["triangles"]
            self.assertEqual([seen[key] for key in ("outcome", "shape", "corners", "cut", "depth")],
                             ["visible", shape, corners, False, depth])

    def test_occlusion_has_the_size_that_the_picture_has(self):
        """Its grid is half as fine, where the same size would make the ring twice as large."""
        def picture(*objects):
            camera = {"type": "look_at", "eye": [0, 0, 5], "height": 400}
            wall = {"shape": "plane", "scale": 500, "rotation": [90, 0, 0],
                    "translation": [0, 0, -8]}
            return self.render(wall, *objects, size=400, camera=camera, pipeline={})[200, :, 0]
        darker = picture().astype(int) - picture(mesh("points", [[0, 0, 0]], point_size=80))
        self.assertGreater(darker[244], 5)
        self.assertGreater(darker[244], darker[284] + 5)

    def test_every_cpu_and_thread_count_gives_the_same_bytes(self):
        scene = self.scene(
            polyline(self.scatter(3000, 300), line_width=1.3, scalars=list(range(3000))),
            polyline(self.scatter(40), line_width=6, material={"color": "#08f8"}),
            mesh("points", self.scatter(3000), point_size=2.5),
            outputs=["color.png", "depth.npy", "zbuffer.npy", "triangle_id.npy"])
        results = []
        for threads, isa in enumerate(isas(), 1):
            self.rasterd("render", scene, "-o", "out", "--isa", isa, "--threads", threads)
            results.append({name: data for name, data in files_in(self.folder / "out").items()
                            if name != "manifest.json"})
        self.assertTrue(all(result == results[0] for result in results))

    def test_sizes_have_limits(self):
        for key in ("point_size", "line_width"):
            for size in (0, 257):
                self.assert_refused({"shape": "grid", key: size}, f"/objects/0/{key} must be")


class Scalars(FigureTest):
    def test_each_map_shows_all_of_matplotlibs_colours_between_two_vertices(self):
        camera = FLAT | {"height": HEIGHT / 8}
        for name, digest in COLORMAPS.items():
            with self.subTest(name):
                item = strip(scalars=[-3, 7, 7, -3], colormap=None if name == "viridis" else name)
                row = self.render(item, size=[256, 24], camera=camera)[5, :, :3]
                self.assertEqual(hashlib.sha256(row.tobytes()).hexdigest()[:16], digest)

    def test_values_are_interpolated_before_the_range_cuts_them(self):
        row = self.render(strip(scalars=[0, 128, 128, 0], range=[32.125, 96.125],
                                colormap="gray"))[9, :, 0]
        np.testing.assert_array_equal(row, np.clip(4 * (np.arange(WIDTH) - 32) + 1, 0, 255))

    def test_they_stay_with_their_vertices_when_normals_are_made(self):
        fold = [[0, 0, 50], [64, 0, 5], [128, 0, 50], [128, 96, 50], [64, 96, 5], [0, 96, 50]]
        for normals in ("auto", "flat", "smooth"):
            item = mesh("triangles", fold, [4, 3, 2, 4, 2, 1, 5, 4, 1, 5, 1, 0], normals=normals,
                        scalars=[0, 1, 2, 2, 1, 0], colormap="gray")
            np.testing.assert_allclose(self.render(item)[9, :, 0], np.arange(1, 256, 2), atol=1)

    def test_a_cloud_takes_them_in_its_files_order_in_place_of_its_colours(self):
        self.write("a.ply", cloud_ply([(90, 20, 5), (10, 20, 5), (50, 20, 5)]))
        cloud = {"model": "a.ply", "point_size": 6, "colormap": "gray"}
        for scalars, greys in (([1e308, -1e308, 5e305], [255, 0, 128]), ([4, 4, 4], [0, 0, 0])):
            color = self.render(cloud | {"scalars": scalars})
            self.assertEqual(color[20, [90, 10, 50]].tolist(), [[g, g, g, 255] for g in greys])

    def test_the_materials_colour_multiplies_them(self):
        color = self.render(strip(scalars=[1] * 4, range=[0, 1], material={"color": "#ff00ff80"}))
        np.testing.assert_allclose(color[9, 9], [253, 0, 37, 128], atol=1)

    @needs_gpu_worker
    def test_a_gpu_draws_the_map_too_and_says_what_it_leaves_out(self):
        scene = self.scene(strip(scalars=[0, 128, 128, 0], range=[32.125, 96.125]),
                           mesh("points", [[9, 9, 2]], point_size=9),
                           outputs=["color.png", "gpu.png"])
        result = self.rasterd("render", scene, "-o", "out")
        self.assertIn("lines and points", result.stderr)
        np.testing.assert_allclose(pixels(self.read("out/gpu.png")),
                                   pixels(self.read("out/color.png")), atol=1)

    def test_what_does_not_fit_is_refused_at_its_place(self):
        self.write("a.ply", cloud_ply([(0, 0, 0), (1, 1, 1)]))
        self.write("a.obj", b"v 0 0 0\nv 1 0 0\nv 0 1 0\nf 3 1 2\n")
        four = [1, 2, 3, 4]
        for item, saying in (
                (strip(scalars=[1, 2]), "scalars has 2 entries, and needs one for each of the 4"),
                (strip(scalars=[]), "scalars has 0 entries"),
                (strip(scalars=3), "scalars must be a list"),
                (strip(scalars=[1, 2, "3", 4]), "scalars/2 must be"),
                (strip(scalars=four, range=[2, 2]), "range must be [low, high]"),
                (strip(scalars=four, colormap="jet"), "colormap must be"),
                (strip(scalars=four, colors=["red"] * 4), "scalars cannot stand beside the mesh's"),
                (strip(scalars=four, material={"texture": "checker"}), "scalars cannot stand"),
                (strip(range=[0, 1]), "scalars is missing"),
                ({"shape": "cube", "scalars": four}, 'scalars cannot stand beside "shape"'),
                ({"model": "a.ply", "scalars": four}, "scalars has 4 entries"),
                ({"model": "a.obj", "scalars": [1, 2, 3]}, "scalars needs a model that is one")):
            with self.subTest(saying):
                self.assert_refused(item, "/objects/0/" + saying)


class Shapes(FigureTest):
    def test_axes_are_red_green_and_blue_unless_they_are_given_a_colour(self):
        axes = {"shape": "axes", "scale": 40, "translation": [20, 20, 10]}
        color = self.render(axes)
        self.assertEqual([color[y, x, :3].argmax() for x, y in ((55, 20), (20, 55))], [0, 1])
        turned = self.render(axes | {"rotation": [0, 90, 0], "translation": [20, 20, 60]})
        self.assertEqual(turned[20, 55, :3].argmax(), 2)
        color = self.render(axes | {"material": {"color": "#0ff"}}, antialias="none")
        self.assertEqual(np.unique(color[color[..., 3] > 0], axis=0).tolist(), [[0, 255, 255, 255]])

    def test_a_grid_has_its_width_and_its_exact_colour_under_any_light(self):
        grid = {"shape": "grid", "scale": 80, "rotation": [90, 0, 0],
                "translation": [50.25, 45.25, 5], "material": {"color": "#369"}}
        lines = [line for at in np.arange(11) * 8 for line in (
            ([10.25 + at, 5.25], [10.25 + at, 85.25]), ([10.25, 5.25 + at], [90.25, 5.25 + at]))]
        self.assert_covers(self.render(grid)[..., 3], lines, 1)
        color = self.render(grid | {"line_width": 3}, pipeline={})
        self.assert_covers(color[..., 3], lines, 3)
        self.assertEqual(color[45, 50].tolist(), [0x33, 0x66, 0x99, 255])
