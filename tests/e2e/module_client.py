"""The Python module's client of the service."""
import http.server
import io
import json
import multiprocessing
import re
import socket
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import rasterd

from module_renderer import turned
from support import (BLUE, CUBE, GREEN, PATIENCE, RED, TRIANGLE_OBJ, ProgramTest, Service, centre,
                     png, quad_mtl, quad_obj)
from test_views import sky

TOKEN = "a-token-that-is-long-enough"


class Client(ProgramTest):
    def setUp(self):
        super().setUp()
        self.service = Service(self, "--token", TOKEN, "--asset-root",
                               self.write("root/far.obj", TRIANGLE_OBJ).parent)
        self.client = self.enterContext(rasterd.Client(self.service.announced["url"], TOKEN))
        self.write("kit/models/quad.mtl", quad_mtl("../textures/paint.png"))
        self.write("kit/textures/paint.png", png(RED))
        self.quad = {"size": 16, "pipeline": {"shading": "unlit"},
                     "objects": [{"model": self.write("kit/models/quad.obj", quad_obj())}]}

    def ask(self, path, method=None):
        return self.service.ask(path, headers={"Authorization": f"Bearer {TOKEN}"}, method=method)

    def uploads(self):
        counts = re.findall(r'^rasterd_requests_total\{.*/v1/assets".*"201"\} (\d+)',
                            self.ask("/metrics").data.decode(), re.M)
        return sum(map(int, counts))

    def test_it_gives_what_the_renderer_gives(self):
        kit = io.BytesIO()
        with zipfile.ZipFile(kit, "w") as archive:
            archive.writestr("a.obj", TRIANGLE_OBJ)
            archive.writestr("b.obj", TRIANGLE_OBJ.replace(b"1 0 0", b"3 0 1"))
        self.write("kit.zip", kit.getvalue())
        self.write("sky.hdr", sky())
        self.write("photo.png", png(BLUE))
        scene = {"size": [33, 21], "environment": {"file": "sky.hdr", "rotation": 20},
                 "objects": [{"model": "kit/models/quad.obj"}, {"model": "kit.zip#b.obj"},
                             {"shape": "cube", "material": {"texture": "photo.png"}},
                             {"shape": "torus", "material": {"texture": "checker"}}],
                 "views": [{"name": "é"},
                           {"background": {"image": "photo.png"}, "environment": "studio"}],
                 "outputs": ["color.npy", "depth.png", "normal.npy", "labels.json",
                             "transforms.json"]}
        for given in (self.write("scene.json", scene), self.quad,
                      self.folder / "kit/models/quad.obj",
                      {**CUBE, "size": np.array([9, 7]), "outputs": ["depth.npy"]}):
            here, there = rasterd.render(given), self.client.render(given)
            np.testing.assert_equal(dict(there), dict(here))
            self.assertEqual(there.manifest["outputs"], here.manifest["outputs"])
        self.assertTrue(there["depth.npy"].flags.writeable)

    def test_a_model_goes_once_and_again_when_it_changes_or_is_lost(self):
        with ThreadPoolExecutor(4) as pool:
            for out in pool.map(self.client.render, [self.quad] * 8):
                self.assertEqual(centre(out["color.png"]), RED)
        rasterd.Client(self.service.announced["url"], TOKEN).render(self.quad)
        self.assertEqual(self.uploads(), 1)
        self.write("kit/textures/paint.png", png(GREEN))
        self.assertEqual(centre(self.client.render(self.quad)["color.png"]), GREEN)
        for asset in json.loads(self.ask("/v1/assets").data)["assets"]:
            self.assertEqual(self.ask(f"/v1/assets/{asset['id']}", "DELETE").status, 204)
        self.assertEqual(centre(self.client.render(self.quad)["color.png"]), GREEN)
        self.assertEqual(self.uploads(), 3)

    def test_a_missing_side_file_is_a_warning_until_it_comes(self):
        texture = self.folder / "kit/textures/paint.png"
        # The second is found only by a search.
        for place in ("kit/textures/paint.png", "kit/models/maps/Paint.PNG"):
            texture.unlink()
            with self.assertWarnsRegex(rasterd.RenderWarning, "paint.png") as caught:
                self.client.render(self.quad)
            self.assertEqual(caught.filename, __file__)
            texture = self.write(place, png(BLUE))
            self.assertEqual(centre(self.client.render(self.quad)["color.png"]), BLUE)

    def test_errors_have_their_codes_and_places(self):
        self.assertIn("color.png", self.client.render({"objects": [{"model": "far.obj"}]}))
        with socket.socket() as unused:
            unused.bind(("127.0.0.1", 0))
            nobody = rasterd.Client(f"http://127.0.0.1:{unused.getsockname()[1]}")
            stranger = rasterd.Client(self.service.announced["url"], "wrong")
            for client, scene, code, pointer in [
                    (self.client, {"objects": [{"model": "absent.obj"}]}, "file_not_found",
                     "/objects/0/model"),
                    (self.client, {"objects": [{"model": self.write("a.obj", b"")}]}, "empty_model",
                     "/objects/0/model"),
                    (self.client, {**CUBE, "size": float("nan")}, "invalid_value", "/size"),
                    (stranger, CUBE, "unauthorized", ""), (nobody, CUBE, "connection_failed", "")]:
                with self.assertRaises(rasterd.Error) as caught:
                    client.render(scene)
                self.assertEqual((caught.exception.code, caught.exception.pointer), (code, pointer))

    def test_a_mistyped_path_is_missing_on_both_sides(self):
        for name in ("kit/models/qaud.obj", self.folder / "qaud.obj"):
            with self.assertRaisesRegex(rasterd.Error, "qaud.obj.* is missing here too"):
                self.client.render({"objects": [{"model": name}]})

    def test_byte_colors_reach_the_service(self):
        mesh = {"positions": np.eye(3), "colors": np.eye(3, dtype=np.uint8) * 200}
        scene = {"size": 24, "objects": [{"mesh": mesh}]}
        self.assertEqual(self.client.render(scene)["color.png"], rasterd.render(scene)["color.png"])

    def test_workers_do_not_share_its_connections(self):
        scenes = [turned(angle) for angle in range(24)]
        wanted = [self.client.render(scene)["depth.npy"] for scene in scenes]
        global inherited
        inherited = self.client
        with multiprocessing.get_context("fork").Pool(3) as pool:
            for render in (render_on_inherited, self.client.render):
                results = pool.map_async(render, scenes, 1).get(PATIENCE)
                np.testing.assert_array_equal([out["depth.npy"] for out in results], wanted)

    def test_it_waits_when_told_to_and_outlives_a_closed_connection(self):
        refusals = [429, 503]
        test = self

        class Busy(http.server.BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"

            def do_POST(self):
                scene = self.rfile.read(int(self.headers["Content-Length"]))
                if refusals:
                    status, body = refusals.pop(0), b'{"code": "busy", "detail": "Later."}'
                    headers = {"Content-Type": "application/problem+json", "Retry-After": "1"}
                else:
                    answer = test.service.ask(self.path, scene, {
                        name: self.headers[name] for name in ("Accept", "Authorization")})
                    status, body = 200, answer.data
                    headers = {name: answer.headers[name]
                               for name in ("Content-Type", "Rasterd-Warnings")}
                self.send_response_only(status)
                for header in {**headers, "Content-Length": len(body)}.items():
                    self.send_header(*header)
                self.end_headers()
                self.wfile.write(body)
                self.close_connection = True

        proxy = self.enterContext(http.server.HTTPServer(("127.0.0.1", 0), Busy))
        threading.Thread(target=proxy.serve_forever).start()
        self.addCleanup(proxy.shutdown)
        url = f"http://127.0.0.1:{proxy.server_port}/"
        self.assertEqual(rasterd.Client(url, TOKEN).render(CUBE), rasterd.render(CUBE))
        self.assertEqual(refusals, [])
        refusals.append(429)
        with self.assertRaisesRegex(rasterd.Error, "Later."):
            rasterd.Client(url, TOKEN, patience=0).render(CUBE)


def render_on_inherited(scene):
    return inherited.render(scene)
