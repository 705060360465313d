"""Turns a trained network into a model folder."""

from pathlib import Path

from inconseg_ros.network.deployed import Deployed
from inconseg_ros.network.export import export_graph
from inconseg_ros.network.inconseg import InconSeg
from inconseg_ros.network.weights import save_weights
from inconseg_ros.recordings.scenes import drive
from inconseg_ros.runtime.feeds import make_feeds
from inconseg_ros.runtime.manifest import Manifest
from inconseg_ros.runtime.model import SEGMENTER, WEIGHTS, writing_model


def save_model(
    network: InconSeg, manifest: Manifest, folder: Path, overwrite: bool = False
) -> None:
    presentation = manifest.architecture.presentation
    frame = next(drive(1, presentation.size))
    feeds = make_feeds(presentation, frame.colour, frame.true_depth)
    deployed = Deployed(network.cpu().float())
    with writing_model(folder, manifest, overwrite) as draft:
        save_weights(network, draft / WEIGHTS)
        export_graph(deployed, feeds, deployed.output_names, draft / SEGMENTER)
