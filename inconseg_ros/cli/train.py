"""inconseg train"""

from pathlib import Path
from typing import Annotated

import typer

from inconseg_ros.architectures import MAX_BINS
from inconseg_ros.cli.classes import ClassesOption, parse_classes
from inconseg_ros.cli.options import ModelOption, OverwriteOption
from inconseg_ros.cli.progress import progress


def train(
    data: Annotated[list[Path], typer.Argument(help="Data set folders.")],
    out: Annotated[Path, typer.Option(help="The model folder to write.")],
    model: ModelOption = None,
    architecture: Annotated[
        str | None,
        typer.Option(help="Train `fast`, `paper` or `rfcn` afresh, instead of fine-tuning."),
    ] = None,
    input_size: Annotated[
        tuple[int, int] | None,
        typer.Option(min=64, metavar="WIDTH HEIGHT", help="Of a network trained afresh."),
    ] = None,
    classes: ClassesOption = None,
    share: Annotated[
        list[float] | None,
        typer.Option(min=0, help="One for each set: how often it is drawn. By default, by size."),
    ] = None,
    steps: Annotated[
        int, typer.Option(min=0, help="0 leaves the masks as they are, to train only the head.")
    ] = 1000,
    detector_steps: Annotated[
        int | None,
        typer.Option(
            min=0,
            help="Of the detector head, after the masks; 0 leaves it out. "
            "By default as --steps, if the model has a head.",
        ),
    ] = None,
    bins: Annotated[
        int | None, typer.Option(min=1, max=MAX_BINS, help="Start a new detector with this k.")
    ] = None,
    class_specific: Annotated[
        bool, typer.Option("--class-specific", help="Start a new detector with a box per class.")
    ] = False,
    batch_size: Annotated[int, typer.Option(min=2, help="For each process.")] = 8,
    learning_rate: Annotated[
        float | None,
        typer.Option(
            min=0,
            help="Of the first part trained. For masks, 0.002 afresh, 0.0005 to fine-tune.",
        ),
    ] = None,
    crop: Annotated[
        tuple[int, int] | None,
        typer.Option(min=64, metavar="WIDTH HEIGHT", help="By default, the input's size."),
    ] = None,
    paper_loss: Annotated[
        bool, typer.Option(help="Sum the eight losses unweighted, with no overlap term.")
    ] = False,
    pretrained: Annotated[bool, typer.Option(help="Start afresh from ImageNet encoders.")] = True,
    workers: Annotated[int, typer.Option(min=0, help="Processes that load data.")] = 2,
    checkpoint_every: Annotated[int, typer.Option(min=1, metavar="STEPS")] = 100,
    seed: Annotated[int, typer.Option(min=0)] = 0,
    overwrite: OverwriteOption = False,
) -> None:
    """Fine-tune a model, or train one afresh. The same command resumes after a kill."""
    from inconseg_ros.training.job import run_job
    from inconseg_ros.training.options import Job

    labels, colours = parse_classes(classes or [])
    job = Job(
        data=data,
        out=out,
        model=model,
        architecture=architecture,
        input_size=input_size,
        labels=labels,
        colours=colours,
        shares=share or [],
        steps=steps,
        detector_steps=detector_steps,
        bins=bins,
        class_specific=class_specific,
        batch_size=batch_size,
        learning_rate=learning_rate,
        crop_size=crop,
        paper_loss=paper_loss,
        pretrained=pretrained,
        workers=workers,
        checkpoint_every=checkpoint_every,
        seed=seed,
        overwrite=overwrite,
    )
    run_job(job, progress, typer.echo)
