"""Where the package's data and caches are."""

from pathlib import Path
from typing import Literal

_PACKAGE = Path(__file__).resolve().parent


def data_folder(name: Literal["config", "launch", "models"]) -> Path:
    """Beside the package in a checkout; under the prefix's share/ where pip or colcon put it."""
    if (_PACKAGE.parent / "package.xml").is_file():
        return _PACKAGE.parent / name
    installed = (prefix / "share" / "inconseg_ros" / name for prefix in _PACKAGE.parents)
    return next((folder for folder in installed if folder.is_dir()), _PACKAGE.parent / name)


def cache_folder() -> Path:
    from platformdirs import user_cache_path  # the launch file's Python may lack it

    return user_cache_path("inconseg_ros")
