"""A cluster whose NATS is another, is damaged, loses requests, or is a later or a hosted one."""
import hashlib
import json
import re
import shutil
import socket
import ssl
import time
from concurrent.futures import ThreadPoolExecutor

from cluster import ClusterTest, Nats
from cluster_props import FakeS3, self_signed
from nats_proxy import ID_IN_FLIGHT, KEY_IN_FLIGHT, NO_LEADER, NatsProxy, Rule
from support import CUBE, PATIENCE, TRIANGLE_OBJ, wait_until
from test_jobs import SLOW, children_of

LAST_ASSET = b"139718"  # its hash starts with fffff


class OwnNats(ClusterTest):
    """Every object in its S3 looks old enough to be swept away."""

    def setUp(self):
        super().setUp()
        self.nats, self.s3 = self.enterContext(Nats()), self.enterContext(FakeS3())

    def assert_runs(self, service, job=None):
        job = job or service.submit(CUBE)
        self.assertEqual(service.get(job + "/outputs/color.png?wait=100").data, self.drawn(CUBE))


class AnotherNats(OwnNats):
    def setUp(self):
        super().setUp()
        self.service, self.first_worker = self.front_end(), self.worker()
        self.asset = "/v1/assets/" + self.service.store(TRIANGLE_OBJ)
        self.job = self.service.submit(CUBE)
        self.service.ended(self.job)
        wait_until(lambda: "Job ended" in self.first_worker.logged())
        # A sweep that has adopted this has seen all the other folders.
        digest = hashlib.sha256(LAST_ASSET).hexdigest()
        self.last_asset = "/v1/assets/sha256:" + digest
        self.s3.objects[f"{self.name}/store/{digest}.1/content"] = LAST_ASSET
        self.objects = dict(self.s3.objects)

    def stop_all(self):
        for member in (self.service, self.first_worker):
            member.process.kill()
            member.process.wait()

    def lose_files(self):
        self.nats.kill()
        time.sleep(1)  # the servers' times count in seconds
        shutil.rmtree(self.nats.folder / "data")
        self.nats.start()

    def refusal(self, *flags):
        """The code that would take the bucket over."""
        for command in ("worker", "serve"):
            message = self.rasterd(command, "--port", 0, *self.flags(), *flags, status=2).stderr
            self.assertIn("in another NATS", message)
        return re.search(r"--take-over (\w+)", message)[1]

    def await_sweep(self, service):
        wait_until(lambda: service.ask(self.last_asset).status == 200)

    def await_no_result(self):
        wait_until(lambda: not any(self.job.split("/")[-1] in key for key in [*self.s3.objects]))

    def test_it_is_refused_whether_the_cluster_runs_or_not(self):
        other = "--nats", self.enterContext(Nats()).url
        self.refusal(*other)
        self.stop_all()
        self.nats.kill()
        self.refusal(*other)
        self.refusal(*other, "--take-over", "0" * 12)
        self.assertEqual(self.s3.objects, self.objects)
        self.nats.start()
        self.assert_runs(self.front_end(), self.job)

    def test_one_that_appears_later_is_not_ready(self):
        other = self.enterContext(Nats())
        other.kill()
        stranger = self.front_end("--nats", other.url, "--retention", 0.1)
        other.start()
        wait_until(lambda: b"in another NATS" in stranger.ask("/readyz").data)
        stranger.post("/v1/jobs", CUBE, status=503)
        wait_until(lambda: re.search("Cannot clear away.*in another NATS", stranger.logged()))
        self.assertEqual(self.s3.objects, self.objects)

    def test_one_that_an_earlier_release_let_in_removes_nothing(self):
        other = self.enterContext(Nats())
        self.front_end("--nats", other.url, "--s3", self.enterContext(FakeS3()).url).process.kill()
        other.request(f"{self.name}.catalog.bucket", {"mark": "second", "url": self.s3.url})
        self.s3.objects[f"{self.name}/marks/second"] = b"rasterd bucket 1\n"
        self.await_sweep(self.front_end("--nats", other.url))
        self.assert_runs(self.service, self.job)

    def test_a_copy_of_its_files_leaves_later_results_for_their_retention(self):
        self.nats.kill()
        copy = Nats()
        shutil.copytree(self.nats.folder / "data", copy.folder / "data")
        self.nats.start()
        self.await_ready(self.service)
        later = self.service.submit(CUBE)
        self.service.ended(later)
        self.s3.modified = time.strftime("%FT%T.000Z", time.gmtime(time.time() - 3 * 3600))
        self.await_sweep(self.front_end("--nats", self.enterContext(copy).url))
        self.assert_runs(self.service, later)

    def test_a_job_that_ended_after_a_backup_is_done_once_that_is_restored(self):
        self.first_worker.process.kill()
        job = self.service.submit(CUBE)
        self.nats.process.terminate()
        self.nats.process.wait()
        backup = Nats()
        shutil.copytree(self.nats.folder / "data", backup.folder / "data")
        self.nats.start()
        self.first_worker = self.worker()
        self.await_ready(self.service)
        self.assert_runs(self.service, job)
        wait_until(lambda: not any(".input/" in key for key in [*self.s3.objects]))
        self.stop_all()
        self.nats = self.enterContext(backup)
        self.worker()
        self.assert_runs(self.front_end(), job)

    def test_a_lost_one_is_replaced_with_the_code_which_fits_only_once(self):
        self.stop_all()
        self.lose_files()
        take_over = "--take-over", self.refusal()
        service, _ = self.front_end(*take_over), self.worker()
        wait_until(lambda: service.ask(self.asset).data == TRIANGLE_OBJ)
        self.await_no_result()
        self.assert_runs(service)
        self.await_ready(self.front_end(*take_over))
        self.refusal("--nats", self.enterContext(Nats()).url, *take_over)

    def test_processes_that_see_the_loss_go_on_but_remove_nothing_without_the_code(self):
        self.lose_files()
        self.await_sweep(self.service)
        self.assertEqual(self.service.get(self.asset).data, TRIANGLE_OBJ)
        self.assertLessEqual(self.objects.items(), self.s3.objects.items())
        self.assert_runs(self.service)
        self.front_end("--take-over", re.search(r"--take-over (\w+)", self.service.logged())[1])
        self.await_no_result()


class FirstStart(OwnNats):
    def test_processes_that_start_together_leave_one_mark(self):
        self.s3.objects = {}
        with ThreadPoolExecutor(6) as pool:
            self.await_ready(*pool.map(lambda _: self.worker(), range(6)))
        self.assertEqual(sum("/marks/" in key for key in self.s3.objects), 1)


class KilledNats(OwnNats):
    """NATS saves a stream and its consumer at different moments. These put an old copy back."""

    def consumer(self):
        return self.nats.request(f"$JS.API.CONSUMER.INFO.{self.name}-work.job")

    def saved(self, part):
        """Returns what puts the files back, as they are now."""
        folder = self.nats.folder / f"data/jetstream/$G/streams/{self.name}-work" / part
        copy = self.folder / "copy"

        def put_back():
            self.nats.stop()
            shutil.rmtree(folder)
            shutil.copytree(copy, folder)
            self.nats.start()

        self.nats.stop()
        shutil.copytree(folder, copy)
        self.nats.start()
        return put_back

    def test_a_message_that_only_the_consumer_has_stalls_nobody_and_goes(self):
        service, worker = self.front_end(), self.worker("--threads", 2)
        long, gone = service.submit(SLOW), service.submit(SLOW)
        for job in (long, gone):
            self.await_running(service, job)
        put_back = self.saved("obs/job")
        self.await_ready(service)
        service.delete(gone)
        wait_until(lambda: self.nats.messages_in(self.name + "-work") == 1)
        put_back()
        self.await_ready(service, worker)
        self.assert_runs(service)
        # By the old copy's times, the first lease may have lapsed.
        lease = self.record_of(long)["lease"]
        wait_until(lambda: self.consumer().get("num_ack_pending") == 1)
        self.assert_runs(service)
        self.assertNotIn("Timeout", worker.logged())
        # A new consumer takes no job from the worker that has it.
        self.assertEqual(self.record_of(long)["lease"], lease)

    def test_a_consumer_that_is_ahead_of_its_stream_passes_over_no_later_job(self):
        service, _ = self.front_end(), self.worker()
        self.assert_runs(service)
        put_back = self.saved("msgs")
        self.await_ready(service)
        for job in [service.submit(CUBE) for _ in range(20)]:
            service.ended(job)
        put_back()
        self.await_ready(service)
        self.assert_runs(service)
        self.assertNotIn("queued once more", service.logged())
        wait_until(lambda: self.nats.messages_in(self.name + "-work") == 0)

    def test_a_redelivery_to_a_client_that_has_gone_leaves_no_job_queued(self):
        """NATS 2.9 then delivers the last message again as new, and withholds the next one."""
        if "Version:  2.9." not in self.nats.logged():
            self.skipTest("later releases deliver it to the next client")
        service, _ = self.front_end(), self.worker("--threads", 2)
        running = [service.submit(SLOW) for _ in range(2)]
        for job in running:
            self.await_running(service, job)
        self.nats.publish(self.record_of(running[0])["receipt"], "-NAK")
        self.consumer()
        self.nats.publish(f"$JS.API.CONSUMER.MSG.NEXT.{self.name}-work.job", {"no_wait": True})
        job = service.submit(CUBE)
        self.worker()
        self.assert_runs(service, job)
        self.assertEqual(self.record_of(running[1])["lease"], 1)

    def test_a_dead_workers_job_without_a_message_runs_though_its_lane_is_busy(self):
        service, dead = self.front_end(), self.worker()
        self.await_running(service, service.submit(SLOW))
        self.worker()
        self.await_running(service, service.submit(SLOW))
        dead.process.kill()
        self.nats.request(f"$JS.API.STREAM.MSG.DELETE.{self.name}-work", {"seq": 1})
        heir = self.worker()
        wait_until(lambda: children_of(heir.process))


class Proxied(OwnNats):
    def setUp(self):
        super().setUp()
        self.proxy = self.enterContext(NatsProxy(self.nats))

    def flags(self):
        return *super().flags(), "--nats", self.proxy.url

    def assert_applied(self):
        self.assertEqual([rule.words for rule in self.proxy.rules if rule.times], [])


class LostRequests(Proxied):
    def test_a_worker_asks_again_for_whatever_is_not_answered(self):
        service, worker = self.front_end("--nats", self.nats.url), self.worker()
        for rule in (Rule("MSG.NEXT"), Rule("MSG.GET", "order"), Rule("MSG.GET", ".job.0"),
                     *(Rule("HPUB", f'"status":{status}', arrives=arrives)
                       for status in (1, 2) for arrives in (False, True))):
            self.proxy.rules = [rule]
            self.assert_runs(service)
            wait_until(lambda: not rule.times)
        self.assertNotRegex(worker.logged(), "Timeout|interrupted")

    def test_a_silent_lane_holds_up_no_other_and_shows_in_readyz(self):
        service, worker = self.front_end("--nats", self.nats.url), self.worker()
        self.proxy.rules = [Rule("MSG.NEXT", "-work.job ", times=10_000)]
        wait_until(lambda: worker.ask("/readyz").status == 503)
        batch = service.post("/v1/batches?size=8", {"models": [service.store(TRIANGLE_OBJ)]})
        self.assertEqual(service.ended(batch.headers["Location"])["status"], "done")
        self.proxy.rules = []
        self.await_ready(worker)

    def test_a_consumer_without_a_leader_is_made_anew(self):
        service = self.front_end()
        self.proxy.rules = [Rule("CONSUMER.INFO", "-work.job ", times=10_000, error=NO_LEADER)]
        wait_until(lambda: "it does not answer" in service.logged())
        self.proxy.rules = []
        self.worker()
        self.assert_runs(service)
        self.assertNotRegex(service.logged(), "batch|gpu")


class LaterReleases(Proxied):
    def test_a_write_that_meets_another_in_flight_is_tried_again(self):
        service = self.front_end()
        self.proxy.rules = [Rule(word, "HPUB", times=2, error=KEY_IN_FLIGHT) for word in (
            ".catalog.asset", ".catalog.order", ".cancel",
            '"status":4', '"status":1', '"status":2')]
        batch = service.post("/v1/batches", {"models": [service.store(TRIANGLE_OBJ)]})
        for order in (batch.headers["Location"], service.submit(CUBE)):
            self.assertEqual(service.delete(order).json["status"], "cancelled")
        worker = self.worker()
        self.assert_runs(service)
        self.assert_applied()
        self.assertNotIn("wrong last sequence", worker.logged())

    def test_a_message_whose_twin_is_in_flight_counts_as_sent(self):
        service, _ = self.front_end(), self.worker()
        self.proxy.rules = [Rule("Nats-Msg-Id", arrives=True, error=ID_IN_FLIGHT)]
        self.assert_runs(service)
        self.assert_applied()


class HostedNats(OwnNats):
    def host(self, limits):
        configuration = self.write("nats.conf", {"no_auth_user": "me", "accounts": {"hosted": {
            "users": [{"user": "me", "password": "-"}],
            "jetstream": {"max_bytes_required": True, "max_mem": 0, **limits}}}})
        self.nats = self.enterContext(Nats("--config", configuration))

    def test_streams_get_a_size_within_the_accounts_limits(self):
        for limits, size in (({"max_file": 40_000_000}, 10_000_000),
                             ({"max_file": 40_000_000, "disk_max_stream_bytes": 500_000}, 500_000)):
            self.host(limits)
            self.name += "a"
            service, _ = self.front_end(), self.worker()
            self.assert_runs(service)
            stream = self.nats.request(f"$JS.API.STREAM.INFO.{self.name}-jobs")["config"]
            self.assertEqual((stream["max_bytes"], stream["discard"]), (size, "new"))

    def test_full_streams_refuse_new_jobs_and_finish_and_keep_the_accepted(self):
        self.host({"max_file": 80_000})
        service, jobs = self.front_end(), []
        while (answer := service.ask("/v1/jobs", CUBE)).status == 202:
            jobs.append(answer.headers["Location"])
        self.assertEqual(answer.status, 507)
        self.assertIn("max_bytes", json.loads(answer.data)["detail"])
        self.worker()
        for job in jobs:
            self.assert_runs(service, job)
        service.delete(jobs[0], status=204)
        self.assert_runs(self.front_end())

    def refusal_of(self, greet):
        """What a front end says of a TLS server that does this with each connection."""
        listener = self.enterContext(socket.create_server(("127.0.0.1", 0)))
        listener.settimeout(PATIENCE)
        with ThreadPoolExecutor(1) as pool:
            pool.submit(lambda: greet(self.enterContext(listener.accept()[0])))
            service = self.front_end("--nats", f"tls://localhost:{listener.getsockname()[1]}")
        return service.logged()

    def test_a_server_that_wants_the_handshake_first_is_named(self):
        self.assertIn("handshake_first", self.refusal_of(lambda connection: None))

    def test_a_server_that_wants_its_name_is_named(self):
        names = []

        def choose(_connection, name, _context):
            names.append(name)
            return ssl.ALERT_DESCRIPTION_UNRECOGNIZED_NAME

        def greet(connection):
            connection.sendall(b'INFO {"tls_required":true,"max_payload":1048576}\r\n')
            context.wrap_socket(connection, server_side=True)

        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(*self_signed(self.folder, "hosted"))
        context.sni_callback = choose
        log = self.refusal_of(greet)
        # Later releases of libnats send it.
        self.assertEqual("(SNI)" in log, names == [None], log)
