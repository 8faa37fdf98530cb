"""FBX scenes as text and as binary, from one tree of (name, values, children) each."""
import base64
import struct
import zlib

from seed_parts import PNG

SECOND = 46186158000


def text(records):
    def value(item):
        if isinstance(item, bytes):
            item = base64.b64encode(item).decode()
        return f'"{item}"' if isinstance(item, str) else str(item)

    lines = ""
    for name, values, *children in records:
        if isinstance(values, list):
            lines += f"{name}: *{len(values)} {{\na: {','.join(map(str, values))}\n}}\n"
        else:
            lines += f"{name}: {','.join(map(value, values))}"
            lines += f" {{\n{text(children)}}}\n" if children else "\n"
    return lines


def binary_value(item, deflate):
    if isinstance(item, list):
        kind = "d" if any(isinstance(number, float) for number in item) else "q"
        data = struct.pack(f"<{len(item)}{kind}", *item)
        data = zlib.compress(data) if deflate else data
        return struct.pack("<cIII", b"d" if kind == "d" else b"l", len(item), deflate,
                           len(data)) + data
    if isinstance(item, (str, bytes)):
        data = item.encode() if isinstance(item, str) else item
        return struct.pack("<cI", b"S", len(data)) + data
    return struct.pack("<cd", b"D", item) if isinstance(item, float) else struct.pack(
        "<cq", b"L", item)


def binary(records, version=7400):
    header = struct.Struct("<QQQB" if version >= 7500 else "<IIIB")

    def write(records, start):
        out = b""
        for name, values, *children in records:
            values = [values] if isinstance(values, list) else values
            data = b"".join(binary_value(item, version >= 7500) for item in values)
            inner = start + len(out) + header.size + len(name) + len(data)
            body = write(children, inner) if children else b""
            out += header.pack(inner + len(body), len(values), len(data), len(name))
            out += name.encode() + data + body
        return out + bytes(header.size)

    return b"Kaydara FBX Binary  \0\x1a\0" + struct.pack("<I", version) + write(records, 27)


def properties(values):
    return ("Properties70", (), *(("P", (name, "", "", "A", *value))
                                  for name, value in values.items()))


def scene(objects, links, version=7400, more=()):
    return [("FBXHeaderExtension", (), ("FBXVersion", (version,))), ("Objects", (), *objects),
            ("Connections", (), *(("C", ("OP" if len(link) > 2 else "OO", *link))
                                  for link in links)), *more]


def element(kind, mapping, *lists):
    return (f"LayerElement{kind}", (0,), ("MappingInformationType", (mapping,)), *lists)


POLYGONS = (("Vertices", [0., 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 1]),
            ("PolygonVertexIndex", [0, 1, 2, -4, 0, 2, -2]))
MESH = ("Geometry", (1, "g", "Mesh"), *POLYGONS,
        element("Normal", "ByPolygon", ("Normals", [0., 0, 1, 0, 1, 0])),
        element("UV", "ByVertice", ("UV", [0., 0, 1, 1]), ("UVIndex", [0, 1, 1, 0])),
        element("UV", "AllSame", ("Name", ("b",)), ("UV", [0.5, 0])),
        element("Color", "AllSame", ("Colors", [1., 0, 0, 1])),
        element("Material", "ByPolygon", ("Materials", [0, 1])))
NODE = ("Model", (2, "n", "Mesh"), properties({
    "Lcl Rotation": (10, 20, 30), "PreRotation": (0, 90, 0), "ScalingPivot": (1, 0, 0),
    "InheritType": (2,), "RotationOrder": (3,), "GeometricScaling": (1, 2, 1), "Visibility": (1,)}))

TEXTURED = scene([
    MESH, NODE,
    ("Material", (3, "a", ""), properties({"DiffuseColor": (1, 0, 0), "Shininess": (9,)})),
    ("Material", (4, "b", ""), properties({"Maya|baseColor": (0, 1, 0), "Maya|roughness": (.5,)})),
    ("LayeredTexture", (5, "l", ""), ("BlendModes", (5, 2)), ("Alphas", (1, .5))),
    ("Texture", (6, "t", ""), properties({"UVSet": ("b",), "Scaling": (2, 2, 1)})),
    ("Video", (7, "v", "Clip"), ("Filename", ("a.png",)), ("Content", (PNG,))),
    ("Model", (8, "c", "Camera"), properties({"ApertureMode": (1,), "FieldOfView": (50,)})),
], [(1, 2), (3, 2), (4, 2), (5, 3, "DiffuseColor"), (6, 5), (6, 5), (7, 6), (6, 3, "Bump"),
    (6, 4, "Maya|opacity"), (2, 8, "LookAtProperty")])

ANIMATED = scene([
    MESH, NODE, ("Model", (3, "bone", "LimbNode"), properties({"Lcl Scaling": (1, 2, 3)})),
    ("Deformer", (4, "s", "Skin"), ("SkinningType", ("Blend",)), ("Indexes", [0]),
     ("BlendWeights", [.5])),
    ("Deformer", (5, "c", "Cluster"), ("Indexes", [0, 2]), ("Weights", [1., .5]),
     ("Transform", [1., 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1])),
    ("Deformer", (6, "b", "BlendShape")),
    ("Deformer", (7, "k", "BlendShapeChannel"), ("DeformPercent", (70,)),
     ("FullWeights", [50., 100])),
    ("Geometry", (8, "s", "Shape"), ("Indexes", [1]), ("Vertices", [0., 0, 1])),
    ("AnimationStack", (9, "a", "")), ("AnimationLayer", (10, "l", "")),
    ("AnimationCurveNode", (11, "R", ""), properties({"d|Y": (5,)})),
    ("AnimationCurve", (12, "", ""), ("KeyTime", [0, SECOND // 8, SECOND // 4]),
     ("KeyValueFloat", [0., 9, 3]), ("KeyAttrFlags", [0x6108, 0x208]),
     ("KeyAttrDataFloat", [0] * 8), ("KeyAttrRefCount", [2, 1]),
     ("Post-Extrapolation", (), ("Type", (ord("A"),)), ("Repetition", (3,)))),
], [(1, 2), (2, 3), (4, 1), (5, 4), (3, 5), (6, 1), (7, 6), (8, 7), (8, 7), (10, 9), (11, 10),
    (11, 3, "Lcl Rotation"), (11, 7, "DeformPercent"), (12, 11, "d|X")])

OLD = scene([
    ("Model", ("Model::n", "Mesh"), *((name, tuple(values)) for name, values in POLYGONS),
     element("Texture", "ByPolygon", ("TextureId", (0, -1))),
     ("Shape", ("s",), ("Indexes", (1,)), ("Vertices", (0, 0, 1)))),
    ("Texture", ("Texture::t", ""), ("FileName", ("a.png",))),
], [("Texture::t", "Model::n")], 6100, [("Takes", (), ("Take", ("t",), (
    "Model", ("Model::n",),
    ("Channel", ("s",), ("Key", (0, 0, *b"Us", 1, 2, *b"a", .3, .4, SECOND, 9, *b"Cn"))))))])

MODELS = [*(text(records).encode() for records in (TEXTURED, ANIMATED, OLD)), binary(TEXTURED),
          binary(ANIMATED), binary(ANIMATED, 7500), binary(OLD, 6100)]
