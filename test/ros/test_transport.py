import os
import shutil
from types import SimpleNamespace

import pytest

from inconseg_ros.paths import data_folder
from inconseg_ros.ros import transport

CONFIG = data_folder("config")


@pytest.fixture(autouse=True)
def stock_machine(monkeypatch, tmp_path):
    for name in (*transport.PROFILE_VARIABLES, "FASTDDS_BUILTIN_TRANSPORTS", "ROS_LOCALHOST_ONLY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(transport, "SHARED_MEMORY", tmp_path)
    monkeypatch.chdir(tmp_path)


def test_every_distribution_is_given_the_profile():
    assert transport.profile_variables(CONFIG) == {
        "FASTRTPS_DEFAULT_PROFILES_FILE": str(CONFIG / "fastdds.xml"),
        "FASTDDS_DEFAULT_PROFILES_FILE": str(CONFIG / "fastdds.xml"),
    }


@pytest.mark.parametrize("name", [*transport.PROFILE_VARIABLES, "FASTDDS_BUILTIN_TRANSPORTS"])
def test_the_users_own_settings_are_left_alone(monkeypatch, name):
    monkeypatch.setenv(name, "theirs")
    assert transport.profile_variables(CONFIG) == {}


def test_so_is_a_profile_in_the_working_folder(tmp_path):
    (tmp_path / "DEFAULT_FASTRTPS_PROFILES.xml").touch()
    assert transport.profile_variables(CONFIG) == {}


def test_a_containers_small_shared_memory_is_not_overfilled(monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=64 << 20))
    assert transport.profile_variables(CONFIG) == {}


def test_localhost_only_gets_no_network_transport_from_us(monkeypatch):
    monkeypatch.setenv("ROS_LOCALHOST_ONLY", "1")
    assert "UDPv4" not in transport.profile_path(CONFIG).read_text()


def test_isolation_leaves_the_robots_domain(monkeypatch):
    monkeypatch.setenv("ROS_DOMAIN_ID", "42")
    domains = {transport.isolation_variables()["ROS_DOMAIN_ID"] for _ in range(2000)}
    assert not domains & {"0", os.environ["ROS_DOMAIN_ID"]}
