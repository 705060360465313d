"""Picks the frames to calibrate and to measure on."""

from collections.abc import Sequence
from itertools import islice, zip_longest
from pathlib import Path

import numpy as np

from inconseg_ros.recordings.datasets import Example, open_dataset, write_example
from inconseg_ros.recordings.scenes import drive
from inconseg_ros.sensing.arrays import Size

_FRAMES_A_STREET = 8
_STEP = 4.1  # metres, so that those frames span the street


def spread(sets: Sequence[Sequence[Example]], count: int) -> list[Example]:
    """Up to `count` frames, drawn from each set in turn so that a small one counts too."""
    rng = np.random.default_rng(0)
    shuffled = ([examples[i] for i in rng.permutation(len(examples))] for examples in sets)
    in_turn = (example for turn in zip_longest(*shuffled) for example in turn if example)
    return list(islice(in_turn, count))


def generated(folder: Path, count: int, size: Size) -> list[Example]:
    """Writes labelled scenes with a stereo matcher's depth. Seed 0 is the reference frame's."""
    for first in range(0, count, _FRAMES_A_STREET):
        street = drive(min(_FRAMES_A_STREET, count - first), size, seed=1 + first, step=_STEP)
        for index, frame in enumerate(street, first):
            disparity = np.where(frame.disparity > 0, frame.disparity, np.nan)
            depth = (frame.intrinsics.fx * frame.baseline / disparity).astype(np.float32)
            write_example(folder, f"{index:04}", frame.colour, frame.true_mask, depth)
    return open_dataset(folder)
