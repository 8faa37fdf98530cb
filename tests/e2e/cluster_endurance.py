"""A cluster under kills and at its limits. Each test prints what it measured."""
import collections
import json
import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor

from cluster import S3, ClusterTest, Nats, insist, listed_jobs, nats_cluster
from support import CUBE, TRIANGLE_OBJ, wait_until
from test_jobs import SLOW, children_of


class OwnServers(ClusterTest):
    def setUp(self):
        super().setUp()
        self.nats, self.s3 = self.enterContext(Nats()), self.enterContext(S3())


class Kills(OwnServers):
    JOBS = 2000
    AZIMUTHS = range(0, 360, 45)
    VICTIMS = ["worker", "front end", "NATS", "worker", "front end", "S3"] * 2

    @staticmethod
    def scene(azimuth, model):
        return {"size": 96, "camera": {"azimuth": azimuth},
                "objects": [{"model": model}, {"shape": "torus"}]}

    def submit(self, number):
        """Ten jobs: as a batch, or one by one."""
        azimuth = self.AZIMUTHS[number // 2 % len(self.AZIMUTHS)]
        scene = self.scene(azimuth, self.asset)
        is_batch = number % 2 == 0
        route, body = ("/v1/batches", {"scene": scene, "models": [self.asset] * 10}) if is_batch \
            else ("/v1/jobs", scene)
        for i in range(1 if is_batch else 10):
            answer = insist(self.front_ends, route, body, {"Idempotency-Key": f"{number} {i}"})
            self.assertEqual(answer.status, 202, answer.data)
            order = json.loads(answer.data)["id"]
            for job in [f"{order}-{k}" for k in range(10)] if is_batch else [order]:
                self.accepted[job] = azimuth

    def kill_and_restart(self, victim, turn):
        if victim in ("NATS", "S3"):
            server = self.nats if victim == "NATS" else self.s3
            server.kill()
            time.sleep(1)
            server.start()
            return
        group, start = (self.workers, self.worker) if victim == "worker" \
            else (self.front_ends, self.front_end)
        group[turn % len(group)].process.kill()
        group[turn % len(group)] = start()

    def test_every_accepted_job_gives_the_bytes_of_one_machine(self):
        self.write("a.obj", TRIANGLE_OBJ)
        expected = {azimuth: self.drawn(self.scene(azimuth, "a.obj")) for azimuth in self.AZIMUTHS}
        self.front_ends = [self.front_end() for _ in range(2)]
        self.workers = [self.worker() for _ in range(3)]
        self.asset = self.front_ends[0].store(TRIANGLE_OBJ)
        self.accepted, kills = {}, collections.Counter()
        start = time.monotonic()
        tens = self.JOBS // 10
        with ThreadPoolExecutor(4) as pool:
            clients = []
            for turn, victim in enumerate(self.VICTIMS):
                # However slow the machine, each kill meets orders on their way in, and jobs.
                share = range(len(clients), tens * (turn + 1) // len(self.VICTIMS))
                clients += [pool.submit(self.submit, number) for number in share]
                clients[share[len(share) // 2]].result()
                self.kill_and_restart(victim, kills[victim])
                kills[victim] += 1
            for client in clients:
                client.result()

            def check(job):
                answer = insist(self.front_ends, f"/v1/jobs/{job}/outputs/color.png?wait=100")
                self.assertEqual(answer.status, 200, (job, answer.data))
                self.assertEqual(answer.data, expected[self.accepted[job]], job)

            list(pool.map(check, self.accepted))

        self.assertEqual(len(self.accepted), self.JOBS)
        for service in self.front_ends:
            self.assertEqual(listed_jobs(service), [(job, "done") for job in sorted(self.accepted)])
            self.assertEqual(service.metric('rasterd_queue_depth{lane="batch"}'), 0)
        again = sum(service.logged().count("queued once more") for service in self.front_ends)
        print(f"{dict(kills)} killed; {again} jobs were queued once more; "
              f"all {self.JOBS} jobs gave the right bytes, in {time.monotonic() - start:.0f} s")


class Limits(OwnServers):
    def test_a_batch_of_100000_models_is_taken_counted_and_cancelled(self):
        first, second = self.front_end(), self.front_end()
        assets = [first.store(TRIANGLE_OBJ + b"#%d" % i) for i in range(7)]
        models = [assets[i % 7] for i in range(100_000)]
        start = time.monotonic()
        batch = first.post("/v1/batches?size=8", {"models": models}, status=202).json["id"]
        print(f"100,000 models were accepted in {time.monotonic() - start:.1f} s")
        self.assertEqual(second.get(f"/v1/jobs/{batch}-99999").json["model"], models[-1])
        second.delete("/v1/assets/" + assets[6], status=409)
        self.worker()
        self.assertEqual(second.ended(f"/v1/jobs/{batch}-200")["status"], "done")
        self.assertEqual(second.ended(second.submit(CUBE))["status"], "done")
        counts = second.delete("/v1/batches/" + batch).json["counts"]
        self.assertEqual(counts["done"] + counts["cancelled"], 100_000)
        start = time.monotonic()
        after = first.post("/v1/batches?size=8", {"models": assets}).headers["Location"]
        self.assertEqual(first.ended(after)["counts"]["done"], 7)
        print(f"The next batch was done {time.monotonic() - start:.1f} s after the cancel")
        self.assertEqual(first.get("/v1/batches/" + batch).json["counts"], counts)

    def test_a_job_that_takes_five_whole_workers_with_it_fails(self):
        service, worker = self.front_end(), self.worker()
        job = service.submit(SLOW)
        self.await_running(service, job)
        for _ in range(4):
            worker.process.kill()
            worker = self.worker()
            wait_until(lambda: children_of(worker.process))
        worker.process.kill()
        self.worker()
        self.assertIn("5 workers died", service.ended(job)["error"]["detail"])

    def test_a_worker_that_is_only_cut_off_counts_against_no_job(self):
        service, first = self.front_end(), self.worker()
        job = service.submit(SLOW)
        self.await_running(service, job)
        second = self.worker()
        os.kill(first.process.pid, signal.SIGSTOP)
        wait_until(lambda: children_of(second.process))
        self.assertEqual(self.record_of(job)["lost_workers"], 1)
        os.kill(first.process.pid, signal.SIGCONT)
        wait_until(lambda: self.record_of(job)["lost_workers"] == 0)


class Replicas(ClusterTest):
    def test_three_nats_servers_go_on_without_their_leader(self):
        servers = nats_cluster(self, 3)
        self.nats, self.s3 = servers[0], self.enterContext(S3())
        flags = "--nats", ",".join(server.url for server in servers), "--nats-replicas", 3
        service, worker = self.front_end(*flags), self.worker(*flags)
        self.await_ready(service, worker)
        jobs = [service.submit(CUBE) for _ in range(10)]
        leader = self.nats.request(f"$JS.API.STREAM.INFO.{self.name}-catalog")["cluster"]["leader"]
        servers[int(leader[1:])].kill()
        for i in range(10):
            answer = insist([service], "/v1/jobs", CUBE, {"Idempotency-Key": i})
            jobs.append(answer.headers["Location"])
        expected = self.drawn(CUBE)
        for job in jobs:
            self.assertEqual(insist([service], job + "/outputs/color.png?wait=100").data, expected)
