"""Each driver's form and each camera fault, through the real command."""

from dataclasses import replace

import numpy as np
import pytest
from fixtures.bags import record
from fixtures.command import inconseg
from fixtures.messages import (
    COLOUR,
    DEPTH,
    DRIVERS,
    MILLIMETRES,
    PERIOD,
    PLAIN,
    STAMP,
    colour_image,
    disparity_image,
)
from fixtures.rule_model import rule_mask
from fixtures.segmented import pictures, segment
from fixtures.shared import SHARED, needs_shared

from inconseg_ros.recordings.bag_messages import header

REALSENSE = SHARED / "data" / "recordings" / "realsense_d435_ros1.bag"


def moment(colour, depth, index=0):
    time = STAMP + index * PERIOD
    return [
        ("/camera_info", time, PLAIN.camera_info()),
        ("/image", time, colour),
        ("/disparity", time, depth),
    ]


@pytest.mark.parametrize("name", DRIVERS)
def test_every_driver_gives_the_same_depth_and_mask(tmp_path, name):
    driver, out = DRIVERS[name], tmp_path / "out"
    bag = record(tmp_path, driver.entries(1))
    outcome = segment(bag, out, "--masks-only", "--dataset", "--baseline", driver.baseline)
    assert (outcome.status, "warning" in outcome.err) == (0, False)
    np.testing.assert_array_equal(pictures(out / "depth")[str(STAMP)], MILLIMETRES)
    np.testing.assert_array_equal(pictures(out / "mask")[str(STAMP)], rule_mask())


@pytest.mark.parametrize(
    ("depth", "words"),
    [
        (disparity_image(t=-0.0), "zero baseline"),
        (DRIVERS["depthai_converter"].depth(), "set baseline"),
        (disparity_image(header=header(STAMP, "left")), "not registered"),
        (disparity_image(STAMP + 102_000_000), "102 ms ahead"),
        (disparity_image(pixels=COLOUR, encoding="rgb8"), "'rgb8' holds no depth"),
        (disparity_image(pixels=MILLIMETRES, encoding="32FC1"), "too short"),
        (disparity_image(pixels=np.full_like(DEPTH, -1)), "no pixel has a reading"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_unusable_depth_is_named_and_masks_come_from_colour(tmp_path, depth, words):
    outcome = segment(
        record(tmp_path, moment(colour_image(), depth)), tmp_path / "out", "--masks-only"
    )
    assert (outcome.status, outcome.err.count(words)) == (0, 1)
    assert "0 with depth" in outcome.out
    np.testing.assert_array_equal(
        pictures(tmp_path / "out" / "mask")[str(STAMP)], rule_mask(depth=None)
    )


def test_no_frame_is_dropped_while_depth_is_away(tmp_path):
    stamps = [STAMP + n * 500_000_000 for n in range(10)]
    entries = [("/image", stamp, colour_image(stamp=stamp)) for stamp in stamps]
    entries += [
        ("/disparity", stamp + 1, disparity_image(stamp)) for stamp in (stamps[0], stamps[-1])
    ]
    out = tmp_path / "out"
    outcome = segment(
        record(tmp_path, sorted(entries, key=lambda entry: entry[1])), out, "--dataset"
    )
    assert outcome.err.count("warning: no depth") == 1
    assert list(pictures(out / "mask")) == list(map(str, stamps))
    assert list(pictures(out / "depth")) == [str(stamps[0]), str(stamps[-1])]


def test_bad_images_are_named_and_the_rest_keep_their_own_sizes(tmp_path):
    images = [
        colour_image(),
        replace(colour_image(), encoding="h264"),
        replace(colour_image(), width=20000, height=20000),
        replace(colour_image(), data=COLOUR.ravel()[:100]),
        colour_image(rgb=COLOUR[::2, ::2]),
    ]
    entries = []
    for index, image in enumerate(images):
        stamp = STAMP + index * PERIOD
        entries += moment(replace(image, header=header(stamp)), disparity_image(stamp), index)
    outcome = segment(record(tmp_path, entries), tmp_path / "out")
    assert all(words in outcome.err for words in ("'h264'", "over the limit", "too short"))
    assert "2 of 5 frames" in outcome.out
    assert [mask.shape for mask in pictures(tmp_path / "out" / "mask").values()] == [
        (96, 160),
        (48, 80),
    ]


def test_a_bag_with_no_usable_image_fails_and_writes_nothing(tmp_path):
    bag = record(tmp_path, moment(replace(colour_image(), encoding="h264"), disparity_image()))
    assert "'h264'" in segment(bag, tmp_path / "out").error
    assert not (tmp_path / "out").exists()


@needs_shared
@pytest.mark.parametrize(
    ("options", "words", "fused"),
    [
        ([], "102 ms ahead", 0),
        (["--sync-tolerance", 0.15], "fx 390", 0),
        (["--sync-tolerance", 0.15, "--assume-registered"], "", 1),
    ],
    ids=["unsynchronised", "unregistered", "vouched for"],
)
def test_a_real_realsense_recording(tmp_path, options, words, fused):
    outcome = inconseg("segment", REALSENSE, "--out", tmp_path, *options)
    assert words in outcome.err
    assert f"{fused} with depth" in outcome.out
    assert pictures(tmp_path / "mask")["360713523000"].shape == (480, 640)
