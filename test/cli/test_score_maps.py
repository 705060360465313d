import numpy as np
import pytest
from fixtures.backends import street
from fixtures.command import inconseg
from fixtures.detectors import random_head_model

from inconseg_ros.recordings.pictures import read_colour, write_picture

pytest.importorskip("torch")

from inconseg_ros.training.detection.score_maps import ScoreMaps, draw_score_maps


@pytest.fixture
def draw(tmp_path):
    write_picture(tmp_path / "street.png", street()[0])
    files = (tmp_path / "street.png", "--out", tmp_path / "maps.png")
    return lambda *options: inconseg("score-maps", *files, "--model", random_head_model(), *options)


def test_each_map_is_drawn_at_its_own_bins_place():
    maps = np.full((3, 3, 8, 8), -20.0)
    maps[0, 2] = 20
    found = ScoreMaps(maps, maps.mean((2, 3)), 1, 0.5)
    picture = draw_score_maps(np.zeros((64, 64, 3), np.uint8), (24, 24, 40, 40), found)
    for square in np.hsplit(picture, 3)[1:]:
        assert np.argwhere(square[45::210, 45::210, 0] > 200).tolist() == [[0, 2]]


def test_it_draws_the_best_detection_or_a_given_box(draw, tmp_path):
    assert draw().status == 0
    first = read_colour(tmp_path / "maps.png")
    assert "pass --overwrite" in draw().error
    done = draw("--box", 10, 20, 200, 150, "--class=negative", "--overwrite")
    assert "The box 10 20 200 150 votes" in done.out
    assert "for negative" in done.out
    assert (read_colour(tmp_path / "maps.png") != first).any()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--box", 50, 0, 20, 20], "--box must be"),
        (["--box", 0, 0, 481, 20], "480x270"),
        (["--box", 0, 0, "nan", 20], "--box must be"),
        (["--class=cat"], "use positive, negative"),
    ],
)
def test_mistakes_are_named(draw, options, message):
    assert message in draw(*options).error
