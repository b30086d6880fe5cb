"""Decide what a column holds. Where its cells could mean two things, stop and ask."""

import re
import shlex
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from nncourse.course import CourseError
from nncourse.tables.cells import Cell, as_text, count, is_gap, is_number_gap, quoted
from nncourse.tables.dates import ORDERS, date_from_number, read_date
from nncourse.tables.numbers import MARKS, read_number

KINDS = ("number", "category", "date", "text")
DATE_NAME = re.compile(r"(?i)(?<![a-z])(date|day|datum|fecha|timestamp)(?![a-z])|[a-z]Date")
LARGEST = 1e30  # scikit-learn's trees work in float32

Cells = dict[int, Cell]  # by line


@dataclass
class Column:
    name: str
    kind: str  # one of KINDS, or "empty"
    values: pd.Series  # indexed by line
    notes: list[str] = field(default_factory=list)  # how it was read
    doubts: list[str] = field(default_factory=list)  # what the user should check


@dataclass(frozen=True)
class Habits:
    """How this file writes numbers and dates, where the user or its clear columns say."""

    decimal: str | None
    dates: str | None
    separator: str = ""
    decimal_given: bool = False
    dates_given: bool = False


def kind_of(cells: Cells) -> str:
    present = Counter(cell for cell in cells.values() if not is_number_gap(cell))
    if not present:
        return "empty"

    def mostly(found: list[Cell]) -> bool:
        # Many readings of "<0.1" must not hide the measurements among them.
        most_cells = sum(present[cell] for cell in found) >= present.total() / 2
        return most_cells or len(found) >= max(5, len(present) / 2)

    numbers = {cell: number for cell in present if (number := read_number(cell))}
    units = {number.unit for number in numbers.values()}
    if len(units) > 1 and "" not in units and len(present) <= 12:
        return "category"  # 1st, 2nd, 3rd
    if mostly([cell for cell in present if cell not in numbers and read_date(cell) is not None]):
        return "date"
    if mostly(list(numbers)):
        return "number"
    words = sum(len(as_text(cell).split()) for cell in present) / len(present)
    return "text" if words >= 2.5 and len(present) > max(30, present.total() / 10) else "category"


def habit(columns: Iterable[Cells], kind: str) -> str | None:
    """The decimal mark, or the order of a date, on which all the clear columns agree."""
    clear = set()
    for cells in columns:
        fits = _fits(_readings(cells, kind), kind)
        clear |= set(fits) if len(fits) == 1 else set()
    return clear.pop() if len(clear) == 1 else None


def read_column(name: str, cells: Cells, kind: str, habits: Habits, forced: bool) -> Column:
    column = Column(name, kind, pd.Series(float("nan"), index=list(cells)))
    if kind == "category":
        _categories(column, cells, forced)
    elif kind == "text":
        texts = {line: as_text(cell) for line, cell in cells.items() if not is_gap(cell)}
        column.values = pd.Series(texts, dtype=object).reindex(list(cells))
    elif kind != "empty":
        _values(column, cells, habits, forced)
    gap = is_gap if kind in ("category", "text") else is_number_gap
    if spellings := sorted({quoted(cell) for cell in cells.values() if cell != "" and gap(cell)}):
        column.notes.append(f"read {', '.join(spellings)} as a gap")
    return column


def option(flag: str, *values: str) -> str:
    """As it must be typed in a shell."""
    return " ".join([flag, *map(shlex.quote, values)])


def _readings(cells: Cells, kind: str) -> dict[Cell, Mapping[str, Any]]:
    """Each distinct cell's possible values, by decimal mark or by order."""
    present = dict.fromkeys(cell for cell in cells.values() if not is_number_gap(cell))
    if kind == "date":
        return {cell: read_date(cell) or {} for cell in present}
    return {cell: n.values if (n := read_number(cell)) else {} for cell in present}


def _fits(readings: dict[Cell, Mapping[str, Any]], kind: str) -> list[str]:
    ways = ORDERS if kind == "date" else MARKS
    fits = [way for way in ways if all(way in r for r in readings.values() if r)]
    # 31/01/24 could be in 2031, but only with hyphens is that a usual way to write it.
    if "ymd" in fits and len(fits) > 1 and not any("-" in str(cell) for cell in readings):
        fits.remove("ymd")
    return fits


def _values(column: Column, cells: Cells, habits: Habits, forced: bool) -> None:
    readings = _readings(cells, column.kind)
    if column.kind == "date" and forced:
        for cell in readings:
            if (n := read_number(cell)) and (day := date_from_number(min(n.values.values()))):
                readings[cell] = dict.fromkeys(ORDERS, day)
    if unreadable := [cell for cell in readings if not readings[cell]]:
        total = sum(cell in readings and not readings[cell] for cell in cells.values())
        if not forced or len(unreadable) == len(readings):
            raise CourseError(
                f"{_place(column, cells, unreadable[0])} cannot be read as a {column.kind} "
                f"({count(total, 'such cell')} in a column of {column.kind}s). Correct the file; "
                f"or add {option('--read-as', column.name, column.kind)} to make such cells gaps, "
                f"{_other_ways(column)}."
            )
        column.doubts.append(
            f"{count(total, 'cell')} such as {quoted(unreadable[0])} could not be read, "
            "and became gaps"
        )
    way = _choose(column, cells, {cell: r for cell, r in readings.items() if r}, habits)
    values = [readings.get(cell, {}).get(way) for cell in cells.values()]
    dtype = "datetime64[us]" if column.kind == "date" else float
    column.values = pd.Series(values, index=list(cells), dtype=dtype)
    if column.kind == "number":
        _check_numbers(column, cells, forced)
    elif any(re.match(r"\d\d?\W\w+\W\d\d(?!\d)", str(cell)) for cell in readings):
        column.doubts.append("its two-digit years were read as 1969 to 2068")


def _choose(
    column: Column, cells: Cells, readings: dict[Cell, Mapping[str, Any]], habits: Habits
) -> str:
    """The one way to read all of these cells."""
    dated = column.kind == "date"
    words = ORDERS if dated else {mark: f"with a decimal {mark}" for mark in MARKS}
    flag = "--dates" if dated else "--decimal"
    usual = habits.dates if dated else habits.decimal
    if usual and (habits.dates_given if dated else habits.decimal_given):
        if misfit := next((cell for cell in readings if usual not in readings[cell]), None):
            where = _place(column, cells, misfit)
            raise CourseError(f"{where} cannot be read {words[usual]}, as {flag} {usual} asks.")
        if any(len(set(r.values())) > 1 or len(r) < len(words) for r in readings.values()):
            column.notes.append(f"read {words[usual]}, as you asked")
        return usual
    fits = _fits(readings, column.kind)
    if not fits:
        first = min(readings, key=lambda cell: len(readings[cell]))
        way = next(iter(readings[first]))
        other = next(cell for cell in readings if way not in readings[cell])
        raise CourseError(
            f"{_place(column, cells, first)} is written {words[way]}, but {quoted(other)} on line "
            f"{_line(cells, other)} is not. Write the whole column in one way."
        )
    unclear = next((c for c, r in readings.items() if len({r[way] for way in fits}) > 1), None)
    if unclear is None:
        if len(fits) == 1 and fits != ["point"]:
            column.notes.append(f"read {words[fits[0]]}")
        return fits[0]
    if usual in fits:
        column.notes.append(f"read {quoted(unclear)} {words[usual]}, like the other columns")
        return str(usual)
    if not dated and habits.separator == "," and "." in str(unclear):
        column.doubts.append(
            f"{quoted(unclear)} was read with a decimal point, as is usual between commas; "
            "if the point marks thousands, add --decimal comma"
        )
        return "point"
    choices = " or ".join(f"{as_text(readings[unclear][way])} ({flag} {way})" for way in fits)
    raise CourseError(
        f"{_place(column, cells, unclear)} could be {choices}, and nothing else in the file "
        "says which. Add one of those options."
    )


def _check_numbers(column: Column, cells: Cells, forced: bool) -> None:
    values = column.values.dropna()
    if (huge := values[values.abs() > LARGEST]).size:
        where = _place(column, cells, cells[huge.index[0]])
        raise CourseError(f"{where} is too large to compute with. Correct it or leave it empty.")
    # A zero needs no unit, and is often written without one.
    written = {cells[line] for line in values.index[values != 0]}
    units = {n.unit: c for c in sorted(written, key=str) if (n := read_number(c))}
    if len(units) > 1:
        one, other, *_ = units.values()
        if not forced:
            raise CourseError(
                f"{_place(column, cells, other)} and {quoted(one)} on line {_line(cells, one)} "
                f"are not in the same unit. Correct the file; or add "
                f"{option('--read-as', column.name, 'number')} to ignore the units, "
                f"{_other_ways(column)}."
            )
        column.doubts.append(f"its units differ ({quoted(one)}, {quoted(other)}) and were ignored")
    elif unit := next(iter(units), ""):
        column.notes.append("read 5% as 0.05" if unit == "%" else f"in {quoted(unit)}")
    if forced or any(units):
        return
    as_category = option("--read-as", column.name, "category")
    as_date = option("--read-as", column.name, "date")
    if code := min((c for c in written if re.fullmatch(r"0\d\d+", str(c))), default=None):
        column.doubts.append(f"{quoted(code)} was read as a number; for codes, add {as_category}")
    if values.min() > 19_000_000 and all(map(date_from_number, values)):
        column.kind = "date"
        column.values = pd.to_datetime(column.values.map(date_from_number)).astype("datetime64[us]")
        column.notes.append("read as year, month and day run together")
    elif values.between(20_000, 55_000).all() and DATE_NAME.search(column.name):
        day = as_text(date_from_number(values.iloc[0]) or "")
        raise CourseError(
            f"{_place(column, cells, cells[values.index[0]])} could be a number, or the date "
            f"{day} as a spreadsheet stores it. Add {as_date} or "
            f"{option('--read-as', column.name, 'number')}."
        )
    elif values.between(32_874, 51_136).all():  # 1990 to 2039
        column.doubts.append(f"these could be a spreadsheet's date numbers; if so, add {as_date}")


def _categories(column: Column, cells: Cells, forced: bool) -> None:
    texts = {line: as_text(cell) for line, cell in cells.items() if not is_gap(cell)}
    seen = Counter(texts.values())

    def key(text: str) -> str:
        # In short codes the case can be the meaning: AA, Aa and aa are three genotypes.
        return text.casefold() if len(text) > 2 or text.lower() == "no" else text

    usual: dict[str, str] = {}
    for text, _ in seen.most_common():
        usual.setdefault(key(text), text)
    if other := next((text for text in seen if usual[key(text)] != text), None):
        column.notes.append(f"read {quoted(other)} as {quoted(usual[key(other)])}, and the like")
    merged = {line: usual[key(text)] for line, text in texts.items()}
    column.values = pd.Series(merged, dtype=object).reindex(list(cells))
    if not forced:
        _check_categories(column, list(seen))


def _check_categories(column: Column, texts: list[str]) -> None:
    codes = re.compile(r"[A-Za-z_-]+\d+")
    with_digits = [text for text in texts if re.search(r"\d", text) and not codes.fullmatch(text)]
    numeric = [text for text in with_digits if read_number(text)]
    if numeric or len(with_digits) > max(2, len(texts) / 2):
        column.doubts.append(
            f"values such as {quoted((numeric or with_digits)[0])} were read as categories; "
            "if they are amounts or dates, write the whole column plainly"
        )
    present = column.values.dropna()
    starts_runs = present.is_unique and 1 < len(present) <= len(column.values) / 2
    if starts_runs and present.index[0] == column.values.index[0]:
        column.doubts.append(
            "each value appears once, with gaps below it; if those are merged cells, "
            "unmerge them and fill every row"
        )


def _other_ways(column: Column) -> str:
    return f"{option('--read-as', column.name, 'category')}, or {option('--drop', column.name)}"


def _line(cells: Cells, cell: Cell) -> int:
    return next(line for line in cells if cells[line] == cell)


def _place(column: Column, cells: Cells, cell: Cell) -> str:
    return f"In column {quoted(column.name)}, {quoted(cell)} on line {_line(cells, cell)}"
