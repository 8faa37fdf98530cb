"""Records what a release stores, as stored/VERSION.tar.xz, for test_stored.py to open for good.

    RASTERD=PATH_OF_THE_RELEASE python3 -m unittest record_stored

The scenes are lambert or unlit, with their own camera and lights, so their pixels never change.
"""
import hashlib
import io
import json
import shutil
import tarfile
import zipfile
from pathlib import Path

import numpy as np

from cluster import S3, ClusterTest, Nats
from contract import Client
from support import ENDLESS, TRIANGLE_OBJ, form, png, quad_mtl, quad_obj, wait_until

RECORDS = Path(__file__).with_name("stored")
CLUSTER = "kept"
FOR_GOOD = ("--retention", 10**9)
LOOK = {"size": 32, "pipeline": {"shading": "lambert"},
        "camera": {"type": "look_at", "eye": [1.2, 1, 3], "target": [0.3, 0.3, 0], "fov": 35},
        "lights": [{"type": "directional", "direction": [-1, -2, -3]},
                   {"type": "point", "position": [-1, 1, 2], "color": "#ffc080"}]}
QUAD = {"quad.obj": quad_obj(), "quad.mtl": quad_mtl("stripes.png"),
        "stripes.png": png((np.arange(192).reshape(8, 8, 3) * 53 % 256).astype(np.uint8))}
TWO_VIEWS = {"camera": None, "views": [{"name": "a", "camera": LOOK["camera"]},
                                       {"name": "b", "camera": LOOK["camera"] | {"fov": 60}}]}
KEYED = (LOOK | {"objects": [{"shape": "torus"}]}, {"Idempotency-Key": "once"})


def summary_of(response):
    """JSON as it is, a zip as the summary of each member, and any other file as its digest."""
    def summary(data, name):
        return json.loads(data) if name.endswith("json") else hashlib.sha256(data).hexdigest()

    if response.headers.get_content_type() != "application/zip":
        return summary(response.data, response.headers.get_content_type())
    archive = zipfile.ZipFile(io.BytesIO(response.data))
    return {name: summary(archive.read(name), name) for name in archive.namelist()}


class Record(ClusterTest):
    def fill(self, service, name, hold_work):
        """Leaves records in each state, and saves the answers that must still be given."""
        triangle = service.store(TRIANGLE_OBJ)
        files = [("file", file_name, content) for file_name, content in QUAD.items()]
        quad, junk = service.store(*form(*files)), service.store(b"\x01\x02")
        views = LOOK | TWO_VIEWS | {"objects": [{"model": quad}],
                                    "outputs": ["color.png", "depth.npy"]}
        uploaded = form(("scene", None, json.dumps(
            LOOK | {"objects": [{"model": "quad.obj"}]}).encode()), *files)
        done, keyed = service.submit(views), service.submit(*KEYED)
        failed = service.submit({"objects": [{"model": junk}]})
        batch = service.post("/v1/batches", {"scene": LOOK, "models": [triangle, junk, quad]})
        batch, cancelled = batch.headers["Location"], service.submit(ENDLESS)
        service.delete(cancelled)
        for path in (done, keyed, failed, batch, cancelled):
            service.ended(path)
        targets = [done, keyed, failed, cancelled, batch, batch + "/outputs.zip",
                   "/v1/jobs?batch=" + batch.split("/")[-1],
                   *(f"/v1/assets/{asset}" for asset in (triangle, quad, junk)),
                   *(f"{done}/outputs/{view}/{output}" for view in "ab"
                     for output in views["outputs"])]
        answers = {target: summary_of(service.get(target)) for target in targets}
        picture = service.post("/v1/render", *uploaded).data

        endless = hold_work(triangle)
        open_batch = service.post("/v1/batches", {"scene": LOOK, "models": [quad]})
        waiting = [service.submit(*uploaded), service.submit(LOOK | {"objects": views["objects"]}),
                   f"/v1/jobs/{open_batch.json['id']}-0"]
        for path in waiting:
            self.assertEqual(service.get(path).json["status"], "queued")
        self.write(f"{name}.json", {"answers": answers, "keyed": keyed, "endless": endless,
                                    "waiting": waiting, "their_asset": quad})
        self.write(f"{name}.png", picture)

    def data_folder(self):
        service = Client(self, "--threads", 1, data=self.folder / "data")

        def hold_work(model):
            jobs = [service.submit(ENDLESS), service.submit(ENDLESS)]
            for job in jobs:
                self.await_running(service, job)
            scene = {key: ENDLESS[key] for key in ("size", "views")}
            return [*jobs, service.post("/v1/batches", {"scene": scene, "models": [model]})
                    .headers["Location"]]

        self.fill(service, "data", hold_work)
        service.process.kill()  # so that jobs are left running, and SQLite's log is kept
        service.process.wait()

    def streams_and_bucket(self):
        self.name = CLUSTER
        self.nats, self.s3 = self.enterContext(Nats()), self.enterContext(S3())
        service, worker = self.front_end(), self.worker()
        self.await_ready(service, worker)

        def hold_work(_model):
            worker.process.terminate()
            worker.process.wait()
            return []

        self.fill(service, "cluster", hold_work)
        wait_until(lambda: self.nats.messages_in(CLUSTER + "-work") == 3)
        for process in (service.process, self.nats.process):
            process.terminate()
            process.wait()
        shutil.copytree(self.nats.folder / "data", self.folder / "nats")
        for key in self.s3.keys(CLUSTER + "/"):
            self.write("bucket/" + key, self.s3.request("/" + key))

    def goldens_and_thumbs(self):
        for folder in ("scenes/models", "library/kit"):
            for name, content in QUAD.items():
                self.write(f"{folder}/{name}", content)
        self.write("scenes/models/bare.obj", quad_obj("lost.mtl"))
        outputs = ["color.png", "color.jpg", "depth.png", "normal.npy", "object_id.png"]
        objects = [{"model": "models/quad.obj"}, {"shape": "sphere", "scale": 0.6},
                   {"shape": "cube", "scale": 0.5, "material": {"color": "#2080ff80"},
                    "translation": [0.6, 0.2, 0.5]}]
        self.write("scenes/lambert.json", LOOK | {"objects": objects, "outputs": outputs})
        self.write("scenes/unlit.json",
                   LOOK | TWO_VIEWS | {"objects": objects, "pipeline": {"shading": "unlit"}})
        self.write("scenes/warned.json", LOOK | {"objects": [{"model": "models/bare.obj"}]})
        self.rasterd("check", "scenes", "--update")

        self.write("library/a.obj", TRIANGLE_OBJ)
        self.write("library/old/b.obj", TRIANGLE_OBJ)
        self.write("library/empty.stl", b"")
        self.write("look.json", LOOK)
        self.rasterd("thumbs", "library", "-o", "thumbs", "--scene", "look.json", status=1)

    def test_record(self):
        def anonymous(entry):
            entry.uid, entry.gid, entry.uname, entry.gname = 0, 0, "", ""
            return entry

        self.data_folder()
        self.streams_and_bucket()
        self.goldens_and_thumbs()
        version = self.json("--version")["version"]
        with tarfile.open(RECORDS / f"{version}.tar.xz", "x:xz") as record:
            for path in sorted(self.folder.iterdir()):
                record.add(path, path.name, filter=anonymous)
