"""The launch file, where `ros2 launch` and a colcon build of this package are at hand."""

import os
import shutil
import signal
import subprocess
import uuid
from contextlib import contextmanager
from types import SimpleNamespace

import psutil
import pytest
import yaml
from fixtures.bags import record
from fixtures.messages import DRIVERS, PLAIN
from fixtures.rig import PATIENCE, Rig, pixels
from fixtures.rule_model import rule_mask, rule_model
from numpy.testing import assert_array_equal

from inconseg_ros.paths import data_folder
from inconseg_ros.ros.intake import Inputs

PRESETS = {
    path.stem: yaml.safe_load(path.read_text()) for path in data_folder("config").glob("cameras/*")
}
COMMAND = ["ros2", "launch", "inconseg_ros", "segment.launch.py"]

needs_launch = pytest.mark.skipif(not shutil.which("ros2"), reason="ros2 launch is not installed")


@contextmanager
def launched(tmp_path, **arguments):
    namespace, log = f"/launched_{uuid.uuid4().hex[:8]}", tmp_path / "log"
    arguments = {"namespace": namespace, "model": rule_model(), "backend": "openvino"} | arguments

    class Launch(SimpleNamespace):
        log = property(lambda self: log.read_text())

    with log.open("w") as stream:
        command = [*COMMAND, *(f"{name}:={value}" for name, value in arguments.items())]
        stock = os.environ | {"FASTDDS_BUILTIN_TRANSPORTS": ""}
        process = subprocess.Popen(
            command, env=stock, stdout=stream, stderr=stream, stdin=subprocess.DEVNULL
        )
    try:
        with Rig(Launch(namespace=namespace, process=process)) as rig:
            yield rig
    finally:
        process.send_signal(signal.SIGINT)
        process.wait(PATIENCE)


def test_presets_name_only_inputs_and_never_depth_without_its_calibration():
    assert {"zed", "realsense", "oak", "isaac_ess", "stereo_image_proc", "multisense"} < {*PRESETS}
    for topics in PRESETS.values():
        assert {"image", "camera_info"} < set(topics) < set(Inputs._fields)
        assert ("depth" in topics) == ("depth_camera_info" in topics) == ("disparity" not in topics)


@needs_launch
@pytest.mark.parametrize("camera", ["realsense", "isaac_ess"])
def test_a_preset_needs_no_other_argument(tmp_path, camera):
    driver, topics = DRIVERS[camera], PRESETS[camera]
    with launched(tmp_path, camera=camera) as rig:
        rig.watch("mask")
        rig.send(driver.depth(), topics.get("depth") or topics["disparity"])
        rig.send(driver.colour(), topics["image"])
        assert_array_equal(pixels(rig.output("mask")), rule_mask())
        (node,) = psutil.Process(rig.child.process.pid).children()
        assert node.environ()["FASTRTPS_DEFAULT_PROFILES_FILE"].endswith("fastdds.xml")
    assert "finished cleanly" in rig.child.log


@needs_launch
def test_a_bag_plays_on_simulated_time(tmp_path):
    bag = record(tmp_path, DRIVERS["realsense"].entries(150))
    with launched(tmp_path, bag=bag) as rig:
        clock = []
        rig.listen("/diagnostics", "diagnostic_msgs/msg/DiagnosticArray", clock.append)
        rig.watch("mask")
        stamp = max(rig.expect("mask", lambda: rig.received["mask"]))
        assert_array_equal(pixels(rig.output("mask", stamp)), rule_mask())
        rig.expect(
            "bag's time", lambda: clock and abs(clock[-1].header.stamp.sec - stamp / 1e9) < 9
        )


@needs_launch
def test_the_users_file_is_read_and_a_failure_ends_the_launch(tmp_path):
    (tmp_path / "mine.yaml").write_text("/**: {ros__parameters: {max_range: -3}}")
    bag = record(tmp_path, PLAIN.entries())
    with launched(tmp_path, params_file=tmp_path / "mine.yaml", bag=bag) as rig:
        rig.child.process.wait(PATIENCE)
    assert "bad parameter max_range" in rig.child.log
