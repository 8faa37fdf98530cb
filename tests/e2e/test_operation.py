import json
import os
import re
import socket
import stat
import struct
import subprocess
import time
from pathlib import Path

import jsonschema

from contract import Client, ServiceTest
from support import CUBE, PATIENCE, RED, TRIANGLE_OBJ, form, png, quad_mtl, quad_obj, wait_until

ROOT = Path(__file__).resolve().parents[2]


class Access(ServiceTest):
    def test_only_health_is_open_and_the_token_stays_out_of_the_log(self):
        service = Client(self, token="s3cret", env=os.environ | {"RASTERD_TOKEN": "s3cret\n"})
        for pattern, item in service.document["paths"].items():
            for method in item.keys() - {"parameters"}:
                response = service.ask(re.sub("{.*?}", "x", pattern), method=method.upper())
                is_open = pattern in ("/healthz", "/readyz")
                self.assertEqual(response.status, 200 if is_open else 401, pattern)
        for wrong in ("Bearer s3cre", "Bearer s3crett", "Bearer", "Basic s3cret", "s3cret"):
            response = service.post("/v1/render", CUBE, {"Authorization": wrong}, status=401)
            self.assertEqual(response.headers["WWW-Authenticate"], "Bearer")
        service.post("/v1/render", CUBE, {"Authorization": "bearer  s3cret"}, status=200)
        service.post("/v1/render?token=s3cret", CUBE, {"X-Request-Id": "s3cret"}, status=422)
        service.get("/v1/jobs/s3cret", status=404)
        self.assertNotIn("s3cret", service.logged())

    def test_another_address_gets_a_token_unless_that_is_turned_off(self):
        service = Client(self, "--host", "0.0.0.0")
        self.assertRegex(service.announced["token"], "^[0-9a-f]{32}$")
        self.assertEqual(service.ask("/v1/render", CUBE).status, 401)
        service.post("/v1/render", CUBE, {"Host": "render.example.invalid"}, status=200)
        self.assertNotIn(service.announced["token"], service.logged())
        self.refused("serve", "--host", "0.0.0.0", "--token", "", saying="empty")

        service = Client(self, "--host", "0.0.0.0", "--no-token")
        service.post("/v1/render", CUBE, status=200)
        service.post("/v1/render", CUBE, {"Origin": "http://example.invalid"}, status=403)

    def test_a_proxys_name_can_be_allowed(self):
        service = Client(self, "--allow-host", "a.invalid, B.invalid")
        service.get("/v1/jobs", headers={"Host": "b.invalid", "Origin": "https://b.invalid"})
        service.get("/v1/jobs", headers={"Host": "c.invalid"}, status=403)


class Connections(ServiceTest):
    def test_a_trickling_body_is_dropped(self):
        stream = Client(self, "--idle-timeout", 2).socket()
        stream.sendall(b"POST /v1/assets HTTP/1.1\r\nHost: localhost\r\n"
                       b"Content-Length: 99999\r\n\r\n")
        with self.assertRaises(OSError):
            for _ in range(PATIENCE * 20):
                stream.sendall(b"v")
                time.sleep(0.05)

    def test_silent_connections_do_not_keep_others_out(self):
        service = Client(self, "--connection-limit", 4)
        silent = [service.socket() for _ in range(12)]
        service.post("/v1/render", CUBE, status=200)
        self.assertEqual(silent[0].recv(1), b"")


class Operation(ServiceTest):
    def test_each_log_line_is_json_with_the_requests_id(self):
        service = Client(self)
        made = service.post("/v1/render", b"{", status=400).headers["X-Request-Id"]
        given = service.get("/healthz", headers={"X-Request-Id": 'a"b'}).headers["X-Request-Id"]
        entries = {entry.get("request_id"): entry
                   for entry in map(json.loads, service.logged().splitlines())}
        self.assertEqual((entries[made]["status"], entries[made]["path"]), (400, "/v1/render"))
        self.assertEqual((given, entries[given]["level"]), ('a"b', "info"))

    def test_a_terminal_gets_text_and_the_data_goes_to_the_users_folder(self):
        near, far = os.openpty()
        self.addCleanup(os.close, near)
        self.addCleanup(os.close, far)
        variables = {"HOME": str(self.folder), "RASTERD_PORT": "0"}
        self.start("serve", stdout=subprocess.DEVNULL, stderr=far, env=variables)
        self.assertRegex(os.read(near, 1000), rb"^\d{4}-.* Started url=http")
        self.assertEqual(stat.S_IMODE((self.folder / ".local/share/rasterd").stat().st_mode), 0o700)

    def test_the_variable_that_kubernetes_injects_is_not_taken_for_a_port(self):
        # The port is read first, so the later fault shows that it passed.
        self.refused("serve", "--queue-limit", "x", saying="--queue-limit",
                     env=os.environ | {"RASTERD_PORT": "tcp://127.0.0.1:8080"})

    def test_health_fails_when_nothing_answers(self):
        with socket.create_server(("127.0.0.1", 0)) as mute:
            self.refused("health", "--port", mute.getsockname()[1], "--wait", 0.1,
                         saying="timed out", status=3)

    def test_metrics_count_what_happened(self):
        service = Client(self)
        service.post("/v1/render", CUBE)
        service.post("/v1/render?sise=1", CUBE, status=422)
        self.assertEqual(service.metric('rasterd_errors_total{code="unknown_key"}'), 1)
        self.assertEqual(service.metric('rasterd_request_seconds_count{route="/v1/render"}'), 2)
        self.assertGreater(service.metric('rasterd_stage_seconds_total{stage="encode"}'), 0)
        for line in service.get("/metrics").data.decode().splitlines():
            self.assertRegex(line, r'^(# (HELP|TYPE) \w+ .+|\w+(\{(\w+="[^"]*",?)+\})? [\d.e+-]+)$')


class Contract(ServiceTest):
    def test_every_operation_answers_as_the_document_says(self):
        service = Client(self)
        for path in ("/healthz", "/readyz", "/metrics", "/openapi.json", "/v1/schema", "/v1/jobs"):
            service.get(path)
        for query in ("outputs=depth.png", "views.turntable=2"):
            service.post("/v1/render?" + query, CUBE, {"Accept": "application/json"})
        service.post("/v1/inspect", TRIANGLE_OBJ)
        service.post("/v1/explain?x=24&y=24", CUBE)
        service.post("/v1/compare?diff=1", *form(("a", "a", png(RED)), ("b", "b", png(RED))))
        asset = service.store(TRIANGLE_OBJ)
        batch = service.post("/v1/batches?size=8", {"models": [asset]}).headers["Location"]
        job = service.submit(CUBE)
        service.get(batch + "/outputs.zip?wait=100")
        service.get(job + "/outputs.zip?wait=100")
        service.get("/v1/assets")
        service.get(job + "/outputs/manifest.json?wait=100")
        for path in (job, batch, "/v1/assets/" + asset):
            service.get(path)
            service.delete(path)
        self.assertEqual(service.answered,
                         set(re.findall(r'"operationId": "(\w+)"', json.dumps(service.document))))

    def test_the_document_has_every_route_of_the_api(self):
        table = (ROOT / "server/routes/routes.cc").read_text().replace("...}", "}")
        routes = {(method.lower(), path) for method, path in
                  re.findall(r'Route\{"(\w+)", "([^"]+)"', table)
                  if path != "/" and not path.startswith("/playground")}
        paths = Client(self).document["paths"]
        self.assertEqual(routes, {(method, path) for path in paths
                                  for method in paths[path].keys() - {"parameters"}})

    def test_the_scenes_schema_in_proto_is_the_served_one(self):
        service = Client(self)
        schema = service.get("/v1/schema").json
        self.assertEqual(json.loads((ROOT / "proto/scene.schema.json").read_text()), schema,
                         "Save GET /v1/schema as proto/scene.schema.json.")
        self.assertEqual(service.document["components"]["schemas"]["Scene"], schema)
        jsonschema.Draft202012Validator.check_schema(schema)
        jsonschema.validate(CUBE, schema)
        self.assertRaises(jsonschema.ValidationError, jsonschema.validate, {"sise": 1}, schema)

    def test_the_page_on_running_it_has_every_option(self):
        page = (ROOT / "docs/service.md").read_text()
        options = set(re.findall(r"--[a-z0-9-]+", self.rasterd("serve", "--help").stdout.decode()))
        for option in options - {"--help", "--version", "--isa", "--data-binary"}:
            self.assertIn(f"`{option}`", page)


class Guide(ServiceTest):
    def run_example(self, *command, status=0):
        service = Client(self, "--token", "t", token="t")
        self.write("part.obj", TRIANGLE_OBJ)
        self.write("other.obj", TRIANGLE_OBJ.replace(b"v 1 0", b"v 3 0"))
        settings = {"URL": f"http://127.0.0.1:{service.port}", "TOKEN": "t", "no_proxy": "*"}
        result = subprocess.run(command, cwd=self.folder, timeout=PATIENCE, text=True,
                                stderr=subprocess.PIPE, env=os.environ | settings)
        self.assertEqual(result.returncode, status, result.stderr)
        wait_until(lambda: service.get("/v1/jobs?status=running").json["jobs"] == [])
        return result.stderr

    def write_models_with_side_files(self):
        self.write("kit/obj/quad.obj", quad_obj())
        self.write("kit/obj/quad.mtl", quad_mtl("../textures/Wood grain.png"))
        self.write("kit/textures/wood grain.PNG", png(RED))
        self.write("kit/gltf/data/木 a.bin", struct.pack("<9f", 0, 0, 0, 1, 0, 0, 0, 1, 0))
        self.write("kit/gltf/a.gltf", {
            "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
            "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
            "bufferViews": [{"buffer": 0, "byteLength": 36}],
            "buffers": [{"uri": "data/木%20a.bin", "byteLength": 36}]})
        self.write("kit/obj/bare.obj", quad_obj("gone.mtl"))
        self.write("kmz/models/quad.obj", quad_obj())
        self.write("kmz/models/real.mtl", quad_mtl("../images/a.png"))
        (self.folder / "kmz/models/quad.mtl").symlink_to("real.mtl")
        self.write("kmz/images/a.png", png(RED))
        return "kit/obj/quad.obj", "kit/gltf/a.gltf", "kmz/models/quad.obj", "kit/obj/bare.obj"

    def test_the_examples_send_nothing_personal(self):
        self.write("me/quad.obj", quad_obj())
        self.write("me/Desktop/notes.txt", b"")
        (self.folder / "me/link.png").symlink_to("Documents/scan.png")
        for folder in ("Documents", ".private"):
            self.write(f"me/{folder}/scan.png", png(RED))
        for texture in ("Documents/scan.png", "link.png"):
            self.write("me/quad.mtl", quad_mtl(texture))
            for program, script in (("python3", "thumbnails.py"), ("node", "turntable.mjs")):
                said = self.run_example(program, ROOT / "docs/scripting" / script, "me/quad.obj")
                self.assertIn("was not found", said)

    def assert_drawn(self, picture, model, *settings):
        self.assertEqual(self.read(picture),
                         self.rasterd("render", model, "--size", 256, *settings, "-o", "-").stdout)

    def curl_examples(self):
        blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "docs/scripting.md").read_text(), re.DOTALL)
        return "".join(block for block in blocks if "api " in block)

    def test_the_curl_examples(self):
        self.run_example("sh", "-ec", self.curl_examples())
        self.assert_drawn("part.png", "part.obj")
        self.assert_drawn("side.png", "part.obj", "--set", "camera.azimuth=60")
        self.assert_drawn("job.png", "part.obj")
        self.assertIn(b"0/color.png", self.read("batch.zip"))

    def test_the_python_example(self):
        self.run_example("python3", ROOT / "docs/scripting/thumbnails.py", "part.obj", "other.obj")
        for model in ("part.obj", "other.obj"):
            self.assert_drawn(model + ".png", model)

    def test_the_python_example_sends_side_files_and_tells_what_went_wrong(self):
        models = self.write_models_with_side_files()
        self.write("bad.stl", b"\x01\x02")
        said = self.run_example("python3", ROOT / "docs/scripting/thumbnails.py", *models,
                                "bad.stl", status=1)
        for model in models:
            self.assert_drawn(model + ".png", model)
        self.assertRegex(said, "bare.obj: warning: .*gone.mtl.*\nbad.stl: .*format")
        self.assertEqual(said.count("warning"), 1)
        self.assertFalse((self.folder / "bad.stl.png").exists())

    def test_the_node_example_sends_side_files_and_prints_warnings(self):
        for model in self.write_models_with_side_files():
            said = self.run_example("node", ROOT / "docs/scripting/turntable.mjs", model)
            self.assertEqual("gone.mtl" in said, "bare" in model)
            self.rasterd("render", model, "--size", 256, "--set", "views.turntable=4", "-o", "out")
            self.assertEqual(self.read("000-color.png"), self.read("out/000/color.png"))

    def test_the_examples_send_what_stands_in_for_a_side_file(self):
        self.write("wide/quad.obj", quad_obj("gone.mtl").decode().encode("utf-16"))
        self.write("wide/quad.mtl", quad_mtl("caf\u00e9.psd").decode().encode("utf-16"))
        self.write("wide/cafe\u0301.png", png(RED))
        for program, script in (("python3", "thumbnails.py"), ("node", "turntable.mjs")):
            said = self.run_example(program, ROOT / "docs/scripting" / script, "wide/quad.obj")
            self.assertRegex(said, "cafe\u0301.png")
        self.assert_drawn("wide/quad.obj.png", "wide/quad.obj")

    def test_the_curl_examples_fail_for_a_missing_side_file(self):
        self.write("bare.obj", quad_obj("gone.mtl"))
        self.run_example("sh", "-ec", self.curl_examples().replace("part.obj", "bare.obj"),
                         status=22)
        self.assertIn(b"gone.mtl", self.read("part.png"))

    def test_the_node_example(self):
        self.run_example("node", ROOT / "docs/scripting/turntable.mjs", "part.obj")
        self.rasterd("render", "part.obj", "--size", 256, "--set", "views.turntable=4", "-o", "out")
        for view in ("000", "003"):
            self.assertEqual(self.read(f"{view}-color.png"), self.read(f"out/{view}/color.png"))
