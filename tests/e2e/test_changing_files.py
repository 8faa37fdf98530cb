"""Files that change while they are read, or in ways that their times do not show."""
import contextlib
import json
import mmap
import os
import select
import signal
import subprocess
import tempfile
import time
from pathlib import Path

from support import (BLUE, CUBE, GREEN, PATIENCE, RED, TRIANGLE_OBJ, UNLIT, ProgramTest, Service,
                     answer_on, centre, files_in, quad_obj, wait_until, write_terrain_stl)

RENDER = "/v1/render?size=32&pipeline.shading=unlit"
QUIET_SECONDS = 2.2  # after which rasterd takes a file's times for a sign of its content


def family(process):
    children = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text()
    return [process.pid, *map(int, children.split())]


def is_stopped(pid):
    states = [task.read_text().rpartition(") ")[2][0]
              for task in Path(f"/proc/{pid}/task").glob("*/stat")]
    return set(states) <= set("TZ")


def shorten(path):
    os.truncate(path, path.stat().st_size // 2)


def rewrite(path):
    """In place, and with the same size and time of modification."""
    before = path.stat()
    with path.open("r+b") as file:
        file.seek(before.st_size // 2)
        file.write(bytes(4096))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


class WhileRead(ProgramTest):
    def setUp(self):
        super().setUp()
        self.write("lib/a.obj", TRIANGLE_OBJ)
        self.model = self.folder / "lib/big.stl"
        write_terrain_stl(self.model, 600)

    def disturbed(self, change, *words, path=None):
        """The exit status and the JSON of a command that had the file mapped as it changed."""
        path = path or self.model
        process = self.start(*words, "--json", "--threads", "1", stdout=subprocess.PIPE,
                             stderr=subprocess.DEVNULL)
        changed = False
        while not changed:
            self.assertIsNone(process.poll(), "it ended before the file could be changed")
            for pid in family(process):
                with contextlib.suppress(FileNotFoundError, ProcessLookupError):
                    os.kill(pid, signal.SIGSTOP)
                    wait_until(lambda: is_stopped(pid))
                    if not changed and str(path) in Path(f"/proc/{pid}/maps").read_text():
                        change(path)
                        changed = True
                    os.kill(pid, signal.SIGCONT)
            time.sleep(0.001)
        output = process.communicate(timeout=PATIENCE)[0]
        return process.returncode, json.loads(output)

    def test_a_command_names_the_file_and_writes_nothing(self):
        self.write("scene.json", {"size": 8, "objects": [{"model": "lib/big.stl"}]})
        for words in (["render", "lib/big.stl", "-o", "a.png"], ["inspect", "lib/big.stl"],
                      ["render", "scene.json", "-o", "a.png"]):
            for change in (shorten, rewrite):
                with self.subTest(words=words, change=change.__name__):
                    write_terrain_stl(self.model, 600)
                    status, error = self.disturbed(change, *words)
                    self.assertEqual((status, error["code"]), (3, "file_changed"))
                    self.assertIn("lib/big.stl", error["detail"])
                    self.assertFalse((self.folder / "a.png").exists())

    def test_a_side_file_is_named_too(self):
        self.write("lib/b.obj", b"mtllib big.mtl\n" + TRIANGLE_OBJ)
        library = self.write("lib/big.mtl", b"newmtl a\n" + b"Kd 1 1 1\n" * 3_000_000)
        _, error = self.disturbed(shorten, "render", "lib/b.obj", "-o", "a.png", path=library)
        self.assertIn("lib/big.mtl changed", error["detail"])

    def test_a_file_that_is_replaced_by_renaming_is_read_whole(self):
        def replace(path):
            self.write("new", b"").rename(path)
        status, report = self.disturbed(replace, "inspect", "lib/big.stl")
        self.assertEqual((status, report["triangles"]), (0, 720_000))

    def test_check_fails_that_scene_alone_and_keeps_its_goldens(self):
        self.write("lib/big.json", {"size": 8, "objects": [{"model": "big.stl"}]})
        self.write("lib/cube.json", CUBE)
        self.rasterd("check", "lib", "--update")
        goldens = files_in(self.folder / "lib/goldens")
        for change in (rewrite, shorten):
            status, result = self.disturbed(change, "check", "lib", "--update", "--report", "r")
            big, cube = result["scenes"]
            self.assertEqual((status, big["status"], cube["status"]), (1, "error", "passed"))
            self.assertIn("big.stl changed", big["findings"][0]["details"])
            self.assertIn(b"big.stl changed", self.read("r/summary.md"))
            self.assertEqual(files_in(self.folder / "lib/goldens"), goldens)

    def test_thumbs_fails_that_model_alone_and_tries_it_again(self):
        words = ["thumbs", "lib", "-o", "out", *UNLIT]
        status, report = self.disturbed(rewrite, *words)
        small, big = report["models"]
        self.assertEqual((status, small["status"]), (1, "rendered"))
        self.assertTrue(big["error"]["detail"].startswith("big.stl changed"), big)
        self.assertEqual(self.json(*words)["models"][1]["status"], "rendered")

        # A second run reads a file that was touched, to see whether it is the same.
        os.utime(self.model)
        status, report = self.disturbed(lambda path: os.truncate(path, 1001), *words)
        small, big = report["models"]
        self.assertEqual((status, small["status"], big["status"]), (1, "unchanged", "failed"))
        self.assertIn("big.stl", big["error"]["detail"])

    def test_the_service_fails_that_request_alone(self):
        service = Service(self, "--asset-root", "lib", "--threads", "1")
        scene = {"objects": [{"model": "big.stl"}]}
        pid = service.process.pid

        def has_it_open():
            with contextlib.suppress(FileNotFoundError):
                return any(link.readlink() == self.model
                           for link in Path(f"/proc/{pid}/fd").iterdir())

        whole = self.model.read_bytes()
        picture = self.rasterd("render", self.model, "-o", "-", *UNLIT).stdout
        for attempt in range(50):
            # Another title makes it a model that the cache does not know.
            self.model.write_bytes(bytes([attempt]) + whole[1:])
            connection = service.send(RENDER, scene)
            while not has_it_open() and not select.select([connection.sock], [], [], 0)[0]:
                pass
            os.truncate(self.model, 1001)
            response = answer_on(connection)
            if response.status == 503:
                break
            # The change came after the reading, or before it.
            self.assertTrue(response.data == picture or b"truncated" in response.data)
        self.assertEqual(response.status, 503)
        self.assertIn("big.stl changed", json.loads(response.data)["detail"])
        self.model.write_bytes(whole)
        self.assertEqual(service.ask(RENDER, scene).data, picture)


def paint(colour):
    return b"newmtl paint\nKd %d %d %d\n" % tuple(channel // 255 for channel in colour)


class Unnoticed(ProgramTest):
    """One library is on the usual file system, and one in memory, where a mapping sets no times."""

    def setUp(self):
        super().setUp()
        in_memory = self.enterContext(tempfile.TemporaryDirectory(dir="/dev/shm"))
        self.libraries = [self.folder / "lib", Path(in_memory)]
        self.mappings = []
        for library in self.libraries:
            self.write(library / "quad.obj", quad_obj())
            with self.write(library / "quad.mtl", paint(BLUE)).open("r+b") as file:
                self.mappings.append(self.enterContext(mmap.mmap(file.fileno(), 0)))

    def follows_every_change(self, colour_in):
        def store(library, mapping, colour):
            mapping[:] = paint(colour)

        def put_times_back(library, mapping, colour):
            before = (library / "quad.mtl").stat()
            with (library / "quad.mtl").open("r+b") as file:
                file.write(paint(colour))
            os.utime(library / "quad.mtl", ns=(before.st_atime_ns, before.st_mtime_ns))

        # Only the first store to a page sets the times.
        for change, colour, pause in ((store, RED, 0), (store, GREEN, QUIET_SECONDS),
                                      (store, BLUE, 0), (store, RED, 0),
                                      (put_times_back, GREEN, 0), (put_times_back, BLUE, 0)):
            for library, mapping in zip(self.libraries, self.mappings):
                change(library, mapping, colour)
            time.sleep(pause)
            for library in self.libraries:
                self.assertEqual(colour_in(library), colour, (library, change.__name__))

    def test_the_services_caches_and_tags_follow_the_content(self):
        services = {library: Service(self, "--asset-root", library) for library in self.libraries}
        scene = {"objects": [{"model": "quad.obj"}]}
        known = {library: {} for library in self.libraries}

        def colour_in(library):
            response = services[library].ask(RENDER, scene, known[library])
            self.assertEqual(response.status, 200)
            known[library] = {"If-None-Match": response.headers["ETag"]}
            self.assertEqual(services[library].ask(RENDER, scene, known[library]).status, 304)
            return centre(response.data)
        self.follows_every_change(colour_in)

        for library in self.libraries:
            restarted = Service(self, "--asset-root", library)
            self.assertEqual(restarted.ask(RENDER, scene, known[library]).status, 304)

    def test_the_records_of_thumbs_follow_the_content(self):
        def colour_in(library):
            output = f"out-{library.name}"
            for status in ("rendered", "unchanged"):
                report = self.json("thumbs", library, "-o", output, *UNLIT)
                self.assertEqual(report["models"][0]["status"], status)
            return centre(self.read(f"{output}/quad.obj.png"))
        self.follows_every_change(colour_in)
