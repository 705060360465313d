import cv2
import numpy as np
import pytest
from fixtures.geometry import TrueMasks, shoot

from inconseg_ros.recordings.scenes import Box, Pothole
from inconseg_ros.runtime.perception import Perceiver

serialization = pytest.importorskip("rclpy.serialization")

from std_msgs.msg import Header  # noqa: E402

from inconseg_ros.ros.clouds import obstacles_message, points_message  # noqa: E402
from inconseg_ros.ros.markers import markers_message  # noqa: E402

HEADER = Header(frame_id="optical")


@pytest.fixture(scope="module")
def shot():
    return shoot(Box(-1, 5, 0.8, 0.6), potholes=[Pothole(0.5, 3, 0.7, 0.7)], pitch=20, roll=5)


def received(message):
    return serialization.deserialize_message(
        serialization.serialize_message(message), type(message)
    )


def read(cloud):
    """As a subscriber would: by the fields that the message declares."""
    formats = {2: "u1", 7: "<f4"}
    layout = {
        "names": [field.name for field in cloud.fields],
        "formats": [formats[field.datatype] for field in cloud.fields],
        "offsets": [field.offset for field in cloud.fields],
        "itemsize": cloud.point_step,
    }
    assert len(cloud.data) == cloud.row_step * cloud.height
    return np.frombuffer(cloud.data, np.dtype(layout)).reshape(cloud.height, cloud.width)


def test_points_have_one_point_per_mask_pixel(shot):
    perception = shot.perceive()
    message = received(points_message(HEADER, perception.points))
    assert (message.header, message.is_dense) == (HEADER, False)
    np.testing.assert_array_equal(np.dstack([read(message)[a] for a in "xyz"]), perception.points)


def test_obstacles_carry_their_labels(shot):
    points = shot.perceive().obstacle_points
    assert read(received(obstacles_message(HEADER, points)))[0].tolist() == points.tolist()
    assert set(points["label"]) == {1, 2}


def test_a_clear_road_is_an_empty_cloud():
    assert read(received(obstacles_message(HEADER, shoot().perceive().obstacle_points))).size == 0


def test_markers_replace_the_last_ones_and_stand_level(shot):
    perception = shot.perceive()
    message = markers_message(HEADER, perception.obstacles, perception.labels, perception.ground)
    markers = received(message).markers
    clear, _, hole_caption, box, _ = markers
    assert clear.action == clear.DELETEALL
    assert len({(marker.ns, marker.id) for marker in markers}) == len(markers)
    assert all(marker.header == HEADER for marker in markers)
    assert "deep" in hole_caption.text

    position, turn = box.pose.position, box.pose.orientation
    centre = shot.world([position.x, position.y, position.z])
    assert centre == pytest.approx([-1, 0.3, 4.9], abs=0.15)
    assert (box.scale.x, box.scale.y) == pytest.approx((0.8, 0.6), abs=0.1)
    axis = np.array([turn.x, turn.y, turn.z])
    rotation, _ = cv2.Rodrigues((axis / np.linalg.norm(axis) * 2 * np.arccos(turn.w))[:, None])
    assert rotation[:, 1] @ shot.view.axes == pytest.approx([0, -1, 0], abs=0.01)


def test_unmeasured_obstacles_only_clear_the_markers(shot):
    perception = shot.perceive(max_range=1)
    assert len(markers_message(HEADER, perception.obstacles, perception.labels, None).markers) == 1


@pytest.fixture
def vision():
    pytest.importorskip("vision_msgs")
    from inconseg_ros.ros import vision

    return vision


def test_label_info_names_every_class(vision, shot):
    classes = received(vision.label_info_message(HEADER, shot.perceive().labels)).class_map
    named = {each.class_id: each.class_name for each in classes}
    assert named == {0: "background", 1: "positive", 2: "negative"}


def test_detections_carry_position_and_size_where_known(vision, shot):
    perceiver = Perceiver(TrueMasks(shot.mask, detections=shot.truth.boxes()), max_range=4)
    obstacles = perceiver(shot.frame()).detected_obstacles
    hole, far = received(vision.detections_message(HEADER, obstacles)).detections
    (x0, _, x1, _), measured, result = obstacles[0].box, obstacles[0].measurement, hole.results[0]
    assert (hole.bbox.center.position.x, hole.bbox.size_x) == ((x0 + x1) / 2, x1 - x0)
    assert result.hypothesis.class_id == "negative"
    assert result.pose.pose.position.z == measured.position[2]
    sides = np.sqrt(12 * result.pose.covariance[[0, 7, 14]])
    assert sides == pytest.approx([measured.width, measured.depth, measured.length])
    assert np.isnan(far.results[0].pose.pose.position.z)
    assert far.results[0].pose.covariance[0] == -1
