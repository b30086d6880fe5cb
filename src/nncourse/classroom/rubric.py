"""marks/rubric.toml: each task's rubric items and reusable comments.

A student's marks hold only an item's name, so a change here reaches everyone who has it.
"""

import difflib
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from nncourse.classroom import names
from nncourse.classroom.toml_file import Table, editing, put, read_toml, table_at

FORMAT = 1
FILE = "rubric.toml"
HEADING = (
    "Rubric items and, with no points, reusable comments. A change applies to all who have one."
)
SAME_ITEM = 0.6  # how alike two wordings must be, from 0 to 1


@dataclass(frozen=True)
class Item:
    text: str
    points: float | None = None  # a reusable comment has none
    in_exercise: bool = False


Rubric = dict[str, dict[str, Item]]  # by task, then by the item's name


def read_rubric(folder: Path) -> Rubric:
    file = read_toml(folder / FILE, FORMAT)
    file.only(["format", "tasks"])
    return {
        task: {name: _item(table) for name, table in items.tables().items()}
        for task, items in file.table("tasks").tables().items()
    }


def save_item(folder: Path, task: str, name: str | None, item: Item) -> str:
    """With no name, adds the item. Returns its name."""
    with editing(folder / FILE, FORMAT, HEADING) as document:
        name = name or _new_name(item.text, document.get("tasks", {}).get(task, {}))
        table = table_at(document, "tasks", task, name)
        put(table, "text", item.text)
        put(table, "points", item.points)
    return name


def remove_item(folder: Path, task: str, name: str) -> None:
    with editing(folder / FILE, FORMAT, HEADING) as document:
        del document["tasks"][task][name]


def follow_exercise(folder: Path, written: Mapping[str, Sequence[Item]]) -> None:
    """Bring in what has changed in the exercise's own rubrics since they were last brought in."""
    read_rubric(folder)  # to name the line of any fault
    with editing(folder / FILE, FORMAT, HEADING) as document:
        for task, items in written.items():
            tables = document.get("tasks", {}).get(task, {})
            taken = set(tables)
            earlier = {
                name: t["exercise_text"] for name, t in tables.items() if "exercise_text" in t
            }
            for item, name in zip(items, _earlier_names(items, earlier)):
                name = name or _new_name(item.text, taken)
                taken.add(name)
                earlier.pop(name, None)
                _follow(table_at(document, "tasks", task, name), item)
            for name in earlier:
                del document["tasks"][task][name]


def _follow(table: Any, item: Item) -> None:
    values = {"text": item.text, "points": item.points}
    changed = {key: value for key, value in values.items() if table.get(f"exercise_{key}") != value}
    for prefix in ("", "exercise_"):
        for key, value in changed.items():
            put(table, prefix + key, value)


def _earlier_names(items: Sequence[Item], earlier: dict[str, str]) -> list[str | None]:
    """The name that each item had, whether it has since been moved or lightly reworded."""
    likeness = [
        (difflib.SequenceMatcher(None, item.text, text).ratio(), position, name)
        for position, item in enumerate(items)
        for name, text in earlier.items()
    ]
    found: list[str | None] = [None] * len(items)
    for ratio, position, name in sorted(likeness, key=lambda pair: -pair[0]):
        if ratio >= SAME_ITEM and found[position] is None and name not in found:
            found[position] = name
    return found


def _new_name(text: str, taken: Container[str]) -> str:
    name = stem = "-".join(names.words(text)[:5])[:40] or "item"
    number = 1
    while name in taken:
        number += 1
        name = f"{stem}-{number}"
    return name


def _item(table: Table) -> Item:
    table.only(["text", "points", "exercise_text", "exercise_points"])
    if not table.text("text"):
        raise table.error('this item needs its wording, as text = "...".')
    return Item(table.text("text"), table.number("points"), bool(table.text("exercise_text")))
