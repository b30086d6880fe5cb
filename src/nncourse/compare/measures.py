"""Predictions beside the truth, and the ways of scoring them."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from nncourse.compare.splits import Labels, Rows

DRAWS = 2000
MOST_BLOCKS = 2000  # more groups than this are drawn several at a time


class Estimate(NamedTuple):
    value: float
    low: float  # of its 95% interval
    high: float


@dataclass(frozen=True)
class Predictions:
    rows: Rows
    truth: NDArray[Any]
    predicted: NDArray[np.float64]  # numbers, or a column for every class

    def squared_errors(self) -> NDArray[np.float64]:
        if self.predicted.ndim == 1:
            return (self.predicted - self.truth) ** 2
        right = self.predicted[np.arange(len(self.truth)), self.truth]
        return (self.predicted**2).sum(axis=1) - 2 * right + 1

    def familiar(self) -> dict[str, float]:
        if self.predicted.ndim == 1:
            errors = self.squared_errors()
            return {"MAE": np.sqrt(errors).mean(), "RMSE": np.sqrt(errors.mean())}
        right = pd.Series(self.predicted.argmax(axis=1) == self.truth)
        if self.predicted.shape[1] > 2:
            balanced = right.groupby(self.truth).mean().mean()
            return {"accuracy": right.mean(), "balanced_accuracy": balanced}
        return {"accuracy": right.mean(), "AUC": self._auc()}

    def _auc(self) -> float:
        """By the ranks of class 1, which is undefined unless both classes are there."""
        ones, zeros = self.truth.sum(), len(self.truth) - self.truth.sum()
        if not ones or not zeros:
            return np.nan
        ranks = pd.Series(self.predicted[:, 1]).rank()[self.truth == 1]
        return (ranks.mean() - (ones + 1) / 2) / zeros

    def flagged(self, threshold: float) -> NDArray[np.bool_]:
        return self.predicted[:, 1] > threshold

    def cost(self, threshold: float, miss_cost: float) -> float:
        """Of the mistakes in 100 examples, where a false alarm costs 1."""
        flagged, real = self.flagged(threshold), self.truth == 1
        return float(100 * np.mean((flagged & ~real) + miss_cost * (~flagged & real)))


def predictions(labels: Labels, fit: Rows, rows: Rows, predicted: Any = None) -> Predictions:
    """Those of a model trained on `fit`; without `predicted`, the baseline's."""
    if not labels.classes:
        full = np.full(len(rows), labels.y[fit].mean()) if predicted is None else predicted
    elif predicted is None:
        full = np.tile(labels.shares(fit), (len(rows), 1))
    else:  # a class that training never met gets a column of zeros
        full = np.zeros((len(rows), len(labels.classes)))
        full[:, np.unique(labels.y[fit])] = predicted
    return Predictions(rows, labels.y[rows], full)


def reweighted(made: Predictions, weights: NDArray[np.float64] | None) -> Predictions:
    """Probabilities learned from a sample, corrected to the classes' true shares."""
    if weights is None:
        return made
    scaled = made.predicted * weights
    return Predictions(made.rows, made.truth, scaled / scaled.sum(axis=1, keepdims=True))


def pooled(parts: list[Predictions]) -> Predictions:
    return Predictions(
        np.concatenate([part.rows for part in parts]),
        np.concatenate([part.truth for part in parts]),
        np.concatenate([part.predicted for part in parts]),
    )


def bootstrap_skill(
    model: Predictions, baseline: Predictions, groups: NDArray[np.intp], seed: int
) -> Estimate:
    """The interval comes from drawing whole groups, with replacement."""
    block = pd.factorize(groups[model.rows])[0] % MOST_BLOCKS
    ours, theirs = (np.bincount(block, made.squared_errors()) for made in (model, baseline))
    draws = np.random.default_rng(seed).integers(len(ours), size=(DRAWS, len(ours)))
    skills = 1 - ours[draws].sum(axis=1) / np.maximum(theirs[draws].sum(axis=1), 1e-300)
    low, high = np.quantile(skills, [0.025, 0.975])
    return Estimate(float(1 - ours.sum() / theirs.sum()), float(low), float(high))
