"""Keep near-copies of an example on one side of every split, without comparing every pair."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

Pairs = NDArray[np.intp]  # two columns of positions
LARGEST_SHARE = 0.1  # a larger group would leave the folds too uneven to compare


def neighbours(keys: Iterable[NDArray[Any]], reach: int = 1) -> Pairs:
    """The pairs that lie within `reach` of each other when sorted by any of the keys."""
    found = []
    for key in keys:
        order = np.argsort(key, kind="stable")
        for step in range(1, reach + 1):
            first, second = order[:-step], order[step:]
            found.append(np.minimum(first, second) << 32 | np.maximum(first, second))
    packed = np.unique(np.concatenate(found))
    return np.column_stack([packed >> 32, packed & 0xFFFFFFFF])


def join(groups: NDArray[np.intp], tiers: list[Pairs]) -> tuple[NDArray[np.intp], int]:
    """Merge the groups of each pair, and count the examples whose pair had to stay apart.

    The surest pairs come first. A chain of likenesses can swallow the whole data set, and then
    that tier's links within it are not made.
    """
    for pairs in tiers:
        size = groups.max() + 1
        ends = groups[pairs]
        graph = coo_array((np.ones(len(pairs)), (ends[:, 0], ends[:, 1])), shape=(size, size))
        merged = connected_components(graph, directed=False)[1][groups]
        too_large = np.bincount(merged)[merged] > LARGEST_SHARE * len(groups)
        groups = np.unique(np.where(too_large, size + groups, merged), return_inverse=True)[1]
    pairs = np.concatenate(tiers)
    apart = pairs[groups[pairs[:, 0]] != groups[pairs[:, 1]]]
    return groups, len(np.unique(apart))
