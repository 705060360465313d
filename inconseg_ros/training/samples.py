"""An endless, repeatable stream of augmented samples from several data sets."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator, default_rng
from torch.utils.data import Dataset

from inconseg_ros.architectures import Presentation
from inconseg_ros.recordings.datasets import Example
from inconseg_ros.recordings.pictures import Rgb
from inconseg_ros.sensing.arrays import Array, Colour, Size, sample, size_of
from inconseg_ros.training.crops import Crop, choose_crop
from inconseg_ros.training.depth_faults import spoil
from inconseg_ros.training.photometry import degrade, recolour, relight

_AS_TAKEN = 0.2
_WITHOUT_DEPTH = 0.25  # so that the model never comes to need it


def _as_another_camera(colour: Colour, rng: Generator) -> Colour:
    return degrade(recolour(relight(colour, rng), rng), rng)


@dataclass(frozen=True)
class Samples(Dataset):
    """Sample `index` is always the same, so a resumed run sees what it would have seen."""

    sets: Sequence[Sequence[Example]]
    shares: Sequence[float]
    presentation: Presentation
    crop_size: Size
    colours: Mapping[Rgb, int]
    seed: int = 0

    def __getitem__(self, index: int) -> dict[str, Array]:
        rng = default_rng([self.seed, index])
        example = self._draw(rng)
        colour, label = example.colour(), example.label(self.colours)
        assert label is not None
        crop = choose_crop(label, self.crop_size, self.presentation.size, rng)
        return self._view(example, colour, crop, rng) | {"label": crop.cut(label, self.crop_size)}

    def _draw(self, rng: Generator) -> Example:
        examples = self.sets[rng.choice(len(self.sets), p=np.divide(self.shares, sum(self.shares)))]
        return examples[int(rng.integers(len(examples)))]

    def _view(
        self, example: Example, colour: Colour, crop: Crop, rng: Generator
    ) -> dict[str, Array]:
        seen = crop.cut(colour, self.crop_size, blend=True)
        return {
            "colour": seen if rng.random() < _AS_TAKEN else _as_another_camera(seen, rng),
            "depth": self._depth(example, size_of(colour), crop, rng)[None],
        }

    def _depth(self, example: Example, frame: Size, crop: Crop, rng: Generator) -> Array:
        reduction = self.presentation.size[0] // self.presentation.depth_size[0]
        width, height = (side // reduction for side in self.crop_size)
        depth = None if rng.random() < _WITHOUT_DEPTH else example.depth()
        if depth is None:
            return np.zeros((height, width), np.float32)
        return spoil(crop.cut(sample(depth, frame), (width, height)), rng)
