import contextlib
import io
import json
import os
import signal
import zipfile
from pathlib import Path

from contract import Client, ServiceTest
from support import (CUBE, ENDLESS, PATIENCE, RED, TRIANGLE_OBJ, answer_on, form, png, quad_mtl,
                     quad_obj, wait_until)

# Never ends in a test's time, and stores little meanwhile.
SLOW = ENDLESS | {"size": 1024, "views": {"turntable": 50_000}}


def children_of(process):
    pids = []
    for thread in Path(f"/proc/{process.pid}/task").iterdir():
        pids += map(int, (thread / "children").read_text().split())
    return pids


def files_of(response):
    archive = zipfile.ZipFile(io.BytesIO(response.data))
    return {name: archive.read(name) for name in archive.namelist()}


class JobTest(ServiceTest):
    def start_slow(self, service):
        job = service.submit(SLOW)
        wait_until(lambda: service.get(job).json["status"] == "running")
        return job


class Jobs(JobTest):
    def test_a_job_gives_what_a_render_does(self):
        service = Client(self)
        scene = json.dumps({"objects": [{"model": "a.obj"}], "views": {"turntable": 2}}).encode()
        request = form(("scene", None, scene), ("file", "a.obj", TRIANGLE_OBJ))
        query = "?size=40&outputs=color.png,depth.npy"
        archive = zipfile.ZipFile(io.BytesIO(service.post("/v1/render" + query, *request).data))
        job = service.submit(*request, query=query)
        outputs = service.ended(job)["manifest"]["outputs"]
        self.assertEqual(outputs, json.loads(archive.read("manifest.json"))["outputs"])
        for output in outputs:
            self.assertEqual(service.get(f"{job}/outputs/{output['name']}").data,
                             archive.read(output["name"]))
        files = files_of(service.get(job + "/outputs.zip"))
        self.assertEqual(list(files), archive.namelist())
        self.assertEqual(json.loads(files.pop("manifest.json")), service.ended(job)["manifest"])
        self.assertEqual(files, {name: archive.read(name) for name in files})
        service.get(job + "/outputs/../../queue.sqlite", status=404)
        service.delete(job, status=204)
        service.get(job, status=404)
        wait_until(lambda: service.stored_folders() == [])

    def test_a_bad_scene_is_refused_and_a_bad_model_fails_its_job(self):
        service = Client(self)
        self.assertEqual(service.post("/v1/jobs?sise=1", CUBE, status=422).json["pointer"], "/sise")
        job = service.submit(b"\x01\x02 no model")
        self.assertIn("format", service.ended(job)["error"]["detail"])
        problem = service.get(job + "/outputs/color.png", status=409).json
        self.assertEqual(problem["code"], "job_failed")
        self.assertIn(service.ended(job)["error"]["detail"], problem["detail"])
        self.assertEqual(service.get(job + "/outputs.zip", status=409).json, problem)
        service.get(job + "?wait=soon", status=400)

    def test_a_wait_for_outputs_says_why_it_ended(self):
        service = Client(self)
        job = self.start_slow(service)
        models = [service.store(TRIANGLE_OBJ)]
        batch = service.post("/v1/batches", {"scene": SLOW, "models": models})
        paths = (job + "/outputs/color.png", batch.headers["Location"] + "/outputs.zip")
        for path in paths:
            self.assertIn("Add ?wait", service.get(path, status=409).json["detail"])
            self.assertIn("0.05 s ran out",
                          service.get(path + "?wait=0.05", status=409).json["detail"])
        waiting = [service.send(path + "?wait=1000") for path in paths]
        service.get(job)  # by its answer, the two before it have been read
        service.process.terminate()
        self.assertEqual([answer_on(connection).status for connection in waiting], [503, 503])

    def test_a_cancel_stops_the_work_and_answers_those_who_wait(self):
        service = Client(self)
        job = self.start_slow(service)
        self.assertEqual(service.get(job + "?wait=0.05").json["status"], "running")
        waiting = service.send(job + "?wait=1000")
        self.assertEqual(service.delete(job, status=200).json["status"], "cancelled")
        self.assertEqual(json.loads(answer_on(waiting).data)["status"], "cancelled")
        wait_until(lambda: service.metric("rasterd_reserved_bytes") == 0)
        wait_until(lambda: service.stored_folders() == [])

    def test_a_key_makes_one_job_even_across_a_restart(self):
        service = Client(self)
        key = {"Idempotency-Key": "order 7"}
        racing = [service.send("/v1/jobs", CUBE, key) for _ in range(8)]
        (job,) = {answer_on(connection).headers["Location"] for connection in racing}
        service.process.kill()
        service = Client(self, data=service.data)
        self.assertEqual(service.submit(CUBE, key), job)
        service.post("/v1/jobs?size=9", CUBE, key, status=422)
        self.assertEqual(len(service.get("/v1/jobs").json["jobs"]), 1)

    def test_pages_hold_each_job_once_while_more_arrive(self):
        service = Client(self)
        ids = [service.submit(CUBE).split("/")[-1] for _ in range(7)]
        listed, cursor = [], ""
        while cursor is not None:
            page = service.get(f"/v1/jobs?limit=3&cursor={cursor}").json
            listed += [job["id"] for job in page["jobs"]]
            cursor = page["next"]
            service.submit(CUBE)
        self.assertEqual(listed, ids[::-1])
        self.assertEqual(service.get("/v1/jobs?status=failed").json["jobs"], [])
        for query in ("limit=0", "limit=3x", "status=lost", "cursor=zz", "cursor=3x", "cursor=-1",
                      "stauts=done"):
            service.get("/v1/jobs?" + query, status=400)
        service.get("/v1/jobs?batch=zz", status=404)

    def test_results_expire_and_assets_do_not(self):
        service = Client(self, "--retention", 0.2)
        asset = service.store(TRIANGLE_OBJ)
        service.post("/v1/batches?size=8", {"models": [asset]})
        service.ask("/v1/jobs", CUBE)
        wait_until(lambda: service.get("/v1/jobs").json["jobs"] == [])
        wait_until(lambda: len(service.stored_folders()) == 1)
        self.assertEqual(service.metric("rasterd_store_bytes"), len(TRIANGLE_OBJ))

    def test_a_job_past_its_time_fails(self):
        service = Client(self, "--job-timeout", 0.1)
        self.assertIn("--job-timeout", service.ended(service.submit(SLOW))["error"]["detail"])

    def test_a_full_queue_refuses_jobs_but_not_batches(self):
        service = Client(self, "--threads", 1, "--queue-limit", 1, "--batch-limit", 5)
        running = [self.start_slow(service) for _ in range(2)]
        waiting = service.submit(CUBE)
        self.assertEqual(service.post("/v1/jobs", CUBE, status=429).headers["Retry-After"], "1")
        self.assertEqual(service.metric('rasterd_queue_depth{lane="job"}'), 1)
        batch = {"scene": SLOW, "models": [service.store(TRIANGLE_OBJ)] * 5}
        service.post("/v1/batches", batch, status=202)
        problem = service.post("/v1/batches", batch, status=429).json
        self.assertIn("--batch-limit", problem["detail"])
        service.post("/v1/render", CUBE, status=200)
        service.delete(running[0])
        self.assertEqual(service.ended(waiting)["status"], "done")

    def test_requests_are_refused_for_memory_and_jobs_wait_for_it(self):
        service = Client(self, "--memory-limit", 200)
        for route in ("/v1/render", "/v1/jobs"):
            problem = service.post(route + "?size=8192", CUBE, status=413).json
            self.assertIn("--memory-limit", problem["detail"])
        hog = self.start_slow(service)
        wait_until(lambda: service.metric("rasterd_reserved_bytes") > 100 << 20)
        service.post("/v1/render?size=2600", CUBE, status=429)
        service.post("/v1/render", CUBE, status=200)
        job = service.submit(CUBE, query="?size=2600")
        self.assertIn(service.get(job + "?wait=0.3").json["status"], ("queued", "running"))
        service.delete(hog)
        self.assertEqual(service.ended(job)["status"], "done")


class Batches(JobTest):
    def test_the_zip_holds_each_models_outputs_or_its_error(self):
        service = Client(self)
        other = TRIANGLE_OBJ.replace(b"v 1 0", b"v 3 0")
        models = [service.store(content) for content in (TRIANGLE_OBJ, b"\x01\x02", other)]
        template = {"size": 24, "objects": [{"rotation": [0, 0, 30]}]}
        batch = service.post("/v1/batches", {"scene": template, "models": models}).json["id"]
        path = "/v1/batches/" + batch
        archive = zipfile.ZipFile(io.BytesIO(service.get(path + "/outputs.zip?wait=100").data))
        self.assertEqual(archive.namelist(), [
            "0/manifest.json", "0/color.png", "1/error.json", "2/manifest.json", "2/color.png"])
        self.assertEqual([json.loads(archive.read(name))["model"] for name in archive.namelist()
                          if name.endswith(".json")], models)
        for index, content in ((0, TRIANGLE_OBJ), (2, other)):
            template["objects"][0]["model"] = self.write("a.obj", content).name
            self.assertEqual(archive.read(f"{index}/color.png"), self.drawn(template))
        self.assertEqual(service.ended(path)["counts"],
                         {"queued": 0, "running": 0, "done": 2, "failed": 1, "cancelled": 0})
        (failed,) = service.get(f"/v1/jobs?batch={batch}&status=failed").json["jobs"]
        self.assertEqual((failed["id"], failed["model"]), (batch + "-1", models[1]))
        service.delete(path, status=204)
        service.get(path, status=404)
        wait_until(lambda: len(service.stored_folders()) == len(models))

    def test_a_model_may_be_a_path_and_its_warnings_are_in_the_zip(self):
        self.write("root/a/quad.obj", quad_obj())
        self.write("root/a/quad.mtl", quad_mtl("d.png"))
        self.write("root/a/d.png", png(RED))
        self.write('root/"木" #1.obj', quad_obj("gone.mtl"))
        with zipfile.ZipFile(self.folder / "root/kit.zip", "w") as kit:
            kit.writestr("b.obj", TRIANGLE_OBJ)
        self.write("private.obj", TRIANGLE_OBJ)
        service = Client(self, "--asset-root", self.folder / "root")
        batch = {"scene": {"size": 24}, "models": [
            "a/quad.obj", service.store(TRIANGLE_OBJ), '"木" #1.obj', "kit.zip#b.obj"]}
        key = {"Idempotency-Key": "k"}
        path = service.post("/v1/batches", batch, key).headers["Location"]
        files = files_of(service.get(path + "/outputs.zip?wait=100"))
        manifests = [json.loads(files[f"{index}/manifest.json"]) for index in range(4)]
        self.assertEqual([manifest["model"] for manifest in manifests], batch["models"])
        self.assertEqual([len(manifest["warnings"]) for manifest in manifests], [0, 0, 1, 0])
        self.assertEqual(files["0/color.png"],
                         self.drawn({"size": 24, "objects": [{"model": "root/a/quad.obj"}]}))
        for name in ("../private.obj", str(self.folder / "private.obj"), "a", ""):
            problem = service.post("/v1/batches", {"models": ["a/quad.obj", name]}, status=422).json
            self.assertEqual(problem["pointer"], "/models/1")
        (self.folder / "root/kit.zip").unlink()
        self.assertEqual(service.post("/v1/batches", batch, key).headers["Location"], path)

    def test_a_cancelled_batch_keeps_what_was_finished(self):
        service = Client(self)
        batch = {"scene": {"size": 512}, "models": [service.store(TRIANGLE_OBJ)] * 5000}
        path = service.post("/v1/batches", batch).headers["Location"]
        wait_until(lambda: service.get(path).json["counts"]["done"] >= 3)
        counts = service.delete(path, status=200).json["counts"]
        self.assertGreater(counts["cancelled"], 0)
        files = files_of(service.get(path + "/outputs.zip"))
        pictures = [files[name] for name in files if name.endswith("/color.png")]
        self.write("a.obj", TRIANGLE_OBJ)
        picture = self.drawn({"size": 512, "objects": [{"model": "a.obj"}]})
        self.assertEqual(pictures, [picture] * counts["done"])
        self.assertEqual(len(files), 2 * counts["done"])

    def test_a_cancel_ends_every_job(self):
        service = Client(self)
        batch = {"scene": SLOW, "models": [service.store(TRIANGLE_OBJ)] * 2000}
        path = service.post("/v1/batches", batch).headers["Location"]
        service.get(path + "/outputs.zip", status=409)
        self.assertEqual(service.delete(path, status=200).json["counts"]["cancelled"], 2000)
        self.assertEqual(zipfile.ZipFile(io.BytesIO(service.get(path + "/outputs.zip").data))
                         .namelist(), [])
        wait_until(lambda: service.metric("rasterd_reserved_bytes") == 0)

    def test_a_bad_batch_is_refused_whole(self):
        service = Client(self)
        asset = service.store(TRIANGLE_OBJ)
        for body, message in [({"models": []}, "at least one"), ({"model": [asset]}, '"models"'),
                              ({"models": [asset, "a.obj"]}, "/v1/assets"), (b"[]", "models"),
                              ({"models": [asset, "sha256:0"]}, "sha256:0"),
                              ({"models": [asset], "scene": {"sise": 1}}, "size")]:
            self.assertIn(message, service.post("/v1/batches", body, status=422).json["detail"])
        self.assertEqual(service.get("/v1/jobs").json["jobs"], [])


class Restarts(JobTest):
    def test_a_job_fails_only_when_its_own_process_dies_three_times(self):
        service = Client(self)
        job = self.start_slow(service)

        def is_running(child):
            with contextlib.suppress(OSError):
                return Path(f"/proc/{child}/cmdline").read_bytes() != b""

        orphans = []
        for _ in range(4):
            service.process.kill()
            wait_until(lambda: not any(map(is_running, orphans)))
            service = Client(self, data=service.data)
            wait_until(lambda: children_of(service.process))
            orphans = children_of(service.process)
        killed = set()
        for _ in range(3):
            self.assertIn(service.get(job).json["status"], ("queued", "running"))
            wait_until(lambda: set(children_of(service.process)) - killed)
            (child,) = set(children_of(service.process)) - killed
            self.assertEqual(service.ended(service.submit(CUBE))["status"], "done")
            os.kill(child, signal.SIGKILL)
            killed.add(child)
        self.assertEqual(service.ended(job)["error"]["code"], "crashed")

    def test_sigterm_stops_intake_and_gives_a_running_job_back(self):
        service = Client(self, "--grace", 1000)
        job = self.start_slow(service)
        waiting = service.send(job + "?wait=1000")
        self.rasterd("health", "--port", service.port)
        service.process.send_signal(signal.SIGTERM)
        self.assertEqual(json.loads(answer_on(waiting).data)["status"], "running")
        service.get("/readyz", status=503)
        service.get("/healthz", status=200)
        service.post("/v1/jobs", CUBE, status=503)
        self.refused("health", "--port", service.port, saying="shutting down", status=3)
        service.process.send_signal(signal.SIGTERM)
        self.assertEqual(service.process.wait(PATIENCE), 0)

        service = Client(self, data=service.data)
        wait_until(lambda: service.metric("rasterd_reserved_bytes") > 0)
        self.assertEqual(children_of(service.process), [])

    def test_what_a_crash_left_without_a_record_is_swept(self):
        service = Client(self)
        service.store(TRIANGLE_OBJ)
        service.ended(service.submit(CUBE))
        wait_until(lambda: len(service.stored_folders()) == 2)
        owned = service.stored_folders()
        service.process.kill()
        (service.data / "store/orphan").mkdir()
        for folder in (service.data / "store").iterdir():
            os.utime(folder, (0, 0))
        service = Client(self, data=service.data)
        wait_until(lambda: service.stored_folders() == owned)

    def test_the_data_folder_has_one_owner_and_one_format(self):
        serve = ("serve", "--port", 0, "--data")
        self.refused(*serve, Client(self).data, saying="Another rasterd", status=3)
        self.write("newer/format", b"rasterd data 2\n")
        self.refused(*serve, "newer", saying="rasterd data 2")
        notes = self.write("mine/scratch/notes.txt", b"keep")
        self.refused(*serve, "mine", saying="empty folder")
        self.assertTrue(notes.exists())
