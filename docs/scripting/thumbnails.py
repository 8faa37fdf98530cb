#!/usr/bin/env python3
"""Renders the models named on the command line as one batch: a.stl becomes a.stl.png."""
import io
import json
import os
import sys
import time
import urllib.error
import urllib.request
import uuid
import zipfile
from pathlib import Path

URL = os.environ.get("URL", "http://localhost:8080")
TOKEN = os.environ.get("TOKEN", "")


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


def main(models: list[str]) -> int:
    assets = [json.loads(call("/v1/assets", Path(model).read_bytes()))["id"] for model in models]
    order = json.dumps({"scene": {"size": 256}, "models": assets}).encode()
    batch = "/v1/batches/" + json.loads(call("/v1/batches", order))["id"]
    while (progress := json.loads(call(batch + "?wait=10")))["status"] in ("queued", "running"):
        print(progress["counts"], file=sys.stderr)

    archive = zipfile.ZipFile(io.BytesIO(call(batch + "/outputs.zip")))
    for name in archive.namelist():
        index, output = name.split("/")
        if output == "error.json":
            print(models[int(index)], json.loads(archive.read(name))["detail"], file=sys.stderr)
        else:
            Path(models[int(index)] + ".png").write_bytes(archive.read(name))
    return 1 if progress["counts"]["failed"] else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
