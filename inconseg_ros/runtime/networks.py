"""A model folder's networks in PyTorch. Importing this needs the `train` extra."""

from inconseg_ros.network.inconseg import InconSeg
from inconseg_ros.network.weights import load_weights
from inconseg_ros.runtime.model import WEIGHTS, Model


def load_network(model: Model) -> InconSeg:
    network = InconSeg(model.manifest.architecture, len(model.manifest.labels))
    load_weights(network, model.file(WEIGHTS))
    return network.eval()
