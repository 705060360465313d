"""`inconseg replay`."""

import math
import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

import typer

from inconseg_ros.cli.progress import progress
from inconseg_ros.errors import InconsegError
from inconseg_ros.paths import data_folder


def _topic(help: str) -> Any:
    return typer.Option(help=help, metavar="TOPIC", rich_help_panel="Topics, for --as-inputs")


def replay(
    path: Annotated[Path, typer.Argument(metavar="BAG", help="A rosbag2 or ROS 1 bag.")],
    rate: Annotated[float, typer.Option(help="Speed, as a multiple of the recorded.")] = 1.0,
    loop: Annotated[bool, typer.Option("--loop", help="Play until interrupted.")] = False,
    clock: Annotated[
        bool, typer.Option("--clock", help="Publish /clock, for nodes on simulated time.")
    ] = False,
    wait: Annotated[
        float, typer.Option(min=0, help="The most seconds to wait for a subscriber at the start.")
    ] = 5.0,
    as_inputs: Annotated[
        bool,
        typer.Option("--as-inputs", help="Play the camera, found by type, under the node's names."),
    ] = False,
    namespace: Annotated[str, typer.Option(help="The node's namespace, for --as-inputs.")] = "",
    image: Annotated[str | None, _topic("The colour image.")] = None,
    depth: Annotated[str | None, _topic("Disparity or depth, or none.")] = None,
    camera_info: Annotated[str | None, _topic("The colour image's calibration.")] = None,
    depth_camera_info: Annotated[str | None, _topic("The depth image's calibration.")] = None,
) -> None:
    """Publish a bag on live topics, for machines without `ros2 bag`."""
    from inconseg_ros.cli.playback import Player, input_names
    from inconseg_ros.recordings.bag import Bag
    from inconseg_ros.recordings.bag_topics import CameraTopics, find_topics
    from inconseg_ros.ros.client import Client
    from inconseg_ros.ros.transport import profile_variables

    if not 0 < rate < math.inf:
        raise InconsegError(f"--rate is {rate}: give a number above 0")
    asked = CameraTopics(image, depth, camera_info, depth_camera_info)
    if (asked.names or namespace) and not as_inputs:
        raise InconsegError("a topic or a namespace is chosen only for --as-inputs: add it")
    os.environ.update(profile_variables(data_folder("config")))
    with suppress(KeyboardInterrupt), Bag(path) as bag, Client(namespace) as client:
        names = {name: name for name in bag.topics}
        if as_inputs:
            names = input_names(bag, find_topics(bag, asked))
            typer.echo(", ".join(f"{recorded} as {name}" for recorded, name in names.items()))
        player = Player(client, bag, names, clock)
        for topic in player.skipped:
            print(f"warning: skipping {topic}", file=sys.stderr)
        if not player.wait_for_listener(wait):
            print("warning: nobody subscribes yet; playing all the same", file=sys.stderr)
        while True:
            played = sum(1 for _ in progress(player.play(rate), "Playing", player.total))
            if not loop:
                break
        client.flush()
        typer.echo(f"Published {played} messages")
