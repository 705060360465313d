from importlib.util import find_spec

import cv2
import numpy as np
import pytest
from fixtures.messages import COLOUR, DEPTH, DISPARITY, LENS, PLAIN, SIZE, disparity_image
from fixtures.rig import WARN, pixels, plain, qos, running
from fixtures.rule_model import rule_mask
from numpy.testing import assert_allclose, assert_array_equal

from inconseg_ros.recordings.bag_messages import OPTICAL_FRAME, camera_info_message

IMAGES = {"mask": "mono8", "confidence": "mono8", "overlay": "rgb8", "depth": "32FC1"}
CLOUDS = ("points", "obstacles", "potholes")


@pytest.fixture(scope="module")
def rig():
    with running(*IMAGES, *CLOUDS, "markers") as rig:
        yield rig


def calibrated(stamp):
    return PLAIN.camera_info(stamp), *plain(stamp)


def cloud(message):
    return np.frombuffer(message.data, np.float32).reshape(message.height, message.width, -1)


def test_every_output_has_the_images_stamp_and_frame(rig):
    rig.send_frame(calibrated)
    for name, encoding in IMAGES.items():
        image = rig.output(name)
        assert (image.encoding, image.width, image.height) == (encoding, *SIZE)
    assert {rig.output(name).header.frame_id for name in (*IMAGES, *CLOUDS)} == {OPTICAL_FRAME}
    assert_array_equal(pixels(rig.output("confidence")), COLOUR[..., 0])
    assert (pixels(rig.output("overlay")) != COLOUR).any()
    assert_allclose(cloud(rig.output("points"))[..., 2], DEPTH, rtol=1e-6)
    assert rig.output("obstacles").width > rig.output("potholes").width
    assert len(rig.output("markers").markers) > 1


def test_a_wall_is_no_ground(rig):
    def wall(stamp):
        flat = disparity_image(stamp, np.full_like(DISPARITY, 3))
        return PLAIN.camera_info(stamp), flat, PLAIN.colour(stamp)

    assert rig.diagnosed("no ground", wall).level == WARN


def test_clouds_wait_for_a_late_latched_camera_info_of_another_resolution():
    with running("mask", "points", parameters={"max_range": 5}) as rig:
        assert rig.diagnosed("no camera_info").level == WARN
        assert_array_equal(rig.mask_of(), rule_mask())
        assert not rig.received["points"]

        info = camera_info_message(LENS.resized((2 * SIZE[0], 2 * SIZE[1])), 0)
        rig.advertise("camera_info", info, latched=True)
        rig.send(info)
        rig.send_until(plain, lambda: rig.received["points"])
        points = cloud(rig.output("points", rig.send_frame()))
        assert_allclose(points[-1, -1, 0], DEPTH[-1, -1] * LENS.cx / LENS.fx, rtol=1e-5)
        assert np.nanmax(points[..., 2]) <= 5


def test_the_robots_body_is_ignored(tmp_path):
    body = np.zeros(SIZE[::-1], np.uint8)
    body[60:] = 255
    path = tmp_path / "bonnet: #1 'é'.png"
    path.write_bytes(cv2.imencode(".png", body)[1])
    with running("mask", parameters={"ignore_mask": str(path)}) as rig:
        assert_array_equal(rig.mask_of(), np.where(body, 0, rule_mask()))


@pytest.mark.skipif(find_spec("vision_msgs") is not None, reason="vision_msgs is installed")
def test_without_vision_msgs_its_topics_are_absent_and_one_line_says_so(rig):
    assert rig.child.log.count("vision_msgs") == 1
    assert not rig.node.count_publishers("inconseg/detections")


def test_label_info_is_latched_and_detections_flow(rig):
    pytest.importorskip("vision_msgs")
    infos = []
    rig.listen("inconseg/label_info", "vision_msgs/msg/LabelInfo", infos.append, qos(latched=True))
    classes = rig.expect("label_info", lambda: infos)[0].class_map
    assert [each.class_name for each in classes] == ["background", "positive", "negative"]
    rig.watch("detections")
    found = rig.output("detections", rig.send_frame(calibrated)).detections
    assert "positive" in [each.results[0].hypothesis.class_id for each in found]
