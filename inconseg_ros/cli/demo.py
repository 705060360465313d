"""`inconseg demo`."""

import os
import shutil
import time
from importlib.util import find_spec
from pathlib import Path
from statistics import median
from typing import Annotated, NamedTuple

import typer

from inconseg_ros.cli.options import (
    BackendChoice,
    BackendOption,
    ModelOption,
    PrecisionChoice,
    PrecisionOption,
)
from inconseg_ros.cli.progress import progress
from inconseg_ros.errors import InconsegError
from inconseg_ros.sensing.arrays import Colour

SIZE = (640, 360)
RATE = 15.0  # Hz, as recorded and as animated
MAX_FRAMES = 600
ENGINE_BUILD = 1800.0  # seconds that a first start may take

BAG, ANIMATION, MARK = "drive", "overlay.gif", ".inconseg_demo"


class Shown(NamedTuple):
    overlay: Colour
    latency: float  # seconds


def demo(
    out: Annotated[Path, typer.Option(help="A folder for the bag and the animation.")] = Path(
        "demo"
    ),
    frames: Annotated[int, typer.Option(min=1, max=MAX_FRAMES, help="The drive's length.")] = 45,
    model: ModelOption = None,
    backend: BackendOption = BackendChoice.auto,
    precision: PrecisionOption = PrecisionChoice.auto,
) -> None:
    """Generate a stereo drive, replay it through the node, and write an overlay animation."""
    from inconseg_ros.recordings.bag_writer import write_stereo_bag
    from inconseg_ros.recordings.scenes import drive
    from inconseg_ros.runtime.model import Model

    Model.open(model)  # fails sooner than a drive is generated
    _clear(out)
    write_stereo_bag(out / BAG, progress(drive(frames, SIZE), "Generating a drive", frames), RATE)
    choice = {"model": model or "", "backend": backend.value, "precision": precision.value}
    if find_spec("rclpy"):
        shown, route = _through_node(out / BAG, choice), "from publishing to the node's overlay"
    else:
        typer.echo("rclpy is not installed, so the node's steps run offline, without ROS.")
        shown, route = _offline(out / BAG, choice), "from the frame to its overlay"
    _animate([each.overlay for each in shown], out / ANIMATION)
    latencies = [each.latency for each in shown]
    typer.echo(
        f"{len(shown)} frames of {SIZE[0]}x{SIZE[1]}, one after another: "
        f"rate {len(shown) / sum(latencies):.1f} Hz, "
        f"median latency {1000 * median(latencies):.1f} ms {route}\n"
        f"Animation: {out / ANIMATION}\nBag: {out / BAG}"
    )


def _clear(out: Path) -> None:
    """An earlier demo's results are replaced; anything else of their names is the user's."""
    if (out / MARK).exists():
        shutil.rmtree(out / BAG, ignore_errors=True)
    elif taken := [out / name for name in (BAG, ANIMATION) if (out / name).exists()]:
        raise InconsegError(f"{taken[0]} is not an earlier demo's: choose another --out")
    out.mkdir(parents=True, exist_ok=True)
    (out / MARK).touch()


def _through_node(path: Path, choice: dict[str, str]) -> list[Shown]:
    from inconseg_ros.cli.playback import Player, input_names
    from inconseg_ros.paths import data_folder
    from inconseg_ros.recordings.bag import Bag
    from inconseg_ros.recordings.bag_messages import IMAGE
    from inconseg_ros.recordings.bag_topics import find_topics
    from inconseg_ros.ros import transport
    from inconseg_ros.ros.process import NodeClient, NodeProcess
    from inconseg_ros.sensing.colour import decode_colour

    os.environ.update(transport.isolation_variables())
    os.environ.update(transport.profile_variables(data_folder("config")))
    shown: list[Shown] = []
    overlays: list[Colour] = []
    with NodeProcess(choice) as node, NodeClient(node) as client, Bag(path) as bag:
        player = Player(client, bag, input_names(bag, find_topics(bag)))
        client.listen("inconseg/overlay", IMAGE, lambda each: overlays.append(decode_colour(each)))
        typer.echo("Starting the node")
        client.expect_serving("overlay", seconds=ENGINE_BUILD)
        typer.echo("Running {model} on {backend}, {precision}, {device}".format(**client.values))
        for record in progress(player.records(), "Replaying", player.total):
            sent = time.perf_counter()
            player.publish(record)
            if record.topic.type == IMAGE:  # in step, so that a slow machine skips no frame
                client.expect("overlay", lambda: overlays)
                shown.append(Shown(overlays.pop(), time.perf_counter() - sent))
    return shown


def _offline(path: Path, choice: dict[str, str]) -> list[Shown]:
    from inconseg_ros.recordings.bag import Bag
    from inconseg_ros.recordings.bag_frames import read_frames
    from inconseg_ros.recordings.bag_topics import find_topics
    from inconseg_ros.runtime.perception import Perceiver
    from inconseg_ros.runtime.segmenter import Segmenter

    perceiver = Perceiver(Segmenter.load(choice["model"], choice["backend"], choice["precision"]))
    shown = []
    with Bag(path) as bag:
        topics = find_topics(bag)
        total = bag.topics[topics.image or ""].count
        for frame in progress(read_frames(bag, topics, typer.echo), "Segmenting", total):
            began = time.perf_counter()
            shown.append(Shown(perceiver(frame).overlay, time.perf_counter() - began))
    return shown


def _animate(overlays: list[Colour], path: Path) -> None:
    from PIL import Image

    first, *rest = (
        Image.fromarray(overlay).quantize(method=Image.Quantize.MAXCOVERAGE)
        for overlay in progress(overlays, "Animating", len(overlays))
    )
    first.save(path, save_all=True, append_images=rest, duration=round(1000 / RATE), loop=0)
