"""Paired messages to a Frame: the one way in, live and from a bag."""

from dataclasses import dataclass

import numpy as np

from inconseg_ros.sensing import registration
from inconseg_ros.sensing.arrays import size_of
from inconseg_ros.sensing.camera import Intrinsics
from inconseg_ros.sensing.camera_info import decode_intrinsics
from inconseg_ros.sensing.colour import decode_colour
from inconseg_ros.sensing.depth import decode_depth
from inconseg_ros.sensing.disparity import decode_disparity
from inconseg_ros.sensing.faults import Cause, InputFault
from inconseg_ros.sensing.frame import DepthSource, Frame
from inconseg_ros.sensing.messages import Message, frame_id_of, is_disparity, stamp_of


@dataclass(frozen=True)
class Overrides:
    """For drivers that get these wrong. 0 believes the driver."""

    focal_length: float = 0.0  # in the disparity image's pixels
    baseline: float = 0.0  # metres
    depth_unit: float = 0.0  # the metres that a depth value of 1 stands for
    assume_registered: bool = False


NO_OVERRIDES = Overrides()


@dataclass
class FrameDecoder:
    """Assign `camera_info` and `depth_camera_info` as they arrive, from any thread."""

    overrides: Overrides = NO_OVERRIDES
    camera_info: Message | None = None
    depth_camera_info: Message | None = None

    def __call__(self, colour: Message, depth: Message | None = None) -> Frame:
        """Bad colour raises InputFault. Bad depth or calibration is left out, and in `faults`."""
        rgb = decode_colour(colour)
        intrinsics, source, faults = None, None, []
        if self.camera_info is not None:
            try:
                intrinsics = decode_intrinsics(self.camera_info, size_of(rgb))
            except InputFault as fault:
                faults.append(fault.with_traceback(None))  # a traceback would hold the images
        if depth is not None:
            try:
                source = self._registered_depth(depth, frame_id_of(colour), intrinsics)
            except InputFault as fault:
                faults.append(fault.with_traceback(None))
        if source is not None and _is_blank(source):
            hint = "no pixel has a reading; check the lenses, the light and the matcher's range"
            faults.append(InputFault(Cause.NO_VALID_DEPTH, hint))
        return Frame(stamp_of(colour), frame_id_of(colour), rgb, source, intrinsics, faults)

    def _registered_depth(
        self, message: Message, colour_frame: str, colour: Intrinsics | None
    ) -> DepthSource:
        overrides = self.overrides
        if is_disparity(message):
            source = decode_disparity(message, overrides.focal_length, overrides.baseline)
        else:
            source = decode_depth(message, overrides.depth_unit)
        if overrides.assume_registered:
            return source
        registration.check_same_frame(colour_frame, frame_id_of(message))
        if colour is None:
            return source
        if is_disparity(message):
            if not overrides.focal_length:
                registration.check_disparity_lens(colour, abs(message.f), source.size[0])
        elif self.depth_camera_info is not None:
            registration.check_same_lens(colour, self._depth_lens(source))
        return source

    def _depth_lens(self, source: DepthSource) -> Intrinsics:
        try:
            return decode_intrinsics(self.depth_camera_info, source.size)
        except InputFault as fault:
            detail = f"depth_camera_info cannot show that it is registered ({fault})"
            raise InputFault(Cause.UNREGISTERED, f"{detail}, or set assume_registered") from None


def _is_blank(source: DepthSource) -> bool:
    return source.valid_share == 0 and bool(np.isnan(source.metres(source.size)).all())
