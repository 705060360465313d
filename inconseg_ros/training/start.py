"""The network that a training run starts from."""

from collections.abc import Sequence

from inconseg_ros.architectures import Architecture
from inconseg_ros.errors import InconsegError, one_line
from inconseg_ros.network.inconseg import InconSeg
from inconseg_ros.runtime.model import Model
from inconseg_ros.runtime.networks import load_network
from inconseg_ros.sensing.labels import Label


def from_scratch(architecture: Architecture, classes: int, pretrained: bool) -> InconSeg:
    try:
        return InconSeg(architecture, classes, pretrained)
    except Exception as error:
        if not pretrained:
            raise
        raise InconsegError(
            f"the ImageNet weights of {architecture.colour_encoder} cannot be downloaded "
            f"({one_line(error)}): go online, or pass --no-pretrained"
        ) from error


def from_model(model: Model, labels: Sequence[Label]) -> InconSeg:
    """With other classes, each starts as the model's class of its name, or else of its role."""
    trained, known = load_network(model), model.manifest.labels
    if tuple(labels) == known:
        return trained
    names, roles = [label.name for label in known], [label.role for label in known]
    sources = [
        names.index(label.name)
        if label.name in names
        else roles.index(label.role if label.role in roles else "background")
        for label in labels
    ]
    network = InconSeg(trained.architecture, len(labels))
    weights = trained.state_dict()
    # A network with one more class shows which axes run over the classes.
    wider = InconSeg(trained.architecture, len(known) + 1).state_dict()
    for key, weight in weights.items():
        for axis, length in enumerate(weight.shape):
            if length != wider[key].shape[axis]:
                starts = range(0, length, len(known))
                picks = [start + source for start in starts for source in sources]
                picked = weights[key].movedim(axis, -1)[..., picks]
                if axis == 1 and key.startswith("fusions."):  # inputs: copies share one's weight
                    picked = picked / picked.new_tensor([picks.count(pick) for pick in picks])
                weights[key] = picked.movedim(-1, axis)
    network.load_state_dict(weights)
    return network
