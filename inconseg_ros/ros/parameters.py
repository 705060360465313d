"""The node's parameters: each one's default, range and description, written once."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from rcl_interfaces.msg import FloatingPointRange, IntegerRange, ParameterDescriptor
from rclpy.node import Node

from inconseg_ros.errors import InconsegError, first_fault
from inconseg_ros.runtime.backends import MAX_THREADS
from inconseg_ros.runtime.perception import DEFAULT_MAX_RANGE
from inconseg_ros.sensing.decoder import Overrides
from inconseg_ros.sensing.pairing import DEFAULT_TOLERANCE


class Settings(BaseModel):
    model_config = ConfigDict(strict=True, frozen=True)

    model: str = Field(
        "", description="A model folder, or a bundled model's name; empty for the default."
    )
    backend: Literal["auto", "tensorrt", "torch", "openvino"] = Field(
        "auto", description="auto takes the fastest that works; any other works or fails."
    )
    precision: Literal["auto", "fp32", "half", "int8"] = Field(
        "auto", description="auto takes the fastest that the model tolerates."
    )
    threads: int = Field(
        0, ge=0, le=MAX_THREADS, description="The most cores that openvino takes; 0 is all of them."
    )
    autostart: bool = Field(True, description="Configure and activate without being told to.")
    sync: Literal["nearest", "exact", "approximate"] = Field(
        "nearest", description="How colour and depth are paired; the last two by message_filters."
    )
    sync_tolerance: float = Field(
        DEFAULT_TOLERANCE, ge=0, le=1, description="The most seconds between a pair's stamps."
    )
    focal_length: float = Field(
        0.0, ge=0, le=100_000, description="In the disparity image's pixels; 0 takes the driver's."
    )
    baseline: float = Field(0.0, ge=0, le=10, description="In metres; 0 takes the driver's.")
    depth_unit: float = Field(
        0.0, ge=0, le=1000, description="Metres in one unit of depth; 0 goes by the encoding."
    )
    assume_registered: bool = Field(
        False, description="Fuse depth even if its frame or intrinsics differ from the colour's."
    )
    max_range: float = Field(
        DEFAULT_MAX_RANGE, ge=0.1, le=1000, description="Metres beyond which clouds hold no points."
    )
    ignore_mask: str = Field(
        "", description="An image that is white where the camera sees the robot's own body."
    )

    @property
    def overrides(self) -> Overrides:
        return Overrides(self.focal_length, self.baseline, self.depth_unit, self.assume_registered)


def validate(values: dict[str, Any]) -> Settings:
    try:
        return Settings(**values)
    except ValidationError as error:
        given = error.errors()[0]["input"]
        raise InconsegError(f"bad parameter {first_fault(error)}, not {given!r}") from None


def declare_settings(node: Node) -> None:
    given = {name: each.value for name, each in node._parameter_overrides.items()}
    validate(given)  # first, because rclpy's own refusals do not say what is allowed
    for name, schema in Settings.model_json_schema()["properties"].items():
        node.declare_parameter(name, schema["default"], _descriptor(schema))
    unknown = [n for n in given if not node.has_parameter(n) and not n.startswith("qos_overrides.")]
    if unknown:
        node.get_logger().warning(f"unknown parameters are ignored: {', '.join(unknown)}")


def read_settings(node: Node) -> Settings:
    return validate({name: node.get_parameter(name).value for name in Settings.model_fields})


def _descriptor(schema: dict[str, Any]) -> ParameterDescriptor:
    descriptor = ParameterDescriptor(description=schema["description"])
    if "enum" in schema:
        descriptor.additional_constraints = f"One of: {', '.join(schema['enum'])}"
    if schema["type"] == "integer":
        low, high = schema["minimum"], schema["maximum"]
        descriptor.integer_range = [IntegerRange(from_value=low, to_value=high, step=1)]
    if schema["type"] == "number":
        low, high = float(schema["minimum"]), float(schema["maximum"])
        descriptor.floating_point_range = [FloatingPointRange(from_value=low, to_value=high)]
        descriptor.dynamic_typing = True  # people write `max_range: 10`
    return descriptor
