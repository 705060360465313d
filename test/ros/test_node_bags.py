"""A bag gives the same masks through the node as offline, with the bundled model."""

import numpy as np
import pytest
from fixtures import kitti
from fixtures.command import inconseg
from fixtures.rig import PROFILE, pixels, running
from fixtures.segmented import pictures
from fixtures.shared import needs_shared
from numpy.testing import assert_allclose, assert_array_equal

from inconseg_ros.cli.playback import Player, input_names
from inconseg_ros.recordings.bag import Bag
from inconseg_ros.recordings.bag_topics import find_topics
from inconseg_ros.recordings.bag_writer import write_stereo_bag
from inconseg_ros.recordings.scenes import drive


@pytest.mark.parametrize(
    "record",
    [
        pytest.param(lambda: map(kitti.kitti_pair, kitti.NAMES), marks=needs_shared, id="kitti"),
        pytest.param(lambda: drive(4, (320, 180), step=1.0), id="generated"),
    ],
)
def test_each_frame_gets_the_offline_mask_and_its_depth(record, tmp_path):
    views, path, out = list(record()), tmp_path / "bag", tmp_path / "out"
    write_stereo_bag(path, views)
    assert inconseg("segment", path, "--out", out, "--masks-only").status == 0
    offline = pictures(out / "mask")
    assert any(mask.any() for mask in offline.values())

    bundled = {"model": "", "backend": "auto"}
    with running(parameters=bundled, environment=PROFILE) as rig, Bag(path) as bag:
        player = Player(rig, bag, input_names(bag, find_topics(bag)))
        rig.watch("mask", "depth")
        for each in player.records():
            player.publish(each)
            if each.topic.name == "/image":
                rig.flush(0.1)  # prompts DDS to resend what was overwritten
                rig.output("depth", each.time)
                rig.output("mask", each.time)

    assert list(map(str, rig.received["mask"])) == list(offline)
    for view, (stamp, mask) in zip(views, offline.items(), strict=True):
        assert mask.shape == view.colour.shape[:2]
        assert_array_equal(pixels(rig.received["mask"][int(stamp)]), mask)
        matched = np.where(view.disparity > 0, view.disparity, np.nan)
        expected = view.intrinsics.fx * view.baseline / matched
        assert_allclose(pixels(rig.received["depth"][int(stamp)]), expected, rtol=1e-6)
