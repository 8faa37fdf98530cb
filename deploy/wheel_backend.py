"""Builds the Python module for pip, by PEP 517. Debian 12 has no backend for CMake, and with this
one an installation needs nothing but the distribution's packages."""
import base64
import hashlib
import importlib.util
import re
import subprocess
import sys
import sysconfig
import tempfile
import zipfile
from pathlib import Path
from typing import Any

# Kept, so that installing again compiles only what has changed.
BUILD = "build-pip"
VERSION = re.findall(r"project\(rasterd VERSION ([0-9.]+)", Path("CMakeLists.txt").read_text())[0]
NAME = f"rasterd-{VERSION}"
PYTHON = "cp%d%d" % sys.version_info[:2]
TAG = f"{PYTHON}-{PYTHON}{sys.abiflags}-{sysconfig.get_platform().replace('-', '_')}"
METADATA = f"""Metadata-Version: 2.1
Name: rasterd
Version: {VERSION}
Summary: Renders 3D models and JSON scenes on the CPU, to arrays and pictures
Requires-Python: >=3.9
Requires-Dist: numpy
"""
WHEEL = f"Wheel-Version: 1.0\nGenerator: rasterd\nRoot-Is-Purelib: false\nTag: {TAG}\n"


def get_requires_for_build_wheel(config_settings: Any = None) -> list[str]:
    # The distribution's pybind11 may be older than a Python that came from elsewhere.
    is_newer = sys.version_info >= (3, 12) and sys.base_prefix != "/usr"
    return ["pybind11>=2.13"] if is_newer else []


def install_into(folder: Path, options: list[str]) -> None:
    if pybind11 := importlib.util.find_spec("pybind11"):
        options.append(f"-DCMAKE_PREFIX_PATH={Path(str(pybind11.origin)).parent}")
    for words in (["--fresh", "-G", "Ninja", "-B", BUILD, "-DRASTERD_WHEEL=ON",
                   f"-DPython_EXECUTABLE={sys.executable}", *options],
                  ["--build", BUILD, "--target", "rasterd_python"],
                  ["--install", BUILD, "--component", "python", "--strip",
                   "--prefix", str(folder)]):
        subprocess.run(["cmake", *words], check=True)


def record_of(name: str, content: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip("=")
    return f"{name},sha256={digest},{len(content)}\n"


def build_wheel(wheel_directory: str, config_settings: Any = None,
                metadata_directory: Any = None) -> str:
    """pip's `--config-settings NAME=VALUE` sets a variable of CMake."""
    path = Path(wheel_directory, f"{NAME}-{TAG}.whl")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        install_into(folder, [f"-D{key}={value}" for key, value in (config_settings or {}).items()])
        about = folder / f"{NAME}.dist-info"
        about.mkdir()
        (about / "METADATA").write_text(METADATA)
        (about / "WHEEL").write_text(WHEEL)
        files = {str(file.relative_to(folder)): file
                 for file in sorted(folder.rglob("*")) if file.is_file()}
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as wheel:
            for name, file in files.items():
                wheel.write(file, name)
            records = "".join(record_of(name, file.read_bytes()) for name, file in files.items())
            wheel.writestr(f"{about.name}/RECORD", f"{records}{about.name}/RECORD,,\n")
    return path.name


def build_sdist(sdist_directory: str, config_settings: Any = None) -> str:
    path = Path(sdist_directory, f"{NAME}.tar.gz")
    subprocess.run(["git", "archive", f"--prefix={NAME}/", f"--output={path}", "HEAD"], check=True)
    return path.name
