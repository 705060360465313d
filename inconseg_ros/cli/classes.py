"""The --class option."""

import re
from collections.abc import Sequence
from typing import Annotated, get_args

import typer

from inconseg_ros.errors import InconsegError
from inconseg_ros.sensing.labels import IGNORE, Label, Role

ClassesOption = Annotated[
    list[str] | None,
    typer.Option(
        "--class",
        metavar="NAME:ROLE[:#RRGGBB]",
        help="One for each class, in order of id. ROLE is background, positive or negative. "
        "Give the colour where labels are painted in colour.",
    ),
]
_CLASS = re.compile(rf"(.+):({'|'.join(get_args(Role))})(?::#?([0-9a-fA-F]{{6}}))?")


def parse_classes(
    texts: Sequence[str],
) -> tuple[tuple[Label, ...], dict[tuple[int, int, int], int]]:
    """The classes, and the class id of each colour that was given."""
    labels: list[Label] = []
    colours = {}
    for class_id, text in enumerate(texts):
        if not (match := _CLASS.fullmatch(text.strip())):
            raise InconsegError(
                f"--class {text!r} must be NAME:background, NAME:positive or NAME:negative"
            )
        name, role, colour = match.groups()
        if any(label.name == name for label in labels):
            raise InconsegError(f"--class names {name!r} twice: give each class its own name")
        labels.append(Label(name, role))  # type: ignore[arg-type]
        if colour:
            red, green, blue = bytes.fromhex(colour)
            if (red, green, blue) in colours:
                raise InconsegError(
                    f"--class gives #{colour} twice: give each class its own colour"
                )
            colours[red, green, blue] = class_id
    if labels and not (2 <= len(labels) <= IGNORE and labels[0].role == "background"):
        raise InconsegError("--class must name every class, starting with a background one")
    return tuple(labels), colours


def label_colours(texts: Sequence[str], own: tuple[Label, ...]) -> dict[tuple[int, int, int], int]:
    """The class id of each colour, for a model whose classes are settled."""
    labels, colours = parse_classes(texts)
    if labels and labels != own:
        names = " ".join(f"{label.name}:{label.role}" for label in own)
        raise InconsegError(f"--class must name the model's own classes: {names}")
    return colours
