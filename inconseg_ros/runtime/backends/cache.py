"""Keeps built engines on disk, for any number of processes at once."""

import hashlib
import json
import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from filelock import FileLock

from inconseg_ros.paths import cache_folder
from inconseg_ros.runtime.backends.base import BackendError

Loaded = TypeVar("Loaded")

_DIGEST_BYTES = hashlib.sha256().digest_size


def engine_folder() -> Path:
    return cache_folder() / "engines"


def cached_engine(
    key: Mapping[str, object],
    builds: Sequence[Callable[[], bytes]],
    load: Callable[[bytes], Loaded],
    afresh: bool = False,
    notice: str = "",
) -> Loaded:
    """Loads the engine kept under `key`, or else keeps the first of `builds` that loads.

    `load` refuses an engine by raising BackendError. `notice` is logged before a build.
    """
    name = hashlib.sha256(json.dumps(key, sort_keys=True).encode()).hexdigest()[:32]
    path = engine_folder() / f"{name}.engine"
    # Writes are atomic, so reading needs no lock, and a read-only cache serves.
    kept = None if afresh else _read(path)
    if kept:
        with suppress(BackendError):
            return load(kept)
    with _locked(path):
        if not afresh and (built_meanwhile := _read(path)) and built_meanwhile != kept:
            with suppress(BackendError):
                return load(built_meanwhile)
        if notice:
            logging.getLogger(__name__).warning(notice)
        engine, loaded = _first_that_loads(builds, load)
        draft = path.with_suffix(".draft")  # the lock's holder owns it, so a kill leaves just one
        draft.write_bytes(hashlib.sha256(engine).digest() + engine)
        draft.replace(path)
        return loaded


def _read(path: Path) -> bytes | None:
    """The engine, if it is whole: runtimes trust what they are given."""
    try:
        content = path.read_bytes()
    except OSError:
        return None
    digest, engine = content[:_DIGEST_BYTES], content[_DIGEST_BYTES:]
    return engine if hashlib.sha256(engine).digest() == digest else None


def _first_that_loads(
    builds: Sequence[Callable[[], bytes]], load: Callable[[bytes], Loaded]
) -> tuple[bytes, Loaded]:
    for build in builds[:-1]:
        with suppress(BackendError):
            return (engine := build()), load(engine)
    return (engine := builds[-1]()), load(engine)


@contextmanager
def _locked(path: Path) -> Iterator[None]:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(path.with_suffix(".lock")):
            yield
    except OSError as error:
        raise BackendError(
            f"cannot keep an engine in {path.parent} ({error.strerror}): "
            "set XDG_CACHE_HOME to a writable folder with room"
        ) from error
