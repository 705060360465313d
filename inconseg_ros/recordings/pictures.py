"""Colour, depth and label image files."""

from collections.abc import Mapping
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageOps

from inconseg_ros.errors import InconsegError
from inconseg_ros.sensing.arrays import Array, Colour, Depth, Mask
from inconseg_ros.sensing.labels import IGNORE
from inconseg_ros.sensing.pixels import MAX_PIXELS

# The NPO data set scales 8-bit depth per frame; this range is an assumption.
EIGHT_BIT_RANGE = 20.0
Rgb = tuple[int, int, int]
# What labelme, CVAT and Pascal VOC paint the first class ids in.
VOC_COLOURS: Mapping[Rgb, int] = {
    (128 * (index & 1), 64 * (index & 2), 32 * (index & 4)): index for index in range(8)
} | {(224, 224, 192): IGNORE, (255, 255, 255): IGNORE}


def _open(path: Path) -> Image.Image:
    try:
        with Image.open(path) as image:
            if image.width * image.height > MAX_PIXELS:
                raise InconsegError(
                    f"{path} is {image.width}x{image.height}, over the limit of "
                    f"{MAX_PIXELS:,} pixels: scale it down"
                )
            return ImageOps.exif_transpose(image)
    except FileNotFoundError as error:
        raise InconsegError(f"{path} does not exist: check the path") from error
    except (OSError, SyntaxError, Image.DecompressionBombError) as error:
        raise InconsegError(f"{path} cannot be read as an image ({error}): replace it") from error


def read_colour(path: Path) -> Colour:
    image = _open(path)
    if image.mode.startswith("I"):  # Pillow would clip 16-bit grey to white
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    return np.array(image.convert("RGB"))


def _grey(image: Image.Image) -> Array | None:
    """The one channel of an image that is grey, in whatever mode it was saved."""
    if image.mode in ("L", "I", "I;16", "I;16B", "F"):
        return np.array(image)
    channels = np.asarray(image.convert("RGB"))
    return channels[..., 0].copy() if (channels == channels[..., :1]).all() else None


def read_depth(path: Path) -> Depth:
    """Metres, 0 for no reading, from 16-bit millimetres, 8 bits or float metres."""
    values = _grey(_open(path))
    if values is None:
        raise InconsegError(f"{path} is a colour picture, not depth: save 16-bit millimetres")
    if values.dtype.kind == "f":
        return np.nan_to_num(values, posinf=0).clip(0)
    scale = EIGHT_BIT_RANGE / 255 if values.dtype == np.uint8 else 0.001
    return values.astype(np.float32) * np.float32(scale)


def read_label(path: Path, colours: Mapping[Rgb, int] | None = None) -> Mask:
    """Class ids from an index, palette or colour PNG. `colours` maps the user's own colours."""
    image = _open(path)
    grey = _grey(image)
    if grey is not None and not (colours and image.mode != "L" and _named(grey, colours)):
        if grey.max() > IGNORE:
            raise InconsegError(f"{path} holds the class id {grey.max()}: ids stop at {IGNORE}")
        return grey.astype(np.uint8)
    known = {(0, 0, 0): 0, (255, 255, 255): IGNORE, **colours} if colours else VOC_COLOURS
    pixels = np.asarray(image.convert("RGB"))
    ids = np.full(pixels.shape[:2], -1, np.int16)
    for colour, class_id in known.items():
        ids[cv2.inRange(pixels, np.array(colour), np.array(colour)) > 0] = class_id
    if ids.min() >= 0:
        return ids.astype(np.uint8)
    # Editors reorder palettes, so the indices count only where the colours say nothing.
    if image.mode == "P" and not colours:
        return np.array(image)
    stray = bytes(pixels[ids < 0][0]).hex()
    raise InconsegError(
        f"{path} holds the colour #{stray}, which is no class's: paint without smoothing, "
        f"or name it with --class NAME:ROLE:#{stray}"
    )


def _named(grey: Array, colours: Mapping[Rgb, int]) -> bool:
    return any((level,) * 3 in colours for level in np.unique(grey).tolist())


def write_picture(path: Path, pixels: Array) -> None:
    """Save RGB or one channel, in the format that the suffix names."""
    if pixels.ndim == 3:
        pixels = cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(cv2.imencode(path.suffix, pixels)[1].tobytes())


def write_depth(path: Path, depth: Depth) -> None:
    millimetres = np.rint(depth * 1000)
    storable = (millimetres > 0) & (millimetres <= np.iinfo(np.uint16).max)
    write_picture(path, np.where(storable, millimetres, 0).astype(np.uint16))
