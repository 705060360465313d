"""A model folder's networks in PyTorch. Importing this needs the `train` extra."""

from typing import Any

import torch

from inconseg_ros.architectures import Backbone
from inconseg_ros.errors import InconsegError
from inconseg_ros.network.deployed import Deployed
from inconseg_ros.network.inconseg import InconSeg
from inconseg_ros.network.rfcn.detector import Rfcn
from inconseg_ros.network.rfcn.trunks import DilatedResNet, SharedTrunk
from inconseg_ros.network.weights import load_weights
from inconseg_ros.runtime.detector import DETECTOR, DETECTOR_WEIGHTS, detector_shape
from inconseg_ros.runtime.model import SEGMENTER, WEIGHTS, Model
from inconseg_ros.runtime.segmenter import mask_architecture


def load_network(model: Model) -> InconSeg:
    network = InconSeg(mask_architecture(model), len(model.manifest.labels))
    load_weights(network, model.file(WEIGHTS))
    return network.eval()


def load_detector(model: Model) -> Rfcn:
    shape, architecture, labels = (
        detector_shape(model),
        model.manifest.architecture,
        model.manifest.labels,
    )
    trunk = (
        DilatedResNet(architecture)
        if isinstance(architecture, Backbone)
        else SharedTrunk(InconSeg(architecture, len(labels)), labels)
    )
    detector = Rfcn(trunk, shape, len(labels))
    load_weights(detector, model.file(DETECTOR_WEIGHTS))
    return detector.eval()


def load_graph(model: Model, graph: str, integers: torch.dtype = torch.uint8) -> Any:
    """The module that GRAPH.onnx was exported from, with its `input_names` and `output_names`."""
    if graph == SEGMENTER:
        return Deployed(load_network(model), integers, model.manifest.detector is not None).eval()
    if graph == DETECTOR:
        return load_detector(model)
    raise InconsegError(f"{model.name} has a graph {graph!r} that is new: upgrade inconseg_ros")
