"""What `cmake --install` leaves works by itself, under any prefix."""
import configparser
import os
import re
import shlex
import subprocess
import sys
import unittest
from pathlib import Path

from support import CUBE, RASTERD, ProgramTest, isas, pixels

BUILD = Path(RASTERD).parent
WALL = Path(__file__).resolve().parents[1] / "deploy/wall.3ds"


class Installed(ProgramTest):
    def setUp(self):
        super().setUp()
        self.prefix = self.folder / "a prefix"
        self.output_of("cmake", "--install", BUILD, "--prefix", self.prefix)

    def output_of(self, *command):
        path = f"{self.prefix / 'bin'}:{os.environ['PATH']}"
        result = subprocess.run(command, cwd=self.folder, env=os.environ | {"PATH": path},
                                stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        self.assertEqual(result.returncode, 0, result.stdout)
        return result.stdout

    def flags_by_command(self):
        commands = re.findall(r"^  ([a-z]+) ", self.output_of("rasterd", "--help"), re.M)
        self.assertIn("render", commands)
        return {command: re.findall(r"^  (?:-., |    )(--[a-z0-9-]+)",
                                    self.output_of("rasterd", command, "--help"), re.M)
                for command in commands}

    def test_finds_its_other_programs(self):
        self.output_of("rasterd", "render", WALL, "-o", "installed.png")
        self.assertEqual(self.read("installed.png"), self.rasterd("render", WALL, "-o", "-").stdout)
        if (BUILD / "rasterd-gpu").exists():
            self.output_of("rasterd", "render", self.write("cube.json", CUBE), "-o", "out",
                           "--outputs", "gpu.png,diff.png")

    @unittest.skipUnless((BUILD / "python/rasterd").exists(), "the module is not built")
    def test_the_module_lies_where_python_looks(self):
        self.output_of(sys.executable, "-c",
                       "import site, sys; sys.path[:0] = site.getsitepackages([sys.argv[1]]); "
                       "import rasterd; rasterd.render(sys.argv[2])", self.prefix, WALL)

    def test_the_thumbnailer_fills_a_file_of_any_name(self):
        entry = configparser.ConfigParser(interpolation=None)
        entry.read(self.prefix / "share/thumbnailers/rasterd.thumbnailer")
        fields = {"%i": self.write("it's $a wall.3ds", WALL.read_bytes()),
                  "%o": self.write(".thumbnail.X1", b""), "%s": "48"}
        self.output_of(*(fields.get(word, word)
                         for word in shlex.split(entry["Thumbnailer Entry"]["Exec"])))
        self.assertEqual(pixels(self.read(".thumbnail.X1")).shape, (48, 48, 4))

    def test_the_man_page_has_each_flag_under_its_command(self):
        page = (self.prefix / "share/man/man1/rasterd.1").read_text().replace("\\-", "-")
        sections = {section.split()[0]: section for section in page.split(".SS rasterd ")[1:]}
        common = page.split(".SH COMMANDS")[0]
        for command, flags in self.flags_by_command().items():
            for flag in flags:
                self.assertIn(f"\\fB{flag}\\fR", sections[command] + common)

    def test_the_man_page_has_the_scene_keys(self):
        page = (self.prefix / "share/man/man1/rasterd.1").read_text()
        for key in ("size", "camera.azimuth", "objects.0.material.color", "pipeline.cull"):
            self.assertRegex(page, rf"\\fB{key}\\fR\n[A-Z]")

    def complete(self, typed):
        """What bash offers in place of the text after the last space or =."""
        words = re.findall(r"=|[^ =]+|(?<= )$", "rasterd " + typed)
        return self.output_of(
            "bash", "-c", 'source "$0"; compopt() { :; }; COMP_LINE=$1 COMP_POINT=${#1}; '
            'COMP_WORDS=("${@:3}") COMP_CWORD=$(($# - 3)); '
            '_rasterd rasterd "$2"; echo "${COMPREPLY[@]}"',
            self.prefix / "share/bash-completion/completions/rasterd", "rasterd " + typed,
            re.split("[ =]", typed)[-1], *words).split()

    def test_bash_completes_commands_and_their_flags(self):
        self.assertEqual(self.complete("ren"), ["render"])
        for command, flags in self.flags_by_command().items():
            self.assertEqual(self.complete(command + " --"), flags)

    def test_bash_completes_values(self):
        for typed, offered in {
                "serve --log-level ": ["info", "warning", "error"],
                "serve --log-format=j": ["json"],
                "serve --port ": [],
                "render a.obj --outputs color.png,depth.n": ["color.png,depth.npy"],
                "render a.obj --set camera.azi": ["camera.azimuth="],
                "render a.obj --set pipeline.cul": ["pipeline.cull="],
                "render a.obj --set shadow=": ["false", "true"],
                "render a.obj --set=objects.0.shape=t": ["torus"]}.items():
            self.assertEqual(self.complete(typed), offered, typed)
        self.assertLessEqual(set(isas()), set(self.complete("render --isa ")))

    def test_the_library_example_draws_what_the_command_does(self):
        self.output_of("cmake", "-G", "Ninja", "-S", self.prefix / "share/rasterd/example",
                       "-B", "example", f"-DCMAKE_PREFIX_PATH={self.prefix}")
        self.output_of("cmake", "--build", "example")
        self.output_of(self.folder / "example/example", WALL, "example.png")
        self.rasterd("render", WALL, "-o", "wall.png")
        self.rasterd("compare", "example.png", "wall.png")
