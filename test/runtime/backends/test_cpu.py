import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import patch

import numpy as np
import pytest
from fixtures.backends import obstacle_overlap, street
from fixtures.rule_model import rule_model

from inconseg_ros import Segmenter
from inconseg_ros.errors import InconsegError
from inconseg_ros.runtime.backends import open_backend, openvino
from inconseg_ros.runtime.model import Model


def test_openvino_agrees_with_pytorch_on_a_new_frame():
    pytest.importorskip("torch")
    tuned, reference = (Segmenter.load(None, name, "fp32") for name in ("openvino", "torch"))
    for frame in (street(), street()[:1]):
        ours, theirs = tuned(*frame), reference(*frame)
        assert obstacle_overlap(ours.mask, theirs.mask) > 0.99
        assert np.abs(ours.confidence.astype(int) - theirs.confidence).mean() < 0.2


def test_bf16_is_kept_from_depths_presentation_by_a_cut_that_changes_nothing():
    model = Model.open()
    stored = model.reference("segmenter")
    network = openvino.core.read_model(model.file("segmenter.onnx"))
    answer = openvino.compile_mixed(network, set(stored), "f32")(stored)
    assert obstacle_overlap(answer["mask"], stored["mask"]) > 0.999
    # What remains, which would run in bf16, no longer reads the metres.
    assert not network.input("depth").get_target_inputs() & {
        port for node in network.get_ordered_ops() for port in node.inputs()
    }
    assert len(network.inputs) == 3


def test_bf16_agrees_with_fp32_on_a_new_frame():
    full = Segmenter.load(None, "openvino", "fp32")
    if "half" not in full.backend.supported:
        pytest.skip("this CPU has no bf16")
    half = Segmenter.load(None, "openvino", "half")
    assert obstacle_overlap(half(*street()).mask, full(*street()).mask) > 0.97


def test_one_thread_gives_the_same_mask_and_is_what_openvino_takes():
    expected = Segmenter.load(None, "openvino")(*street()).mask
    with patch.object(openvino, "_runner", wraps=openvino._runner) as runner:
        mask = Segmenter.load(None, "openvino", threads=1)(*street()).mask
    assert {call.args[0].get_property("INFERENCE_NUM_THREADS") for call in runner.mock_calls} == {1}
    assert obstacle_overlap(mask, expected) > 0.999


def test_int8_is_compiled_once_and_serves_alike_where_nothing_can_be_kept(tmp_path, monkeypatch):
    def mask_and_compilations(**cores):
        with patch.object(openvino.core, "compile_model", wraps=openvino.core.compile_model) as spy:
            segmenter = Segmenter.load(None, "openvino", "int8", **cores)
        assert not segmenter.warnings
        return segmenter(*street()).mask.tobytes(), spy.call_count

    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    mask, compilations = mask_and_compilations()
    assert mask_and_compilations() == (mask, compilations - 1)
    assert mask_and_compilations(threads=2, lanes=2) == (mask, compilations - 1)
    monkeypatch.setenv("XDG_CACHE_HOME", os.devnull)
    assert mask_and_compilations() == (mask, compilations)


@pytest.mark.parametrize("threads", [-1, 1.5, "2", 1 << 40])
def test_a_bad_number_of_threads_is_named(threads):
    with pytest.raises(InconsegError, match="threads is"):
        Segmenter.load(threads=threads)


@pytest.mark.parametrize("lanes", [0, 1.5, 17])
def test_a_bad_number_of_lanes_is_named(lanes):
    with pytest.raises(InconsegError, match="lanes is"):
        Segmenter.load(lanes=lanes)


@pytest.mark.parametrize(("precision", "threads"), [("fp32", 0), ("int8", 0), ("int8", 1)])
def test_calls_that_share_lanes_each_get_their_own_answer(precision, threads):
    colour, depth = street()
    frames = [(np.roll(colour, shift, 1), np.roll(depth, shift, 1)) for shift in range(0, 200, 40)]
    segmenter = Segmenter.load(None, "openvino", precision, threads, lanes=2)

    def answer(frame):
        result = segmenter(*frame)
        return result.mask.tobytes(), result.detections

    expected = [answer(frame) for frame in frames]
    assert len({mask for mask, _ in expected}) == len(frames)
    with ThreadPoolExecutor(3) as callers:
        assert list(callers.map(answer, 4 * frames)) == 4 * expected


def test_a_failure_while_running_is_one_line_and_the_next_frame_is_served():
    model = Model.open(rule_model())
    backend, _ = open_backend(model, "openvino")
    stored = model.reference("segmenter")
    with pytest.raises(InconsegError, match=r"^the openvino back end failed: .*$"):
        backend.run("segmenter", stored | {"depth": np.zeros((3, 3), np.float32)})
    np.testing.assert_array_equal(backend.run("segmenter", stored)["mask"], stored["mask"])


def test_openvino_leaves_no_file_and_opens_no_socket(tmp_path):
    script = (
        "import sys\n"
        "def refuse(event, _):\n"
        "    if event.startswith(('socket.', 'urllib.', 'os.fork')):\n"
        "        print(event)\n"
        "        raise RuntimeError(event)\n"
        "sys.addaudithook(refuse)\n"
        "from inconseg_ros import Segmenter\n"
        "Segmenter.load(sys.argv[1], 'openvino')\n"
        "print([name for name, module in sys.modules.items() if module and '_telemetry' in name])"
    )
    # The telemetry package holds back where it sees CI, which would prove nothing.
    environment = {name: value for name, value in os.environ.items() if name != "CI"}
    said = subprocess.check_output(
        [sys.executable, "-c", script, rule_model()],
        env=environment | {"HOME": str(tmp_path)},
        cwd=tmp_path,
        text=True,
    )
    assert said == "[]\n"
    assert not list(tmp_path.iterdir())
