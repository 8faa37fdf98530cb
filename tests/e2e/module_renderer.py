"""The Python module, in this process."""
import gc
import json
import multiprocessing
import os
import pickle
import signal
import subprocess
import sys
import threading
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import rasterd

from support import (CUBE, ENDLESS, GREEN, PATIENCE, RED, TRIANGLE_OBJ, ProgramTest, Service,
                     centre, png, quad_mtl, quad_obj)
from test_same_bytes import portable_outputs

WALL = Path(__file__).resolve().parents[1] / "deploy/wall.3ds"
SLOW = {**ENDLESS, "outputs": ["labels.json"]}


def turned(angle):
    return {"size": 96, "objects": [{"shape": "torus", "rotation": [angle, 0, 20]}],
            "outputs": ["color.npy", "depth.npy"]}


def resident_megabytes():
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE") / 1e6


class Scenes(ProgramTest):
    def test_every_output_is_the_commands(self):
        outputs = portable_outputs(Service(self))
        self.assert_as_the_command(outputs, {"camera": {"azimuth": 90}})
        self.assert_as_the_command([name for name in outputs if not name.startswith("animation.")],
                                   {"size": 20})

    def assert_as_the_command(self, outputs, second_view):
        scene = {"size": [50, 30], "outputs": outputs,
                 "objects": [{"model": str(WALL)},
                             {"shape": "torus", "material": {"texture": "checker"}}],
                 "views": [{"name": "a"}, {"name": "b", **second_view}]}
        path = self.write("scene.json", scene)
        manifest = self.json("render", path, "-o", "out")
        for given in (scene, path, str(path)):
            out = rasterd.render(given)
            self.assertEqual(list(out), [output["name"] for output in manifest["outputs"]])
            self.assertEqual(out.manifest["outputs"], manifest["outputs"])
            for name, value in out.items():
                if name.endswith(".npy"):
                    np.testing.assert_array_equal(value, np.load(self.folder / "out" / name),
                                                  strict=True)
                    self.assertTrue(value.flags.writeable and value.flags.c_contiguous, name)
                else:
                    data = self.read(f"out/{name}")
                    self.assertEqual(value, json.loads(data) if name.endswith(".json") else data)

    def test_a_path_is_a_scene_with_its_own_folder_or_a_model(self):
        model = self.write("ä b/" + os.fsdecode(b"\xff.obj"), TRIANGLE_OBJ)
        wanted = self.rasterd("render", model, "-o", "-").stdout
        self.assertEqual(rasterd.render(model)["color.png"], wanted)
        self.assertEqual(rasterd.render({"objects": [{"model": str(model)}]})["color.png"], wanted)
        self.write("ä b/t.obj", TRIANGLE_OBJ)
        scene = self.write("ä b/scene", '// a\n{"objects": [{"model": "t.obj"}]}'.encode("utf-16"))
        self.assertEqual(rasterd.render(scene)["color.png"], wanted)
        self.assertEqual(rasterd.inspect(model), self.json("inspect", model))

    def test_arrays_of_any_kind_stand_for_lists(self):
        random = np.random.default_rng(3)
        positions = random.integers(-8, 8, (30, 3)) / 4
        indices = random.integers(0, 30, (20, 3))

        def picture(positions, indices, matrix=np.eye(4).tolist(), size=40):
            return rasterd.render({"size": size, "objects": [
                {"mesh": {"positions": positions, "indices": indices},
                 "matrix": matrix}]})["color.png"]

        wanted = picture(positions.tolist(), indices.tolist())
        wide = np.repeat(positions, 2, axis=1)
        for kind in (positions, np.asfortranarray(positions), wide[:, ::2], positions.ravel(),
                     positions[::-1].copy()[::-1], list(positions), positions.astype(object),
                     *(positions.astype(name) for name in ("f4", "f2", ">f8", "g"))):
            self.assertEqual(picture(kind, indices), wanted)
        for name in "bBhHiIlLqQf":
            self.assertEqual(picture(positions, indices.astype(name), np.eye(4, dtype=name),
                                     np.dtype(name).type(40)), wanted)
        self.assertEqual(picture(positions, indices, size=(np.int64(40), np.array(40))), wanted)

    def test_colors_may_be_bytes_and_scalars_a_column(self):
        def picture(colors=None, scalars=None):
            return rasterd.render({"size": 24, "objects": [
                {"mesh": {"positions": np.eye(3), "colors": colors},
                 "scalars": scalars}]})["color.png"]

        colors = np.array([[255, 0, 9], [1, 128, 0], [30, 60, 200]], np.uint8)
        self.assertEqual(picture(colors), picture(colors / 255))
        self.assertEqual(picture(scalars=colors[:, :1]), picture(scalars=colors[:, 0]))

    def test_a_missing_textures_hint_names_the_modules_argument(self):
        self.write("quad.mtl", quad_mtl("absent.png"))
        scene = {"size": 16, "objects": [{"model": self.write("quad.obj", quad_obj())}]}
        with self.assertWarnsRegex(rasterd.RenderWarning, "asset_roots"):
            rasterd.render(scene)
        with self.assertRaisesRegex(rasterd.Error, "asset_roots"):
            rasterd.render({**scene, "strict": True})

    def test_bad_input_raises_an_error_with_its_code_and_place(self):
        endless = []
        endless.append(endless)
        cube = CUBE["objects"][0]
        for scene, code, pointer, words in [
                ({"objects": [{"model": Path("absent.obj")}]}, "file_not_found", "/objects/0/model",
                 "absent.obj"),
                ({**CUBE, "sise": 3}, "unknown_key", "/sise", '"size"'),
                ({"objects": [{**cube, "scale": np.array([1, np.nan, 1])}]}, "invalid_value",
                 "/objects/0/scale/1", "not nan"),
                ({"objects": [{**cube, "scale": float("inf")}]}, "invalid_value",
                 "/objects/0/scale", "not inf"),
                ({"objects": [{**cube, "matrix": np.eye(3)}]}, "invalid_value", "/objects/0/matrix",
                 "a list of 3"),
                ({"objects": [{**cube, "scale": {1}}]}, "invalid_value", "/objects/0/scale",
                 "of the type set"),
                ({**CUBE, "size": np.clongdouble(1)}, "invalid_value", "/size", "of the type"),
                ({**CUBE, "camera": {1: 2}}, "invalid_value", "/camera", "key of the type int"),
                ({"objects": endless}, "scene_too_large", "/objects" + "/0" * 32, "nesting"),
                (json.dumps(CUBE), "invalid_value", "", "json.loads"),
                (self.folder, "bad_path", "", str(self.folder)),
                (None, "invalid_value", "", "The scene must be an object")]:
            with self.subTest(words), self.assertRaises(rasterd.Error) as caught:
                rasterd.render(scene)
            error = pickle.loads(pickle.dumps(caught.exception))
            self.assertEqual((error.code, error.pointer), (code, pointer))
            self.assertIn(words, str(error))

    def test_warnings_come_from_the_callers_line(self):
        model = self.write("quad.obj", quad_obj("absent.mtl"))
        for call in (rasterd.render, rasterd.inspect):
            with self.assertWarnsRegex(rasterd.RenderWarning, "absent.mtl") as caught:
                call(model)
            self.assertEqual((caught.filename, caught.warning.code), (__file__, "missing_file"))

    def test_a_changed_side_file_shows(self):
        self.write("quad.mtl", quad_mtl("paint.png"))
        scene = {"size": 16, "objects": [{"model": self.write("quad.obj", quad_obj())}],
                 "pipeline": {"shading": "unlit"}}
        for color in (RED, GREEN):
            self.write("paint.png", png(color))
            self.assertEqual(centre(rasterd.render(scene)["color.png"]), color)


class Memory(ProgramTest):
    def test_an_array_outlives_later_frames_and_its_renderer(self):
        renderer = rasterd.Renderer()
        kept = [renderer.render(turned(angle))["depth.npy"][10:] for angle in range(8)]
        copies = [array.copy() for array in kept]
        for angle in range(20):
            renderer.render(turned(90 + angle))["depth.npy"][:] = 7
        self.assertFalse((renderer.render(turned(0))["depth.npy"] == 7).any())
        del renderer
        gc.collect()
        np.testing.assert_array_equal(kept, copies)

    def test_memory_stays_flat(self):
        model = self.write("a.obj", TRIANGLE_OBJ)

        def run(count):
            for i in range(count):
                rasterd.render({"size": 16 + i % 3, "outputs": ["color.npy", "labels.json"],
                                "objects": [{"model": model, "translation": np.zeros(3)}]}).manifest
                with self.assertRaises(rasterd.Error):
                    rasterd.render({"size": np.zeros(3)})
            return resident_megabytes()

        before = run(1000)
        self.assertLess(run(10000) - before, 0.5)


class Concurrency(ProgramTest):
    def setUp(self):
        super().setUp()
        self.renderer = rasterd.Renderer(threads=2)
        self.scenes = [turned(angle) for angle in range(0, 96, 3)]
        self.wanted = [self.renderer.render(scene)["color.npy"] for scene in self.scenes]

    def check(self, results):
        np.testing.assert_array_equal([out["color.npy"] for out in results], self.wanted)

    def python(self, program):
        return self.enterContext(subprocess.Popen(
            [sys.executable, "-c", f"import rasterd, signal, threading\nslow = {SLOW}\n{program}"],
            stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)))

    def test_threads_share_a_renderer(self):
        with ThreadPoolExecutor(6) as pool:
            self.check(pool.map(self.renderer.render, self.scenes))

    def test_workers_of_each_start_method_render_while_the_parent_does(self):
        done = threading.Event()

        def keep_rendering():
            while not done.is_set():
                self.renderer.render(turned(5))

        with ThreadPoolExecutor(2) as threads, warnings.catch_warnings():
            warnings.simplefilter("ignore", DeprecationWarning)
            busy = [threads.submit(keep_rendering) for _ in range(2)]
            try:
                for method in ("fork", "spawn", "forkserver"):
                    with multiprocessing.get_context(method).Pool(3, maxtasksperchild=4) as pool:
                        results = pool.map_async(self.renderer.render, self.scenes, 2).get(PATIENCE)
                    self.check(results)
                    self.assertEqual(len(results[0].manifest["outputs"]), 2)
            finally:
                done.set()
            self.assertEqual([each.result() for each in busy], [None, None])

    def test_ctrl_c_stops_a_render_while_another_thread_runs(self):
        # The timer's thread can print only if the render has released the GIL.
        child = self.python(
            "threading.Timer(0.5, lambda: print('alive', flush=True)).start()\n"
            "try:\n rasterd.render(slow)\n"
            f"except KeyboardInterrupt:\n print(list(rasterd.render({CUBE})))")
        self.addCleanup(child.kill)
        self.assertEqual(child.stdout.readline(), "alive\n")
        child.send_signal(signal.SIGINT)
        self.assertEqual(child.communicate(timeout=20), ("['color.png']\n", ""))

    def test_a_handler_that_raises_nothing_lets_the_render_finish(self):
        child = self.python(
            "signal.signal(signal.SIGINT, lambda *_: print('heard'))\n"
            "threading.Timer(0.05, signal.raise_signal, [signal.SIGINT]).start()\n"
            "print(len(rasterd.render({**slow, 'views': {'turntable': 20}})))")
        self.addCleanup(child.kill)
        self.assertEqual(child.communicate(timeout=PATIENCE), ("heard\n20\n", ""))

    def test_the_program_may_end_while_a_queue_still_holds_results(self):
        # The queue's thread pickles them while Python exits, as the reader starts late.
        self.write("a.py", f"""import multiprocessing.util, time
import rasterd
def read(queue, started):
    started.set()
    time.sleep(0.5)
    print(len({{queue.get().manifest["outputs"][0]["sha256"] for _ in range(20)}}))
if __name__ == "__main__":
    context = multiprocessing.get_context("spawn")
    queue, started = context.Queue(), context.Event()
    context.Process(target=read, args=[queue, started]).start()
    started.wait()
    for scene in {self.scenes[:20]}:
        queue.put(rasterd.render(scene))""".encode())
        self.assertEqual(subprocess.check_output([sys.executable, self.folder / "a.py"],
                                                 timeout=PATIENCE), b"20\n")

    def test_a_pickled_result_holds_each_array_once_and_has_its_hashes(self):
        out = self.renderer.render(turned(0))
        pickled = pickle.dumps(out)
        self.assertLess(len(pickled), 1.1 * sum(array.nbytes for array in out.values()))
        self.assertEqual(pickle.loads(pickled).manifest, out.manifest)

    def test_the_program_may_end_while_a_daemon_thread_renders(self):
        child = self.python(
            "threading.Thread(target=rasterd.render, args=[slow], daemon=True).start()\n"
            "threading.Event().wait(0.3)")
        self.addCleanup(child.kill)
        self.assertEqual((child.communicate(timeout=20), child.returncode), (("", ""), 0))
