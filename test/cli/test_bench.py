import json

import pytest
from fixtures.command import inconseg

from inconseg_ros.benchmarks.lines import Line, summarised


def test_a_line_is_a_median_and_a_ratio():
    line = summarised("ours", [0.001, 0.002, 0.1])
    assert (line.value, line.p99) == pytest.approx((2, 98.04))
    assert line.faster_than(Line("theirs", 10)).ratio == 5
    assert line.share_of(Line("theirs", 10)).ratio == 0.2


def test_the_report_is_json_with_its_machine():
    pytest.importorskip("rclpy")
    report = json.loads(inconseg("bench", "--only=geometry", "--runs=2", "--json").out)
    baseline, geometry, _ = report["geometry"]
    assert geometry["ratio"] == pytest.approx(geometry["value"] / baseline["value"])
    assert report["machine"]["frames"] == "generated"


def test_an_unknown_benchmark_is_named():
    assert "no benchmark 'sped'" in inconseg("bench", "--only=sped").error
