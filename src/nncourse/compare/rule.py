"""From the folds' scores to a choice, by a rule that is fixed in advance."""

from dataclasses import dataclass

import pandas as pd

from nncourse.compare.protocol import protocol

BASELINE = "baseline"
WIDE_TIE = 0.1  # of skill: a tie that could hide more is worth more folds


@dataclass(frozen=True)
class Ranking:
    # The baseline, then the families from the simplest. The columns are skill, low and high;
    # gap, gap_low and gap_high, for its skill minus the leader's; and seconds.
    summary: pd.DataFrame

    @property
    def leader(self) -> str:
        return self.summary["skill"].drop(BASELINE).idxmax()

    @property
    def useful(self) -> list[str]:
        """The families that clearly beat the baseline."""
        return list(self.summary.index[self.summary["low"] > 0])

    @property
    def tied(self) -> list[str]:
        """Those of them that are not clearly behind the leader. One that fails wildly on some
        fold has an interval wide enough to tie with anything, but is not among them."""
        return [name for name in self.useful if self.summary["gap_high"][name] >= 0]

    @property
    def chosen(self) -> str:
        if not self.useful:
            return BASELINE
        if self.tied:
            return self.tied[0]
        # The leader is too erratic to be useful, so take the best of those that are.
        return self.summary["skill"][self.useful].idxmax()

    @property
    def is_wide(self) -> bool:
        return self.could_lose(self.chosen) > WIDE_TIE

    def could_lose(self, name: str) -> float:
        """How far behind the leader it may be."""
        return -self.summary["gap_low"][name]

    def standing(self, name: str) -> str:
        if name == self.chosen:
            return "chosen"
        if name == BASELINE:
            return "baseline"
        if name not in self.useful:
            return "not clearly above the baseline"
        if name == self.leader:
            return "highest mean"
        return "tied" if name in self.tied else "behind"


def rank(results: pd.DataFrame) -> Ranking:
    """`results` has a row for each family on each fold, as lesson 19's `compare` gives."""
    paired = protocol("paired")
    means = results.groupby("family", sort=False)[["skill", "seconds"]].mean()
    leader = means["skill"].drop(BASELINE).idxmax()
    summary = pd.DataFrame(
        [
            [*paired(results, name, BASELINE), *paired(results, name, leader)]
            for name in means.index
        ],
        index=means.index,
        columns=["skill", "low", "high", "gap", "gap_low", "gap_high"],
    )
    summary["high"] = summary["high"].clip(upper=1)  # no skill is higher
    return Ranking(summary.join(means["seconds"]))
