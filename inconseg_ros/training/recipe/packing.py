"""Halves a model's files by storing its large kernels in fp16. It still computes in fp32."""

from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, helper
from safetensors.numpy import load_file, save

from inconseg_ros.runtime.backends.rewriting import put_together, take_apart
from inconseg_ros.runtime.model import SEGMENTER, WEIGHTS, Model, writing_model
from inconseg_ros.sensing.arrays import Array

_LARGE = 2000  # values
_GRAPH = f"{SEGMENTER}.onnx"


def pack_model(model: Model, out: Path) -> None:
    with writing_model(out, model.manifest, False) as draft:
        model.copy_files(draft)
        weights = load_file(model.file(WEIGHTS))
        (draft / WEIGHTS).write_bytes(save(weights | _halved(weights)))
        onnx.save(_packed(onnx.load(model.file(_GRAPH))), draft / _GRAPH)


def _halved(weights: dict[str, Array]) -> dict[str, Array]:
    large = (name for name, each in weights.items() if each.ndim == 4 and each.size > _LARGE)
    return {name: weights[name].astype(np.float16) for name in large}


def _packed(graph: onnx.ModelProto) -> onnx.ModelProto:
    nodes, weights = take_apart(graph)
    casts = []
    for name, halved in _halved(weights).items():
        del weights[name]
        weights[f"{name}/stored"] = halved
        casts.append(helper.make_node("Cast", [f"{name}/stored"], [name], to=TensorProto.FLOAT))
    return put_together(graph, casts + nodes, weights)
