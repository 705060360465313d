import numpy as np
from fixtures.geometry import shoot

from inconseg_ros.recordings.scenes import Box, Pothole
from inconseg_ros.sensing.labels import DEFAULT_LABELS, Label
from inconseg_ros.sensing.overlay import class_colours, draw_overlay


def test_only_obstacles_are_tinted_and_the_input_is_left_alone():
    colour = np.full((8, 12, 3), 100, np.uint8)[:, :10]
    colour.flags.writeable = False
    mask = np.zeros((8, 10), np.uint8)
    mask[[1, 3], [1, 4]], mask[5:, 5:] = 1, 2
    overlay = draw_overlay(colour, mask, DEFAULT_LABELS)
    assert (overlay[mask == 0] == 100).all()
    for class_id, shade in class_colours(DEFAULT_LABELS).items():
        assert np.abs(overlay[mask == class_id] - (np.array(shade) + 100) / 2).max() <= 1


def test_classes_of_one_role_differ_in_colour():
    labels = [Label("cone", "positive"), Label("floor", "background"), Label("cat", "positive")]
    colours = class_colours(labels)
    assert colours.keys() == {0, 2}
    assert colours[0] != colours[2]


def test_measurements_are_written_beside_the_obstacle():
    shot = shoot(Box(-1, 4.25, 0.6, 0.5), potholes=[Pothole(1, 3, 0.7, 0.7, depth=0)])
    perception = shot.perceive()
    hole, box = perception.obstacles
    assert hole.caption()[0] == "negative 2.9 m"
    assert hole.caption()[1].endswith("wide, depth ?")
    assert box.caption()[1].endswith("high")
    written = perception.overlay != draw_overlay(shot.truth.colour, shot.mask, DEFAULT_LABELS)
    for obstacle in (hole, box):
        x0, y0, x1, _ = map(round, obstacle.box)
        assert written[y0 - 20 : y0, x0:x1].mean() > 0.9
