"""`inconseg train` and `inconseg eval`, on a few tiny generated frames."""

import json
import shutil
import socket
import subprocess
import sys
import time

import numpy as np
import pytest
from fixtures.command import inconseg

from inconseg_ros import Segmenter
from inconseg_ros.architectures import ARCHITECTURES, FAST
from inconseg_ros.recordings.datasets import write_example
from inconseg_ros.recordings.pictures import read_colour, write_picture
from inconseg_ros.recordings.scenes import drive
from inconseg_ros.runtime.model import Model

torch = pytest.importorskip("torch")

from safetensors.torch import load_file  # noqa: E402

from inconseg_ros.network.inconseg import InconSeg  # noqa: E402
from inconseg_ros.training.detection.start import fresh_detector  # noqa: E402
from inconseg_ros.training.saving import save_model  # noqa: E402

SMALL = ("--crop", "64", "64", "--batch-size", "2", "--workers", "0")
AFRESH = ("--architecture", "fast", "--no-pretrained")


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data") / "my [frames]"
    for index, frame in enumerate(drive(3, (320, 180), step=1.5)):
        write_example(folder, str(index), frame.colour, frame.true_mask, frame.true_depth)
    return folder


@pytest.fixture
def data(clean, tmp_path):
    return shutil.copytree(clean, tmp_path / clean.name)


def losses(run):
    return np.loadtxt(run / "curves.csv", delimiter=",", skiprows=1)


def test_fine_tuning_to_the_users_classes_starts_from_what_the_model_knows(data, tmp_path):
    classes = ("road:background", "car:positive", "hole:negative", "drain:negative")
    named = [*(f"--class={each}" for each in classes), "--detector-steps=0"]
    out = tmp_path / "mine"
    done = inconseg(
        "train", data, "--out", out, "--steps=1", "--learning-rate=1e-6", *SMALL, *named
    )
    assert done.status == 0
    assert "'drain'" in done.out
    assert [f"{each.name}:{each.role}" for each in Segmenter.load(out).labels] == list(classes)
    report = json.loads(inconseg("eval", data, "--model", out, "--json").out)
    assert report["classes"][1]["iou"] > 0.3
    assert report["classes"][3]["iou"] is None


def test_a_killed_run_resumes_to_the_very_same_weights(data, tmp_path):
    def arguments(name, steps=30):
        schedule = (f"--steps={steps}", "--checkpoint-every=5")
        return ["train", str(data), "--out", str(tmp_path / name), *schedule, *SMALL, *AFRESH]

    with subprocess.Popen([sys.executable, "-m", "inconseg_ros", *arguments("killed")]) as run:
        while not (tmp_path / "killed.training/samples").exists():
            assert run.poll() is None
            time.sleep(0.01)
        run.kill()
    assert not (tmp_path / "killed").exists()
    first_picture = tmp_path / "killed.training/samples/000005.jpg"
    first_picture.unlink(missing_ok=True)
    assert "other settings (steps)" in inconseg(*arguments("killed", steps=31)).error
    assert inconseg(*arguments("killed")).status == inconseg(*arguments("whole")).status == 0

    assert not first_picture.exists()  # those steps were not done again
    resumed, whole = (load_file(tmp_path / n / "weights.safetensors") for n in ("killed", "whole"))
    torch.testing.assert_close(resumed, whole, rtol=0, atol=0)
    curve = losses(tmp_path / "killed.training")
    assert curve[:, 0].tolist() == list(range(1, 31))
    assert curve[-5:, 1:].sum() < curve[:5, 1:].sum()
    assert read_colour(tmp_path / "whole.training/samples/000030.jpg").shape == (128, 128, 3)


@pytest.mark.parametrize(("start", "masks"), [((), 0), ((), 2), (AFRESH, 2)])
def test_a_run_resumes_after_an_upgrade_has_reshaped_the_default_model(
    data, tmp_path, monkeypatch, start, masks
):
    earlier = FAST.presenting(size=(416, 224)).model_copy(
        update={"colour_encoder": "mobilenetv4_conv_small.e2400_r224_in1k"}
    )
    manifest = Model.open().manifest.model_copy(
        update={"architecture": earlier, "trained_on": "less"}
    )
    network = InconSeg(earlier, 3)
    head = fresh_detector(network, manifest.detector, manifest.labels, pretrained=False)
    save_model(network, manifest, tmp_path / "earlier", detector=head)
    out = tmp_path / "mine"
    command = ("train", data, "--out", out, f"--steps={masks}", "--detector-steps=2", *SMALL)
    with monkeypatch.context() as before:
        before.setitem(ARCHITECTURES, "fast", earlier)
        before.setattr("inconseg_ros.training.job.save_model", full_disk)
        assert "No space" in inconseg(*command, *(start or ["--model", tmp_path / "earlier"])).error
    stored = torch.load(tmp_path / "mine.training/detector/checkpoint.pt")["task"]

    assert "began from another model" in inconseg(*command, *start).out
    assert Model.open(out).manifest.architecture == earlier
    for name, weights in load_file(out / "weights.safetensors").items():
        assert torch.equal(weights, stored[f"segmenter.{name}"])


def full_disk(*_):
    raise OSError("No space left on device")


def test_two_processes_train_one_model_under_torchrun(data, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    torchrun = ["-m", "torch.distributed.run", "--nproc-per-node=2", "--master-addr=127.0.0.1"]
    train = ["train", data, "--steps=2", *SMALL, *AFRESH]
    ours = ["-m", "inconseg_ros", *train, "--out", tmp_path / "two"]
    done = subprocess.run(
        [sys.executable, *torchrun, f"--master-port={port}", *ours], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert done.stdout.count("Wrote") == 1
    assert inconseg(*train, "--out", tmp_path / "one").status == 0
    assert Model.open(tmp_path / "two").manifest.trained_on == "my [frames] (3 frames)"
    two, one = (losses(tmp_path / f"{name}.training") for name in ("two", "one"))
    assert two.shape == one.shape
    assert not np.allclose(two[0], one[0])  # the first process has only every other sample


@pytest.mark.parametrize(
    ("path", "content", "message"),
    [
        ("label/1.png", None, "1.jpg has no label"),
        ("label/1.png", np.zeros((9, 16), np.uint8), "1.png is 16x9"),
        ("label/1.png", np.full((180, 320), 7, np.uint8), "1.png holds the class id 7"),
        ("rgb/2.jpg", b"\xff\xd8\xff", "2.jpg cannot be read"),
        ("depth/0.png", np.ones((99, 99), np.uint16), "0.png has another shape"),
        ("depth/0.png", np.full((180, 320, 3), (1, 2, 3), np.uint8), "0.png is a colour picture"),
    ],
)
def test_a_bad_file_is_named_before_training(data, tmp_path, path, content, message):
    if isinstance(content, np.ndarray):
        write_picture(data / path, content)
    elif content:
        (data / path).write_bytes(content)
    else:
        (data / path).unlink()
    assert message in inconseg("train", data, "--out", tmp_path / "m", *SMALL, *AFRESH).error
    assert list(tmp_path.iterdir()) == [data]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--class=car:positive", "--class=road:background"], "starting with a background"),
        (["--class=car"], "NAME:background"),
        (["--architecture=huge"], "no architecture 'huge'"),
        (["--share=1", "--share=2"], "once for each data set"),
        (["--crop", "100", "64"], "multiples of 32"),
    ],
)
def test_a_bad_option_is_named(data, tmp_path, options, message):
    assert message in inconseg("train", data, "--out", tmp_path / "m", *options).error


def test_nothing_is_overwritten_unasked(data, tmp_path):
    model = shutil.copytree(Model.open().folder, tmp_path / "model")
    assert "--overwrite" in inconseg("train", data, "--out", model).error
    assert "is not a model" in inconseg("train", data, "--out", data, "--overwrite").error
