"""One glTF quad for each group of features."""
import base64
import json
import struct

from seed_parts import PNG, bundle

FORMATS = {"b": 5120, "B": 5121, "h": 5122, "H": 5123, "I": 5125, "f": 5126}
TYPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}
CORNERS = [0, 0, 0, 1, 0, 0, 0, 1, 0, 1, 1, 0.5]


class Quad:
    def __init__(self, **keys):
        self.data = b""
        self.node = {"mesh": 0}
        self.attributes = {}
        self.primitive = {"attributes": self.attributes}
        self.root = {"asset": {"version": "2.0"}, "bufferViews": [], "accessors": [],
                     "meshes": [{"primitives": [self.primitive]}], "nodes": [self.node], **keys}
        self.attributes["POSITION"] = self.accessor("f", 3, CORNERS)
        self.primitive["indices"] = self.accessor("H", 1, [0, 1, 2, 2, 1, 3])

    def add(self, name, item):
        self.root[name].append(item)
        return len(self.root[name]) - 1

    def range(self, data):
        place = {"buffer": 0, "byteOffset": len(self.data), "byteLength": len(data)}
        self.data += data + bytes(-len(data) % 4)
        return place

    def view(self, data):
        return self.add("bufferViews", self.range(data))

    def accessor(self, kind, width, values, **keys):
        view = self.view(struct.pack(f"<{len(values)}{kind}", *values))
        return self.add("accessors", {"bufferView": view, "componentType": FORMATS[kind],
                                      "count": len(values) // width, "type": TYPES[width], **keys})

    def text(self, **buffer):
        return json.dumps({**self.root, "buffers": [buffer]}, separators=(",", ":")).encode()

    def gltf(self, files={}):
        return bundle(self.text(uri="a%20b.bin"), {"a b.bin": self.data, **files})

    def glb(self):
        text = self.text()
        chunks = (struct.pack("<I4s", len(text), b"JSON") + text
                  + struct.pack("<I4s", len(self.data), b"BIN") + self.data)
        return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks


def textured(material):
    quad = Quad(materials=[material], textures=[{"source": 0, "sampler": 0}],
                samplers=[{"wrapS": 33648, "wrapT": 33071, "minFilter": 9986, "magFilter": 9728}],
                images=[{"uri": "a.png"}])
    quad.primitive["material"] = 0
    quad.attributes.update(
        NORMAL=quad.accessor("b", 3, [0, 0, 127] * 4, normalized=True),
        TANGENT=quad.accessor("f", 4, [1, 0, 0, 1] * 4),
        TEXCOORD_0=quad.accessor("f", 2, CORNERS[:8]),
        COLOR_0=quad.accessor("B", 4, range(99, 115), normalized=True))
    return quad


def moving(**keys):
    quad = Quad(**keys)
    quad.attributes.update(JOINTS_0=quad.accessor("B", 4, [0, 1, 0, 0] * 4),
                           WEIGHTS_0=quad.accessor("f", 4, [0.5, 0.5, 0, 0] * 4))
    quad.primitive["targets"] = [{"POSITION": 0}]
    quad.node.update(skin=0, weights=[0.5])
    quad.root["nodes"] += [{"children": [2], "rotation": [0, 0, 0.6, 0.8]}, {"scale": [1, 2, 1]}]
    identity = [i % 5 == 0 for i in range(16)]
    quad.root["skins"] = [{"joints": [1, 2],
                           "inverseBindMatrices": quad.accessor("f", 16, identity * 2)}]
    times = quad.accessor("f", 1, [0, 1])
    plays = [(0, "weights", "STEP", times),
             (1, "rotation", "LINEAR", quad.accessor("f", 4, [0, 0, 0, 1, 0, 0.6, 0, 0.8])),
             (2, "translation", "CUBICSPLINE", quad.accessor("f", 3, [0, 1, 0] * 6))]
    quad.root["animations"] = [{
        "samplers": [{"input": times, "output": values, "interpolation": how}
                     for _, _, how, values in plays],
        "channels": [{"sampler": node, "target": {"node": node, "path": path}}
                     for node, path, _, _ in plays]}]
    return quad


def staged():
    quad = Quad(scenes=[{"nodes": [0, 1]}], scene=0, materials=[{"doubleSided": True}],
                cameras=[{"type": "perspective", "perspective": {"yfov": 0.8, "znear": 0.1}}],
                extensions={"KHR_materials_variants": {"variants": [{"name": "a"}]},
                            "KHR_lights_punctual": {"lights": [
                                {"type": "spot", "intensity": 2, "range": 9, "color": [1, 1, 0],
                                 "spot": {"innerConeAngle": 0.1, "outerConeAngle": 0.5}}]}})
    quad.add("nodes", {"camera": 0, "matrix": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 3, 1],
                       "extensions": {"KHR_lights_punctual": {"light": 0}}})
    quad.node["extensions"] = {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 0}}}
    quad.primitive["extensions"] = {
        "KHR_materials_variants": {"mappings": [{"material": 0, "variants": [0]}]}}
    return quad


def blinking():
    quad = Quad()
    quad.add("nodes", {"mesh": 0, "extensions": {"KHR_node_visibility": {"visible": False}}})
    pointers = ["/nodes/1/extensions/KHR_node_visibility/visible", "/nodes/0/weights/1"]
    quad.root["animations"] = [{
        "samplers": [{"input": quad.accessor("f", 1, [0, 1]), "interpolation": "STEP",
                      "output": quad.accessor("B", 1, [1, 0])}],
        "channels": [{"sampler": 0, "target": {"path": "pointer", "extensions": {
            "KHR_animation_pointer": {"pointer": pointer}}}} for pointer in pointers]}]
    return quad


def sparse_in_mode(mode):
    quad = Quad()
    quad.primitive["mode"] = mode
    quad.root["bufferViews"][0]["byteStride"] = 12
    quad.root["accessors"][0]["sparse"] = {"count": 2, "values": {"bufferView": 0, "byteOffset": 4},
                                           "indices": {"bufferView": 1, "componentType": 5123}}
    return quad


def meshopt():
    quad = Quad()
    # Every byte stands unpacked, as its difference from the same byte of the vertex before.
    vertices = b"\xa0" + b"".join(b"\3" + bytes([0, k // 4 * 2, k % 8, 2] + [0] * 12)
                                  if k % 4 == 0 else b"\0" for k in range(12)) + bytes(32)
    for view, mode, data, count, stride, extra in (
            (0, "ATTRIBUTES", vertices, 4, 12, {"filter": "EXPONENTIAL"}),
            (1, "INDICES", b"\xd1\0\4\4\0\2\x08" + bytes(4), 6, 2, {})):
        quad.root["bufferViews"][view]["extensions"] = {"EXT_meshopt_compression": {
            **quad.range(data), "mode": mode, "count": count, "byteStride": stride, **extra}}
    return quad


def meshopt_1():
    quad = Quad()
    quad.attributes["COLOR_0"] = quad.accessor("H", 4, [0] * 16, normalized=True)
    # Each control mode once, in a channel of 16-bit deltas and in one of rotated XORs.
    channel = b"\1\2\0\7" + b"\1\x1b\0\0\0\x09" + b"\1\2\3\4"
    data = b"\xa1\xe4\xe4" + channel * 2 + bytes(14) + b"\0\x40\0\0\0\0\xff\xff" + b"\1\x32"
    quad.root["bufferViews"][2]["extensions"] = {"KHR_meshopt_compression": {
        **quad.range(data), "mode": "ATTRIBUTES", "count": 4, "byteStride": 8, "filter": "COLOR"}}
    return quad


# The sequential encoding, with plain indices and floats.
DRACO = (b"DRACO\2\2\1\0\0\0" + bytes([2, 4, 1, 0, 1, 2, 2, 1, 3, 1, 1, 0, 9, 3, 0, 0, 0])
         + struct.pack("<12f", *CORNERS))


def draco(data=DRACO):
    quad = Quad()
    quad.primitive["extensions"] = {"KHR_draco_mesh_compression": {
        "bufferView": quad.view(data), "attributes": {"POSITION": 0}}}
    return quad


MAP = {"index": 0}
MASKED = {"alphaMode": "MASK", "alphaCutoff": 0.2, "normalTexture": {**MAP, "scale": 2},
          "occlusionTexture": MAP, "emissiveFactor": [1, 0, 0], "emissiveTexture": MAP,
          "pbrMetallicRoughness": {"metallicFactor": 0.5, "roughnessFactor": 0.5,
                                   "baseColorFactor": [1, 1, 1, 1], "baseColorTexture": {
                                       **MAP, "texCoord": 0, "extensions": {
                                           "KHR_texture_transform": {
                                               "offset": [0, 1], "scale": [2, 2], "rotation": 1}}}}}
GLASS = {"pbrMetallicRoughness": {"metallicFactor": 0, "roughnessFactor": 0.3}, "extensions": {
    "KHR_materials_transmission": {"transmissionFactor": 1, "transmissionTexture": MAP},
    "KHR_materials_volume": {"thicknessFactor": 1, "attenuationDistance": 2,
                             "attenuationColor": [1, 0.5, 0]},
    "KHR_materials_ior": {"ior": 1.4},
    "KHR_materials_specular": {"specularFactor": 1, "specularColorFactor": [1, 1, 2]},
    "KHR_materials_clearcoat": {"clearcoatFactor": 1, "clearcoatNormalTexture": MAP},
    "KHR_materials_sheen": {"sheenColorFactor": [1, 0, 0], "sheenRoughnessFactor": 0.5}}}
COATED = {"pbrMetallicRoughness": {"metallicFactor": 0.5, "roughnessFactor": 0.3}, "extensions": {
    "KHR_materials_iridescence": {"iridescenceFactor": 1, "iridescenceIor": 1.8,
                                  "iridescenceThicknessMaximum": 500,
                                  "iridescenceThicknessTexture": MAP},
    "KHR_materials_anisotropy": {"anisotropyStrength": 0.5, "anisotropyRotation": 1,
                                 "anisotropyTexture": MAP},
    "KHR_materials_diffuse_transmission": {"diffuseTransmissionFactor": 0.5,
                                           "diffuseTransmissionColorFactor": [1, 0.5, 0],
                                           "diffuseTransmissionColorTexture": MAP}}}
BLENDED = {"alphaMode": "BLEND", "extensions": {"KHR_materials_pbrSpecularGlossiness": {
    "diffuseFactor": [1, 1, 1, 0.5], "specularGlossinessTexture": MAP, "glossinessFactor": 0.5}}}

MODELS = [
    *(textured(material).gltf({"a.png": PNG}) for material in (MASKED, GLASS, COATED, BLENDED)),
    *(quad.gltf() for quad in (moving(), staged(), blinking(), meshopt(), meshopt_1(), draco())),
    *(sparse_in_mode(mode).gltf() for mode in (0, 2, 5)),
    Quad().glb(),
    Quad().text(uri="data:;base64," + base64.b64encode(Quad().data).decode()),
]

EXTRAS = {"unit": "inch", "up": [0, 0, 1], "warnings": [{"code": "a", "message": "b"}]}
REPLIES = [Quad(extras=EXTRAS).glb(), Quad(extras=EXTRAS).gltf(), moving(extras=EXTRAS).glb()]
