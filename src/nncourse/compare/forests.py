"""Judge a forest by a few of its trees.

A forest of n trees has the squared error of an endless one, plus the variance between its trees
over n. So a small forest's error can be corrected to a large one's, with no bias. What is left is
noise that averages out over the rows scored, so the more of them there are, the fewer trees do.
"""

from typing import Any

import numpy as np
from sklearn.base import clone, is_classifier

from nncourse.compare.protocol import protocol
from nncourse.compare.subject import Prepared


def tune_forest(candidates: list[Any], fold: Prepared) -> tuple[int, Any]:
    """Only the model that the user will be left with is grown in full."""
    best = int(np.argmin([_validation_error(forest, fold) for forest in candidates]))
    forest = clone(candidates[best]) if fold.is_test else for_scoring(candidates[best], fold)
    return best, forest.fit(fold.final, fold.y)


def for_scoring(forest: Any, fold: Prepared) -> Any:
    return _smaller(forest, max(25, 8000 // len(fold.y_held_out)))


def skill_in_full(small: Any, trees: int, fold: Prepared) -> float:
    """The skill that the forest would have with that many trees."""
    X, y = fold.held_out, fold.y_held_out
    error = protocol("squared_error")(small, X, y)
    if not error:
        return 1.0
    share_left = 1 - protocol("skill")(small, X, y, fold.y)
    return 1 - share_left * (error - _excess(small, trees, X)) / error


def _validation_error(forest: Any, fold: Prepared) -> float:
    X, y = fold.trial[fold.is_val], fold.y[fold.is_val]
    small = _smaller(forest, int(np.clip(2000 // len(y), 8, 25)))
    small.fit(fold.trial[~fold.is_val], fold.y[~fold.is_val])
    return protocol("squared_error")(small, X, y) - _excess(small, forest.n_estimators, X)


def _smaller(forest: Any, trees: int) -> Any:
    return clone(forest).set_params(n_estimators=min(trees, forest.n_estimators))


def _excess(small: Any, trees: int, X: Any) -> float:
    """How much of its squared error would go if it were grown to that many trees."""
    if small.n_estimators == trees:
        return 0.0
    method = "predict_proba" if is_classifier(small) else "predict"
    X = np.ascontiguousarray(X, dtype=np.float32)
    each = np.array([getattr(tree, method)(X, check_input=False) for tree in small.estimators_])
    variance = each.var(axis=0, ddof=1).sum() / len(X)
    return variance * (1 / small.n_estimators - 1 / trees)
