"""A network's weights as a safetensors file."""

from pathlib import Path

from safetensors.torch import load_file, save_file
from torch import nn


def save_weights(module: nn.Module, path: Path) -> None:
    tensors = {key: value.detach().cpu().contiguous() for key, value in module.state_dict().items()}
    save_file(tensors, path)
    path.chmod(0o644)  # safetensors makes its files private


def load_weights(module: nn.Module, path: Path) -> None:
    module.load_state_dict(load_file(path))
