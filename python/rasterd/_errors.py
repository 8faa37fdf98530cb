"""What a render raises and warns of."""
import warnings
from typing import Iterable


def _in_our_terms(message: str) -> str:
    """The renderer names the command's flag. A service's own flag is worded otherwise."""
    return message.replace("holds it with --asset-root", "holds it in a Renderer's or Client's "
                           "asset_roots")


class Error(Exception):
    """A scene or a file that cannot be drawn, or a service that cannot be used.

    `code` is a stable name, such as "file_not_found". `pointer` is the JSON Pointer of the place
    in the scene, or empty.
    """

    __module__ = "rasterd"

    def __init__(self, detail: str, code: str = "error", pointer: str = "") -> None:
        super().__init__(_in_our_terms(detail))
        self.code = code
        self.pointer = pointer


class RenderWarning(UserWarning):
    """Something was skipped or replaced. `code` is a stable name, such as "missing_texture"."""

    __module__ = "rasterd"

    def __init__(self, message: str, code: str = "warning") -> None:
        super().__init__(_in_our_terms(message))
        self.code = code


def warn(found: Iterable[tuple[str, str]]) -> None:
    """Issues each code and message, from the line that called our caller."""
    for code, message in found:
        warnings.warn(RenderWarning(message, code), stacklevel=3)
