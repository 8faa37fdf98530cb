#!/usr/bin/env python3
"""Renders the models named on the command line as one batch: a.stl becomes a.stl.png."""
import codecs
import functools
import html
import io
import json
import os
import re
import sys
import time
import unicodedata
import urllib.error
import urllib.parse
import urllib.request
import uuid
import zipfile
from pathlib import Path

URL = os.environ.get("URL", "http://localhost:8080")
TOKEN = os.environ.get("TOKEN", "")
IMAGE = r"png|jpe?g|webp|tga|bmp|gif|tiff?|ps[db]|dds|ktx2|exr"
SIDE_FILE = re.compile(rf"(?i)\.(mtl|bin|{IMAGE})".encode())
TEXTURE_FOLDER = re.compile(r"(?i)tex|.*textur.*|maps?|bitmaps|mat(erial)?s?|sourceimages|.*\.fbm")


def call(path: str, body: bytes | None = None) -> bytes:
    # Every try has the same key, so a repeat cannot make a second batch.
    headers = {"Authorization": f"Bearer {TOKEN}", "Idempotency-Key": str(uuid.uuid4())}
    request = urllib.request.Request(URL + path, body, headers)
    while True:
        try:
            with urllib.request.urlopen(request) as answer:
                return bytes(answer.read())
        except urllib.error.HTTPError as error:
            if "Retry-After" not in error.headers:
                sys.exit(json.load(error)["detail"])
            time.sleep(int(error.headers["Retry-After"]))


def is_home(folder: Path) -> bool:
    usual = ("Desktop", "Documents", "Downloads", "Pictures")
    return folder == Path.home().resolve() or sum((folder / each).is_dir() for each in usual) > 1


def files_in(folder: Path) -> list[Path]:
    """Those in its tree that are not hidden, nor in a home folder's personal folders."""
    files = []
    for path in folder.glob("[!.]*"):
        if path.is_file():
            files.append(path)
        elif not path.is_symlink() and (TEXTURE_FOLDER.fullmatch(path.name) or not is_home(folder)):
            files += files_in(path)
    return files


def key_of(name: str) -> str:
    """The same in any letter case and Unicode form, and for all images with one stem."""
    return re.sub(rf"\.({IMAGE})$", ".image", unicodedata.normalize("NFC", name).lower())


@functools.cache
def files_near(folder: Path) -> dict[str, list[Path]]:
    """Those in the folder's tree and in texture folders beside it, by their keys."""
    of_kmz = ("files", "images") if folder.name == "models" and not is_home(folder.parent) else ()
    beside = [tree for tree in folder.parent.glob("*")
              if TEXTURE_FOLDER.fullmatch(tree.name) or tree.name in of_kmz]
    paths = {path for tree in (folder, *beside) for path in files_in(tree)}
    files: dict[str, list[Path]] = {}
    for path in paths:
        if path.resolve() in paths:  # so that no link leads out
            files.setdefault(key_of(path.name), []).append(path)
    return files


def named_by(content: bytes, folder: Path) -> set[Path]:
    """Every format spells out its side files' names: as they are, or escaped for JSON or a URL."""
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        content = content.decode("utf-16", "replace").encode()
    found = set()
    for match in SIDE_FILE.finditer(content):
        text = os.fsdecode(content[max(match.start() - 1600, 0):match.end()])
        plain = re.sub(r"(\\u[0-9a-fA-F]{4})+", lambda code: str(json.loads(f'"{code[0]}"')), text)
        for key in map(key_of, {text, plain, urllib.parse.unquote(plain), html.unescape(text)}):
            for length in range(1, 260):
                found.update(files_near(folder).get(key[-length:], []))
    return found


def packed(model: Path) -> bytes:
    """The model, in a zip with its side files if it has any."""
    content = model.read_bytes()
    if zipfile.is_zipfile(model):
        return content
    folder = model.parent.resolve()
    side_files = named_by(content, folder)
    if model.suffix.lower() == ".obj":
        side_files |= named_by(os.fsencode(model.stem + ".mtl"), folder)
    for library in [path for path in side_files if path.suffix.lower() == ".mtl"]:
        side_files |= named_by(library.read_bytes(), folder)
    if not side_files:
        return content
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for path in sorted(side_files | {folder / model.name}):
            # With no date, the same files are the same asset each time.
            entry = zipfile.ZipInfo(path.relative_to(folder.parent).as_posix())
            archive.writestr(entry, path.read_bytes())
    return stream.getvalue()


def main(models: list[str]) -> int:
    assets = [json.loads(call("/v1/assets", packed(Path(model))))["id"] for model in models]
    order = json.dumps({"scene": {"size": 256}, "models": assets}).encode()
    batch = "/v1/batches/" + json.loads(call("/v1/batches", order))["id"]
    while (progress := json.loads(call(batch + "?wait=10")))["status"] in ("queued", "running"):
        print(progress["counts"], file=sys.stderr)

    archive = zipfile.ZipFile(io.BytesIO(call(batch + "/outputs.zip")))
    names = set(archive.namelist())
    failures = 0
    for index, model in enumerate(models):
        if f"{index}/color.png" in names:
            Path(model + ".png").write_bytes(archive.read(f"{index}/color.png"))
            for warning in json.loads(archive.read(f"{index}/manifest.json"))["warnings"]:
                print(f"{model}: warning: {warning['message']}", file=sys.stderr)
            continue
        failures += 1
        error = f"{index}/error.json"
        reason = json.loads(archive.read(error))["detail"] if error in names else "Cancelled."
        print(f"{model}: {reason}", file=sys.stderr)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
