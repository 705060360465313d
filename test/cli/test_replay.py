import signal
import subprocess
import sys

import pytest
from fixtures.bags import CONTAINERS, data_file, record
from fixtures.command import inconseg
from fixtures.messages import COLOUR, DRIVERS, PERIOD, PLAIN, STAMP
from fixtures.rig import PATIENCE, pixels, running
from fixtures.rule_model import rule_mask
from numpy.testing import assert_array_equal

from inconseg_ros.ros.client import Client
from inconseg_ros.sensing.messages import stamp_of


@pytest.fixture(scope="module")
def client():
    with Client() as client:
        yield client


def heard(client, topic, kind="sensor_msgs/msg/Image"):
    messages = []
    client.listen(topic, kind, messages.append)
    return messages


@pytest.mark.parametrize("container", CONTAINERS)
def test_topics_keep_their_recorded_names(client, tmp_path, container):
    bag = record(
        tmp_path, ((f"/{container}{t}", *rest) for t, *rest in PLAIN.entries(3)), container
    )
    images = heard(client, f"/{container}/image")
    ticks = heard(client, "/clock", "rosgraph_msgs/msg/Clock")
    assert inconseg("replay", bag, "--clock", "--wait", PATIENCE).status == 0
    client.wait(lambda: len(images) == 3 and ticks)
    assert [stamp_of(each) for each in images] == [STAMP + n * PERIOD for n in range(3)]
    assert_array_equal(pixels(images[-1]), COLOUR)
    assert ticks[-1].clock.sec == STAMP // 10**9


def test_a_looped_bag_feeds_the_node_under_its_own_names_until_interrupted(tmp_path):
    bag = record(tmp_path, DRIVERS["zed_5.3"].entries(3))
    with running("mask") as rig:
        masks = heard(rig, "inconseg/mask")
        options = ["--as-inputs", "--namespace", rig.child.namespace, "--loop", "--rate", "0.5"]
        command = [sys.executable, "-m", "inconseg_ros", "replay", bag, *options]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as replay:
            rig.wait(lambda: len(masks) > 6)
            replay.send_signal(signal.SIGINT)
            assert "Traceback" not in replay.communicate(timeout=PATIENCE)[1]
    assert (replay.returncode, len(masks) > 6) == (0, True)
    assert_array_equal(pixels(masks[-1]), rule_mask())


def test_a_topic_that_cannot_be_published_is_named_and_the_rest_play(tmp_path):
    bag = record(tmp_path, [*PLAIN.entries(1), ("/3d image", STAMP, PLAIN.colour())])
    outcome = inconseg("replay", bag, "--wait", 0)
    assert "skipping /3d image" in outcome.err
    assert "Published 3 messages" in outcome.out


def test_mistakes_get_one_line(tmp_path):
    bag = record(tmp_path, PLAIN.entries())
    assert "does not exist" in inconseg("replay", tmp_path / "absent").error
    assert "above 0" in inconseg("replay", bag, "--rate", 0).error
    assert "--as-inputs" in inconseg("replay", bag, "--image", "/image").error
    assert "namespace" in inconseg("replay", bag, "--as-inputs", "--namespace", "a b").error
    data_file(bag).write_bytes(data_file(bag).read_bytes()[:5000])
    assert "mcap recover" in inconseg("replay", bag, "--wait", 0).error
