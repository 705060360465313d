import os
import sys
from unittest.mock import patch

import pytest
from fixtures.command import inconseg
from fixtures.rule_model import rule_model
from PIL import Image

from inconseg_ros.cli.demo import SIZE


def demo(out):
    with patch.dict(os.environ):
        return inconseg(
            "demo", "--out", out, "--frames", 2, "--model", rule_model(), "--backend", "openvino"
        )


def check_results(outcome, out):
    assert "Hz" in outcome.out
    assert "latency" in outcome.out
    assert (out / "drive/metadata.yaml").is_file()
    with Image.open(out / "overlay.gif") as animation:
        assert (animation.size, animation.n_frames) == (SIZE, 2)


def test_the_drive_goes_through_the_real_node(tmp_path):
    pytest.importorskip("rclpy")
    outcome = demo(tmp_path)
    assert "Running rule on openvino" in outcome.out
    check_results(outcome, tmp_path)


def test_without_rclpy_it_runs_offline_says_so_and_can_be_repeated(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "rclpy", None)
    outcomes = [demo(tmp_path), demo(tmp_path)]
    assert "offline" in outcomes[1].out
    check_results(outcomes[1], tmp_path)


def test_the_users_own_bag_is_not_replaced(tmp_path):
    (tmp_path / "drive").mkdir()
    assert "choose another --out" in demo(tmp_path).error
