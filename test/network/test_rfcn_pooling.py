"""Position-sensitive pooling, against torchvision's operators."""

import pytest

torch = pytest.importorskip("torch")

from torchvision.ops import ps_roi_align, ps_roi_pool  # noqa: E402

from inconseg_ros.network.rfcn.pooling import pool_bins  # noqa: E402

CHANNELS, HEIGHT, WIDTH, REGIONS = 5, 28, 52, 20


@pytest.fixture(params=[1, 3, 7])
def bins(request):
    torch.manual_seed(request.param)
    return request.param


@pytest.fixture
def maps(bins):
    """In torchvision's order of channels."""
    return (3 * torch.randn(2, CHANNELS * bins**2, HEIGHT, WIDTH) + 1).requires_grad_()


def ours(maps, boxes, bins):
    by_bin = maps.unflatten(1, (CHANNELS, -1)).transpose(1, 2).flatten(1, 2)
    return pool_bins(by_bin, boxes, bins).permute(0, 3, 2, 1).reshape(-1, CHANNELS, bins, bins)


def whole_cell_boxes(bins):
    corners = torch.randint(0, 6, (2, REGIONS, 2))
    return torch.cat([corners, corners + bins * torch.randint(1, 4, (2, REGIONS, 2))], 2).float()


def test_values_and_gradients_equal_ps_roi_pool(maps, bins):
    boxes = whole_cell_boxes(bins)
    found, expected = ours(maps, boxes, bins), ps_roi_pool(maps, list(boxes), bins)
    torch.testing.assert_close(found, expected, atol=1e-3, rtol=0)
    weights = torch.randn_like(found)
    gradients = [torch.autograd.grad(each, maps, weights) for each in (found, expected)]
    torch.testing.assert_close(*gradients, atol=1e-3, rtol=0)


def test_a_cell_that_an_edge_cuts_counts_by_its_share(maps, bins):
    quarters = whole_cell_boxes(bins) + torch.tensor([1, 3, 1 + 4 * bins, 3 + 4 * bins])
    finer = maps.repeat_interleave(4, 2).repeat_interleave(4, 3)
    expected = ps_roi_pool(finer, list(quarters), bins)
    torch.testing.assert_close(ours(maps, quarters / 4, bins), expected, atol=1e-3, rtol=0)


def test_bins_smaller_than_a_cell_equal_ps_roi_align_up_to_the_border(maps, bins):
    sides = bins * (0.05 + 0.95 * torch.rand(2, REGIONS, 2))
    places = torch.rand(2, REGIONS, 2)
    places[:, 0], places[:, 1] = 0, 1
    corners = places * (torch.tensor([WIDTH, HEIGHT]) - sides)
    boxes = torch.cat([corners, corners + sides], 2)
    expected = ps_roi_align(maps, list(boxes), bins, sampling_ratio=1)
    torch.testing.assert_close(ours(maps, boxes, bins), expected, atol=5e-3, rtol=0)


def test_sums_stay_exact_under_mixed_precision(maps, bins):
    boxes, rounded = whole_cell_boxes(bins), maps.bfloat16()
    with torch.autocast("cpu", torch.bfloat16):
        found = ours(rounded, boxes, bins)
    expected = ps_roi_pool(rounded.float(), list(boxes), bins)
    torch.testing.assert_close(found, expected, atol=1e-3, rtol=0)
