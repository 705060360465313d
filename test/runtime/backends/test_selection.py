import subprocess
import sys

import numpy as np
import pytest
from fixtures.backends import altered, without_gpu
from fixtures.messages import COLOUR, DEPTH
from fixtures.rule_model import rule_mask, rule_model

from inconseg_ros import Segmenter
from inconseg_ros.errors import InconsegError
from inconseg_ros.runtime import backends
from inconseg_ros.runtime.backends import open_backend, openvino
from inconseg_ros.runtime.model import Model

INT8 = "segmenter.int8-cpu.onnx"


@pytest.fixture
def cpu_flags(tmp_path, monkeypatch):
    def set_flags(flags):
        (tmp_path / "cpuinfo").write_text(f"flags : {flags}\n")
        monkeypatch.setattr(openvino, "CPU_INFO", tmp_path / "cpuinfo")

    return set_flags


def with_int8(folder, precisions, graph=None):
    graph = graph or (rule_model() / "segmenter.onnx").read_bytes()
    return altered(rule_model(), folder / "model", {INT8: graph}, precisions=precisions)


@without_gpu
def test_auto_takes_openvino_without_importing_torch():
    script = (
        "import sys; from inconseg_ros import Segmenter; s = Segmenter.load(sys.argv[1]);"
        "print(s.backend.name, s.backend.device, s.warnings, {'torch', 'onnx'} & set(sys.modules))"
    )
    said = subprocess.check_output([sys.executable, "-c", script, rule_model()], text=True)
    assert said == "openvino cpu [] set()\n"


@without_gpu
def test_falling_back_to_the_cpu_beside_a_gpu_is_a_warning_with_the_reason(monkeypatch):
    pytest.importorskip("torch")
    monkeypatch.setattr(backends, "has_gpu", lambda: True)
    segmenter = Segmenter.load(rule_model())
    assert segmenter.backend.name == "openvino"
    [warning] = segmenter.warnings
    assert "running on the CPU although this machine has a GPU" in warning
    assert "finds no CUDA GPU" in warning
    np.testing.assert_array_equal(segmenter(COLOUR, DEPTH).mask, rule_mask())


@without_gpu
def test_a_named_back_end_never_falls_back():
    with pytest.raises(InconsegError, match=r"no CUDA GPU|cannot load its libraries"):
        Segmenter.load(rule_model(), "tensorrt")


def test_a_missing_library_names_the_extra(monkeypatch):
    monkeypatch.delitem(sys.modules, "inconseg_ros.runtime.backends.torch", raising=False)
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(InconsegError, match=r"pip install '\.\[train\]'"):
        Segmenter.load(rule_model(), "torch")


@pytest.mark.parametrize(
    ("backend", "precision", "message"),
    [
        ("cuda", "auto", "'cuda' is no backend: choose auto, tensorrt, torch, openvino"),
        ("auto", "fp16", "'fp16' is no precision: choose auto, fp32, half, int8"),
        ("openvino", "int8", "rule has no int8 graph: make one with `inconseg quantize`"),
        ("torch", "int8", "the torch back end has no int8"),
    ],
)
def test_a_choice_that_cannot_work_is_one_line(backend, precision, message):
    if backend == "torch":
        pytest.importorskip("torch")
    with pytest.raises(InconsegError, match=message) as refusal:
        Segmenter.load(rule_model(), backend, precision)
    assert "\n" not in str(refusal.value)


@pytest.mark.parametrize(
    ("flags", "precisions", "chosen"),
    [
        ("avx2 avx512_vnni", ("fp32", "int8"), "int8"),
        ("avx2", ("fp32", "half", "int8"), "int8"),
        ("avx2 avx512_vnni", ("fp32",), "fp32"),
        ("fp asimd", ("fp32", "int8"), "fp32"),
    ],
)
def test_auto_precision_is_both_tolerated_and_accelerated(
    tmp_path, cpu_flags, flags, precisions, chosen
):
    cpu_flags(flags)
    backend, warnings = open_backend(with_int8(tmp_path, precisions), "openvino")
    assert (backend.precision, warnings) == (chosen, [])


def test_half_needs_a_cpu_with_bf16(tmp_path):
    model = altered(rule_model(), tmp_path / "model", precisions=("fp32", "half"))
    if "BF16" in openvino.core.get_property("CPU", "OPTIMIZATION_CAPABILITIES"):
        assert open_backend(model, "openvino")[0].precision == "half"
    else:
        assert open_backend(model, "openvino")[0].precision == "fp32"
        with pytest.raises(InconsegError, match="has no half on this cpu"):
            open_backend(model, "openvino", "half")


def test_a_precision_that_fails_is_passed_over_only_by_auto(tmp_path, cpu_flags):
    cpu_flags("avx2")
    model = with_int8(tmp_path, ("fp32", "int8"), b"no graph")
    backend, [warning] = open_backend(model, "openvino")
    assert backend.precision == "fp32"
    assert warning.startswith("not using int8: the openvino back end failed")
    with pytest.raises(InconsegError, match="the openvino back end failed"):
        open_backend(model, "openvino", "int8")


def test_a_damaged_file_is_never_passed_over(tmp_path, cpu_flags):
    cpu_flags("avx2")
    model = with_int8(tmp_path, ("fp32", "int8"))
    (model.folder / INT8).write_bytes(b"cut short")
    with pytest.raises(InconsegError, match="is damaged"):
        open_backend(model, "openvino")


def test_a_precision_that_was_not_measured_serves_with_a_warning(tmp_path):
    backend, [warning] = open_backend(with_int8(tmp_path, ("fp32",)), "openvino", "int8")
    assert backend.precision == "int8"
    assert "not known to tolerate int8" in warning


def test_every_graph_is_compiled_and_served_by_name(tmp_path):
    files = {
        f"head.{suffix}": (rule_model() / f"segmenter.{suffix}").read_bytes()
        for suffix in ("onnx", "reference.npz")
    }
    backend, _ = open_backend(altered(rule_model(), tmp_path / "model", files), "openvino")
    stored = Model.open(rule_model()).reference("segmenter")
    np.testing.assert_array_equal(backend.run("head", stored)["mask"], stored["mask"])
