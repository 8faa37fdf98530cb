"""Runs the program, and makes small inputs for it."""
import atexit
import http.client
import io
import json
import os
import socket
import struct
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

import numpy as np
from PIL import Image

RASTERD = str(Path(os.environ.get("RASTERD", "../../build/rasterd")).resolve())
PATIENCE = 120  # seconds; only a hang reaches it

needs_gpu_worker = unittest.skipUnless(Path(RASTERD).with_name("rasterd-gpu").exists(),
                                       "built without EGL")

# No test may touch the user's own data folder, or take their settings.
DATA_HOME = tempfile.TemporaryDirectory()
atexit.register(DATA_HOME.cleanup)
os.environ["XDG_DATA_HOME"] = DATA_HOME.name
for variable in [name for name in os.environ if name.startswith("RASTERD_")]:
    del os.environ[variable]

TRIANGLE_OBJ = b"v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"
CUBE = {"size": 48, "objects": [{"shape": "cube"}]}
# Takes minutes, in little memory, and can stop after any view.
ENDLESS = {"size": 4096, "objects": [{"shape": "sphere"}], "views": {"turntable": 1000}}
UNLIT = ["--size", "32", "--set", "pipeline.shading=unlit"]
RED, GREEN, BLUE = (255, 0, 0), (0, 255, 0), (0, 0, 255)


def quad_obj(library="quad.mtl"):
    return (f"mtllib {library}\nv 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n"
            "vt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nusemtl paint\nf 1/1 2/2 3/3 4/4\n").encode()


def quad_mtl(texture):
    return f"newmtl paint\nKd 1 1 1\nmap_Kd {texture}\n".encode()


def png(pixels):
    """A PNG of an array, or of one colour."""
    stream = io.BytesIO()
    flat = isinstance(pixels, tuple)
    (Image.new("RGB", (4, 4), pixels) if flat else Image.fromarray(pixels)).save(stream, "PNG")
    return stream.getvalue()


def pixels(data):
    return np.asarray(Image.open(io.BytesIO(data)).convert("RGBA"))


def centre(data):
    image = pixels(data)
    return tuple(image[image.shape[0] // 2, image.shape[1] // 2, :3])


def write_terrain_stl(path, side):
    """Writes 2 * side * side triangles of a wavy sheet, one row at a time."""
    record = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("extra", "<u2")])
    with open(path, "wb") as file:
        file.write(bytes(80) + struct.pack("<I", 2 * side * side))
        for row in range(side):
            x = (np.arange(side)[:, None] + [0, 1, 1, 0, 1, 0]) / side
            y = np.broadcast_to((row + np.array([0, 0, 1, 0, 1, 1])) / side, x.shape)
            facets = np.zeros(2 * side, record)
            corners = np.stack([x, y, np.sin(9 * x) * np.cos(7 * y) / 8], -1)
            facets["corners"] = corners.reshape(-1, 3, 3)
            file.write(facets.tobytes())


def files_in(folder):
    """The content of every file below the folder, hidden ones included, by relative path."""
    return {str(path.relative_to(folder)): path.read_bytes()
            for path in sorted(folder.rglob("*")) if path.is_file()}


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError("the condition never came true")
        time.sleep(0.01)


def isas():
    return json.loads(subprocess.check_output([RASTERD, "--version", "--json"]))["isas"]


def form(*parts):
    """The body and headers of a form. Each part is (name, file name or None, bytes)."""
    pieces = []
    for name, file_name, content in parts:
        quoted = "" if file_name is None else f'; filename="{file_name}"'
        head = f'--edge\r\nContent-Disposition: form-data; name="{name}"{quoted}\r\n\r\n'
        pieces += [head.encode(), content, b"\r\n"]
    body = b"".join(pieces)
    return body + b"--edge--\r\n", {"Content-Type": "multipart/form-data; boundary=edge"}


class Service:
    """`rasterd serve` on a free port of the loopback address."""
    COMMAND = "serve"

    def __init__(self, test, *flags, data=None, **options):
        self.log = tempfile.TemporaryFile()
        test.addCleanup(self.log.close)
        self.data = data or Path(test.enterContext(tempfile.TemporaryDirectory()))
        self.process = test.start(self.COMMAND, "--port", "0", "--json", "--data", self.data,
                                  *flags, stdout=subprocess.PIPE, stderr=self.log, **options)
        self.announced = json.loads(self.process.stdout.readline())
        self.port = self.announced["port"]
        self.test = test

    def connect(self):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)
        self.test.addCleanup(connection.close)
        return connection

    def socket(self):
        return self.test.enterContext(socket.create_connection(("127.0.0.1", self.port), PATIENCE))

    def send(self, path, body=None, headers=None, method=None):
        """Starts a request, and returns its connection. A dict goes as JSON."""
        connection = self.connect()
        body = json.dumps(body).encode() if isinstance(body, dict) else body
        connection.request(method or ("GET" if body is None else "POST"), path, body, headers or {})
        return connection

    def ask(self, *request, **options):
        return answer_on(self.send(*request, **options))

    def logged(self):
        return os.pread(self.log.fileno(), 1 << 24, 0).decode(errors="replace")


def answer_on(connection):
    """The response, with its body in `data`."""
    response = connection.getresponse()
    response.data = response.read()
    connection.close()
    return response


class ProgramTest(unittest.TestCase):
    """Each test has an empty working folder."""

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory())) / "work"
        self.folder.mkdir()

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(json.dumps(content).encode() if isinstance(content, dict) else content)
        return path

    def read(self, name):
        return (self.folder / name).read_bytes()

    def start(self, *words, **options):
        process = self.enterContext(
            subprocess.Popen([RASTERD, *map(str, words)], cwd=self.folder, **options))
        self.addCleanup(process.kill)
        return process

    def rasterd(self, *words, status=0, **options):
        result = subprocess.run([RASTERD, *map(str, words)], cwd=self.folder, capture_output=True,
                                timeout=PATIENCE, **options)
        result.stderr = result.stderr.decode(errors="replace")
        self.assertEqual(result.returncode, status, result.stderr)
        return result

    def json(self, *words, **options):
        return json.loads(self.rasterd(*words, "--json", **options).stdout)

    def refused(self, *words, saying, status=2, **options):
        result = self.rasterd(*words, status=status, **options)
        self.assertIn(saying, result.stderr)
        self.assertEqual(result.stdout, b"")

    def peak_megabytes(self, *words):
        """Of the largest process. GNU time starts it, so that Python's memory is not counted."""
        subprocess.run(["time", "-f", "%M", "-o", "peak", RASTERD, *map(str, words)],
                       cwd=self.folder, check=True, capture_output=True)
        return int(self.read("peak")) * 1024 / 1e6
