"""Lesson 19's `tune`, without doing again what a fold has already done."""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin, clone, is_classifier

from nncourse.compare.protocol import protocol
from nncourse.compare.subject import Prepared

TRIAL_TREES = 12


class AlreadyPrepared(TransformerMixin, BaseEstimator):
    """Stands in for the preprocessor: it is given row numbers, and hands back the fold's arrays."""

    def __init__(self, fold: Prepared) -> None:
        self.fold = fold

    def fit(self, rows: Any, y: Any = None) -> "AlreadyPrepared":
        self.inputs_ = self.fold.final if len(rows) == len(self.fold.y) else self.fold.trial
        return self

    def transform(self, rows: Any) -> Any:
        return self.inputs_


def tune_prepared(candidates: list[Any], fold: Prepared) -> tuple[int, Any]:
    rows = np.arange(len(fold.y))
    tuned = protocol("tune")(candidates, rows, fold.y, fold.is_val, lambda _: AlreadyPrepared(fold))
    model = tuned[-1]
    return [_identity(c) for c in candidates].index(_identity(model)), model


def _identity(model: Any) -> str:
    """What tells a candidate from the others, and is not changed by refitting it."""
    settings = model.get_params()
    return repr({k: v for k, v in settings.items() if k not in ("early_stopping", "max_iter")})


def tune_forest(candidates: list[Any], fold: Prepared) -> tuple[int, Any]:
    """Judge each forest by a few of its trees, and grow only the best in full."""
    best = 0
    if len(candidates) > 1:
        best = int(np.argmin([foreseen_error(forest, fold) for forest in candidates]))
    return best, clone(candidates[best]).fit(fold.final, fold.y)


def foreseen_error(forest: Any, fold: Prepared) -> float:
    """An unbiased estimate of the whole forest's validation error.

    A forest of n trees has the squared error of an endless one, plus the variance between its
    trees over n. So a small forest's error can be corrected to a large one's.
    """
    trees = min(TRIAL_TREES, forest.n_estimators)
    small = clone(forest).set_params(n_estimators=trees)
    small.fit(fold.trial[~fold.is_val], fold.y[~fold.is_val])
    X, y = fold.trial[fold.is_val], fold.y[fold.is_val]
    method = "predict_proba" if is_classifier(small) else "predict"
    each = np.array([getattr(tree, method)(X) for tree in small.estimators_])
    variance = each.var(axis=0, ddof=1).sum() / len(y)
    excess = variance * (1 / trees - 1 / forest.n_estimators)
    return protocol("squared_error")(small, X, y) - excess
