"""A data set's camera files."""

import json
from pathlib import Path

from pydantic import BaseModel, ConfigDict, PositiveFloat, PositiveInt, ValidationError

from inconseg_ros.errors import InconsegError, first_fault
from inconseg_ros.sensing.arrays import Size
from inconseg_ros.sensing.camera import Intrinsics


class _Camera(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    fx: PositiveFloat
    fy: PositiveFloat
    cx: float
    cy: float
    width: PositiveInt | None = None
    height: PositiveInt | None = None


def read_intrinsics(path: Path, size: Size) -> Intrinsics:
    """At the image's `size`, which is also the file's unless it says otherwise."""
    try:
        camera = _Camera.model_validate(json.loads(path.read_bytes()))
    except ValidationError as error:
        raise InconsegError(f"{path} must give fx, fy, cx and cy: {first_fault(error)}") from error
    except ValueError as error:
        raise InconsegError(f"{path} is not JSON: {error}") from error
    width, height = camera.width or size[0], camera.height or size[1]
    if not (0 < camera.cx < width and 0 < camera.cy < height):
        raise InconsegError(
            f"{path} puts cx and cy outside a {width}x{height} image: "
            "add the width and height that it was calibrated at"
        )
    return Intrinsics(camera.fx, camera.fy, camera.cx, camera.cy, (width, height)).resized(size)


def write_intrinsics(path: Path, camera: Intrinsics) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    fields = {"fx": camera.fx, "fy": camera.fy, "cx": camera.cx, "cy": camera.cy}
    path.write_text(json.dumps(fields | {"width": camera.size[0], "height": camera.size[1]}))
