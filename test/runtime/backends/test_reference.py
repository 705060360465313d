import numpy as np
import pytest
from fixtures.backends import altered
from fixtures.rule_model import rule_mask, rule_model

from inconseg_ros.errors import InconsegError
from inconseg_ros.runtime.backends import open_backend
from inconseg_ros.runtime.backends.reference import disagreement
from inconseg_ros.runtime.model import Model

WRONG_MASKS = {
    "blank": np.zeros_like,
    "upside down": lambda mask: mask[:, :, ::-1],
    "mirrored": lambda mask: mask[..., ::-1],
    "classes swapped": lambda mask: np.array([0, 2, 1], np.uint8)[mask],
    "transposed": lambda mask: mask.swapaxes(2, 3),
    "another type": lambda mask: mask.astype(np.int32),
}


def test_a_back_end_with_another_answer_does_not_serve(tmp_path):
    answers = {"mask": 2 - rule_mask()[None, None]}
    with pytest.raises(InconsegError, match=r"stored answer \(segmenter: mask is off by"):
        open_backend(altered(rule_model(), tmp_path / "model", answers=answers), "openvino")


@pytest.mark.parametrize("precision", ["fp32", "half", "int8"])
@pytest.mark.parametrize("spoil", WRONG_MASKS.values(), ids=WRONG_MASKS)
def test_the_default_models_reference_frame_exposes_a_wrong_mask(spoil, precision):
    stored = Model.open().reference("segmenter")
    assert disagreement({"mask": stored["mask"]}, stored, precision) is None
    assert disagreement({"mask": spoil(stored["mask"])}, stored, precision)


def test_a_maps_rounding_passes_but_not_a_nan_or_another_layout():
    stored = {"map": np.random.default_rng(0).normal(size=(1, 8, 8, 8)).astype(np.float32)}
    rounded = stored["map"].astype(np.float16).astype(np.float32)
    assert disagreement({"map": rounded}, stored, "fp32") is None
    assert "off by" in disagreement({"map": rounded.transpose(0, 2, 3, 1)}, stored, "int8")
    rounded[0, 0, 0, 0] = np.nan
    assert disagreement({"map": rounded}, stored, "int8") == "map is not finite"


def test_regions_may_come_in_another_order_but_not_with_other_columns():
    rng = np.random.default_rng(0)
    stored = {"boxes": (rng.uniform(size=(1, 50, 4)) * [400, 50, 400, 200]).astype(np.float32)}
    boxes = stored["boxes"]
    assert disagreement({"boxes": boxes[:, rng.permutation(50)]}, stored, "fp32") is None
    assert disagreement({"boxes": boxes[..., ::-1]}, stored, "fp32")


def test_no_output_is_no_agreement():
    assert disagreement({}, {"mask": rule_mask()}, "fp32")
