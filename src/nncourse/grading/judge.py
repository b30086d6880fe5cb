"""Compare what a student's code did with the key, and say what went wrong."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from nncourse.grading.probe import EDITED, Case
from nncourse.grading.values import BLANK, describe, is_number, same, shape_of

# name, title, names, stub, check, expected, untouched, mistakes; see `key.make_key`.
TaskKey = dict[str, Any]
Status = Literal["correct", "wrong", "not attempted", "unsure"]


@dataclass(frozen=True)
class Verdict:
    task: str
    title: str
    status: Status
    feedback: str = ""
    mistake: str = ""  # the message of the known mistake that was recognised

    @property
    def passed(self) -> bool:
        return self.status == "correct"

    @property
    def headline(self) -> str:
        mark = {"correct": "✓", "wrong": "✗", "not attempted": "–", "unsure": "?"}[self.status]
        return f"{mark} {self.title}: {'not yet right' if self.status == 'wrong' else self.status}"

    def __str__(self) -> str:
        lines = f"{self.mistake}\n{self.feedback}".strip().splitlines()
        return "\n  ".join([self.headline, *lines])


def score_line(verdicts: list[Verdict]) -> str:
    return f"Score: {sum(v.passed for v in verdicts)} of {len(verdicts)}"


def judge(task: TaskKey, cases: list[Case]) -> Verdict:
    def verdict(status: Status, feedback: str = "", mistake: str = "") -> Verdict:
        return Verdict(task["name"], task["title"], status, feedback, mistake)

    expected = _split(task["expected"])[1]
    signs, cases = _split(cases)
    wrong = _failures(cases, expected)
    if not wrong:
        return verdict("correct")
    if cases and cases[-1].get("undefined"):
        name = cases[-1]["label"]
        return verdict("wrong", f"`{name}` is not defined. Keep that name, and run its cell.")
    untouched = _split(task["untouched"])[1]
    as_given = len(cases) == len(untouched) and _alike(
        cases, untouched, expected, range(len(cases))
    )
    if as_given and EDITED not in signs:
        return verdict("not attempted")

    # Of the mistakes whose every symptom the student shows, the one that explains most.
    message, first, best = "", wrong[0], 0
    for mistake in task["mistakes"]:
        its_signs, its_cases = _split(mistake["cases"])
        its_signs -= {EDITED}
        its_failures = _failures(its_cases, expected)
        if its_signs:
            if its_signs <= signs and len(expected) + len(its_signs) > best:
                message, first, best = mistake["message"], wrong[0], len(expected) + len(its_signs)
        elif len(its_failures) > best and _alike(cases, its_cases, expected, its_failures):
            message, first, best = mistake["message"], its_failures[0], len(its_failures)
    evidence = _evidence(_at(cases, first), expected[first], guess=not message)
    # The values of a paper task are separate answers, so say which others are wrong.
    others = [i for i in wrong if i != first and expected[i].get("secret")]
    if labels := [expected[i]["label"] for i in others if "value" in _at(cases, i)]:
        evidence += f"\nNot right yet either: {', '.join(labels)}."
    return verdict("wrong", evidence, message)


def _split(cases: list[Case]) -> tuple[set[str], list[Case]]:
    """The signs, and the cases that carry marks."""
    return {c["label"] for c in cases if "sign" in c}, [c for c in cases if "sign" not in c]


def _at(cases: list[Case], index: int) -> Case:
    """A check that was cut short by an error gives that error for each later case."""
    if index < len(cases):
        return cases[index]
    cut_short = cases and "value" not in cases[-1]
    return cases[-1] if cut_short else {"label": "your code", "raised": "no result", "line": ""}


def _failures(cases: list[Case], expected: list[Case]) -> list[int]:
    return [i for i, wanted in enumerate(expected) if not _meets(_at(cases, i), wanted)]


def _meets(case: Case, wanted: Case) -> bool:
    if "value" not in case:
        return False
    if "bounds" in wanted:
        low, high = wanted["bounds"]
        return is_number(case["value"]) and low <= case["value"] <= high
    return same(case["value"], wanted["value"], wanted["rtol"], wanted["atol"])


def _alike(cases: list[Case], others: list[Case], expected: list[Case], indices: Any) -> bool:
    def alike(case: Case, other: Case, wanted: Case) -> bool:
        if "value" not in case or "value" not in other:
            return case.get("raised") == other.get("raised")
        if _meets(case, wanted) or _meets(other, wanted):
            return _meets(case, wanted) and _meets(other, wanted)
        return same(case["value"], other["value"], wanted["rtol"], wanted["atol"])

    return all(alike(_at(cases, i), _at(others, i), _at(expected, i)) for i in indices)


def _evidence(case: Case, wanted: Case, guess: bool) -> str:
    """The input, the expected and the actual value; with `guess`, what the gap looks like."""
    if "value" not in case:
        line = f"\nat the line: {case['line']}" if case.get("line") else ""
        return f"Running {case['label']} raised {case.get('raised')}{line}"
    label, value = wanted["label"], case["value"]
    if value == BLANK:
        return f"{case['label']} is still `...`."
    if "bounds" in wanted:
        low, high = wanted["bounds"]
        limits = [f"at least {low:g}"] * (low > -np.inf) + [f"at most {high:g}"] * (high < np.inf)
        return f"{label}: {describe(value)}. The target is {' and '.join(limits)}."
    # Of a result in several parts, show the first part that differs.
    while not wanted.get("secret") and (part := _first_difference(value, wanted)) is not None:
        label += f", item [{part!r}]"
        value, wanted = value[part], wanted | {"value": wanted["value"][part]}
    clue = _clue(value, wanted) if guess else ""
    if wanted.get("secret"):
        return f"{label} = {case.get('shown')} is not right. {clue}".strip()
    return (
        f"{clue}\nFor {label}\n"
        f"expected {describe(wanted['value'])}\nbut got  {describe(value)}".strip()
    )


def _first_difference(value: Any, wanted: Case) -> Any:
    right = wanted["value"]
    if isinstance(right, dict) and isinstance(value, dict) and value.keys() == right.keys():
        parts = list(right)
    elif isinstance(right, list) and isinstance(value, list) and len(value) == len(right):
        # An array is shown whole, unless that would leave out the entries that differ.
        whole = shape_of(right) is not None and describe(value) != describe(right)
        parts = [] if whole else list(range(len(right)))
    else:
        return None
    differs = (p for p in parts if not same(value[p], right[p], wanted["rtol"], wanted["atol"]))
    return next(differs, None)


def _clue(value: Any, wanted: Case) -> str:
    right = wanted["value"]
    shape, right_shape = shape_of(value), shape_of(right)
    if value is None:
        return "Your code gave None. Does the function end with `return`?"
    if right_shape is None:
        return ""
    if isinstance(value, str):
        advice = ": give a number, without quotation marks" if wanted.get("secret") else ""
        return f"That is text{advice or ', where a number was expected'}."
    if wanted.get("secret") and right_shape == () and shape == (2,):
        return "Python reads a comma as a pair: write 0.5 for a half and 1000 for a thousand."
    if shape and right_shape == ():
        return f"One number was expected, not an array of shape {shape}."
    if shape is not None and shape != right_shape:
        return f"The shape should be {right_shape}, not {shape}."
    if shape is not None and np.isnan(value).any() and not np.isnan(right).any():
        return "The result holds nan: look for 0/0, inf/inf or the log of a number below zero."
    if shape is not None and same(
        (-np.array(value, float)).tolist(), right, wanted["rtol"], wanted["atol"]
    ):
        return "The size is right but the sign is not."
    return ""
