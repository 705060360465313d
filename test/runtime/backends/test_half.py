import numpy as np
import pytest

from inconseg_ros.runtime.backends.reference import disagreement
from inconseg_ros.runtime.model import Model

pytest.importorskip("onnx")

import onnx
from onnx.reference import ReferenceEvaluator

from inconseg_ros.runtime.backends.half import to_half

# 3000 + x and 3000 + y lose their fractions in half precision.
GRAPH = """
<ir_version: 8, opset_import: ["" : 17]>
g (float[1,1,2,2] far) => (float[1,1,2,2] features, float[1,1,4,4] shifted)
<float offset = {3000}, float[1,1,1,1] kernel = {0.3}, float[4] scales = {1, 1, 2, 2}>
{
    same = Identity (kernel)
    near = Sub (far, offset)
    first = Conv (near, kernel)
    features = Relu (first)
    larger = Resize (features, , scales)
    second = Conv (larger, same)
    shifted = Add (second, offset)
}
"""


def test_only_what_lies_between_convolutions_is_rounded():
    whole = onnx.parser.parse_model(GRAPH)
    halved = to_half(whole)
    onnx.checker.check_model(halved, full_check=True)
    feeds = {"far": np.float32([[[[3000.1, 3000.4], [2999.5, 3001.7]]]])}
    exact, rounded = (ReferenceEvaluator(each).run(None, feeds) for each in (whole, halved))
    for ours, theirs in zip(rounded, exact, strict=True):
        assert ours.dtype == np.float32
        np.testing.assert_allclose(ours, theirs, rtol=0, atol=2e-3)
    np.testing.assert_array_equal(rounded[0], rounded[0].astype(np.float16))
    assert (rounded[0] != exact[0]).any()


def test_the_default_models_half_graph_gives_the_stored_answer():
    """In OpenVINO, which proves the wiring and the weights' rounding but computes in fp32."""
    from inconseg_ros.runtime.backends.openvino import compile_network, core

    model = Model.open()
    halved = to_half(onnx.load(model.file("segmenter.onnx")))
    onnx.checker.check_model(halved, full_check=True)
    types = {weight.name: weight.data_type for weight in halved.graph.initializer}
    kernels = {types[node.input[1]] for node in halved.graph.node if "Conv" in node.op_type}
    assert kernels == {onnx.TensorProto.FLOAT16}
    stored = model.reference("segmenter")
    run = compile_network(core.read_model(halved.SerializeToString()), set(stored))
    assert disagreement(run(stored), stored, "half") is None
