"""The cache holds any bytes, so these need no TensorRT."""

import subprocess
import sys

import pytest

from inconseg_ros.runtime.backends.base import BackendError
from inconseg_ros.runtime.backends.cache import cached_engine, engine_folder

KEY = {"graph": "segmenter", "gpu": "Orin"}
# Says when it is about to ask, and holds any build until it is given a line.
WORKER = f"""
from inconseg_ros.runtime.backends.cache import cached_engine

def build():
    print("building", flush=True)
    return input().encode()

print("asking", flush=True)
print("got", cached_engine({KEY}, [build], bytes.decode))
"""


@pytest.fixture(autouse=True)
def _own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


@pytest.fixture
def start_worker():
    workers = []

    def start():
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        workers.append(worker := subprocess.Popen([sys.executable, "-c", WORKER], **pipes))
        assert worker.stdout.readline() == "asking\n"
        return worker

    yield start
    for worker in workers:
        with worker:
            worker.kill()


def load(engine):
    if engine.startswith(b"bad"):
        raise BackendError(f"refused {engine.decode()}")
    return engine


def get(*engines, key=KEY, load=load, afresh=False):
    return cached_engine(key, [engine.encode for engine in engines], load, afresh).decode()


def test_an_engine_is_built_once_for_each_key():
    assert get("first") == "first"
    assert get("second", key=dict(reversed(KEY.items()))) == "first"
    assert get("third", key=KEY | {"gpu": "Thor"}) == "third"
    assert get("fourth") == "first"


def test_building_afresh_replaces_the_engine_unless_the_new_one_is_refused():
    get("first")
    assert get("second", afresh=True) == "second"
    with pytest.raises(BackendError):
        get("bad", afresh=True)
    assert get("third") == "second"


@pytest.mark.parametrize("damage", [lambda _: b"", lambda b: b[:-1], lambda b: b[:-1] + b"?"])
def test_a_damaged_file_is_rebuilt(damage):
    get("first")
    [path] = engine_folder().glob("*.engine")
    path.write_bytes(damage(path.read_bytes()))
    assert (get("second"), get("third")) == ("second", "second")


def test_an_engine_that_no_longer_loads_is_rebuilt():
    get("bad now", load=bytes)
    assert (get("second"), get("third")) == ("second", "second")


def test_the_first_build_that_loads_is_kept_and_no_other():
    with pytest.raises(BackendError, match="refused bad too"):
        get("bad", "bad too")
    assert not list(engine_folder().glob("*.engine"))
    assert (get("bad", "good", "unused"), get("later")) == ("good", "good")


def test_a_cache_that_cannot_be_written_names_the_setting(tmp_path):
    (tmp_path / "cache").write_text("a file")
    with pytest.raises(BackendError, match="set XDG_CACHE_HOME"):
        get("first")


def test_two_processes_share_one_build(start_worker):
    first = start_worker()
    assert first.stdout.readline() == "building\n"
    second = start_worker()
    assert first.communicate("one\n", 120)[0] == "got one\n"
    assert second.communicate("two\n", 120)[0] == "got one\n"


def test_a_builder_that_is_killed_leaves_no_lock(start_worker):
    first = start_worker()
    assert first.stdout.readline() == "building\n"
    second = start_worker()
    first.kill()
    assert second.stdout.readline() == "building\n"
    assert second.communicate("two\n", 120)[0] == "got two\n"
