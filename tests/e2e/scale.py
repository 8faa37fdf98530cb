"""Peak memory on large inputs."""
import numpy as np

from support import CUBE, TRIANGLE_OBJ, ProgramTest, png, quad_obj, write_terrain_stl
from test_animation import TURNING


class LargeFrame(ProgramTest):
    def test_4096_pixels_square_take_under_250_mb(self):
        write_terrain_stl(self.folder / "a.stl", 320)
        self.assertLess(self.peak_megabytes("render", "a.stl", "--size", 4096, "--threads", 2), 250)

    def test_24_megapixels_through_a_lens_take_under_700_mb(self):
        camera = {"type": "opencv", "K": [[4000, 0, 3000], [0, 4000, 2000], [0, 0, 1]],
                  "t": [0, 0, 1.5], "distortion": [-0.3, 0.1, 0, 0]}
        self.write("a.json", {"size": [6000, 4000], "camera": camera,
                              "objects": [{"shape": "sphere"}],
                              "outputs": ["color.png", "object_id.png"]})
        self.assertLess(self.peak_megabytes("render", "a.json", "-o", "out", "--threads", 2), 700)

    def test_an_animation_holds_only_compressed_frames(self):
        self.write("a.json", TURNING | {"size": 512, "pipeline": {"shading": "unlit"}})
        few, many = (self.peak_megabytes("render", "a.json", "-o", "a.png", "--threads", 1,
                                         "--set", f"views.turntable={n}") for n in (10, 210))
        self.assertLess(many - few, 30)  # the pixels of 200 frames take 210

    def test_views_do_not_hold_each_others_photos(self):
        views = [{"background": {"image": self.write(f"{i}.png", png(np.full(
            (1000, 1000, 3), i, np.uint8))).name}} for i in range(100)]
        self.write("a.json", {**CUBE, "views": views})
        self.assertLess(self.peak_megabytes("render", "a.json", "-o", "out", "--threads", 2), 150)


class LargeModel(ProgramTest):
    def test_a_500_mb_stl_takes_under_twice_its_size(self):
        write_terrain_stl(self.folder / "a.stl", 2237)
        self.assertLess(self.peak_megabytes("render", "a.stl", "--threads", 2), 1000)


class LargeLibrary(ProgramTest):
    def test_ten_times_the_models_take_little_more_memory(self):
        peaks = []
        for count in (1000, 10000):
            for number in range(count):
                # Every other one makes a search for its missing materials.
                self.write(f"{count}/{number // 100}/{number}.obj",
                           quad_obj() if number % 2 else TRIANGLE_OBJ)
            peaks.append(self.peak_megabytes("thumbs", count, "-o", f"out{count}", "--size", 128))
        self.assertLess(peaks[1], peaks[0] + 30)


class ManyChanges(ProgramTest):
    def test_check_keeps_little_for_each_scene_that_changed(self):
        for shape in ("cube", "plane"):
            for i in range(700):
                self.write(f"s/{i}.json", {"size": 16, "objects": [{"shape": shape}]})
            peak = self.peak_megabytes("check", "s", "--update", "--report", "r", "--threads", 1)
        self.assertLess(peak, 60)
