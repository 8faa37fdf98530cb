"""Small files that ask for much are refused before the memory and the time are spent."""
import io
import json
import resource
import struct
import subprocess
import zipfile
import zlib

from PIL import Image

from gltf_seeds import Quad, draco, meshopt
from seed_parts import png_chunk, png_start
from seeds import PLAIN_OBJ, XYZ, archive, binary_stl, ply
from support import RASTERD, ProgramTest

MANY = 150_000_000  # within the limits, and far more than any of these files holds
SIDE = 16384


def without_a_hang():
    resource.setrlimit(resource.RLIMIT_CPU, (20, 20))


def packed_zeros(megabytes):
    packer = zlib.compressobj(9)
    first, other = (packer.compress(bytes(1 << 20)) + packer.flush(zlib.Z_FULL_FLUSH)
                    for _ in range(2))
    return first + other * (megabytes - 1) + b"\3\0" + struct.pack(
        ">HH", (megabytes << 20) % 65521, 1)


def png_of(side, depth, data):
    return png_start(side, side, depth, 6) + png_chunk(b"IDAT", data) + png_chunk(b"IEND", b"")


def small_image(kind, **options):
    stream = io.BytesIO()
    Image.new("RGB", (17, 17)).save(stream, kind, **options)
    return stream.getvalue()


def doubling_3mf(levels, triangles=1, last=0):
    """Each level holds the one below twice, and each triangle has a material of its own."""
    faces = "".join(f'<triangle v1="0" v2="1" v3="2" pid="9999" p1="{i}"/>'
                    for i in range(triangles))
    bases = "".join(f'<base displaycolor="#{i:06x}"/>' for i in range(triangles))
    groups = "".join(f'<object id="{level}"><components>'
                     + f'<component objectid="{level - 1 or last}"/>' * 2 + "</components></object>"
                     for level in range(1, levels + 1))
    return archive({"3D/3dmodel.model": f"""<model><resources>
        <basematerials id="9999">{bases}</basematerials><object id="0"><mesh><vertices>
        <vertex x="0" y="0" z="0"/><vertex x="1" y="0" z="0"/><vertex x="0" y="1" z="0"/></vertices>
        <triangles>{faces}</triangles></mesh></object>{groups}</resources>
        <build><item objectid="{levels}"/></build></model>"""}, zipfile.ZIP_DEFLATED)


def instanced(count):
    quad = Quad()
    quad.node["extensions"] = {"EXT_mesh_gpu_instancing": {"attributes": {
        "SCALE": quad.accessor("b", 3, [1] * 3 * count)}}}
    return quad


class Limits(ProgramTest):
    def check(self, saying, name, content, megabytes=100):
        with self.subTest(name):
            self.write(name, content)
            result = subprocess.run(
                ["time", "-qf", "%M", "-o", "peak", RASTERD, "render", name, "--strict"],
                cwd=self.folder, capture_output=True, preexec_fn=without_a_hang)
            self.assertEqual(result.returncode, 2, result.stderr)
            self.assertIn(saying, result.stderr.decode(errors="replace"))
            self.assertLess(int(self.read("peak")) / 1000, megabytes)

    def check_texture(self, saying, name, content):
        self.write(name, content)
        self.check(saying, name + ".json",
                   {"objects": [{"shape": "cube", "material": {"texture": name}}]})

    def test_counts_larger_than_the_file(self):
        stl = binary_stl(b"", 0)
        self.check("facets", "a.stl", stl[:80] + struct.pack("<I", MANY) + stl[84:])
        self.check("a.obj", "a.obj", PLAIN_OBJ + b"f 1 2 %d\n" % MANY)
        for encoding, body in (("ascii", b"0 0 0\n" * 3 + b"%d 0\n" % MANY),
                               ("binary_little_endian", bytes(36) + struct.pack("<I", MANY))):
            for vertices, faces in ((MANY, 1), (3, MANY), (3, 1)):
                elements = [f"vertex {vertices}, {XYZ}", f"face {faces}, list int int vertex_index"]
                self.check(".ply", f"{encoding}-{vertices}-{faces}.ply",
                           ply(encoding, elements, body))
        quad = Quad()
        quad.root["accessors"][0]["count"] = MANY
        self.check("/accessors/0", "accessor.glb", quad.glb())
        quad = meshopt()
        quad.root["bufferViews"][0]["extensions"]["EXT_meshopt_compression"]["count"] = MANY
        self.check("2000 times", "meshopt.glb", quad.glb())

    def test_draco_counts_larger_than_the_file(self):
        many = b"\x80\x80\x80\x10"  # 2^25
        for name, start in (("faces", b"\1\0\0\0" + many + b"\4\0"),
                            ("points", b"\1\0\0\0\0" + many + b"\1\1\1\0\x09\3\0\0\0"),
                            ("edgebreaker", b"\1\1\0\0\0" + many * 2 + b"\0" + many + b"\0\0")):
            self.check("2000 times", name + ".glb", draco(b"DRACO\2\2" + start + bytes(64)).glb())

    def test_accessors_of_zeros(self):
        quad = Quad()
        zeros = {"type": "MAT4", "componentType": 5126, "count": 200_000}
        quad.root["skins"] = [{"inverseBindMatrices": quad.add("accessors", zeros)}
                              for _ in range(400)]
        self.check("2000 times", "zeros.glb", quad.glb(), 150)

    def test_archives(self):
        self.check("200 times", "a.zip", archive({"a.stl": bytes(70 << 20)}, zipfile.ZIP_DEFLATED))
        self.check("200000", "entries.zip",
                   archive({f"{i}.obj": b"" for i in range(200_001)}, zipfile.ZIP_STORED), 200)
        # Each file alone is small enough to pass.
        libraries = {f"{i}.mtl": b" " * (8 << 20) for i in range(40)}
        obj = "".join(f"mtllib {name}\n" for name in libraries).encode() + b"usemtl a\n" + PLAIN_OBJ
        self.check("200 times", "many.zip",
                   archive({"a.obj": obj, **libraries}, zipfile.ZIP_DEFLATED), 150)

    def test_images(self):
        self.check_texture("16384", "wide.png", png_of(SIDE + 1, 8, packed_zeros(1)))
        for depth in (8, 16):
            self.check_texture("damaged", f"short{depth}.png", png_of(SIDE, depth, packed_zeros(1)))
            self.check_texture("damaged", f"long{depth}.png", png_of(1, depth, packed_zeros(900)))
        for progressive in (False, True):
            self.check_texture("damaged", f"{progressive}.jpg",
                               small_image("JPEG", progressive=progressive).replace(
                                   struct.pack(">HH", 17, 17), struct.pack(">HH", SIDE, SIDE)))
        for kind, code in (("BMP", "<II"), ("TGA", "<HH"), ("WEBP", "<HH")):
            self.check_texture("damaged", "a." + kind, small_image(kind).replace(
                struct.pack(code, 17, 17), struct.pack(code, SIDE - 1, SIDE - 1)))
        self.write("a.hdr", b"#?RADIANCE\n\n-Y %d +X %d\n" % (SIDE, SIDE) + bytes(99))
        self.check("cut short", "hdr.json", {"objects": [], "environment": "a.hdr"})

    def test_instance_trees_and_cycles(self):
        self.check("instances", "tree.3mf", doubling_3mf(60))
        self.check("instances", "materials.3mf", doubling_3mf(18, triangles=100))
        self.check("cycle", "cycle.3mf", doubling_3mf(3, last=3))
        self.check("instances", "instances.glb", instanced(2_000_001).glb())
        quad = Quad()
        quad.node["children"] = [quad.add("nodes", {"children": [0]})]
        self.check("cycle", "cycle.glb", quad.glb())
        self.write("crowd.glb", instanced(30_000).glb())
        self.check("2000000", "crowd.json", {"objects": [{"model": "crowd.glb"}] * 100}, 500)

    def test_nesting(self):
        deep = b"[" * 300_000 + b"]" * 300_000
        self.check("nesting", "deep.json", b'{"objects": %s}' % deep)
        self.check("nesting", "deep.gltf", b'{"asset": 1, "a": %s}' % deep)
        for comment in (b'/* " */', b'// "\n', b'/*/ " */'):
            self.check("nesting", "comment.gltf", b'{"asset": 1, %s "a": %s}' % (comment, deep))
        self.check("nesting", "deep.3mf", doubling_3mf(2000))
        self.check("xml.3mf", "xml.3mf", archive(
            {"3D/3dmodel.model": b"<a>" * 300_000 + b"</a>" * 300_000}, zipfile.ZIP_DEFLATED))

    def test_scenes(self):
        cube = {"objects": [{"shape": "cube"}]}
        self.check("16384", "size.json", {**cube, "size": SIDE + 1})
        self.check("100000", "turntable.json", {**cube, "views": {"turntable": 100_001}})
        self.check("100000", "views.json", {**cube, "views": [{}] * 100_001})
        self.check("1000", "lights.json", {**cube, "lights": [{"type": "point"}] * 1001})
        self.check("256", "keys.json", {**cube, **{str(i): 0 for i in range(100_000)}})
        self.check("1000000", "objects.json", {"objects": [{}] * 1_000_001}, 200)
        self.check("bytes of JSON", "large.json", json.dumps(cube).encode().ljust(257 << 20), 600)
