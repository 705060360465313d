import pytest

torch = pytest.importorskip("torch")

from inconseg_ros.training.depthwise import StridedInFp32, keep_wide_filters  # noqa: E402


@pytest.mark.parametrize(("stride", "in_fp32"), [(2, True), (1, False)])
def test_only_strided_depthwise_convolutions_leave_bf16(stride, in_fp32):
    torch.manual_seed(0)
    layer = torch.nn.Conv2d(8, 8, 3, stride, groups=8)
    features = torch.randn(1, 8, 16, 16).bfloat16()
    with torch.autocast("cpu"), StridedInFp32():
        answer = layer(features)
    assert answer.dtype == torch.bfloat16
    assert torch.equal(answer, layer(features.float()).bfloat16()) == in_fp32


def test_only_wide_depthwise_filters_stop_learning():
    layers = torch.nn.Sequential(
        *(torch.nn.Conv2d(8, 8, side, groups=groups) for side, groups in ((5, 8), (3, 8), (5, 1)))
    )
    keep_wide_filters(layers)
    assert [layer.weight.requires_grad for layer in layers] == [False, True, True]
