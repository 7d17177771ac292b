"""How much freed memory glibc keeps. A server's many threads would else keep hundreds of megabytes."""

import ctypes
import platform

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8  # from malloc.h
# From this size on NumPy asks for huge pages, which are cheap to get anew and never leave a heap.
_LARGE_BLOCK = 4 << 20
# Above a usual part of a text file, and above all that two parts need while they are parsed.
_PART_BLOCK, _PARTS_IN_HAND = 12 << 20, 64 << 20
_glibc = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


def share_between_threads() -> None:
    """By default each thread has a heap of its own."""
    if _glibc:
        _glibc.mallopt(_M_ARENA_MAX, 2)


def keep_freed_blocks(ample: bool) -> None:
    """Enough for each part of a file to reuse the memory of the last, or else next to none.

    By default what a heap keeps depends on the blocks that were freed before. Without any, large
    jobs take a tenth longer.
    """
    if _glibc:
        _glibc.mallopt(_M_MMAP_THRESHOLD, _PART_BLOCK if ample else _LARGE_BLOCK)
        _glibc.mallopt(_M_TRIM_THRESHOLD, _PARTS_IN_HAND if ample else _LARGE_BLOCK)


def release() -> None:
    if _glibc:
        _glibc.malloc_trim(0)
