"""What the engine found. The sentences, the report and model.py are all made from it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from nncourse.compare.measures import Estimate, Predictions
from nncourse.compare.plan import Plan
from nncourse.compare.rule import BASELINE, Ranking
from nncourse.compare.splits import Rows
from nncourse.compare.subject import Family, Subject


@dataclass(frozen=True)
class Tested:
    """The chosen family, tuned once more and scored on the test examples."""

    trained_on: Rows
    script: str  # the inputs' and the family's pieces of model.py
    weights: NDArray[np.float64] | None  # each class's true share over its share in a sample
    model: Predictions
    baseline: Predictions
    skill: Estimate


@dataclass(frozen=True)
class Findings:
    subject: Subject
    plan: Plan
    seed: int
    miss_cost: float
    train: Rows  # all that the test set left
    sample: Rows  # those of them that the folds were cut from
    test: Rows
    results: pd.DataFrame  # a row for each family on each fold
    ranking: Ranking
    familiar: pd.DataFrame  # accuracy and the like, a row for each family
    held_out: Predictions  # of the explained family, over the first five folds
    curves: pd.DataFrame  # family, rows, fold and skill
    lost: pd.DataFrame  # skill lost by shuffling: a row for each fold, a column for each input
    coefficients: pd.DataFrame | None  # of the linear model, as a mean over the folds
    tested: Tested | None  # unless no family beat the baseline

    @property
    def families(self) -> dict[str, Family]:
        return {family.name: family for family in self.plan.families}

    @property
    def explained(self) -> Family:
        """The family whose importances and calibration are drawn."""
        chosen = self.ranking.chosen
        return self.families[self.ranking.leader if chosen == BASELINE else chosen]

    @property
    def folds(self) -> int:
        return self.results["fold"].nunique()

    @property
    def is_sampled(self) -> bool:
        return len(self.sample) < len(self.train)

    @property
    def threshold(self) -> float:
        return 1 / (1 + self.miss_cost)

    @property
    def importance(self) -> pd.Series:
        return self.lost.mean().sort_values(ascending=False, kind="stable")
