"""Lesson 19's `tune`, without doing again what a fold has already done."""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin

from nncourse.compare.protocol import protocol
from nncourse.compare.subject import Prepared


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
