"""What a model can say about an image: classes, their roles, and boxes."""

from dataclasses import dataclass
from typing import Literal

Role = Literal["background", "positive", "negative"]

IGNORE = 255


@dataclass(frozen=True)
class Label:
    """A class of a model. Its position among the model's classes is its id."""

    name: str
    role: Role


DEFAULT_LABELS = (
    Label("background", "background"),
    Label("positive", "positive"),
    Label("negative", "negative"),
)


@dataclass(frozen=True)
class Detection:
    box: tuple[float, float, float, float]  # x0, y0, x1, y1
    class_id: int
    score: float = 1.0
