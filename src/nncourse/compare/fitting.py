"""The jobs that workers run on a fold."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from nncourse.compare.protocol import protocol
from nncourse.compare.splits import Fold, Labels
from nncourse.compare.subject import Family, Inputs, Prepared, Settings

Mask = NDArray[np.bool_]

FEWEST_TO_TUNE = 20
MOST_SHUFFLED = 40
MOST_ROWS_SHUFFLED = 1000


@dataclass(frozen=True)
class Loaded:
    """One fold's own examples, which are all that its worker is sent."""

    X: Any
    y: NDArray[Any]
    groups: NDArray[np.intp]
    X_held_out: Any
    y_held_out: NDArray[Any]
    prepare: Callable[[Any], Any]
    task: str
    ordered: bool
    seed: int


@dataclass(frozen=True)
class Fit:
    skill: float
    seconds: float
    predicted: NDArray[np.float64]  # numbers, or a column for each class that training met
    candidate: int
    settings: Settings
    coefficients: pd.DataFrame | None  # of a linear model: a column for each named input


def load(inputs: Inputs, labels: Labels, fold: Fold, seed: int) -> Loaded:
    return Loaded(
        X=inputs.load(fold.fit),
        y=labels.y[fold.fit],
        groups=labels.groups[fold.fit],
        X_held_out=inputs.load(fold.held_out),
        y_held_out=labels.y[fold.held_out],
        prepare=inputs.prepare,
        task=labels.task,
        ordered=labels.ordered,
        seed=seed,
    )


def prepare(fold: Loaded) -> Prepared | None:
    """None if the fold has too few examples, or too few values of the target, to tune on."""
    X, y = fold.X, fold.y
    if len(y) < FEWEST_TO_TUNE or not len(fold.y_held_out):
        return None
    is_val = protocol("validation_rows")(y, fold.task, fold.groups, fold.ordered, fold.seed)
    known = np.unique(y[~is_val])
    can_judge = np.isin(y[is_val], known).any() if fold.task == "classification" else is_val.any()
    if len(known) < 2 or not can_judge:
        return None
    trial = fold.prepare(X).fit(X[~is_val]).transform(X)
    transformer = fold.prepare(X)
    final = transformer.fit_transform(X)
    held_out = transformer.transform(fold.X_held_out)
    return Prepared(y, is_val, trial, final, _names(transformer), held_out, fold.y_held_out)


def _names(transformer: Any) -> list[str] | None:
    try:
        return list(transformer.get_feature_names_out())
    except (AttributeError, ValueError):
        return None


def fit(family: Family, fold: Prepared) -> Fit:
    """Tune the family and score it."""
    candidates = family.candidates()
    started = time.process_time()
    best, model = family.tune(candidates, fold)
    seconds = time.process_time() - started
    predict = getattr(model, "predict_proba", model.predict)
    return Fit(
        skill=family.skill(model, fold),
        seconds=seconds,
        predicted=predict(fold.held_out),
        candidate=best,
        settings=model.get_params(deep=False),
        coefficients=_coefficients(model, fold),
    )


def fit_for_test(family: Family, fold: Loaded) -> Fit | None:
    prepared = prepare(fold)
    return None if prepared is None else fit(family, replace(prepared, is_test=True))


def skill_with_fewer(family: Family, candidate: int, fold: Prepared, keep: Mask) -> float:
    """A point of a learning curve: one fit of the fold's winner, to the rows in `keep`.

    A model that stops early watches validation rows outside them, so it needs no second fit.
    """
    model, X, y = family.candidates()[candidate], fold.final[keep], fold.y[keep]
    is_val = fold.is_val & ~keep
    if family.task == "classification":
        is_val &= np.isin(fold.y, y)
    if len(y) < FEWEST_TO_TUNE or len(np.unique(y)) < 2 or not is_val.any():
        return np.nan
    model = family.for_scoring(model, fold)
    if getattr(model, "early_stopping", False):
        model.fit(X, y, X_val=fold.final[is_val], y_val=fold.y[is_val])
    else:
        model.fit(X, y)
    return family.skill(model, replace(fold, y=y))


def _coefficients(model: Any, fold: Prepared) -> pd.DataFrame | None:
    if not hasattr(model, "coef_") or fold.names is None:
        return None
    rows = np.atleast_2d(model.coef_)
    return pd.DataFrame(rows, getattr(model, "classes_", [0])[-len(rows) :], fold.names)


def skill_lost(
    family: Family, tuned: Fit, fold: Loaded, parts: Mapping[str, Sequence[str]]
) -> pd.Series:
    """Permutation importance on the held-out rows, for the model that the fold had chosen."""
    transformer = fold.prepare(fold.X)
    model = family.candidates()[tuned.candidate].set_params(**tuned.settings)
    model.fit(transformer.fit_transform(fold.X), fold.y)
    rng = np.random.default_rng(fold.seed)
    rows = rng.permutation(len(fold.y_held_out))[:MOST_ROWS_SHUFFLED]
    X, y, order = fold.X_held_out.iloc[rows], fold.y_held_out[rows], rng.permutation(len(rows))

    def skill_without(names: Sequence[str]) -> float:
        shuffled = X.copy()
        for column in (column for name in names for column in parts[name]):
            shuffled[column] = X[column].array[order]
        return protocol("skill")(model, transformer.transform(shuffled), y, fold.y)

    # Of very many inputs, shuffle blocks at first, and look only into those that matter most.
    names = list(parts)
    while len(names) > 2 * MOST_SHUFFLED:
        blocks = [names[start::MOST_SHUFFLED] for start in range(MOST_SHUFFLED)]
        blocks.sort(key=skill_without)
        names = [name for block in blocks[: MOST_SHUFFLED // 4] for name in block]
    whole = skill_without([])
    return pd.Series({name: whole - skill_without([name]) for name in names})
