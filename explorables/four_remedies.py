"""Lesson 10's remedies, and weight decay from none to far too much."""

import itertools
from collections.abc import Callable, Iterator
from typing import Any

import pandas as pd

from nncourse.explorable import Explorable
from nncourse.frames import (
    Control,
    Item,
    axis,
    frames,
    key,
    label,
    mark,
    panel,
    readout,
    signed,
)

DECAYS = [0, 0.3, 1, 3, 10]
RATE = 0.003


def explore(fit: Callable, runs: dict[str, Any], rates: dict[str, float], SEED: int) -> Explorable:
    swept = {decay: fit(SEED, RATE, decay=decay)[1] for decay in DECAYS}
    last = pd.DataFrame({decay: history.iloc[-1] for decay, history in swept.items()}).T
    gap = last.val_loss.round(2) - last.train_loss.round(2)  # of the numbers that are shown
    best, strongest = last.val_loss.idxmin(), DECAYS[-1]
    assert 0 < best < strongest and last.train_loss.is_monotonic_increasing
    assert gap.abs().idxmin() == strongest
    assert (
        gap[strongest] < min(0.1, gap[best])
        and last.val_loss[strongest] > last.val_loss[best] + 0.2
    )

    def curves(history: pd.DataFrame, plain: pd.DataFrame, number: int) -> Iterator[Item]:
        epochs, width = history.index, 2 if number else 1.2
        yield mark("line", epochs, plain.val_loss, "muted", number, width=1, opacity=0.7)
        yield mark("line", epochs, history.train_loss, "train", number, width=width)
        yield mark("line", epochs, history.val_loss, "validation", number, width=width, dashed=True)

    def remedies(remedy: str) -> Iterator[Item]:
        for history, plain in zip(runs[remedy], runs["none"]):
            yield from curves(history, plain, 0)
        yield label(25, top, f"{remedy}, rate {rates[remedy]}", dy=14)
        ends = pd.DataFrame([history.iloc[-1] for history in runs[remedy]]).mean()
        yield readout("Remedy: training loss", f"{ends.train_loss:.2f}", "train")
        yield readout("Remedy: validation loss", f"{ends.val_loss:.2f}", "validation")
        yield key("training", "train")
        yield key("validation", "validation", dashed=True)
        yield key("validation, no remedy", "muted")

    def strength(decay: float) -> Iterator[Item]:
        yield from curves(swept[decay], swept[0], 1)
        yield label(25, top, f"weight decay of {decay}, rate {RATE}", panel=1, dy=14)
        yield readout("Decay: training loss", f"{last.train_loss[decay]:.2f}", "train")
        yield readout("Decay: validation loss", f"{last.val_loss[decay]:.2f}", "validation")
        yield readout("Decay: gap", f"{gap[decay]:.2f}")

    histories = [*swept.values(), *itertools.chain(*runs.values())]
    top = 1.15 * max(history.val_loss.max() for history in histories)
    controls = {
        "remedy": Control(
            "Remedy", [name for name in runs if name != "none"], "dropout", menu=True
        ),
        "decay": Control("Strength of decay", DECAYS, 0),
    }
    panels = [
        panel(title, axis("epoch", 0, 50), axis("loss", 0, top))
        for title in ("Losses with the chosen remedy", "Losses at the chosen weight decay")
    ]
    return Explorable(
        kind="frames",
        guide="Choose a remedy for the first plot. The second follows one of them, weight decay, "
        "as you turn it up. Each control has its own numbers.",
        caption="Weight decay, dropout and shifts curb the climb in validation loss, and pay for "
        "it with a higher training loss. Batch norm does not. The numbers are from the last "
        "epoch: a mean of three seeds for the remedy, and one seed for the strength of decay.",
        question="Which strength of decay leaves the smallest gap between the two losses? Which "
        "would you use?",
        answer=signed(
            f"At {strongest} the gap is {gap[strongest]:.2f}, but only because both losses are "
            f"poor: validation ends at {last.val_loss[strongest]:.2f}. This run does best at "
            f"{best:g}, with {last.val_loss[best]:.2f} and a gap of {gap[best]:.2f}. Choose a "
            "strength by the validation loss, not by the gap."
        ),
        data=frames(controls, panels, remedies, strength),
    )
