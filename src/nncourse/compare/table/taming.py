"""A guard against wild numbers. model.py carries a copy of this class."""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin


class TameWildNumbers(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Bring a number that is far beyond all the others back to the edge of their range.

    One 999999 among values near 50 would otherwise flatten the scaled column in training, and
    give a linear model or a network an absurd prediction.
    """

    def fit(self, X: Any, y: Any = None) -> Any:
        self.n_features_in_ = X.shape[1]
        self.low_ = np.nanquantile(X, 0.002, axis=0, method="higher")
        self.high_ = np.nanquantile(X, 0.998, axis=0, method="lower")
        return self

    def transform(self, X: Any) -> Any:
        X, reach = np.asarray(X, dtype=float), 3 * (self.high_ - self.low_)
        is_wild = (reach > 0) & ((self.low_ - reach > X) | (self.high_ + reach < X))
        return np.where(is_wild, np.clip(X, self.low_, self.high_), X)


def with_taming(preprocessor: Any) -> Any:
    """Lesson 19's preprocessor, with that as the first step for numbers."""
    _, numbers, _ = preprocessor.transformers[0]
    numbers.steps.insert(0, ("tame", TameWildNumbers()))
    return preprocessor
