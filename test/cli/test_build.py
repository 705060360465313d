import os

import pytest
from fixtures.backends import without_gpu
from fixtures.command import inconseg
from fixtures.rule_model import rule_model


@without_gpu
def test_says_what_will_serve():
    outcome = inconseg("build", "--model", rule_model())
    assert outcome.status == 0
    assert "rule runs on openvino, fp32, cpu" in outcome.out


@without_gpu
def test_naming_a_builder_asks_for_tensorrt_and_does_not_fall_back():
    error = inconseg("build", "--model", rule_model(), "--builder", "onnx").error
    assert "no CUDA GPU" in error or "the tensorrt back end cannot load" in error


@pytest.mark.parametrize("writable", [True, False])
def test_says_whether_an_engine_was_kept(tmp_path, monkeypatch, writable):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path) if writable else os.devnull)
    said = inconseg("build", "--backend", "openvino", "--precision", "int8").out
    assert ("The engines are in" if writable else "Nothing is cached") in said
    assert len(list(tmp_path.rglob("*.engine"))) == writable


def test_a_builder_with_another_back_end_is_refused():
    error = inconseg("build", "--backend", "openvino", "--builder", "onnx").error
    assert "--builder is for tensorrt" in error
