"""The inputs of `everything`. Each writes its files into a folder, and returns its scene."""
import colorsys
import json
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from model_files import (WRITERS, Gltf, Mesh, bare, grid_triangles, ring, ring_points, write_gltf,
                         write_obj, write_ply, write_stl)

FULL_HD = [1920, 1080]
SCHEMA = Path(__file__).resolve().parents[2] / "proto/scene.schema.json"


class Workload(NamedTuple):
    name: str
    amount: int
    unit: str
    make: Callable[[Path, int], dict]


def model_scene(path, write, *arguments, **options):
    write(path, *arguments, **options)
    return {"objects": [{"model": path.name}]}


def one_format(name, folder, triangles):
    return model_scene(folder / name, WRITERS[name], ring(triangles))


def textured(folder, triangles):
    x, y = np.meshgrid(np.arange(512), np.arange(512))
    texture = np.stack([x // 2, y // 2, 255 * ((x // 32 + y // 64) % 2)], -1)
    return model_scene(folder / "ring.glb", write_gltf, ring(triangles), texture)


def picture(keys, folder, pixels):
    """The same textured model in a square image of so many pixels."""
    return textured(folder, 20_000) | {"size": round(pixels ** 0.5)} | keys


def icon(folder, triangles):
    return textured(folder, triangles) | {"size": 64}


def slivers(folder, triangles):
    """A ruled surface, each of whose triangles runs aslant from its foot to its top."""
    angles = np.linspace(0, 2 * np.pi, triangles // 2 + 1)[:, None] + [0, 2]
    positions = np.stack([np.cos(angles), 0 * angles + [-0.7, 0.7], np.sin(angles)], -1)
    mesh = Mesh(positions.reshape(-1, 3), grid_triangles(triangles // 2, 1))
    return model_scene(folder / "slivers.stl", write_stl, mesh) | {"size": FULL_HD, "up": "y"}


def hue(turns):
    return colorsys.hsv_to_rgb(turns % 1, 0.7, 0.9)


def layers(alpha, material, folder, count):
    """Planes that fill the view, the farthest first, each turned a little further."""
    return {"size": FULL_HD, "camera": {"type": "look_at", "eye": [0, 3, 0], "up": [0, 0, -1]},
            "objects": [{"shape": "plane", "scale": 8, "translation": [0, i / count, 0],
                         "rotation": [0, 7 * i, 0],
                         "material": {"color": [*hue(i / 10), alpha], **material}}
                        for i in range(count)]}


def lattice(count):
    """Places on a wavy sheet, 1.5 apart."""
    z, x = np.divmod(np.arange(count), int(np.ceil(count ** 0.5)))
    side = x.max() + 1
    return np.stack([x, side / 12 * np.sin(9 * x / side) * np.cos(7 * z / side), z], -1) * 1.5


def scene_objects(folder, count):
    """With a tenth as many materials."""
    shapes = ["cube", "sphere", "torus"]
    return {"size": FULL_HD, "objects": [
        {"shape": shapes[i % 3], "translation": place,
         "material": {"color": hue(i % (count // 10) * 10 / count), "roughness": 0.4}}
        for i, place in enumerate(lattice(count).round(3).tolist())]}


def gltf_objects(folder, count):
    """Each has a mesh of its own, and there are a tenth as many materials."""
    gltf = Gltf(materials=[
        {"pbrMetallicRoughness": {"baseColorFactor": [*hue(10 * i / count), 1],
                                  "metallicFactor": 0}} for i in range(count // 10)])
    mesh = ring(100)
    mesh = mesh._replace(positions=mesh.positions / 2)
    meshes = [gltf.primitive(mesh) | {"material": i % (count // 10)} for i in range(count)]
    nodes = [{"mesh": i, "translation": place} for i, place in enumerate(lattice(count).tolist())]
    return model_scene(folder / "objects.glb", gltf.write, meshes, nodes) | {"size": FULL_HD}


def pebble():
    corners = np.vstack([np.eye(3), -np.eye(3)])
    faces = [[0, 1, 2], [1, 3, 2], [3, 4, 2], [4, 0, 2], [1, 0, 5], [3, 1, 5], [4, 3, 5], [0, 4, 5]]
    return Mesh(0.7 * corners, np.array(faces), corners)


def gpu_instances(folder, count):
    name = "EXT_mesh_gpu_instancing"
    gltf = Gltf(extensionsUsed=[name])
    node = {"mesh": 0,
            "extensions": {name: {"attributes": {"TRANSLATION": gltf.accessor(lattice(count))}}}}
    return model_scene(folder / "instances.glb", gltf.write, [gltf.primitive(pebble())],
                       [node]) | {"size": FULL_HD}


def node_instances(folder, count):
    gltf = Gltf()
    nodes = [{"mesh": 0, "translation": place} for place in lattice(count).round(3).tolist()]
    return model_scene(folder / "nodes.glb", gltf.write, [gltf.primitive(pebble())],
                       [*nodes, {"children": list(range(count))}], [count]) | {"size": FULL_HD}


def scene_instances(folder, count):
    write_gltf(folder / "pebble.glb", pebble())
    return {"size": FULL_HD, "objects": [{"model": "pebble.glb", "translation": place}
                                         for place in lattice(count).round(3).tolist()]}


def cards(mode, folder, count):
    """Leaves of one size, turned at random, in a ball."""
    random = np.random.default_rng(1)
    centres, across, along = (v / np.linalg.norm(v, axis=-1, keepdims=True)
                              for v in random.normal(size=(3, count, 1, 3)))
    centres *= random.random((count, 1, 1)) ** (1 / 3)
    uvs = np.array([[0, 0], [1, 0], [0, 1], [1, 1]])
    positions = centres + 0.06 * ((uvs[:, :1] - 0.5) * across + (uvs[:, 1:] - 0.5) * along)
    triangles = (4 * np.arange(count)[:, None] + [0, 1, 2, 2, 1, 3]).reshape(-1, 3)
    x, y = np.meshgrid(*2 * [np.linspace(-1, 1, 256)])
    inside = np.clip(8 * (0.7 * (1 - y * y) - abs(x)), 0, 1)
    leaf = np.stack([70 + 50 * y, 150 - 80 * abs(x), 40 + 0 * x,
                     (255 if mode == "MASK" else 110) * inside], -1)
    mesh = Mesh(positions.reshape(-1, 3), triangles, uvs=np.tile(uvs, (count, 1)))
    return model_scene(folder / "leaves.glb", write_gltf, mesh, leaf, alphaMode=mode,
                       doubleSided=True) | {"size": FULL_HD}


def cloud(folder, count):
    """In no order and without normals, which is the most work."""
    angles = 2 * np.pi * np.random.default_rng(1).random((2, count), np.float32)
    mesh = Mesh(ring_points(*angles)[0], np.zeros((0, 3), int))
    return model_scene(folder / "cloud.ply", write_ply, mesh) | {"size": FULL_HD}


def dense(folder, triangles):
    return model_scene(folder / "dense.ply", write_ply, ring(triangles)) | {"size": FULL_HD}


def unconnected(folder, triangles):
    """Each triangle is shrunk a little, so that no two share a corner."""
    mesh = ring(triangles)
    corners = mesh.positions[mesh.triangles]
    corners += 0.05 * (corners.mean(1, keepdims=True) - corners)
    soup = Mesh(corners.reshape(-1, 3), np.arange(corners.size // 3).reshape(-1, 3))
    return model_scene(folder / "soup.stl", write_stl, soup)


def inline_mesh(folder, triangles):
    mesh = bare(ring(triangles))
    return {"objects": [{"mesh": {"positions": mesh.positions.astype(float).round(6).tolist(),
                                  "indices": mesh.triangles.tolist()}}]}


def large_obj(folder, megabytes):
    return model_scene(folder / "large.obj", write_obj, ring(megabytes * 8_900))


def workloads():
    for name in WRITERS:
        yield Workload(f"format/{name}", 200_000, "triangles", partial(one_format, name))
    for shading in ("pbr", "lambert", "vertex", "unlit"):
        for antialias in ("none", "msaa4", "ssaa4"):
            keys = {"pipeline": {"shading": shading, "antialias": antialias}}
            yield Workload(f"mode/{shading}-{antialias}", 1600 ** 2, "pixels",
                           partial(picture, keys))
    for name in json.loads(SCHEMA.read_text())["properties"]["outputs"]["items"]["enum"]:
        # These two time an EGL driver.
        if name not in ("gpu.png", "diff.png"):
            yield Workload(f"output/{name}", 1024 ** 2, "pixels",
                           partial(picture, {"outputs": [name]}))
    for name, amount, unit, make in [
        ("slivers", 100_000, "triangles", slivers),
        ("opaque-layers", 10, "layers", partial(layers, 1, {})),
        ("blended-layers", 10, "layers", partial(layers, 0.2, {})),
        ("textured-blended-layers", 10, "layers", partial(layers, 0.2, {"texture": "checker"})),
        ("blended-leaves", 100_000, "leaves", partial(cards, "BLEND")),
        ("masked-leaves", 100_000, "leaves", partial(cards, "MASK")),
        ("scene-objects", 10_000, "objects", scene_objects),
        ("gltf-objects", 10_000, "objects", gltf_objects),
        ("gpu-instances", 1_000_000, "instances", gpu_instances),
        ("node-instances", 1_000_000, "instances", node_instances),
        ("scene-instances", 1_000_000, "instances", scene_instances),
        ("cloud", 10_000_000, "points", cloud),
        ("dense", 50_000_000, "triangles", dense),
        ("unconnected", 10_000_000, "triangles", unconnected),
        ("icon", 1_000_000, "triangles", icon),
        ("poster", 16384 ** 2, "pixels", partial(picture, {})),
        ("inline-mesh", 2_000_000, "triangles", inline_mesh),
        ("large-obj", 200, "MB", large_obj),
    ]:
        yield Workload(f"stress/{name}", amount, unit, make)
