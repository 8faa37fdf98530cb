"""Outputs as Python's own values."""
import functools
import io
import json
import os
from typing import Any, Callable, Iterable, Mapping, Optional, Union

import numpy as np

from . import _native

Path = Union[str, "os.PathLike[str]"]
Scene = Union[Mapping[str, Any], Path]
Contents = Union[_native.Array, bytes, memoryview]


@functools.lru_cache(maxsize=64)
def _layout_of(header: bytes) -> tuple[tuple[int, ...], Any]:
    read: Callable[[io.BytesIO], Any] = np.lib.format.read_array_header_1_0
    shape, _, dtype = read(io.BytesIO(header))
    return shape, dtype


def _array_in(file: memoryview) -> Any:
    start = 10 + int.from_bytes(file[8:10], "little")
    shape, dtype = _layout_of(bytes(file[8:start]))
    return np.require(np.frombuffer(file[start:], dtype).reshape(shape), requirements=["A", "W"])


def _value_of(name: str, contents: Contents) -> Any:
    if isinstance(contents, _native.Array):
        return np.asarray(contents)
    if name.endswith(".npy"):
        return _array_in(memoryview(contents))
    return json.loads(bytes(contents)) if name.endswith(".json") else bytes(contents)


class Result(dict[str, Any]):
    """A render's outputs by name, or by VIEW/NAME if the scene has views.

    A .npy output is an array, a .json one is a dictionary, and any other is bytes.
    """

    __module__ = "rasterd"
    _manifest: Optional[dict[str, Any]] = None
    _make_manifest: Callable[[], dict[str, Any]]

    @property
    def manifest(self) -> dict[str, Any]:
        """What the command writes as manifest.json: cameras, counts, warnings and hashes.

        The outputs are hashed when this is first read, so read it before you change an array.
        """
        if self._manifest is None:
            self._manifest = self._make_manifest()
        return self._manifest

    def __getstate__(self) -> dict[str, Any]:
        return {"_manifest": self.manifest}


def result_of(outputs: Iterable[tuple[str, Contents]],
              make_manifest: Callable[[], dict[str, Any]]) -> Result:
    result = Result()
    for name, contents in outputs:
        result[name] = _value_of(name, contents)
    result._make_manifest = make_manifest
    return result
