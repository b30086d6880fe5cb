"""A CSV, TSV or xlsx file as rows of cells. Reading stops as soon as a limit is passed."""

import csv
import gzip
import io
import re
import warnings
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from itertools import islice
from pathlib import Path
from typing import Any

from nncourse.course import CourseError
from nncourse.tables.cells import Cell, Row, as_text, quoted, tidy

MAX_ROWS = 5_000_000
MAX_COLUMNS = 2_000
MAX_CELLS = 250_000_000
MAX_MEGABYTES = 2_000
SPARE_ROWS = 50  # for titles, headers and totals, which do not count
LIMITS = f"{MAX_ROWS:,} rows, {MAX_COLUMNS} columns, {MAX_CELLS:,} cells and {MAX_MEGABYTES} MB"
# In order of preference: commas can split a file evenly just by being its decimal marks.
SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas"}
OTHER_FORMATS = {".xls", ".xlsb", ".ods", ".numbers", ".parquet", ".json", ".zip", ".pdf"}
Keep = Callable[[Iterable[Row]], list[Row]]


@dataclass(frozen=True)
class Grid:
    rows: list[Row]  # without the empty ones
    source: str  # in words
    separator: str = ""


def read_grid(path: Path, sheet: str | None, encoding: str, verbatim: bool = False) -> Grid:
    """`verbatim` is for a file that goes back to its source: no tidying, and any shape."""
    keep = _as_written if verbatim else _tidied_within_limits
    suffix = path.suffix.lower()
    if not path.is_file():
        what = "is a folder, not a table" if path.is_dir() else "does not exist"
        raise CourseError(f"{path} {what}.")
    if suffix in OTHER_FORMATS:
        raise CourseError(f"{path.name} is a {suffix} file. Save it as CSV or xlsx.")
    if path.stat().st_size > MAX_MEGABYTES * 10**6:
        raise too_large(f"is over {MAX_MEGABYTES} MB")
    if path.stat().st_size == 0:
        grid = Grid([], "")
    elif suffix in (".xlsx", ".xlsm"):
        grid = _workbook(path, sheet, keep)
    elif sheet is not None:
        raise CourseError(f"{path.name} is not a workbook, so it has no sheets. Leave out --sheet.")
    else:
        grid = _delimited(_text(path, encoding), keep)
    if not grid.rows:
        raise CourseError(f"{path.name} is empty.")
    return grid


def too_large(what: str) -> CourseError:
    return CourseError(
        f"The table {what}. The limits are {LIMITS}. Save a random sample of its rows, "
        "or fewer columns, and use that."
    )


def check_size(rows: int, columns: int) -> None:
    if rows > MAX_ROWS:
        raise too_large(f"has more than {MAX_ROWS:,} rows")
    if columns > MAX_COLUMNS:
        raise too_large(f"has {columns:,} columns")
    if rows * columns > MAX_CELLS:
        raise too_large(f"has more than {MAX_CELLS:,} cells")


def _as_written(rows: Iterable[Row]) -> list[Row]:
    csv.field_size_limit(MAX_MEGABYTES * 10**6)  # a Moodle worksheet can hold whole essays
    return [row for row in rows if any(tidy(as_text(cell)) for cell in row.cells)]


def _tidied_within_limits(rows: Iterable[Row]) -> list[Row]:
    kept = []
    for line, cells in rows:
        row = Row(line, [tidy(cell) if isinstance(cell, str) else cell for cell in cells])
        if filled := row.filled:
            kept.append(row)
            check_size(len(kept) - SPARE_ROWS, len(filled))
    return kept


def _text(path: Path, encoding: str) -> str:
    opener: Any = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with opener(path, "rt", encoding=encoding) as file:
            text = file.read(MAX_MEGABYTES * 10**6 + 1)
    except UnicodeError:
        raise CourseError(
            f"{path.name} is not {encoding.upper().removesuffix('-SIG')} text. Save it as "
            '"CSV UTF-8" or xlsx, or name its encoding: --encoding cp1252 for a Western Windows '
            'file, --encoding utf-16 for "Unicode Text".'
        ) from None
    except LookupError:
        raise CourseError(f"There is no text encoding called {quoted(encoding)}.") from None
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise CourseError(f"{path.name} is damaged, or is not a gzip file.") from None
    if len(text) > MAX_MEGABYTES * 10**6:
        raise too_large(f"is over {MAX_MEGABYTES} MB")
    return text


def _delimited(text: str, keep: Keep) -> Grid:
    declared = re.match(r'"?sep=(.)"?\n', text)
    separator = declared[1] if declared else max(SEPARATORS, key=lambda s: _evenness(text, s))
    rows = keep(islice(_records(text, separator), bool(declared), None))
    name = SEPARATORS.get(separator, quoted(separator))
    return Grid(rows, f"text separated by {name}", separator)


def _evenness(text: str, separator: str) -> int:
    """How many of the first rows this separator splits into the usual number of fields."""
    records = csv.reader(io.StringIO(text[:100_000]), delimiter=separator, skipinitialspace=True)
    widths = Counter(len(record) for record in islice(records, 200) if len(record) > 1)
    return max(widths.values(), default=0)


def _records(text: str, separator: str) -> Iterator[Row]:
    # Strict, because an unclosed quote would otherwise swallow the rows after it.
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for record in reader:
            yield Row(line, list(record))
            line = reader.line_num + 1
    except csv.Error as error:
        raise CourseError(
            f"Line {line} cannot be split into fields ({error}). Look there for a quotation mark "
            "that is not closed, or that has text after it."
        ) from None


def _workbook(path: Path, wanted: str | None, keep: Keep) -> Grid:
    from openpyxl import load_workbook

    try:
        # openpyxl warns of styles and extensions that it drops; only the values matter here.
        with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
            sheets = load_workbook(file, read_only=True, data_only=True).worksheets
            sheet = _choose_sheet(sheets, wanted)
            return Grid(keep(_sheet_rows(sheet)), f"the sheet {quoted(sheet.title)}")
    except (CourseError, PermissionError):
        raise
    except Exception:  # a damaged workbook can fail anywhere in zipfile, XML or openpyxl
        raise CourseError(
            f"{path.name} cannot be opened as a workbook. It may be damaged, protected by a "
            "password, or another kind of file renamed. Save it again as xlsx or CSV."
        ) from None


def _choose_sheet(sheets: list[Any], wanted: str | None) -> Any:
    if wanted is not None:
        for sheet in sheets:
            if tidy(sheet.title).casefold() == tidy(wanted).casefold():
                return sheet
        names = ", ".join(quoted(sheet.title) for sheet in sheets)
        raise CourseError(f"There is no sheet {quoted(wanted)}. The sheets are: {names}.")
    depth = {
        sheet: sum(len(row.filled) > 1 for row in islice(_sheet_rows(sheet), 100))
        for sheet in sheets
        if sheet.sheet_state == "visible"
    }
    tables = [sheet for sheet in depth if depth[sheet] >= 20]  # fewer rows are notes
    if len(tables) > 1:
        names = ", ".join(quoted(sheet.title) for sheet in tables)
        raise CourseError(f"Several sheets hold a table: {names}. Choose one with --sheet.")
    return max(depth, key=lambda sheet: depth[sheet])


def _sheet_rows(sheet: Any) -> Iterator[Row]:
    sheet.reset_dimensions()  # the size that a workbook declares is often wrong
    for line, values in enumerate(sheet.iter_rows(values_only=True), start=1):
        yield Row(line, [_cell(value) for value in values])


def _cell(value: object) -> Cell:
    match value:
        case None:
            return ""
        case bool():
            return str(value).lower()
        case int() | float():
            return float(value)
        case datetime():
            return value
        case date():
            return datetime(value.year, value.month, value.day)
        case timedelta():
            return value / timedelta(hours=1)
    return str(value) if str(value).strip() else ""
