"""inconseg import"""

from enum import Enum
from pathlib import Path
from typing import Annotated

import typer

from inconseg_ros.cli.options import OverwriteOption


class Modality(str, Enum):
    depth = "depth"
    disparity = "disparity"


def import_(
    checkpoint: Annotated[Path, typer.Argument(help="The authors' final.pth.")],
    out: Annotated[Path, typer.Option(help="The model folder to write.")],
    modality: Annotated[
        Modality, typer.Option(help="What it was trained on; the file itself does not say.")
    ] = Modality.depth,
    overwrite: OverwriteOption = False,
) -> None:
    """Turn a checkpoint from InconSeg's authors into a model folder."""
    from inconseg_ros.architectures import PAPER, PAPER_ON_DISPARITY
    from inconseg_ros.network.authors import read_checkpoint
    from inconseg_ros.runtime.manifest import Manifest
    from inconseg_ros.runtime.model import check_destination
    from inconseg_ros.sensing.labels import DEFAULT_LABELS
    from inconseg_ros.training.saving import save_model

    check_destination(out, overwrite)
    architecture = PAPER if modality is Modality.depth else PAPER_ON_DISPARITY
    origin = f"imported from {checkpoint.name}"
    manifest = Manifest(architecture=architecture, labels=DEFAULT_LABELS, trained_on=origin)
    save_model(read_checkpoint(checkpoint, architecture), manifest, out, overwrite)
    typer.echo(f"Wrote {out}, which presents {modality.value} to the network.")
