#!/usr/bin/env python3
"""Renders the models named on the command line as one batch: a.stl becomes a.stl.png."""
import functools
import html
import io
import json
import os
import re
import sys
import time
import urllib.error
import urllib.parse
import urllib.request
import uuid
import zipfile
from pathlib import Path

URL = os.environ.get("URL", "http://localhost:8080")
TOKEN = os.environ.get("TOKEN", "")
SIDE_FILE = re.compile(rb"\.(mtl|bin|png|jpe?g|webp|tga|bmp|gif|tiff?|psd|dds|ktx2)", re.IGNORECASE)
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


@functools.cache
def files_near(folder: Path) -> dict[str, list[Path]]:
    """Those in the folder's tree and in texture folders beside it, by their names in lower case."""
    beside = [tree for tree in folder.parent.glob("*") if TEXTURE_FOLDER.fullmatch(tree.name)]
    files: dict[str, list[Path]] = {}
    for tree in {folder, *beside}:
        # A model that lies in the home folder does not open all of it.
        for path in tree.glob("*" if tree == Path.home().resolve() else "**/*"):
            if path.is_file() and path.resolve().is_relative_to(tree):
                files.setdefault(path.name.lower(), []).append(path)
    return files


def named_by(content: bytes, folder: Path) -> set[Path]:
    """Every format spells out its side files' names: as they are, or escaped for JSON or a URL."""
    found = set()
    for match in SIDE_FILE.finditer(content):
        text = os.fsdecode(content[max(match.start() - 1600, 0):match.end()])
        plain = re.sub(r"(\\u[0-9a-fA-F]{4})+", lambda code: str(json.loads(f'"{code[0]}"')), text)
        for spelling in {text, plain, urllib.parse.unquote(plain), html.unescape(text)}:
            for length in range(1, 256):
                found.update(files_near(folder).get(spelling[-length:].lower(), []))
    return found


def packed(model: Path) -> bytes:
    """The model, in a zip with its side files if it has any."""
    content = model.read_bytes()
    if zipfile.is_zipfile(model):
        return content
    folder = model.parent.resolve()
    side_files = named_by(content, folder)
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
