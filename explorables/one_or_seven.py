"""Lesson 5's soft label: cross-entropy, and the two entropies that it is confused with."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from nncourse.explorable import Explorable
from nncourse.frames import Control, Item, axis, frames, key, mark, panel, readout

PREDICTIONS = [0.01, *(n / 20 for n in range(1, 20)), 0.99]


def bits(target: Any, p: Any) -> Any:
    return -(target * np.log2(p) + (1 - target) * np.log2(1 - p))


def entropy(p: float) -> float:
    return bits(p, p) if 0 < p < 1 else 0.0


def explore() -> Explorable:
    assert min(PREDICTIONS, key=lambda p: bits(0.7, p)) == 0.7
    assert np.isclose(entropy(0.01), entropy(0.99)) and bits(0.7, 0.01) > bits(0.7, 0.99)
    across = np.linspace(0.005, 0.995, 100)

    def curves(readers: int) -> Iterator[Item]:
        yield mark("line", [0, 1], entropy(readers / 10), "muted", width=1)
        yield mark("line", across, bits(across, across), "green", dashed=True)
        yield mark("line", across, bits(readers / 10, across), "purple")
        yield key("cross-entropy", "purple")
        yield key("entropy of the prediction", "green", dashed=True)
        yield key("entropy of the label", "muted")

    def chosen(readers: int, p: float) -> Iterator[Item]:
        yield mark("dots", p, entropy(p), "green", radius=5, shape="square")
        yield mark("dots", p, bits(readers / 10, p), "purple", radius=6)
        yield readout("Cross-entropy", f"{bits(readers / 10, p):.2f}", "purple")
        yield readout("Prediction's entropy", f"{entropy(p):.2f}", "green")
        yield readout("Label's entropy", f"{entropy(readers / 10):.2f}")

    controls = {
        "p": Control('Probability of "1"', PREDICTIONS, 0.5),
        "readers": Control('Readers who say "1"', range(11), 7, "{} of 10"),
    }
    plot = panel(
        "Cross-entropy and entropy against the predicted probability",
        axis('probability given to "1"', -0.02, 1.02),
        axis("bits", -0.1, 7),
        0.7,
    )
    return Explorable(
        kind="frames",
        guide="Move the prediction, and change how many readers call the stroke a 1. Ten of ten "
        "is a hard label.",
        caption="A hard label always asks for more confidence. A soft label asks for the right "
        "amount. The ten readers are imagined; the still figure shows the digit.",
        question="With 7 readers of 10, how low can you get the cross-entropy? Then make the "
        "prediction's entropy as low as you can. Is that a good prediction?",
        answer=f"The cross-entropy is lowest at 0.7, where it is {entropy(0.7):.2f} bits: the "
        "label's own entropy, which no prediction can beat. The prediction's entropy is lowest, "
        f"{entropy(0.99):.2f}, at either end, where the cross-entropy is {bits(0.7, 0.99):.2f} or "
        f"{bits(0.7, 0.01):.2f}. It never looks at the label, so it measures how sure the model "
        "is, and not how right.",
        data=frames(controls, [plot], curves, chosen),
    )
