"""Inputs, outputs and damaged bags, through the real command."""

import json
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import numpy as np
import pytest
from fixtures.bags import CONTAINERS, data_file, record
from fixtures.messages import COLOUR, DEPTH, LENS, PERIOD, PLAIN, STAMP
from fixtures.rule_model import rule_mask, rule_model
from fixtures.segmented import pictures, segment, survey

from inconseg_ros import Segmenter
from inconseg_ros.recordings.datasets import open_dataset, write_example
from inconseg_ros.recordings.pictures import read_depth, write_depth, write_picture
from inconseg_ros.runtime.perception import Perceiver
from inconseg_ros.sensing.frame import DepthSource, Frame

NAMES = [str(STAMP + n * PERIOD) for n in range(3)]
REPAIR_TOOLS = {"mcap": "mcap recover", "sqlite3": ".recover", "ros1": "rosbag reindex"}


@pytest.fixture
def bag(tmp_path):
    return record(tmp_path, PLAIN.entries(3))


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out [bold]"


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("container", CONTAINERS)
def test_a_bag_gives_masks_overlays_and_a_survey(tmp_path, out, container):
    outcome = segment(record(tmp_path, PLAIN.entries(3), container), out)
    assert "3 of 3 frames" in outcome.out
    masks, overlays, lines = pictures(out / "mask"), pictures(out / "overlay"), survey(out)
    assert list(masks) == list(overlays) == [str(line["stamp"]) for line in lines] == NAMES
    np.testing.assert_array_equal(masks[NAMES[-1]], rule_mask(), strict=True)
    assert overlays[NAMES[0]].shape == COLOUR.shape
    first = Perceiver(Segmenter.load(rule_model(), "openvino"))(
        Frame(STAMP, "", COLOUR, DepthSource(DEPTH), LENS)
    )
    assert lines[0]["obstacles"] == [obstacle.record() for obstacle in first.obstacles]
    assert {obstacle["role"] for obstacle in lines[0]["obstacles"]} == {"positive", "negative"}


def test_masks_only_of_every_second_frame(bag, out):
    segment(bag, out, "--masks-only", "--every", 2)
    assert sorted(path.name for path in out.iterdir()) == ["mask", "run.json"]
    assert list(pictures(out / "mask")) == NAMES[::2]


def test_ctrl_c_leaves_whole_frames_however_often_it_comes(tmp_path, out):
    bag = record(tmp_path, PLAIN.entries(500))
    command = [sys.executable, "-m", "inconseg_ros", "segment", bag, "--out", out]
    with subprocess.Popen([*command, "--model", rule_model()], stdout=subprocess.PIPE) as run:
        while run.poll() is None and not (out / "obstacles.jsonl").exists():
            time.sleep(0.005)
        for _ in range(2):
            run.send_signal(signal.SIGINT)
            time.sleep(0.001)
        said = run.communicate()[0].decode()
    frames = [line["frame"] for line in survey(out)]
    assert run.returncode in (130, -signal.SIGINT)  # the second may come as Python ends
    assert 0 < len(frames) < 500
    assert list(pictures(out / "mask")) == list(pictures(out / "overlay")) == frames
    assert f"Interrupted: wrote {len(frames)} of 500" in said


def test_depth_can_be_left_out(bag, out):
    assert "warning" not in segment(bag, out, "--depth", "none").err
    np.testing.assert_array_equal(pictures(out / "mask")[NAMES[2]], rule_mask(depth=None))


def test_repeated_stamps_lose_no_frame(tmp_path, out):
    once = list(PLAIN.entries(1))
    again = [(topic, time + PERIOD, message) for topic, time, message in once]
    segment(record(tmp_path, once + again), out, "--masks-only")
    assert list(pictures(out / "mask")) == [NAMES[0], f"{NAMES[0]}_1"]


def test_a_data_set_is_written_that_reads_back_and_is_never_replaced(bag, out):
    segment(bag, out, "--dataset")
    examples = open_dataset(out)
    assert [example.name for example in examples] == NAMES
    np.testing.assert_array_equal(examples[0].label(), rule_mask())
    assert examples[0].intrinsics() == LENS
    assert json.loads((out / "run.json").read_text())["masks"] == "model-labelled"
    assert "may have been corrected" in segment(bag, out, "--overwrite").error


def test_a_data_set_folder_keeps_its_names(tmp_path, out):
    write_example(tmp_path / "set", "with.depth", COLOUR, depth=DEPTH, intrinsics=LENS)
    write_example(tmp_path / "set", "without", COLOUR)
    assert "1 with depth" in segment(tmp_path / "set", out).out
    masks = pictures(out / "mask")
    for example in open_dataset(tmp_path / "set"):
        np.testing.assert_array_equal(
            masks[example.name], rule_mask(example.colour(), example.depth())
        )


def test_frames_that_run_side_by_side_keep_their_order_and_their_own_masks(tmp_path, out):
    for number in range(20):
        write_example(tmp_path / "set", f"{number:02}", np.roll(COLOUR, 5 * number, 1))
    colours = {example.name: example.colour() for example in open_dataset(tmp_path / "set")}
    segment(tmp_path / "set", out)
    assert [line["frame"] for line in survey(out)] == list(colours)
    masks = pictures(out / "mask")
    for name, colour in colours.items():
        np.testing.assert_array_equal(masks[name], rule_mask(colour, None))


def test_one_image_with_its_depth(tmp_path, out):
    write_picture(tmp_path / "a road.png", COLOUR)
    write_depth(tmp_path / "depth.png", DEPTH)
    outcome = segment(tmp_path / "a road.png", out, "--depth", tmp_path / "depth.png")
    assert "1 with depth" in outcome.out
    assert "not measured" in outcome.err
    expected = rule_mask(depth=read_depth(tmp_path / "depth.png"))
    np.testing.assert_array_equal(pictures(out / "mask")["a road"], expected)


def test_the_ignore_mask_clears_masks_and_survey(tmp_path, bag, out):
    body = np.zeros(DEPTH.shape, np.uint8)
    body[76:] = 255
    write_picture(tmp_path / "body.png", body)
    segment(bag, out, "--ignore-mask", tmp_path / "body.png")
    np.testing.assert_array_equal(pictures(out / "mask")[NAMES[0]], np.where(body, 0, rule_mask()))
    assert [obstacle["role"] for obstacle in survey(out)[0]["obstacles"]] == ["positive"]


def test_earlier_results_are_replaced_only_when_asked_and_then_whole(bag, out):
    segment(bag, out)
    before = contents(out)
    assert "--overwrite" in segment(bag, out).error
    assert segment(bag, out, "--overwrite", "--model", "no such").status == 2
    assert "input itself" in segment(out / "overlay" / f"{NAMES[0]}.jpg", out, "--overwrite").error
    assert contents(out) == before
    segment(bag, out, "--overwrite", "--masks-only", "--every", 3)
    assert sorted(path.name for path in contents(out)) == [f"{NAMES[0]}.png", "run.json"]


def test_other_peoples_files_are_never_touched(bag):
    before = contents(bag)
    assert "no results" in segment(bag, bag, "--overwrite").error
    assert "is a file" in segment(bag, data_file(bag), "--overwrite").error
    assert "cannot write" in segment(bag, data_file(bag) / "out").error
    assert contents(bag) == before


@pytest.mark.parametrize(
    ("source", "options", "words"),
    [
        ("absent", [], "does not exist"),
        (".", [], "neither a bag nor a data set"),
        ("drive", ["--baseline", "nan"], "--baseline is nan"),
        ("drive", ["--sync-tolerance", -1], "--sync-tolerance is -1"),
        ("drive", ["--image", "/left"], "choose from /image"),
    ],
)
def test_a_mistake_gets_one_line(bag, out, source, options, words):
    assert words in segment(bag.parent / source, out, *options).error
    assert not out.exists()


@pytest.mark.parametrize("container", CONTAINERS)
@pytest.mark.parametrize("kept", [0, 0.6])
def test_a_truncated_bag_names_its_repair_tool(tmp_path, out, container, kept):
    bag = record(tmp_path, PLAIN.entries(3), container)
    whole = data_file(bag).read_bytes()
    data_file(bag).write_bytes(whole[: int(len(whole) * kept)])
    error = segment(bag, out).error
    assert "damaged or truncated" in error
    assert REPAIR_TOOLS[container] in error


def test_a_recording_that_was_cut_off_has_no_metadata(bag, out):
    (bag / "metadata.yaml").unlink()
    assert "ros2 bag reindex" in segment(bag, out).error


@pytest.mark.parametrize("container", CONTAINERS)
def test_the_frames_before_the_damage_stay(tmp_path, out, container):
    bag = record(tmp_path, PLAIN.entries(3), container)
    head, _, tail = data_file(bag).read_bytes().rpartition(b"rgb8")
    data_file(bag).write_bytes(head[:-4] + b"\xff" * 8 + tail)
    assert REPAIR_TOOLS[container] in segment(bag, out).error
    masks = pictures(out / "mask")
    assert list(masks) == [line["frame"] for line in survey(out)] == NAMES[:2]
    np.testing.assert_array_equal(masks[NAMES[1]], rule_mask())


def test_messages_that_vanished_do_not_pass_for_the_end(tmp_path, out):
    bag = record(tmp_path, PLAIN.entries(3), "sqlite3")
    with closing(sqlite3.connect(data_file(bag))) as database, database:
        database.execute("DELETE FROM messages WHERE timestamp > ?", (STAMP,))
    assert "6 of the messages that it lists are missing" in segment(bag, out).error
    assert list(pictures(out / "mask")) == NAMES[:1]
