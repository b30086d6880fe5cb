"""Data for the `frames` explorable: Python draws every setting, and the browser shows one."""

import inspect
import itertools
import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

Item = dict[str, Any]
View = Callable[..., Iterable[Item]]


@dataclass(frozen=True)
class Control:
    label: str
    values: Sequence[Any]
    start: Any
    text: str = "{}"  # formats a value
    menu: bool = False  # a select; otherwise a slider


def frames(controls: Mapping[str, Control], panels: Sequence[Item], *views: View) -> Item:
    """Call each view with every combination of the controls that its parameters name.

    A view yields marks, readouts, keys and notes. Split views by what they depend on: that keeps
    the data small.
    """
    layers = []
    for view in views:
        names = list(inspect.signature(view).parameters)
        settings = itertools.product(*(controls[name].values for name in names))
        layers.append({"by": names, "frames": [list(view(*values)) for values in settings]})
    described = {
        name: {
            "label": control.label,
            "options": [signed(control.text.format(value)) for value in control.values],
            "start": list(control.values).index(control.start),
            "menu": control.menu,
        }
        for name, control in controls.items()
    }
    return {"controls": described, "panels": list(panels), "layers": layers}


def signed(text: str) -> str:
    """With true minus signs, and none before a number that was rounded to zero."""
    unsigned_zeros = re.sub(r"(?<!\w)-(?=0(\.0+)?(?!\.?\d))", "", text)
    return re.sub(r"-(?=\d)", "−", unsigned_zeros)


def short(value: float) -> str:
    """Three significant digits. Readouts and the words beside them must round in the same way."""
    if not math.isfinite(value):
        return "diverged"
    rounded = float(f"{value:.3g}")
    if rounded == 0 or 1e-3 <= abs(rounded) < 1e6:
        return signed(f"{rounded:,g}")
    return signed(np.format_float_scientific(rounded, trim="-", exp_digits=1).replace("+", ""))


def axis(label: str, low: float, high: float, **options: Any) -> Item:
    """Options: `log`, `ticks`, and `names` to write at those ticks."""
    return {"label": label, "domain": [low, high], **options}


def panel(label: str, x: Item, y: Item, aspect: float = 0.75) -> Item:
    return {"label": label, "x": x, "y": y, "aspect": aspect}


def mark(kind: str, x: Any, y: Any, colour: str, panel: int = 0, **style: Any) -> Item:
    """A `line`, `dots`, `area` or `bars`, styled as in pen.js. NaN breaks a line.

    `upto="step"` shows the points up to that control's position, and `at="step"` only that one.
    """
    points = np.column_stack(np.broadcast_arrays(np.atleast_1d(x), np.atleast_1d(y)))
    return {"is": kind, "panel": panel, "points": points, "colour": colour, **style}


def band(x: Sequence[float], y: Sequence[float], panel: int = 0, **style: Any) -> Item:
    """A pale rectangle between two x values and two y values."""
    corners = [x[0], x[1], x[1], x[0]], [y[0], y[0], y[1], y[1]]
    return mark("area", *corners, "muted", panel, opacity=0.2, **style)


def label(x: float, y: float, text: str, colour: str = "ink", panel: int = 0, **style: Any) -> Item:
    return mark("text", x, y, colour, panel, **{"text": text, "anchor": "middle", **style})


def readout(name: str, value: Any, colour: str = "ink", at: str = "") -> Item:
    """`value` is text or, with `at`, a number for each position of that control."""
    text = [short(number) for number in value] if at else signed(value)
    return {"is": "readout", "label": name, "value": text, "colour": colour, "at": at}


def key(text: str, colour: str, dashed: bool = False) -> Item:
    """An entry of the legend."""
    return {"is": "key", "text": text, "colour": colour, "dashed": dashed}


def note(text: str) -> Item:
    """A sentence under the charts."""
    return {"is": "note", "text": text}
