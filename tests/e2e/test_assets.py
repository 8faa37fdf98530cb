import hashlib
import io
import json
import os
import re
import resource
import shutil
import zipfile
from pathlib import Path

from contract import Client, ServiceTest
from support import (BLUE, CUBE, ENDLESS, GREEN, RED, TRIANGLE_OBJ, answer_on, centre, form, png,
                     quad_mtl, quad_obj, wait_until)

UNLIT = "/v1/render?size=32&pipeline.shading=unlit"
KIT = {"quad.obj": quad_obj(), "quad.mtl": quad_mtl("wood/d.png"), "wood/d.png": png(GREEN)}


def scene_of(model):
    return {"size": 32, "objects": [{"model": model}]}


def form_of(files):
    return form(*(("file", name, content) for name, content in files))


class Assets(ServiceTest):
    def test_an_asset_is_named_by_its_hash_and_outlives_the_process(self):
        service = Client(self)
        asset = service.store(TRIANGLE_OBJ)
        self.assertEqual(asset, "sha256:" + hashlib.sha256(TRIANGLE_OBJ).hexdigest())
        self.assertEqual(service.store(*form_of([("a.obj", TRIANGLE_OBJ)])), asset)
        self.assertEqual(len(service.stored_folders()), 1)
        service.process.kill()

        service = Client(self, data=service.data)
        path = "/v1/assets/" + asset
        response = service.get(path)
        self.assertEqual(response.data, TRIANGLE_OBJ)
        self.assertEqual(response.headers["Content-Disposition"], "attachment")
        self.assertEqual(response.headers["X-Content-Type-Options"], "nosniff")
        self.assertEqual(service.call("HEAD", path).headers["Content-Length"], "32")
        service.get(path, headers={"If-None-Match": response.headers["ETag"]}, status=304)
        self.write("a.obj", TRIANGLE_OBJ)
        self.assertEqual(service.post("/v1/render", scene_of(asset)).data,
                         self.drawn(scene_of("a.obj")))

        service.delete(path, status=204)
        self.assertEqual(service.stored_folders(), [])
        service.get(path, status=404)
        service.delete(path, status=404)
        service.get("/v1/assets/..", status=404)
        for route in ("/v1/render", "/v1/jobs", "/v1/inspect"):
            problem = service.post(route, scene_of(asset), status=422).json
            self.assertEqual(problem["code"], "asset_not_found")

    def test_a_set_of_files_has_one_id_in_any_order(self):
        service = Client(self)
        asset = service.store(*form_of(KIT.items()))
        self.assertEqual(service.store(*form_of(reversed(KIT.items()))), asset)
        archive = zipfile.ZipFile(io.BytesIO(service.get("/v1/assets/" + asset).data))
        self.assertEqual({name: archive.read(name) for name in archive.namelist()}, KIT)
        for name in (asset, asset + "#quad.obj"):
            self.assertEqual(centre(service.post(UNLIT, scene_of(name)).data), GREEN)

    def test_pages_hold_each_asset_once_while_some_are_deleted(self):
        service = Client(self)
        self.assertEqual(service.get("/v1/assets").json, {"assets": [], "next": None})
        stored = sorted((service.store(bytes(size)), size) for size in range(1, 8))
        service.delete("/v1/assets/" + stored.pop(3)[0])
        pages, cursor = [], ""
        while cursor is not None:
            page = service.get(f"/v1/assets?limit=3&cursor={cursor}").json
            pages.append([(asset["id"], asset["bytes"]) for asset in page["assets"]])
            service.delete("/v1/assets/" + page["assets"][-1]["id"])
            cursor = page["next"]
        self.assertEqual(pages, [stored[:3], stored[3:]])
        for query in ("limit=0", "cursor=zz", "status=done"):
            service.get("/v1/assets?" + query, status=400)

    def test_an_upload_whose_client_leaves_is_stored_whole_or_not_at_all(self):
        service = Client(self)
        content = bytes(9 << 20)
        for missing in (1, 0):
            with service.socket() as stream:
                stream.sendall(b"POST /v1/assets HTTP/1.1\r\nHost: localhost\r\n"
                               b"Content-Length: %d\r\n\r\n" % (len(content) + missing))
                stream.sendall(content[:-1] + b"%d" % missing)
        wait_until(lambda: service.logged().count('"/v1/assets"') == 2)
        (asset,) = service.get("/v1/assets").json["assets"]
        self.assertTrue(service.get("/v1/assets/" + asset["id"]).data == content[:-1] + b"0")
        service.delete("/v1/assets/" + asset["id"])
        self.assertEqual(service.stored_folders() + list(service.data.glob("scratch/*")), [])

    def test_a_texture_may_be_an_asset(self):
        service = Client(self)
        scene = {"objects": [{"shape": "cube", "material": {"texture": service.store(png(RED))}}]}
        self.assertEqual(centre(service.post(UNLIT, scene).data), RED)

    def test_a_large_upload_and_its_download_take_little_memory(self):
        service = Client(self)
        content = os.urandom(1 << 20) * 200
        status = Path(f"/proc/{service.process.pid}/status")

        def peak_kibibytes():
            return int(re.search(r"VmHWM:\s*(\d+)", status.read_text())[1])

        before = peak_kibibytes()
        asset = service.store(*form_of([("big.bin", content)]))
        self.assertTrue(service.get("/v1/assets/" + asset).data == content)
        with open(f"/proc/{service.process.pid}/maps") as maps:
            if "libtsan" in maps.read():
                self.skipTest("ThreadSanitizer keeps shadow memory for every mapped page")
        self.assertLess(peak_kibibytes() - before, 100 << 10)

    def test_an_asset_stays_while_a_job_needs_it(self):
        service = Client(self)
        asset = service.store(TRIANGLE_OBJ)
        job = service.submit(ENDLESS | {"objects": [{"model": asset}]})
        service.delete("/v1/assets/" + asset, status=409)
        service.delete(job, status=200)
        service.delete("/v1/assets/" + asset, status=204)

    def test_a_full_store_refuses_uploads_until_there_is_room(self):
        service = Client(self, "--store-limit", 1)
        first = service.store(bytes(700_000))
        problem = service.post("/v1/assets", bytes(700_001), status=507).json
        self.assertIn("--store-limit", problem["detail"])
        self.assertEqual(service.store(bytes(700_000)), first)
        job = service.ended(service.submit(CUBE, query="?size=512&outputs=depth.npy"))
        self.assertEqual(job["error"]["code"], "store_full")
        service.delete("/v1/assets/" + first)
        service.store(bytes(700_001))

    def test_a_write_that_the_disk_refuses_leaves_nothing_behind(self):
        service = Client(self)
        resource.prlimit(service.process.pid, resource.RLIMIT_FSIZE, (5 << 20, 5 << 20))
        for size in (6 << 20, 12 << 20):
            for route in ("/v1/assets", "/v1/jobs"):
                self.assertEqual(service.post(route, b"v" * size, status=507).json["code"],
                                 "store_full")
        self.assertEqual(service.stored_folders() + os.listdir(service.data / "scratch"), [])
        self.assertEqual(service.ended(service.submit(CUBE))["status"], "done")

    def test_deleting_works_when_the_queue_cannot_grow(self):
        service = Client(self, "--log-level", "error")
        assets = [service.store(b"%d" % number) for number in range(20)]
        size = (service.data / "queue.sqlite-wal").stat().st_size
        resource.prlimit(service.process.pid, resource.RLIMIT_FSIZE, (size, size))
        service.post("/v1/assets", b"more", status=507)
        for asset in assets:
            service.delete("/v1/assets/" + asset, status=204)
        self.assertEqual(service.stored_folders(), [])


class Damage(ServiceTest):
    def test_assets_outlive_the_queue(self):
        def remove(data, pattern):
            for path in data.glob(pattern):
                path.unlink()

        for lose in (lambda data: remove(data, "queue.sqlite"),
                     lambda data: (data / "queue.sqlite").write_bytes(b""),
                     lambda data: remove(data, "queue.sqlite-*")):
            service = Client(self)
            asset = service.store(TRIANGLE_OBJ)
            owned = service.stored_folders()
            service.process.kill()
            service.process.wait()
            lose(service.data)
            (service.data / "store/orphan").mkdir()
            for folder in (service.data / "store").iterdir():
                os.utime(folder, (0, 0))
            service = Client(self, data=service.data)
            wait_until(lambda: service.stored_folders() == owned)
            self.assertEqual(service.get("/v1/assets/" + asset).data, TRIANGLE_OBJ)
            self.assertEqual(service.metric("rasterd_store_bytes"), len(TRIANGLE_OBJ))

    def test_a_copy_without_a_record_mends_a_record_without_a_file(self):
        service = Client(self)
        asset = service.store(TRIANGLE_OBJ)
        service.process.kill()
        (folder,) = (service.data / "store").iterdir()
        folder.rename(folder.with_suffix("." + "0" * 32))
        service = Client(self, data=service.data)
        self.assertEqual(service.get("/v1/assets/" + asset).data, TRIANGLE_OBJ)
        self.assertEqual(service.stored_folders(), [folder.name])

    def test_a_corrupt_queue_is_refused_with_a_remedy_that_works(self):
        service = Client(self)
        asset = service.store(TRIANGLE_OBJ)
        service.process.terminate()
        service.process.wait()
        for path in service.data.glob("queue.sqlite-*"):
            path.unlink()
        (service.data / "queue.sqlite").write_bytes(b"no database" * 999)
        self.refused("serve", "--port", 0, "--data", service.data, status=3,
                     saying="move queue.sqlite")
        (service.data / "queue.sqlite").unlink()
        self.assertEqual(Client(self, data=service.data).get("/v1/assets/" + asset).data,
                         TRIANGLE_OBJ)

    def test_an_upload_replaces_a_missing_or_damaged_file(self):
        service = Client(self)
        asset = service.store(TRIANGLE_OBJ)
        (folder,) = (service.data / "store").iterdir()
        for damage in (lambda: shutil.rmtree(folder),
                       lambda: (folder / "content").write_bytes(TRIANGLE_OBJ[::-1])):
            damage()
            self.assertEqual(service.store(TRIANGLE_OBJ), asset)
            self.assertEqual(service.get("/v1/assets/" + asset).data, TRIANGLE_OBJ)
        self.assertEqual(service.metric("rasterd_store_bytes"), len(TRIANGLE_OBJ))

    def test_lost_results_are_named_and_spare_the_rest_of_a_batch(self):
        service = Client(self)
        models = [service.store(TRIANGLE_OBJ)] * 3
        batch = service.post("/v1/batches?size=8", {"models": models}).json["id"]
        service.ended("/v1/batches/" + batch)
        shutil.rmtree(service.data / f"store/{batch}-0")
        (service.data / f"store/{batch}-1" / hashlib.sha256(b"color.png").hexdigest()).unlink()
        archive = zipfile.ZipFile(io.BytesIO(service.get(f"/v1/batches/{batch}/outputs.zip").data))
        self.assertEqual(archive.namelist(),
                         ["0/error.json", "1/manifest.json", "1/error.json", "2/manifest.json",
                          "2/color.png"])
        self.assertIn(b"results_lost", archive.read("0/error.json"))
        for path in ("0", "0/outputs/color.png", "1/outputs/color.png", "0/outputs.zip",
                     "1/outputs.zip"):
            service.get(f"/v1/jobs/{batch}-{path}", status=410)
        service.get(f"/v1/jobs/{batch}-1/outputs/depth.png", status=404)


STL = (b"solid\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 2 0 0\nvertex 0 2 0\n"
       b"endloop\nendfacet\nendsolid\n")
HDR = b"#?RADIANCE\n\n-Y 2 +X 4\n" + b"\x80\x60\x40\x81" * 8


class Caches(ServiceTest):
    def hits(self, service):
        return [service.metric(f'rasterd_cache_hits_total{{cache="{kind}"}}')
                for kind in ("model", "texture", "result")]

    def test_the_cache_changes_the_time_and_never_the_bytes(self):
        service, bare = Client(self), Client(self, "--cache-size", 0)
        scene = scene_of(service.store(*form_of(KIT.items())))
        bare.store(*form_of(KIT.items()))
        for query in ("", "pipeline.shading=unlit", "objects.0.material.color=%23ff000080", ""):
            self.assertEqual(service.post("/v1/render?" + query, scene).data,
                             bare.post("/v1/render?" + query, scene).data)
        self.assertEqual(self.hits(service), [2, 1, 1])
        self.assertEqual(self.hits(bare), [0, 0, 0])

    def misses(self, service):
        return [service.metric(f'rasterd_cache_misses_total{{cache="{kind}"}}')
                for kind in ("model", "texture", "environment")]

    def test_the_same_content_is_loaded_once_however_it_comes(self):
        files = {"a.stl": STL, "a.png": png(GREEN), "a.hdr": HDR}
        for name, content in files.items():
            self.write("root/in/" + name, content)
        service = Client(self, "--asset-root", "root", "--renders", 8)

        def request(model, texture, environment, *uploads):
            scene = {"size": 16, "environment": environment, "objects": [
                {"model": model}, {"shape": "cube", "material": {"texture": texture}}]}
            return form(("scene", None, json.dumps(scene).encode()), *uploads)

        requests = [request(*(service.store(content) for content in files.values())),
                    request(*("in/" + name for name in files)),
                    request(*"xyz", *zip("fff", "xyz", files.values()))]
        sent = [service.send(f"/v1/render?camera.azimuth={i // 3}", *requests[i % 3])
                for i in range(12)]
        pictures = [answer_on(connection).data for connection in sent]
        self.assertTrue(all(picture.startswith(b"\x89PNG") for picture in pictures))
        self.assertEqual([len(set(pictures[i:i + 3])) for i in range(0, 12, 3)], [1] * 4)
        self.assertEqual(self.misses(service), [1, 1, 1])

    def test_a_model_with_other_side_files_is_another_model(self):
        service = Client(self)
        for azimuth, colour in enumerate((GREEN, RED, RED, GREEN)):
            kit = form_of((KIT | {"wood/d.png": png(colour)}).items())
            response = service.post(f"{UNLIT}&camera.azimuth={azimuth}", *kit)
            self.assertEqual(centre(response.data), colour)
        self.assertEqual(self.misses(service), [3, 2, 0])

    def test_results_that_nobody_asks_for_again_push_out_no_model(self):
        service = Client(self, "--cache-size", 2)
        models = [scene_of(service.store(TRIANGLE_OBJ + b"# %d\n" % i)) for i in range(4)]
        for turn, scenes in enumerate((models, [CUBE] * 30, models)):
            for i, scene in enumerate(scenes):
                service.post(f"{UNLIT}&camera.azimuth={turn}.{i}", scene)
        self.assertEqual(self.misses(service)[0], 4)

    def test_the_cache_keeps_to_its_budget(self):
        service = Client(self, "--cache-size", 1)
        for azimuth in range(8):
            service.post(f"/v1/render?size=300&outputs=depth.npy&camera.azimuth={azimuth}", CUBE)
            self.assertTrue(0 < service.metric("rasterd_cache_bytes") <= 1 << 20)

    def test_a_tag_covers_the_scene_the_uploads_and_the_kind_of_answer(self):
        service = Client(self)
        green, red = form_of(KIT.items()), form_of((KIT | {"wood/d.png": png(RED)}).items())
        known = {"If-None-Match": '"other", ' + service.post(UNLIT, *green).headers["ETag"]}
        service.post(UNLIT, green[0], green[1] | known, status=304)
        self.assertEqual(centre(service.post(UNLIT, red[0], red[1] | known).data), RED)
        service.post(UNLIT + "&size=33", green[0], green[1] | known, status=200)
        service.post(UNLIT, green[0], green[1] | known | {"Accept": "application/json"}, status=200)


class AssetRoot(ServiceTest):
    def setUp(self):
        super().setUp()
        self.write("root/chair/quad.obj", quad_obj())
        self.write("root/chair/quad.mtl", quad_mtl("d.png"))
        self.service = Client(self, "--asset-root", "root")

    def test_a_file_that_appears_or_changes_is_seen(self):
        scene = scene_of("chair/quad.obj")
        response = self.service.post(UNLIT, scene)
        self.assertIn("d.png", response.headers["Rasterd-Warnings"])
        for colour in (GREEN, BLUE):
            known = {"If-None-Match": response.headers["ETag"]}
            self.service.post(UNLIT, scene, known, status=304)
            self.write("new.png", png(colour)).rename(self.folder / "root/chair/d.png")
            response = self.service.post(UNLIT, scene, known)
            self.assertEqual(centre(response.data), colour)

    def test_an_upload_comes_before_the_root(self):
        self.write("root/wood/d.png", png(BLUE))
        model = [("quad.obj", quad_obj()), ("quad.mtl", quad_mtl("wood/d.png"))]
        self.assertEqual(centre(self.service.post(UNLIT, *form_of(model)).data), BLUE)
        with_own = form_of([*model, ("d.png", png(RED))])
        self.assertEqual(centre(self.service.post(UNLIT, *with_own).data), RED)

    def test_a_namesake_from_another_models_folder_is_a_warning(self):
        self.write("root/chair/maps/d.png", png(BLUE))
        self.write("root/table/quad.obj", quad_obj())
        self.write("root/table/quad.mtl", quad_mtl("d.png"))
        strict = UNLIT + "&strict=true"
        self.service.post(strict, scene_of("chair/quad.obj"), status=200)
        problem = self.service.post(strict, scene_of("table/quad.obj"), status=422).json
        self.assertEqual(problem["code"], "borrowed_file")
        model = [("quad.obj", quad_obj()), ("quad.mtl", quad_mtl("wood/d.png"))]
        self.service.post(strict, *form_of(model), status=422)
        self.service.post(strict, *form_of([*model, ("d.png", png(RED))]), status=200)

    def test_a_model_gets_its_own_files_by_any_path_and_in_any_root(self):
        for root, colour in (("one", RED), ("two", GREEN)):
            self.write(f"{root}/textures/d.png", png(colour))
            self.write(f"{root}/quad.mtl", quad_mtl("C:/elsewhere/textures/d.png"))
            self.write(f"{root}/{root}.obj", quad_obj())
        service = Client(self, "--asset-root", "one", "--asset-root", "two")
        absolute = str(self.folder / "two/two.obj")
        for name in ("two.obj", absolute, "/tmp/.." + absolute, "/absent/.." + absolute):
            response = service.post(UNLIT + "&strict=true", scene_of(name))
            self.assertEqual(centre(response.data), GREEN, name)
        (self.folder / "two/textures/d.png").unlink()
        service = Client(self, "--asset-root", "one", "--asset-root", "two")
        warnings = service.post(UNLIT, scene_of("two.obj")).headers["Rasterd-Warnings"]
        self.assertIn("<asset-root 1>/textures/d.png has that name", warnings)

    def test_a_tag_does_not_outlive_a_new_root(self):
        model = form_of([("quad.obj", quad_obj()), ("quad.mtl", quad_mtl("wood/d.png"))])
        known = {"If-None-Match": Client(self).post(UNLIT, *model).headers["ETag"]}
        self.write("root/wood/d.png", png(BLUE))
        self.assertEqual(centre(self.service.post(UNLIT, model[0], model[1] | known).data), BLUE)

    def test_no_path_or_link_leads_out(self):
        private = self.write("root-private/a.obj", TRIANGLE_OBJ)
        texture = self.write("root-private/green.png", png(GREEN))
        (self.folder / "root/file.obj").symlink_to(private)
        (self.folder / "root/folder").symlink_to(private.parent)
        (self.folder / "root/chair/d.png").symlink_to(texture)
        os.mkfifo(self.folder / "root/pipe.obj")
        for name in (str(private), "../root-private/a.obj", "file.obj", "folder/a.obj", "pipe.obj",
                     "chair/../../root-private/a.obj", f"file://{private}"):
            problem = self.service.post(UNLIT, scene_of(name), status=422).json
            self.assertEqual(problem["code"], "file_not_found", name)
        for name in (texture, "d.png", "../folder/green.png", "../../root-private/green.png"):
            self.write("root/chair/quad.mtl", quad_mtl(name))
            wait_until(lambda: os.path.basename(name) in self.service.post(
                UNLIT, scene_of("chair/quad.obj")).headers["Rasterd-Warnings"])
            self.assertNotEqual(centre(self.service.post(UNLIT, scene_of("chair/quad.obj")).data),
                                GREEN)
