"""Turns a trained network into a model folder."""

from pathlib import Path

import torch

from inconseg_ros.network.deployed import Deployed
from inconseg_ros.network.export import export_graph
from inconseg_ros.network.inconseg import InconSeg
from inconseg_ros.network.rfcn.detector import Rfcn
from inconseg_ros.network.weights import save_weights
from inconseg_ros.recordings.scenes import drive
from inconseg_ros.runtime.detector import DETECTOR, DETECTOR_WEIGHTS
from inconseg_ros.runtime.feeds import make_feeds
from inconseg_ros.runtime.manifest import Manifest
from inconseg_ros.runtime.model import SEGMENTER, WEIGHTS, writing_model
from inconseg_ros.sensing.arrays import Array


def save_model(
    network: InconSeg | None,
    manifest: Manifest,
    folder: Path,
    overwrite: bool = False,
    detector: Rfcn | None = None,
) -> None:
    """The manifest names a detector if, and only if, one is given."""
    manifest = manifest.model_copy(update={"detector": detector.shape if detector else None})
    presentation = manifest.architecture.presentation
    frame = next(drive(1, presentation.size))
    feeds = make_feeds(presentation, frame.colour, frame.true_depth)
    with writing_model(folder, manifest, overwrite) as draft:
        if network:
            deployed = Deployed(network.cpu().float(), sharing=detector is not None)
            save_weights(network, draft / WEIGHTS)
            feeds = export_graph(deployed, feeds, deployed.output_names, draft / SEGMENTER)
        if detector:
            save_weights(detector.cpu().float(), draft / DETECTOR_WEIGHTS)
            inputs = {name: _compressible(feeds[name]) for name in detector.input_names}
            export_graph(detector, inputs, detector.output_names, draft / DETECTOR)


def _compressible(feed: Array) -> Array:
    """Cut to bf16's eight bits, which halves the reference file."""
    return torch.from_numpy(feed).bfloat16().float().numpy().astype(feed.dtype)
