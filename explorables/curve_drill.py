"""The drill's cases, with the evidence for and against each diagnosis, taken from each run."""

import inspect
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from nncourse.explorable import Explorable

# For each cause: its name, its sign, its fix, and what that fix is for.
CHART = {
    "healthy": (
        "Nothing is wrong",
        "In a healthy run, both losses fall well below guessing and level off calmly, with "
        "validation above training.",
        "Change nothing",
        "That suits a run that is sound, and soundly measured.",
    ),
    "overfitting": (
        "Overfitting",
        "In overfitting, the training loss gets very low while the validation loss climbs.",
        "Regularise more",
        "That restrains a network whose validation loss has turned upwards.",
    ),
    "rate too low": (
        "Rate too low",
        "With too low a rate, both losses are high, smooth and still falling at the edge.",
        "Raise the rate",
        "That hurries a run that is smooth and still falling.",
    ),
    "too small": (
        "Too small, or too restrained",
        "In a network that is too small or too restrained, both losses go flat at a high level.",
        "Widen, or regularise less",
        "That is the first thing to try when the training loss has gone flat at a high level.",
    ),
    "rate too high": (
        "Rate too high",
        "With too high a rate, even the training loss is jagged.",
        "Lower the rate",
        "That calms a training loss that jumps about.",
    ),
    "measured differently": (
        "Dropout inflates the training loss",
        "Dropout puts the logged training loss clearly above the validation loss.",
        "Score both in evaluation mode",
        "That explains a validation loss that is below the training loss.",
    ),
    "few rows": (
        "Too few validation rows",
        "With few validation rows, the validation accuracy jumps in large steps while the "
        "training curves stay calm.",
        "Use more validation rows",
        "That steadies the measurement, and leaves the network as it is.",
    ),
}
SETTINGS = {"lr": "learning rate", "width": "hidden layer's width", "decay": "weight decay"}
# For each diagnosis, the findings that show it.
SHOWN_BY = {
    "healthy": ["not high", "no climb"],
    "overfitting": ["very low", "climbs"],
    "rate too low": ["high", "falling"],
    "too small": ["high", "stopped"],
    "rate too high": ["jagged"],
    "measured differently": ["below"],
    "few rows": ["jumpy accuracy"],
}
# For each diagnosis, the findings that rule it out. A reader who chooses it is told the first that
# is true of the run.
RULED_OUT_BY = {
    "healthy": ["jagged", "below", "climbs", "jumpy accuracy", "high"],
    "overfitting": ["no climb", "not very low"],
    "rate too low": ["jagged", "not high", "below", "stopped"],
    "too small": ["jagged", "not high", "below", "falling"],
    "rate too high": ["below", "calm"],
    "measured differently": ["above", "jagged", "together"],
    "few rows": ["jagged", "steady accuracy"],
}


def findings(run: pd.DataFrame, signs: dict[str, float]) -> dict[str, str]:
    """What is plainly true of a run, by name. `signs` has losses as shares of guessing."""
    guessing = np.log(run.classes[1])
    level, gap, fall, climb, jitter = (
        signs[name] for name in ("level", "gap", "fall", "climb", "jitter")
    )
    wobble, train_wobble = 100 * signs["wobble"], 100 * signs["train_wobble"]

    def size(share: float, places: int = 2) -> str:
        return f"{abs(share) * guessing:.{places}f}"

    def bound(share: float) -> str:
        return f"{max(0.01, np.ceil(100 * abs(share) * guessing) / 100):.2f}"

    ends = f"it ends at {size(level)}, where guessing costs {guessing:.2f}"
    candidates = {
        "high": (level > 0.6, f"the training loss stays high: {ends}"),
        "not high": (level < 0.5, f"the training loss gets well below guessing: {ends}"),
        "very low": (level < 0.25, f"the training loss gets very low: {ends}"),
        "not very low": (level >= 0.25, f"the training loss does not get very low: {ends}"),
        "falling": (
            fall > 0.03,
            f"the training loss is still falling, by {size(fall)} over the last ten epochs",
        ),
        "stopped": (
            fall < 0.02,
            "the training loss has levelled off: it changes by no more than "
            f"{bound(fall)} over the last ten epochs",
        ),
        "jagged": (
            jitter > 0.025,
            f"the training loss is jagged: it moves by {size(jitter, 3)} in a typical epoch",
        ),
        "calm": (
            jitter < 0.02,
            f"the training loss is calm: it moves by only {size(jitter, 3)} in a typical epoch, "
            f"where a jagged one moves by over {size(0.025, 3)}",
        ),
        "climbs": (
            climb > 0.15,
            f"the validation loss climbs: it ends {size(climb)} above its best stretch",
        ),
        "no climb": (
            climb < 0.025,
            f"the validation loss does not climb: it ends within {bound(climb)} of its best "
            "stretch",
        ),
        "above": (gap > 0.02, f"validation ends {size(gap)} above training"),
        "together": (
            abs(gap) <= 0.02,
            f"neither loss is clearly above the other: they end within {bound(gap)}",
        ),
        "below": (
            gap < -0.02,
            f"validation ends {size(gap)} below training, so the two are not measured alike",
        ),
        "jumpy accuracy": (
            wobble > 4.5,
            f"validation accuracy jumps by {wobble:.1f} points in a typical epoch, and training "
            f"accuracy by {train_wobble:.1f}",
        ),
        "steady accuracy": (
            wobble < 2,
            f"validation accuracy is steady: it moves by only {wobble:.1f} points in a typical "
            "epoch",
        ),
    }
    return {name: words for name, (holds, words) in candidates.items() if holds}


def evidence(cause: str, found: dict[str, str]) -> dict[str, str]:
    """For the true cause, what shows it. For each other diagnosis, what rules it out."""
    shown = "; and ".join(found[name] for name in SHOWN_BY[cause] if name in found)
    reasons = {}
    for diagnosis in CHART:
        against = [found[name] for name in RULED_OUT_BY[diagnosis] if name in found]
        if diagnosis == cause:
            reasons[diagnosis] = shown
        elif against:
            reasons[diagnosis] = against[0]
        else:
            reasons[diagnosis] = f"that leaves something unexplained: {shown}"
    return reasons


def outcome(case: dict[str, Any], signs: Callable, healthy: dict[str, float]) -> str:
    run, after = case["run"], case["after"]
    if case["cause"] == "healthy":
        return (
            f"Nothing was spoiled. Keep the best epoch, {run.val_loss.idxmin()}, with a validation "
            f"loss of {run.val_loss.min():.2f}. A gap alone does not call for a fix."
        )
    if case["cause"] == "few rows":
        return (
            "The run was scored on a handful of rows. On all the validation rows, the same "
            f"network's accuracy moves by {100 * signs(after)['wobble']:.1f} points an epoch, "
            f"instead of {100 * signs(run)['wobble']:.1f}."
        )
    was, now = run.tail(5).mean(), after.tail(5).mean()
    if case["cause"] == "measured differently":
        return (
            f"The run had a dropout of {case['change']['dropout']}. In evaluation mode, the same "
            f"network's final training loss is {now.loss:.2f} instead of {was.loss:.2f}, against "
            f"{now.val_loss:.2f} for validation."
        )
    ((setting, value),) = case["change"].items()
    return (
        f"The {SETTINGS[setting]} was {value:g}. At {healthy[setting]:g}, the final validation "
        f"loss is {now.val_loss:.2f} instead of {was.val_loss:.2f}."
    )


def explore(cases: list[dict[str, Any]], signs: Callable, record: Callable) -> Explorable:
    healthy = {name: p.default for name, p in inspect.signature(record).parameters.items()}

    def curves(run: pd.DataFrame) -> dict[str, Any]:
        return dict(run.drop(columns="classes").items())

    def gaps(cause: str) -> list[float]:
        runs = [case["run"] for case in cases if case["cause"] == cause]
        return [(run.val_loss - run.loss).tail(10).mean() for run in runs]

    assert min(gaps("healthy")) > 0 and np.median(gaps("too small")) < np.median(gaps("healthy"))
    return Explorable(
        kind="drill",
        guide="Read the curves, choose a diagnosis, and then choose what to try next.",
        caption="Every curve is a real run. A loss that is far above guessing runs off the top.",
        question="After a dozen runs: is a small gap between the two losses a sign of health?",
        answer=f"No. The healthy runs here have a median gap of {np.median(gaps('healthy')):.2f}. "
        "The networks that are too small or too restrained have one of only "
        f"{np.median(gaps('too small')):.2f}. Look at the level of the training loss and the "
        "direction of the validation loss.",
        data={
            "chart": {
                cause: dict(zip(["name", "sign", "fix", "purpose"], words))
                for cause, words in CHART.items()
            },
            "cases": [
                {
                    "id": f"{case['seed']} {case['cause']} {case['change']}",
                    "cause": case["cause"],
                    "classes": case["run"].classes[1],
                    "run": curves(case["run"]),
                    "after": curves(case["after"]),
                    "evidence": evidence(case["cause"], findings(case["run"], signs(case["run"]))),
                    "outcome": outcome(case, signs, healthy),
                }
                for case in (cases[n] for n in np.random.default_rng(0).permutation(len(cases)))
            ],
        },
    )
