import base64
import email.utils
import hashlib
import http.client
import io
import json
import os
import resource
import select
import signal
import socket
import subprocess
import time
import zipfile
from urllib.parse import quote

from support import (CUBE, ENDLESS, GREEN, PATIENCE, RED, TRIANGLE_OBJ, ProgramTest, Service,
                     answer_on, centre, form, pixels, png, quad_mtl, quad_obj, wait_until)

UNLIT = "/v1/render?size=32&pipeline.shading=unlit"
UPLOAD = b"POST /v1/assets HTTP/1.1\r\nHost: localhost\r\n"
HEALTH = b"GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n"
CHUNKED = b"Transfer-Encoding: chunked\r\n"


class HttpTest(ProgramTest):
    def assert_problem(self, response, status, saying=""):
        self.assertEqual(response.status, status, response.data)
        self.assertEqual(response.headers["Content-Type"], "application/problem+json")
        problem = json.loads(response.data)
        self.assertEqual(problem["status"], status)
        self.assertTrue(problem["code"])
        self.assertIn(saying, problem["detail"])
        return problem


def read_response(stream):
    response = http.client.HTTPResponse(stream)
    response.begin()
    response.data = response.read()
    return response


def open_sockets(service):
    """How many of its connections the process has not closed."""
    with open("/proc/net/tcp") as table:
        rows = [line.split() for line in table][1:]
    return sum(row[1].endswith(f":{service.port:04X}") and row[3] == "01" for row in rows)


class Requests(HttpTest):
    def setUp(self):
        super().setUp()
        self.service = Service(self)
        self.ask = self.service.ask

    def test_curl_sends_a_model_with_no_header_set(self):
        # Past 1 MiB, curl waits for 100 Continue.
        self.write("a.obj", TRIANGLE_OBJ + b"# filler\n" * 200_000)
        picture = subprocess.check_output(
            ["curl", "-sSf", "--noproxy", "*", "--expect100-timeout", "1000", "--data-binary",
             "@a.obj", f"localhost:{self.service.port}/v1/render"], cwd=self.folder,
            timeout=PATIENCE)
        self.assertEqual(picture, self.rasterd("render", "a.obj", "-o", "-").stdout)

    def test_query_parameters_override_the_scene(self):
        response = self.ask("/v1/render?size=20x10&background=%23ff0000", CUBE)
        self.assertEqual(response.headers["Content-Type"], "image/png")
        self.assertEqual(response.headers["Rasterd-Warnings"], "[]")
        self.assertEqual(pixels(response.data).shape, (10, 20, 4))
        self.assertEqual(tuple(pixels(response.data)[0, 0]), (*RED, 255))

    def test_a_form_or_a_zip_brings_side_files(self):
        files = {"quad.obj": quad_obj(), "quad.mtl": quad_mtl("wood/d.png"),
                 "wood/d.png": png(GREEN), "iron/d.png": png(RED)}
        parts = [("file", name, content) for name, content in files.items()]
        scene = json.dumps({"objects": [{"model": "models/quad.obj"}]}).encode()
        archive = io.BytesIO()
        with zipfile.ZipFile(archive, "w") as writer:
            for name, content in files.items():
                writer.writestr(name, content)
        for request in (form(*parts), form(("scene", None, scene), *parts),
                        form(("file", "scene.json", scene), *parts), [archive.getvalue()]):
            self.assertEqual(centre(self.ask(UNLIT, *request).data), GREEN)

    def test_the_three_kinds_of_answer_agree(self):
        both = "/v1/render?outputs=color.png,depth.png"
        depth = self.ask("/v1/render?outputs=depth.png", CUBE)
        archive = zipfile.ZipFile(io.BytesIO(self.ask(both, CUBE).data))
        manifest = json.loads(self.ask(both, CUBE, {"Accept": "application/json"}).data)
        self.assertEqual(archive.namelist(), ["color.png", "depth.png", "manifest.json"])
        self.assertEqual(archive.read("depth.png"), depth.data)
        self.assertEqual(float(depth.headers["Rasterd-Depth-Scale"]), manifest["depth_scale"])
        self.assertEqual({item["name"]: base64.b64decode(item["data"])
                          for item in manifest["outputs"]},
                         {name: archive.read(name) for name in ("color.png", "depth.png")})

    def test_a_zip_has_hashes_unless_the_client_prefers_none(self):
        tags = set()
        # The later answers come from the first one's render.
        for headers in ({"Prefer": "no-hashes"}, {}, {"Prefer": "wait=9, no-hashes"}):
            response = self.ask("/v1/render?outputs=color.png,depth.npy", CUBE, headers)
            archive = zipfile.ZipFile(io.BytesIO(response.data))
            self.assertEqual(
                [item["sha256"] for item in json.loads(archive.read("manifest.json"))["outputs"]],
                [None if headers else hashlib.sha256(archive.read(name)).hexdigest()
                 for name in ("color.png", "depth.npy")])
            tags.add(response.headers["ETag"])
        self.assertEqual(len(tags), 2)

    def test_inspect_answers_as_the_command_does(self):
        self.write("a.obj", TRIANGLE_OBJ)
        response = self.ask("/v1/inspect", *form(("file", "a.obj", TRIANGLE_OBJ)))
        self.assertEqual(json.loads(response.data), self.json("inspect", "a.obj"))

    def test_bad_input_names_its_cause(self):
        model = ("file", "a.obj", TRIANGLE_OBJ)
        whole, form_type = form(model)
        for request, status, message in [
            ([b""], 400, "no body"),
            ([b'{"size": '], 400, ""),
            ([whole[:-12], form_type], 400, "closing boundary"),
            ([whole, {"Content-Type": "multipart/form-data"}], 400, "boundary"),
            (form(model, ("file", "a.obj", b"other")), 400, "a.obj"),
            (form(model, ("size", None, b"64")), 400, "query"),
            ([TRIANGLE_OBJ, {"Content-Encoding": "gzip"}], 415, "gzip"),
            ([b"\x01\x02 no model"], 422, "format"),
            (form(model, ("file", "b.obj", TRIANGLE_OBJ)), 422, "2 models"),
        ]:
            with self.subTest(message):
                self.assert_problem(self.ask("/v1/render", *request), status, message)
        problem = self.assert_problem(self.ask("/v1/render?sise=3", CUBE), 422, "size")
        self.assertEqual(problem["pointer"], "/sise")

    def test_unknown_routes_and_methods(self):
        self.assert_problem(self.ask("/v2/render", CUBE), 404, "/v1/render")
        response = self.ask("/v1/render")
        self.assert_problem(response, 405)
        self.assertEqual(response.headers["Allow"], "POST")

    def test_a_request_cannot_read_the_servers_files(self):
        model = self.write("private.obj", TRIANGLE_OBJ)
        texture = self.write("private.png", png(GREEN))
        for name in (str(model), "private.obj", "../work/private.obj"):
            self.assert_problem(self.ask(UNLIT, {"objects": [{"model": name}]}), 422, "not found")
        for name in (texture, "private.png"):
            response = self.ask(UNLIT, *form(("f", "quad.obj", quad_obj()),
                                             ("f", "quad.mtl", quad_mtl(name))))
            self.assertNotEqual(centre(response.data), GREEN)
            self.assertIn("private.png", response.headers["Rasterd-Warnings"])

    def test_foreign_hosts_and_origins_are_refused(self):
        own = f"127.0.0.1:{self.service.port}"
        for headers in ({"Host": "example.invalid"}, {"Host": "localhost.example.invalid:80"},
                        {"Host": "127.0.0.1.example.invalid"}, {"Origin": "null"},
                        {"Origin": "http://example.invalid"}, {"Origin": "http://127.0.0.1:1"}):
            with self.subTest(headers):
                self.assert_problem(self.ask("/v1/render", CUBE, headers), 403)
        for headers in ({"Origin": f"http://{own}"}, {"Host": "LOCALHOST"}, {"Host": "[::1]:99"}):
            with self.subTest(headers):
                self.assertEqual(self.ask("/healthz", None, headers).status, 200)

    def test_names_stay_text_in_headers_and_in_the_log(self):
        model = quad_obj("a\x1b[2J木.mtl").replace(b".mtl", b"\xff.mtl")
        header = self.ask(UNLIT, model).headers["Rasterd-Warnings"]
        self.assertTrue(header.isascii() and header.isprintable())
        self.assertIn("木", json.loads(header)[0]["message"])
        self.ask("/a%0aforged%1b")
        self.assertEqual(json.loads(self.service.logged().splitlines()[-1])["path"],
                         "/a\nforged\x1b")

    def test_one_connection_carries_many_requests(self):
        connection = self.service.connect()
        connection.connect()
        first_socket = connection.sock
        for method, path, body, status in [
            ("POST", "/v1/render", TRIANGLE_OBJ, 200), ("HEAD", "/healthz", None, 200),
            ("POST", "/v1/render", b"{", 400), ("GET", "/nothing", None, 404),
            ("POST", "/v1/render", iter([TRIANGLE_OBJ[:9], TRIANGLE_OBJ[9:]]), 200),
        ]:
            connection.request(method, path, body)
            response = connection.getresponse()
            response.read()
            self.assertEqual(response.status, status)
            self.assertIs(connection.sock, first_socket)

    def test_what_is_not_http_is_answered_and_closed(self):
        stream = self.service.socket()
        stream.sendall(b"hello there\r\n\r\n")
        self.assert_problem(read_response(stream), 400, "HTTP")
        self.assertEqual(stream.recv(1), b"")


class FileNames(HttpTest):
    def test_a_name_is_found_however_its_client_spells_it(self):
        service = Service(self)
        clients = {"aiohttp": lambda name: quote(name, ""),
                   "browser": lambda name: name.replace('"', "%22")}
        for name in ("wood grain", "木", "50%25", "a%20b", "100%", "100%ab", 'a"b', 'a"b%20c'):
            for client, spell in clients.items():
                files = {f"kit/{name}.obj": quad_obj(), "kit/quad.mtl": quad_mtl(f"m/{name}.png"),
                         f"kit/m/{name}.png": png(GREEN), f"other/m/{name}.png": png(RED)}
                parts = [("file", spell(path), content) for path, content in files.items()]
                scene = json.dumps({"objects": [{"model": f"kit/{name}.obj"}]}).encode()
                asset = json.loads(service.ask("/v1/assets", *form(*parts)).data)["id"]
                for request in (form(*parts), form(("scene", None, scene), *parts),
                                [{"objects": [{"model": f"{asset}#kit/{name}.obj"}]}]):
                    with self.subTest(name=name, client=client):
                        self.assertEqual(centre(service.ask(UNLIT, *request).data), GREEN)

    def test_a_name_and_its_encoding_stay_two_files(self):
        service = Service(self)
        colours = {"a b.png": GREEN, "a%20b.png": RED}
        for spell in (quote, str):
            textures = [("file", spell(name), png(colour)) for name, colour in colours.items()]
            for name, colour in colours.items():
                request = form(("file", "quad.obj", quad_obj()),
                               ("file", "quad.mtl", quad_mtl(name)), *textures)
                self.assertEqual(centre(service.ask(UNLIT, *request).data), colour)


class Protocol(HttpTest):
    def setUp(self):
        super().setUp()
        self.service = Service(self)

    def exchange(self, request):
        stream = self.service.socket()
        stream.sendall(request)
        return read_response(stream)

    def everything(self, request):
        """All that the service sends until it closes the connection."""
        stream = self.service.socket()
        stream.sendall(request)
        with stream.makefile("rb") as answers:
            return answers.read()

    def test_a_body_is_never_taken_for_a_second_request(self):
        last = HEALTH.replace(b"\r\n\r\n", b"\r\nConnection: close\r\n\r\n")
        body = b"\r\n1\r\nv\r\n0\r\n\r\n"
        coded = b"Transfer-Encoding: %s\r\n"
        length = b"Content-Length: %s\r\n"
        old = UPLOAD.replace(b"1.1", b"1.0") + b"Connection: keep-alive\r\n"
        for request, status in [
            *((UPLOAD + coded % coding + b"\r\n", 400) for coding in (
                b"gzip", b"identity", b"", b"chunked, gzip", b"chunked, chunked", b"xchunked")),
            (UPLOAD + coded % b"gzip, chunked" + body, 501),
            (UPLOAD + coded % b"gzip" + CHUNKED + body, 501),
            (UPLOAD + CHUNKED + CHUNKED + body, 400),
            (UPLOAD + CHUNKED + length % b"0" + body, 400),
            (UPLOAD + length % b"0" + CHUNKED + body, 400),
            (UPLOAD + coded % b"gzip" + length % b"1" + b"\r\nv", 400),
            (old + CHUNKED + body, 400),
            *((UPLOAD + length % size + b"\r\nv", 400) for size in (
                b"1, 1", b"1, 2", b"+1", b"-1", b"0x1", b"", b"1" + b"0" * 20)),
            (UPLOAD + length % b"1" + length % b"1" + b"\r\nv", 400),
            (UPLOAD + length % b"1" + length % b"50" + b"\r\nv", 400),
            (UPLOAD + b"Transfer-Encoding : chunked\r\n" + body, 400),
            *((UPLOAD + b"A: b" + mark + CHUNKED + body, 400) for mark in (b"\n", b"\r", b"\0")),
            (UPLOAD + CHUNKED + b'\r\n1;a="\n"\r\nv\r\n0\r\n\r\n', 400),
            (UPLOAD + CHUNKED + b"\r\n1\r\nvv\r\n0\r\n\r\n", 400),
            (UPLOAD + CHUNKED + b"\r\n1" + b"0" * 16 + b"\r\n\r\n", 400),
            (HEALTH[:-2] + length % b"%d" % len(last) + b"\r\n", 400),
            (HEALTH[:-2] + CHUNKED + body, 400),
        ]:
            with self.subTest(request):
                answers = self.everything(request + last)
                self.assertEqual((int(answers[9:12]), answers.count(b"X-Request-Id")), (status, 1))
        self.assertEqual(json.loads(self.service.ask("/v1/assets").data)["assets"], [])

    def test_gateways_may_send_empty_chunks_empty_lines_and_whole_urls(self):
        stream = self.service.socket()
        asset = json.loads(self.service.ask("/v1/assets", b"v").data)["id"].encode()
        empty = b" HTTP/1.1\r\nHost: localhost\r\n" + CHUNKED + b"\r\n0\r\n\r\n"
        for request, status in [
            (b"\r\n" + HEALTH, 200), (b"GET /healthz" + empty + b"\r", 200),
            (b"\n\r\nDELETE /v1/assets/" + asset + empty, 204),
            (b"GET HTTP://localhost:1/v1/jobs?limit=0 HTTP/1.1\r\nHost: a.invalid\r\n\r\n", 400),
            (b"GET http://[::1]?a HTTP/1.1\r\nHost: a.invalid\r\n\r\n", 200),
            (b"GET http://a.invalid/healthz HTTP/1.1\r\nHost: localhost\r\n\r\n", 403),
        ]:
            stream.sendall(request)
            self.assertEqual(read_response(stream).status, status, request)
        self.assert_problem(self.exchange(b"\r\n" * 50_000), 400)

    def test_a_request_names_one_host(self):
        for hosts in ([], [b"localhost"] * 2, [b"localhost", b""], [b"localhost/a"],
                      [b"localhost:x"], [b"a@localhost"], [b"[::1"]):
            lines = b"".join(b"Host: %s\r\n" % host for host in hosts)
            response = self.exchange(b"GET /healthz HTTP/1.1\r\n%s\r\n" % lines)
            self.assert_problem(response, 400, "Host")
        for target in (b"http://a@localhost/healthz", b"http:///healthz", b"healthz"):
            self.assert_problem(self.exchange(HEALTH.replace(b"/healthz", target)), 400, "URL")
        self.assertEqual(self.exchange(b"GET /healthz HTTP/1.0\r\n\r\n").status, 200)

    def test_every_answer_has_the_date(self):
        for request in (HEALTH, b"hello there\r\n\r\n"):
            text = self.exchange(request).headers["Date"]
            moment = email.utils.parsedate_to_datetime(text)
            self.assertEqual(email.utils.format_datetime(moment, usegmt=True), text)
            self.assertAlmostEqual(moment.timestamp(), time.time(), delta=PATIENCE)

    def test_http_1_0_is_not_told_to_continue(self):
        answers = self.everything(b"POST /v1/assets HTTP/1.0\r\nExpect: 100-continue\r\n"
                                  b"Content-Length: 1\r\n\r\nv")
        self.assertEqual(answers[:12], b"HTTP/1.0 201")

    def test_a_long_url_is_414(self):
        self.assert_problem(self.service.ask("/healthz?" + "x" * 40_000), 414, "32768")

    def test_conditions_hold(self):
        ask = self.service.ask
        asset = ask("/v1/assets", b"v").headers["Location"]
        job = ask("/v1/jobs", ENDLESS).headers["Location"]
        tag = ask(asset).headers["ETag"]
        for path in (asset, job):
            self.assertEqual(ask(path, None, {"If-None-Match": "*"}).status, 304)
            self.assertEqual(ask(path, None, {"If-Match": "*"}).status, 200)
            self.assert_problem(ask(path, None, {"If-Match": '"x"'}), 412)
            for condition in ({"If-Match": "W/" + tag}, {"If-None-Match": "*"}):
                self.assert_problem(ask(path, None, condition, "DELETE"), 412)
        self.assert_problem(ask("/v1/assets", b"w", {"If-Match": tag}), 412)
        self.assertEqual(ask(asset, None, {"If-Match": '"x", ' + tag}, "DELETE").status, 204)
        self.assert_problem(ask(asset, None, {"If-None-Match": "*"}), 404)


class Stalls(HttpTest):
    def stall(self, service, request):
        stream = self.enterContext(socket.socket())
        stream.settimeout(PATIENCE)
        stream.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        stream.connect(("127.0.0.1", service.port))
        stream.sendall(request)
        return stream

    def assert_serves(self, service):
        for request in (["/healthz"], ["/readyz"], ["/v1/render", CUBE]):
            self.assertEqual(service.ask(*request).status, 200)

    def test_no_kind_of_stall_keeps_others_out(self):
        service = Service(self, "--connection-limit", 4, "--threads", 1, "--idle-timeout", 1000)
        asset = service.ask("/v1/assets", bytes(8 << 20)).headers["Location"]
        job = service.ask("/v1/jobs", ENDLESS).headers["Location"]
        for request, statuses in [
            (b"POST /v1/ren", {429}), (UPLOAD + b"Content-Length: 9\r\n\r\nv", {429}),
            (HEALTH.replace(b"/healthz", asset.encode()), None),
            (HEALTH.replace(b"/healthz", job.encode() + b"?wait=1000"), {200}),
            (HEALTH.replace(b"/healthz", job.encode() + b"/outputs.zip?wait=1000"), {429}),
        ]:
            with self.subTest(request):
                streams = [self.stall(service, request) for _ in range(8)]
                self.assert_serves(service)
                # The limit is reached again, and those that gave way have been told.
                wait_until(lambda: open_sockets(service) <= 4)
                if statuses:
                    told = select.select(streams, [], [], 0)[0]
                    self.assertEqual({read_response(stream).status for stream in told}, statuses)
                for stream in streams:
                    stream.close()

    def test_a_flood_of_stalled_uploads_keeps_nobody_out_even_with_few_descriptors(self):
        service = Service(self, "--idle-timeout", 1000, preexec_fn=lambda: resource.setrlimit(
            resource.RLIMIT_NOFILE, (400, 400)))
        for _ in range(600):
            self.stall(service, UPLOAD + b"Content-Length: 9\r\n\r\nv")
        self.assert_serves(service)
        self.assertEqual(service.ask("/v1/assets", b"v").status, 201)

    def test_an_upload_that_moves_outlasts_newer_ones_that_trickle(self):
        service = Service(self, "--connection-limit", 2)
        honest = self.stall(service, UPLOAD + CHUNKED + b"\r\n")
        others = [self.stall(service, UPLOAD + b"Content-Length: 99999\r\n\r\n") for _ in range(2)]
        while not select.select(others, [], [], 0.02)[0]:
            honest.sendall(b"1000\r\n" + bytes(0x1000) + b"\r\n")
            for stream in others:
                stream.sendall(b"v")
        honest.sendall(b"0\r\n\r\n")
        self.assertEqual(read_response(honest).status, 201)

    def test_stalled_uploads_give_up_the_room_for_bodies(self):
        service = Service(self, "--body-limit", 256, "--idle-timeout", 1000)
        streams = [self.stall(service, UPLOAD + b"Content-Length: %d\r\n\r\n" % (256 << 20))
                   for _ in range(4)]
        for stream in streams:
            for _ in range(255):
                stream.sendall(bytes(1 << 20))
        time.sleep(1.5)  # a stall is a second long
        self.assertEqual(service.ask("/v1/assets", bytes(8 << 20)).status, 201)
        self.assert_problem(read_response(streams[0]), 429, "uploads")

    def test_work_leaves_a_place_for_health_checks(self):
        service = Service(self, "--connection-limit", 1, "--renders", 1, "--threads", 1)
        for _ in range(80):
            service.send("/v1/render", ENDLESS)
        self.assertEqual(service.ask("/healthz").status, 200)

    def test_an_unread_answer_gives_its_memory_to_a_request_that_waits(self):
        service = Service(self, "--memory-limit", 100, "--cache-size", 0)
        path = "/v1/render?size=1024&outputs=normal.npy"
        request = (UPLOAD.replace(b"/v1/assets", path.encode())
                   + b"Content-Length: %d\r\n\r\n" % len(TRIANGLE_OBJ) + TRIANGLE_OBJ)
        for _ in range(9):
            self.assertEqual(self.stall(service, request).recv(12), b"HTTP/1.1 200")


class ZippedScene(HttpTest):
    def test_a_scene_in_a_zip_is_not_dropped_silently(self):
        service = Service(self)
        scene = json.dumps({"size": 8, "objects": [{"model": "kit.zip"}]})

        def zipped(name, text):
            stream = io.BytesIO()
            with zipfile.ZipFile(stream, "w") as archive:
                archive.writestr("a.obj", TRIANGLE_OBJ)
                archive.writestr(name, text)
            return stream.getvalue()

        def warnings(*request):
            header = service.ask("/v1/render?size=8", *request).headers["Rasterd-Warnings"]
            return [warning["code"] for warning in json.loads(header)]

        for name in ("scene.json", "x/Shot.JSON"):
            self.assertEqual(warnings(zipped(name, scene)), ["scene_ignored"])
        self.assertEqual(warnings(zipped("licence.json", '{"author": "x"}')), [])
        kit = ("file", "kit.zip", zipped("scene.json", scene))
        self.assertEqual(warnings(*form(kit)), ["scene_ignored"])
        self.assertEqual(warnings(*form(kit, ("scene", None, scene.encode()))), [])


class Limits(HttpTest):
    def occupy(self, service):
        """Starts a render that will not end, and returns once it holds the only place."""
        connection = service.send("/v1/render", ENDLESS)
        # The service reads in order of arrival, so a later answer shows that this was taken.
        service.ask("/healthz")
        service.ask("/healthz")
        return connection

    def test_a_large_body_is_refused_before_and_while_it_is_sent(self):
        service = Service(self, env=os.environ | {"RASTERD_BODY_LIMIT": "1"})
        stream = service.socket()
        stream.sendall(b"POST /v1/render HTTP/1.1\r\nHost: localhost\r\nExpect: 100-continue\r\n"
                       b"Content-Length: 99999999999\r\n\r\n")
        self.assert_problem(read_response(stream), 413, "1 MiB")
        self.assert_problem(service.ask("/v1/render", bytes(20 << 20)), 413)
        self.assert_problem(service.ask("/v1/render", iter([bytes(1 << 19)] * 3)), 413)
        self.assert_problem(service.ask("/healthz", None, {"Filler": "x" * 100_000}), 431, "32768")

    def test_silent_clients_are_dropped_and_stalled_ones_told_why(self):
        service = Service(self, "--idle-timeout", 1)
        silent = service.socket()
        stalled = {}
        for part, start in (("headers", b"POST /v1/ren"),
                            ("body", UPLOAD + b"Content-Length: 9\r\n\r\nv")):
            stalled[part] = service.socket()
            stalled[part].sendall(start)
        self.assertEqual(silent.recv(1), b"")
        for part, stream in stalled.items():
            problem = self.assert_problem(read_response(stream), 408, "--idle-timeout")
            self.assertIn(part, problem["detail"])
            self.assertEqual(stream.recv(1), b"")

    def test_a_full_queue_is_429_until_the_client_that_fills_it_leaves(self):
        service = Service(self, "--renders", 1, "--queue-limit", 0)
        endless = self.occupy(service)
        response = service.ask("/v1/render", CUBE)
        self.assert_problem(response, 429)
        self.assertEqual(response.headers["Retry-After"], "1")
        endless.close()
        wait_until(lambda: "client_left" in service.logged())
        self.assertEqual(service.ask("/v1/render", CUBE).status, 200)

    def test_a_small_render_passes_a_large_one(self):
        service = Service(self, "--threads", 1)
        self.occupy(service)
        self.assertEqual(service.ask("/v1/render", CUBE).status, 200)

    def test_a_render_past_its_time_is_504(self):
        service = Service(self, "--timeout", 0.05)
        self.assert_problem(service.ask("/v1/render", ENDLESS), 504, "0.05")

    def test_sigterm_finishes_what_was_taken(self):
        service = Service(self)
        idle = service.socket()
        stream = service.socket()
        stream.sendall(b"POST /v1/render HTTP/1.1\r\nHost: localhost\r\nExpect: 100-continue\r\n"
                       b"Content-Length: %d\r\n\r\n" % len(TRIANGLE_OBJ))
        self.assertIn(b"100 Continue", stream.recv(100))
        service.process.send_signal(signal.SIGTERM)
        self.assertEqual(idle.recv(1), b"")
        stream.sendall(TRIANGLE_OBJ)
        self.assertEqual(read_response(stream).status, 200)
        self.assertEqual(service.process.wait(PATIENCE), 0)

    def test_a_second_signal_ends_running_and_waiting_renders_with_503(self):
        service = Service(self, "--renders", 1)
        connections = [self.occupy(service), self.occupy(service)]
        service.process.send_signal(signal.SIGTERM)
        wait_until(lambda: "Shutting down" in service.logged())
        service.process.send_signal(signal.SIGTERM)
        for connection in connections:
            self.assert_problem(answer_on(connection), 503)
        self.assertEqual(service.process.wait(PATIENCE), 0)

    def test_a_taken_port_and_a_wrong_variable_are_named(self):
        self.refused("serve", "--port", Service(self).port, saying="--port", status=3)
        self.refused("serve", saying="RASTERD_PORT", env=os.environ | {"RASTERD_PORT": "http"})
