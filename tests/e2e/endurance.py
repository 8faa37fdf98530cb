"""The service under kills and long load. Each test prints what it measured."""
import collections
import http.client
import itertools
import json
import os
import random
import re
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from contract import Client, ServiceTest
from support import (CUBE, GREEN, PATIENCE, TRIANGLE_OBJ, Service, form, png, quad_mtl, quad_obj,
                     wait_until)


def exchange(connection, method, path, body=None, headers=None):
    body = json.dumps(body).encode() if isinstance(body, dict) else body
    connection.request(method, path, body, headers or {})
    response = connection.getresponse()
    return response.status, response.read()


class Kills(ServiceTest):
    ROUNDS = 50
    AZIMUTHS = range(0, 360, 45)

    @staticmethod
    def scene(azimuth, model):
        return {"size": 320, "camera": {"azimuth": azimuth},
                "objects": [{"model": model}, {"shape": "torus"}]}

    def request(self, kind, azimuth):
        if kind == "upload":
            scene = json.dumps(self.scene(azimuth, "a.obj")).encode()
            return "/v1/jobs", *form(("scene", None, scene), ("file", "a.obj", TRIANGLE_OBJ))
        if kind == "asset":
            return "/v1/jobs", self.scene(azimuth, self.asset), {}
        return "/v1/batches", {"scene": self.scene(azimuth, ""), "models": [self.asset] * 2}, {}

    def submit_until_killed(self, service, seed, accepted):
        chance = random.Random(seed)
        connection = service.connect()
        try:
            for _ in range(8):
                kind = chance.choice(["upload", "asset", "batch"])
                azimuth = chance.choice(self.AZIMUTHS)
                status, body = exchange(connection, "POST", *self.request(kind, azimuth))
                self.assertEqual(status, 202, body)
                order = json.loads(body)["id"]
                for job in [f"{order}-0", f"{order}-1"] if kind == "batch" else [order]:
                    accepted[job] = azimuth
                time.sleep(chance.uniform(0, 0.03))
        except (OSError, http.client.HTTPException):
            pass
        connection.close()

    def test_no_accepted_job_is_lost(self):
        self.write("a.obj", TRIANGLE_OBJ)
        expected = {azimuth: self.drawn(self.scene(azimuth, "a.obj")) for azimuth in self.AZIMUTHS}
        service = Client(self)
        self.asset = service.store(TRIANGLE_OBJ)
        accepted = {}
        for number in range(self.ROUNDS):
            with ThreadPoolExecutor() as pool:
                clients = [pool.submit(self.submit_until_killed, service, f"{number} {i}", accepted)
                           for i in range(3)]
                # However slow the machine, each kill meets some work.
                enough = len(accepted) + 3
                wait_until(lambda: len(accepted) >= enough or all(c.done() for c in clients))
                time.sleep(random.Random(number).uniform(0, 0.1))
                service.process.kill()
            for client in clients:
                client.result()
            service = Service(self, data=service.data)

        connection = service.connect()
        for job, azimuth in accepted.items():
            status, body = exchange(connection, "GET", f"/v1/jobs/{job}/outputs/color.png?wait=100")
            self.assertEqual(status, 200, body)
            self.assertEqual(body, expected[azimuth])
        self.assertGreater(len(accepted), self.ROUNDS)
        print(f"{self.ROUNDS} kills; all {len(accepted)} accepted jobs gave the right bytes")


class Soak(ServiceTest):
    REQUESTS = 50_000
    CONNECTIONS = 64
    SECONDS_UNTIL_TRIMMED = 7  # an idle service gives its free pages back
    CACHE_MIB = 64  # full within the first thousand requests
    KIT = form(("f", "quad.obj", quad_obj()), ("f", "quad.mtl", quad_mtl("d.png")),
               ("f", "d.png", png(GREEN)))

    def step(self, ask, connection, number):
        render = f"/v1/render?size=16&camera.azimuth={number / 200}"
        own_model = TRIANGLE_OBJ + b"# %d\n" % number
        if number % 101 == 0:
            job = "/v1/jobs/" + json.loads(ask(202, "POST", "/v1/jobs?size=8", own_model))["id"]
            ask(200, "GET", job + "/outputs/color.png?wait=100")
            ask(204, "DELETE", job)
        elif number % 211 == 0:
            asset = json.loads(ask(201, "POST", "/v1/assets", own_model))["id"]
            batch = json.loads(ask(202, "POST", "/v1/batches?size=8", {"models": [asset]}))["id"]
            ask(200, "GET", f"/v1/batches/{batch}/outputs.zip?wait=100")
            ask(204, "DELETE", f"/v1/batches/{batch}")
            ask(204, "DELETE", f"/v1/assets/{asset}")
        elif number % 97 == 0:
            # Leaves without the answer, or in the middle of the body.
            connection.request("POST", render, own_model, {"Content-Length": 32 + number % 2 * 99})
            connection.close()
        else:
            ask(*random.Random(number).choice([
                (200, "POST", render, {"objects": [{"model": self.asset}]}),
                (200, "POST", render, own_model),
                (200, "POST", render, *self.KIT),
                (200, "POST", render + "&outputs=color.png,depth.npy", CUBE),
                (200, "POST", "/v1/render", CUBE),
                (200, "POST", "/v1/inspect", own_model),
                (200, "GET", "/v1/assets/" + self.asset),
                (200, "GET", "/v1/jobs"),
                (200, "GET", "/readyz"),
                (400, "POST", render, b'{"size": '),
                (400, "POST", render, self.KIT[0][:number % 400], self.KIT[1]),
                (403, "POST", render, CUBE, {"Origin": "http://example.invalid"}),
                (404, "GET", f"/v1/jobs/{number}"),
                (413, "POST", render, b"[" * 100),
                (422, "POST", render, b"\x01\x02%d" % number),
                (422, "POST", render + f"&key{number}=1", CUBE),
            ]))

    def run_until(self, service, total):
        def client():
            connection = service.connect()

            def ask(expected, *request):
                status, body = exchange(connection, *request)
                with self.lock:
                    self.statuses[status] += 1
                self.assertEqual(status, expected, (request[:2], body[:300]))
                return body

            while sum(self.statuses.copy().values()) < total:
                self.step(ask, connection, next(self.numbers))
            connection.close()

        with ThreadPoolExecutor(self.CONNECTIONS) as pool:
            for running in [pool.submit(client) for _ in range(self.CONNECTIONS)]:
                running.result(10 * PATIENCE)

    def test_memory_and_file_handles_stay_flat(self):
        service = Client(self, "--log-level", "warning", "--cache-size", self.CACHE_MIB,
                         "--threads", 2)
        process = Path(f"/proc/{service.process.pid}")
        self.asset = service.store(TRIANGLE_OBJ)
        self.statuses, self.lock = collections.Counter(), threading.Lock()
        self.numbers = itertools.count(1)
        handles = len(os.listdir(process / "fd"))
        megabytes = []
        for fifth in range(1, 6):
            self.run_until(service, self.REQUESTS * fifth // 5)
            cached = re.search(rb"^rasterd_cache_bytes (\d+)", service.ask("/metrics").data, re.M)
            # Entries that are in use or out of date may leave a few places empty.
            self.assertGreater(int(cached[1]), (self.CACHE_MIB - 8) << 20, "the cache is not full")
            wait_until(lambda: len(os.listdir(process / "fd")) <= handles)
            time.sleep(self.SECONDS_UNTIL_TRIMMED)
            # Without the program's own pages, which the kernel loads and drops as it likes.
            resident = re.search(r"RssAnon:\s*(\d+)", (process / "status").read_text())
            megabytes.append(round(int(resident[1]) * 1024 / 1e6, 1))
        print(f"{dict(sorted(self.statuses.items()))}; {handles} handles before and after; "
              f"MB after each fifth: {megabytes}")
        self.assertEqual(service.logged(), "")
        # The threads' heaps settle by about 1 MB. A leak of 64 bytes a request breaks the bound.
        self.assertLess(max(megabytes), megabytes[0] + 2.5)


class Churn(ServiceTest):
    """Models and textures of real sizes pass through a small cache, and leave holes in the heap."""
    REQUESTS = 10_000
    LIMIT_MIB, CACHE_MIB = 96, 32

    @staticmethod
    def own_kit(number):
        side = 20 + number % 47
        rows = [f"v {x} {y} {(x * y + number) % 7}\nvt {x / side} {y / side}\n"
                for y in range(side) for x in range(side)]
        rows += ["f " + " ".join(f"{i + step}/{i + step}" for step in (0, 1, side)) + "\n"
                 for i in range(1, side * (side - 1))]
        obj = f"# {number}\nmtllib a.mtl\nusemtl paint\n" + "".join(rows)
        texels = np.full((6 * side, 6 * side, 3), list(number.to_bytes(3, "big")), np.uint8)
        return form(("f", "a.obj", obj.encode()), ("f", "a.mtl", quad_mtl("d.png")),
                    ("f", "d.png", png(texels)))

    def test_memory_stays_flat_and_within_the_limits(self):
        service = Client(self, "--log-level", "warning", "--threads", 2,
                         "--memory-limit", self.LIMIT_MIB, "--cache-size", self.CACHE_MIB)
        models = [self.own_kit(number) for number in range(200)]
        if corpus := os.environ.get("CORPUS"):
            models += [(path.read_bytes(),) for path in sorted(Path(corpus).rglob("*.glb"))
                       if path.stat().st_size < 1 << 18]

        def ask(number):
            body = random.Random(number).choice(models)
            return service.ask(f"/v1/render?size=64&camera.azimuth={number / 30}", *body).status

        status, mebibytes = Path(f"/proc/{service.process.pid}/status"), []
        with ThreadPoolExecutor(8) as pool:
            for start in range(0, self.REQUESTS, self.REQUESTS // 5):
                answers = pool.map(ask, range(start, start + self.REQUESTS // 5))
                self.assertEqual(set(answers), {200})
                peak = re.search(r"VmHWM:\s*(\d+)", status.read_text())
                mebibytes.append(round(int(peak[1]) / 1024, 1))
        print(f"peak MiB after each fifth: {mebibytes}")
        self.assertGreater(service.metric('rasterd_cache_misses_total{cache="model"}'),
                           self.REQUESTS / 3)
        self.assertLess(mebibytes[-1], 1.15 * self.LIMIT_MIB + self.CACHE_MIB + 64)
        # Losing one in a hundred of these models would break this.
        self.assertLess(mebibytes[-1], mebibytes[1] + 12)
