import pytest

from inconseg_ros.sensing.labels import DEFAULT_LABELS, IGNORE, Detection
from inconseg_ros.training.detection.metrics import BoxScores, BoxTally, mean_scores


def at(x, score=1.0, class_id=1, width=10):
    return Detection((x, 0, x + width, 10), class_id, score)


def scored(*frames):
    tally = BoxTally(DEFAULT_LABELS)
    for found, truth in frames:
        tally.add(found, truth)
    return tally.scores()


def test_ap_is_the_area_under_the_precision_envelope_over_all_frames():
    first = [at(0, 0.9), at(50, 0.8), at(20, 0.6)], [at(0), at(20)]
    second = [at(0, 0.7)], [at(0), at(20)]
    positive, negative = scored(first, second)
    assert (positive.ap50, positive.recall) == pytest.approx(((1 + 3 / 4 + 3 / 4) / 4, 3 / 4))
    assert negative == BoxScores("negative", 0)
    assert mean_scores([positive, negative]).ap50 == positive.ap50


@pytest.mark.parametrize(
    ("found", "ap"),
    [
        ([], 0),
        ([at(0, width=20)], 0.5),
        ([at(0, width=21)], 0),
        ([at(0, class_id=2)], 0),
        ([at(0, 0.9), at(1, 0.8), at(30, 0.7)], (1 + 2 / 3) / 2),
        ([at(60, 0.9), at(0, 0.8), at(30, 0.7)], 1),
    ],
    ids=["nothing", "half overlap", "less", "another class", "a double", "an ignored box"],
)
def test_what_counts_as_right(found, ap):
    assert scored((found, [at(0), at(30), at(60, class_id=IGNORE)]))[0].ap50 == pytest.approx(ap)
