import numpy as np
import pytest

from inconseg_ros import InconsegError
from inconseg_ros.architectures import FAST, PAPER, PAPER_ON_DISPARITY

torch = pytest.importorskip("torch")

from inconseg_ros.network.authors import read_checkpoint  # noqa: E402
from inconseg_ros.network.deployed import Deployed  # noqa: E402
from inconseg_ros.network.inconseg import InconSeg  # noqa: E402
from inconseg_ros.network.losses import eight_losses, enlarge, overlap_loss  # noqa: E402
from inconseg_ros.network.presentation import Presenter  # noqa: E402


def inputs(batch=2):
    torch.manual_seed(0)
    return torch.randint(256, (batch, 64, 96, 3), dtype=torch.uint8), 9 * torch.rand(
        batch, 1, 32, 48
    )


def test_the_eight_losses_reach_every_parameter_of_fast():
    network = InconSeg(FAST, 3)
    losses = eight_losses(network(*inputs()), torch.randint(3, (2, 64, 96)))
    sum(losses.values()).backward()
    assert len(losses) == 8
    assert [name for name, each in network.named_parameters() if each.grad is None] == []


def test_a_batch_that_is_all_ignored_costs_nothing():
    outputs, labels = InconSeg(FAST, 3)(*inputs()), torch.full((2, 64, 96), 255)
    assert sum(eight_losses(outputs, labels).values()) == 0
    assert overlap_loss(outputs.logits, labels) == 0


@pytest.mark.parametrize("classes", [2, 3, 5])
def test_the_deployed_mask_is_the_argmax_of_the_enlarged_logits(classes):
    colour, depth = inputs()
    network = InconSeg(FAST, classes)
    torch.nn.init.zeros_(network.fusions[-1].merge.bias)
    with torch.no_grad():  # in training mode, where random weights give varied answers
        mask, confidence = Deployed(network)(colour, depth)[:2]
        logits = network(colour, depth).logits
    assert len(mask.unique()) > 1
    assert (mask[:, 0] != enlarge(logits, (64, 96)).argmax(1)).float().mean() < 1e-3
    assert (confidence[:, 0] - 255 * logits.softmax(1).amax(1)).abs().max() <= 0.501


@pytest.mark.parametrize(
    ("architecture", "shown"),
    [(PAPER, [0, 0.2, 1, 0]), (PAPER_ON_DISPARITY, [0, 1, 0.2, 0.05])],
)
def test_the_authors_inputs_are_divided_by_the_frames_maximum(architecture, shown):
    present = Presenter(architecture.presentation)
    metres = torch.tensor([0.0, 2, 10, 40]).view(1, 1, 1, 4)
    np.testing.assert_allclose(present.depth(metres).ravel(), shown, rtol=1e-6)
    assert not present.depth(0 * metres).any()
    assert present.colour(torch.full((1, 1, 1, 3), 51, dtype=torch.uint8)).unique() == 0.2


def test_relief_is_level_on_a_plane_and_shows_a_shallow_hole():
    road = (1 / torch.linspace(0.1, 0.5, 64))[:, None].expand(1, 1, 64, 64).clone()
    holed = road.clone()
    holed[..., 30:34, 28:36] *= 1.04
    level, sunk = (Presenter(FAST.presentation).depth(each)[0, 4] for each in (road, holed))
    assert level[12:-12].abs().max() < 0.01
    assert sunk[30:34, 28:36].max() < -0.25


class Hostile:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return open, (str(self.path), "w")


def test_a_checkpoint_never_runs_code(tmp_path):
    torch.save({"weight": Hostile(tmp_path / "ran")}, tmp_path / "final.pth")
    with pytest.raises(InconsegError, match="more than plain weights"):
        read_checkpoint(tmp_path / "final.pth", FAST)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("state", "message"),
    [({"fc.weight": torch.ones(2)}, r"holds fc\.weight"), ({}, "incomplete"), ([1], "plain state")],
)
def test_another_networks_checkpoint_is_refused(tmp_path, state, message):
    torch.save(state, tmp_path / "final.pth")
    with pytest.raises(InconsegError, match=message):
        read_checkpoint(tmp_path / "final.pth", FAST)
