"""R-FCN's shape, its losses, and that together they learn."""

import pytest

from inconseg_ros.architectures import HEAD, PUBLISHED_DETECTOR, RFCN
from inconseg_ros.sensing.labels import DEFAULT_LABELS, Detection

torch = pytest.importorskip("torch")

from inconseg_ros.network.layers import normalised  # noqa: E402
from inconseg_ros.network.rfcn.detector import Rfcn, Votes  # noqa: E402
from inconseg_ros.network.rfcn.losses import Truth, proposal_losses, region_losses  # noqa: E402
from inconseg_ros.network.rfcn.offsets import moved, offsets_between  # noqa: E402
from inconseg_ros.network.rfcn.trunks import DilatedResNet, Trunk  # noqa: E402
from inconseg_ros.runtime.detector import suppress  # noqa: E402
from inconseg_ros.training.detection.metrics import BoxTally, mean_scores  # noqa: E402


class TinyTrunk(Trunk):
    input_names, stride, channels = ("picture",), 4, (24, 24)

    def __init__(self):
        super().__init__()
        layers = [(3, 24, 4, 4), (24, 24, 3, 1, 1), (24, 24, 3, 1, 2, 2)]
        self.body = torch.nn.Sequential(*(normalised(torch.nn.Conv2d(*each)) for each in layers))

    def forward(self, picture):
        return (self.body(picture),) * 2


def tiny_detector(**changes):
    torch.manual_seed(0)
    return Rfcn(TinyTrunk(), HEAD.model_copy(update=changes), 3)


def truth(boxes=(), classes=(), ignored=0):
    boxes, classes = torch.tensor(boxes).view(-1, 4).float(), torch.tensor(classes).long()
    return Truth(boxes, classes, torch.full((48, 48), ignored))


@pytest.mark.parametrize(("class_specific", "box_maps"), [(False, 4), (True, 4 * 20)])
def test_the_published_detector_has_the_papers_shape(class_specific, box_maps):
    shape = PUBLISHED_DETECTOR.model_copy(update={"class_specific": class_specific})
    with torch.device("meta"):
        detector = Rfcn(DilatedResNet(RFCN), shape, 21)
        proposals, maps = detector.look(torch.zeros(1, 608, 800, 3, dtype=torch.uint8))
    encoder = detector.trunk.encoder
    assert sum(each.numel() for each in encoder.parameters()) == 42_500_160  # ResNet-101's
    assert [block.conv2.dilation for block in encoder.layer4] == [(2, 2)] * 3
    assert detector.trunk.reduce.weight.shape == (1024, 2048, 1, 1)
    assert maps.shape == (1, 7**2 * (21 + box_maps), 608 // 16, 800 // 16)
    assert proposals.regions.shape == (1, 300, 4)


def test_offsets_lead_to_their_target_and_no_further_than_the_image():
    start, target = torch.tensor([[10.0, 10, 30, 20]]), torch.tensor([[20.0, 5, 60, 15]])
    offsets = offsets_between(start, target)
    assert offsets[0].tolist() == pytest.approx([1, -0.5, 0.6931, 0], abs=1e-4)
    torch.testing.assert_close(moved(start, offsets, (99, 99)), target)
    assert moved(start, offsets, (12, 50)).tolist() == [[20, 5, 50, 12]]


def gradients(detector, regions, known, logits=None, box_sets=1):
    logits = torch.zeros(1, len(regions), 3) if logits is None else logits
    votes = Votes(
        logits.requires_grad_(), torch.ones(1, len(regions), box_sets, 4).requires_grad_()
    )
    losses = region_losses(detector, votes, torch.tensor([regions]).float(), [known])
    return [each[0] for each in torch.autograd.grad(sum(losses.values()), votes)]


def test_only_the_hardest_regions_are_learnt_from():
    logits = torch.zeros(1, 5, 3)
    logits[0, :, 1] = torch.tensor([1, 5, 0, 4, 2])
    naming, _ = gradients(tiny_detector(hard_examples=2), [[0, 0, 9, 9]] * 5, truth(), logits)
    assert naming.any(1).tolist() == [False, True, False, True, False]


def test_a_region_is_foreground_from_half_overlap_and_moves_only_its_own_classes_box():
    regions, known = [[0, 0, 20, 10], [0, 0, 21, 10]], truth([[0, 0, 10, 10]], [2])
    naming, placement = gradients(tiny_detector(), regions, known, box_sets=2)
    assert naming.argmin(1).tolist() == [2, 0]
    assert placement.any(2).tolist() == [[False, True], [False, False]]


@pytest.mark.parametrize("ignored", [0, 1])
def test_what_is_ignored_is_not_taught_as_background(ignored):
    detector, known = tiny_detector(), truth(ignored=ignored)
    naming, _ = gradients(detector, [[0, 0, 9, 9]], known)
    proposals, _ = detector.look(torch.rand(1, 3, 48, 48))
    assert naming.any() == (not ignored)
    assert (proposal_losses(proposals, [known])["objectness"] > 0) == (not ignored)


def touching_rectangles(count):
    pictures, truths = torch.zeros(count, 3, 48, 48), []
    for picture in pictures:
        x, y, first, second, height = (
            (torch.rand(5) * 10 + torch.tensor([2, 9, 9, 9, 9])).int().tolist()
        )
        boxes = [
            [x, y, x + first, y + height],
            [x + first, y + 4, x + first + second, y + height + 4],
        ]
        classes = torch.randint(1, 3, (2,)).tolist()
        for (x0, y0, x1, y1), class_id in zip(boxes, classes, strict=True):
            picture[class_id, y0:y1, x0:x1] = 1
        truths.append(truth(boxes, classes))
    return pictures, truths


@pytest.mark.parametrize("class_specific", [False, True])
def test_it_learns_to_part_things_that_touch(class_specific):
    detector = tiny_detector(class_specific=class_specific, anchor_sizes=(14,), regions=24)
    optimiser = torch.optim.Adam(detector.parameters(), 0.01)
    for _ in range(150):
        pictures, truths = touching_rectangles(4)
        proposals, maps = detector.look(pictures)
        losses = region_losses(
            detector, detector.vote(maps, proposals.regions), proposals.regions, truths
        )
        optimiser.zero_grad()
        sum((losses | proposal_losses(proposals, truths)).values()).backward()
        optimiser.step()
    pictures, truths = touching_rectangles(20)
    tally = BoxTally(DEFAULT_LABELS)
    for boxes, scores, known in zip(*detector.eval()(pictures), truths, strict=True):
        found = suppress(
            boxes.detach().numpy(), scores.detach().numpy(), detector.shape, DEFAULT_LABELS
        )
        tally.add(found, list(map(Detection, known.boxes.tolist(), known.classes.tolist())))
    assert mean_scores(tally.scores()).ap50 > 0.8
