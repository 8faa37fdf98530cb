"""Each pixel's `position` lies on the face of the file that its `face_id` names."""
import base64
import io
import struct
import zipfile

import numpy as np

from support import ProgramTest

SIDE = 160
CELLS = 8  # along a side of the sheet that the faces lie on
FOCAL = 300
EYE = np.array([0.3, -0.2, -17])
# Turns, stretches and mirrors the sheet, and moves it a little.
POSE = np.array([[0.8, 0.3, 0, 0.2], [0.3, -0.9, 0.1, -0.1], [0.2, 0.1, 1.5, 0.4], [0, 0, 0, 1]])
MIXED = [3, 4, 4, 2, 3, 3, 5, 8, 1, 4, 3, 6] * 4


def polygons(sizes, seed=1):
    """Regular polygons of these many corners, each tilted in a random cell of its own."""
    random = np.random.default_rng(seed)
    faces = []
    for size, cell in zip(sizes, random.permutation(CELLS * CELLS)):
        angles = random.uniform(0, 7) + np.arange(size) * 2 * np.pi / max(size, 1)
        flat = 0.3 * np.stack([np.cos(angles), np.sin(angles)], -1)
        centre = (np.array(divmod(cell, CELLS)) - (CELLS - 1) / 2) * 0.75
        faces.append(np.column_stack([flat + centre, flat @ random.uniform(-0.5, 0.5, 2)]))
    return faces


def indexed(faces):
    """The vertices, last first so that their order tells nothing, and each face's indices."""
    vertices = np.concatenate(faces)[::-1]
    ends = np.cumsum([len(face) for face in faces])
    return vertices, [len(vertices) - 1 - np.arange(end - len(face), end)
                      for face, end in zip(faces, ends)]


def words(values, between=" "):
    return between.join(map(str, np.ravel(values).tolist()))


def lines(rows, before=""):
    return "".join(f"{before}{words(row)}\n" for row in rows)


def counted(indices):
    return lines([len(face), *face] for face in indices)


def distances(points, face):
    """From each point to a vertex, a segment or the walls around a convex polygon."""
    if len(face) == 1:
        return np.linalg.norm(points - face[0], axis=1)
    edges = np.roll(face, -1, 0) - face
    if len(face) == 2:
        along = np.clip((points - face[0]) @ edges[0] / (edges[0] @ edges[0]), 0, 1)
        return np.linalg.norm(points - face[0] - along[:, None] * edges[0], axis=1)
    normal = np.cross(edges[0], edges[1])
    walls = np.array([normal, -normal, *np.cross(edges, normal)])
    walls = walls / np.linalg.norm(walls, axis=1)[:, None]
    on_walls = np.array([face[0], face[0], *face])
    return np.einsum("pwk,wk->pw", points[:, None] - on_walls, walls).max(1)


def with_at_least(corners, faces):
    return {number for number, face in enumerate(faces, 1) if len(face) >= corners}


class Correspondences(ProgramTest):
    def draw(self, objects, **keys):
        centre = (SIDE - 1) / 2
        camera = {"type": "opencv", "K": [[FOCAL, 0, centre], [0, FOCAL, centre], [0, 0, 1]],
                  "t": (-EYE).tolist()}
        self.write("scene.json", {"size": SIDE, "camera": camera, "objects": objects,
                                  "pipeline": {"cull": "none"}, **keys,
                                  "outputs": ["face_id.npy", "position.npy", "object_id.npy"]})
        self.rasterd("render", "scene.json", "-o", "out")
        ids, positions, objects = (np.load(self.folder / f"out/{name}.npy")
                                   for name in ("face_id", "position", "object_id"))
        self.assertEqual((ids.dtype, ids.shape), (np.uint32, (SIDE, SIDE)))
        self.assertEqual((positions.dtype, positions.shape), (np.float32, (SIDE, SIDE, 3)))
        np.testing.assert_array_equal(ids > 0, objects > 0)
        self.assertFalse(positions[ids == 0].view(np.uint32).any())
        return ids, positions.astype(float), objects

    def assert_on_faces(self, ids, positions, faces, shown, tolerance=1e-5):
        self.assertEqual(set(np.unique(ids).tolist()) - {0}, set(shown))
        for number in shown:
            self.assertLess(distances(positions[ids == number], faces[number - 1]).max(), tolerance,
                            f"face {number}")

    def assert_in_their_pixels(self, seen, positions, pose, pixels=0.01):
        in_camera = positions[seen] @ pose[:3, :3].T + pose[:3, 3] - EYE
        landed = FOCAL * in_camera[:, :2] / in_camera[:, 2:] + (SIDE - 1) / 2
        np.testing.assert_allclose(landed, np.argwhere(seen)[:, ::-1], rtol=0, atol=pixels)

    def check(self, source, faces, shown=None, pixels=0.01, **keys):
        """`source` is a model's name, or an object. By default, all of its polygons must show."""
        source = {"model": source} if isinstance(source, str) else source
        ids, positions, _ = self.draw([{**source, "matrix": POSE.tolist()}], **keys)
        self.assert_on_faces(ids, positions, faces, shown or with_at_least(3, faces))
        self.assert_in_their_pixels(ids > 0, positions, POSE, pixels)

    def check_thin(self, source, faces, shown=None):
        """For lines and points, which do not pass through the centres of their pixels."""
        self.check(source, faces, shown or with_at_least(1, faces), pixels=3)


def inline(faces, mode="triangles"):
    vertices, indices = indexed(faces)
    return {"mesh": {"positions": vertices.tolist(), "indices": np.ravel(indices).tolist(),
                     "mode": mode}}


def obj(faces, keyword="f"):
    vertices, indices = indexed(faces)
    return (lines(vertices, "v ") + lines((face + 1 for face in indices), keyword + " ")).encode()


class Positions(Correspondences):
    def test_each_object_has_its_own_coordinates_and_numbers(self):
        faces = polygons([3] * 9)
        self.write("a.obj", obj(faces))
        poses = [np.diag([0.4, 0.4, 2, 1]), np.diag([-0.45, 0.3, 1, 1])]
        poses[0][:3, 3], poses[1][:3, 3] = (-2, 1, 0), (2, 0, 3)
        ids, positions, objects = self.draw([{"model": "a.obj", "matrix": poses[0].tolist()},
                                             {**inline(faces), "matrix": poses[1].tolist()}])
        for number, pose in enumerate(poses, 1):
            self.assert_on_faces(ids * (objects == number), positions, faces, range(1, 10))
            self.assert_in_their_pixels(objects == number, positions, pose)

    def test_affine_texturing_does_not_move_them(self):
        faces = [np.array([[-3, -3, -4], [3, -2, 5], [0, 3, 0]])]
        self.check(inline(faces), faces, pipeline={"perspective_correct": False, "cull": "none"})

    def test_a_floor_that_is_cut_behind_the_camera_is_exactly_level(self):
        floor = np.array([[-90, 1.5, -90], [90, 1.5, -90], [0, 1.5, 90]])
        ids, positions, _ = self.draw([inline([floor])])
        self.assertGreater((ids == 1).sum(), SIDE * SIDE / 3)
        np.testing.assert_array_equal(positions[ids == 1][:, 1], 1.5)
        self.assert_in_their_pixels(ids == 1, positions, np.eye(4), pixels=0.02)

    def test_map_coordinates_are_rounded_only_once(self):
        origin = np.array([30000.3, -70000.7, 250])
        faces = polygons([3, 4] * 8)
        self.write("near.obj", obj(faces))
        self.write("far.obj", obj([face + origin for face in faces]))
        near_ids, near, _ = self.draw([{"model": "near.obj"}])
        far_ids, far, _ = self.draw([{"model": "far.obj", "translation": (-origin).tolist()}])
        both = (near_ids > 0) & (near_ids == far_ids)
        self.assertGreater(both.sum(), 0.99 * (near_ids > 0).sum())
        half_step = np.spacing(np.abs(origin).astype(np.float32)) / 2
        self.assertTrue((np.abs(far - origin - near)[both] < half_step + 3e-4).all())

    def test_a_flattened_object_has_faces_but_no_positions(self):
        ids, positions, _ = self.draw([{**inline(polygons([3] * 5)), "scale": [1, 1, 0]}])
        self.assertEqual(np.unique(ids).tolist(), list(range(6)))
        self.assertFalse(positions.any())


class PlainFormats(Correspondences):
    def test_inline_lines_count_in_order_and_points_as_their_vertices(self):
        segments = polygons([2] * 20)
        self.check_thin(inline(segments, "lines"), segments)
        points = polygons([1] * 20)
        self.check_thin(inline(points, "points"), points[::-1])

    def test_obj_with_materials_groups_and_relative_indices(self):
        faces = polygons([0] + MIXED)
        self.write("a.mtl", b"newmtl m0\nKd 1 0 0\nnewmtl m1\nKd 0 1 0\nnewmtl m2\nKd 0 0 1\n")
        text = "mtllib a.mtl\nvt 0 0\n"
        for number, face in enumerate(faces):
            corners = " ".join(f"{index}/1" for index in range(-len(face), 0))
            text += f"{lines(face, 'v ')}g g{number % 5}\nusemtl m{number // 2 % 3}\nf {corners}\n"
        self.write("a.obj", text.encode())
        for changes in ({}, {"normals": "smooth"}, {"normals": "flat"}):
            with self.subTest(changes):
                self.check({"model": "a.obj", **changes}, faces)

    def test_obj_that_is_parsed_in_pieces(self):
        faces = polygons(MIXED)
        vertices, indices = indexed(faces)
        unseen = "f 1 1 1\nf 1 1 1 1\nf 1 1 1\nf 1 1\n" * 1500
        text = lines(vertices, "v ") + "".join(unseen + lines([f + 1], "f ") for f in indices)
        self.write("a.obj", text.encode())
        self.check("a.obj", [each for face in faces for each in [()] * 6000 + [face]])

    def test_obj_polylines_count_once_and_points_as_their_vertices(self):
        segments = polygons([2] * 12)
        polylines = [np.linspace(*ends, 1 + n % 4) for n, ends in enumerate(segments)]
        self.write("lines.obj", obj(polylines, "l"))
        self.check_thin("lines.obj", segments, with_at_least(2, polylines))
        points = polygons([1] * 12)
        self.write("points.obj", (lines(points, "v ") + "p 9 2\np -1 5\n").encode())
        self.check_thin("points.obj", points, {9, 2, 12, 5})

    def ply(self, encoding, vertices, elements, body):
        header = (f"ply\nformat {encoding} 1.0\nelement vertex {vertices}\nproperty float x\n"
                  f"property float y\nproperty float z\n{elements}end_header\n")
        return self.write("a.ply", header.encode() + body).name

    def test_ply(self):
        for sizes in (MIXED, [3] * 30):
            faces = polygons(sizes)
            vertices, indices = indexed(faces)
            element = f"element face {len(faces)}\nproperty list uchar int vertex_indices\n"
            binary = vertices.astype("<f4").tobytes() + b"".join(
                struct.pack(f"<B{len(face)}i", len(face), *face) for face in indices)
            text = (lines(vertices) + counted(indices)).encode()
            for encoding, body in (("ascii", text), ("binary_little_endian", binary)):
                with self.subTest(encoding, sizes=sizes):
                    self.check(self.ply(encoding, len(vertices), element, body), faces)

    def test_faint_splats_keep_their_places(self):
        points = polygons([1] * 30)
        opacities = [-9 if number % 3 == 0 else 9 for number in range(1, 31)]
        more = "".join(f"property float {name}\n"
                       for name in ("f_dc_0", "f_dc_1", "f_dc_2", "opacity"))
        body = lines([*point[0], 0, 0, 0, opacity] for point, opacity in zip(points, opacities))
        self.check_thin(self.ply("ascii", 30, more, body.encode()), points,
                        {number for number in range(1, 31) if number % 3 != 0})

    def test_stl(self):
        faces = polygons([0] + MIXED)
        facets = "".join(f"facet normal 0 0 1\nouter loop\n{lines(face, 'vertex ')}"
                         "endloop\nendfacet\n" for face in faces)
        self.write("text.stl", f"solid a\n{facets}endsolid a\n".encode())
        self.check("text.stl", faces)
        faces = polygons([3] * 30)
        faces[4][:] = faces[4][0]
        records = (struct.pack("<12x9fH", *face.flat, 0x8000 + n) for n, face in enumerate(faces))
        self.write("binary.stl", bytes(80) + struct.pack("<I", 30) + b"".join(records))
        self.check("binary.stl", faces, set(range(1, 31)) - {5})

    def test_off(self):
        for sizes in ([3] * 9, MIXED, [3, 0, 3], [4, 12, 3, 0, 5, 30, 3]):
            faces = polygons(sizes)
            vertices, indices = indexed(faces)
            text = f"OFF\n{len(vertices)} {len(faces)} 0\n{lines(vertices)}{counted(indices)}"
            with self.subTest(sizes):
                self.check_thin(self.write("a.off", text.encode()).name, faces)


class Gltf(Correspondences):
    def setUp(self):
        super().setUp()
        self.root = {"asset": {"version": "2.0"}, "accessors": [], "bufferViews": [], "buffers": []}

    def accessor(self, values):
        scalar = np.ndim(values) == 1
        data = np.asarray(values, "<u4" if scalar else "<f4").tobytes()
        number = len(self.root["accessors"])
        uri = "data:application/octet-stream;base64," + base64.b64encode(data).decode()
        self.root["buffers"].append({"byteLength": len(data), "uri": uri})
        self.root["bufferViews"].append({"buffer": number, "byteLength": len(data)})
        self.root["accessors"].append({"bufferView": number, "count": len(values),
                                       "componentType": 5125 if scalar else 5126,
                                       "type": "SCALAR" if scalar else "VEC3"})
        return number

    def primitive(self, vertices, mode=4, indices=None):
        primitive = {"attributes": {"POSITION": self.accessor(vertices)}, "mode": mode}
        return primitive if indices is None else {**primitive, "indices": self.accessor(indices)}

    def save(self, meshes, nodes):
        return self.write("a.gltf", {**self.root, "nodes": nodes,
                                     "meshes": [{"primitives": mesh} for mesh in meshes]}).name

    def test_faces_count_through_all_meshes_and_primitives_in_the_files_order(self):
        *triangles, fan, quad, unused = polygons([3] * 6 + [6, 4, 5])
        strip = quad[[0, 1, 3, 2]]
        vertices, indices = indexed(triangles[:4])
        meshes = [[self.primitive(vertices, 4, np.ravel(indices)), self.primitive(fan, 6)],
                  [self.primitive(unused, 5), self.primitive(unused, 1), 7],
                  [self.primitive(strip, 5), self.primitive(np.concatenate(triangles[4:]) - 1)]]
        meshes.append([meshes[2].pop()])
        nodes = [{"mesh": 3, "translation": [1, 1, 1]}, {"mesh": 2}, {"mesh": 0}]
        faces = [*triangles[:4], *(fan[[0, n, n + 1]] for n in range(1, 5)), (), (), (),
                 strip[:3], strip[1:], *triangles[4:]]
        self.check(self.save(meshes, nodes), faces, strict=True)

    def test_lines_and_points_count_apart_from_faces(self):
        unused, loop, strip, pair = polygons([6, 3, 4, 2])
        meshes = [[self.primitive(unused, mode) for mode in (4, 2, 0)],
                  [self.primitive(loop, 2), self.primitive(strip, 3), self.primitive(pair, 1)],
                  [self.primitive(unused, 0, [4, 1])]]
        segments = [loop[:2], loop[1:], loop[[2, 0]], strip[:2], strip[1:3], strip[2:], pair]
        self.check_thin(self.save(meshes, [{"mesh": 1}]), [()] * 6 + segments)
        self.check_thin(self.save(meshes, [{"mesh": 2}]), [()] * 6 + list(unused[:, None]), {11, 8})

    def test_a_mesh_that_is_morphed_and_far_out_keeps_its_numbers(self):
        faces = polygons([3] * 9)
        vertices = np.concatenate(faces[2:]).round(2)
        shift = np.array([4096, 0, 0])
        morphed = {**self.primitive(vertices * 0 + shift),
                   "targets": [{"POSITION": self.accessor(vertices)}]}
        name = self.save([[self.primitive(np.concatenate(faces[:2]))], [morphed]],
                         [{"mesh": 1, "weights": [1], "translation": (-shift).tolist()}])
        ids, positions, _ = self.draw([{"model": name}])
        self.assert_on_faces(ids, positions, faces, range(3, 10), tolerance=0.01)

    def test_instances_share_their_numbers(self):
        first, second = polygons([3, 3])
        moves = [[0, 0, 0], [0.75, 0, 0]]
        name = self.save([[self.primitive(first)], [self.primitive(second)]],
                         [{"mesh": 1, "translation": move} for move in moves])
        ids, positions, _ = self.draw([{"model": name}])
        self.assertEqual(np.unique(ids).tolist(), [0, 2])
        on_copies = np.array([distances(positions[ids == 2], second + move) < 1e-5
                              for move in moves])
        self.assertTrue(on_copies.any(0).all() and on_copies.any(1).all())


class AuthoringFormats(Correspondences):
    def test_fbx_with_materials_and_meshes_that_are_used_out_of_order(self):
        faces = polygons(MIXED)
        objects = ""
        for number, own in ((9, faces[:20]), (5, faces[20:])):
            vertices, indices = indexed(own)
            corners = np.concatenate([[*face[:-1], ~face[-1]] for face in indices])
            objects += f"""Geometry: {number}, "Geometry::g", "Mesh" {{
                Vertices: *{vertices.size} {{ a: {words(vertices, ",")} }}
                PolygonVertexIndex: *{corners.size} {{ a: {words(corners, ",")} }}
                LayerElementMaterial: 0 {{
                    MappingInformationType: "ByPolygon"
                    Materials: *{len(own)} {{ a: {words(np.arange(len(own)) // 2 % 3, ",")} }}
                }}
            }}\n"""
        objects += "".join(f'Model: {number}, "Model::m", "Mesh" {{\n}}\n' for number in (1, 2))
        links = "".join(f'C: "OO",{link}\n' for link in ("1,0", "2,0", "5,1", "9,2"))
        self.write("a.fbx", ("; FBX 7.4.0\nFBXHeaderExtension: {\nFBXVersion: 7400\n}\n"
                             f"Objects: {{\n{objects}}}\nConnections: {{\n{links}}}\n").encode())
        self.check("a.fbx", faces)

    def test_dae_with_several_lists_and_geometries(self):
        faces = polygons(MIXED[:24] + [3] * 10 + [4, 0, 5])
        vertices, indices = indexed(faces)

        def element(kind, begin, end, material, colored=False):
            own = indices[begin:end]
            lists = {"polygons": "".join(f"<p>{words(face)}</p>" for face in own),
                     "triangles": f"<p>{words(np.concatenate(own))}</p>"}
            lists["polylist"] = f"<vcount>{words(list(map(len, own)))}</vcount>{lists['triangles']}"
            color = '<input semantic="COLOR" source="#s" offset="0"/>' * colored
            return (f'<{kind} material="{material}"><input semantic="VERTEX" source="#v" '
                    f'offset="0"/>{color}{lists[kind]}</{kind}>')

        def geometry(name, *elements):
            return f"""<geometry id="{name}"><mesh><source id="s">
                <float_array id="f" count="{vertices.size}">{words(vertices)}</float_array>
                <technique_common><accessor source="#f" count="{len(vertices)}" stride="3"/>
                </technique_common></source>
                <vertices id="v"><input semantic="POSITION" source="#s"/></vertices>
                {"".join(elements)}</mesh></geometry>"""

        first = geometry("z", element("polylist", 0, 12, "a"),
                         element("polylist", 12, 24, "b", colored=True),
                         element("triangles", 24, 27, "c"), element("triangles", 27, 30, "a"))
        second = geometry("y", element("triangles", 30, 34, "a"), element("polygons", 34, 37, "b"))
        self.write("a.dae", f"""<COLLADA><library_geometries>{first}{second}</library_geometries>
            <library_visual_scenes><visual_scene id="scene"><node><instance_geometry url="#y"/>
            </node><node><instance_geometry url="#z"/></node></visual_scene></library_visual_scenes>
            <scene><instance_visual_scene url="#scene"/></scene></COLLADA>""".encode())
        self.check("a.dae", faces)


def mesh_object(number, faces, attributes=lambda place: "", more=""):
    vertices, indices = indexed(faces)
    points = "".join('<vertex x="{}" y="{}" z="{}"/>'.format(*vertex) for vertex in vertices)
    triangles = "".join('<triangle v1="{}" v2="{}" v3="{}" {}/>'.format(*face, attributes(place))
                        for place, face in enumerate(indices))
    return (f'<object id="{number}"><mesh><vertices>{points}</vertices>'
            f'<triangles>{triangles}</triangles>{more}</mesh></object>')


class ThreeMf(Correspondences):
    def save(self, resources, items, others=None):
        build = "".join(f"<item {item}/>" for item in items)
        model = f"<model><resources>{resources}</resources><build>{build}</build></model>"
        stream = io.BytesIO()
        with zipfile.ZipFile(stream, "w") as package:
            for name, text in {"3D/3dmodel.model": model, **(others or {})}.items():
                package.writestr(name, text)
        return self.write("a.3mf", stream.getvalue()).name

    def test_faces_count_through_the_objects_and_then_the_other_parts(self):
        faces = polygons([3] * 30)
        colors = ('<basematerials id="1"><base displaycolor="#ff0000"/>'
                  '<base displaycolor="#00ff00"/></basematerials>')
        objects = (mesh_object(9, faces[:10], lambda place: f'pid="1" p1="{place % 2}"') +
                   mesh_object(3, faces[10:15]) + mesh_object(5, faces[15:22]))
        part = f"<model><resources>{mesh_object(9, faces[22:])}</resources></model>"
        items = ['objectid="9" p:path="/3D/b.model"', 'objectid="5"', 'objectid="9"']
        self.check(self.save(colors + objects, items, {"3D/b.model": part}), faces,
                   set(range(1, 31)) - set(range(11, 16)))

    def test_paint_and_modifiers_move_no_number(self):
        faces = polygons([3] * 24)
        codes = ["", "8", "48483", "841"]
        painted = mesh_object(2, faces[4:],
                              lambda place: f'slic3rpe:mmu_segmentation="{codes[place % 4]}"')
        config = ('<config><object id="2"><volume firstid="3" lastid="7"><metadata '
                  'key="volume_type" value="ParameterModifier"/></volume></object></config>')
        name = self.save(mesh_object(1, faces[:4]) + painted, ['objectid="2"'],
                         {"Metadata/Slic3r_PE_model.config": config})
        pieces = sum([1, 1, 4, 2][place % 4] for place in range(20) if not 3 <= place <= 7)
        self.assertEqual(self.json("render", name, "-o", "a.png")["stats"]["triangles"], pieces)
        self.check(name, faces, set(range(5, 25)) - set(range(8, 13)))

    def test_what_a_boolean_leaves_of_a_face_keeps_its_number(self):
        corners = np.array([[1, 1, 1], [1, -1, -1], [-1, 1, -1], [-1, -1, 1]])
        solid = corners[[[0, 1, 2], [0, 3, 1], [0, 2, 3], [1, 3, 2]]]
        faces = [*(solid * 2), *(solid + [0.2, 0.1, -1.5])]
        shape = ('<object id="3"><booleanshape objectid="1" operation="difference">'
                 '<boolean objectid="2"/></booleanshape></object>')
        name = self.save(mesh_object(1, faces[:4]) + mesh_object(2, faces[4:]) + shape,
                         ['objectid="3"'])
        ids, positions, _ = self.draw([{"model": name}])
        self.assert_on_faces(ids, positions, faces, {1, 4, 6, 7})

    def test_a_lattice_follows_all_the_files_triangles(self):
        faces = polygons([3] * 6)
        lattice = '<beamlattice radius="0.1"><beams><beam v1="0" v2="5"/></beams></beamlattice>'
        name = self.save(mesh_object(1, faces[:2], more=lattice) + mesh_object(2, faces[2:]),
                         ['objectid="1"'])
        ids, positions, _ = self.draw([{"model": name}])
        self.assert_on_faces(ids * (ids <= 6), positions, faces, {1, 2})
        beam = indexed(faces[:2])[0][[0, 5]]
        self.assertLess(distances(positions[ids > 6], beam).max(), 0.11)
