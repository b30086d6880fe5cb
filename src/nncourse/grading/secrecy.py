"""Cut a full key down to the one that students get."""

import math
import re
import symtable

from nncourse.grading.schema import Case, Key, PartKey, TaskKey
from nncourse.grading.values import BLANK
from nncourse.grading.verdict import FOR_BLANKS

# Ways to ask what kind of thing a variable is, which tell nothing of its value.
FORM_ONLY = re.compile(
    r"\b(len|type|isinstance|callable|shape|ndim)\(\s*[\w.]+\s*[,)]"
    r"|[\w.]+\.(shape|ndim|dtype|columns)\b"
    r"|[\w.]+ (is not|!=) (None|\.\.\.)"
)
FILLED_IN = """\
def check_filled_in(student, rng):
    for name in {names!r}:
        yield result(name, ... if getattr(student, name) is ... else True)"""


def students_key(key: Key) -> Key:
    """With no hidden check and no rubric. The points stay, so a student sees what is at stake."""
    return {**key, "tasks": [_students_task(task, key["assessed"]) for task in key["tasks"]]}


def holds_an_answer(part: PartKey) -> bool:
    """Whether it compares a value that the student is asked to type, and so must know it."""
    compared = [case for case in part["expected"] if "value" in case and "bounds" not in case]
    if any(case.get("secret") for case in compared):
        return True
    read = set(re.findall(r"\w+", FORM_ONLY.sub("", part["check"])))
    return bool(compared and read & _variables(part["stub"]))


def _variables(stub: str) -> set[str]:
    symbols = symtable.symtable(stub, "stub", "exec").get_symbols()
    return {s.get_name() for s in symbols if s.is_assigned() and not s.is_namespace()}


def _students_task(task: TaskKey, assessed: bool) -> TaskKey:
    parts = [part for part in task["parts"] if not part["hidden"]]
    if assessed:
        parts = [{**part, "expected": list(map(_bounds_only, part["expected"]))} for part in parts]
    blanks = [name for name in task["names"] if re.search(rf"(?m)^{name} = \.\.\.", task["stub"])]
    if blanks and task["parts"] and not parts:
        parts = [_filled_in(task, blanks)]
    return {**task, "parts": parts, "rubric": []}


def _bounds_only(case: Case) -> Case:
    """A threshold needs no record of what the instructor's own answer gave."""
    if "bounds" not in case:
        return case
    return {**case, "value": next(filter(math.isfinite, case["bounds"]), 0)}


def _filled_in(task: TaskKey, names: list[str]) -> PartKey:
    """A check for no points, which can tell a student only that they have left a blank."""
    return {
        "name": "filled_in",
        "stub": task["stub"],
        "check": FILLED_IN.format(names=names),
        "title": FOR_BLANKS,
        "points": 0,
        "hidden": False,
        "message": "",
        "expected": [{"label": name, "value": True, "rtol": 0, "atol": 0} for name in names],
        "untouched": [{"label": name, "value": BLANK} for name in names],
        "mistakes": [],
    }
