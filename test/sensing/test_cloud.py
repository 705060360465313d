import numpy as np

from inconseg_ros.sensing.camera import Intrinsics
from inconseg_ros.sensing.cloud import organised_cloud
from inconseg_ros.sensing.frame import readings_only


def test_every_row_of_a_large_frame_projects_back_to_its_own_pixels():
    rng = np.random.default_rng(0)
    metres, unmatched = rng.uniform(-5, 40, (721, 1283)), rng.random((721, 1283)) < 0.1
    camera = Intrinsics(700, 710, 640, 360, (1283, 721))
    x, y, z = organised_cloud(readings_only(metres, unmatched), camera, 30).transpose(2, 0, 1)
    kept = (metres > 0) & (metres <= 30) & ~unmatched
    np.testing.assert_allclose(z, np.where(kept, metres, np.nan), rtol=1e-6)
    pixels = (710 * y[kept] / z[kept] + 360, 700 * x[kept] / z[kept] + 640)
    np.testing.assert_allclose(pixels, np.nonzero(kept), atol=1e-3)
