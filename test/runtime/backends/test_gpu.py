"""`make test-gpu` runs these."""

from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from unittest.mock import patch

import numpy as np
import pytest
from fixtures.backends import needs_gpu, obstacle_overlap, street
from fixtures.command import inconseg

from inconseg_ros import Segmenter
from inconseg_ros.runtime.backends.cache import engine_folder

LEAST_OVERLAP = {"fp32": 0.99, "half": 0.97, "int8": 0.8}
needs_tensorrt = pytest.mark.skipif(
    not (find_spec("tensorrt") or find_spec("tensorrt_rtx")), reason="TensorRT is not installed"
)


@pytest.fixture(autouse=True)
def _own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))


def assert_agrees_with_the_cpu(segmenter):
    with patch("torch.cuda.is_available", return_value=False):
        reference = Segmenter.load(None, "torch")
    assert reference.backend.device == "cpu"
    frames = [street(), (street()[0][:, ::-1].copy(), None)]
    results = [segmenter(*frame) for frame in frames]  # read later: each must outlive the next
    for frame, result in zip(frames, results, strict=True):
        expected = reference(*frame)
        overlap = obstacle_overlap(result.mask, expected.mask)
        assert overlap > LEAST_OVERLAP[segmenter.backend.precision]
        best = expected.detections[0].box
        assert any(each.box == pytest.approx(best, abs=8) for each in result.detections)


def engines():
    return {path: path.stat().st_mtime_ns for path in engine_folder().glob("*.engine")}


@needs_gpu
@pytest.mark.parametrize(
    ("backend", "precision"),
    [
        ("torch", "fp32"),
        ("torch", "half"),
        *(pytest.param("tensorrt", each, marks=needs_tensorrt) for each in LEAST_OVERLAP),
    ],
)
def test_the_gpu_agrees_with_the_cpu(backend, precision):
    segmenter = Segmenter.load(None, backend, precision)
    assert segmenter.backend.device != "cpu"
    assert_agrees_with_the_cpu(segmenter)


@needs_gpu
@needs_tensorrt
def test_auto_takes_tensorrt_and_the_engines_that_build_cached():
    assert inconseg("build").status == 0
    built = engines()
    segmenter = Segmenter.load()
    assert (segmenter.backend.name, segmenter.warnings) == ("tensorrt", [])
    assert built
    assert engines() == built


@needs_gpu
@pytest.mark.skipif(not find_spec("torch_tensorrt"), reason="Torch-TensorRT is not installed")
def test_torch_tensorrts_engines_feed_the_same_runtime():
    assert inconseg("build", "--builder", "torch-tensorrt", "--precision", "half").status == 0
    built = engines()
    assert_agrees_with_the_cpu(Segmenter.load(None, "tensorrt", "half"))
    assert engines() == built


@needs_gpu
@pytest.mark.parametrize("backend", ["torch", pytest.param("tensorrt", marks=needs_tensorrt)])
def test_other_threads_may_run_what_one_loaded(backend):
    segmenter = Segmenter.load(None, backend)
    expected = segmenter(*street()).mask
    with ThreadPoolExecutor(2) as pool:
        for mask in pool.map(lambda _: segmenter(*street()).mask, range(8)):
            np.testing.assert_array_equal(mask, expected)
