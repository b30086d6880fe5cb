"""Lesson 3's fifty layers, with a choice of activation in the middle."""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray

from nncourse.explorable import Explorable
from nncourse.frames import Control, Item, axis, frames, mark, note, panel, readout

ACTIVATIONS: dict[str, Callable] = {
    "none": lambda z: z,
    "ReLU": lambda z: np.maximum(0, z),
    "tanh": np.tanh,
}
SHIFTS = [-2, -1.5, -1, -0.5, 0, 0.5, 1, 1.5, 2]


def explore(layers: list, run: Callable, gap_to_one_layer: Callable, points: NDArray) -> Explorable:
    t = np.linspace(-1, 1, 31)
    lines = [np.column_stack([t, 0 * t + c]) for c in np.linspace(-1, 1, 7)]
    lines += [line[:, ::-1] for line in lines]
    grid = np.vstack([[*line, [np.nan, np.nan]] for line in lines])
    angle = np.linspace(0, 2 * np.pi, 91)
    ring = np.column_stack([np.cos(angle), np.sin(angle)])

    def through(X: NDArray, activation: str, shift: float) -> NDArray:
        return run(ACTIVATIONS[activation](run(X, layers[:25]) + shift), layers[25:])

    gap = {
        (name, shift): gap_to_one_layer(through(points, name, shift))
        for name in ACTIVATIONS
        for shift in SHIFTS
    }
    assert max(gap["none", shift] for shift in SHIFTS) < 1e-9, "no bias bends a linear network"
    assert max(gap["ReLU", 2], gap["ReLU", -2]) < 1e-9 < 0.2 < gap["ReLU", 0]
    assert np.ptp(through(points, "ReLU", -2), axis=0).max() < 1e-9, "one output for every input"

    def view(activation: str, shift: float) -> Iterator[Item]:
        moved = through(ring, activation, shift)
        centre = (moved.min(axis=0) + moved.max(axis=0)) / 2
        mesh, circle = (through(grid, activation, shift) - centre).round(3), moved - centre
        yield mark("line", mesh[:, 0], mesh[:, 1], "muted", 1, width=1)
        yield mark("line", circle[:, 0], circle[:, 1], "hidden", 1, width=3)
        collapsed = gap[activation, shift] < 1e-9
        yield readout("Gap to the best single layer", f"{gap[activation, shift]:.2f}")
        yield readout("Same as one layer?", "yes" if collapsed else "no")
        circle_is_a_point = np.ptp(moved, axis=0).max() < 1e-9
        if circle_is_a_point:
            yield mark("dots", 0, 0, "hidden", 1, radius=5)
        if circle_is_a_point and collapsed:
            yield note("Every input now gives the same output.")
        elif circle_is_a_point:
            yield note("The circle is pressed to a point, but corners of the grid get through.")
        elif collapsed:
            yield note("Straight lines stay straight and evenly spaced.")
        else:
            yield note("Different parts of the grid are treated differently.")

    def before() -> Iterator[Item]:
        yield mark("line", grid[:, 0], grid[:, 1], "muted", width=1)
        yield mark("line", ring[:, 0], ring[:, 1], "hidden", width=3)

    def square(title: str) -> Item:
        return panel(title, axis(title, -2, 2, ticks=[]), axis("", -1.6, 1.6, ticks=[]), 0.8)

    controls = {
        "activation": Control("After layer 25", list(ACTIVATIONS), "ReLU", menu=True),
        "shift": Control("Added to its biases", SHIFTS, 0),
    }
    return Explorable(
        kind="frames",
        guide="Choose what follows layer 25, and shift that layer's biases.",
        caption="With no activation, fifty layers move the grid as one piece. One ReLU, with "
        "nothing added to the biases, keeps a quarter of the plane and presses the rest against "
        "its edges. The output is centred.",
        question="Keep the ReLU. Can you make the fifty layers collapse into one anyway? There "
        "are two ways.",
        answer="Push the biases to either end. At 2, every value that reaches the ReLU is "
        "positive, so it changes nothing. At −2, every value is negative, so the output is a "
        f"constant. Either way the gap falls from {gap['ReLU', 0]:.2f} to zero. An activation "
        "helps only if the data lie across its bend.",
        data=frames(controls, [square("the input"), square("after 50 layers")], before, view),
    )
