"""The state of an unfinished run, written so that a kill at any moment leaves it whole."""

import os
from pathlib import Path
from pickle import UnpicklingError
from typing import Any

import torch
from torch import nn
from torch.optim import Optimizer

from inconseg_ros.errors import InconsegError

FORMAT = 1


class Checkpoint:
    """`settings` is whatever must not change for a run to go on."""

    def __init__(self, path: Path, settings: dict[str, Any]) -> None:
        self._path = path
        self._settings = settings

    def save(self, step: int, task: nn.Module, optimiser: Optimizer) -> None:
        state = {"task": task.state_dict(), "optimiser": optimiser.state_dict()}
        draft = self._path.with_suffix(".partial")
        with draft.open("wb") as stream:
            torch.save(
                {"format": FORMAT, "settings": self._settings, "step": step, **state}, stream
            )
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(self._path)

    def restore(self, task: nn.Module, optimiser: Optimizer) -> int:
        """Returns the steps done already: 0 where there is no checkpoint."""
        if not self._path.exists():
            return 0
        state = _read(self._path)
        changed = [key for key, was in state["settings"].items() if self._settings.get(key) != was]
        if changed:
            raise InconsegError(
                f"{self._path} is from a run with other settings ({', '.join(changed)}): "
                f"repeat that command to resume it, or {_afresh(self._path)}"
            )
        task.load_state_dict(state["task"])
        optimiser.load_state_dict(state["optimiser"])
        return int(state["step"])


def stored_settings(path: Path) -> dict[str, Any]:
    return _read(path)["settings"]


def _read(path: Path) -> dict[str, Any]:
    try:
        return torch.load(path, map_location="cpu", weights_only=True)
    except (RuntimeError, UnpicklingError, EOFError, OSError) as error:
        raise InconsegError(f"{path} is damaged: {_afresh(path)}") from error


def _afresh(path: Path) -> str:
    return f"remove {path.parent} to start afresh"
