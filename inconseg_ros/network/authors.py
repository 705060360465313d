"""Reads the checkpoints that InconSeg's authors publish."""

import re
from pathlib import Path
from pickle import UnpicklingError

import torch
from torch import Tensor

from inconseg_ros.architectures import Architecture
from inconseg_ros.errors import InconsegError
from inconseg_ros.network.inconseg import InconSeg

CLASSES = 3
_STREAMS = {"rgb": "colour", "depth": "depth"}
_STAGE_PARTS = {
    **{f"conv{n + 1}": f"body.{n}.conv" for n in range(3)},
    **{f"bn{n + 1}": f"body.{n}.norm" for n in range(3)},
    "shortcutconv": "shortcut.conv",
    "shortcutbn": "shortcut.norm",
    "se.fc1": "gate.squeeze",
    "se.bn1": "gate.norm",
    "se.fc2": "gate.excite",
    "transconv": "up.conv",
    "transbn": "up.norm",
}
_FUSION_PARTS = {
    "rgbsegconv": "predict",
    "depthsegconv": "compare",
    "feature_conv1": "refine",
    "feedback": "expand",
    "fusion_conv": "merge",
}


def our_key(key: str) -> str:
    """Their stages count down to 1 at full resolution; ours count up from the coarsest."""
    module, _, leaf = key.removeprefix("module.").rpartition(".")
    if found := re.fullmatch(r"encoder_(rgb|depth)_(.+)", module):
        module = f"{_STREAMS[found[1]]}.encoder.{found[2]}"
    elif found := re.fullmatch(r"skip_tranform_(rgb|depth)", module):
        module = f"{_STREAMS[found[1]]}.skips.4"
    elif found := re.fullmatch(r"deconv(\d)_(rgb|depth)\.(.+)", module):
        module = f"{_STREAMS[found[2]]}.stages.{5 - int(found[1])}.{_STAGE_PARTS.get(found[3])}"
    elif found := re.fullmatch(r"fusion(\d)\.(.+)", module):
        module = f"fusions.{3 - int(found[1])}.{_FUSION_PARTS.get(found[2])}"
    return f"{module}.{leaf}"


def read_checkpoint(path: Path, architecture: Architecture) -> InconSeg:
    if not path.is_file():
        raise InconsegError(f"{path} is not a file: give the authors' final.pth")
    try:
        state = torch.load(path, map_location="cpu", weights_only=True)
    except (UnpicklingError, RuntimeError, EOFError, OSError, LookupError, ValueError) as error:
        raise InconsegError(
            f"{path} is cut short, or holds more than plain weights: download it again"
        ) from error
    if not (isinstance(state, dict) and all(isinstance(v, Tensor) for v in state.values())):
        raise InconsegError(f"{path} is not a plain state dict: give the authors' final.pth")
    network = InconSeg(architecture, CLASSES)
    expected = network.state_dict()
    for key, weight in state.items():
        ours = expected.get(our_key(str(key)))
        if ours is None or ours.shape != weight.shape:
            raise InconsegError(
                f"{path} is not InconSeg's: it holds {key}, of shape {list(weight.shape)}"
            )
    if missing := network.load_state_dict(
        {our_key(key): weight for key, weight in state.items()}, strict=False
    ).missing_keys:
        raise InconsegError(
            f"{path} is incomplete: {len(missing)} of InconSeg's tensors are absent"
        )
    return network.eval()
