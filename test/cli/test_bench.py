import json
import os
import subprocess
import sys
import time

import pytest
from fixtures.command import inconseg

from inconseg_ros.benchmarks.bench import Bench
from inconseg_ros.benchmarks.lines import Line, summarised
from inconseg_ros.errors import InconsegError
from inconseg_ros.recordings.bag_writer import write_stereo_bag
from inconseg_ros.runtime.backends.cache import engine_folder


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


def test_a_part_that_fails_costs_none_of_the_others(monkeypatch):
    pytest.importorskip("torch")

    def full(path, views):
        if len(views := list(views)) > 4:
            raise InconsegError("the disk is full")
        write_stereo_bag(path, views)

    monkeypatch.setattr("inconseg_ros.benchmarks.offline.write_stereo_bag", full)
    outcome = inconseg("bench", "--only=bag", "--only=segmenter", "--runs=1", "--json")
    assert outcome.error == "inconseg: bag is incomplete: the disk is full"
    report = json.loads(outcome.out)
    assert [line["name"] for line in report["bag"]] == [
        "Segmenter alone",
        "masks only, 4 frames, mean",
    ]
    work, rate, limit = (line["value"] for line in report["segmenter"][-3:])
    assert 1 < work < 5
    assert limit == pytest.approx(1000 * work / rate)


def test_throwaway_engines_stay_out_of_the_users_cache(tmp_path):
    users = engine_folder()
    with Bench(None, "", "auto", "auto", 1, tmp_path).keeping_no_engines():
        assert engine_folder().is_relative_to(tmp_path)
    assert engine_folder() == users


def test_a_killed_run_leaves_no_bag_behind(tmp_path):
    command = [sys.executable, "-m", "inconseg_ros", "bench", "--only=bag", "--runs=20"]
    with subprocess.Popen(command, env=os.environ | {"TMPDIR": str(tmp_path)}) as run:
        while run.poll() is None and not list(tmp_path.glob("*/offline/bag/metadata.yaml")):
            time.sleep(0.1)
        run.terminate()
    assert run.returncode == 130
    assert not list(tmp_path.iterdir())


def test_an_unknown_benchmark_is_named():
    assert "no benchmark 'sped'" in inconseg("bench", "--only=sped").error
