from typing import Callable, Iterable, Optional, Union

from ._result import Path, Scene

version: str


class Array:
    """An image's memory, for numpy.asarray."""

    def header(self) -> bytes:
        """What its .npy file has before the values."""


class Searches:
    """Those for a model's side files, with what they found."""


class Rendered:
    def outputs(self) -> list[tuple[str, Union[Array, bytes]]]: ...
    def warnings(self) -> list[tuple[str, str]]: ...
    def manifest(self) -> str: ...


class Session:
    def __init__(self, threads: int, cache_size: int, asset_roots: Iterable[Path]) -> None: ...
    def render(self, scene: Scene) -> Rendered: ...
    def inspect(self, scene: Scene) -> tuple[str, list[tuple[str, str]]]: ...

    def files_of_model(self, name: str) -> tuple[list[str], list[str], str, Searches]:
        """The files that were read, the model's first; those missed; and a zip's member."""

    def find_the_same(self, searches: Searches) -> bool: ...


def scene_text(scene: Scene, rename: Callable[[str, bool], Optional[str]]) -> bytes: ...
def available_cpus() -> int: ...
def set_own_file(path: str) -> None: ...
