"""Read a user's table as spreadsheets really save it, and never guess in silence.

These names are imported on first use, since a class's roster needs no pandas.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from nncourse.tables.new_rows import read_like
    from nncourse.tables.problem import Problem, load_problem
    from nncourse.tables.table import Table, read_table

__all__ = ["Problem", "Table", "load_problem", "read_like", "read_table"]
_MODULES = {
    "Problem": "problem",
    "load_problem": "problem",
    "Table": "table",
    "read_table": "table",
    "read_like": "new_rows",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_MODULES[name]}"), name)
