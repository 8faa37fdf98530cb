"""Rendering on a service."""
import functools
import json
from typing import Any, Optional

from . import _native
from ._connections import ZIP, Answer, Connections
from ._errors import Error, warn
from ._renderer import Roots, list_roots
from ._result import Result, Scene, result_of
from ._uploads import Uploads


def _as_seen_here(error: Error) -> Error:
    """Any file that exists here was uploaded, so the service's advice to send it would mislead."""
    subject, found, _ = str(error).rpartition(" was not found.")
    if error.code != "file_not_found" or not found:
        return error
    return Error(f"{subject} was not found on the service, and is missing here too. "
                 "Check the path.", error.code, error.pointer)


class Client:
    """Draws scenes on a rasterd service, as a Renderer does in this process.

    Each file that a scene names is uploaded once, a model with its side files, and again when it
    has changed. A name that is no file here is left for the service to find.

    `timeout` is how many seconds the service may stay silent. While it says that it is busy, a
    request is sent again for up to `patience` seconds. `asset_roots` are further trees here in
    which a model's side files are sought.

    Several threads may share one. It can be pickled, and used after a fork.
    """

    __module__ = "rasterd"

    def __init__(self, url: str, token: Optional[str] = None, *, timeout: Optional[float] = 600,
                 patience: float = 300, asset_roots: Roots = ()) -> None:
        roots = list_roots(asset_roots)
        self._again = functools.partial(type(self), url, token, timeout=timeout, patience=patience,
                                        asset_roots=roots)
        self._connections = Connections(url, token, timeout, patience)
        self._uploads = Uploads(self._connections, roots)

    def __reduce__(self) -> tuple[Any, ...]:
        return self._again, ()

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Closes the idle connections. A later call opens new ones."""
        self._connections.close()

    def render(self, scene: Scene) -> Result:
        """Takes and gives the same as Renderer.render."""
        answer = self._post(scene)
        if answer.status != 200 and answer.error().code == "asset_not_found":
            self._uploads.forget()
            answer = self._post(scene)
        if "manifest.json" not in answer.files:
            raise _as_seen_here(answer.error())
        files = answer.files
        manifest = files.pop("manifest.json").tobytes()
        if answer.headers["Rasterd-Warnings"] != "[]":
            warn((each["code"], each["message"]) for each in json.loads(manifest)["warnings"])
        return result_of(files.items(), lambda: manifest)

    def _post(self, scene: Scene) -> Answer:
        text = _native.scene_text(scene, self._uploads.name_of)
        return self._connections.request("POST", "/v1/render", text, ZIP)
