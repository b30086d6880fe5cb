"""Answers as plain JSON values: made in the student's kernel, compared outside it."""

import itertools
import math
import numbers
from collections.abc import Iterator, Mapping, MappingView
from typing import Any

import numpy as np

MAX_NUMBERS = 200_000
MAX_TEXT = 2_000
MAX_DEPTH = 12
BLANK = {"<object>": "..."}
TOO_LARGE = {"<object>": "something far too large"}


def plain(value: Any) -> Any:
    """Numbers, text and nested lists, whether they came as lists, arrays or tensors."""
    budget = MAX_NUMBERS

    def convert(item: Any, depth: int) -> Any:
        nonlocal budget
        budget -= 1
        if budget < 0 or depth > MAX_DEPTH:
            raise OverflowError
        if item is None or isinstance(item, bool | float):
            return item
        if item is ...:
            return BLANK
        if isinstance(item, str):
            return item[:MAX_TEXT]
        if hasattr(item, "detach"):
            item = item.detach().cpu()
        if hasattr(item, "__array__") and not isinstance(item, type):
            if math.prod(np.shape(item)) > budget:
                raise OverflowError
            array = np.asarray(item)
            if array.dtype.kind in "biuf":
                budget -= array.size
                return array.tolist()
            return convert(array.tolist(), depth + 1)
        if isinstance(item, numbers.Number) and not isinstance(item, complex):
            number = float(item)  # type: ignore[arg-type]
            return item if isinstance(item, int) else number
        if isinstance(item, Mapping):
            return {str(key): convert(entry, depth + 1) for key, entry in item.items()}
        if isinstance(item, set | frozenset):
            item = sorted(item, key=str)
        if isinstance(item, list | tuple | range | Iterator | MappingView):
            entries = itertools.islice(item, MAX_NUMBERS)  # type: ignore[arg-type]
            return [convert(entry, depth + 1) for entry in entries]
        return {"<object>": f"a {type(item).__name__}"}

    try:
        return convert(value, 0)
    except OverflowError:
        return TOO_LARGE


def with_blanks(value: Any) -> Any:
    """A plain value, with `...` again wherever a stub's was left in it."""
    if value == BLANK:
        return ...
    if isinstance(value, dict):
        return {key: with_blanks(entry) for key, entry in value.items()}
    if isinstance(value, list):
        return [with_blanks(entry) for entry in value]
    return value


def same(actual: Any, expected: Any, rtol: float, atol: float) -> bool:
    if isinstance(expected, list):
        return (
            isinstance(actual, list)
            and len(actual) == len(expected)
            and all(same(a, e, rtol, atol) for a, e in zip(actual, expected))
        )
    if isinstance(expected, dict):
        return (
            isinstance(actual, dict)
            and actual.keys() == expected.keys()
            and all(same(actual[key], expected[key], rtol, atol) for key in expected)
        )
    if isinstance(expected, str):
        return isinstance(actual, str) and actual.strip().casefold() == expected.strip().casefold()
    if is_number(expected) and is_number(actual):
        if not math.isfinite(expected):
            return actual == expected or (math.isnan(actual) and math.isnan(expected))
        return abs(actual - expected) <= atol + rtol * abs(expected)
    return actual is None and expected is None


def is_number(value: Any) -> bool:
    return isinstance(value, int | float)


def numbers_in(value: Any) -> Iterator[float]:
    if isinstance(value, list | dict):
        for entry in value.values() if isinstance(value, dict) else value:
            yield from numbers_in(entry)
    elif is_number(value):
        yield value


def shape_of(value: Any) -> tuple[int, ...] | None:
    """The shape of a number or a rectangular block of numbers, else None."""
    try:
        array = np.array(value)
    except ValueError:
        return None
    return array.shape if array.dtype.kind in "biuf" else None


def describe(value: Any) -> str:
    """A short, one-line form of a plain value."""
    if shape := shape_of(value):
        text = np.array2string(
            np.array(value), threshold=16, edgeitems=2, separator=", ", formatter={"all": _number}
        )
        return " ".join(text.split()) + (f" (shape {shape})" if math.prod(shape) > 16 else "")
    if isinstance(value, list):
        return "[" + ", ".join(map(describe, value[:6])) + (", ...]" if len(value) > 6 else "]")
    if isinstance(value, dict):
        if "<object>" in value:
            return str(value["<object>"])[:80]
        entries = [f"{key[:40]!r}: {describe(value[key])}" for key in list(value)[:6]]
        return "{" + ", ".join(entries) + "}"
    return _number(value) if is_number(value) else repr(value)[:200]


def _number(value: Any) -> str:
    return f"{value:.6g}" if isinstance(value, float | np.floating) else str(value)
