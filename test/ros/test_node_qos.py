"""This process is on default DDS settings, as a driver is."""

import numpy as np
import pytest
from fixtures.messages import PLAIN, colour_image, disparity_image, serialised
from fixtures.rig import PROFILE, Rig, node_process, pixels, plain, qos, running

from inconseg_ros.sensing.pairing import MAX_WAIT

HD = np.zeros((720, 1280, 3), np.uint8)


def large(stamp):
    return colour_image("rgb8", stamp, HD), disparity_image(stamp, np.full(HD.shape[:2], 5, "f4"))


def reliability(rig, topic="image"):
    found = rig.node.get_subscriptions_info_by_topic(f"{rig.child.namespace}/{topic}")
    return [each.qos_profile.reliability.name for each in found]


@pytest.mark.parametrize("reliable", [True, False], ids=["reliable", "best effort"])
def test_a_camera_that_started_first_is_heard_and_so_is_its_latched_calibration(reliable):
    with node_process() as child, Rig(child, reliable) as rig:
        info = PLAIN.camera_info()
        rig.publisher("camera_info", info.__msgtype__, qos(latched=True)).publish(serialised(info))
        rig.advertise("image", PLAIN.colour())
        rig.advertise("disparity", PLAIN.depth())
        rig.watch("points")
        rig.send_until(plain, lambda: rig.received["points"])
        assert reliability(rig) == ["RELIABLE" if reliable else "BEST_EFFORT"]


def test_the_node_follows_cameras_that_come_and_go():
    with running(reliable=False) as rig:
        rig.watch("mask", profile=qos(reliable=False))
        rig.send_until(plain, lambda: rig.received["mask"])
        rig.withdraw("image")
        rig.reliable = True
        rig.advertise("image", PLAIN.colour())
        rig.expect("reliable subscription", lambda: reliability(rig) == ["RELIABLE"])
        rig.received.clear()
        rig.send_until(plain, lambda: rig.received["mask"])


def test_large_images_from_a_reliable_camera_all_arrive():
    with running("mask", environment=PROFILE) as rig:
        rig.mask_of()
        for _ in range(5):
            assert rig.mask_of(large).shape == HD.shape[:2]


def test_a_large_image_waits_for_depth_that_dds_may_be_resending():
    with running("mask", environment=PROFILE) as rig:
        rig.mask_of()
        rig.send_frame(lambda s: [colour_image("rgb8", s, HD[:270, :480])])
        assert not rig.wait(lambda: rig.stamp in rig.received["mask"], MAX_WAIT + 0.2)
        rig.send(PLAIN.depth(rig.stamp))
        assert pixels(rig.output("mask")).any()


def test_a_best_effort_camera_that_loses_frames_is_told_what_to_set():
    # A frame of many times the segment cannot be read before it is overwritten.
    huge = np.zeros((2160, 3840, 3), np.uint8)

    def some_huge(stamp):
        return colour_image("rgb8", stamp - 1, huge), *plain(stamp)

    with running("mask", reliable=False) as rig:
        status = rig.diagnosed("frames lost", some_huge)
        assert "FASTRTPS_DEFAULT_PROFILES_FILE=" in status.message
        assert int(rig.values["dropped: lost in transport"]) > 0

        silent = rig.diagnosed("no images", lambda stamp: ())
        assert "best-effort" in silent.message
        assert "fastdds.xml" in silent.message


def test_overrides_win():
    overrides = {
        "qos_overrides./overridden.subscription.reliability": "best_effort",
        "qos_overrides./overridden.subscription.depth": 1,
    }
    with running("mask", parameters=overrides, remappings={"image": "/overridden"}) as rig:
        rig.send(PLAIN.colour(rig.stamp), "/overridden")
        found = rig.expect("match", lambda: rig.node.get_subscriptions_info_by_topic("/overridden"))
        assert found[0].qos_profile.reliability.name == "BEST_EFFORT"
