import json

import numpy as np
import pytest
from fixtures.shared import SHARED, needs_shared
from PIL import Image

from inconseg_ros import InconsegError
from inconseg_ros.recordings.boxes import read_boxes
from inconseg_ros.recordings.calibration import read_intrinsics
from inconseg_ros.recordings.datasets import open_dataset, write_example
from inconseg_ros.recordings.pictures import read_depth, read_label, write_picture
from inconseg_ros.sensing.camera import Intrinsics
from inconseg_ros.sensing.labels import DEFAULT_LABELS, Detection

IDS = np.array([[0, 1], [2, 255]], np.uint8)
VOC = np.array([[(0, 0, 0), (128, 0, 0)], [(0, 128, 0), (224, 224, 192)]], np.uint8)
OWN = np.array([[(0, 0, 0), (255, 0, 0)], [(90, 90, 90), (255, 255, 255)]], np.uint8)
OWN_COLOURS = {(255, 0, 0): 1, (90, 90, 90): 2}
COLOUR = np.zeros((2, 2, 3), np.uint8)


def paletted(indices, palette):
    image = Image.fromarray(indices)
    image.putpalette(np.asarray(palette, np.uint8).tobytes())
    return image


FORMS = {
    "index": (Image.fromarray(IDS), None),
    "16 bits": (Image.fromarray(IDS.astype(np.uint16)), None),
    "grey as RGB": (Image.fromarray(IDS).convert("RGB"), None),
    "grey with alpha": (Image.fromarray(IDS).convert("LA"), None),
    "grey, optimised to a palette": (
        paletted(np.uint8([[3, 2], [1, 0]]), np.repeat([255, 2, 1, 0], 3)),
        None,
    ),
    "a palette of any colours": (paletted(IDS, np.arange(768) * 7 % 251), None),
    "VOC colours": (Image.fromarray(VOC), None),
    "VOC colours with alpha": (Image.fromarray(VOC).convert("RGBA"), None),
    "VOC palette, reordered": (Image.fromarray(VOC).quantize(), None),
    "own colours": (Image.fromarray(OWN), OWN_COLOURS),
    "own palette": (Image.fromarray(OWN).quantize(), OWN_COLOURS),
    "index beside own colours": (Image.fromarray(IDS), OWN_COLOURS),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_label_reads_alike_however_it_was_saved(tmp_path, form):
    image, colours = FORMS[form]
    image.save(tmp_path / "label.png")
    np.testing.assert_array_equal(read_label(tmp_path / "label.png", colours), IDS)


def test_an_unknown_colour_is_quoted(tmp_path):
    Image.fromarray(OWN).save(tmp_path / "label.png")
    with pytest.raises(InconsegError, match=r"label\.png holds the colour #ff0000"):
        read_label(tmp_path / "label.png")


@pytest.mark.parametrize(("stored", "metres"), [(np.uint16(2500), 2.5), (np.uint8(51), 4.0)])
def test_depth_of_sixteen_or_eight_bits(tmp_path, stored, metres):
    write_picture(tmp_path / "depth.png", np.array([[0, stored]], stored.dtype))
    np.testing.assert_allclose(read_depth(tmp_path / "depth.png"), [[0, metres]], rtol=1e-6)


def test_a_frame_comes_back_as_it_was_written(tmp_path):
    depth = np.array([[1.234, np.nan], [np.inf, 70]], np.float32)
    lens, boxes = Intrinsics(3, 4, 1, 0.5, (2, 2)), [Detection((0, 0, 1, 2), 2)]
    write_example(tmp_path, "a frame.1", COLOUR, IDS, depth, lens, boxes)
    (tmp_path / "rgb/._a frame.1.jpg").write_bytes(b"macOS")
    (tmp_path / "rgb/Thumbs.db").write_bytes(b"Windows")
    (example,) = open_dataset(tmp_path)
    assert (example.name, example.intrinsics(), example.boxes()) == ("a frame.1", lens, boxes)
    np.testing.assert_array_equal(example.label(), IDS)
    np.testing.assert_allclose(example.depth(), [[1.234, 0], [0, 0]], rtol=1e-6)


def test_the_authors_split_lists_are_kept_apart(tmp_path):
    for name in "123":
        write_picture(tmp_path / f"left/left{name}.png", COLOUR)
        write_picture(tmp_path / f"labels/label{name}.png", IDS)
    (tmp_path / "train.txt").write_bytes(b"\xef\xbb\xbf1\r\n3 \r\n\r\n")
    (tmp_path / "test.txt").write_text("4\n")
    assert [(each.name, set(each.files)) for each in open_dataset(tmp_path, "train")] == [
        ("1", {"colour", "label"}),
        ("3", {"colour", "label"}),
    ]
    with pytest.raises(InconsegError, match=r"test\.txt lists '4'"):
        open_dataset(tmp_path, "test")


@needs_shared
def test_the_authors_own_frames_open():
    examples = open_dataset(SHARED / "data/eval/npo", "test")
    assert len(examples) == 7
    assert 19 < examples[0].depth().max() <= 20


def test_voc_boxes_count_from_one(tmp_path):
    box = "<bndbox><xmin>1</xmin><ymin>2</ymin><xmax>10</xmax><ymax>20</ymax></bndbox>"
    entry = f"<object><name>negative</name><difficult>{{}}</difficult>{box}</object>"
    (tmp_path / "a.xml").write_text(f"<annotation>{entry.format(0)}{entry.format(1)}</annotation>")
    expected = [Detection((0, 1, 10, 20), 2), Detection((0, 1, 10, 20), 255)]
    assert read_boxes(tmp_path / "a.xml", DEFAULT_LABELS) == expected


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({"class_id": 1, "box": [5, 5, 2, 2]}, "empty box"),
        ({"class_id": 7, "box": [0, 0, 2, 2]}, "class 7"),
        ({"box": [0, 0, 2, 2]}, "class_id"),
    ],
)
def test_a_bad_box_is_named(tmp_path, entry, message):
    (tmp_path / "a.json").write_text(json.dumps([entry]))
    with pytest.raises(InconsegError, match=rf"a\.json.*{message}"):
        read_boxes(tmp_path / "a.json", DEFAULT_LABELS)


def test_float_depth_is_metres(tmp_path):
    write_picture(tmp_path / "depth.tiff", np.array([[2.5, np.nan, np.inf, -np.inf]], np.float32))
    np.testing.assert_array_equal(read_depth(tmp_path / "depth.tiff"), [[2.5, 0, 0, 0]])


def test_a_calibration_for_another_resolution_is_scaled_or_refused(tmp_path):
    path, camera = tmp_path / "a.json", {"fx": 1500, "fy": 1500, "cx": 959.5, "cy": 539.5}
    path.write_text(json.dumps(camera | {"width": 1920, "height": 1080}))
    assert read_intrinsics(path, (960, 540)) == Intrinsics(750, 750, 479.5, 269.5, (960, 540))
    path.write_text(json.dumps(camera))
    with pytest.raises(InconsegError, match="outside a 640x360 image"):
        read_intrinsics(path, (640, 360))
