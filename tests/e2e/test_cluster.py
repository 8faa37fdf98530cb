import contextlib
import hashlib
import json
import os
import shutil
import signal
import subprocess
import time
from pathlib import Path
from unittest import mock

import test_assets
import test_jobs
from cluster import S3, SECRET, ClusterTest, Nats, free_port
from cluster_props import FakeS3, nats_operator, self_signed
from contract import Client
from support import CUBE, PATIENCE, RASTERD, TRIANGLE_OBJ, needs_gpu_worker, wait_until
from test_jobs import SLOW, children_of

SERVER_TEST = Path(RASTERD).parent / "tests/server/server_test"
SERVERS = contextlib.ExitStack()


def setUpModule():
    with contextlib.ExitStack() as servers:
        ClusterTest.nats = servers.enter_context(Nats())
        ClusterTest.s3 = servers.enter_context(S3())
        SERVERS.enter_context(servers.pop_all())


def tearDownModule():
    SERVERS.close()


class FrontEndWithWorker(Client):
    """Stands in for one machine's service, and gives each option to the process that takes it."""

    def __init__(self, test, *flags, **options):
        given = dict(zip(flags[::2], flags[1::2]))
        theirs = [word for flag in ("--job-timeout", "--memory-limit", "--asset-root")
                  if flag in given for word in (flag, given[flag])]
        self.worker = test.worker("--threads", 2, *theirs)
        super().__init__(test, *test.flags(), *flags, **options)

    def metric(self, series):
        if series != "rasterd_reserved_bytes":
            return super().metric(series)
        return float(self.worker.ask("/metrics").data.decode().split(f"\n{series} ")[1].split()[0])

    def stored_folders(self):
        return self.test.stored_folders()


class AsOnOneMachine(ClusterTest):
    def setUp(self):
        super().setUp()
        for module in (test_jobs, test_assets):
            self.enterContext(mock.patch.object(module, "Client", FrontEndWithWorker))


class Jobs(AsOnOneMachine, test_jobs.Jobs):
    # Requests and jobs share neither memory nor threads here.
    test_requests_are_refused_for_memory_and_jobs_wait_for_it = None


class Batches(AsOnOneMachine, test_jobs.Batches):
    pass


class Assets(AsOnOneMachine, test_assets.Assets):
    # These are about the data folder.
    test_a_write_that_the_disk_refuses_leaves_nothing_behind = None
    test_deleting_works_when_the_queue_cannot_grow = None

    def test_a_full_store_refuses_uploads_until_there_is_room(self):
        first, second = (self.front_end("--store-limit", 1) for _ in range(2))
        asset = first.store(bytes(700_000))
        second.post("/v1/assets", bytes(700_001), status=507)
        first.delete("/v1/assets/" + asset)
        second.store(bytes(700_001))


class Interfaces(ClusterTest):
    def test_the_queue_and_the_store_pass_the_suite_of_the_local_ones(self):
        result = subprocess.run(
            [SERVER_TEST, "--gtest_filter=Each/Storage.*/1:NatsConnection.*"],
            capture_output=True, text=True,
            # glibc then spoils freed memory, so that a library's use of it shows.
            env=os.environ | {"TEST_NATS": self.nats.url, "TEST_S3": self.s3.url,
                              "MALLOC_PERTURB_": "165",
                              "GLIBC_TUNABLES": "glibc.malloc.tcache_count=0"})
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
        self.assertRegex(result.stdout, r"PASSED  \] [1-9]\d tests")


class Sharing(ClusterTest):
    def test_any_front_end_answers_for_any_job_and_none_runs_it(self):
        first = self.front_end("--queue-limit", 2)
        second = self.front_end("--queue-limit", 2, data=first.data)
        self.assertEqual(first.post("/v1/render", CUBE).data, self.drawn(CUBE))
        key = {"Idempotency-Key": "a.b *"}
        job, doomed = first.submit(CUBE, key), second.submit(CUBE)
        self.assertEqual(second.submit(CUBE, key), job)
        first.post("/v1/jobs", CUBE, status=429)
        self.assertEqual(first.delete(doomed).json["status"], "cancelled")
        self.assertEqual(second.get(job + "?wait=0.3").json["status"], "queued")
        worker = self.worker()
        self.assertEqual(second.get(job + "/outputs/color.png?wait=100").data, self.drawn(CUBE))
        self.assertEqual(first.get(job).json["manifest"]["image_revision"],
                         self.json("--version")["image_revision"])
        self.assertEqual(second.get(doomed).json["status"], "cancelled")
        self.assertEqual(worker.ask("/v1/jobs").status, 404)
        self.rasterd("health", "--port", worker.port)

    def test_a_worker_takes_only_what_it_can_run_now(self):
        service = self.front_end()
        self.worker()
        self.await_running(service, service.submit(SLOW))
        job = service.submit(CUBE)
        batch = service.post("/v1/batches", {"models": [service.store(TRIANGLE_OBJ)]})
        self.assertEqual(service.get(job + "?wait=1.5").json["status"], "queued")
        self.assertEqual(service.get(batch.headers["Location"]).json["status"], "queued")
        self.worker()
        self.assertEqual(service.ended(job)["status"], "done")
        self.assertEqual(service.ended(batch.headers["Location"])["status"], "done")

    @needs_gpu_worker
    def test_only_a_worker_with_a_gpu_gets_a_comparison(self):
        service = self.front_end()
        self.worker()
        job = service.submit(CUBE | {"outputs": ["diff.png"]})
        self.assertEqual(service.ended(service.submit(CUBE))["status"], "done")
        self.assertEqual(service.get(job + "?wait=1").json["status"], "queued")
        self.assertEqual(service.metric("rasterd_gpu_queue_depth"), 1)
        self.worker("--gpu", "auto")
        self.assertIn("renderer", service.ended(job)["manifest"]["diff"])

    def test_a_deleted_batch_leaves_nothing_in_either_server(self):
        service = self.front_end()
        self.worker()
        models = [service.store(TRIANGLE_OBJ)] * 70
        batch = service.post("/v1/batches?size=8", {"models": models}).headers["Location"]
        self.assertEqual(service.ended(batch)["counts"]["done"], 70)
        service.delete(batch, status=204)
        wait_until(lambda: len(self.stored_folders()) == 1)
        for stream in ("jobs", "work"):
            wait_until(lambda: self.nats.messages_in(f"{self.name}-{stream}") == 0)


class Workers(ClusterTest):
    def test_a_long_job_stays_with_its_worker_until_that_dies(self):
        service, first = self.front_end(), self.worker()
        self.await_running(service, service.submit(SLOW))
        second = self.worker()
        time.sleep(12)  # longer than a lease
        self.assertEqual(children_of(second.process), [])
        first.process.kill()
        wait_until(lambda: children_of(second.process))
        # The time is the server's to keep, and tests/bench/cluster measures it.
        consumer = self.nats.request(f"$JS.API.CONSUMER.INFO.{self.name}-work.job")
        self.assertEqual(consumer["config"]["ack_wait"], 10e9)
        self.assertEqual(consumer["delivered"]["consumer_seq"], 2)

        killed = set()
        for _ in range(3):
            wait_until(lambda: set(children_of(second.process)) - killed)
            (child,) = set(children_of(second.process)) - killed
            os.kill(child, signal.SIGKILL)
            killed.add(child)
        (job,) = service.get("/v1/jobs").json["jobs"]
        self.assertEqual(service.ended("/v1/jobs/" + job["id"])["error"]["code"], "crashed")

    def test_sigterm_hands_a_running_job_to_another_worker(self):
        service, first = self.front_end(), self.worker("--grace", 0.01)
        job = service.submit(SLOW)
        self.await_running(service, job)
        first.process.terminate()
        self.assertEqual(first.process.wait(PATIENCE), 0)
        self.assertEqual(service.get(job).json["status"], "queued")
        second = self.worker()
        self.await_running(service, job)
        self.assertEqual(children_of(second.process), [])


class Outages(ClusterTest):
    def ride_out(self, server, name, other):
        service, worker = self.front_end(), self.worker()
        asset = service.store(TRIANGLE_OBJ)
        scene = {"size": 16, "objects": [{"model": asset}]}
        worker.process.send_signal(signal.SIGSTOP)
        job = service.submit(scene)
        server.kill()
        worker.process.send_signal(signal.SIGCONT)
        late = self.front_end()
        for process in (service, worker, late):
            answer = process.ask("/readyz")
            self.assertEqual(answer.status, 503)
            self.assertIn(name + " at ", json.loads(answer.data)["detail"])
            self.assertNotIn(other + " at ", json.loads(answer.data)["detail"])
            self.assertEqual(process.ask("/healthz").status, 200)
        for route, body in (("/v1/jobs", CUBE), ("/v1/assets", b"new"), ("/v1/render", scene)):
            self.assertEqual(service.post(route, body, status=503).headers["Retry-After"], "1")
        server.start()
        self.await_ready(service, worker, late)
        self.assertEqual(late.ended(job)["status"], "done")

    def test_nats_goes_and_comes_back(self):
        self.nats = self.enterContext(Nats())
        self.ride_out(self.nats, "NATS", "S3")

    def test_metrics_go_on_without_nats(self):
        self.nats = self.enterContext(Nats())
        service = self.front_end()
        self.assertEqual(service.metric("rasterd_queue_up"), 1)
        self.nats.kill()
        wait_until(lambda: service.metric("rasterd_queue_up") == 0)

    def test_s3_goes_and_comes_back(self):
        self.s3 = self.enterContext(S3())
        self.ride_out(self.s3, "S3", "NATS")

    def test_jobs_whose_messages_were_lost_still_run(self):
        service, worker = self.front_end(), self.worker()
        running = service.submit(SLOW)
        self.await_running(service, running)
        batch = service.post("/v1/batches?size=8", {"models": [service.store(TRIANGLE_OBJ)] * 3})
        worker.process.kill()
        self.assertEqual(self.nats.request(f"$JS.API.STREAM.PURGE.{self.name}-work")["purged"], 4)
        worker = self.worker("--threads", 2)
        self.assertEqual(service.ended(batch.headers["Location"])["counts"]["done"], 3)
        wait_until(lambda: children_of(worker.process))

    def test_both_are_named(self):
        service = self.front_end("--nats", f"nats://127.0.0.1:{free_port()}",
                                 "--s3", f"http://127.0.0.1:{free_port()}/none")
        self.assertRegex(service.get("/readyz", status=503).json["detail"], "NATS at .* S3 at ")

    def test_a_server_that_lost_its_streams_gets_new_ones(self):
        self.nats = self.enterContext(Nats())
        service, worker = self.front_end(), self.worker()
        asset = "/v1/assets/" + service.store(TRIANGLE_OBJ)
        service.ended(service.submit(CUBE))
        self.nats.kill()
        time.sleep(1)  # the servers' times count in seconds
        shutil.rmtree(self.nats.folder / "data")
        self.nats.start()
        self.await_ready(service, worker)
        self.assertEqual(service.get("/v1/jobs").json["jobs"], [])
        self.assertEqual(service.ended(service.submit(CUBE))["status"], "done")
        wait_until(lambda: service.ask(asset).status == 200)
        self.assertIn("has lost its jobs", service.logged())


class AwkwardS3(ClusterTest):
    """What AWS is documented to do, and SeaweedFS cannot be made to."""

    def setUp(self):
        super().setUp()
        self.s3 = self.enterContext(FakeS3())

    def test_the_region_and_the_session_token_are_sent_and_signed(self):
        self.front_end(env=os.environ | {"AWS_REGION": "eu-north-1", "AWS_SESSION_TOKEN": "pass"})
        headers, body = self.s3.creation
        self.assertIn(b"<LocationConstraint>eu-north-1<", body)
        self.assertEqual(headers["x-amz-security-token"], "pass")
        self.assertRegex(headers["Authorization"], "/eu-north-1/s3/.*x-amz-security-token")

    def test_a_request_is_repeated_after_slow_down_but_not_for_ever(self):
        service = self.front_end()
        self.s3.slow_downs = 3
        service.store(TRIANGLE_OBJ)
        self.s3.slow_downs = 100
        self.assertIn("SlowDown", service.post("/v1/assets", b"a", status=503).json["detail"])

    def test_an_upload_that_fails_after_its_200_is_aborted_and_not_recorded(self):
        service = self.front_end()
        problem = service.post("/v1/assets", bytes(33 << 20), status=503).json
        self.assertIn("InternalError", problem["detail"])
        self.assertTrue(self.s3.aborted)
        self.assertEqual(service.metric("rasterd_store_bytes"), 0)

    def test_old_assets_are_taken_back_old_results_removed_and_other_files_left(self):
        digest = hashlib.sha256(TRIANGLE_OBJ).hexdigest()
        kept = {f"{self.name}/store/{digest}.1/content": TRIANGLE_OBJ, "holiday/1.jpg": b"",
                f"{self.name}/format": b"rasterd bucket 1\n"}
        self.s3.objects = kept | {f"{self.name}/store/zz{i}/a": b"" for i in range(5)}
        service = self.front_end()
        wait_until(lambda: {key for key in [*self.s3.objects] if "/marks/" not in key} == {*kept})
        self.assertEqual(service.get("/v1/assets/sha256:" + digest).data, TRIANGLE_OBJ)


class Formats(ClusterTest):
    def test_an_order_in_format_1_runs_though_its_front_end_died_before_sending_it(self):
        service = self.front_end()
        scene = json.dumps(CUBE).encode()
        self.s3.put(f"{self.name}/store/old.input/content", b"5:scene0:%d:%s" % (len(scene), scene))
        self.nats.request(f"{self.name}.catalog.order.old", {
            "batch_size": 0, "key": "", "fingerprint": "", "bytes": len(scene), "created": 1,
            "needs_gpu": False, "from_a_later_release": 1})
        self.worker()
        self.assertEqual(service.get("/v1/jobs/old/outputs/color.png?wait=100").data,
                         self.drawn(CUBE))

    def test_another_format_is_refused_and_left_alone(self):
        self.nats.request(f"$JS.API.STREAM.CREATE.{self.name}-catalog",
                          {"name": self.name + "-catalog", "description": "rasterd cluster 2"})
        self.refused("worker", *self.flags(), saying='"rasterd cluster 2"')
        self.name += "b"
        self.s3.put(self.name + "/format", b"rasterd bucket 2\n")
        self.refused("serve", "--port", 0, *self.flags(), saying='"rasterd bucket 2"')
        self.assertEqual(self.s3.request(f"/{self.name}/format"), b"rasterd bucket 2\n")


class Addresses(ClusterTest):
    def test_a_bucket_is_the_same_by_path_and_by_host(self):
        # libcurl takes every name under localhost for the loopback address.
        by_host = self.front_end("--s3", f"http://hosted.s3.localhost:{self.s3.port}/")
        asset = by_host.store(TRIANGLE_OBJ)
        by_path = self.front_end("--s3", f"http://127.0.0.1:{self.s3.port}/hosted")
        self.assertEqual(by_path.get("/v1/assets/" + asset).data, TRIANGLE_OBJ)
        by_host.delete("/v1/assets/" + asset, status=204)

    def test_a_process_with_another_bucket_takes_no_part(self):
        self.nats = self.enterContext(Nats())
        service = self.front_end()
        job = service.submit(CUBE)
        misspelt = "--s3", self.s3.url.replace("renders", "rendres")
        self.refused("worker", *self.flags(), *misspelt, saying="which was " + self.s3.url)
        self.nats.kill()
        late = self.worker(*misspelt)
        self.nats.start()
        wait_until(lambda: b"not this cluster's bucket" in late.ask("/readyz").data)
        self.await_ready(service, self.worker())
        self.assertEqual(service.ended(job)["status"], "done")

    def test_one_of_several_nats_servers_is_enough(self):
        absent = f"nats://127.0.0.1:{free_port()}"
        self.await_ready(self.front_end("--nats", f"{absent},{self.nats.url}"))

    def test_a_wrong_address_is_refused_without_being_quoted(self):
        self.refused("worker", saying="--nats URL and --s3 URL")
        self.refused("serve", "--nats", self.nats.url, saying="--nats URL and --s3 URL")
        self.refused("serve", "--cluster", "mine", saying="--nats URL and --s3 URL")
        for words in (["worker", "--nast=nats://hush@127.0.0.1"], ["serve", "--tokn=hush"],
                      ["worker", "nats://hush@127.0.0.1"], ["--tokn=hush", "serve"]):
            self.assertNotIn("hush", self.rasterd(*words, status=2).stderr)
        self.refused("worker", *self.flags(), "--cluster", "a.b", saying="letters")
        self.refused("worker", *self.flags(), "--nats-ca", "none.pem", saying="none.pem")
        self.refused("worker", *self.flags(), saying="AWS_SECRET_ACCESS_KEY",
                     env=os.environ | {"AWS_SECRET_ACCESS_KEY": ""})
        for flag, url in (("--nats", "me:hush@127.0.0.1"), ("--nats", "nats://me:hush"),
                          ("--s3", "s3://hush"), ("--s3", "http://me:hush@127.0.0.1/bucket")):
            message = self.rasterd("worker", *self.flags(), flag, url, status=2).stderr
            self.assertIn(flag + " takes", message)
            self.assertNotIn("hush", message)

    def test_rasterd_itself_loads_neither_client(self):
        self.assertNotRegex(subprocess.check_output(["ldd", RASTERD], text=True), "curl|nats|ssl")


class Security(ClusterTest):
    PASSWORD = "n@ts,pass/word"

    def assert_discreet(self, service, text=""):
        text += service.logged() + Path(f"/proc/{service.process.pid}/cmdline").read_text()
        for secret in ("pass/word", "pass%2Fword", SECRET, "hush"):
            self.assertNotIn(secret, text)

    def assert_not_ready(self, saying, *flags, **variables):
        service = self.front_end(*flags, env=os.environ | variables)
        detail = service.get("/readyz", status=503).json["detail"]
        self.assertRegex(detail, saying)
        self.assert_discreet(service, detail)

    def test_both_servers_with_tls_and_credentials(self):
        certificate, key = self_signed(self.folder, "ours")
        stranger, _ = self_signed(self.folder, "stranger")
        self.nats = self.enterContext(Nats(
            "--tlsverify", "--tlscert", certificate, "--tlskey", key, "--tlscacert", certificate,
            "--user", "me", "--pass", self.PASSWORD))
        port = free_port()
        self.s3 = self.enterContext(S3(f"-s3.port.https={port}", f"-s3.cert.file={certificate}",
                                       f"-s3.key.file={key}"))
        self.nats.url = f"tls://me:n@ts,pass%2Fword@localhost:{self.nats.port}"
        self.s3.url = f"https://localhost:{port}/renders"
        self.enterContext(mock.patch.dict(
            os.environ, AWS_CA_BUNDLE=str(certificate), RASTERD_NATS_CA=str(certificate),
            RASTERD_NATS_CERT=str(certificate), RASTERD_NATS_KEY=str(key)))

        service, worker = self.front_end(), self.worker()
        self.await_ready(service, worker)
        self.assertEqual(service.ended(service.submit(CUBE))["status"], "done")
        for process in (service, worker):
            self.assert_discreet(process)

        self.assert_not_ready("^NATS.*Authorization", "--nats",
                              f"tls://me:hush@localhost:{self.nats.port}")
        self.assert_not_ready("^NATS.*SSL", "--nats",
                              self.nats.url.replace("localhost", "127.0.0.1"))
        self.assert_not_ready("^NATS.*SSL", RASTERD_NATS_CA=str(stranger))
        self.assert_not_ready("^NATS.*SSL", RASTERD_NATS_CA="")
        self.assert_not_ready("^NATS", RASTERD_NATS_CERT="")
        self.assert_not_ready("^S3.*SignatureDoesNotMatch", AWS_SECRET_ACCESS_KEY="hush")
        self.assert_not_ready("^S3.*certificate", AWS_CA_BUNDLE=str(stranger))
        self.assert_not_ready("^S3.*certificate", "--s3", f"https://127.0.0.1:{port}/renders")

    def test_a_token_and_no_quiet_fall_back_from_tls(self):
        self.nats = self.enterContext(Nats("--auth", "hush"))
        self.await_ready(self.front_end("--nats", f"nats://hush@127.0.0.1:{self.nats.port}\n"))
        self.assert_not_ready("^NATS.*Authorization")
        self.assert_not_ready("^NATS.*[Ss]ecure", "--nats",
                              f"tls://hush@127.0.0.1:{self.nats.port}")

    def test_a_credentials_file(self):
        configuration, credentials = nats_operator(self.folder)
        self.nats = self.enterContext(Nats("--config", configuration))
        self.await_ready(self.front_end("--nats-creds", credentials))
        self.assert_not_ready("^NATS.*Authorization")
