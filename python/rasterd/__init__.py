"""Renders 3D models and scenes on the CPU, to arrays and pictures.

    import rasterd

    out = rasterd.render({"objects": [{"model": "mug.glb"}], "outputs": ["color.npy", "depth.npy"]})
    color, depth = out["color.npy"], out["depth.npy"]

A scene is the dictionary that the command and the service take as JSON.
"""
from . import _native
from ._client import Client
from ._errors import Error, RenderWarning
from ._renderer import Renderer, inspect, render
from ._result import Result, Scene

__all__ = ["Client", "Error", "RenderWarning", "Renderer", "Result", "Scene", "inspect", "render"]
__version__: str = _native.version

_native.set_own_file(_native.__file__)
