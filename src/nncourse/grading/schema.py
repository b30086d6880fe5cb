"""What a key holds. It is stored as JSON, in students' notebooks and in Gradescope bundles."""

import math
from collections.abc import Iterable
from typing import Any, Literal, NotRequired, Required, TypedDict

# In format 2 a task is one check, for one point. Format 1 also has no `allowed`, no notes and no
# measured cases.
KEY_FORMAT = 3


class Case(TypedDict, total=False):
    """One thing that a check saw. It has a `value`, says why it has none, or carries no marks."""

    label: Required[str]

    value: Any  # as `values.plain` gives it
    rtol: float
    atol: float
    bounds: list[float]  # a threshold: the lowest and highest values that pass
    secret: bool  # feedback must not show the right value
    shown: str  # a secret value as it was typed
    measured: bool  # worked out away from the student's code
    # Ends a check whose asserts all held: those that compared by an object's own rule.
    asserts: list[str]

    raised: str
    line: str  # the student's line that raised
    failed: str  # an assert that did not hold, in words
    doubt: bool  # the error may come from where the code ran, and not from the code
    undefined: bool  # the label is a name that the student has not defined
    broken: bool  # an author's cell could not be run at all

    sign: bool  # a symptom that the check looked for
    # An argument changed in place, a slip seen in the source, or an error that is in doubt.
    note: Literal["changed", "slip", "doubt"]
    returned: Any  # for the task's `measure_` function


class Check(TypedDict):
    """As much of a task's part as a student's kernel is told."""

    name: str  # of the `check_` function; empty for a cell of plain asserts
    stub: str
    check: str


class MistakeKey(TypedDict):
    message: str
    cases: list[Case]


class PartKey(Check):
    """One check cell. It earns all of its points, or none."""

    title: str
    points: float
    hidden: bool  # run only by `grade` and Gradescope, and in no key that students get
    message: str  # the instructor's, for a student who fails it
    expected: list[Case]  # from the answer
    untouched: list[Case]  # from the stub
    mistakes: list[MistakeKey]
    allowed: NotRequired[list[str]]  # the labels of notes that right answers get too


class RubricItem(TypedDict):
    text: str
    points: float  # below zero for a deduction


class TaskKey(TypedDict):
    name: str
    title: str
    names: list[str]  # what the student must define
    stub: str  # empty for a written answer
    points: float  # with those of any parts that this key leaves out
    parts: list[PartKey]
    manual: bool  # a person marks it, and it has no parts
    rubric: list[RubricItem]


class Key(TypedDict):
    format: int
    exercise: str
    title: str
    seed: int
    setup: str
    cpu_seconds: float
    assessed: bool
    tasks: list[TaskKey]


class Trial(TypedDict):
    """What a kernel is asked to try, to make one task's key."""

    before: list[str]  # given cells
    checks: list[Check]
    versions: list[str]  # of the answer, with the stub first
    after: list[str]  # given cells, between the stub and the checks
    left: str  # the version that later tasks find
    in_order: bool  # if so, that version is checked once more, at the very end


def total(points: Iterable[float]) -> float:
    """Rounded, so that 0.1 and 0.2 make 0.3, and whole where it can be."""
    added = round(math.fsum(points), 6)
    return int(added) if added.is_integer() else added


def check_code(key: Key) -> str:
    return "\n".join(part["check"] for task in key["tasks"] for part in task["parts"])


def upgraded(key: Any) -> Key:
    """A key of any earlier format, as today's."""
    if key["format"] >= KEY_FORMAT:
        return key
    tasks = []
    for old in key["tasks"]:
        part = {**old, "title": "Check 1", "points": 1, "hidden": False, "message": ""}
        task = {name: old[name] for name in ("name", "title", "names", "stub")}
        tasks.append({**task, "points": 1, "parts": [part], "manual": False, "rubric": []})
    key.update(format=KEY_FORMAT, assessed=False, tasks=tasks)
    return key
