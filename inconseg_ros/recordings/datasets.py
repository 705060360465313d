"""Data set folders, in our layout, the InconSeg authors' and Pascal VOC's."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from inconseg_ros.errors import InconsegError, check_exists
from inconseg_ros.recordings.boxes import read_boxes, write_boxes
from inconseg_ros.recordings.calibration import read_intrinsics, write_intrinsics
from inconseg_ros.recordings.pictures import (
    Rgb,
    read_colour,
    read_depth,
    read_label,
    write_depth,
    write_picture,
)
from inconseg_ros.sensing.arrays import Colour, Depth, Mask, Size, size_of
from inconseg_ros.sensing.camera import Intrinsics
from inconseg_ros.sensing.labels import DEFAULT_LABELS, Detection, Label

_PICTURES = {".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff", ".webp"}
_SUFFIXES = {"camera": {".json"}, "boxes": {".json", ".xml"}}
# Each part's folder, and the prefix of the file names in it.
_LAYOUTS = (
    {"colour": ("rgb", "")}
    | {part: (part, "") for part in ("label", "depth", "camera", "boxes", "road")},
    {"colour": ("left", "left"), "label": ("labels", "label"), "depth": ("depth", "depth")},
    {
        "colour": ("JPEGImages", ""),
        "label": ("SegmentationClass", ""),
        "boxes": ("Annotations", ""),
    },
)


@dataclass(frozen=True)
class Example:
    """One frame. `files` has the parts that exist; each is read when it is asked for."""

    name: str
    files: Mapping[str, Path]

    def colour(self) -> Colour:
        return read_colour(self.files["colour"])

    def depth(self) -> Depth | None:
        return read_depth(self.files["depth"]) if "depth" in self.files else None

    def depth_over(self, size: Size) -> Depth | None:
        """The depth, once its shape shows that it can cover a colour image of that size."""
        depth, (width, height) = self.depth(), size
        if depth is not None and not 0.9 < depth.shape[1] / depth.shape[0] * height / width < 1.1:
            raise InconsegError(
                f"{self.files['depth']} has another shape than its colour image: "
                "register depth to colour"
            )
        return depth

    def label(self, colours: Mapping[Rgb, int] | None = None) -> Mask | None:
        return read_label(self.files["label"], colours) if "label" in self.files else None

    def road(self) -> Mask | None:
        return read_label(self.files["road"]) > 0 if "road" in self.files else None

    def boxes(self, labels: Sequence[Label] = DEFAULT_LABELS) -> list[Detection] | None:
        return read_boxes(self.files["boxes"], labels) if "boxes" in self.files else None

    def intrinsics(self) -> Intrinsics | None:
        if "camera" not in self.files:
            return None
        return read_intrinsics(self.files["camera"], size_of(self.colour()))


def is_dataset(folder: Path) -> bool:
    return any((folder / layout["colour"][0]).is_dir() for layout in _LAYOUTS)


def open_dataset(folder: Path, split: str | None = None) -> list[Example]:
    """The frames in order of name: those listed in `SPLIT.txt` where it exists, or else all."""
    check_exists(folder)
    layout = next((each for each in _LAYOUTS if (folder / each["colour"][0]).is_dir()), None)
    if layout is None:
        raise InconsegError(
            f"{folder} is no data set: it needs a folder rgb/, left/ or JPEGImages/"
        )
    found = {
        part: _files_by_name(folder / place, prefix, _SUFFIXES.get(part, _PICTURES))
        for part, (place, prefix) in layout.items()
    }
    names = _listed(folder, split, found["colour"]) if split else sorted(found["colour"])
    if not names:
        raise InconsegError(
            f"{folder / layout['colour'][0]} holds no frames: add PNG or JPEG files"
        )
    return [
        Example(name, {part: files[name] for part, files in found.items() if name in files})
        for name in names
    ]


def _files_by_name(folder: Path, prefix: str, suffixes: set[str]) -> dict[str, Path]:
    files: dict[str, Path] = {}
    for path in sorted(folder.glob("[!.]*")):
        if path.suffix.lower() in suffixes:
            name = path.stem.removeprefix(prefix)
            if files.setdefault(name, path) != path:
                raise InconsegError(f"{files[name]} and {path} are one frame twice: remove one")
    return files


def _listed(folder: Path, split: str, frames: Mapping[str, Path]) -> list[str]:
    lists = [place / f"{split}.txt" for place in (folder, folder / "ImageSets" / "Main")]
    listing = next((path for path in lists if path.is_file()), None)
    if listing is None:
        return sorted(frames)
    lines = listing.read_text(encoding="utf-8-sig", errors="replace").splitlines()
    names = sorted({line.strip() for line in lines} - {""})
    for name in names:
        if name not in frames:
            raise InconsegError(f"{listing} lists {name!r}, which has no colour image: remove it")
    return names


def write_example(
    folder: Path,
    name: str,
    colour: Colour,
    label: Mask | None = None,
    depth: Depth | None = None,
    intrinsics: Intrinsics | None = None,
    boxes: Sequence[Detection] | None = None,
) -> None:
    write_picture(folder / "rgb" / f"{name}.jpg", colour)
    if label is not None:
        write_picture(folder / "label" / f"{name}.png", label)
    if depth is not None:
        write_depth(folder / "depth" / f"{name}.png", depth)
    if boxes is not None:
        write_boxes(folder / "boxes" / f"{name}.json", boxes)
    if intrinsics is not None:
        write_intrinsics(folder / "camera" / f"{name}.json", intrinsics.resized(size_of(colour)))
