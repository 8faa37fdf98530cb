"""S3 falls silent, or refuses."""
import json
import signal
import time

from cluster import ClusterTest, Nats
from cluster_props import FakeS3
from support import CUBE, PATIENCE, TRIANGLE_OBJ, answer_on, wait_until
from test_jobs import SLOW, children_of

# A silent S3 is given up after 15 s. What ends well before that did not wait for it.
SOON = 10


class FakeS3Test(ClusterTest):
    @classmethod
    def setUpClass(cls):
        cls.nats = cls.enterClassContext(Nats())

    def setUp(self):
        super().setUp()
        self.s3 = self.enterContext(FakeS3())


class Silence(FakeS3Test):
    def setUp(self):
        super().setUp()
        self.service = self.front_end("--timeout", 0.5, "--grace", 0.1)
        self.scene = {"size": 16, "objects": [{"model": self.service.store(TRIANGLE_OBJ)}]}

    def pause(self, stalls=lambda method, key: True):
        self.s3.pause(stalls)
        self.paused_at = time.monotonic()

    def assert_soon(self):
        self.assertLess(time.monotonic() - self.paused_at, SOON)

    def test_a_render_ends_at_its_deadline(self):
        self.pause()
        self.service.post("/v1/render", self.scene, status=504)
        self.assertEqual(self.service.metric('rasterd_running{lane="request"}'), 0)
        self.assert_soon()

    def test_readyz_answers_though_every_other_request_waits(self):
        self.pause()
        uploads = [self.service.send("/v1/assets", b"%d" % number) for number in range(20)]
        wait_until(lambda: len(self.s3.stalled) >= 16)
        self.assertIn("S3 at ", self.service.get("/readyz", status=503).json["detail"])
        self.assert_soon()
        self.s3.resume()
        self.await_ready(self.service)
        self.assertEqual({answer_on(upload).status for upload in uploads}, {201})

    def test_sigterm_ends_a_front_end_and_a_worker_that_wait(self):
        job = self.service.submit(CUBE)
        self.pause(lambda method, key: "/store/" in key)
        worker = self.worker("--grace", 0.1)
        upload = self.service.send("/v1/assets", b"new")
        wait_until(lambda: len(self.s3.stalled) == 2)
        for process in (worker.process, self.service.process):
            process.terminate()
            self.assertEqual(process.wait(PATIENCE), 0)
        self.assertEqual(json.loads(answer_on(upload).data)["code"], "shutting_down")
        self.assert_soon()
        self.s3.resume()
        self.assertEqual(self.front_end().get(job).json["status"], "queued")

    def outwait(self, *jobs):
        """Keeps S3 silent for longer than a --job-timeout of 1."""
        wait_until(lambda: self.s3.stalled)
        time.sleep(2.5)
        self.s3.resume()
        for job in jobs:
            self.assertEqual(self.service.ended(job)["status"], "done")

    def test_waiting_for_an_input_an_asset_or_a_result_is_no_time_of_the_job(self):
        self.worker("--job-timeout", 1, "--cache-size", 0)
        digest = self.scene["objects"][0]["model"].removeprefix("sha256:")
        for stalls in (lambda method, key: method == "GET" and ".input/" in key,
                       lambda method, key: digest in key,
                       lambda method, key: method == "PUT" and ".input/" not in key):
            self.pause(stalls)
            self.outwait(self.service.submit(self.scene))
        self.assertEqual(self.service.ended(self.service.submit(SLOW))["error"]["code"],
                         "deadline_exceeded")

    def test_nor_is_waiting_for_the_asset_that_another_job_fetches(self):
        self.worker("--job-timeout", 1, "--cache-size", 0, "--threads", 2)
        self.service.ended(self.service.submit(self.scene))
        digest = self.scene["objects"][0]["model"].removeprefix("sha256:")
        self.pause(lambda method, key: digest in key)
        self.outwait(self.service.submit(self.scene), self.service.submit(self.scene))

    def test_nor_is_the_waiting_of_a_job_in_a_child(self):
        job = self.service.submit(CUBE)
        self.pause(lambda method, key: ".input/" in key)
        first = self.worker()
        wait_until(lambda: self.s3.stalled)
        first.process.send_signal(signal.SIGKILL)
        second = self.worker("--job-timeout", 2)
        wait_until(lambda: children_of(second.process))
        time.sleep(1)
        self.outwait(job)
