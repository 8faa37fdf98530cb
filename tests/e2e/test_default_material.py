"""default_material colours only what has no colour."""
import struct
import zipfile

import numpy as np

from scene_test import SceneTest
from seeds import archive
from support import BLUE, GREEN, RED, TRIANGLE_OBJ, png, quad_mtl, quad_obj

CORNERS = [0, 0, 0, 1, 0, 0, 0, 1, 0]


def gltf(material=None):
    primitive = {"attributes": {"POSITION": 0}} | ({} if material is None else {"material": 0})
    return {"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
            "meshes": [{"primitives": [primitive]}], "materials": [material or {}],
            "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
            "bufferViews": [{"buffer": 0, "byteLength": 36}],
            "buffers": [{"uri": "a.bin", "byteLength": 36}]}


def ply(properties="", values=""):
    return ("ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\n"
            f"property float z\n{properties}element face 1\n"
            "property list uchar int vertex_indices\nend_header\n"
            f"0 0 0 {values}\n1 0 0 {values}\n0 1 0 {values}\n3 0 1 2\n").encode()


def three_ds():
    def chunk(kind, body):
        return struct.pack("<HI", kind, 6 + len(body)) + body

    mesh = (chunk(0x4110, struct.pack("<H9f", 3, *CORNERS))
            + chunk(0x4120, struct.pack("<5H", 1, 0, 1, 2, 0)))
    return chunk(0x4D4D, chunk(0x3D3D, chunk(0x4000, b"a\0" + chunk(0x4100, mesh))))


def three_mf(properties=""):
    model = f"""<model xmlns="http://schemas.microsoft.com/3dmanufacturing/core/2015/02">
      <resources><basematerials id="1"><base displaycolor="#0000FF"/></basematerials>
      <object id="2" {properties}><mesh><vertices><vertex x="0" y="0" z="0"/>
      <vertex x="1" y="0" z="0"/><vertex x="0" y="1" z="0"/></vertices>
      <triangles><triangle v1="0" v2="1" v3="2"/></triangles></mesh></object></resources>
      <build><item objectid="2"/></build></model>"""
    return archive({"3D/3dmodel.model": model.encode()}, zipfile.ZIP_STORED)


DAE = b"""<COLLADA><library_geometries><geometry id="g"><mesh><source id="p">
  <float_array id="f" count="9">0 0 0 1 0 0 0 1 0</float_array>
  <technique_common><accessor source="#f" count="3" stride="3"/></technique_common></source>
  <vertices id="v"><input semantic="POSITION" source="#p"/></vertices>
  <triangles count="1"><input semantic="VERTEX" source="#v" offset="0"/><p>0 1 2</p></triangles>
  </mesh></geometry></library_geometries><library_visual_scenes><visual_scene id="s">
  <node><instance_geometry url="#g"/></node></visual_scene></library_visual_scenes>
  <scene><instance_visual_scene url="#s"/></scene></COLLADA>"""


class DefaultMaterial(SceneTest):
    def color_of(self, thing, default=None):
        picture = self.picture({"size": 16, "objects": [thing], "pipeline": {"shading": "unlit"},
                                "default_material": default or {"color": "#f00"}})
        return tuple(picture[picture[..., 3] > 0][0, :3])

    def test_only_files_without_a_colour_take_it(self):
        self.write("a.bin", struct.pack("<9f", *CORNERS))
        self.write("green.png", png(GREEN))
        self.write("bare.mtl", b"newmtl paint\nNs 10\n")
        self.write("blue.mtl", b"newmtl paint\nKd 0 0 1\n")
        self.write("mapped.mtl", quad_mtl("green.png").replace(b"Kd 1 1 1\n", b""))
        rgb = "".join(f"property uchar {name}\n" for name in ("red", "green", "blue"))
        half = {"pbrMetallicRoughness": {"baseColorFactor": [0.5, 0.5, 0.5, 1]}}
        for name, content, color in (
                ("a.stl", bytes(80) + struct.pack("<I12fH", 1, 0, 0, 1, *CORNERS, 0), RED),
                ("a.obj", TRIANGLE_OBJ, RED), ("bare.obj", quad_obj("bare.mtl"), RED),
                ("blue.obj", quad_obj("blue.mtl"), BLUE),
                ("mapped.obj", quad_obj("mapped.mtl"), GREEN),
                ("a.ply", ply(), RED), ("blue.ply", ply(rgb, "0 0 255"), BLUE),
                ("a.off", b"OFF\n3 1 0\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n", RED),
                ("a.3mf", three_mf(), RED), ("blue.3mf", three_mf('pid="1" pindex="0"'), BLUE),
                ("a.dae", DAE, RED), ("a.3ds", three_ds(), RED),
                ("a.gltf", gltf(), RED), ("named.gltf", gltf({"name": "a"}), RED),
                ("grey.gltf", gltf(half), (188, 188, 188)),
                ("white.gltf", gltf({"pbrMetallicRoughness": {"metallicFactor": 0}}), (255,) * 3)):
            with self.subTest(name):
                self.write(name, content)
                self.assertEqual(self.color_of({"model": name}), color)

    def test_shapes_and_meshes_take_it(self):
        for thing in ({"shape": "cube"}, {"shape": "grid"}, {"mesh": {"positions": CORNERS}}):
            self.assertEqual(self.color_of(thing), RED)
        self.assertEqual(self.color_of({"mesh": {"positions": CORNERS, "colors": [0, 0, 1] * 3}}),
                         BLUE)

    def test_it_may_name_a_texture(self):
        self.write("green.png", png(GREEN))
        self.assertEqual(self.color_of({"shape": "cube"}, {"texture": "green.png"}), GREEN)

    def test_an_objects_own_material_wins(self):
        def sphere(own, default=None):
            return self.picture({"size": 24, "objects": [{"shape": "sphere", "material": own}],
                                 "default_material": default})

        gold = {"color": "#fc5", "metallic": 1, "roughness": 0.2}
        np.testing.assert_array_equal(sphere({"color": "#00f"}, gold), sphere({"color": "#00f"}))
        np.testing.assert_array_equal(sphere({"roughness": 1}, gold),
                                      sphere(gold | {"roughness": 1}))
