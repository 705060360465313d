import pytest
import yaml
from fixtures.rig import NODE, running

from inconseg_ros.errors import InconsegError
from inconseg_ros.paths import data_folder
from inconseg_ros.ros.parameters import Settings, validate

interfaces = pytest.importorskip("rcl_interfaces.srv")

FILE = data_folder("config") / "segment.yaml"


def test_the_file_lists_every_parameter_at_its_default():
    listed = yaml.safe_load(FILE.read_text())["/**"]["ros__parameters"]
    del listed["qos_overrides"]
    assert listed == Settings().model_dump()


def test_the_node_takes_the_file_describes_its_parameters_and_names_a_misspelt_one():
    program = (*NODE, "--ros-args", "--params-file", str(FILE))
    with running("mask", parameters={"max_rnage": 5}, program=program) as rig:
        request = interfaces.DescribeParameters.Request(names=list(Settings.model_fields))
        described = {
            each.name: each for each in rig.call("describe_parameters", request).descriptors
        }
        assert "unknown parameters are ignored: max_rnage\n" in rig.child.log
    assert all(each.description for each in described.values())
    assert described["sync_tolerance"].floating_point_range[0].to_value == 1
    assert described["threads"].integer_range[0].from_value == 0
    assert "approximate" in described["sync"].additional_constraints


@pytest.mark.parametrize(
    "values", [{"baseline": float("nan")}, {"baseline": "0.1"}, {"autostart": 1}, {"model": 3}]
)
def test_a_value_of_the_wrong_kind_is_refused_by_name(values):
    with pytest.raises(InconsegError, match=f"bad parameter {next(iter(values))}"):
        validate(values)
