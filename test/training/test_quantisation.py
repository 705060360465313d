import numpy as np
import pytest
from fixtures.backends import obstacle_overlap, quantised_model, street

from inconseg_ros import Segmenter

pytest.importorskip("torch")

import onnx
import torch

from inconseg_ros.runtime.backends.openvino import compile_network, core
from inconseg_ros.runtime.backends.rewriting import take_apart
from inconseg_ros.training.quantisation.calibration import Statistics
from inconseg_ros.training.quantisation.frames import spread
from inconseg_ros.training.quantisation.rounding import round_compensating
from inconseg_ros.training.quantisation.simulation import in_floats, rounding
from inconseg_ros.training.quantisation.tolerance import Measurement, tolerated


def int8_graph(kind):
    return onnx.load(quantised_model().file(f"segmenter.int8-{kind}.onnx"))


def test_int8_stays_close_to_fp32_on_a_new_frame():
    folder = quantised_model().folder
    whole, rounded = (Segmenter.load(folder, "openvino", each) for each in ("fp32", "int8"))
    assert 0.8 < obstacle_overlap(whole(*street()).mask, rounded(*street()).mask) < 1


def test_the_cpus_int8_kernels_lose_no_more_than_the_rounding_does():
    """They would where sums saturate, or where OpenVINO misreads the graph."""
    stored = quantised_model().reference("segmenter")

    def loss(graph):
        answer = compile_network(core.read_model(graph.SerializeToString()), set(stored))(stored)
        return np.abs(answer["confidence"].astype(int) - stored["confidence"]).mean()

    assert loss(int8_graph("cpu")) < 1.4 * loss(in_floats(int8_graph("cpu")))


def test_tensorrts_graph_is_symmetric_and_covers_nearly_all_weights():
    graph = int8_graph("gpu")
    onnx.checker.check_model(graph, full_check=True)
    nodes, weights = take_apart(graph)
    zeros = [weights[node.input[2]] for node in nodes if node.op_type.endswith("uantizeLinear")]
    assert {(zero.dtype.name, zero.any()) for zero in zeros} == {("int8", False)}
    sizes = [(array.size, array.dtype == np.int8) for array in weights.values()]
    assert sum(size for size, rounded in sizes if rounded) > 0.9 * sum(size for size, _ in sizes)


def statistics_of(*frames):
    seen = Statistics()
    for channels in frames:
        seen.add(np.array(channels, np.float32)[None, :, None])
    return seen


def test_compensating_halves_the_error_of_rounding_where_channels_are_alike():
    rng = np.random.default_rng(0)
    inputs = rng.normal(size=(32, 4)) @ rng.normal(size=(4, 500)) + rng.normal(0, 0.1, (32, 500))
    weights = rng.uniform(-63, 63, (32, 16)).astype(np.float32)
    rounded = round_compensating(weights, statistics_of(inputs).products, 63)
    plain, ours = (np.std((each - weights).T @ inputs) for each in (np.rint(weights), rounded))
    assert ours < plain / 2
    np.testing.assert_array_equal(rounded, np.rint(rounded).clip(-63, 63))


def test_a_layer_that_saw_only_zeros_is_rounded_plainly():
    seen, weights = statistics_of(np.zeros((2, 9))), np.array([[1.2], [-2.7]], np.float32)
    assert round_compensating(weights, seen.products, 63).tolist() == [[1], [-3]]
    assert seen.reach(255) == 0


def test_a_range_clips_a_stray_value_but_not_the_one_frame_that_has_depth():
    usual = np.linspace(0, 1, 1_000_000)[None]
    assert 0.97 < statistics_of(usual, [[2.0]]).reach(127) < 1.2
    assert statistics_of(*[0 * usual[:, ::100]] * 99, usual[:, ::100]).reach(127) > 0.97


def test_simulated_bf16_rounds_more_than_fp16():
    model = quantised_model()
    stored = model.reference("segmenter")
    fp16, bf16 = (
        np.mean(rounding(model, dtype)(stored)["confidence"] != stored["confidence"])
        for dtype in (torch.float16, torch.bfloat16)
    )
    assert 0 < fp16 < bf16 / 2


def measured(negative=0.5, bf16=0.5, int8=0.5, fault=None):
    return [
        Measurement("fp32", "fp32", [0.9, negative]),
        Measurement("fp16", "half", [0.9, negative]),
        Measurement("bf16", "half", [0.9, negative and bf16]),
        Measurement("int8", "int8", [0.95, negative and int8], fault),
    ]


@pytest.mark.parametrize(
    ("measurements", "before", "after"),
    [
        (measured(int8=0.491), "fp32", "fp32 half int8"),
        (measured(int8=0.489), "fp32 int8", "fp32 half"),
        (measured(bf16=0.489), "fp32 half", "fp32 int8"),
        (measured(fault="mask is off"), "fp32", "fp32 half"),
        (measured(negative=None), "fp32", "fp32"),
        (measured(negative=None), "fp32 half int8", "fp32 half"),
        ([], "fp32 half int8", "fp32 half"),
    ],
)
def test_a_precision_is_tolerated_only_if_no_class_loses_over_a_point(measurements, before, after):
    assert tolerated(measurements, before.split()) == tuple(after.split())


def test_a_small_set_counts_beside_a_large_one():
    large = [f"frame {index}" for index in range(100)]
    picked = spread([large, ["a", "b"]], 10)
    assert len(set(picked)) == 10
    assert {"a", "b"} < set(picked)
    assert set(picked) - {*large[:10], "a", "b"}
