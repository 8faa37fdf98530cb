"""Models of one glTF material, and scenes whose light has a closed form."""
import base64
import itertools
import json
import math

import numpy as np

from scene_test import SceneTest

GLASS = {"pbrMetallicRoughness": {"metallicFactor": 0, "roughnessFactor": 0},
         "extensions": {"KHR_materials_transmission": {"transmissionFactor": 1},
                        "KHR_materials_volume": {"thicknessFactor": 1}}}


def matte(color=(1, 1, 1), **keys):
    return {"pbrMetallicRoughness": {"baseColorFactor": [*color, 1], "metallicFactor": 0},
            "extensions": {"KHR_materials_specular": {"specularFactor": 0}}} | keys


LAMP = matte((0, 0, 0), emissiveFactor=[1, 1, 1])
SQUARE = [[-0.5, 0, 0.5], [0.5, 0, 0.5], [0.5, 0, -0.5], [-0.5, 0, 0.5], [0.5, 0, -0.5],
          [-0.5, 0, -0.5]]


def model_of(corners, material, texture=None):
    """Its texture lies on the XZ plane, one unit across and centred."""
    def uri(data):
        return "data:application/octet-stream;base64," + base64.b64encode(data).decode()

    corners = np.array(corners, "<f4")
    data = corners.tobytes() + (corners[:, ::2] + 0.5).astype("<f4").tobytes()
    accessor = {"bufferView": 0, "componentType": 5126, "count": len(corners)}
    primitive = {"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "material": 0}
    return json.dumps({
        "asset": {"version": "2.0"}, "nodes": [{"mesh": 0}], "materials": [material],
        "meshes": [{"primitives": [primitive]}],
        "buffers": [{"byteLength": len(data), "uri": uri(data)}],
        "bufferViews": [{"buffer": 0, "byteLength": len(data)}],
        "accessors": [accessor | {"type": "VEC3"},
                      accessor | {"type": "VEC2", "byteOffset": corners.nbytes}],
        **({"textures": [{"source": 0}], "images": [{"uri": uri(texture)}]} if texture else {}),
    }).encode()


def cube_of(material):
    top = np.array(SQUARE) + [0, 0.5, 0]
    faces = [np.roll(top * [1, side, side], turns, 1)
             for side, turns in itertools.product((1, -1), range(3))]
    return model_of(np.concatenate(faces), material)


def linear(codes):
    stored = codes / 255
    return np.where(stored <= 0.04045, stored / 12.92, ((stored + 0.055) / 1.055) ** 2.4)


def sun(direction, **keys):
    """A white matte surface that faces it shows 1."""
    return {"type": "directional", "direction": direction, "intensity": math.pi} | keys


class LightTest(SceneTest):
    SIDE = 200
    # The places of a picture's columns, as on_floor gives it.
    XS = (np.arange(SIDE) + 0.5) / (SIDE / 4) - 2

    def model(self, content, **keys):
        name = f"{len(list(self.folder.glob('*.gltf')))}.gltf"
        self.write(name, content)
        return {"model": name} | keys

    def floor(self, color=(1, 1, 1), side=50):
        return self.model(model_of(SQUARE, matte(color)), scale=side)

    def light(self, scene):
        return linear(self.picture({"tone_map": "none", "background": "black"} | scene)[..., :3])

    def on_floor(self, objects, lights, unit=1, ceiling=0.01, **keys):
        """The light on the floor from -2 to 2 units, as seen from `ceiling` units above it."""
        camera = {"type": "look_at", "eye": [0, ceiling * unit, 0], "target": [0, 0, 0],
                  "up": [0, 0, -1], "height": 4 * unit}
        return self.light({"size": self.SIDE, "camera": camera, "objects": objects,
                           "lights": lights} | keys)
