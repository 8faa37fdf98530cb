"""Local files as a service's assets."""
import hashlib
import os
import shutil
import tempfile
import threading
import zipfile
from typing import IO, NamedTuple, Optional

from . import _native
from ._connections import Connections
from ._errors import Error

Version = Optional[tuple[int, ...]]


def _version_of(path: str) -> Version:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _zip_into(archive: IO[bytes], paths: list[str]) -> str:
    """Returns the first file's name in it. The same files give the same bytes."""
    paths = list(dict.fromkeys(os.path.abspath(path) for path in paths))
    folder = os.path.commonpath([os.path.dirname(path) for path in paths])
    names = {path: os.fsencode(os.path.relpath(path, folder)).decode(errors="replace")
             for path in paths}
    with zipfile.ZipFile(archive, "w") as writer:
        for path in sorted(paths):
            entry = zipfile.ZipInfo(names[path])
            entry.file_size = os.path.getsize(path)
            with open(path, "rb") as file, writer.open(entry, "w") as member:
                shutil.copyfileobj(file, member)
    return names[paths[0]]


class _Upload(NamedTuple):
    name: str  # by which a scene calls it
    versions: dict[str, Version]  # of the files that it was made from, and of those missed
    searches: Optional[_native.Searches]


class Uploads:
    """Sends each file once, and again when it has changed. Thread-safe."""

    def __init__(self, connections: Connections, asset_roots: list[str]) -> None:
        self._connections = connections
        self._session = _native.Session(1, 0, asset_roots)
        self._sent: dict[tuple[str, bool], _Upload] = {}
        self._locks: dict[int, threading.Lock] = {}

    def forget(self) -> None:
        self._sent.clear()

    def name_of(self, path: str, is_model: bool) -> Optional[str]:
        """None for a name that is no file here, which is left for the service to find."""
        key = (path if path.startswith("/") else os.path.join(os.getcwd(), path), is_model)
        known = self._known(key)
        if known or not (os.path.isfile(path) or os.path.isfile(path.rpartition("#")[0])):
            return known
        # A lock that was held at a fork stays held in the child.
        with self._locks.setdefault(os.getpid(), threading.Lock()):
            known = self._known(key)
            if known:
                return known
            try:
                upload = self._sent[key] = self._send(*key)
            except OSError as fault:
                raise Error(f"Cannot read {fault.filename or path}: {fault.strerror}.",
                            "bad_path") from fault
            return upload.name

    def _known(self, key: tuple[str, bool]) -> Optional[str]:
        upload = self._sent.get(key)
        if not upload or any(_version_of(path) != was for path, was in upload.versions.items()):
            return None
        if upload.searches and not self._session.find_the_same(upload.searches):
            return None
        return upload.name

    def _send(self, path: str, is_model: bool) -> _Upload:
        found, missing, member, searches = (self._session.files_of_model(path) if is_model
                                            else ([path], [], "", None))
        versions = {each: _version_of(each) for each in found + missing}
        if len(found) == 1:
            with open(found[0], "rb") as file:
                asset = self._store(file)
        else:
            with tempfile.TemporaryFile() as archive:
                member = _zip_into(archive, found)
                asset = self._store(archive)
        return _Upload(f"{asset}#{member}" if member else asset, versions, searches)

    def _store(self, file: IO[bytes]) -> str:
        file.seek(0)
        digest = hashlib.sha256()
        while piece := file.read(1 << 20):
            digest.update(piece)
        asset = f"sha256:{digest.hexdigest()}"
        if self._connections.request("HEAD", f"/v1/assets/{asset}").status != 200:
            answer = self._connections.request("POST", "/v1/assets", file)
            if answer.status != 201:
                raise answer.error()
        return asset
