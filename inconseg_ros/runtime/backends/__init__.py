"""Chooses a back end."""

from inconseg_ros.runtime.backends.base import Backend
from inconseg_ros.runtime.model import SEGMENTER, Model


def open_backend(model: Model, name: str, precision: str) -> tuple[Backend, list[str]]:
    """A back end that is ready to serve, and what the user should be warned of."""
    from inconseg_ros.runtime.backends.openvino import OpenVinoBackend

    backend = OpenVinoBackend(model, precision)
    backend.run(SEGMENTER, model.reference(SEGMENTER))
    return backend, []
