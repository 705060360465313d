"""The package as users install it, away from the checkout."""

import json
import shutil
import subprocess
import sys

import pytest
from fixtures.shared import ROOT

from inconseg_ros.recordings.bag_writer import write_stereo_bag
from inconseg_ros.recordings.pictures import read_label
from inconseg_ros.recordings.scenes import drive

SOURCES = ("inconseg_ros", "models", "config", "launch", "resource", "scripts")
SEGMENT_WITHOUT_TORCH = """
import sys
sys.modules["torch"] = None
sys.path.insert(0, sys.argv.pop(1))
import inconseg_ros.cli.main
assert inconseg_ros.cli.main.__file__.startswith(sys.path[0])
inconseg_ros.cli.main.main()
"""


@pytest.fixture
def source(tmp_path):
    for name in SOURCES:
        shutil.copytree(ROOT / name, tmp_path / "source" / name)
    for name in ("setup.py", "pyproject.toml", "package.xml"):
        shutil.copy(ROOT / name, tmp_path / "source")
    return tmp_path / "source"


def test_a_colcon_install_segments_a_bag_with_its_own_model_and_no_pytorch(source, tmp_path):
    pytest.importorskip("colcon_ros")
    subprocess.run([sys.executable, "-m", "colcon", "build"], cwd=tmp_path, check=True)
    shutil.rmtree(source)
    prefix = tmp_path / "install/inconseg_ros"
    for needed in ("lib/inconseg_ros/segment_node", "share/inconseg_ros/launch/segment.launch.py"):
        assert (prefix / needed).is_file()
    assert (prefix / "lib/inconseg_ros/segment_node").stat().st_mode & 0o100

    write_stereo_bag(tmp_path / "bag", drive(2, (320, 180)))
    packages = next(prefix.rglob("*-packages"))
    command = [sys.executable, "-c", SEGMENT_WITHOUT_TORCH, packages, "segment", "bag", "--out=out"]
    subprocess.run(command, cwd=tmp_path, check=True)
    masks = [read_label(path) for path in (tmp_path / "out/mask").iterdir()]
    assert [mask.max() for mask in masks] == [2, 2]
    assert len([json.loads(line) for line in (tmp_path / "out/obstacles.jsonl").open()]) == 2
