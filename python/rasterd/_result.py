"""Outputs as Python's own values."""
import functools
import hashlib
import io
import json
import os
from typing import Any, Callable, Iterable, Mapping, Union

import numpy as np

from . import _native

Path = Union[str, "os.PathLike[str]"]
Scene = Union[Mapping[str, Any], Path]
Contents = Union[_native.Array, bytes, memoryview]
# A file: its bytes and None, or its header and the array that follows.
Parts = tuple[bytes, Any]


@functools.lru_cache(maxsize=64)
def _layout_of(header: bytes) -> tuple[tuple[int, ...], Any]:
    read: Callable[[io.BytesIO], Any] = np.lib.format.read_array_header_1_0
    shape, _, dtype = read(io.BytesIO(header))
    return shape, dtype


def _parts_of(name: str, contents: Contents) -> Parts:
    if isinstance(contents, _native.Array):
        return contents.header(), np.asarray(contents)
    if not name.endswith(".npy"):
        return bytes(contents), None
    start = 10 + int.from_bytes(contents[8:10], "little")
    header = bytes(contents[:start])
    shape, dtype = _layout_of(header[8:])
    values = np.frombuffer(contents[start:], dtype).reshape(shape)
    return header, np.require(values, requirements=["A", "W"])


class Result(dict[str, Any]):
    """A render's outputs by name, or by VIEW/NAME if the scene has views.

    A .npy output is an array, a .json one is a dictionary, and any other is bytes.
    """

    __module__ = "rasterd"
    _files: dict[str, Parts]
    _unhashed: Callable[[], Union[str, bytes]]  # the manifest's text

    @functools.cached_property
    def manifest(self) -> dict[str, Any]:
        """What the command writes as manifest.json: cameras, counts, warnings and hashes.

        The outputs are hashed when this is first read, so read it before you change an array.
        """
        manifest: dict[str, Any] = json.loads(self._unhashed())
        for output in manifest["outputs"]:
            start, array = self._files[output["name"]]
            values = b"" if array is None else np.ascontiguousarray(array).data.cast("B")
            digest = hashlib.sha256(start)
            digest.update(values)
            output.update(bytes=len(start) + len(values), sha256=digest.hexdigest())
        return manifest

    def __getstate__(self) -> dict[str, Any]:
        text = self._unhashed()
        return {**vars(self), "_unhashed": functools.partial(type(text), text)}


def result_of(outputs: Iterable[tuple[str, Contents]],
              manifest_text: Callable[[], Union[str, bytes]]) -> Result:
    result = Result()
    result._files = {name: _parts_of(name, contents) for name, contents in outputs}
    result._unhashed = manifest_text
    for name, (start, array) in result._files.items():
        if array is not None:
            result[name] = array
        else:
            result[name] = json.loads(start) if name.endswith(".json") else start
    return result
