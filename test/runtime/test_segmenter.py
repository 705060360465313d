from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from inconseg_ros import InconsegError, Segmenter
from inconseg_ros.recordings.scenes import drive


@pytest.fixture(scope="module")
def segmenter():
    return Segmenter.load()


@pytest.fixture(scope="module")
def frames():
    return list(drive(3, (480, 270), step=1.5))


@pytest.mark.parametrize("with_depth", [True, False])
@pytest.mark.parametrize("class_id", [1, 2])
def test_the_default_model_finds_what_a_drive_holds(segmenter, frames, class_id, with_depth):
    masks = [
        segmenter(each.colour, each.true_depth if with_depth else None).mask for each in frames
    ]
    said, true = np.array(masks) == class_id, np.array([f.true_mask for f in frames]) == class_id
    assert (said & true).sum() / (said | true).sum() > 0.5


@pytest.mark.parametrize("shape", [(1, 1), (181, 321), (900, 50)])
def test_results_have_the_inputs_size(segmenter, shape):
    result = segmenter(np.zeros((*shape, 3), np.uint8), np.ones((7, 9), np.float32))
    assert result.mask.shape == result.confidence.shape == shape
    assert result.mask.dtype == result.confidence.dtype == np.uint8


@pytest.mark.parametrize("nothing", [np.nan, np.inf, -np.inf, 0, -3])
def test_every_form_of_no_reading_is_no_depth(segmenter, frames, nothing):
    colour = frames[0].colour
    blind = segmenter(colour).confidence
    unread = segmenter(colour, np.full(colour.shape[:2], nothing, np.float32))
    np.testing.assert_array_equal(unread.confidence, blind)
    assert (segmenter(colour, frames[0].true_depth).confidence != blind).any()


def test_results_outlive_later_calls_from_any_thread(segmenter, frames):
    expected = [segmenter(each.colour).mask.copy() for each in frames]
    with ThreadPoolExecutor(3) as pool:
        results = list(pool.map(segmenter, [each.colour for each in frames] * 3))
    assert (expected[0] != expected[1]).any()
    np.testing.assert_array_equal([result.mask for result in results], expected * 3)


def test_a_view_gives_the_same_mask_as_a_copy(segmenter, frames):
    view = frames[0].colour[..., ::-1].copy()[..., ::-1]
    np.testing.assert_array_equal(segmenter(view).mask, segmenter(frames[0].colour).mask)


@pytest.mark.parametrize(
    ("rgb", "depth", "message"),
    [
        (np.zeros((4, 4, 3)), None, "not float64 4x4x3"),
        (np.zeros((3, 4, 4), np.uint8), None, "not uint8 3x4x4"),
        (None, None, "not NoneType"),
        (np.zeros((0, 4, 3), np.uint8), None, "empty"),
        (np.zeros((4, 4, 3), np.uint8), np.ones((4, 4), np.uint16), "metres.*not uint16"),
    ],
)
def test_bad_arrays_are_described(segmenter, rgb, depth, message):
    with pytest.raises(InconsegError, match=message):
        segmenter(rgb, depth)
