"""A bag as the frames that the node would make of it, with none dropped."""

import math
from collections.abc import Callable, Iterator

from inconseg_ros.errors import InconsegError
from inconseg_ros.recordings.bag import Bag
from inconseg_ros.recordings.bag_topics import CameraTopics
from inconseg_ros.sensing.decoder import NO_OVERRIDES, FrameDecoder, Overrides
from inconseg_ros.sensing.faults import InputFault
from inconseg_ros.sensing.frame import Frame
from inconseg_ros.sensing.messages import NANOSECONDS
from inconseg_ros.sensing.pairing import DEFAULT_TOLERANCE, NearestPairer, Pair

Report = Callable[[InputFault], None]


def read_frames(
    bag: Bag,
    topics: CameraTopics,
    report: Report,
    overrides: Overrides = NO_OVERRIDES,
    tolerance: float = DEFAULT_TOLERANCE,
) -> Iterator[Frame]:
    """One frame for each colour image that can be decoded. Every fault goes to `report`."""
    # A calibration that was recorded late holds from the start.
    infos = (topics.camera_info, topics.depth_camera_info)
    decoder = FrameDecoder(overrides, *(bag.first(name) if name else None for name in infos))
    pairer = NearestPairer(tolerance, patient=True)
    never_paired = True
    for pair in _pairs(bag, topics, pairer, decoder, report):
        never_paired &= pair.depth is None
        try:
            frame = decoder(*pair)
        except InputFault as fault:
            report(fault)
            continue
        for flaw in frame.faults:
            report(flaw)
        yield frame
    if never_paired and topics.depth:
        report(pairer.why_unpaired())


def _pairs(
    bag: Bag, topics: CameraTopics, pairer: NearestPairer, decoder: FrameDecoder, report: Report
) -> Iterator[Pair]:
    try:
        for record in bag.records(topics.names):
            name, message, now = record.topic.name, bag.decode(record), record.time / NANOSECONDS
            if name == topics.image and not topics.depth:
                yield Pair(message, None)
            elif name == topics.image:
                yield from pairer.add_colour(message, now)
                if fault := pairer.fault(now):
                    report(fault)
            elif name == topics.depth:
                yield from pairer.add_depth(message, now)
            if name == topics.camera_info:
                decoder.camera_info = message
            if name == topics.depth_camera_info:
                decoder.depth_camera_info = message
    except InconsegError:
        yield from pairer.poll(math.inf)  # the images read before the damage are sound
        raise
    yield from pairer.poll(math.inf)
