"""Pairing two lists of things by their distances."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np
from scipy.optimize import linear_sum_assignment

A = TypeVar("A")
B = TypeVar("B")

NEVER = 1e6


def best_pairs(these: Sequence[A], those: Sequence[B], cost: Callable[[A, B], float], limit: float) -> dict[int, int]:
    """Indices in `these` to indices in `those`: as many pairs under `limit` as can be, at the least total cost."""
    if not these or not those:
        return {}
    costs = np.array([[cost(this, that) for that in those] for this in these])
    rows, columns = linear_sum_assignment(np.where(costs < limit, costs, NEVER))
    return {
        row: column for row, column in zip(rows.tolist(), columns.tolist(), strict=True) if costs[row, column] < limit
    }
