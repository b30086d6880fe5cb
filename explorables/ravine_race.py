"""Lesson 9's three optimizers in the ravine, each with its own learning rate."""

import itertools
from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from nncourse.explorable import Explorable
from nncourse.frames import (
    Control,
    Item,
    axis,
    frames,
    label,
    mark,
    panel,
    readout,
    short,
)

RATES = np.geomspace(0.001, 10, 41).tolist()
FAR = 1e6  # a loss from which no run here comes back into view


def recent_means(losses: NDArray) -> NDArray:
    """At each step, the lesson's measure: the mean of the last ten losses."""
    return np.array([losses[: step + 1][-10:].mean() for step in range(len(losses))])


def explore(
    ours: dict[str, Callable],
    gradient: Callable,
    ravine: Callable,
    start: NDArray,
    steepness: NDArray,
) -> Explorable:
    paths, losses = {}, {}
    with np.errstate(all="ignore"):
        for name, rate in itertools.product(ours, RATES):
            path = ours[name](gradient, start, rate)
            path[np.maximum.accumulate(~(ravine(path) < FAR))] = np.nan
            paths[name, rate], losses[name, rate] = path, recent_means(ravine(path))
    ends = pd.Series({run: loss[-1] for run, loss in losses.items()}).unstack(0)
    best = ends.idxmin()
    shared = best["SGD"]
    assert ends["Adam"][shared] > ends["SGD"][shared] > 10 * ends["Adam"].min()
    assert ends.loc[best["Adam"], ["SGD", "momentum"]].isna().all(), "Adam's rate wrecks the others"

    def valley() -> Iterator[Item]:
        angle = np.linspace(0, 2 * np.pi, 121)
        for height in [4, 20, 60, 140, 280]:
            along, across = np.sqrt(2 * height / steepness)
            yield mark("line", along * np.cos(angle), across * np.sin(angle), "faint", width=1)
        yield label(0, 0, "+", dy=4)

    def runner(name: str, rate: float) -> Iterator[Item]:
        colour, (x, y), loss = name.lower(), paths[name, rate].T.round(3), losses[name, rate]
        shape = {"SGD": "circle", "momentum": "square", "Adam": "triangle"}[name]
        yield mark("line", x, y, colour, width=1.2, opacity=0.75, upto="step")
        yield mark("dots", x, y, colour, radius=6, shape=shape, at="step")
        yield readout(f"Mean loss, {name}", loss, colour, at="step")

    controls = {
        name.lower(): Control(f"Rate, {name}", RATES, best[name], "{:.2g}") for name in ours
    } | {"step": Control("Steps", range(101), 100)}
    plot = panel(
        "Three paths through the ravine",
        axis("w₁ (along the floor)", -10.6, 4),
        axis("w₂", -1.4, 1.4),
        0.6,
    )
    return Explorable(
        kind="frames",
        guide="Each starts at its own best rate. Wind the steps back to replay the race, and then "
        "change the rates.",
        caption="The circle is plain descent (SGD), the square momentum and the triangle Adam. "
        "The cross is the minimum. Grey lines join points of equal loss. Each number is the mean "
        "loss over the last ten steps.",
        question=f"Give Adam plain descent's rate, {shared:.2g}. Which of the two wins now? What "
        f"happens to the other two at Adam's best rate, {best['Adam']:.2g}?",
        answer=f"Plain descent wins. After 100 steps at {shared:.2g}, its mean loss is "
        f"{short(ends['SGD'][shared])}, against {short(ends['Adam'][shared])} for Adam. At "
        f"{best['Adam']:.2g} Adam's is {short(ends['Adam'].min())}, but at that rate both of the "
        "others diverge. A race at one shared rate tells you only whom that rate suits.",
        data=frames(
            controls,
            [plot],
            valley,
            lambda sgd: runner("SGD", sgd),
            lambda momentum: runner("momentum", momentum),
            lambda adam: runner("Adam", adam),
        ),
        digits=3,
    )
