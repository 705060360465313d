"""Ray-cast road scenes with true depth and masks, for training, the demo and tests.

World coordinates are metres: x to the right, y up, z ahead, with the ground at y = 0.
"""

from inconseg_ros.recordings.scenes.drives import StereoFrame, drive
from inconseg_ros.recordings.scenes.ground import Ground, Pothole
from inconseg_ros.recordings.scenes.rendering import Rendering, Scene, render
from inconseg_ros.recordings.scenes.solids import Box, Cutout
from inconseg_ros.recordings.scenes.viewpoint import Viewpoint

__all__ = [
    "Box",
    "Cutout",
    "Ground",
    "Pothole",
    "Rendering",
    "Scene",
    "StereoFrame",
    "Viewpoint",
    "drive",
    "render",
]
