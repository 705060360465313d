import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from inconseg_ros.sensing.arrays import sample

sizes = st.tuples(st.integers(1, 800), st.integers(1, 800))


@pytest.mark.parametrize("dtype", [np.uint8, np.float32])
@given(sizes, sizes)
def test_sampling_takes_the_pixels_that_opencv_takes(dtype, source, target):
    image = np.random.default_rng(0).integers(256, size=source[::-1]).astype(dtype)
    expected = cv2.resize(image, target, interpolation=cv2.INTER_NEAREST_EXACT)
    np.testing.assert_array_equal(sample(image, target), expected, strict=True)
