"""`paper` against the authors' implementation, with seeded weights in their checkpoint format."""

import json
import zlib

import numpy as np
import pytest
from fixtures.shared import SHARED, needs_shared

from inconseg_ros import Segmenter
from inconseg_ros.cli.import_ import import_
from inconseg_ros.recordings.datasets import open_dataset
from inconseg_ros.runtime.feeds import make_feeds
from inconseg_ros.runtime.model import Model

torch = pytest.importorskip("torch")
pytestmark = needs_shared


def seeded(key, shape):
    if key.endswith("num_batches_tracked"):
        return torch.zeros(shape, dtype=torch.int64)
    u = np.random.RandomState(zlib.crc32(f"0:{key}".encode())).uniform(-1, 1, shape)
    if key.endswith("running_var"):
        values = 1 + 0.5 * u
    elif len(shape) >= 2:
        values = u * np.sqrt(3 / np.prod(shape[1:]))
    elif key.endswith("weight"):
        values = (1 + 0.25 * u) * (0.3 if key.startswith("encoder") and ".bn3." in key else 1)
    else:
        values = 0.1 * u
    return torch.from_numpy(values.astype(np.float32))


@pytest.fixture(scope="module")
def imported(tmp_path_factory):
    folder = tmp_path_factory.mktemp("paper")
    shapes = json.loads((SHARED / "parity/checkpoint_keys.json").read_text())
    torch.save({key: seeded(key, shape) for key, shape in shapes.items()}, folder / "final.pth")
    import_(folder / "final.pth", folder / "model")
    yield Model.open(folder / "model")
    for large in [folder / "final.pth", *(folder / "model").iterdir()]:
        large.unlink()


@pytest.fixture(scope="module")
def frame():
    return next(each for each in open_dataset(SHARED / "data/eval/npo") if each.name == "000795")


@pytest.fixture(scope="module")
def expected():
    return np.load(SHARED / "parity/expected.npz")


def test_eight_outputs_and_the_loss_match(imported, frame, expected):
    from inconseg_ros.network.losses import eight_losses
    from inconseg_ros.runtime.networks import load_network

    network = load_network(imported)
    feeds = make_feeds(imported.manifest.architecture.presentation, frame.colour(), frame.depth())
    with torch.no_grad():
        outputs = network(*map(torch.from_numpy, feeds.values()))
    ours = {"rgb_logits": outputs.logits, "depth_logits": outputs.depth_logits}
    for number, guidance in enumerate(reversed(outputs.guidance), 1):
        ours |= {f"rgf{number}_{name}": value for name, value in guidance._asdict().items()}
    assert len(ours) == 8
    for name, value in ours.items():
        np.testing.assert_allclose(value[0, :, ::3, ::3], expected[name], atol=1e-4, rtol=0)
    losses = eight_losses(outputs, torch.from_numpy(frame.label()).long()[None])
    assert len(losses) == 8
    assert float(sum(losses.values())) == pytest.approx(expected["loss"], abs=1e-4)
    assert round(sum(each.numel() for each in network.parameters()) / 1e6, 1) == 236.8


def test_the_imported_model_gives_the_authors_mask(imported, frame, expected):
    mask = Segmenter.load(imported.folder, "openvino", "fp32")(frame.colour(), frame.depth()).mask
    assert len(np.unique(expected["mask"])) > 1
    assert (mask != expected["mask"]).mean() < 1e-4
