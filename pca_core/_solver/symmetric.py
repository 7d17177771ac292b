"""Every eigenvalue and eigenvector of a symmetric matrix, by the LAPACK that NumPy has loaded.

`numpy.linalg.eigh` makes two copies of the matrix and cannot be interrupted. Calling its three
stages ourselves saves a sixth of the time and two fifths of the memory. SciPy's wrappers of them
would not: they hold the interpreter lock, and wake a second set of threads that fights NumPy's.
"""

import ctypes
from functools import cache
from typing import Any

import numpy as np

from pca_core._solver.threads import blas_libraries, slices
from pca_core._types import Floats
from pca_core.messages import report_life

# The names in NumPy's own wheels, whose ending vouches for 64-bit integers. Accelerate and MKL
# builds lack them.
_NAME, _COLUMN_MAJOR = "scipy_LAPACKE_{}_work64_", 102
# Up to here `eigh` takes a few milliseconds, and there is nothing to save.
_SMALL = 200
# Reflectors applied at once. LAPACK's own 32 leave the matrix product a sixth under its best speed.
_REFLECTORS = 96


def decompose(matrix: Floats) -> Floats:
    """The eigenvalues, falling. The rows of `matrix` are overwritten with their vectors."""
    if len(matrix) > _SMALL and _library():
        values, vectors = _in_stages(np.require(matrix, np.float64, ["C", "W"]))
    else:
        values, columns = np.linalg.eigh(matrix.T)  # the same, in the order that LAPACK reads
        vectors = columns.T
    matrix[:] = vectors[::-1]
    return values[::-1]


def _in_stages(matrix: Floats) -> tuple[Floats, Floats]:
    """Reduces to tridiagonal form, solves that, and reflects back. Our rows are LAPACK's columns."""
    n = len(matrix)
    values, beside, tau = np.empty((3, n))
    work, whole_work = np.empty(n * n + 4 * n + 1), np.empty(5 * n + 3, np.int64)
    _call("dsytrd", b"L", n, matrix, n, values, beside, tau, work, len(work))
    vectors = np.empty((n, n))
    _call("dstedc", b"I", n, values, beside, vectors, n, work, len(work), whole_work, 5 * n + 3)
    for part in reversed(slices(n - 1, _REFLECTORS)):
        count, below = part.stop - part.start, slice(part.start + 1, n)
        length, factor = n - below.start, np.zeros((count, count))
        _call("dlarft", b"F", b"C", length, count, matrix[part, below], n, tau[part], factor, count)
        block = (count, matrix[part, below], n, factor, count)
        _call("dlarfb", b"L", b"N", b"F", b"C", length, n, *block, vectors[:, below], n, work, n)
    return values, vectors


@cache
def _library() -> Any:
    loaded = (ctypes.CDLL(library.filepath) for library in blas_libraries())
    return next((library for library in loaded if hasattr(library, _NAME.format("dstedc"))), None)


def _call(routine: str, *arguments: Any) -> None:
    report_life()
    function = getattr(_library(), _NAME.format(routine))
    function.restype = ctypes.c_int64
    if status := function(_COLUMN_MAJOR, *map(_for_c, arguments)):
        raise np.linalg.LinAlgError(f"LAPACK's {routine} ended with status {status}.")


def _for_c(argument: Any) -> Any:
    if isinstance(argument, np.ndarray):
        return ctypes.c_void_p(argument.ctypes.data)
    return ctypes.c_char(argument) if isinstance(argument, bytes) else ctypes.c_int64(argument)
