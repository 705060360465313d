"""Each feature from 320x180 to 3840x2160. No cost may grow faster than the pixels."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from operator import attrgetter

from inconseg_ros.benchmarks.bench import Bench
from inconseg_ros.benchmarks.lines import Line, timed
from inconseg_ros.benchmarks.offline import segment_bag
from inconseg_ros.recordings.datasets import open_dataset, write_example
from inconseg_ros.runtime.perception import Perceiver
from inconseg_ros.sensing.arrays import Size

SIZES = ((320, 180), (1280, 720), (3840, 2160))
_OUTPUTS = ("mask", "confidence", "depth", "points", "obstacle_points", "detections", "overlay")


def across_sizes(feature: str, measure: Callable[[Size], Line]) -> Iterator[Line]:
    before = None
    for size in SIZES:
        line = replace(measure(size), name="{}, {}x{}".format(feature, *size))
        pixels = size[0] * size[1]
        if before is not None:
            growth = f"for {pixels // before[1]} times the pixels"
            line = replace(line, ratio=line.value / before[0], ratio_is=growth)
        before = line.value, pixels
        yield line


def sizes(bench: Bench) -> Iterator[Line]:
    runs = max(3, bench.runs // 20)

    def output(name: str) -> Callable[[Size], Line]:
        def measure(size: Size) -> Line:
            perceiver, read = Perceiver(bench.segmenter), attrgetter(name)
            frames = [view.frame() for view in bench.views(size)] * runs
            return timed(name, lambda run: read(perceiver(frames[run])), runs)

        return measure

    def training_sample(size: Size) -> Line:
        from inconseg_ros.training.samples import Samples

        folder, view = bench.scratch / f"set{size[0]}", bench.views(size)[0]
        write_example(folder, "frame", view.colour, bench.segmenter(view.colour).mask, view.depth)
        shown = bench.segmenter.model.manifest.architecture.presentation
        return timed(
            "", Samples([open_dataset(folder)], [1], shown, shown.size, {}).__getitem__, runs
        )

    for name in _OUTPUTS:
        yield from across_sizes(name, output(name))
    yield from across_sizes(
        "segment (mean)", lambda size: Line("", segment_bag(bench, size, runs)[0])
    )
    yield from across_sizes("training sample", training_sample)
