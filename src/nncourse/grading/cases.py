"""What a check is written with. A case holds no verdict: `judge` compares it with the key."""

import copy
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from nncourse.grading.doubts import from_surroundings, summary
from nncourse.grading.schema import Case
from nncourse.grading.values import describe, plain

RTOL, ATOL = 1e-4, 1e-5  # loose enough for float32


def call(
    function: Callable[..., Any], *args: Any, rtol: float = RTOL, atol: float = ATOL, **kwargs: Any
) -> Case:
    """What `function` returns for copies of these arguments."""
    shown = [_argument(a) for a in args] + [f"{k}={_argument(v)}" for k, v in kwargs.items()]
    label = f"{getattr(function, '__name__', 'your function')}({', '.join(shown)})"
    try:
        value = function(*copy.deepcopy(args), **copy.deepcopy(kwargs))
        return result(label, value, rtol=rtol, atol=atol)
    except (Exception, SystemExit) as error:
        return raised(label, error)


def result(label: str, value: Any, *, rtol: float = RTOL, atol: float = ATOL) -> Case:
    """Any value that the check worked out from the student's code."""
    return {"label": label, "value": plain(value), "rtol": rtol, "atol": atol}


def by_hand(label: str, value: Any, *, atol: float = 1e-9) -> Case:
    """An answer worked on paper. Feedback does not give the right value away."""
    case = result(label, value, rtol=0, atol=atol)
    shown = describe(case["value"])
    if isinstance(value, tuple):
        shown = f"({shown[1:-1]})"
    return {**case, "secret": True, "shown": shown}


def target(
    label: str,
    value: Any,
    *,
    at_least: float = -np.inf,
    at_most: float = np.inf,
    atol: float = 1e-3,
) -> Case:
    """A number that must reach a threshold. Within `atol` of a known mistake's, it is that."""
    return {**result(label, value, rtol=0, atol=atol), "bounds": [at_least, at_most]}


def sign(label: str) -> Case:
    """A symptom, for a task with many right answers, where mistakes share no exact values.

    It costs no marks. An answer that fails and shows it gets the message of the known
    mistake that shows it too.
    """
    return {"label": label, "sign": True}


def raised(label: str, error: BaseException) -> Case:
    # A notebook's cells are the frames that have source but no file.
    frames = traceback.extract_tb(error.__traceback__)
    theirs = [f.line for f in frames if f.line and not Path(f.filename).is_file()]
    case: Case = {
        "label": label,
        "raised": summary(error),
        "line": theirs[-1][:200] if theirs else "",
    }
    if from_surroundings(error, case["line"]):
        case["doubt"] = True
    return case


def _argument(value: Any) -> str:
    return getattr(value, "__name__", None) or describe(plain(value))
