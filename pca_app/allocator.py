"""Makes glibc give freed memory back. A server's many threads would else keep hundreds of megabytes."""

import ctypes
import platform

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8  # from malloc.h
# From this size on NumPy asks for huge pages, which are cheap to get anew and never leave a heap.
_LARGE_BLOCK = 4 << 20
_glibc = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


def share_between_threads() -> None:
    """By default each thread has a heap of its own."""
    if _glibc:
        _glibc.mallopt(_M_ARENA_MAX, 2)


def keep_little() -> None:
    """By default each heap keeps up to 64 MB of freed blocks. Without them, large jobs take a tenth longer."""
    if _glibc:
        _glibc.mallopt(_M_MMAP_THRESHOLD, _LARGE_BLOCK)
        _glibc.mallopt(_M_TRIM_THRESHOLD, _LARGE_BLOCK)


def release() -> None:
    if _glibc:
        _glibc.malloc_trim(0)
