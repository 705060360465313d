import numpy as np
import pytest
from PIL import Image

from inconseg_ros.errors import InconsegError
from inconseg_ros.sensing.ignore_mask import IgnoreMask

SIZE = (64, 48)
BODY = np.zeros(SIZE[::-1], bool)
BODY[32:, 16:56] = True


def painted(body, elsewhere, dtype=np.uint8):
    return Image.fromarray(np.array([elsewhere, body], dtype)[BODY.astype(int)])


def turned_by_exif():
    image = painted(255, 0).rotate(90, expand=True)
    image.getexif()[0x0112] = 6
    return image


AS_SAVED = {
    "grey.png": painted(255, 0),
    "ones.png": painted(1, 0),
    "bilevel.png": Image.fromarray(BODY),
    "sixteen.png": painted(65535, 0, np.uint16),
    "sixteen ones.png": painted(1, 0, np.uint16),
    "blue.png": painted((0, 0, 255), (0, 0, 0)),
    "palette.png": painted((128, 0, 0), (0, 0, 0)).quantize(2),
    "opaque.png": painted((255, 255, 255, 255), (0, 0, 0, 255)),
    "black on a layer.png": painted((0, 0, 0, 255), (255, 255, 255, 0)),
    "faint on a layer.png": painted((255, 0, 0, 90), (0, 0, 0, 0)),
    "grey layer.png": painted((0, 255), (0, 0)),
    "lossy.jpg": painted((255, 255, 255), (0, 0, 0)),
    "turned.jpg": turned_by_exif(),
    "larger.png": painted(255, 0).resize((256, 192), Image.Resampling.BICUBIC),
    "Kühlerhaube [1].bmp": painted(255, 0),
    "map.pgm": painted(255, 0),
}


@pytest.mark.parametrize("name", AS_SAVED)
def test_masks_as_editors_save_them_are_read_alike(name, tmp_path):
    AS_SAVED[name].save(tmp_path / name, exif=AS_SAVED[name].getexif())
    mask = IgnoreMask(tmp_path / name)
    assert np.array_equal(mask.at(SIZE), BODY)
    assert mask.misfit(SIZE) is None


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (None, "No such file"),
        (b"", "not an image"),
        (b"\x89PNG\r\n\x1a\n cut short", "not an image"),
        (Image.new("1", (9000, 1)), "over 8192 pixels"),
        (painted(0, 255), "inverted"),
        (Image.linear_gradient("L"), "too many shades"),
    ],
)
def test_a_bad_mask_is_refused_by_name(content, reason, tmp_path):
    path = tmp_path / "bonnet.png"
    if isinstance(content, bytes):
        path.write_bytes(content)
    elif content:
        content.save(path)
    with pytest.raises(InconsegError, match=f"bonnet.png.*{reason}.*white on"):
        IgnoreMask(path)


def test_a_mask_of_another_shape_is_warned_of(tmp_path):
    painted(255, 0).save(tmp_path / "bonnet.png")
    assert "64x48" in IgnoreMask(tmp_path / "bonnet.png").misfit((1280, 720))
