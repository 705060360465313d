import tracemalloc
from types import SimpleNamespace

import numpy as np
import pytest
from fixtures.bags import CONTAINERS, data_file, record
from fixtures.messages import (
    BASELINE,
    COLOUR,
    DEPTH,
    DISPARITY,
    LENS,
    PERIOD,
    PLAIN,
    SIZE,
    STAMP,
    serialised,
)
from rosbags.rosbag2 import CompressionFormat, CompressionMode, Writer

from inconseg_ros.errors import InconsegError
from inconseg_ros.recordings.bag import Bag
from inconseg_ros.recordings.bag_frames import read_frames
from inconseg_ros.recordings.bag_messages import ros2_types
from inconseg_ros.recordings.bag_topics import find_topics
from inconseg_ros.recordings.bag_writer import write_stereo_bag


def frames_of(path):
    with Bag(path) as bag:
        yield from read_frames(bag, find_topics(bag), report=lambda fault: pytest.fail(str(fault)))


def assert_holds_the_scene(path, count=2):
    frames = list(frames_of(path))
    assert [frame.stamp for frame in frames] == [STAMP + n * PERIOD for n in range(count)]
    for frame in frames:
        np.testing.assert_array_equal(frame.colour, COLOUR)
        np.testing.assert_array_equal(frame.depth.metres(SIZE), DEPTH)
        assert frame.intrinsics == LENS


@pytest.mark.parametrize("container", CONTAINERS)
def test_a_bag_reads_as_a_folder_or_a_bare_file_under_any_name(tmp_path, container):
    (tmp_path / "plain").mkdir()
    name = record(tmp_path / "plain", PLAIN.entries(), container).name
    path = (tmp_path / "plain").rename(tmp_path / "run #2? 100%41 é") / name
    assert_holds_the_scene(path)
    assert_holds_the_scene(data_file(path))


@pytest.mark.parametrize("mode", [CompressionMode.FILE, CompressionMode.MESSAGE])
def test_a_compressed_bag(tmp_path, mode):
    writer, connections = Writer(tmp_path / "drive", version=8), {}
    writer.set_compression(mode, CompressionFormat.ZSTD)
    with writer:
        for topic, time, message in PLAIN.entries(1):
            connections[topic] = writer.add_connection(
                topic, message.__msgtype__, typestore=ros2_types()
            )
            writer.write(connections[topic], time, serialised(message))
    assert_holds_the_scene(tmp_path / "drive", 1)


def test_a_stereo_bag_reads_back_and_is_never_overwritten(tmp_path):
    view = SimpleNamespace(colour=COLOUR, disparity=DISPARITY, intrinsics=LENS, baseline=BASELINE)
    write_stereo_bag(tmp_path / "drive", [view] * 2)
    with pytest.raises(InconsegError, match="exists already"):
        write_stereo_bag(tmp_path / "drive", [])
    assert_holds_the_scene(tmp_path / "drive")


@pytest.mark.parametrize("container", CONTAINERS)
def test_every_container_replays_the_same_ros_2_bytes(tmp_path, container):
    with Bag(record(tmp_path, PLAIN.entries(1), container)) as bag:
        replayed = {each.topic.name: bag.cdr(each) for each in bag.records(bag.topics)}
    assert replayed == {topic: serialised(message) for topic, _, message in PLAIN.entries(1)}


def test_a_damaged_ros_1_definition_is_damage(tmp_path):
    path = record(tmp_path, PLAIN.entries(1), "ros1")
    path.write_bytes(path.read_bytes().replace(b"string encoding", b"string encodinx"))
    with pytest.raises(InconsegError, match="rosbag reindex"):
        list(frames_of(path))


def test_depth_and_calibration_that_were_recorded_late_still_count(tmp_path):
    delays = {"/image": 0, "/disparity": 800_000_000, "/camera_info": 9_000_000_000}
    entries = [(topic, time + delays[topic], each) for topic, time, each in PLAIN.entries(40)]
    assert_holds_the_scene(record(tmp_path, sorted(entries, key=lambda entry: entry[1])), 40)


@pytest.mark.parametrize("container", CONTAINERS)
def test_memory_does_not_grow_with_the_bag(tmp_path, container):
    peaks = []
    for count in (40, 400):
        (tmp_path / str(count)).mkdir()
        path = record(tmp_path / str(count), PLAIN.entries(count), container)
        tracemalloc.start()
        assert sum(1 for _ in frames_of(path)) == count
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < peaks[0] + 20 * COLOUR.nbytes
