"""Lesson 6's descent on the penguins, at any learning rate."""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray

from nncourse.explorable import Explorable
from nncourse.frames import Control, Item, axis, frames, label, mark, note, panel, readout, short

RATES = [0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.45, 0.5, 0.55, 0.58, 0.6, 0.62, 0.65, 0.7]
STEPS = 20


def explore(
    descend: Callable,
    mse: Callable,
    mse_gradient: Callable,
    lengths: NDArray,
    mass: NDArray,
    start: NDArray,
    exact: NDArray,
) -> Explorable:
    paths = {
        rate: descend(lambda w: mse_gradient(w, lengths, mass), start, rate, STEPS)
        for rate in RATES
    }
    losses = {rate: np.array([mse(w, lengths, mass) for w in paths[rate]]) for rate in RATES}
    ends = {rate: short(losses[rate][-1]) for rate in RATES}
    lowest = mse(exact, lengths, mass)
    curvature, directions = np.linalg.eigh(2 * lengths.T @ lengths / len(mass))
    limit = 2 / curvature[-1]
    safe = max(rate for rate in RATES if losses[rate][-1] < losses[rate][0])
    unsafe = RATES[RATES.index(safe) + 1]
    best = min(RATES, key=lambda rate: losses[rate][-1])
    assert best < safe < limit < unsafe and losses[safe][-1] > 2 * lowest

    def valley() -> Iterator[Item]:
        angle = np.linspace(0, 2 * np.pi, 61)
        circle = np.column_stack([np.cos(angle), np.sin(angle)])
        for radius in np.arange(0.4, 6, 0.6):
            oval = exact + radius * circle * np.sqrt(2 / curvature) @ directions.T
            yield mark("line", oval[:, 0], oval[:, 1], "muted", width=1, opacity=0.4)
        yield label(exact[0], exact[1], "+", dy=4)
        yield mark("line", [0, STEPS], lowest, "muted", 1, width=1, dashed=True)

    def descent(rate: float) -> Iterator[Item]:
        for number, (x, y) in enumerate([paths[rate].T, (range(STEPS + 1), losses[rate])]):
            yield mark("line", x, y, "sgd", number, width=1.5, upto="step", name="path")
            yield mark("dots", x, y, "sgd", number, radius=2.5, upto="step")
            yield mark("dots", x, y, "ink", number, radius=6, hollow=True, at="step")
        yield readout("Loss", losses[rate], "sgd", at="step")
        yield readout("Lowest possible", short(lowest))
        if rate > limit:
            yield note("Each step overshoots by more than the last, so the loss ends up climbing.")
        elif rate > limit / 2:
            yield note("Each step crosses the valley, but lands lower than it began.")
        else:
            yield note("No step crosses the valley's floor.")

    controls = {
        "rate": Control("Learning rate", RATES, 0.4),
        "step": Control("Steps", range(STEPS + 1), STEPS),
    }
    panels = [
        panel(
            "The weights' path", axis("w₁ (flipper)", -2.4, 3.6), axis("w₂ (bill)", -2.4, 3), 0.9
        ),
        panel("Loss by step", axis("step", -0.5, 20.8), axis("loss", 0.1, 1000, log=True), 0.9),
    ]
    return Explorable(
        kind="frames",
        guide="Set the learning rate, then wind the steps back and forth. Try 0.65, and 0.02.",
        caption="The cross is the minimum, and each oval joins points of equal loss. The ring is "
        "the latest step, unless that has left the plot. The loss is on a log scale, and its "
        "dashed line is the lowest possible.",
        question=f"What is the largest rate on the slider at which {STEPS} steps still lower the "
        "loss? Is it also the best rate?",
        answer=f"{safe}, and no. After {STEPS} steps its loss is still {ends[safe]}, while a "
        f"rate of {best} has reached {ends[best]}. Near the limit, which is {limit:.3f} for this "
        "valley, each step jumps almost as high up the opposite wall. One notch further, at "
        f"{unsafe}, the loss climbs to {ends[unsafe]}.",
        data=frames(controls, panels, valley, descent),
    )
