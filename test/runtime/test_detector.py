"""Detections at run time: suppression, laziness, and every back end."""

from unittest.mock import patch

import numpy as np
import pytest
from fixtures.backends import needs_gpu, street
from fixtures.detectors import random_head_model
from fixtures.rule_model import rule_model

from inconseg_ros import Detector, InconsegError, Segmenter
from inconseg_ros.architectures import HEAD
from inconseg_ros.runtime.detector import suppress
from inconseg_ros.runtime.model import Model
from inconseg_ros.sensing.labels import DEFAULT_LABELS, Detection, Label


@pytest.fixture(scope="module")
def segmenter():
    return Segmenter.load(random_head_model(), "openvino", "fp32")


def table(detections):
    return np.array([(*each.box, each.class_id, each.score) for each in detections])


def test_a_box_yields_to_a_better_one_of_its_class_above_iou_0_3():
    boxes = np.array(
        [[0, 0, 10, 10], [5, 0, 15, 10], [6, 0, 16, 10], [0, 0, 10, 10], [30, 0, 40, 9]]
    )
    scores = np.array([[0.1, 0.9, 0], [0.2, 0.8, 0], [0.3, 0.7, 0], [0.2, 0, 0.8], [0.95, 0.05, 0]])
    assert suppress(boxes, scores, HEAD, DEFAULT_LABELS) == [
        Detection((0, 0, 10, 10), 1, 0.9),
        Detection((0, 0, 10, 10), 2, 0.8),
        Detection((6, 0, 16, 10), 1, 0.7),
    ]


def test_each_class_takes_its_own_box_and_background_classes_take_none():
    labels = (*DEFAULT_LABELS, Label("kerb", "background"))
    shape = HEAD.model_copy(update={"class_specific": True})
    boxes = np.array([[0, 0, 1, 1, 0, 0, 2, 2, 0, 0, 3, 3]])
    found = suppress(boxes, np.array([[0, 0, 0.5, 0.5]]), shape, labels)
    assert found == [Detection((0, 0, 2, 2), 2, 0.5)]


def test_the_detector_runs_once_and_only_when_its_boxes_are_read(segmenter):
    with patch.object(segmenter.backend, "run", wraps=segmenter.backend.run) as run:
        result = segmenter(*street())
        _ = result.mask, result.confidence
        assert run.call_count == 1
        _ = result.detections, result.detections
    assert [call.args[0] for call in run.call_args_list] == ["segmenter", "detector"]


def test_boxes_read_after_later_frames_are_still_their_own_frames(segmenter):
    expected, early = segmenter(*street()).detections, segmenter(*street())
    assert segmenter(255 - street()[0]).detections != expected
    assert early.detections == expected


def test_boxes_are_in_the_inputs_pixels_best_first(segmenter):
    colour = np.ascontiguousarray(street()[0][:96, :160])
    small = table(segmenter(colour).detections)
    large = table(segmenter(colour.repeat(3, 0).repeat(5, 1)).detections)
    np.testing.assert_allclose(large, small * (5, 3, 5, 3, 1, 1), atol=1e-3)
    assert (small[:, :4] >= 0).all()
    assert (small[:, :4] <= (160, 96) * 2).all()
    assert (np.diff(small[:, 5]) <= 0).all()


def assert_same_boxes(segmenter, backend):
    found = Detector.load(random_head_model(), backend, "fp32")(*street())
    expected = segmenter(*street()).detections
    assert expected
    distances = np.abs(table(found)[:, None] - table(expected)).max(2)
    assert (distances.min(0) < 0.5).mean() > 0.8  # rounding can swap a pair of close rivals


def test_pytorch_finds_what_openvino_finds(segmenter):
    assert_same_boxes(segmenter, "torch")


@needs_gpu
def test_tensorrt_finds_what_openvino_finds(segmenter):
    assert_same_boxes(segmenter, "tensorrt")


def test_tensorrt_builds_the_head():
    model = Model.open(random_head_model())
    pytest.importorskip("tensorrt_rtx")
    from inconseg_ros.runtime.backends.builders import build_engine

    assert len(build_engine(model.file("detector.onnx").read_bytes())) > 10_000


def test_a_model_without_a_head_says_how_to_get_one():
    assert Segmenter.load(rule_model())(*street()).detections == []
    with pytest.raises(InconsegError, match=r"has no detector.*--detector-steps"):
        Detector.load(rule_model())
