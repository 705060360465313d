"""What the GPU's path asks of the modules, as far as a CPU can tell."""

import pytest

from inconseg_ros.runtime.backends.base import graphs_of
from inconseg_ros.runtime.model import Model

torch = pytest.importorskip("torch")

from inconseg_ros.runtime.networks import load_graph  # noqa: E402


@pytest.mark.parametrize("graph", graphs_of(Model.open()))
def test_a_module_runs_without_reading_values_as_a_cuda_graph_must(graph):
    """Meta tensors have shapes and no values."""
    model = Model.open()
    module, stored = load_graph(model, graph).to("meta"), model.reference(graph)
    if graph == "segmenter":
        module.half()
    outputs = module(*(torch.from_numpy(stored[name]).to("meta") for name in module.input_names))
    assert [output.shape for output in outputs] == [stored[n].shape for n in module.output_names]
    assert list(stored) == [*module.input_names, *module.output_names]
