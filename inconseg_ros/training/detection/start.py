"""The detector that a training run starts from."""

from collections.abc import Sequence

from inconseg_ros.architectures import Backbone, DetectorShape
from inconseg_ros.errors import InconsegError, one_line
from inconseg_ros.network.inconseg import InconSeg
from inconseg_ros.network.rfcn.detector import Rfcn
from inconseg_ros.network.rfcn.trunks import DilatedResNet, SharedTrunk
from inconseg_ros.runtime.model import Model
from inconseg_ros.runtime.networks import load_detector
from inconseg_ros.sensing.labels import Label


def fresh_detector(
    source: InconSeg | Backbone, shape: DetectorShape, labels: Sequence[Label], pretrained: bool
) -> Rfcn:
    if isinstance(source, InconSeg):
        return Rfcn(SharedTrunk(source, labels), shape, len(labels))
    try:
        return Rfcn(DilatedResNet(source, pretrained), shape, len(labels))
    except Exception as error:
        if not pretrained:
            raise
        raise InconsegError(
            f"the ImageNet weights of {source.encoder} cannot be downloaded "
            f"({one_line(error)}): go online, or pass --no-pretrained"
        ) from error


def carry_over(model: Model, detector: Rfcn, labels: Sequence[Label]) -> None:
    """Copies a trained detector. With other classes, the score maps alone start afresh."""
    trained = load_detector(model)
    if tuple(labels) != model.manifest.labels:
        trained.maps = detector.maps
    detector.load_state_dict(trained.state_dict())
