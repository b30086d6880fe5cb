"""Lesson 11's stopping rule, replayed with any patience on the lesson's own runs."""

from collections.abc import Callable, Iterator

import pandas as pd

from nncourse.explorable import Explorable
from nncourse.frames import Control, Item, axis, band, frames, key, mark, note, panel, readout

PATIENCES = range(1, 21)


def explore(full: pd.DataFrame, noisy: list[pd.Series], replay: Callable) -> Explorable:
    runs = {"plain network": full.val_loss}
    runs |= {f"dropout, run {number}": losses for number, losses in enumerate(noisy, start=1)}
    ends = {(run, p): replay(runs[run], p) for run in runs for p in PATIENCES}
    needed = {
        run: next(p for p in PATIENCES if ends[run, p][1] == ends[run, PATIENCES[-1]][1])
        for run in runs
    }
    plain, *others = needed.values()
    assert max(others) > plain, "some noisy run needs more patience than the plain one"
    top = 1.05 * max(losses.max() for losses in runs.values())
    close_top = 1.15 * max(ends[run, PATIENCES[0]][1] - runs[run].min() for run in runs)

    def whole(run: str) -> Iterator[Item]:
        yield mark("line", runs[run].index, runs[run], "validation", width=1.3, opacity=0.45)
        if run == "plain network":
            yield mark("line", full.index, full.train_loss, "train", width=1.3)
            yield key("training", "train")
        yield key("validation", "validation")
        losses = runs[run]
        yield mark(
            "line", losses.index, losses - losses.min(), "validation", 1, width=1.3, opacity=0.45
        )

    def stopped(run: str, patience: int) -> Iterator[Item]:
        stop, loss = ends[run, patience]
        seen, lowest = runs[run].loc[:stop], runs[run].min()
        kept = seen.idxmin()
        for number, floor in enumerate([0, lowest]):
            yield band([kept, stop], [-1, top], number)
            yield mark("line", seen.index, seen - floor, "validation", number)
            yield mark("dots", kept, loss - floor, "ink", number, radius=5)
        yield readout("Stops after epoch", str(stop))
        yield readout("Keeps epoch", str(kept))
        yield readout("Loss kept", f"{loss:.3f}", "validation")
        if stop - kept < patience:
            yield note("The recording ends before the patience runs out.")
        elif loss > lowest:
            yield note(f"It misses a loss of {lowest:.3f}, at epoch {runs[run].idxmin()}.")
        else:
            yield note("That is the lowest loss of the whole run.")

    controls = {
        "patience": Control("Patience", PATIENCES, 7),
        "run": Control("Run", list(runs), "plain network", menu=True),
    }
    epochs = axis("epoch", 0, max(map(len, runs.values())) + 1)
    panels = [
        panel("Loss by epoch", epochs, axis("loss", 0, top)),
        panel(
            "Close up of the validation loss", epochs, axis("above its lowest", -0.01, close_top)
        ),
    ]
    return Explorable(
        kind="frames",
        guide="Set the patience, and see where the rule would stop. The runs with dropout come "
        "later in this lesson, and wobble more.",
        caption="The dot is the epoch that is kept, and the band is the wait. The pale line is "
        "what the run would have done next. The second plot magnifies the bottom of the curve.",
        question=f"What is the least patience that keeps the same epoch as a patience of "
        f"{PATIENCES[-1]}, for the plain network? Is that enough for the runs with dropout?",
        answer=f"{plain} for the plain network. The runs with dropout need "
        f"{', '.join(map(str, others[:-1]))} and {others[-1]}. Patience has to outlast the longest "
        "pause between two records, and a curve that falls slowly and wobbles has long pauses.",
        data=frames(controls, panels, whole, stopped),
    )
