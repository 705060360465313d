"""The pinhole model of a rectified image."""

from dataclasses import dataclass

from inconseg_ros.sensing.arrays import Size


@dataclass(frozen=True)
class Intrinsics:
    """Focal lengths and principal point in pixels, with pixel centres at whole numbers."""

    fx: float
    fy: float
    cx: float
    cy: float
    size: Size

    def resized(self, size: Size) -> "Intrinsics":
        """The same view at another resolution."""
        across, down = size[0] / self.size[0], size[1] / self.size[1]
        return Intrinsics(
            self.fx * across,
            self.fy * down,
            (self.cx + 0.5) * across - 0.5,
            (self.cy + 0.5) * down - 0.5,
            size,
        )
