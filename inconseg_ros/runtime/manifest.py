"""What a model folder says about itself."""

from typing import Annotated, Literal

from pydantic import Field, model_validator

from inconseg_ros.architectures import Architecture, Backbone, DetectorShape, Spec
from inconseg_ros.sensing.labels import IGNORE, Label

FORMAT = 1
Precision = Literal["fp32", "half", "int8"]
FileName = Annotated[str, Field(pattern=r"^\w[\w.-]*$")]


class Manifest(Spec):
    format: Literal[1] = 1
    architecture: Architecture | Backbone
    detector: DetectorShape | None = None
    labels: tuple[Label, ...] = Field(min_length=2, max_length=IGNORE)
    # Those that lose no class more than a point of IoU; `auto` chooses among them.
    precisions: tuple[Precision, ...] = ("fp32",)
    trained_on: str = Field(min_length=1)
    checksums: dict[FileName, str] = Field(default_factory=dict)

    @property
    def segments(self) -> bool:
        return isinstance(self.architecture, Architecture)

    @model_validator(mode="after")
    def _sensible_classes(self) -> "Manifest":
        if self.labels[0].role != "background":
            raise ValueError("the first class must have the role background")
        if len({label.name for label in self.labels}) < len(self.labels):
            raise ValueError("two classes have the same name")
        return self

    @model_validator(mode="after")
    def _answers_something(self) -> "Manifest":
        if not self.segments and self.detector is None:
            raise ValueError("a backbone needs a detector")
        return self
