"""What detections add to a frame, and what more regions add to the detections."""

import math
from collections.abc import Iterator
from pathlib import Path
from time import perf_counter

from inconseg_ros.benchmarks.bench import Bench
from inconseg_ros.benchmarks.lines import Line, summarised
from inconseg_ros.network.rfcn.detector import Rfcn
from inconseg_ros.runtime.model import Model
from inconseg_ros.runtime.networks import load_detector, load_network
from inconseg_ros.runtime.segmenter import Segmenter
from inconseg_ros.training.saving import save_model

_FEW, _MANY = 30, 300


def detection(bench: Bench) -> Iterator[Line]:
    if not bench.segmenter.detects:
        yield Line("this model has no detector", math.nan, "")
        return
    segmenters = [bench.segmenter]
    for regions in (_FEW, _MANY):
        folder = _with_regions(bench.segmenter.model, regions, bench.scratch / f"{regions} regions")
        # Heads run in fp32 at every precision, and these copies have no int8 graphs.
        with bench.keeping_no_engines():
            segmenters.append(Segmenter.load(folder, bench.segmenter.backend.name, "fp32"))
    views = bench.views()
    masks: list[list[float]] = [[] for _ in segmenters]
    boxes: list[list[float]] = [[] for _ in segmenters]
    # In turns, so that a change in the machine's load falls on all alike. Run -1 warms up.
    for run in range(-1, bench.runs):
        view = views[run % len(views)]
        for index, segmenter in enumerate(segmenters):
            start = perf_counter()
            result = segmenter(view.colour, view.depth)
            _ = result.mask
            masked = perf_counter()
            _ = result.detections
            if run >= 0:
                boxes[index].append(perf_counter() - masked)
                masks[index].append(masked - start)
    frame, few = summarised("the mask", masks[0]), summarised(f"{_FEW} regions", boxes[1])
    yield frame
    yield summarised("detections", boxes[0]).share_of(frame)
    yield few
    yield summarised(f"{_MANY} regions", boxes[2]).share_of(few)


def _with_regions(model: Model, regions: int, folder: Path) -> Path:
    """The same weights in another graph: the number of regions is one of its fixed shapes."""
    trained = load_detector(model)
    shape = trained.shape.model_copy(update={"regions": regions})
    detector = Rfcn(trained.trunk, shape, trained.classes)
    detector.load_state_dict(trained.state_dict())
    save_model(load_network(model), model.manifest, folder, detector=detector)
    return folder
