"""Disjoint sets as an array of parents, in which no parent is greater than its child."""

import numpy as np

from ..runtime.arrays import empty
from ..runtime.compile import helper, kernel


@helper
def find_root(parents: np.ndarray, item: int) -> int:
    """The item that stands for a set. The path to it is halved on the way."""
    while parents[np.uint64(item)] != item:
        above = parents[np.uint64(parents[np.uint64(item)])]
        parents[np.uint64(item)] = above
        item = above
    return item


@helper
def join(parents: np.ndarray, a: int, b: int) -> None:
    """Unite the sets of two items."""
    a, b = find_root(parents, a), find_root(parents, b)
    parents[np.uint64(max(a, b))] = min(a, b)


@kernel
def number_sets(parents: np.ndarray) -> int:
    """Replace parents by set numbers, in order of first item, and return how many. Negatives stay."""
    count = 0
    for item in range(parents.size):
        parent = parents[item]
        if parent == item:
            parents[item] = count
            count += 1
        elif parent >= 0:
            parents[item] = parents[np.uint64(parent)]
    return count


@kernel
def unite(pairs: np.ndarray, count: int) -> np.ndarray:
    """The set number of each of `count` items, once the first two of each row of `pairs` are joined."""
    parents = empty(count, np.int64)
    for item in range(count):
        parents[item] = item
    for row in range(pairs.shape[0]):
        join(parents, pairs[row, 0], pairs[row, 1])
    number_sets(parents)
    return parents
