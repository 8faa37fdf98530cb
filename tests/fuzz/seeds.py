"""Small sound inputs for each target. `python3 seeds.py FOLDER` writes FOLDER/TARGET/NUMBER."""
import io
import json
import struct
import sys
import zipfile
from pathlib import Path

import dae_seeds
import exr_seeds
import fbx_seeds
import gltf_seeds
from image_seeds import IMAGES
from seed_parts import APNG, HDR, PNG, TGA, bundle, png_chunk, png_start

OBJ = b"""mtllib a.mtl
o quad
v 0 0 0
v 1 0 0 1 0 0
v 1 1 0.5
v 0.4 0.3 0
v 0 1 0
vt 0 0
vt 1 0.5
vn 0 0 1
usemtl a
f 1/1/1 2/2/1 3/1/1 \\
 4/2/1 5/1/1
usemtl b
s 1
f -1/1 -2/2 -3/1
l 1 2 3
p 4
"""
MTL = b"""newmtl a
Kd 1 0.5 0
Ks 1 1 1
Ns 20
d 0.5
map_Kd -s 2 2 1 -o 0.5 0 0 -clamp on a.png
map_d a.tga
newmtl b
Ke 1 0 0
Tr 0.2
Pr 0.5
Pm 1
Ps 0.1
Pc 1
map_Pr a.tga
bump -bm 0.5 A.TGA
"""
OBJ_FILES = {"a.mtl": MTL, "a.png": PNG, "a.tga": TGA}
PLAIN_OBJ = b"v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n"

TEXT_STL = b"solid a\n" + b"".join(
    b"facet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 %s\nendloop\nendfacet\n"
    % corner for corner in (b"1 0", b"-1 0.2")) + b"endsolid a\n"


def binary_stl(header, color):
    return header.ljust(80) + struct.pack("<I", 3) + b"".join(
        struct.pack("<12fH", 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, y, y * y, color * y % 65536)
        for y in (-1, 1, 2))


def ply(encoding, elements, body):
    """Each of `elements` is an element's line and its properties, with commas between."""
    lines = "".join(f"element {element}\n".replace(", ", "\nproperty ") for element in elements)
    return f"ply\nformat {encoding} 1.0\ncomment TextureFile a.png\n{lines}end_header\n".encode() \
        + body


XYZ = "float x, float y, float z"
PLYS = [
    ply("ascii", [f"vertex 4, {XYZ}, float red, float green, float blue",
                  "face 1, list uchar int vertex_indices", "edge 1, int vertex1, int vertex2"],
        b"0 0 0 1 0 0\n1 0 0 1 1 0\n1 1 0 0 1 0\n0 1 1 0 0 1\n4 0 1 2 3\n0 2\n"),
    bundle(ply("ascii", [f"vertex 3, {XYZ}", "face 1, list uchar int vertex_index, "
                         "list uchar float texcoord, int texnumber"],
               b"0 0 0\n1 0 0\n0 1 0\n3 0 1 2 6 0 0 1 0 0 1 0\n"), {"a.png": PNG}),
    ply("ascii", [f"vertex 12, {XYZ}"],
        b"".join(b"%d %d %d\n" % (i % 4, i // 4, i % 2) for i in range(12))),
    ply("ascii", [f"vertex 2, {XYZ}, float f_dc_0, float f_dc_1, float f_dc_2, float opacity"],
        b"0 0 0 1 0 0 3\n1 1 0 0 1 0 2\n"),
    ply("binary_little_endian",
        [f"vertex 3, {XYZ}, float nx, float ny, float nz, float s, float t",
         "face 2, list uchar uint vertex_indices, uchar red, uchar green, uchar blue"],
        b"".join(struct.pack("<8f", x, y, 0, 0, 0, 1, x, y) for x, y in ((0, 0), (1, 0), (0, 1)))
        + struct.pack("<B3I3B", 3, 0, 1, 2, 255, 0, 0) * 2),
    ply("binary_big_endian", ["vertex 4, double x, short y, char z", "other 1, list ushort int a",
                              "tristrips 1, list int int vertex_indices"],
        b"".join(struct.pack(">dhb", i % 2, i // 2, 0) for i in range(4))
        + struct.pack(">Hi9i", 1, 7, 8, 0, 1, 2, 3, -1, 3, 2, 0)),
]


def three_mf(resources, looks=("", ""), mesh=""):
    return f"""<?xml version="1.0"?><model unit="inch"><resources>{resources}
<object id="1" pid="2" pindex="0"><mesh><vertices><vertex x="0" y="0" z="0"/>
<vertex x="1" y="0" z="0"/><vertex x="0" y="1" z="0"/><vertex x="0" y="0" z="1"/></vertices>
<triangles><triangle v1="0" v2="1" v3="2" {looks[0]}/><triangle v1="0" v2="3" v3="1" {looks[1]}/>
</triangles>{mesh}</mesh></object><object id="9"><components><component objectid="1"/>
<component objectid="1" transform="0 1 0 -1 0 0 0 0 1 2 0 0"/></components></object>
</resources><build><item objectid="9"/></build></model>""".encode()


PROPERTIES = """<basematerials id="2"><base displaycolor="#FF0000"/><base displaycolor="#0000FF80"/>
</basematerials><m:colorgroup id="3"><m:color color="#00FF00"/><m:color color="#0000FF"/>
</m:colorgroup><m:texture2d id="4" path="/a.png" tilestyleu="mirror" tilestylev="none"/>
<m:texture2dgroup id="5" texid="4"><m:tex2coord u="0" v="0"/><m:tex2coord u="1" v="1"/>
</m:texture2dgroup><m:multiproperties id="6" pids="2 3" blendmethods="multiply">
<m:multi pindices="0 0"/><m:multi pindices="1 1"/></m:multiproperties>
<m:compositematerials id="7" matid="2" matindices="0 1"><m:composite values="0.5 0.5"/>
</m:compositematerials>"""
TETRAHEDRON = """<object id="8"><mesh><vertices><vertex x="0" y="0" z="0"/>
<vertex x="2" y="0" z="0"/><vertex x="0" y="0.7" z="0"/><vertex x="0" y="0" z="1"/></vertices>
<triangles><triangle v1="0" v2="2" v3="1"/><triangle v1="0" v2="1" v3="3"/>
<triangle v1="0" v2="3" v3="2"/><triangle v1="1" v2="2" v3="3"/></triangles></mesh></object>"""
SLICE = """<s:slice ztop="1"><s:vertices><s:vertex x="0" y="0"/><s:vertex x="2" y="1"/>
<s:vertex x="-1" y="2"/></s:vertices><s:polygon startv="0"><s:segment v2="1" pid="3" p1="0" p2="1"/>
<s:segment v2="2"/><s:segment v2="0"/></s:polygon></s:slice>"""
THREE_MFS = [
    bundle(three_mf(PROPERTIES, ('pid="3" p1="0" p2="1" p3="0"', 'pid="5" p1="0" p2="1" p3="1"')),
           {"a.png": PNG}),
    three_mf(PROPERTIES, ('pid="6" p1="0" p2="1" p3="0"', 'pid="7" p1="0"'),
             '<b:beamlattice radius="0.01" ballmode="all" ballradius="0.02" minlength="0.1">'
             '<b:beams><b:beam v1="2" v2="3" r1="0.02" r2="0" cap1="hemisphere" p1="0" p2="1"/>'
             '</b:beams><b:balls><b:ball vindex="2" r="0.01"/></b:balls></b:beamlattice>'),
    three_mf(TETRAHEDRON, mesh='<b:beamlattice radius="0.01" cap="butt" clippingmode="inside" '
             'clippingmesh="8"><b:beams><b:beam v1="1" v2="2"/></b:beams></b:beamlattice>'),
    f"""<model><resources>{TETRAHEDRON}<object id="1"><bo:booleanshape objectid="8"
operation="difference"><bo:boolean objectid="8" transform="1 0 0 0 -1 0 0 0 1 0.2 0.5 0"/>
</bo:booleanshape></object></resources><build><item objectid="1"/></build></model>""".encode(),
    bundle(f"""<model><resources>{PROPERTIES}<s:slicestack id="10" zbottom="-1">{SLICE}<s:sliceref
slicestackid="1" slicepath="/a.model"/></s:slicestack><object id="1" s:slicestackid="10"/>
</resources><build><item objectid="1"/></build></model>""".encode(),
           {"a.model": f'<model unit="inch"><resources><s:slicestack id="1">{SLICE}</s:slicestack>'
                       "</resources></model>".encode()}),
    bundle(three_mf(PROPERTIES.replace('"2 3"', '"3 5"'), ('pid="6" p1="0" p2="1" p3="0"', "")),
           {"a.png": PNG}),
    bundle(b'<model><resources><object id="1"><components><component p:path="/3D/a.model" '
           b'objectid="9"/></components></object></resources><build><item objectid="1"/></build>'
           b"</model>",
           {"3D/a.model": three_mf("", ('paint_color="08883"', 'paint_color="4802FC86"')),
            "_rels/.rels": b'<R><Relationship Target="/3D/3dmodel.model" Type="x/3dmodel"/></R>',
            "Metadata/model_settings.config":
                b'<config><object id="1"><metadata key="extruder" value="2"/>'
                b'<part id="9" subtype="normal_part"/></object><plate><model_instance>'
                b'<metadata key="object_id" value="1"/></model_instance></plate></config>',
            "Metadata/project_settings.config": b'{"filament_colour": ["#FF0000", "#0000FF"]}'}),
    bundle(three_mf("", ('slic3rpe:mmu_segmentation="8"', "")),
           {"Metadata/Slic3r_PE_model.config":
            b'<config><object id="1"><volume firstid="1" lastid="1">'
            b'<metadata key="volume_type" value="NegativeVolume"/></volume></object></config>',
            "Metadata/Slic3r_PE.config":
            b'; extruder_colour = "";#0000FF\n; filament_colour = #FF0000;#00FF00\n'}),
]


def archive(files, method):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as packed:
        for name, content in files.items():
            packed.writestr(zipfile.ZipInfo(name), content, method)
    return stream.getvalue()


def form(*parts):
    return b'multipart/form-data; boundary="b"\n' + b"".join(
        b"--b\r\nContent-Disposition: form-data; %s\r\nContent-Type: a/b\r\n\r\n%s\r\n" % part
        for part in parts) + b"--b--\r\n"


def png_with_rows(color, channels, depth=8, extra=b""):
    width = 5 * channels * depth // 8
    rows = b"".join(bytes([kind]) + bytes(i % 2 for i in range(width)) for kind in range(5))
    return bundle(png_start(5, 5, depth, color) + extra, {"rows": rows})


def scene(files={}, **keys):
    return bundle(json.dumps({"size": [12, 10], "objects": [{"shape": "cube"}], **keys}).encode(),
                  files)


def inline_mesh(mode):
    return {"mesh": {"positions": [[0, 0, 0], [1, 0, 0], [0, 1, 0.5]], "mode": mode,
                     "indices": [0, 1, 2, 2, 1, 0], "normals": [0, 0, 1] * 3,
                     "uvs": [0, 0, 1, 0, 0, 1], "colors": ["#f008", [0, 1, 0], "blue"]},
            "material": {"texture": "checker"}}


STAGES = "vertices clip cull bins blocks overdraw zbuffer barycentric uv mip albedo wireframe"
SCENES = [
    scene(objects=[inline_mesh(mode) for mode in ("triangles", "lines", "points")],
          camera={"azimuth": 10, "elevation": 20, "fov": 30, "margin": 0.1}, up="z"),
    scene(objects=[{"shape": "cube", "scale": [1, 2, 1], "rotation": [10, 20, 30], "id": 7,
                    "translation": [0, 0, 1], "material": {"metallic": 1, "roughness": 0.5}}],
          lights=[{"type": "spot", "position": [0, 0, 4], "direction": [0, 0, -1], "range": 9,
                   "inner_cone_angle": 5, "outer_cone_angle": 40, "intensity": 2},
                  {"type": "directional"}, {"type": "ambient", "color": [1, 0.5, 0]}],
          shadow=True, exposure=2, tone_map="aces", environment="studio", background="environment"),
    scene(camera={"type": "look_at", "eye": [0.2, 0.3, 1], "target": [0, 0, 0], "up": [0, 1, 0],
                  "fov": 60, "near": 0.55, "far": 9}, objects=[inline_mesh("triangles")],
          pipeline={"near_clip": False, "subpixel_bits": 3, "fill_rule": "inclusive",
                    "cull": "back", "antialias": "ssaa4", "shading": "lambert", "wireframe": True},
          outputs=[f"{name}.png" for name in STAGES.split()]),
    scene(camera={"type": "opencv", "K": [[9, 0, 5], [0, 9, 5], [0, 0, 1]], "R": [0.1, 0.2, 0],
                  "t": [0, 0, 2]}, depth_scale=0.001, pipeline={"shading": "unlit"},
          outputs=["depth.png", "normal.png", "object_id.png", "triangle_id.npy", "color.jpg"]),
    scene(camera={"type": "matrix", "view": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, -1, 1],
                  "projection": [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, -1, -1.2], [0, 0, -1, 0]]},
          pipeline={"preset": "ps1"}, background="#123"),
    scene(views={"turntable": 2}, camera={"projection": "orthographic"}, strict=True, shadow=True),
    *(scene(objects=[{"shape": "cube", "scale": 0.5}, {"shape": "plane", "scale": 3}],
            lights=[{"type": "point", "position": [0.1, 1, 0], "size": 0.2, "shadow": True},
                    {"type": "directional", "direction": [1, -1, 0], "size": 5}],
            environment="studio", outline={"width": 1.5}, quality=quality, samples=2)
      for quality in ("fast", "high")),
    scene(views={"frames": 2}, fps=12.5, outputs=["animation.png", "animation.webp"]),
    scene({"a.obj": PLAIN_OBJ}, objects=[{"model": "a.obj", "normals": "flat"}],
          views=[{"name": "a", "size": "4x3"},
                 {"camera": {"type": "look_at", "eye": [1, 1, 3], "height": 2}}]),
    scene({"query": b"?camera.azimuth=90&objects.0.translation=1,0,2&objects.1.shape=plane"
                    b'&background=%23369&lights=[{"type":"point"}]&up=null'}),
]

SEEDS = {
    "3mf": THREE_MFS,
    "assimp": gltf_seeds.REPLIES,
    "dae": dae_seeds.MODELS,
    "fbx": fbx_seeds.MODELS,
    "gltf": gltf_seeds.MODELS,
    "hdr": [HDR, b"#?RGBE\r\n\r\n-Y 2 +X 2\r\n" + bytes([9, 99, 200, 128] * 4), PNG,
            *exr_seeds.IMAGES],
    "image": IMAGES,
    "multipart": [
        form((b'name="scene"', b'{"objects": [{"model": "a.obj"}]}'),
             (b'name="f"; filename="a.obj"', PLAIN_OBJ)),
        form((b"name=f; filename*=utf-8''d%2Fa.obj", PLAIN_OBJ),
             (b'name="g"; filename="C:\\a\\"b.mtl"', b"newmtl a"), (b'name="empty"', b""))],
    "obj": [bundle(OBJ, OBJ_FILES), PLAIN_OBJ, b"v 0,5 0 0\nv 1 0 0\nv 0 1 0\n#MRGB ff102030\n",
            PLAIN_OBJ.decode().encode("utf-16"),
            bundle(OBJ, {"a.mtl": b"# Blender\nnewmtl a\nmap_Ns a.tga\nnorm a.tga", "a.tga": TGA})],
    "off": [b"OFF\n4 3 0\n0 0 0\n1 0 0\n1 1 0\n0 1 1\n4 0 1 2 3 255 0 0\n2 0 2\n1 3 # a point\n",
            b"CNOFF3 0 0\n0 0 0 0 0 1 1 0 0 1\n1 0 0 0 0 1 0 1 0 1\n0 1 0 0 0 1 0 0 1 1\n"],
    "ply": PLYS,
    "png": [PNG, APNG, TGA, png_with_rows(0, 1), png_with_rows(2, 3), png_with_rows(4, 2),
            png_with_rows(6, 4), png_with_rows(2, 3, 16),
            png_with_rows(3, 1, 8, png_chunk(b"PLTE", bytes(768)) + png_chunk(b"tRNS", b"\1\2")),
            b"BM" + struct.pack("<I4xIIiiHH24x", 70, 54, 40, 2, 2, 1, 24) + bytes(range(16))],
    "scene": SCENES,
    "stl": [TEXT_STL, binary_stl(b"solid a", 0), binary_stl(b"COLOR=\0\0\xff\xff", 31),
            binary_stl(b"", 0x8011)],
    "zip": [archive({"k/a.obj": OBJ, **OBJ_FILES}, zipfile.ZIP_DEFLATED),
            bundle(archive({"a.obj": PLAIN_OBJ, "d/b.stl": TEXT_STL}, zipfile.ZIP_STORED),
                   {"member": b"b.stl"}),
            archive({"a.obj": PLAIN_OBJ}, zipfile.ZIP_BZIP2),
            archive(dae_seeds.KMZ_FILES, zipfile.ZIP_STORED),
            archive(dae_seeds.ZAE_FILES, zipfile.ZIP_STORED),
            archive({"3D/3dmodel.model": three_mf("")}, zipfile.ZIP_DEFLATED)],
}


def write_seeds(folder):
    for target, seeds in SEEDS.items():
        (folder / target).mkdir(parents=True, exist_ok=True)
        for number, seed in enumerate(seeds):
            (folder / target / str(number)).write_bytes(seed)


if __name__ == "__main__":
    write_seeds(Path(sys.argv[1]))
