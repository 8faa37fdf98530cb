"""The table of requests that are cheap to send, and cost much. A new feature adds its rows."""
import dataclasses
import io
import json
import math
import random
import struct
import zipfile
import zlib
from typing import Callable

from PIL import Image

import dae_seeds
import exr_seeds
import fbx_seeds
from gltf_seeds import Quad
from seed_parts import png_chunk, png_start
from seeds import archive
from support import CUBE, TRIANGLE_OBJ, form, quad_obj

SIDE = 16384
LIMIT_MIB = 256
FRONT = {"type": "look_at", "eye": [0, 0, 2], "target": [0, 0, 0]}


@dataclasses.dataclass
class Row:
    files: Callable[[], dict]  # a scene is called "scene"
    status: int  # within LIMIT_MIB; 0 if it takes too long to wait for
    stops: tuple = ()  # with memory to spare, it is stopped after these seconds of CPU time
    route: str = "/v1/render"

    def request(self):
        parts = [(name, None, json.dumps(content).encode()) if name == "scene"
                 else (name, name, content) for name, content in self.files().items()]
        return self.route, *form(*parts)


def grey_png(side=SIDE):
    packer = zlib.compressobj(1)
    rows = b"".join(packer.compress(b"\0" + b"\x80" * side) for _ in range(side)) + packer.flush()
    return png_start(side, side, 8, 0) + png_chunk(b"IDAT", rows) + png_chunk(b"IEND", b"")


def plain_image(kind, side, **options):
    stream = io.BytesIO()
    Image.new("L", (side, side), 99).save(stream, kind, **options)
    return stream.getvalue()


def textured_cube(image):
    return {"scene": {"size": 4, "objects": [{"shape": "cube", "material": {"texture": "a"}}]},
            "a": image}


def baked_maps():
    return {"a.obj": quad_obj(), "a.png": grey_png(),
            "quad.mtl": b"newmtl paint\nmap_d a.png\nbump a.png\nmap_Pr a.png\n"}


def hdr(width):
    runs = b"\xff\x80" * (width // 127) + bytes([128 + width % 127, 128])
    row = b"\2\2" + struct.pack(">H", width) + runs * 4
    return {"scene": CUBE | {"environment": "a.hdr"},
            "a.hdr": b"#?RADIANCE\n\n-Y %d +X %d\n" % (width // 2, width) + row * (width // 2)}


def exr(width):
    block = exr_seeds.pack_zip(bytes(2 * width * 16))
    return {"scene": CUBE | {"environment": "a.exr"},
            "a.exr": exr_seeds.exr(width, width // 2, {"Y": exr_seeds.HALF}, exr_seeds.ZIP,
                                   [block] * (width // 32))}


def noisy_film(output):
    """Its frames hardly compress."""
    noise = Image.frombytes("RGB", (1024, 1024), random.Random(1).randbytes(3 << 20))
    stream = io.BytesIO()
    noise.save(stream, "BMP")
    return {"scene": CUBE | {"size": 1024, "background": {"image": "a.bmp"}, "outputs": [output],
                             "views": {"turntable": 1000}}, "a.bmp": stream.getvalue()}


def stack(count, size, color="#ffffff", tilt=0, **keys):
    """Planes that fill the picture, in no order of depth."""
    chance = random.Random(1)
    positions, indices = [], []
    for i in range(count):
        z, slope = -chance.random(), tilt * chance.uniform(-1, 1)
        positions += [round(value, 4) for x, y in ((-3, -3), (3, -3), (3, 3), (-3, 3))
                      for value in (x, y, z + slope * x)]
        indices += [4 * i + corner for corner in (0, 1, 2, 0, 2, 3)]
    plane = {"mesh": {"positions": positions, "indices": indices}, "material": {"color": color}}
    return {"scene": {"size": size, "camera": FRONT, "objects": [plane],
                      "pipeline": {"shading": "unlit"}, **keys}}


def crowd(count, size, **keys):
    spheres = [{"shape": "sphere", "translation": [i % 71 / 9, i % 67 / 9, i % 61 / 9]}
               for i in range(count)]
    return {"scene": {"size": size, "objects": spheres, **keys}}


def poses():
    """Each object has a mesh of its own."""
    quad, count = Quad(), 30_000
    quad.attributes["POSITION"] = quad.accessor("f", 3, [0, 0, 0, 1, 0, 0, 0, 1, 0] * count)
    del quad.primitive["indices"]
    quad.primitive["targets"] = [{"POSITION": quad.attributes["POSITION"]}]
    sampler = {"input": quad.accessor("f", 1, [0, 1]), "output": quad.accessor("f", 1, [0, 1])}
    quad.root["animations"] = [{"samplers": [sampler], "channels": [
        {"sampler": 0, "target": {"node": 0, "path": "weights"}}]}]
    objects = [{"model": "a.glb", "time": (i + 1) / 1001} for i in range(1000)]
    return {"scene": {"size": 4, "objects": objects}, "a.glb": quad.glb()}


def crossing_polygon():
    chance, corners = random.Random(1), 1_000_000
    points = "".join(f"v {chance.randrange(9999)} {chance.randrange(9999)} 0\n"
                     for _ in range(corners))
    return {"a.obj": (points + "f " + " ".join(map(str, range(1, corners + 1))) + "\n").encode()}


def instances():
    levels = "".join(f'<object id="{level}"><components>'
                     + f'<component objectid="{level - 1}"/>' * 10 + "</components></object>"
                     for level in range(2, 8))
    return {"a.3mf": archive({"3D/3dmodel.model": f"""<model><resources><object id="1"><mesh>
        <vertices><vertex x="0" y="0" z="0"/><vertex x="1" y="0" z="0"/><vertex x="0" y="1" z="0"/>
        </vertices><triangles><triangle v1="0" v2="1" v3="2"/></triangles></mesh></object>{levels}
        </resources><build><item objectid="7"/></build></model>"""}, zipfile.ZIP_DEFLATED)}


def three_mf(resources):
    return {"a.3mf": archive({"3D/3dmodel.model": f"""<model><resources>{resources}</resources>
        <build><item objectid="1"/></build></model>"""}, zipfile.ZIP_DEFLATED)}


def scattered_vertices(count):
    scatter = random.Random(1).random
    return "<vertices>%s</vertices>" % "".join(
        f'<vertex x="{scatter():.4f}" y="{scatter():.4f}" z="{scatter():.4f}"/>'
        for _ in range(count))


def beams():
    return three_mf(f"""<object id="1"><mesh>{scattered_vertices(2)}<beamlattice radius="0.001">
        <beams>{'<beam v1="0" v2="1"/>' * 2_000_000}</beams></beamlattice></mesh></object>""")


def paint():
    code = "4"
    for _ in range(12):
        code = code * 4 + "3"
    return three_mf(f"""<object id="1"><mesh>{scattered_vertices(3)}<triangles>
        <triangle v1="0" v2="1" v3="2" paint_color="8{code[1:]}"/></triangles></mesh></object>""")


def crossing_slice():
    count = 100_000
    segments = "".join(f'<segment v2="{i}"/>' for i in range(1, count))
    return three_mf(f"""<slicestack id="2"><slice ztop="1">{scattered_vertices(count)}
        <polygon startv="0">{segments}</polygon></slice></slicestack>
        <object id="1" slicestackid="2"/>""")


def crossing_booleans():
    count = 30_000
    faces = "".join(f'<triangle v1="{i}" v2="{i + 1}" v3="{i + 2}"/>' for i in range(count - 2))
    return three_mf(f"""<object id="2"><mesh>{scattered_vertices(count)}<triangles>{faces}
        </triangles></mesh></object><object id="1"><booleanshape objectid="2"
        operation="difference"><boolean objectid="2"/></booleanshape></object>""")


def materials():
    count = 300_000
    faces = b"".join(b"usemtl %d\nf 1 2 3\n" % i for i in range(count))
    return {"a.obj": b"mtllib a.mtl\n" + TRIANGLE_OBJ + faces,
            "a.mtl": b"".join(b"newmtl %d\nKd 0.%d 0 0\n" % (i, i) for i in range(count))}


def json_nodes():
    return {"a.gltf": b'{"asset": {"version": "2.0"}, "extras": [%s{}]}' % (b"{}," * 8_000_000)}


def gltf_defects():
    """Each one throws within the reader, and is remembered."""
    return {"a.gltf": b'{"asset": {"version": "2.0"}, "nodes": [{"children": [%s9]}]}'
                      % (b"9," * 4_000_000)}


def xml_nodes():
    return {"a.3mf": archive({"3D/3dmodel.model": b"<model>%s</model>" % (b"<a/>" * 12_000_000)},
                             zipfile.ZIP_DEFLATED)}


def dae_nodes():
    nodes = b"<node/>" * 1_000_000
    return {"a.dae": b"""<COLLADA version="1.4.1"><library_visual_scenes><visual_scene id="s">%s
        </visual_scene></library_visual_scenes><scene><instance_visual_scene url="#s"/></scene>
        </COLLADA>""" % nodes}


def dae_instances():
    nodes = "".join(f'<node id="{i + 1}">' + f'<instance_node url="#{i}"/>' * 2 + "</node>"
                    for i in range(19))
    leaf = '<node id="0"><instance_geometry url="#g"/></node>'
    library = dae_seeds.library("nodes", leaf + nodes)
    return {"a.dae": dae_seeds.dae(dae_seeds.QUAD + library, '<instance_node url="#19"/>')}


def dae_shared_array():
    """Each small mesh has all of one long array read."""
    count = 5000
    mesh = '<mesh><triangles>%s<p>0 1 2</p></triangles></mesh>' % dae_seeds.inputs(POSITION="p")
    meshes = "".join(f'<geometry id="{i}">{mesh}</geometry>' for i in range(count))
    return {"a.dae": dae_seeds.dae(
        dae_seeds.geometry("g", "", "0 0 0 1 0 0 0 1 0" + " 1" * 300_000)
        + dae_seeds.library("geometries", meshes),
        "".join(f'<instance_geometry url="#{i}"/>' for i in range(count)))}


def dae_holes():
    count = 25_000
    points = f"0 0 0 {3 * count + 3} 0 0 {3 * count + 3} 3 0 0 3 0 " + "".join(
        f"{x} 1 0 {x + 1} 1 0 {x} 2 0 " for x in range(1, 3 * count, 3))
    holes = "".join(f"<h>{i} {i + 1} {i + 2}</h>" for i in range(4, 3 * count + 4, 3))
    return {"a.dae": dae_seeds.dae(dae_seeds.geometry(
        "g", dae_seeds.faces("polygons", f"<ph><p>0 1 2 3</p>{holes}</ph>"), points))}


def twin_fans():
    """At each corner, a triangle meets a hundred in its plane that face the other way."""
    chance = random.Random(1)
    points = b"".join(b"v %.4f %.4f 0\n" % (chance.random(), chance.random()) for _ in range(9000))
    faces = b"".join(b"f %d %d %d\n" % tuple(chance.sample(range(1, 9001), 3))
                     for _ in range(600_000))
    return {"a.obj": points + faces}


def fbx_instances():
    """One skinned mesh, which each of many nodes poses anew."""
    count = 100_000
    nodes = range(10, 310)
    objects = [
        ("Geometry", (1, "g", "Mesh"), ("Vertices", [float(i % 997) for i in range(3 * count)]),
         ("PolygonVertexIndex", [~i if i % 3 == 2 else i for i in range(count - 1)])),
        ("Deformer", (2, "s", "Skin")),
        ("Deformer", (3, "c", "Cluster"), ("Indexes", [0]), ("Weights", [1.])),
        *(("Model", (node, "n", "Mesh")) for node in nodes)]
    links = [(2, 1), (3, 2), (10, 3), *((1, node) for node in nodes)]
    return {"a.fbx": fbx_seeds.binary(fbx_seeds.scene(objects, links))}


def fbx_records():
    return {"a.fbx": b"FBXHeaderExtension: {\n%s}\n" % (b"a: " * 12_000_000)}


def faces_of_3ds():
    def chunk(kind, body):
        return struct.pack("<HI", kind, 6 + len(body)) + body

    count = 65_535
    mesh = (chunk(0x4110, struct.pack("<H9f", 3, 0, 0, 0, 1, 0, 0, 0, 0, 1))
            + chunk(0x4120, struct.pack("<H", count) + struct.pack("<4H", 0, 1, 2, 0) * count))
    objects = b"".join(chunk(0x4000, b"%d\0" % i + chunk(0x4100, mesh)) for i in range(100))
    return {"a.3ds": chunk(0x4D4D, chunk(0x3D3D, objects))}


def off_faces():
    count = 12_000_000
    return {"a.off": b"OFF\n3 %d 0\n0 0 0\n1 0 0\n0 1 0\n" % count + b"4 0 1 2 1\n" * count}


def lights(radius=0, **keys):
    lamps = [{"type": "point", "position": [math.sin(i), math.cos(i), 2], "size": radius}
             for i in range(1000)]
    return {"scene": CUBE | {"size": 2048, "lights": lamps} | keys}


def strokes(mode, count, size, **keys):
    """Points or lines as wide as they may be, all over the picture."""
    chance = random.Random(1)
    positions = [round(chance.uniform(-0.8, 0.8), 3) for _ in range(3 * count)]
    wide = {"mesh": {"positions": positions, "mode": mode}, "point_size": 256, "line_width": 256}
    return {"scene": {"size": size, "camera": FRONT, "objects": [wide | keys]}}


def labelled_layers():
    """Each object's amodal mask is the whole picture."""
    planes = [{"shape": "cube", "scale": [9, 9, 0.001], "translation": [0, 0, -i / 5000]}
              for i in range(5000)]
    return {"scene": {"size": 2048, "camera": FRONT, "objects": planes,
                      "outputs": ["labels.json"]}}


def posed_views():
    """Each view places the whole crowd anew."""
    scene = crowd(20_000, 4)["scene"]
    scene["objects"][0]["name"] = "a"
    views = [{"objects": {"a": {"scale": i + 1}}} for i in range(20_000)]
    return {"scene": scene | {"views": views}}


def cube(**keys):
    return lambda: {"scene": CUBE | keys}


def fisheye(size):
    """Its rim is drawn many times too finely, to hold what the lens squeezes."""
    k = [[size / 3, 0, size / 2], [0, size / 3, size / 2], [0, 0, 1]]
    camera = {"type": "opencv", "K": k, "t": [0, 0, 0.6],
              "distortion": [0.27, 0.0044, 0, 0, 0, 0.586, 0.034, 0.00008]}
    return cube(size=size, camera=camera, outputs=["color.png", "depth.png"])


def two_images():
    image = grey_png(8192)
    return {"a": image, "b": image}


def tiny_blocks():
    """A PNG in which every 32 bytes have their own Huffman codes."""
    packer = zlib.compressobj(wbits=-15, strategy=zlib.Z_HUFFMAN_ONLY)
    block = packer.compress(bytes(32)) + packer.flush(zlib.Z_FULL_FLUSH)
    data = b"\x78\1" + block * ((60 << 20) // len(block))
    return textured_cube(png_start(SIDE, SIDE, 8, 0) + png_chunk(b"IDAT", data)
                         + png_chunk(b"IEND", b""))


ROWS = {
    "baked maps": Row(baked_maps, 413, stops=(0.3, 1.5)),
    "png": Row(lambda: textured_cube(grey_png()), 413, stops=(0.2, 0.6)),
    "progressive jpeg": Row(lambda: textured_cube(plain_image("JPEG", SIDE, progressive=True)),
                            413, stops=(0.3,)),
    "tiff": Row(lambda: textured_cube(plain_image("TIFF", SIDE, compression="tiff_adobe_deflate")),
                413, stops=(0.3,)),
    "gif": Row(lambda: textured_cube(plain_image("GIF", SIDE)), 413, stops=(0.5,)),
    "hdr": Row(lambda: hdr(SIDE), 413, stops=(0.3,)),
    "exr": Row(lambda: exr(SIDE), 413, stops=(0.3,)),
    "png environment": Row(lambda: {"scene": CUBE | {"environment": "a"}, "a": grey_png(8192)},
                           413, stops=(0.2, 0.6)),
    "crossing polygon": Row(crossing_polygon, 0, stops=(1,)),
    "twin fans": Row(twin_fans, 0, stops=(0.5,)),
    "instances": Row(instances, 413, stops=(0.1,)),
    "beams": Row(beams, 413, stops=(0.3,)),
    "paint": Row(paint, 413, stops=(0.3, 1)),
    "crossing slice": Row(crossing_slice, 0, stops=(1,)),
    "crossing booleans": Row(crossing_booleans, 0, stops=(1,)),
    "materials": Row(materials, 413, stops=(0.3,)),
    "json nodes": Row(json_nodes, 413, stops=(0.2,)),
    "gltf defects": Row(gltf_defects, 413, stops=(0.3,)),
    "xml nodes": Row(xml_nodes, 413),
    "dae nodes": Row(dae_nodes, 413, stops=(0.1,)),
    "dae instances": Row(dae_instances, 413, stops=(0.2,)),
    "dae shared array": Row(dae_shared_array, 0, stops=(0.3,)),
    "dae holes": Row(dae_holes, 0, stops=(0.5,)),
    "faces in a child": Row(faces_of_3ds, 413, stops=(0.3,)),
    "off faces": Row(off_faces, 413, stops=(0.3,)),
    "fbx instances": Row(fbx_instances, 413, stops=(0.1,)),
    "fbx records": Row(fbx_records, 413, stops=(0.05,)),
    "poses": Row(poses, 413, stops=(0.3,)),
    "layers": Row(lambda: stack(25_000, [16, 8], "#ff000080"), 200),
    "crossing layers": Row(lambda: stack(5_000, 512, "#ff000002", tilt=0.2), 0, stops=(0.5,)),
    "overdraw": Row(lambda: stack(30_000, 2048, outputs=["overdraw.png"]), 413, stops=(0.2, 1)),
    "explained layers": Row(lambda: stack(100_000, 8, "#ff000080"), 413, stops=(0.2, 0.6, 1),
                            route="/v1/explain?x=1&y=1"),
    "crowd": Row(lambda: crowd(5_000, 3072), 413, stops=(0.3,)),
    "huge points": Row(lambda: strokes("points", 400_000, 1024), 413, stops=(0.5, 2)),
    "huge lines": Row(lambda: strokes("lines", 100_000, 2048), 413, stops=(0.3, 2)),
    "blended huge points": Row(lambda: strokes("points", 30_000, 256, material={"color": "#f001"}),
                               0, stops=(0.5,)),
    "labelled layers": Row(labelled_layers, 413, stops=(0.5, 2)),
    "posed views": Row(posed_views, 0, stops=(0.5, 2)),
    "lights": Row(lights, 0, stops=(0.3,)),
    "soft shadows": Row(lambda: lights(0.1), 0, stops=(0.3, 1)),
    "many rays": Row(cube(size=512, quality="high", samples=16384), 0, stops=(0.3, 1)),
    "traced lights": Row(lambda: lights(0.1, quality="high"), 0, stops=(0.5,)),
    "traced layers": Row(lambda: stack(5_000, 256, "#ff000002", quality="high", pipeline={}), 0,
                         stops=(0.5, 2)),
    "traced crowd": Row(lambda: crowd(20_000, 512, quality="high", samples=1024), 0,
                        stops=(0.3, 2)),
    "traced banner": Row(cube(size=[SIDE, 256], quality="high"), 413, stops=(0.1,)),
    "poster": Row(cube(size=SIDE), 413, stops=(0.3, 1)),
    "outlined poster": Row(cube(size=7000, outline=True), 413, stops=(0.1,)),
    "wide outlines": Row(lambda: stack(300, 1024, tilt=9, outline={"width": 32, "crease": 0}),
                         200, stops=(0.05,)),
    "fisheye": Row(fisheye(5000), 413, stops=(0.3, 2)),
    "sheet": Row(cube(size=4096, outputs=["stages.png"]), 413, stops=(0.3,)),
    "webp": Row(cube(size=6000, outputs=["color.webp"]), 413, stops=(0.8,)),
    "animated png": Row(lambda: noisy_film("animation.png"), 413, stops=(0.5,)),
    "animated webp": Row(lambda: noisy_film("animation.webp"), 0, stops=(0.5, 1)),
    "many frames": Row(cube(size=1, outputs=["animation.webp"], views={"frames": 100_000}), 0,
                       stops=(0.5,)),
    "outputs": Row(cube(size=1024, outputs=["normal.npy"], views={"turntable": 150}), 413),
    "gpu": Row(cube(size=2048, outputs=["diff.png"]), 413),
    "images": Row(two_images, 413, route="/v1/compare"),
    "tiny blocks": Row(tiny_blocks, 413, stops=(0.4,)),
}
