"""Stored files are shortened, lengthened or changed, on the disk and in S3."""
import contextlib
import hashlib
import http.client
import io
import json
import os
import socket
import zipfile

from contract import Client, ServiceTest
from support import (CUBE, ENDLESS, GREEN, PATIENCE, TRIANGLE_OBJ, answer_on, form, png,
                     write_terrain_stl)
from test_assets import HDR
from test_s3 import FakeS3Test

# Each leaves this model one that can be drawn.
QUAD = b"v 0 0 0\nv 1 0 0\nv 0 1 0\nv 2 2 0\nf 1 2 3\nf 2 4 3\n"
DAMAGES = {"shortened": lambda data: data[:-8], "emptied": lambda data: b"",
           "lengthened": lambda data: data + b"\n", "padded": lambda data: data + bytes(100),
           "changed": lambda data: data[:-4] + bytes([data[-4] ^ 2]) + data[-3:]}
SEAL_OF_MANIFEST, SEAL_OF_INPUT = 128, 47  # their sizes


def result_file(job, name):
    return f"{job.split('/')[-1]}/{hashlib.sha256(name.encode()).hexdigest()}"


class AnyStore:
    """A subclass has `service`, and reads and writes the store's files."""

    def asset_file(self, asset):
        (folder,) = (name for name in self.folders() if name.startswith(asset[len("sha256:"):]))
        return folder + "/content"

    def damages(self, file):
        """Does each to the file in turn, and at last puts it back."""
        intact = self.read_stored(file)
        for name, damage in DAMAGES.items():
            self.write_stored(file, damage(intact))
            yield name
        self.write_stored(file, intact)

    def assert_names_damage(self, problem, code):
        self.assertEqual(problem["code"], code)
        self.assertIn("is damaged", problem["detail"])

    def test_a_damaged_asset_is_named_until_it_is_uploaded_again(self):
        service = self.service
        asset = service.store(QUAD)
        path, scene = "/v1/assets/" + asset, {"size": 32, "objects": [{"model": asset}]}
        good = service.post("/v1/render", scene)
        for _ in self.damages(self.asset_file(asset)):
            for request in (("POST", "/v1/render", scene, {"If-None-Match": good.headers["ETag"]}),
                            ("POST", "/v1/render", scene), ("POST", "/v1/inspect", scene),
                            ("GET", path, None, {"If-None-Match": f'"{asset}"'}), ("GET", path)):
                self.assert_names_damage(service.call(*request, status=500).json, "asset_damaged")
            service.call("HEAD", path, status=500)
            service.store(QUAD)
            self.assertEqual(service.get(path).data, QUAD)
            self.assertEqual(service.post("/v1/render", scene).data, good.data)

    def test_nothing_is_cached_from_an_asset_that_is_damaged_when_it_is_first_read(self):
        service = self.service
        self.start_worker()
        for content, scene_of in (
                (QUAD, lambda name: {"objects": [{"model": name}]}),
                (HDR, lambda name: CUBE | {"environment": name}),
                (png(GREEN), lambda name: {
                    "objects": [{"shape": "cube", "material": {"texture": name}}]})):
            asset = service.store(content)
            scene = scene_of(asset) | {"size": 32}
            self.write_stored(self.asset_file(asset), content[:-8])
            problem = service.post("/v1/render", scene, status=500).json
            self.assertIn(f"{len(content) - 8} bytes in place of {len(content)}", problem["detail"])
            self.assert_names_damage(service.ended(service.submit(scene))["error"], "asset_damaged")
            service.store(content)
            self.write("file", content)
            expected = self.drawn(scene_of("file") | {"size": 32})
            self.assertEqual(service.post("/v1/render", scene).data, expected)
            output = service.get(service.submit(scene) + "/outputs/color.png?wait=100")
            self.assertEqual(output.data, expected)

    def test_a_damaged_result_is_named(self):
        service = self.service
        self.start_worker()
        job = service.submit(CUBE)
        output = job + "/outputs/color.png"
        tag = service.get(output + "?wait=100").headers["ETag"]
        for _ in self.damages(result_file(job, "color.png")):
            for path, headers in ((output, {}), (output, {"If-None-Match": tag}),
                                  (job + "/outputs.zip", {})):
                problem = service.get(path, headers=headers, status=410).json
                self.assert_names_damage(problem, "results_lost")
        for _ in self.damages(result_file(job, "manifest.json")):
            for path in (job, job + "/outputs/manifest.json"):
                self.assert_names_damage(service.get(path, status=410).json, "results_lost")
        self.assertEqual(service.get(output).data, self.drawn(CUBE))
        self.assertTrue(service.get(job + "/outputs/manifest.json").data.startswith(b"{"))

    def test_a_batchs_zip_names_a_damaged_result_and_has_the_rest(self):
        service = self.service
        self.start_worker()
        models = [service.store(TRIANGLE_OBJ)] * 2
        batch = service.post("/v1/batches?size=8", {"models": models}).headers["Location"]
        service.ended(batch)
        for name in ("color.png", "manifest.json"):
            for _ in self.damages(result_file(batch + "-0", name)):
                archive = zipfile.ZipFile(io.BytesIO(service.get(batch + "/outputs.zip").data))
                self.assert_names_damage(json.loads(archive.read("0/error.json")), "results_lost")
                self.assertNotIn("0/color.png", archive.namelist())
                self.assertIn("1/color.png", archive.namelist())

    def test_results_without_a_checksum_open_and_are_held_against_their_manifest(self):
        service = self.service
        self.start_worker()
        job = service.submit(CUBE)
        manifest = service.ended(job)["manifest"]
        file = result_file(job, "manifest.json")
        self.assertEqual(json.loads(self.read_stored(file)), manifest)
        self.write_stored(file, self.read_stored(file)[SEAL_OF_MANIFEST:])
        for damage in self.damages(file):
            if damage != "changed":
                service.get(job, status=410)
        self.assertEqual(service.get(job).json["manifest"], manifest)
        for _ in self.damages(result_file(job, "color.png")):
            service.get(job + "/outputs/color.png", status=410)
        self.assertEqual(service.get(job + "/outputs/color.png").data, self.drawn(CUBE))

    def test_a_job_with_a_damaged_input_fails_and_one_without_a_checksum_runs(self):
        def submit(change):
            job = self.service.submit(*form(("file", "quad.obj", QUAD)), query="?size=16")
            file = job.split("/")[-1] + ".input/content"
            self.write_stored(file, change(self.read_stored(file)))
            return job

        with self.jobs_held_back():
            at_a_records_end = [lambda data: data[:data.index(b"7:setting")]]
            damaged = [submit(damage) for damage in [*DAMAGES.values(), *at_a_records_end]]
            unsealed = submit(lambda data: data[SEAL_OF_INPUT:])
        for job in damaged:
            self.assert_names_damage(self.service.ended(job)["error"], "input_damaged")
        self.assertEqual(self.service.ended(unsealed)["status"], "done")


class Disk(AnyStore, ServiceTest):
    def setUp(self):
        super().setUp()
        self.service = Client(self, "--threads", 1)
        self.store = self.service.data / "store"

    def start_worker(self):
        pass

    @contextlib.contextmanager
    def jobs_held_back(self):
        blockers = [self.service.submit(ENDLESS | {"size": 1024}) for _ in range(2)]
        yield
        for job in blockers:
            self.service.delete(job, status=200)

    def folders(self):
        return os.listdir(self.store)

    def read_stored(self, file):
        return (self.store / file).read_bytes()

    def write_stored(self, file, content):
        (self.store / file).write_bytes(content)

    def test_a_download_whose_file_changes_is_cut_off(self):
        content = os.urandom(1 << 20) * 24

        def change(file):
            os.pwrite(file.fileno(), b"other", len(content) - 9)

        for damage in (lambda file: file.truncate(len(content) - 1), lambda file: file.truncate(9),
                       change, lambda file: change(file) or self.service.store(content),
                       lambda file: change(file) or self.service.delete("/v1/assets/" + asset)):
            asset = self.service.store(content)
            connection = self.service.connect()
            connection.sock = socket.socket()
            connection.sock.settimeout(PATIENCE)
            connection.sock.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1 << 16)
            connection.sock.connect(("127.0.0.1", self.service.port))
            connection.request("GET", "/v1/assets/" + asset)
            response = connection.getresponse()
            with open(self.store / self.asset_file(asset), "r+b") as file:
                damage(file)
            self.assertRaises((http.client.IncompleteRead, ConnectionError), response.read)
        self.service.get("/readyz")

    def test_an_asset_that_is_shortened_while_it_is_loaded_gives_no_other_picture(self):
        write_terrain_stl(self.folder / "terrain.stl", 300)
        content = self.read("terrain.stl")
        expected = self.drawn({"size": 32, "objects": [{"model": "terrain.stl"}]})
        service = self.service = Client(self, "--cache-size", 0)
        self.store = service.data / "store"
        for _ in range(4):
            asset = service.store(content)
            scene = {"size": 32, "objects": [{"model": asset}]}
            renders = [service.send("/v1/render", scene) for _ in range(8)]
            first = answer_on(renders.pop(0)).data
            self.assertTrue(first == expected, first[:300])
            os.truncate(self.store / self.asset_file(asset), 5000)
            for answer in map(answer_on, renders):
                if answer.data != expected:
                    self.assertRegex(answer.data, b"is damaged|changed")

    def test_a_damaged_asset_without_a_record_is_not_taken_back(self):
        asset = self.service.store(QUAD)
        self.service.process.kill()
        self.service.process.wait()
        self.write_stored(self.asset_file(asset), QUAD[:-8])
        for path in self.service.data.glob("queue.sqlite*"):
            path.unlink()
        service = Client(self, data=self.service.data)
        service.get("/v1/assets/" + asset, status=404)
        self.assertIn("is damaged", service.logged())
        service.store(QUAD)
        self.assertEqual(service.metric("rasterd_store_bytes"), len(QUAD))


class Bucket(AnyStore, FakeS3Test):
    def setUp(self):
        super().setUp()
        self.service = self.front_end()
        self.root = self.name + "/store/"

    def start_worker(self):
        self.worker()

    @contextlib.contextmanager
    def jobs_held_back(self):
        yield
        self.worker()

    def folders(self):
        return {key.split("/")[2] for key in [*self.s3.objects] if key.startswith(self.root)}

    def read_stored(self, file):
        return self.s3.objects[self.root + file]

    def write_stored(self, file, content):
        self.s3.objects[self.root + file] = content

    def test_a_warm_render_asks_s3_nothing(self):
        scene = {"size": 16, "objects": [{"model": self.service.store(QUAD)}]}
        self.service.post("/v1/render", scene)
        self.s3.requests.clear()
        self.service.post("/v1/render?camera.azimuth=1", scene)
        self.assertEqual([key for _, key in self.s3.requests if "/store/" in key], [])
