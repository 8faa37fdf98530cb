"""The memory limit and the deadlines hold, whatever is asked."""
import contextlib
import json
import os
import re
import select
import signal
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from contract import Client, ServiceTest
from costly_requests import LIMIT_MIB, ROWS, Row, baked_maps, grey_png, plain_image, textured_cube
from support import CUBE, PATIENCE, TRIANGLE_OBJ, answer_on, form, wait_until

CACHE_MIB = 16
MOST_MIB = 1.15 * LIMIT_MIB + CACHE_MIB + 64
LIMITS = ("--memory-limit", LIMIT_MIB, "--cache-size", CACHE_MIB)


def read_proc(pid, name):
    with contextlib.suppress(OSError):
        return Path(f"/proc/{pid}/{name}").read_text()
    return ""


def family(pid):
    members = [pid]
    with contextlib.suppress(OSError):
        for thread in os.listdir(f"/proc/{pid}/task"):
            for child in read_proc(pid, f"task/{thread}/children").split():
                # Until it runs a program of its own, a child may show its parent's memory.
                if read_proc(child, "maps") != read_proc(pid, "maps"):
                    members += family(int(child))
    return members


def mebibytes(pid, field):
    found = re.search(field + r":\s*(\d+)", read_proc(pid, "status"))
    return int(found[1]) / 1024 if found else 0


def cpu_seconds(pid):
    """Unlike the clock, these do not grow with the machine's other work."""
    ticks = sum(int(field) for member in family(pid)
                for field in read_proc(member, "stat").rpartition(")")[2].split()[11:15])
    return ticks / os.sysconf("SC_CLK_TCK")


class LimitsTest(ServiceTest):
    @contextlib.contextmanager
    def peak_below(self, most, pid):
        """Of the process and its children together."""
        def resident():
            return sum(mebibytes(member, "VmRSS") for member in family(pid))

        done, peaks = threading.Event(), [resident()]

        def watch():
            while not done.wait(0.005):
                peaks.append(resident())

        with ThreadPoolExecutor(1) as pool:
            watching = pool.submit(watch)
            try:
                yield
            finally:
                done.set()
            watching.result()
        self.assertGreater(max(peaks), 0)
        self.assertLess(max(*peaks, mebibytes(pid, "VmHWM")), most)

    def await_work(self, service, seconds, connection=None):
        """Returns False if the connection is answered first."""
        def is_answered():
            return connection and select.select([connection.sock], [], [], 0)[0]

        start = cpu_seconds(service.process.pid)
        wait_until(lambda: is_answered() or cpu_seconds(service.process.pid) - start >= seconds)
        return not is_answered()

    def leave(self, service, connection):
        """Returns the CPU time that the service goes on for."""
        start = cpu_seconds(service.process.pid)
        connection.close()
        wait_until(lambda: service.metric('rasterd_running{lane="request"}') == 0)
        return cpu_seconds(service.process.pid) - start


class CostlyRequests(LimitsTest):
    def test_each_keeps_to_the_memory_limit_and_stops_within_a_second(self):
        service = Client(self, *LIMITS, "--threads", 2)
        for name, row in ROWS.items():
            request = row.request()
            with self.subTest(name), self.peak_below(MOST_MIB, service.process.pid):
                connection = service.send(*request)
                if row.status:
                    response = answer_on(connection)
                    self.assertEqual(response.status, row.status, response.data[:300])
                    self.assertTrue(row.status != 413 or b"--memory-limit" in response.data)
                else:
                    self.assertTrue(self.await_work(service, 1, connection))
                    self.leave(service, connection)
                service.post("/v1/render", CUBE, status=200)
                wait_until(lambda: service.metric("rasterd_reserved_bytes") == 0)
            for seconds in row.stops:
                with self.subTest(name, after=seconds):
                    roomy = Client(self, "--memory-limit", 8192, "--threads", 1)
                    connection = roomy.send(*request)
                    at_work = self.await_work(roomy, seconds, connection)
                    self.assertLess(self.leave(roomy, connection), 1)
                    # A faster machine may be done before a later stop.
                    if seconds == row.stops[0]:
                        self.assertTrue(at_work)
                        self.assertEqual(
                            roomy.metric('rasterd_errors_total{code="client_left"}'), 1)
                    roomy.process.kill()


class Together(LimitsTest):
    def test_several_at_once_are_refused_and_the_other_requests_go_on(self):
        service = Client(self, *LIMITS, "--renders", 8)
        requests = [ROWS[name].request() for name in ("instances", "poses", "materials", "hdr")]
        with self.peak_below(MOST_MIB, service.process.pid), ThreadPoolExecutor(4) as pool:
            hogs = [pool.submit(service.ask, *request) for request in requests]
            azimuth = 0
            while not all(hog.done() for hog in hogs):
                azimuth += 1
                service.post(f"/v1/render?camera.azimuth={azimuth}", CUBE, status=200)
        self.assertEqual([hog.result().status for hog in hogs], [413] * 4)

    def test_many_stalled_uploads_take_little(self):
        service = Client(self, "--memory-limit", 1, "--cache-size", 0)
        with self.peak_below(1.15 + 64, service.process.pid):
            for _ in range(450):
                service.socket().sendall(b"POST /v1/assets HTTP/1.1\r\nHost: localhost\r\n"
                                         b"Content-Length: 999999\r\n\r\n" + bytes(60_000))
            service.get("/healthz")

    def test_a_damaged_file_is_named_as_such_while_a_job_holds_most_memory(self):
        service = Client(self, *LIMITS)
        service.submit(CUBE | {"size": 1024, "views": {"turntable": 50_000}})
        wait_until(lambda: service.metric("rasterd_reserved_bytes") > 100 << 20)
        problem = service.post("/v1/render", b"<COLLADA><broken", status=422).json
        self.assertEqual(problem["code"], "bad_model")

    def test_long_names_in_errors_and_forms_keep_to_the_limit(self):
        service = Client(self, "--memory-limit", 64, "--cache-size", 0)
        names = form(*(("f", f"{i}{'x' * 4000}.png", b"1") for i in range(19_000)))
        with self.peak_below(1.15 * 64 + 64, service.process.pid):
            job = service.ended(service.submit({"objects": [{"model": "x" * 5_000_000}]}))
            self.assertLess(len(job["error"]["detail"]), 5000)
            self.assertLess(len(service.post("/v1/render", {"x" * 5_000_000: 1}, status=422).data),
                            6000)
            for route in ("assets", "jobs", "render", "inspect", "compare"):
                service.post("/v1/" + route, *names, status=413)

    def test_what_fits_on_one_thread_is_never_refused(self):
        service = Client(self, *LIMITS, "--threads", 4)
        images = {str(i): plain_image("JPEG", 4400 + i, progressive=True) for i in range(2)}
        cubes = [{"shape": "cube", "material": {"texture": name}} for name in images]
        request = Row(lambda: {"scene": {"size": 4, "objects": cubes}, **images}, 200).request()
        with self.peak_below(MOST_MIB, service.process.pid):
            self.assertEqual(service.ask(*request).status, 200)

    def large_texture(self, side):
        """Of about 5,600 pixels, it takes two thirds of the limit."""
        return Row(lambda: textured_cube(grey_png(side)), 200).request()[1:]

    def test_requests_that_fit_only_alone_take_turns(self):
        service = Client(self, *LIMITS)
        bodies = [self.large_texture(5600 + i) for i in range(4)]
        with self.peak_below(MOST_MIB, service.process.pid), ThreadPoolExecutor(4) as pool:
            answers = list(pool.map(lambda body: service.ask("/v1/render", *body), bodies))
        self.assertEqual([answer.status for answer in answers], [200] * 4)

    def test_jobs_that_run_again_in_children_share_the_limit(self):
        service = Client(self, *LIMITS, "--threads", 4)
        hog = service.submit(CUBE | {"size": 3500, "views": {"turntable": 50_000}})
        wait_until(lambda: service.metric("rasterd_reserved_bytes") > 180 << 20)
        jobs = [service.submit(*self.large_texture(side)) for side in (5600, 5601, 9000)]
        wait_until(lambda: service.metric('rasterd_running{lane="job"}') == 4)
        service.process.kill()
        service.process.wait()
        service = Client(self, *LIMITS, "--threads", 4, data=service.data)
        with self.peak_below(MOST_MIB, service.process.pid):
            service.delete(hog)
            ended = [service.ended(job) for job in jobs]
        self.assertEqual([job["status"] for job in ended], ["done", "done", "failed"])
        self.assertIn(f"--memory-limit is {LIMIT_MIB} MiB", ended[2]["error"]["detail"])
        self.assertIn("interrupted", service.logged())

    def test_a_deadline_a_cancel_and_sigterm_each_end_a_reader(self):
        request = ROWS["crossing polygon"].request()
        service = Client(self, "--timeout", 0.5, "--grace", 0.1, "--threads", 1)
        self.assertEqual(service.ask(*request).status, 504)
        job = service.submit(*request[1:])
        self.await_work(service, 0.7)
        start = cpu_seconds(service.process.pid)
        service.delete(job)
        wait_until(lambda: service.metric("rasterd_reserved_bytes") == 0)
        self.assertLess(cpu_seconds(service.process.pid) - start, 1)
        service.submit(*request[1:])
        self.await_work(service, 0.7)
        start = cpu_seconds(service.process.pid)
        service.process.send_signal(signal.SIGTERM)
        _, status, usage = os.wait4(service.process.pid, 0)
        self.assertEqual(status, 0)
        self.assertLess(usage.ru_utime + usage.ru_stime - start, 1.1)


class Commands(LimitsTest):
    def setUp(self):
        super().setUp()
        self.write("library/plain.obj", TRIANGLE_OBJ)
        for name, content in baked_maps().items():
            self.write("library/huge/" + name, content)
        for side in (5600, 5601):
            for name, content in {**baked_maps(), "a.png": grey_png(side),
                                  "quad.mtl": b"newmtl paint\nmap_Kd a.png\n"}.items():
                self.write(f"library/{side}/{name}", content)

    def within_the_limit(self, *words):
        process = self.start(*words, "--memory", LIMIT_MIB, "--threads", 4, "--json",
                             stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        with self.peak_below(1.15 * LIMIT_MIB + 64, process.pid):
            report = process.communicate(timeout=PATIENCE)[0].decode()
        self.assertEqual(process.returncode, 1)
        self.assertEqual(report.count('"memory_limit"'), 1, report)
        self.assertIn(f"--memory is {LIMIT_MIB} MiB", report)
        return json.loads(report)

    def test_thumbs_fails_only_the_model_that_cannot_fit(self):
        counts = self.within_the_limit("thumbs", "library", "-o", "out")["counts"]
        self.assertEqual((counts["rendered"], counts["failed"]), (3, 1))

    def test_check_fails_only_the_model_that_cannot_fit(self):
        self.write("look.json", {"size": 16})
        self.within_the_limit("check", "library", "--scene", "look.json", "--update")
        self.assertEqual(len(list(self.folder.glob("library/**/color.png"))), 3)
