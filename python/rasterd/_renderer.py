"""Rendering in this process."""
import functools
import json
import os
from typing import Any, Iterable, Optional, Union

from . import _native
from ._errors import warn
from ._result import Path, Result, Scene, result_of

Roots = Union[Path, Iterable[Path]]


def list_roots(roots: Roots) -> list[str]:
    folders = [roots] if isinstance(roots, (str, os.PathLike)) else roots
    return [os.path.abspath(folder) for folder in folders]


class Renderer:
    """Draws scenes, and keeps their models, textures and environments between calls.

    `threads` is how many one call may use; by default, one for each CPU. `cache_size` is in MiB.
    `asset_roots` are further trees in which a model's side files are sought.

    Several threads may share one. It can be pickled, and used after a fork.
    """

    __module__ = "rasterd"

    def __init__(self, threads: Optional[int] = None, *, cache_size: int = 1024,
                 asset_roots: Roots = ()) -> None:
        if threads is not None and not 1 <= threads <= 1024:
            raise ValueError(f"threads must be from 1 to 1024, not {threads}.")
        if cache_size < 0:
            raise ValueError(f"cache_size must be at least 0, not {cache_size}.")
        roots = list_roots(asset_roots)
        self._again = functools.partial(type(self), threads, cache_size=cache_size,
                                        asset_roots=roots)
        cpus = _native.available_cpus()
        self._session = _native.Session(min(threads or cpus, cpus), cache_size << 20, roots)

    def __reduce__(self) -> tuple[Any, ...]:
        return self._again, ()

    def render(self, scene: Scene) -> Result:
        """Draws a scene: a dictionary, or the path of a scene or of a model.

        A dictionary takes arrays wherever it takes lists, and paths for files. Bad input raises
        Error, and each warning is issued as a RenderWarning.
        """
        made = self._session.render(scene)
        warn(made.warnings())
        return result_of(made.outputs(), made.manifest)

    def inspect(self, path: Scene) -> dict[str, Any]:
        """Tells what a model holds, as `rasterd inspect --json` does. Of a scene, its first."""
        text, warnings = self._session.inspect(path)
        warn(warnings)
        facts: dict[str, Any] = json.loads(text)
        return facts


_shared = Renderer()
render = _shared.render
inspect = _shared.inspect
