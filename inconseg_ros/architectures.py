"""The shapes that InconSeg can take. Free of PyTorch, because manifests hold them."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, PositiveFloat, PositiveInt, model_validator

STRIDE = 32


class Spec(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Presentation(Spec):
    """How a frame is shown to the network."""

    size: tuple[PositiveInt, PositiveInt]
    # unit: divided by 255. imagenet: then standardised as ImageNet encoders expect.
    colour: Literal["unit", "imagenet"]
    # depth, disparity: divided by the frame's maximum. relief: cues at half the size.
    depth: Literal["depth", "disparity", "relief"]
    max_range: PositiveFloat | None = None

    @property
    def depth_size(self) -> tuple[int, int]:
        width, height = self.size
        return (width // 2, height // 2) if self.depth == "relief" else self.size

    @model_validator(mode="after")
    def _divisible(self) -> "Presentation":
        if any(side % STRIDE or side > 4096 for side in self.size):
            raise ValueError(f"width and height must be multiples of {STRIDE}, up to 4096")
        return self


class Architecture(Spec):
    name: str
    presentation: Presentation
    # Names of timm architectures; no colon, which timm would take as a source to download from.
    colour_encoder: str = Field(pattern=r"^[\w.]+$")
    depth_encoder: str = Field(pattern=r"^[\w.]+$")
    # Channels into each decoder stage, coarsest first. Each stage doubles the resolution.
    widths: tuple[PositiveInt, ...] = Field(min_length=4, max_length=5)
    colour_convolutions: PositiveInt = 3
    depth_convolutions: PositiveInt = 3
    skip_kernel: PositiveInt = 3
    channel_gates: bool = True

    def presenting(self, **changes: object) -> "Architecture":
        presentation = Presentation.model_validate(self.presentation.model_dump() | changes)
        return self.model_copy(update={"presentation": presentation})


PAPER = Architecture(
    name="paper",
    presentation=Presentation(size=(512, 288), colour="unit", depth="depth", max_range=20.0),
    colour_encoder="resnet152",
    depth_encoder="resnet152",
    widths=(2048, 1024, 512, 256, 128),
)

PAPER_ON_DISPARITY = PAPER.presenting(depth="disparity", max_range=None)

FAST = Architecture(
    name="fast",
    presentation=Presentation(size=(416, 224), colour="imagenet", depth="relief", max_range=60.0),
    colour_encoder="mobilenetv4_conv_small.e2400_r224_in1k",
    depth_encoder="plain",
    widths=(128, 64, 32, 16),
    colour_convolutions=2,
    depth_convolutions=1,
    skip_kernel=1,
    channel_gates=False,
)

ARCHITECTURES = {architecture.name: architecture for architecture in (FAST, PAPER)}
