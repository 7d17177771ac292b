"""Makes glibc give freed memory back. A server's many threads would else keep hundreds of megabytes."""

import ctypes
import platform

_M_ARENA_MAX = -8  # from malloc.h
_glibc = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


def share_between_threads() -> None:
    """By default each thread has an arena of its own, and keeps up to 64 MB in it."""
    if _glibc:
        _glibc.mallopt(_M_ARENA_MAX, 2)


def release() -> None:
    if _glibc:
        _glibc.malloc_trim(0)
