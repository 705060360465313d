import pytest
from fixtures.geometry import TrueMasks, shoot

from inconseg_ros.recordings.scenes import Box

pytest.importorskip("visualization_msgs")

from inconseg_ros.benchmarks.geometry import time_geometry


def test_each_run_is_timed_on_a_fresh_inference():
    shot = shoot(Box(0, 4, 1, 1))
    segmenter = TrueMasks(shot.mask)
    times = time_geometry(segmenter, [shot.frame()], runs=3)
    assert len(times.segmenter) == len(times.geometry) == 3
    assert (times.obstacles, segmenter.calls) == ([1, 1, 1], 4)


def test_a_frame_that_would_cost_nothing_is_refused():
    shot = shoot()
    with pytest.raises(ValueError, match="no depth"):
        time_geometry(TrueMasks(shot.mask), [shot.frame(depth=None)])
