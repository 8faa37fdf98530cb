"""A cluster under random faults. CHAOS_SEED chooses them, and NATS_SERVER the program."""
import collections
import json
import os
import random
import re
import signal
import statistics
import time
from concurrent.futures import ThreadPoolExecutor

from cluster import S3, ClusterTest, Nats, S3Gateway, insist, listed_jobs, nats_cluster
from support import TRIANGLE_OBJ, Service

SEED = int(os.environ.get("CHAOS_SEED", 1))
# In seconds.
STORM = 16
RECOVERY = 30
BEYOND_A_LEASE = 11
ORDER_INTERVAL = 0.15

Fault = collections.namedtuple("Fault", "start victim signal length")


def plan(dice, kinds):
    """Each kind of process is hit. Faults overlap, but not those of one victim."""
    faults, free_at, turns = [], collections.defaultdict(float), []
    start = 0.5
    while start < STORM:
        turns = turns or dice.sample(kinds, len(kinds))
        victim = dice.choice(turns.pop())
        how = dice.choice([signal.SIGKILL, signal.SIGKILL, signal.SIGSTOP, signal.SIGSTOP,
                           signal.SIGTERM])
        length = BEYOND_A_LEASE if dice.random() < 0.15 else dice.uniform(0, 2)
        if free_at[victim] <= start:
            faults.append(Fault(round(start, 2), victim, how, round(length, 2)))
            free_at[victim] = start + length
            start += dice.uniform(0, 3)
        start += 0.1
    return faults


class Member:
    """A front end or a worker, which is killed and started as a server is."""

    def __init__(self, launch):
        self.launch, self.lives = launch, []
        self.start()

    def start(self):
        self.lives.append(self.launch())
        self.process = self.lives[-1].process

    def kill(self):
        self.process.kill()
        self.process.wait()

    def ask(self, *request):
        return self.lives[-1].ask(*request)

    def logged(self):
        return "".join(life.logged() for life in self.lives)


class Chaos(ClusterTest):
    AZIMUTHS = range(0, 360, 45)

    def test_one_nats_server(self):
        self.ride_out([self.enterContext(Nats())])

    def test_three_nats_replicas(self):
        self.ride_out(nats_cluster(self, 3))

    def flags(self):
        return ("--nats", ",".join(server.url for server in self.servers), "--s3", self.s3.url,
                "--nats-replicas", len(self.servers), "--log-level", "warning", "--grace", 1)

    @staticmethod
    def scene(azimuth, model):
        return {"size": 16, "camera": {"azimuth": azimuth},
                "objects": [{"model": model}, {"shape": "cube"}]}

    def order(self, key, azimuth, batch_size=0):
        """The jobs that were accepted."""
        scene = self.scene(azimuth, self.asset)
        route, body = ("/v1/batches", {"scene": scene, "models": [self.asset] * batch_size}) \
            if batch_size else ("/v1/jobs", scene)
        answer = insist(self.front_ends, route, body, {"Idempotency-Key": key})
        self.assertEqual(answer.status, 202, answer.data)
        order = json.loads(answer.data)["id"]
        jobs = [f"{order}-{i}" for i in range(batch_size)] or [order]
        self.accepted.update(dict.fromkeys(jobs, azimuth))
        return jobs

    def check(self, job):
        answer = insist(self.front_ends, f"/v1/jobs/{job}/outputs/color.png?wait=60")
        self.assertEqual(answer.status, 200, (job, answer.data))
        self.assertEqual(answer.data, self.expected[self.accepted[job]], job)

    def time_a_job(self):
        """In each lane by turns."""
        start, number = time.monotonic(), len(self.accepted)
        self.check(*self.order(f"probe {number}", 0, number % 2))
        return time.monotonic() - start

    def torment(self, victim, faults, origin):
        for fault in faults:
            time.sleep(max(0, origin + fault.start - time.monotonic()))
            victim.process.send_signal(fault.signal)
            time.sleep(fault.length)
            if fault.signal == signal.SIGSTOP:
                victim.process.send_signal(signal.SIGCONT)
            else:
                victim.kill()
                victim.start()

    def storm(self, dice, faults, interval):
        """Sends orders until the last fault has ended, and returns that moment."""
        origin = time.monotonic()
        with ThreadPoolExecutor(len(self.victims)) as tormentors, ThreadPoolExecutor(8) as clients:
            torments = [tormentors.submit(self.torment, victim,
                                          [fault for fault in faults if fault.victim == name],
                                          origin) for name, victim in self.victims.items()]
            orders = []
            while not all(torment.done() for torment in torments):
                if sum(not order.done() for order in orders) < 8:
                    azimuth, size = dice.choice(self.AZIMUTHS), dice.choice([0, 0, 0, 6])
                    orders.append(clients.submit(self.order, len(orders), azimuth, size))
                time.sleep(interval)
            end = time.monotonic()
            for task in torments + orders:
                task.result()
        return end

    def await_recovery(self, last_fault, before):
        """A stall may come once in each lease, so jobs must stay quick for longer than that."""
        # The margins are for a busy machine.
        slowest, usual = 3 * max(before) + 1.5, 3 * statistics.median(before) + 0.25
        probes, first = [], 0
        while True:
            probes.append((round(time.monotonic() - last_fault, 1), round(self.time_a_job(), 2)))
            since, times = probes[first][0], [taken for _, taken in probes[first:]]
            self.assertLess(since, RECOVERY, f"jobs took {before}, and then, by start: {probes}")
            if times[-1] > slowest:
                first = len(probes)
            elif probes[-1][0] - since > BEYOND_A_LEASE:
                if statistics.median(times) < usual:
                    return since
                first += 1
            time.sleep(ORDER_INTERVAL)

    def report(self, faults):
        print(f"CHAOS_SEED={SEED}: {len(self.accepted)} jobs were accepted", *faults, sep="\n")
        for name, victim in self.victims.items():
            lines = [line for line in victim.logged().splitlines()
                     if not re.search('"Answered"|connect to route', line)]
            print(f"--- {name}", *lines[-60:], sep="\n")

    def ride_out(self, servers):
        self.servers, self.s3 = servers, self.enterContext(S3Gateway(self.enterContext(S3())))
        self.front_ends = [Member(lambda: Service(self, *self.flags())) for _ in range(2)]
        workers = [Member(lambda: self.worker("--threads", 2)) for _ in range(2)]
        kinds = [{f"{kind} {i}": victim for i, victim in enumerate(victims)} for kind, victims in (
            ("front end", self.front_ends), ("worker", workers), ("S3", [self.s3]),
            ("NATS", servers), ("NATS", servers))]
        self.victims = {name: victim for kind in kinds for name, victim in kind.items()}
        dice = random.Random(SEED)
        faults = plan(dice, [list(kind) for kind in kinds])
        self.write("a.obj", TRIANGLE_OBJ)
        self.expected = {each: self.drawn(self.scene(each, "a.obj")) for each in self.AZIMUTHS}
        self.accepted = {}
        try:
            self.await_ready(*self.front_ends, *workers)
            self.asset = json.loads(insist(self.front_ends, "/v1/assets", TRIANGLE_OBJ).data)["id"]
            before = [self.time_a_job() for _ in range(10)][3:]
            # On a slow machine, a fixed rate would leave a backlog that passes for a stall.
            interval = max(ORDER_INTERVAL, 3 * statistics.median(before))
            recovery = self.await_recovery(self.storm(dice, faults, interval), before)
            for job in self.accepted:
                self.check(job)
            for front_end in self.front_ends:
                self.assertEqual(listed_jobs(front_end),
                                 [(job, "done") for job in sorted(self.accepted)])
            self.await_ready(*self.front_ends, *workers)
        except BaseException:
            self.report(faults)
            raise
        log = "".join(front_end.logged() for front_end in self.front_ends)
        print(f"Seed {SEED}, {len(servers)} NATS: {len(faults)} faults, {len(self.accepted)} jobs, "
              f"quick again after {recovery:.1f} s; {log.count('queued once more')} jobs were "
              f"queued once more, and {log.count('made anew')} consumers made anew")
