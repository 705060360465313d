"""A frame's true boxes: its own annotations, or else its label's connected components."""

from collections.abc import Iterable, Mapping, Sequence

from inconseg_ros.errors import InconsegError
from inconseg_ros.recordings.datasets import Example
from inconseg_ros.recordings.pictures import Rgb
from inconseg_ros.sensing.arrays import Size, size_of
from inconseg_ros.sensing.labels import IGNORE, Detection, Label
from inconseg_ros.sensing.regions import components
from inconseg_ros.training.checks import checked_label


def true_boxes(
    example: Example, size: Size, labels: Sequence[Label], colours: Mapping[Rgb, int]
) -> list[Detection]:
    """Those of the class IGNORE mark what is neither taught nor faulted."""
    boxes = example.boxes(labels)
    if boxes is None:
        if "label" not in example.files:
            raise InconsegError(
                f"{example.files['colour']} has neither boxes nor a label: "
                f"add label/{example.name}.png or boxes/{example.name}.json"
            )
        parts = components(checked_label(example, size, labels, colours), labels)
        return [Detection(part.box((1, 1)), part.class_id) for part in parts]
    for found in boxes:
        x0, y0, x1, y1 = found.box
        if not (x0 < size[0] and y0 < size[1] and 0 < x1 < 2 * size[0] and 0 < y1 < 2 * size[1]):
            raise InconsegError(
                f"{example.files['boxes']} holds the box {found.box}, which lies outside its "
                f"{size[0]}x{size[1]} image: give x0, y0, x1, y1 in that image's pixels"
            )
    return [b for b in boxes if b.class_id == IGNORE or labels[b.class_id].role != "background"]


def check_boxes(
    examples: Iterable[Example], labels: Sequence[Label], colours: Mapping[Rgb, int]
) -> list[str]:
    """Reads every file. Returns the names of the obstacle classes that have no box."""
    largest: dict[int, float] = {}
    for example in examples:
        size = size_of(example.colour())
        if "label" in example.files and "boxes" in example.files:
            checked_label(example, size, labels, colours)
        example.depth_over(size)
        for found in true_boxes(example, size, labels, colours):
            largest[found.class_id] = max(largest.get(found.class_id, 0), *found.box)
    largest.pop(IGNORE, None)
    if max(largest.values(), default=0) <= 1:
        raise InconsegError(
            "no frame has a box: add boxes/, in pixels and not in fractions of the image, "
            "or labels that show an obstacle"
        )
    return [
        label.name
        for class_id, label in enumerate(labels)
        if label.role != "background" and class_id not in largest
    ]
