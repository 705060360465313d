"""The shapes that InconSeg and R-FCN can take. Free of PyTorch, because manifests hold them."""

from typing import Annotated, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field, PositiveFloat, PositiveInt, model_validator

STRIDE = 32
MAX_SIDE = 4096
MAX_BINS = 9
Self = TypeVar("Self", bound="Network")
# No colon, which timm would take as a source to download from.
TimmName = Annotated[str, Field(pattern=r"^[\w.]+$")]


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
        if any(side % STRIDE or side > MAX_SIDE for side in self.size):
            raise ValueError(f"width and height must be multiples of {STRIDE}, up to {MAX_SIDE}")
        return self


class Network(Spec):
    name: str
    presentation: Presentation

    def presenting(self: Self, **changes: object) -> Self:
        presentation = Presentation.model_validate(self.presentation.model_dump() | changes)
        return self.model_copy(update={"presentation": presentation})


class Architecture(Network):
    """An InconSeg."""

    colour_encoder: TimmName
    depth_encoder: TimmName
    # Channels into each decoder stage, coarsest first. Each stage doubles the resolution.
    widths: tuple[PositiveInt, ...] = Field(min_length=4, max_length=5)
    colour_convolutions: PositiveInt = 3
    depth_convolutions: PositiveInt = 3
    skip_kernel: PositiveInt = 3
    channel_gates: bool = True
    # The paper passes even the logits through BN and ReLU, from which rare classes learn slowly.
    rectified_logits: bool = True

    @property
    def logit_stride(self) -> int:
        return STRIDE >> len(self.widths)


class Backbone(Network):
    """A ResNet that serves a detector alone, and so gives no masks."""

    encoder: TimmName


class DetectorShape(Spec):
    """An R-FCN: on a `Backbone`, or as a head on an InconSeg's features."""

    bins: int = Field(ge=1, le=MAX_BINS)  # the paper's k
    class_specific: bool = False
    anchor_sizes: tuple[PositiveFloat, ...] = Field(min_length=1)  # in the input's pixels
    anchor_aspects: tuple[PositiveFloat, ...] = Field(min_length=1)  # height over width
    regions: int = Field(ge=1, le=3840)  # TensorRT's TopK goes no further
    hard_examples: PositiveInt
    suppression_iou: float = Field(default=0.3, gt=0, le=1)
    min_score: float = Field(ge=0, lt=1)
    # Whether a score also counts how well the proposal expected to fit. The paper's does not.
    weighs_proposals: bool = False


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
    presentation=Presentation(size=(480, 256), colour="imagenet", depth="relief", max_range=60.0),
    colour_encoder="efficientnet_lite0.ra_in1k",
    depth_encoder="plain",
    widths=(128, 64, 32, 16),
    colour_convolutions=2,
    depth_convolutions=1,
    skip_kernel=1,
    channel_gates=False,
    rectified_logits=False,
)

RFCN = Backbone(
    name="rfcn",
    presentation=Presentation(size=(800, 608), colour="imagenet", depth="depth"),
    encoder="resnet101",
)

PUBLISHED_DETECTOR = DetectorShape(
    bins=7,
    anchor_sizes=(128, 256, 512),
    anchor_aspects=(0.5, 1, 2),
    regions=300,
    hard_examples=128,
    min_score=0.01,
)

HEAD = DetectorShape(
    bins=3,
    anchor_sizes=(14, 36, 90),
    anchor_aspects=(1,),
    regions=64,
    hard_examples=48,
    min_score=0.35,
    weighs_proposals=True,
)

ARCHITECTURES: dict[str, Architecture | Backbone] = {
    each.name: each for each in (FAST, PAPER, RFCN)
}
