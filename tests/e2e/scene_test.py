"""Renders scenes that are given as dictionaries."""
from support import ProgramTest, pixels


class SceneTest(ProgramTest):
    def render(self, scene):
        """The manifest. The outputs are in the folder "out"."""
        self.write("scene.json", {"outputs": ["color.png", "depth.npy"]} | scene)
        return self.json("render", "scene.json", "-o", "out")

    def picture(self, scene):
        self.render(scene)
        return pixels(self.read("out/color.png")).astype(int)
