import shutil

import pytest
from fixtures.backends import street
from fixtures.command import inconseg

from inconseg_ros import Segmenter
from inconseg_ros.recordings.datasets import write_example
from inconseg_ros.runtime.model import Model

pytest.importorskip("torch")


@pytest.fixture(autouse=True)
def _few_scenes(monkeypatch):
    monkeypatch.setattr("inconseg_ros.cli.quantize._SCENES_ALONE", 3)
    monkeypatch.setattr("inconseg_ros.cli.quantize._SCENES_BESIDE_DATA", 1)


def test_without_data_it_measures_on_generated_scenes_in_place(tmp_path):
    folder = shutil.copytree(Model.open().folder, tmp_path / "mine")
    outcome = inconseg("quantize", "--model", folder, "--out", folder, "--overwrite")
    assert outcome.status == 0, outcome
    assert "IoU on 3 generated frames" in outcome.out
    rows = [line for line in outcome.out.splitlines() if "int8 (" in line or "16 (" in line]
    assert len(rows) == 4
    precisions = Model.open(folder).manifest.precisions
    assert ("half" in precisions) == all("passes" in row for row in rows[:2])
    assert ("int8" in precisions) == all("passes" in row for row in rows[2:])
    assert Segmenter.load(folder, "openvino", "int8")(*street()).mask.any()


def test_frames_without_labels_calibrate_but_vouch_for_nothing(tmp_path):
    write_example(tmp_path / "data", "one", street()[0])
    outcome = inconseg("quantize", tmp_path / "data", "--out", tmp_path / "model")
    assert "no precision is added" in outcome.out
    assert "`auto` no longer takes int8," in outcome.err
    model = Model.open(tmp_path / "model")
    assert model.has("segmenter.int8-cpu.onnx")
    assert "int8" not in model.manifest.precisions


def test_mistakes_are_refused_before_any_work(tmp_path):
    out = tmp_path / "model"
    assert "is no data set" in inconseg("quantize", tmp_path, "--out", out).error
    classes = ("--class", "road:background", "--class", "cone:positive")
    assert "the model's own classes" in inconseg("quantize", "--out", out, *classes).error
    assert "pass --overwrite" in inconseg("quantize", "--out", Model.open().folder).error
    assert "does not exist" in inconseg("quantize", tmp_path / "none", "--out", out).error
    (tmp_path / "file").touch()
    assert "is a file" in inconseg("quantize", "--out", tmp_path / "file/model").error
    assert not out.exists()
