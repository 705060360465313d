"""A model folder's networks in PyTorch. Importing this needs the `train` extra."""

from typing import Any

import torch

from inconseg_ros.errors import InconsegError
from inconseg_ros.network.deployed import Deployed
from inconseg_ros.network.inconseg import InconSeg
from inconseg_ros.network.weights import load_weights
from inconseg_ros.runtime.model import SEGMENTER, WEIGHTS, Model


def load_network(model: Model) -> InconSeg:
    network = InconSeg(model.manifest.architecture, len(model.manifest.labels))
    load_weights(network, model.file(WEIGHTS))
    return network.eval()


def load_graph(model: Model, graph: str, integers: torch.dtype = torch.uint8) -> Any:
    """The module that GRAPH.onnx was exported from, with its `input_names` and `output_names`."""
    if graph == SEGMENTER:
        return Deployed(load_network(model), integers).eval()
    raise InconsegError(f"{model.name} has a graph {graph!r} that is new: upgrade inconseg_ros")
