"""Builds real engines. TensorRT-RTX does so with no GPU, though it cannot then load them."""

from importlib.util import find_spec

import pytest
from fixtures.backends import altered, quantised_model, without_gpu
from fixtures.rule_model import rule_model

from inconseg_ros.architectures import PAPER
from inconseg_ros.errors import InconsegError
from inconseg_ros.paths import data_folder
from inconseg_ros.runtime.backends import has_gpu
from inconseg_ros.runtime.backends.base import graphs_of
from inconseg_ros.runtime.manifest import Manifest
from inconseg_ros.runtime.model import MANIFEST, Model
from inconseg_ros.sensing.labels import DEFAULT_LABELS

pytest.importorskip("torch")
pytest.importorskip("tensorrt" if has_gpu() and find_spec("tensorrt") else "tensorrt_rtx")

from inconseg_ros.network.inconseg import InconSeg
from inconseg_ros.runtime.backends import builders, tensorrt
from inconseg_ros.runtime.backends.builders import LOG, trt
from inconseg_ros.training.quantisation import quantise
from inconseg_ros.training.quantisation.frames import generated
from inconseg_ros.training.saving import save_model

BUNDLED = [
    pytest.param(model, graph, precision, id=f"{model.name}-{graph}-{precision}")
    for model in (Model.open(path.parent) for path in data_folder("models").glob(f"*/{MANIFEST}"))
    for graph in graphs_of(model)
    for precision in ("fp32", "half", "int8")
    if precision != "int8" or model.has(f"{graph}.int8-gpu.onnx")
]


def build(model, graph, precision):
    return builders.ways_to_build(model, graph, precision, "onnx")[0]()


@pytest.mark.parametrize(("model", "graph", "precision"), BUNDLED)
def test_every_bundled_graph_builds(model, graph, precision):
    assert len(build(model, graph, precision)) > 10_000
    assert LOG.errors == []


def test_a_newly_quantised_graph_builds():
    assert len(build(quantised_model(), "segmenter", "int8")) > 10_000


def test_the_papers_layers_build_in_each_precision(tmp_path):
    narrow = {
        "colour_encoder": "resnet10t",
        "depth_encoder": "resnet10t",
        "widths": (256, 128, 64, 32, 16),
    }
    architecture = PAPER.presenting(size=(64, 64)).model_copy(update=narrow)
    manifest = Manifest(architecture=architecture, labels=DEFAULT_LABELS, trained_on="nothing")
    save_model(InconSeg(architecture, 3).eval(), manifest, tmp_path / "paper")
    scenes = generated(tmp_path / "scenes", 1, (128, 128))
    quantise(Model.open(tmp_path / "paper"), scenes, [], tmp_path / "quantised")
    for precision in ("fp32", "half", "int8"):
        assert len(build(Model.open(tmp_path / "quantised"), "segmenter", precision)) > 10_000


def test_unsigned_int8_is_refused_though_the_parser_only_warns():
    with pytest.raises(InconsegError, match=r"(?i)could not read the graph .*uint8"):
        builders.build_engine(quantised_model().file("segmenter.int8-cpu.onnx").read_bytes())


def test_a_graph_that_does_not_parse_is_one_line_with_the_reason():
    with pytest.raises(InconsegError, match=r"^TensorRT could not read the graph \(.+\)"):
        builders.build_engine(b"no graph")


def test_weak_typing_would_pin_all_of_depths_arithmetic_and_no_convolution():
    builder = trt.Builder(LOG)
    network = builder.create_network(0)
    parser = trt.OnnxParser(network, LOG)
    assert parser.parse(Model.open().file("segmenter.onnx").read_bytes())
    pinned = {layer.type for layer in builders.presentation_layers(network)}
    assert {trt.LayerType.ELEMENTWISE, trt.LayerType.POOLING, trt.LayerType.RESIZE} <= pinned
    assert not pinned & {trt.LayerType.CONVOLUTION, trt.LayerType.DECONVOLUTION}


@without_gpu
def test_an_engine_that_does_not_load_is_an_error_and_not_none():
    model = Model.open(rule_model())
    with pytest.raises(InconsegError, match=r"could not load the engine \(.*CUDA"):
        tensorrt.load_engine(build(model, "segmenter", "fp32"), model.reference("segmenter"))


def test_the_key_follows_all_that_an_engine_depends_on(tmp_path, monkeypatch):
    model = Model.open(rule_model())
    usual = {"model": model, "graph": "segmenter", "precision": "half", "gpu": "Orin"}

    def key(**changes):
        return str(tensorrt.engine_key(**usual | changes))

    assert key(model=altered(model.folder, tmp_path / "copy")) == key()
    retrained = altered(model.folder, tmp_path / "retrained", {"segmenter.onnx": b"other"})
    keys = [key(), key(model=retrained), key(graph="head"), key(precision="int8"), key(gpu="Thor")]
    for owner, name, value in (
        (trt, "__version__", "10.3.0"),
        (tensorrt.platform, "machine", lambda: "another"),
        (builders, "__file__", __file__),
    ):
        monkeypatch.setattr(owner, name, value)
        keys.append(key())
    assert len(set(keys)) == len(keys)


def test_ports_are_matched_by_name_or_else_by_order():
    names = ["mask", "confidence"]
    assert tensorrt.match_ports(names[::-1], names) == {name: name for name in names}
    ports = ["output0", "output1"]
    assert tensorrt.match_ports(ports, names) == {"mask": "output0", "confidence": "output1"}
