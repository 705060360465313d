import os
from tempfile import TemporaryDirectory

# Tests run side by side and start processes of their own. With more threads than free cores,
# PyTorch's spin against each other and run twenty times slower.
os.environ.setdefault("OMP_NUM_THREADS", "1")

_cache = TemporaryDirectory()  # so that no test reads or fills the user's
os.environ["XDG_CACHE_HOME"] = _cache.name
