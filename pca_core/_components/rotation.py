"""Varimax and promax, as R's `stats` has them. Each gives the matrix that turns the loadings."""

import numpy as np

from pca_core._types import Floats


def varimax(loadings: Floats) -> Floats:
    """Kaiser (1958), with each column's loadings brought to unit length first."""
    lengths = np.linalg.norm(loadings, axis=1, keepdims=True)
    unit = loadings / np.where(lengths > 0, lengths, 1)
    turn, criterion = np.eye(loadings.shape[1]), 0.0
    for _ in range(1000):
        turned = unit @ turn
        squares = turned * turned
        left, values, right = np.linalg.svd(unit.T @ (turned * (squares - squares.mean(axis=0))))
        turn, previous, criterion = left @ right, criterion, values.sum()
        if criterion <= previous * (1 + 1e-5):  # R's stopping rule, so that the digits agree
            break
    return turn


def promax(loadings: Floats) -> Floats:
    """Hendrickson and White (1964): the closest match to the fourth powers of varimax's loadings."""
    first = varimax(loadings)
    turned = loadings @ first / np.abs(loadings).max()
    oblique = np.linalg.lstsq(turned, turned * np.abs(turned) ** 3)[0]
    oblique /= np.linalg.norm(oblique, axis=0)
    # Scaled so that each component's scores have unit variance.
    return np.asarray(first @ oblique * np.linalg.norm(np.linalg.pinv(oblique), axis=1))
