"""Makes meshes, and writes them in each model format as common exporters do."""
import io
import json
import struct
import subprocess
import zipfile
from typing import NamedTuple

import numpy as np
from PIL import Image


class Mesh(NamedTuple):
    positions: np.ndarray
    triangles: np.ndarray
    normals: np.ndarray | None = None
    uvs: np.ndarray | None = None


def ring_points(u, v):
    """Positions and normals on a bumpy torus, at angles around its axis and around its tube."""
    normals = np.stack([np.cos(u) * np.cos(v), np.sin(v) + 0 * u, -np.sin(u) * np.cos(v)], -1)
    centres = np.stack([np.cos(u), 0 * u, -np.sin(u)], -1)
    radii = 0.4 + 0.04 * np.sin(12 * u) * np.sin(6 * v)
    return (centres + normals * radii[..., None]).reshape(-1, 3), normals.reshape(-1, 3)


def grid_triangles(rows, columns):
    """Of a grid with rows + 1 rows of columns + 1 vertices."""
    first = np.arange(rows, dtype="<u4")[:, None] * (columns + 1) + np.arange(columns, dtype="<u4")
    steps = np.array([0, columns + 1, 1, 1, columns + 1, columns + 2], "<u4")
    return (first[..., None] + steps).reshape(-1, 3)


def ring(triangles):
    """That torus, with about so many triangles."""
    columns = round((triangles / 4) ** 0.5)
    u, v = (np.linspace(0, 1, count + 1, dtype="<f4") for count in (2 * columns, columns))
    positions, normals = ring_points(2 * np.pi * u[:, None], 2 * np.pi * v)
    uvs = np.stack(np.meshgrid(u, v, indexing="ij"), -1).reshape(-1, 2)
    return Mesh(positions, grid_triangles(2 * columns, columns), normals, uvs)


def bare(mesh):
    return Mesh(mesh.positions, mesh.triangles)


def png(pixels):
    stream = io.BytesIO()
    Image.fromarray(pixels.astype(np.uint8)).save(stream, "PNG", compress_level=1)
    return stream.getvalue()


def write_rows(file, pattern, rows):
    for start in range(0, len(rows), 1 << 16):
        some = rows[start:start + (1 << 16)]
        file.write((pattern * len(some) % tuple(some.ravel().tolist())).encode())


def write_obj(path, mesh):
    with open(path, "wb") as file:
        write_rows(file, "v %.6f %.6f %.6f\n", mesh.positions)
        if mesh.normals is None:
            write_rows(file, "f %d %d %d\n", mesh.triangles + 1)
            return
        write_rows(file, "vt %.6f %.6f\n", mesh.uvs)
        write_rows(file, "vn %.4f %.4f %.4f\n", mesh.normals)
        write_rows(file, "f" + " %d/%d/%d" * 3 + "\n", np.repeat(mesh.triangles + 1, 3, axis=1))


def write_stl(path, mesh):
    facets = np.zeros(len(mesh.triangles), [("normal", "<f4", 3), ("corners", "<f4", (3, 3)),
                                            ("attribute", "<u2")])
    facets["corners"] = mesh.positions[mesh.triangles]
    with open(path, "wb") as file:
        file.write(bytes(80) + struct.pack("<I", len(facets)))
        facets.tofile(file)


def write_text_stl(path, mesh):
    corners = mesh.positions[mesh.triangles]
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    with open(path, "wb") as file:
        file.write(b"solid ring\n")
        write_rows(file, "  facet normal %e %e %e\n    outer loop\n" + "      vertex %e %e %e\n" * 3
                   + "    endloop\n  endfacet\n", np.hstack([normals, corners.reshape(-1, 9)]))
        file.write(b"endsolid ring\n")


def write_ply(path, mesh, text=False):
    with open(path, "wb") as file:
        file.write((f"ply\nformat {'ascii' if text else 'binary_little_endian'} 1.0\n"
                    f"element vertex {len(mesh.positions)}\n"
                    "property float x\nproperty float y\nproperty float z\n"
                    f"element face {len(mesh.triangles)}\n"
                    "property list uchar int vertex_indices\nend_header\n").encode())
        if text:
            write_rows(file, "%g %g %g\n", mesh.positions)
            write_rows(file, "3 %d %d %d\n", mesh.triangles)
            return
        mesh.positions.astype("<f4").tofile(file)
        faces = np.empty(len(mesh.triangles), [("count", "u1"), ("indices", "<u4", 3)])
        faces["count"], faces["indices"] = 3, mesh.triangles
        faces.tofile(file)


def write_3mf(path, mesh):
    schemas = "http://schemas.openxmlformats.org/package/2006"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("[Content_Types].xml", f'<Types xmlns="{schemas}/content-types"/>')
        archive.writestr("_rels/.rels", (
            f'<Relationships xmlns="{schemas}/relationships"><Relationship Id="r" '
            'Target="/3D/3dmodel.model" '
            'Type="http://schemas.microsoft.com/3dmanufacturing/2013/01/3dmodel"/>'
            '</Relationships>'))
        with archive.open("3D/3dmodel.model", "w") as file:
            file.write(b'<model xmlns="http://schemas.microsoft.com/3dmanufacturing/core/2015/02">'
                       b'<resources><object id="1" type="model"><mesh><vertices>\n')
            write_rows(file, '     <vertex x="%.6f" y="%.6f" z="%.6f"/>\n', mesh.positions)
            file.write(b"</vertices><triangles>\n")
            write_rows(file, '     <triangle v1="%d" v2="%d" v3="%d"/>\n', mesh.triangles)
            file.write(b'</triangles></mesh></object></resources>'
                       b'<build><item objectid="1"/></build></model>')


class Gltf:
    """A document with one buffer. `keys` are further keys of its root."""

    def __init__(self, **keys):
        self.root = {"asset": {"version": "2.0"}, "bufferViews": [], "accessors": [], **keys}
        self.buffer = bytearray()

    def view(self, data):
        views = self.root["bufferViews"]
        views.append({"buffer": 0, "byteOffset": len(self.buffer), "byteLength": len(data)})
        self.buffer += data + bytes(-len(data) % 4)
        return len(views) - 1

    def accessor(self, values):
        """Indices if the array is flat, and otherwise rows of floats."""
        flat = values.ndim == 1
        values = values.astype("<u4" if flat else "<f4")
        self.root["accessors"].append({
            "bufferView": self.view(values.tobytes()), "count": len(values),
            "componentType": 5125 if flat else 5126,
            "type": "SCALAR" if flat else f"VEC{values.shape[1]}",
            **({} if flat else {"min": values.min(0).tolist(), "max": values.max(0).tolist()})})
        return len(self.root["accessors"]) - 1

    def primitive(self, mesh):
        arrays = {"POSITION": mesh.positions, "NORMAL": mesh.normals, "TEXCOORD_0": mesh.uvs}
        return {"indices": self.accessor(mesh.triangles.ravel()), "attributes": {
            name: self.accessor(values) for name, values in arrays.items() if values is not None}}

    def write(self, path, meshes, nodes, roots=None):
        self.root |= {"meshes": [{"primitives": [primitive]} for primitive in meshes],
                      "nodes": nodes, "scenes": [{"nodes": roots or list(range(len(nodes)))}],
                      "buffers": [{"byteLength": len(self.buffer)}]}
        if path.suffix == ".gltf":
            self.root["buffers"][0]["uri"] = path.stem + ".bin"
            path.with_suffix(".bin").write_bytes(self.buffer)
            path.write_text(json.dumps(self.root))
            return
        text = json.dumps(self.root).encode()
        text += b" " * (-len(text) % 4)
        path.write_bytes(struct.pack("<4sII", b"glTF", 2, 28 + len(text) + len(self.buffer))
                         + struct.pack("<I4s", len(text), b"JSON") + text
                         + struct.pack("<I4s", len(self.buffer), b"BIN") + self.buffer)


def write_gltf(path, mesh, texture=None, **material):
    """`texture` holds the pixels of a base colour texture."""
    gltf = Gltf(materials=[{"pbrMetallicRoughness": {"metallicFactor": 0}, **material}])
    if texture is not None:
        gltf.root |= {"images": [{"bufferView": gltf.view(png(texture)), "mimeType": "image/png"}],
                      "textures": [{"source": 0}]}
        gltf.root["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"] = {"index": 0}
    gltf.write(path, [gltf.primitive(mesh) | {"material": 0}], [{"mesh": 0}])


def write_through(convert):
    """A writer that lets convert(source, path) make the file from an OBJ."""
    def write(path, mesh):
        source = path.with_suffix(".obj")
        write_obj(source, mesh)
        convert(source, path)
        source.unlink()
    return write


def assimp_export(source, path):
    # assimp 5.2 cannot read the binary FBX files that it writes.
    kind = {".fbx": "fbxa", ".dae": "collada"}[path.suffix]
    subprocess.run(["assimp", "export", source, path, f"-f{kind}", "-jiv"], check=True,
                   capture_output=True)


def zip_up(source, path):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(source, source.name)


# By the name of the file that each writes.
WRITERS = {
    "ring.obj": write_obj,
    "bare.obj": lambda path, mesh: write_obj(path, bare(mesh)),
    "binary.stl": write_stl,
    "text.stl": write_text_stl,
    "binary.ply": write_ply,
    "text.ply": lambda path, mesh: write_ply(path, mesh, text=True),
    "ring.3mf": write_3mf,
    "ring.glb": write_gltf,
    "ring.gltf": write_gltf,
    "ring.fbx": write_through(assimp_export),
    "ring.dae": write_through(assimp_export),
    "ring.zip": write_through(zip_up),
}
