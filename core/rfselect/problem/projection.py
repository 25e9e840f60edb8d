"""Least squares within blocks, by orthonormal bases. Every matrix has a column per sample."""

import numpy as np

from rfselect.arrays import Floats, Ints

_NEGLIGIBLE = 1e-8


def within(rows: Floats, blocks: Ints) -> Floats:
    """Each row less its mean in each block."""
    order, sizes = np.argsort(blocks, kind="stable"), np.bincount(blocks)
    grouped = rows if len(sizes) == 1 else rows.take(order, axis=1)
    means = np.add.reduceat(grouped, np.cumsum(sizes) - sizes, axis=1) / sizes
    centred: Floats = rows - (means if len(sizes) == 1 else means.take(blocks, axis=1))
    return centred


def basis_of(rows: Floats, blocks: Ints, beside: Floats | None = None) -> Floats:
    """Orthonormal rows for what `rows` add to the blocks' levels and the basis `beside` (Gram-Schmidt)."""
    known = 0 if beside is None else len(beside)
    basis = np.zeros((known + len(rows), rows.shape[1]))
    basis[:known], count = 0 if beside is None else beside, known
    sizes = np.linalg.norm(rows - rows.mean(axis=1, keepdims=True), axis=1)
    for row, size in zip(within(rows, blocks), sizes, strict=True):
        left = residuals(residuals(row, basis[:count]), basis[:count])
        if np.linalg.norm(left) > _NEGLIGIBLE * size > 0:
            basis[count] = left / np.linalg.norm(left)
            count += 1
    return basis[known:count]


def residuals(rows: Floats, basis: Floats) -> Floats:
    left: Floats = rows - rows @ basis.T @ basis
    return left
