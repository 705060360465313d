import json
import shutil

import pytest

from inconseg_ros import InconsegError, Segmenter
from inconseg_ros.paths import data_folder
from inconseg_ros.runtime.model import Model, writing_model


@pytest.fixture
def copy(tmp_path):
    return shutil.copytree(Model.open().folder, tmp_path / "my model")


def test_the_bundled_models_are_small():
    assert 0 < sum(path.stat().st_size for path in data_folder("models").rglob("*")) < 25e6


def test_a_folder_named_like_the_default_does_not_replace_it(copy, monkeypatch):
    monkeypatch.chdir(copy.parent)
    copy.rename("fast")
    assert Model.open().folder == data_folder("models") / "fast"
    assert Model.open("fast").folder == copy.parent / "fast"


@pytest.mark.parametrize(
    ("name", "message"), [("nowhere", "bundled models .fast."), ("final.pth", "inconseg import")]
)
def test_what_is_no_model_is_named(name, message):
    with pytest.raises(InconsegError, match=message):
        Model.open(name)


def test_one_flipped_bit_is_noticed(copy):
    graph = bytearray((copy / "segmenter.onnx").read_bytes())
    graph[len(graph) // 2] ^= 1
    (copy / "segmenter.onnx").write_bytes(graph)
    with pytest.raises(InconsegError, match=r"segmenter\.onnx is damaged"):
        Segmenter.load(copy, "openvino", "fp32")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 2}, "upgrade"),
        ({"trained_on": ""}, "trained_on"),
        ({"labels": [{"name": "a", "role": "positive"}] * 2}, "background"),
        ({"checksums": {"../outside": "0"}}, "checksums"),
    ],
)
def test_a_bad_manifest_is_refused(copy, change, message):
    path = copy / "manifest.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(InconsegError, match=message):
        Model.open(copy)


def test_a_failed_write_leaves_the_old_model(copy):
    before = Model.open(copy)
    with pytest.raises(ZeroDivisionError), writing_model(copy, before.manifest, overwrite=True):
        raise ZeroDivisionError
    assert Model.open(copy) == before
    assert list(copy.parent.iterdir()) == [copy]


def test_overwriting_keeps_the_users_own_files(copy):
    (copy / "notes.txt").write_text("mine")
    (copy / "earlier.onnx").write_text("mine too")
    with writing_model(copy, Model.open(copy).manifest, overwrite=True) as draft:
        (draft / "segmenter.onnx").write_text("new")
    names = {path.name for path in copy.iterdir()}
    assert names == {"manifest.json", "segmenter.onnx", "notes.txt", "earlier.onnx"}
    assert Model.open(copy).file("segmenter.onnx").read_text() == "new"
