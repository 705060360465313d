"""That the benchmarks run and count. Their timings are not judged here."""

from importlib.util import find_spec

import pytest
from fixtures.rule_model import rule_model

from inconseg_ros.recordings.scenes import drive

pytest.importorskip("rclpy")

from inconseg_ros.benchmarks.bench import Bench
from inconseg_ros.benchmarks.node import Setup, measure_node
from inconseg_ros.benchmarks.own_work import own_work
from inconseg_ros.benchmarks.soak import ROUNDS, soak

RULE = {"model": str(rule_model()), "backend": "openvino"}


@pytest.mark.skipif(not find_spec("onnxruntime"), reason="ONNX Runtime is not installed")
def test_the_usual_node_answers_and_keeps_no_telemetry(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.delenv("CI", raising=False)  # where telemetry may hold back by itself
    setup = Setup(frames=5, usual=True, camera_on_profile=False, idle_seconds=0.1, **RULE)
    run = measure_node(list(drive(1, (160, 96))), setup)
    assert run.lost < run.frames
    assert 0 < run.median_ms <= run.p99_ms
    assert not list(tmp_path.iterdir())


def test_on_our_profile_a_best_effort_camera_gets_large_images_through():
    setup = Setup(rate=5, frames=5, camera_reliable=False, idle_seconds=0.1, **RULE)
    assert measure_node(list(drive(1, (1280, 720))), setup).lost < 3


def test_the_nodes_own_work_is_a_share_of_the_segmenters(tmp_path):
    views = Bench(None, "", "auto", "auto", 1, tmp_path).views((320, 180))
    alone, ours = own_work(views, Setup(frames=30, **RULE))
    assert alone.value > 0
    assert ours.ratio == ours.value / alone.value


def test_the_node_lives_through_a_short_soak():
    run = soak(list(drive(2, (160, 96))), 1000, RULE)
    assert (run.frames, len(run.rounds), run.exit_status) == (1000, ROUNDS, 0)
    assert run.rounds[-1].masks > 0
    assert "internal error" not in run.drops
    assert {"unknown encoding", "malformed image", "image too large"} & set(run.drops)
