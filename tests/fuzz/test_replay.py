"""Runs the seeds and the saved cases through the fuzz targets, without libFuzzer."""
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

from seeds import SEEDS, write_seeds


def outcomes(folder):
    """How each file fares in the target that the folder is named for."""
    files = sorted(folder.iterdir())
    lines = subprocess.check_output(
        [os.environ["RASTERD_FUZZ"], f"--target={folder.name}", *files], timeout=600).splitlines()
    return {file.name: line.decode(errors="replace")
            for file, line in zip(files, lines, strict=True)}


class Replay(unittest.TestCase):
    def test_every_target_has_seeds(self):
        listing = subprocess.run([os.environ["RASTERD_FUZZ"]], capture_output=True, text=True)
        self.assertEqual(listing.stderr.split(), [f"--target={name}" for name in sorted(SEEDS)])

    def test_every_seed_is_sound(self):
        seeds = Path(self.enterContext(tempfile.TemporaryDirectory()))
        write_seeds(seeds)
        for folder in seeds.iterdir():
            for name, outcome in outcomes(folder).items():
                with self.subTest(f"{folder.name}/{name}"):
                    self.assertEqual(outcome, "ok")

    def test_each_saved_case_ends_as_its_name_says(self):
        for folder in (Path(__file__).parent / "cases").iterdir():
            for name, outcome in outcomes(folder).items():
                with self.subTest(f"{folder.name}/{name}"):
                    self.assertEqual(outcome.split(":")[0], name.split(".")[-1], outcome)
