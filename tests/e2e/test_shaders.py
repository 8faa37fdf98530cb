"""The GPU worker's shaders, before Khronos's reference compiler. Mesa's forgives more than some."""
import subprocess
from pathlib import Path

from support import ProgramTest

SHADERS = Path(__file__).parents[2] / "server/gpu/worker"
DESKTOP = "#version 450 core\n"
# GLSL ES has no implicit conversions, so it refuses calls such as clamp(float, int, int), which
# NVIDIA's compiler finds ambiguous. The macros stand in for what ES lacks.
WITHOUT_CONVERSIONS = """#version 320 es
precision highp float;
precision highp usampler2DMS;
#define double float
#define dvec2 vec2
#define dvec3 vec3
#define dmat3x2 mat3x2
#define textureQueryLod(sampler, uv) (uv)
"""


class Shaders(ProgramTest):
    def link_all(self, start):
        """Puts each program together as gl.cc does."""
        used = {SHADERS / "sample.glsl"}
        for fragment in SHADERS.glob("*.frag"):
            own = fragment.with_suffix(".vert")
            vertex = own if own.exists() else SHADERS / "whole_target.vert"
            used |= {vertex, fragment}
            with self.subTest(fragment.name):
                self.write(vertex.name, f"{start}#line 1\n{vertex.read_text()}".encode())
                self.write(fragment.name, (f"{start}{(SHADERS / 'sample.glsl').read_text()}"
                                           f"#line 1\n{fragment.read_text()}").encode())
                done = subprocess.run(
                    ["glslangValidator", "-l", "-DMASKS=true", vertex.name, fragment.name],
                    cwd=self.folder, capture_output=True, text=True)
                self.assertEqual(done.returncode, 0, done.stdout)
        self.assertEqual(used, {path for path in SHADERS.iterdir()
                                if path.suffix in (".glsl", ".vert", ".frag")})

    def test_each_program_compiles_and_links(self):
        self.link_all(DESKTOP)

    def test_none_converts_an_integer_implicitly(self):
        self.link_all(WITHOUT_CONVERSIONS)
