"""Try a student's code on seeded inputs, and record what it does.

A check cell defines `check_<task>(student, rng)`, which yields cases. If the task has a
threshold, the check also returns what the student's code gave, and `measure_<task>(returned, rng)`
yields the remaining cases. That half needs nothing of the student's, so it can run elsewhere.
A cell with no such function holds plain asserts, which run among the student's names.
"""

import ast
import contextlib
import functools
import inspect
import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from nncourse.grading.arguments import Watcher
from nncourse.grading.asserts import (
    CHECK_FILE,
    RECORDER,
    Recorder,
    compiled,
    has_asserts,
    own_names,
    stopped_by,
)
from nncourse.grading.cases import by_hand, call, raised, result, sign, target
from nncourse.grading.schema import Case, Check
from nncourse.grading.slips import definitions, slips_in
from nncourse.grading.state import restoring, seeded, usual_settings
from nncourse.grading.values import TOO_LARGE, plain, with_blanks

EDITED = "<edited>"


class Undefined(Exception):
    """The student's notebook has not defined a name that the task asks for."""


class Student:
    """The student's namespace, as a check sees it."""

    def __init__(self, namespace: dict[str, Any], watcher: Watcher) -> None:
        self._namespace = namespace
        self._watcher = watcher
        self._may_change: set[str] = set()

    def __getattr__(self, name: str) -> Any:
        if name not in self._namespace:
            raise Undefined(name)
        return self._watcher.function(name, self._namespace[name])

    def supply(self, **working: Any) -> None:
        """For this check, stand working versions in for answers to earlier tasks."""
        self._namespace.update(working)

    def may_change(self, *parameters: str) -> None:
        """Let the student's code change these arguments in place, though the answer does not."""
        self._may_change.update(parameters)


def run_check(namespace: dict[str, Any], setup: str, task: Check, seed: int) -> list[Case]:
    """Both halves in one process, where the student has nobody to deceive."""
    return measured(run_probe(namespace, setup, task, seed), setup, task, seed)


def run_probe(namespace: dict[str, Any], setup: str, task: Check, seed: int) -> list[Case]:
    """The first half. It leaves the student's variables and random state as they were."""
    stub = ast.parse(task["stub"])
    cases = list(_seen_in_source(stub, namespace))
    watcher = Watcher(stub)
    student = Student(namespace, watcher)
    with usual_settings(), contextlib.ExitStack() as stack:
        if task["name"]:
            steps = _all_of(_scope(setup, task), task, student, np.random.default_rng(seed))
        else:
            steps = _plain_asserts(namespace, setup, task)
        stack.enter_context(restoring(namespace))
        stack.enter_context(seeded(seed))
        if task["name"]:
            stack.enter_context(watcher.methods(namespace))
        try:
            cases.extend(steps)
        except Undefined as error:
            cases.append({"label": str(error), "undefined": True})
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            cases.append(stopped_by(error, task["check"], is_plain=not task["name"]))
    changes: list[Case] = [
        {"label": f"`{function}` changes the `{parameter}` that it is given.", "note": "changed"}
        for function, parameter in watcher.changed
        if parameter not in student._may_change
    ]
    return changes + watcher.doubts[:1] + cases


def awaits_measuring(cases: list[Case]) -> bool:
    return bool(cases) and "returned" in cases[-1]


def measured(cases: list[Case], setup: str, task: Check, seed: int) -> list[Case]:
    """The second half: the cases, with those that follow from what the check returned."""
    if not awaits_measuring(cases):
        return cases
    returned = cases[-1]["returned"]
    found: list[Case] = []
    with usual_settings():
        scope = _scope(setup, task)
        measure = scope[f"measure_{task['name']}"]
        with seeded(seed):
            try:
                if returned == TOO_LARGE:
                    raise ValueError("the result is far too large")
                found.extend(measure(with_blanks(returned), np.random.default_rng(seed)) or [])
                if has_asserts(task["check"]):
                    found.append(scope[RECORDER].all_held())
            except AssertionError as error:
                found.append(stopped_by(error, task["check"], is_plain=False))
            except Exception as error:
                found.append(raised("the check on your result", error))
    for case in found:
        case["measured"] = True
    return cases[:-1] + found


def _all_of(
    scope: dict[str, Any], task: Check, student: Student, rng: np.random.Generator
) -> Iterator[Case]:
    returned = scope[f"check_{task['name']}"](student, rng)
    is_measured = f"measure_{task['name']}" in scope
    if inspect.isgenerator(returned):
        returned = yield from returned
        is_measured = returned is not None
    elif not is_measured:
        yield from returned or []  # a check may give its cases as a list
    if has_asserts(task["check"]):
        yield scope[RECORDER].all_held()
    if is_measured:
        yield {"label": "what your code returned", "returned": plain(returned)}


def _plain_asserts(namespace: dict[str, Any], setup: str, task: Check) -> Iterator[Case]:
    recorder = Recorder(_own_copy(setup))
    code = compiled(task["check"], own_names(task["check"], task["stub"], setup))

    def steps() -> Iterator[Case]:
        namespace[RECORDER] = recorder
        try:
            exec(code, namespace)
        finally:
            yield from recorder.cases
        yield recorder.all_held()

    return steps()


def _scope(setup: str, task: Check) -> dict[str, Any]:
    scope = _own_copy(setup) | {RECORDER: Recorder({})}
    exec(compiled(task["check"]), scope)
    return scope


@functools.cache
def _own_copy(setup: str) -> dict[str, Any]:
    """Checks get their own imports and data: the student may have reused the names."""
    scope = {"__name__": "check", **{f.__name__: f for f in (call, result, by_hand, target, sign)}}
    exec(compile(setup, CHECK_FILE, "exec"), scope)
    return scope


def _gist(definition: ast.AST) -> str:
    """Less its spaces, since those in a docstring change when source is read back."""
    return re.sub(r" |\\t", "", ast.dump(definition))


def _seen_in_source(stub: ast.Module, namespace: dict[str, Any]) -> Iterator[Case]:
    pairs = definitions(stub, namespace)
    edited = [(given, theirs) for given, theirs in pairs if _gist(theirs) != _gist(given)]
    if edited:
        yield sign(EDITED)  # a fix that fails is still an attempt
    for given, theirs in edited:
        for message in slips_in(given, theirs):
            yield {"label": message, "note": "slip"}
