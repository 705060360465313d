"""How our own programs have the C library manage memory. The Python API leaves it alone."""

import ctypes
import sys

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3
# Bytes. glibc refuses the larger size before 2.35, and the smaller then stands.
_LARGEST_KEPT, _MOST_KEPT = (32 << 20, 256 << 20), 2000 << 20


def keep_freed_memory() -> None:
    """By default glibc gives each image back to the kernel, and faults in the next page by page."""
    if sys.platform == "linux":
        mallopt = ctypes.CDLL(None).mallopt
        for size in _LARGEST_KEPT:
            mallopt(_M_MMAP_THRESHOLD, size)
        mallopt(_M_TRIM_THRESHOLD, _MOST_KEPT)
