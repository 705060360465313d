"""Progress bars. They go to stderr, so that stdout can be piped."""

from collections.abc import Iterable
from typing import TypeVar

from rich.console import Console
from rich.markup import escape
from rich.progress import track

Item = TypeVar("Item")


def progress(items: Iterable[Item], description: str, total: int | None = None) -> Iterable[Item]:
    return track(items, escape(description), total=total, console=Console(stderr=True))
