"""Box annotations: our JSON files and Pascal VOC's XML."""

import json
from collections.abc import Sequence
from pathlib import Path
from xml.etree import ElementTree

from pydantic import TypeAdapter, ValidationError

from inconseg_ros.errors import InconsegError, first_fault
from inconseg_ros.sensing.labels import IGNORE, Detection, Label

_DETECTIONS = TypeAdapter(list[Detection])


def read_boxes(path: Path, labels: Sequence[Label]) -> list[Detection]:
    try:
        if path.suffix.lower() == ".xml":
            boxes = _read_voc(path, [label.name for label in labels])
        else:
            boxes = _DETECTIONS.validate_python(json.loads(path.read_bytes()))
    except ValidationError as error:
        raise InconsegError(f"{path} is no list of boxes: {first_fault(error)}") from error
    except (OSError, ValueError, ElementTree.ParseError) as error:
        raise InconsegError(f"{path} cannot be read as boxes: {error}") from error
    for found in boxes:
        x0, y0, x1, y1 = found.box
        if not (x1 > x0 and y1 > y0):
            raise InconsegError(f"{path} holds the empty box {found.box}: give x0, y0, x1, y1")
        if found.class_id != IGNORE and not 0 < found.class_id < len(labels):
            raise InconsegError(
                f"{path} holds a box of class {found.class_id}: use 1 to {len(labels) - 1}"
            )
    return boxes


def _read_voc(path: Path, names: list[str]) -> list[Detection]:
    boxes = []
    for entry in ElementTree.parse(path).findall("object"):
        name = entry.findtext("name", "").strip()
        if name not in names:
            raise ValueError(f"the class {name!r} is none of {', '.join(names)}")
        x0, y0, x1, y1 = (
            float(entry.findtext(f"bndbox/{side}", "")) for side in ("xmin", "ymin", "xmax", "ymax")
        )
        difficult = entry.findtext("difficult", "0").strip() == "1"
        # VOC counts pixels from one, and includes the last.
        boxes.append(
            Detection((x0 - 1, y0 - 1, x1, y1), IGNORE if difficult else names.index(name))
        )
    return boxes


def write_boxes(path: Path, boxes: Sequence[Detection]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps([{"class_id": b.class_id, "box": b.box} for b in boxes]))
