"""The error that users are shown."""

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError


class InconsegError(Exception):
    """A fault that the user can mend. Its message is one line, with the cause and the fix."""


def check_exists(path: Path) -> None:
    if not path.exists():
        raise InconsegError(f"{path} does not exist: check the path")


def first_fault(error: "ValidationError") -> str:
    fault = error.errors()[0]
    place = ".".join(str(part) for part in fault["loc"])
    return f"{place}: {fault['msg']}" if place else fault["msg"]


def one_line(error: BaseException) -> str:
    """Another library's error, fit to be quoted in ours."""
    return " ".join(str(error).split())[-300:] or type(error).__name__
