"""What a key holds. It is stored as JSON, in students' notebooks and in Gradescope bundles."""

from typing import Any, Literal, NotRequired, Required, TypedDict

KEY_FORMAT = 2  # format 1 has no `allowed`, no notes and no measured cases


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

    raised: str
    line: str  # the student's line that raised
    doubt: bool  # the error may come from where the code ran, and not from the code
    undefined: bool  # the label is a name that the student has not defined
    broken: bool  # an author's cell could not be run at all

    sign: bool  # a symptom that the check looked for
    # An argument changed in place, a slip seen in the source, or an error that is in doubt.
    note: Literal["changed", "slip", "doubt"]
    returned: Any  # for the task's `measure_` function


class Check(TypedDict):
    """As much of a task as a student's kernel is told."""

    name: str
    stub: str
    check: str


class MistakeKey(TypedDict):
    message: str
    cases: list[Case]


class TaskKey(Check):
    title: str
    names: list[str]  # what the student must define
    expected: list[Case]  # from the answer
    untouched: list[Case]  # from the stub
    mistakes: list[MistakeKey]
    allowed: NotRequired[list[str]]  # the labels of notes that right answers get too


class Key(TypedDict):
    format: int
    exercise: str
    title: str
    seed: int
    setup: str
    cpu_seconds: float
    tasks: list[TaskKey]
