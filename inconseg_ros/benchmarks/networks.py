"""`Segmenter`, and the published network in each precision, beside that network in eager fp32."""

from collections.abc import Callable, Iterator
from functools import cache

import torch
from torch import nn

from inconseg_ros.architectures import PAPER
from inconseg_ros.benchmarks.bench import Bench
from inconseg_ros.benchmarks.limit import arithmetic_limit
from inconseg_ros.benchmarks.lines import Line, timed, timed_in_turns
from inconseg_ros.network.inconseg import InconSeg
from inconseg_ros.recordings.datasets import open_dataset, write_example
from inconseg_ros.runtime.backends import open_backend
from inconseg_ros.runtime.feeds import make_feeds
from inconseg_ros.runtime.manifest import Manifest
from inconseg_ros.runtime.model import SEGMENTER, Model
from inconseg_ros.runtime.networks import load_network
from inconseg_ros.sensing.labels import DEFAULT_LABELS
from inconseg_ros.training.quantisation import quantise
from inconseg_ros.training.saving import save_model

_RUNS_OF_A_SMALL_NETWORK = 100  # for each run of `paper`


def segmenter(bench: Bench) -> Iterator[Line]:
    model, views = bench.segmenter, bench.views()
    presentation = model.model.manifest.architecture.presentation
    inputs = [(view.colour, view.depth) for view in views] * bench.runs
    feeds = make_feeds(presentation, *inputs[0])
    results = [model(*inputs[run]) for run in range(bench.runs + 1)]
    calls: dict[str, Callable[[int], object]] = {
        "Segmenter, 1280x720": lambda run: model(*inputs[run]).mask,
        # Of another frame, as this one is now in the processor's caches.
        "- resizing": lambda run: make_feeds(presentation, *inputs[run - 2]),
        "- the network": lambda _: model.backend.run(SEGMENTER, feeds),
        "- enlarging the mask": lambda _: results.pop().mask,
    }
    whole, *stages = timed_in_turns(calls, bench.runs)
    yield _eager(bench)
    yield whole.faster_than(_eager(bench))
    yield from (stage.share_of(whole) for stage in stages)
    yield from arithmetic_limit(load_network(model.model), feeds, _device(bench))


def paper(bench: Bench) -> Iterator[Line]:
    view, folder = bench.views()[0], bench.scratch / "paper"
    manifest = Manifest(architecture=PAPER, labels=DEFAULT_LABELS, trained_on="nothing")
    save_model(_untrained(), manifest, folder)
    if "int8" in bench.segmenter.backend.supported:
        write_example(bench.scratch / "calibration", "frame", view.colour, depth=view.depth)
        calibration = open_dataset(bench.scratch / "calibration")
        quantise(Model.open(folder), calibration, [], folder, overwrite=True)
    with bench.keeping_no_engines():
        backend, _ = open_backend(Model.open(folder), bench.segmenter.backend.name, "fp32")
    feeds = make_feeds(PAPER.presentation, view.colour, view.depth)
    yield _eager(bench)
    for precision in backend.supported:
        with bench.keeping_no_engines():
            backend.prepare(precision)
        name = f"paper on {backend.name}, {precision}"
        line = timed(name, lambda _: backend.run(SEGMENTER, feeds), _few(bench))
        yield line.faster_than(_eager(bench))
    yield from arithmetic_limit(_untrained(), feeds, _device(bench))


def _few(bench: Bench) -> int:
    return max(1, bench.runs // (_RUNS_OF_A_SMALL_NETWORK if _device(bench) == "cpu" else 1))


def _device(bench: Bench) -> str:
    return "cpu" if bench.segmenter.backend.device == "cpu" else "cuda"


def _untrained() -> InconSeg:
    """The time does not depend on the weights, as long as none is zero."""
    network = InconSeg(PAPER, len(DEFAULT_LABELS)).eval()
    for layer in network.modules():
        if isinstance(layer, nn.BatchNorm2d) and not layer.weight.any():
            nn.init.constant_(layer.weight, 0.1)
    # One class wins everywhere, or rounding would flip near-ties and fail the reference check.
    network.state_dict()["fusions.2.merge.bias"][0] = 20
    return network


@cache
def _eager(bench: Bench) -> Line:
    device, view = _device(bench), bench.views()[0]
    network = _untrained().to(device)
    feeds = make_feeds(PAPER.presentation, view.colour, view.depth).values()

    @torch.inference_mode()
    def run(_: int) -> object:
        return network(*(torch.from_numpy(feed).to(device) for feed in feeds)).logits.cpu()

    return timed("paper in eager fp32", run, _few(bench))
