from fixtures.detectors import random_head_model

from inconseg_ros.benchmarks.bench import Bench
from inconseg_ros.runtime.model import Model


def test_detections_are_timed_beside_the_mask_and_300_regions_beside_30(tmp_path):
    bench = Bench(None, str(random_head_model()), "openvino", "fp32", 2, tmp_path)
    from inconseg_ros.benchmarks.detection import detection

    mask, boxes, few, many = detection(bench)
    assert (boxes.ratio, many.ratio) == (boxes.value / mask.value, many.value / few.value)
    for regions in (30, 300):
        stored = Model.open(tmp_path / f"{regions} regions").reference("detector")
        assert stored["boxes"].shape == (1, regions, 4)
