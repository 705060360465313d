"""Settings of the process that decide how fast, and how far, images travel.

Only the standard library is imported: the launch file runs outside the virtual environment.
"""

import os
import random
import shutil
from pathlib import Path

# Jazzy and earlier read the first, Kilted and later the second.
PROFILE_VARIABLES = ("FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE")
LOCAL_PROFILES = ("DEFAULT_FASTRTPS_PROFILES.xml", "DEFAULT_FASTDDS_PROFILES.xml")
MEGABYTE = 1 << 20
SHARED_MEMORY = Path("/dev/shm")
SHARED_MEMORY_NEEDED = 256 * MEGABYTE


def profile_path(config: Path) -> Path:
    """Humble keeps a profile's UDP transport beside its loopback one, so that case has its own."""
    loopback = os.getenv("ROS_LOCALHOST_ONLY") == "1"
    return config / ("fastdds_localhost.xml" if loopback else "fastdds.xml")


def profile_variables(config: Path) -> dict[str, str]:
    """What to add to the environment so that Fast DDS takes our profile from `config`.

    Nothing, if the user has set up Fast DDS, or the segments would not fit, as in a container.
    """
    chosen = any(map(os.getenv, (*PROFILE_VARIABLES, "FASTDDS_BUILTIN_TRANSPORTS")))
    if chosen or any(Path(name).exists() for name in LOCAL_PROFILES):
        return {}
    if not SHARED_MEMORY.is_dir() or shutil.disk_usage(SHARED_MEMORY).free < SHARED_MEMORY_NEEDED:
        return {}
    return dict.fromkeys(PROFILE_VARIABLES, str(profile_path(config)))


def isolation_variables() -> dict[str, str]:
    """Keep a demo, a benchmark or a test on this machine, and out of the robot's domain."""
    domains = [str(number) for number in range(20, 102)]
    return {
        "ROS_DOMAIN_ID": random.choice([d for d in domains if d != os.getenv("ROS_DOMAIN_ID")]),
        "ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST",
        "ROS_LOCALHOST_ONLY": "1" if os.getenv("ROS_DISTRO") == "humble" else "",
        "ROS_STATIC_PEERS": "",
        "ROS_DISCOVERY_SERVER": "",
    }
