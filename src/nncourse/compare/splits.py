"""Which examples are tested on, sampled and held out. Each step is a sort, whatever the size."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Rows = NDArray[np.intp]  # positions among all the examples, in ascending order

FOLDS = 5
FEWEST_UNITS = 200  # a group that would fill more than this part of a sample is thinned
CLASS_FLOOR = 50  # examples of a rare class that a sample keeps, if there are that many


class Fold(NamedTuple):
    fit: Rows
    held_out: Rows


@dataclass(frozen=True)
class Labels:
    """All that a split may look at."""

    y: NDArray[Any]  # numbers, or positions in `classes`
    groups: NDArray[np.intp]  # examples that share a value must not be split up
    classes: list[str]  # none for regression; of two, the second is the one to find
    ordered: bool = False  # if so, the examples are in time order and `groups` numbers the dates
    test: Rows | None = None  # a test set that came with the data

    @property
    def task(self) -> str:
        return "classification" if self.classes else "regression"

    def hold_out(self, seed: int) -> Fold:
        """The training examples and the test examples."""
        rows = np.arange(len(self.y))
        if self.test is not None:
            return Fold(np.setdiff1d(rows, self.test), self.test)
        return self.folds(rows, seed)[-1]

    def folds(self, rows: Rows, seed: int, repeat: int = 0) -> list[Fold]:
        """Five folds of whole groups, each with its share of every class; or five steps in time."""
        unit = pd.factorize(self.groups[rows])[0]
        if self.ordered:
            dates = unit.max() + 1
            step = dates // 8
            starts = dates - step * np.arange(FOLDS, 0, -1)
            return [Fold(rows[unit < s], rows[(s <= unit) & (unit < s + step)]) for s in starts]
        rng = np.random.default_rng([seed, repeat, len(rows)])
        sizes = np.bincount(unit)
        order = np.lexsort((rng.random(len(sizes)), -sizes, self._strata(rows, unit)))
        # Dealt like cards, the largest first, each round of five in an order of its own.
        rounds = np.tile(np.arange(FOLDS), (len(sizes) // FOLDS + 1, 1))
        dealt = np.empty(len(sizes), dtype=np.int8)
        dealt[order] = rng.permuted(rounds, axis=1).ravel()[: len(sizes)]
        fold = dealt[unit]
        return [Fold(rows[fold != k], rows[fold == k]) for k in range(FOLDS)]

    def sample(self, rows: Rows, size: int, seed: int, floor: int = CLASS_FLOOR) -> Rows:
        """About `size` of the rows, from every class in its share, but `floor` of a rare one.

        Small groups are taken whole. Large groups, and dates, are thinned, so that a sample
        still spans many groups and the whole period.
        """
        if size >= len(rows):
            return rows
        unit = pd.factorize(self.groups[rows])[0]
        is_thinned = self.ordered | (np.bincount(unit)[unit] > max(10, size / FEWEST_UNITS))
        unit = pd.factorize(np.where(is_thinned, -1 - rows, unit))[0]
        sizes, strata = np.bincount(unit), self._strata(rows, unit)
        in_stratum = np.bincount(strata, sizes)
        floor = min(floor, size // (2 * int(np.count_nonzero(in_stratum))))
        quota = np.maximum(np.round(in_stratum * size / len(rows)), floor)
        order = np.random.default_rng([seed, len(rows)]).permutation(len(sizes))
        before = pd.Series(sizes[order]).groupby(strata[order]).cumsum().to_numpy() - sizes[order]
        is_taken = np.empty(len(sizes), dtype=bool)
        is_taken[order] = before < quota[strata[order]]
        return rows[is_taken[unit]]

    def shares(self, rows: Rows) -> NDArray[np.float64]:
        return np.bincount(self.y[rows], minlength=len(self.classes)) / len(rows)

    def _strata(self, rows: Rows, unit: NDArray[np.intp]) -> NDArray[np.intp]:
        """Each unit's rarest class, numbered from the rarest."""
        if not self.classes:
            return np.zeros(unit.max() + 1, dtype=np.intp)
        rank = np.argsort(np.argsort(self.shares(rows), kind="stable"))
        strata = np.full(unit.max() + 1, len(rank))
        np.minimum.at(strata, unit, rank[self.y[rows]])
        return strata
