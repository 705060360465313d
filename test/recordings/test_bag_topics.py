from dataclasses import astuple

import pytest
from fixtures.bags import record
from fixtures.messages import COLOUR, DEPTH, LENS, MILLIMETRES, STAMP, colour_image, disparity_image

from inconseg_ros.errors import InconsegError
from inconseg_ros.recordings.bag import Bag
from inconseg_ros.recordings.bag_messages import camera_info_message, header, image_message
from inconseg_ros.recordings.bag_topics import CameraTopics, find_topics

MAKERS = {
    "rgb": colour_image,
    "jpeg": lambda: colour_image("jpeg"),
    "grey": lambda: image_message(COLOUR[..., 0], "mono8", STAMP),
    "mono16": lambda: image_message(MILLIMETRES, "mono16", STAMP),
    "depth": lambda: image_message(DEPTH, "32FC1", STAMP),
    "disparity": disparity_image,
    "info": lambda: camera_info_message(LENS, STAMP),
}

# A topic, its kind, its frame, and a star on those to be found, in CameraTopics' order.
LAYOUTS = {
    "the node's own names and outputs": """
        /image rgb a *
        /depth depth a *
        /camera_info info a *
        /depth_camera_info info a *
        /inconseg/depth depth a
        /inconseg/overlay rgb a
        /inconseg/mask grey a""",
    "stereo_image_proc": """
        /stereo/left/image_rect_color rgb left *
        /stereo/disparity disparity left *
        /stereo/left/camera_info info left *
        /stereo/left/image_raw rgb left
        /stereo/left/image_rect grey left
        /stereo/left/image_rect_color/compressed jpeg left
        /stereo/right/image_rect_color rgb left
        /stereo/right/camera_info info left""",
    "realsense": """
        /camera/color/image_raw rgb colour *
        /camera/aligned_depth_to_color/image_raw depth colour *
        /camera/color/camera_info info colour *
        /camera/aligned_depth_to_color/camera_info info colour *
        /camera/depth/image_rect_raw depth infra
        /camera/depth/camera_info info infra
        /camera/infra1/image_rect_raw grey infra
        /camera/infra1/camera_info info infra""",
    "zed": """
        /zed/rgb/image_rect_color rgb left *
        /zed/depth/depth_registered depth left *
        /zed/rgb/camera_info info left *
        /zed/depth/camera_info info left *
        /zed/left/image_rect_color rgb left
        /zed/left/camera_info info left
        /zed/confidence/confidence_map depth left
        /zed/right/image_rect_color rgb right""",
    "multisense": """
        /aux/image_rect_color rgb aux *
        /aux/depth depth aux *
        /aux/image_rect_color/camera_info info aux *
        /aux/depth/camera_info info aux *
        /left/image_rect grey left
        /left/disparity mono16 left
        /left/disparity_image disparity left""",
    "only the depth is calibrated": """
        /color/image rgb a *
        /depth/image mono16 a *
        /depth/camera_info info a *""",
    "a 16-bit grey camera": "/thermal/image mono16 a *",
    "a camera called depth": """
        /depth_camera/image rgb a *
        /depth_camera/depth/image depth a *
        /depth_camera/camera_info info a *""",
}
TWO_CAMERAS = """
    /front/image rgb front
    /front/depth depth front
    /rear/image rgb rear
    /rear/depth depth rear"""


def rows_of(layout):
    return [line.split() for line in layout.strip().splitlines()]


def found_in(folder, layout, **asked):
    entries = []
    for topic, kind, frame, *_ in rows_of(layout):
        message = MAKERS[kind]()
        message.header = header(STAMP, frame)
        entries.append((topic, STAMP, message))
    with Bag(record(folder, entries)) as bag:
        return find_topics(bag, CameraTopics(**asked))


@pytest.mark.parametrize("name", LAYOUTS)
def test_a_whole_drivers_topics_need_no_question(tmp_path, name):
    starred = [row[0] for row in rows_of(LAYOUTS[name]) if row[-1] == "*"]
    assert found_in(tmp_path, LAYOUTS[name]).names == starred


def test_the_depths_calibration_is_not_taken_for_the_colours(tmp_path):
    assert found_in(tmp_path, LAYOUTS["only the depth is calibrated"]).camera_info is None


def test_two_cameras_need_a_choice(tmp_path):
    with pytest.raises(InconsegError, match="--image one of /front/image, /rear/image"):
        found_in(tmp_path, TWO_CAMERAS)


def test_the_chosen_camera_brings_its_own_depth(tmp_path):
    assert found_in(tmp_path, TWO_CAMERAS, image="rear/image").names == [
        "/rear/image",
        "/rear/depth",
    ]


def test_none_does_without(tmp_path):
    assert astuple(found_in(tmp_path, LAYOUTS["zed"], depth="none"))[1::2] == (None, None)


def test_a_wrong_name_lists_the_right_ones(tmp_path):
    with pytest.raises(InconsegError, match=r"no '/side' for --image: choose from /front/image"):
        found_in(tmp_path, TWO_CAMERAS, image="/side")


def test_a_bag_without_colour_says_what_it_holds(tmp_path):
    with pytest.raises(InconsegError, match=r"no colour image \(it holds /depth\)"):
        found_in(tmp_path, "/depth depth a")
