"""No fault is silent, and the node lives through each."""

import re
from dataclasses import replace

import numpy as np
import pytest
from fixtures.messages import COLOUR, DEPTH_FORMS, DISPARITY, LENS, PLAIN, colour_image
from fixtures.messages import disparity_image as disparity
from fixtures.rig import ERROR, OK, SABOTAGED, WARN, pixels, plain, running
from fixtures.rule_model import rule_mask
from numpy.testing import assert_array_equal

from inconseg_ros.recordings.bag_messages import camera_info_message, header

COLOUR_ALONE = rule_mask(depth=None)


@pytest.fixture(scope="module")
def rig():
    with running("mask", "depth") as rig:
        yield rig


def check_recovery(rig):
    assert_array_equal(rig.mask_of(), rule_mask())


def test_silence_is_an_error_that_names_the_topic(rig):
    status = rig.diagnosed("no images", lambda stamp: ())
    assert status.level == ERROR
    assert f"{rig.child.namespace}/image" in status.message


def test_a_healthy_node_gives_its_figures(rig):
    rig.send_until(plain, lambda: rig.status.level == OK and "median latency (ms)" in rig.values)
    status, values = rig.status, rig.values
    assert "inconseg" in status.name
    assert (values["model"], values["backend"], values["precision"]) == ("rule", "openvino", "fp32")
    assert all(float(values[f"{each} rate (Hz)"]) > 0 for each in ("colour", "depth", "output"))
    assert float(values["valid depth (%)"]) == pytest.approx(100 * (DISPARITY > 0).mean(), abs=3)


@pytest.mark.parametrize(
    ("cause", "words", "changes"),
    [
        ("unknown encoding", "'rgb9'", {"encoding": "rgb9"}),
        ("malformed image", "too short", {"data": COLOUR.ravel()[:100]}),
        ("image too large", "60000x60000", {"width": 60000, "height": 60000}),
    ],
)
def test_bad_colour_is_dropped_counted_and_logged_sparingly(rig, cause, words, changes):
    first = rig.stamp
    status = rig.diagnosed(cause, lambda s: (PLAIN.depth(s), replace(PLAIN.colour(s), **changes)))
    rig.send_until(
        lambda s: (PLAIN.depth(s), replace(PLAIN.colour(s), **changes)),
        lambda: int(rig.values.get(f"dropped: {cause}", 0)) >= 10,
    )
    assert status.level == ERROR
    assert words in status.message
    assert 1 <= rig.child.log.count(cause) < 10
    assert max(rig.received["mask"], default=0) <= first
    check_recovery(rig)


@pytest.mark.parametrize(
    ("words", "depth"),
    [
        ("no depth: ", lambda s: ()),
        ("bad baseline", lambda s: [disparity(s, t=-0.0)]),
        ("unregistered depth", lambda s: [disparity(s, header=header(s, "left_camera"))]),
        ("'64XC1'", lambda s: [disparity(s, DISPARITY, "64XC1")]),
    ],
    ids=["stopped", "zero baseline", "another frame", "unknown encoding"],
)
def test_without_usable_depth_masks_go_on_and_no_depth_is_invented(rig, words, depth):
    def frame(stamp):
        return *depth(stamp), PLAIN.colour(stamp)

    first = rig.stamp + 1
    assert rig.diagnosed(words, frame).level in (WARN, ERROR)
    assert_array_equal(rig.mask_of(frame), COLOUR_ALONE)
    last = rig.stamp
    check_recovery(rig)
    rig.output("depth")
    assert not [stamp for stamp in rig.received["depth"] if first <= stamp <= last]


def test_unmatched_pixels_never_become_depth(rig):
    def blind(stamp):
        return disparity(stamp, np.full_like(DISPARITY, -1)), PLAIN.colour(stamp)

    assert rig.diagnosed("no valid depth", blind).level == WARN
    assert_array_equal(rig.mask_of(blind), COLOUR_ALONE)
    assert np.isnan(pixels(rig.output("depth"))).all()


def test_stamps_that_never_match_are_named_with_their_offset(rig):
    def skewed(stamp):
        return PLAIN.depth(stamp + 50 * 10**9), PLAIN.colour(stamp)

    status = rig.diagnosed("stamps never match", skewed)
    assert float(re.search(r"(\d+) ms ahead", status.message)[1]) == pytest.approx(50000, abs=100)
    assert_array_equal(rig.mask_of(skewed), COLOUR_ALONE)


def test_depth_through_another_lens_is_not_fused():
    def frame(stamp):
        return PLAIN.camera_info(stamp), DEPTH_FORMS["16UC1"](stamp), PLAIN.colour(stamp)

    with running("mask") as rig:
        rig.send(camera_info_message(replace(LENS, fx=76.0, fy=76.0), 0), "depth_camera_info")
        assert rig.diagnosed("unregistered depth", frame).level == WARN
        assert_array_equal(rig.mask_of(frame), COLOUR_ALONE)


def test_faults_are_named_while_nobody_subscribes_and_no_inference_runs():
    with running(program=SABOTAGED) as rig:
        rig.diagnosed("bad baseline", lambda s: (disparity(s, t=0.0), black(s)))
        assert "back end failed" not in rig.child.log
        assert rig.values["frames published"] == "0"


def black(stamp):
    return colour_image("rgb8", stamp, np.zeros_like(COLOUR))


def test_the_back_end_falling_back_failing_and_stalling():
    with running("mask", parameters={"backend": "auto"}, program=SABOTAGED) as rig:
        assert rig.diagnosed("on the CPU although this machine has a GPU").level == WARN

        status = rig.diagnosed("back end failed", lambda s: (PLAIN.depth(s), black(s)))
        assert status.level == ERROR
        assert "out of memory" in status.message
        check_recovery(rig)

        rig.send_frame(lambda s: (PLAIN.depth(s), colour_image("rgb8", s, COLOUR | 255)))
        rig.expect("slow frame", lambda: "inference began" in rig.child.log)
        passed_over, newest = rig.send_frame(), rig.send_frame()
        rig.expect("word of the stall", lambda: "back end stalled" in rig.status.message)
        rig.output("mask", newest)
        assert passed_over not in rig.received["mask"]
        assert int(rig.values["dropped: newer frame came"]) >= 1
