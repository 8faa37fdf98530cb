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
        # Else a front end's first sweep may take what is just being put.
        self.s3.modified = time.strftime("%FT%T.000Z", time.gmtime())


class Refusals(FakeS3Test):
    def test_a_worker_that_may_not_write_is_not_ready_until_it_may(self):
        service = self.front_end()
        job = service.submit(CUBE)
        self.s3.refusal = lambda method, key, headers: \
            (403, "<Code>AccessDenied</Code>", {}) if method == "PUT" else None
        worker = self.worker()
        wait_until(lambda: b"AccessDenied" in worker.ask("/readyz").data)
        wait_until(lambda: "AccessDenied" in worker.logged().split("A job will run again")[-1]
                   .partition("\n")[2])
        self.s3.refusal = lambda method, key, headers: None
        self.await_ready(worker)
        self.assertEqual(service.ended(job)["status"], "done")

    def test_a_lost_mark_is_named_and_can_be_put_back(self):
        service = self.front_end()
        self.await_ready(service)
        (mark,) = [key for key in self.s3.objects if "/marks/" in key]
        del self.s3.objects[mark]
        self.assertIn("has lost " + mark, service.get("/readyz", status=503).json["detail"])
        self.s3.objects[mark] = b""
        self.await_ready(service)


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


class Deleting(FakeS3Test):
    def setUp(self):
        super().setUp()
        self.service = self.front_end()
        self.asset = self.service.store(TRIANGLE_OBJ)
        self.path = "/v1/assets/" + self.asset

    def refuse(self, *methods):
        self.s3.refusal = lambda method, *_: method in methods and (500, "<Code>No</Code>", {})

    def stored(self):
        return [key for key in [*self.s3.objects] if "/store/" in key]

    def sweep(self):
        """Starts a front end, and waits for its first sweep to end."""
        self.s3.unfinished[self.name + "/store/last/content"] = "2020-01-01T00:00:00.000Z"
        self.s3.modified = "2020-01-01T00:00:00.000Z"
        self.service = self.front_end()
        wait_until(lambda: not self.s3.unfinished)

    def test_nothing_is_deleted_while_s3_is_away(self):
        self.refuse("GET", "PUT", "DELETE")
        self.service.delete(self.path, status=503)
        self.refuse()
        self.assertEqual(self.service.get(self.path).data, TRIANGLE_OBJ)
        self.service.delete(self.path, status=204)
        self.assertEqual(self.stored(), [])

    def test_an_asset_stays_deleted_though_its_files_outlive_the_front_end(self):
        (key,) = self.stored()
        self.s3.objects[key.replace("/content", "0/content")] = TRIANGLE_OBJ  # as after a time-out
        self.refuse("DELETE")
        self.service.delete(self.path, status=204)
        self.service.process.kill()
        self.service.process.wait()
        self.refuse()
        self.sweep()
        self.service.get(self.path, status=404)
        self.assertEqual(self.stored(), [])

    def test_files_that_s3_would_not_remove_go_once_it_does(self):
        job = self.service.submit(CUBE)
        self.refuse("DELETE")
        self.assertEqual(self.service.delete(job, status=200).json["status"], "cancelled")
        for path in (job, self.path):
            self.service.delete(path, status=204)
        self.refuse()
        wait_until(lambda: not self.stored())

    def test_a_refused_deletion_leaves_no_mark(self):
        self.service.submit({"objects": [{"model": self.asset}]})
        before = self.stored()
        self.service.delete(self.path, status=409)
        self.assertEqual(self.stored(), before)

    def test_only_our_own_old_parts_are_aborted(self):
        kept = {self.name + "/store/new/content": time.strftime("%FT%T.000Z", time.gmtime()),
                "holiday/film.mp4": "2020-01-01T00:00:00.000Z"}
        for self.s3.tells_starts in (True, False):
            self.s3.unfinished = kept | {self.name + "/store/old/a": "2020-01-01T00:00:00.000Z"}
            self.front_end()
            wait_until(lambda: len(self.s3.unfinished) < 3)
            self.assertEqual(self.s3.unfinished, kept)


class Regions(FakeS3Test):
    def test_a_bucket_in_another_region_is_named_and_the_credentials_are_not_blamed(self):
        service = self.front_end()
        named = {"x-amz-bucket-region": "eu-west-2"}
        for status, details, headers, saying in (
                (301, "<Code>PermanentRedirect</Code>", named, "AWS_REGION=eu-west-2"),
                (307, "<Code>TemporaryRedirect</Code>", named, "AWS_REGION=eu-west-2"),
                (400, "<Code>IllegalLocationConstraintException</Code>", named, "=eu-west-2"),
                (400, "<Code>AuthorizationHeaderMalformed</Code><Region>ap-east-1</Region>", {},
                 "AWS_REGION=ap-east-1"),
                (301, "", {"x-amz-bucket-region": "us-east-1"}, "--s3 an address .* us-east-1"),
                (301, "<Code>PermanentRedirect</Code>", {}, "--s3 an address"),
                (403, "<Code>RequestTimeTooSkewed</Code>", {}, "clock")):
            self.s3.refusal = lambda *_: (status, details, headers)
            detail = service.get("/readyz", status=503).json["detail"]
            self.assertRegex(detail, saying)
            self.assertNotIn("credentials", detail)
        self.s3.refusal = lambda *_: (403, "<Code>AccessDenied</Code>",
                                      {"x-amz-bucket-region": "us-east-1"})
        self.assertIn("credentials", service.get("/readyz", status=503).json["detail"])
