"""Training and scoring detectors, on a few tiny generated frames."""

import json
import shutil

import cv2
import numpy as np
import pytest
from fixtures.backends import altered, street
from fixtures.command import inconseg
from fixtures.detectors import random_head_model
from fixtures.rule_model import rule_model

from inconseg_ros import Detector, Segmenter
from inconseg_ros.architectures import FAST
from inconseg_ros.recordings.datasets import open_dataset, write_example
from inconseg_ros.runtime.model import Model
from inconseg_ros.sensing.labels import Detection

torch = pytest.importorskip("torch")

from safetensors.torch import load_file  # noqa: E402

from inconseg_ros.training.detection.samples import BoxSamples  # noqa: E402

SMALL = ("--crop", "64", "64", "--batch-size", "2", "--workers", "0")
HEAD_ONLY = ("--steps=0", "--detector-steps=2")
LEFT, RIGHT = Detection((20, 30, 50, 70), 1), Detection((50, 30, 80, 70), 1)
VOC = """<annotation><object><name>van</name><bndbox>
<xmin>21</xmin><ymin>31</ymin><xmax>80</xmax><ymax>70</ymax></bndbox></object></annotation>"""


@pytest.fixture
def data(tmp_path):
    """Two white boxes that touch, which the rule model segments exactly."""
    label = np.zeros((96, 160), np.uint8)
    label[30:70, 20:80] = 1
    colour = cv2.cvtColor(255 * label, cv2.COLOR_GRAY2RGB)
    write_example(tmp_path / "data", "0", colour, label, boxes=[LEFT, RIGHT])
    return tmp_path / "data"


@pytest.fixture
def train(data, tmp_path):
    def run(*options, model=None):
        base = model or random_head_model()
        return inconseg("train", data, "--model", base, "--out", tmp_path / "out", *SMALL, *options)

    return run


def weights(folder, name):
    return load_file(folder / f"{name}.safetensors")


def test_boxes_follow_their_pixels_through_every_crop(data):
    shutil.rmtree(data / "boxes")
    presentation = FAST.presenting(size=(160, 96)).presentation
    samples, seen = BoxSamples([open_dataset(data)], [1], presentation, (96, 64), {}), 0
    for sample in map(samples.__getitem__, range(30)):
        grey = cv2.cvtColor(sample["colour"], cv2.COLOR_RGB2GRAY)
        _, white = cv2.threshold(grey, 0, 1, cv2.THRESH_OTSU)
        x, y, width, height = cv2.boundingRect(white)
        if sample["classes"][0] and np.ptp(grey) > 100:
            assert sample["boxes"][0] == pytest.approx((x, y, x + width, y + height), abs=2)
            seen += 1
    assert seen > 15


def test_training_the_head_changes_no_mask_and_drops_stale_int8_graphs(train, tmp_path):
    int8 = {"segmenter.int8-cpu.onnx": b"old"}
    base = altered(
        random_head_model(), tmp_path / "base", int8, precisions=("fp32", "half", "int8")
    )
    done, out = train(*HEAD_ONLY, model=base.folder), tmp_path / "out"
    assert "`inconseg quantize` on the new model to get int8 back" in done.out
    assert Model.open(out).manifest.precisions == ("fp32", "half")
    assert not list(out.glob("*int8*"))
    torch.testing.assert_close(
        *(weights(each, "weights") for each in (out, base.folder)), rtol=0, atol=0
    )
    new, old = (weights(each, "detector")["maps.weight"] for each in (out, base.folder))
    assert 0 < (new - old).abs().max() < 0.01  # it went on from the old head
    assert (tmp_path / "out.training/detector/samples/000002.jpg").exists()


def test_fine_tuning_retrains_the_head_for_the_new_classes(train, tmp_path):
    classes = ("road:background", "van:positive", "hole:negative", "drain:negative")
    done = train("--steps=2", *(f"--class={each}" for each in classes))
    assert "trained for 2 steps after the masks" in done.out
    assert "No box has the class 'drain'" in done.out
    assert Segmenter.load(tmp_path / "out").detects
    assert len(weights(tmp_path / "out", "detector")["maps.bias"]) == 3**2 * (4 + 4)


def test_leaving_the_head_out_is_said_and_leaves_none_of_its_files(train, tmp_path):
    shutil.copytree(random_head_model(), tmp_path / "out")
    assert "will give no detections" in train("--steps=1", "--detector-steps=0", "--overwrite").out
    assert not Segmenter.load(tmp_path / "out").detects
    assert not list((tmp_path / "out").glob("detector*"))


def test_a_new_head_of_another_shape_learns_from_components(train, data, tmp_path):
    shutil.rmtree(data / "boxes")
    assert "1 of 1 frames have no boxes/" in train(*HEAD_ONLY, "--bins=2", "--class-specific").out
    assert Model.open(tmp_path / "out").reference("detector")["boxes"].shape[2] == 2 * 4
    assert len(weights(tmp_path / "out", "detector")["maps.bias"]) == 2**2 * (3 + 2 * 4)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--steps=0"], "nothing to train"),
        (["--detector-steps=0", "--bins=3"], "give --detector-steps"),
        ([*HEAD_ONLY, "--class=a:background", "--class=b:positive"], "need their masks trained"),
        (["--input-size", "64", "64"], "give --architecture"),
    ],
)
def test_options_that_contradict_each_other_are_refused(train, options, message):
    assert message in train(*options).error


@pytest.mark.parametrize(
    ("box", "message"),
    [([0.1, 0.2, 0.5, 0.9], "not in fractions"), ([400, 20, 500, 90], "0.json holds the box")],
)
def test_boxes_in_other_units_are_refused(train, data, box, message):
    (data / "boxes/0.json").write_text(json.dumps([{"class_id": 1, "box": box}]))
    assert message in train(*HEAD_ONLY).error


def test_eval_scores_the_masks_components_against_annotations_or_else_components(data):
    def components():
        report = json.loads(inconseg("eval", data, "--model", rule_model(), "--json").out)
        assert report["boxes"] == []
        return report["component_boxes"][0]

    assert components() == {"name": "positive", "true_boxes": 2, "ap50": 0.5, "recall": 0.5}
    shutil.rmtree(data / "boxes")
    assert components() == {"name": "positive", "true_boxes": 1, "ap50": 1, "recall": 1}


def test_the_published_detector_trains_and_is_scored_on_pascal_voc(data, tmp_path):
    voc, out = tmp_path / "voc", tmp_path / "rfcn"
    shutil.copytree(data / "rgb", voc / "JPEGImages")
    (voc / "Annotations").mkdir()
    (voc / "Annotations/0.xml").write_text(VOC)
    afresh = ("--architecture=rfcn", "--no-pretrained", "--input-size", "96", "64", "--steps=1")
    classes = ("--class=nothing:background", "--class=van:positive")
    assert inconseg("train", voc, "--out", out, *afresh, *classes, *SMALL).status == 0

    report = json.loads(inconseg("eval", voc, "--model", out, "--json").out)
    assert [(each["name"], each["true_boxes"]) for each in report["boxes"]] == [("van", 1)]
    assert {each.class_id for each in Detector.load(out)(*street())} == {1}
    refused = inconseg("segment", data, "--model", out, "--out", tmp_path / "masks")
    assert "gives boxes and no masks" in refused.error
    pytest.importorskip("tensorrt_rtx")
    from inconseg_ros.runtime.backends.builders import build_engine

    assert len(build_engine((out / "detector.onnx").read_bytes())) > 10_000
