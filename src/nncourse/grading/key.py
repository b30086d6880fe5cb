"""Make an exercise's key: what its solution, its stubs and its known mistakes do."""

import json
from pathlib import Path
from typing import Any

from nncourse.course import CourseError
from nncourse.grading.exercise import Exercise, Task
from nncourse.grading.judge import judge, marked
from nncourse.grading.schema import KEY_FORMAT, Case, Key, TaskKey
from nncourse.kernels.fingerprint import Fingerprint
from nncourse.kernels.pool import KernelFault, Kernels
from nncourse.kernels.runs import Cell, UserCache, error_in

PUBLIC_SEED = 0


def make_key(kernels: Kernels, exercise: Exercise, seed: int = PUBLIC_SEED) -> Key:
    """Raises `CourseError` unless every check treats every version of its answer as it should."""
    return traced_key(kernels, exercise, seed)[0]


def traced_key(
    kernels: Kernels, exercise: Exercise, seed: int = PUBLIC_SEED
) -> tuple[Key, Fingerprint]:
    """The key, and the fingerprint of the run that made it."""
    request = [
        ({"name": task.name, "check": task.check.text, "stub": task.stub.text}, _versions(task))
        for task in exercise.tasks
    ]
    found, fingerprint = _traced_trial(
        kernels, exercise, "key", "trials.try_answers", [exercise.setup, request, seed]
    )
    key: Key = {
        "format": KEY_FORMAT,
        "exercise": exercise.name,
        "title": exercise.title,
        "seed": seed,
        "setup": exercise.setup,
        "cpu_seconds": exercise.cpu_seconds,
        "tasks": [_task_key(exercise.path, *pair) for pair in zip(exercise.tasks, found)],
    }
    return key, fingerprint


def run_trial(kernels: Kernels, exercise: Exercise, name: str, function: str, request: Any) -> Any:
    """What `module.function` displays, after the exercise's set-up. It is cached under `name`."""
    return _traced_trial(kernels, exercise, name, function, request)[0]


def _traced_trial(
    kernels: Kernels, exercise: Exercise, name: str, function: str, request: Any
) -> tuple[Any, Fingerprint]:
    module, _, function = function.partition(".")
    imported = f"__import__('importlib').import_module('nncourse.grading.{module}')"
    cells = [Cell(exercise.setup), Cell(f"{imported}.{function}({json.dumps(request)!r})")]
    # Not in the course's folder: an installed course is read-only.
    run, _ = UserCache("keys").run(kernels, f"{exercise.name} {name}", cells, exercise.path.parent)
    if error := error_in(run.outputs[-1]):
        raise CourseError(f"{exercise.path}: {error['ename']}: {error['evalue']}")
    if not run.fingerprint:
        raise KernelFault(f"A library was changed while {exercise.path} ran. Try again.")
    shown = [output["data"] for output in run.outputs[-1] if "data" in output]
    return json.loads(shown[-1]["text/plain"]), run.fingerprint


def _versions(task: Task) -> list[str]:
    """Stub, answer, mistakes, alternatives. A mistake need only restate what it changes."""
    return [
        task.stub.text,
        task.answer.text,
        *(f"{task.answer.text}\n{mistake.cell.text}" for mistake in task.mistakes),
        *(cell.text for cell in task.alternatives),
    ]


def _task_key(path: Path, task: Task, versions: list[list[Case]]) -> TaskKey:
    def fault(line: int, problem: str) -> CourseError:
        return CourseError(f"{path}:{line}: task {task.name}: {problem}")

    cells = [task.stub, task.answer, *(m.cell for m in task.mistakes), *task.alternatives]
    for cell, cases in zip(cells, versions):
        if cases and cases[-1].get("broken"):
            raise fault(cell.line, f"this cell raises {cases[-1]['raised']}")
        for case in cases:
            case.pop("line", None)  # it may be a line of the answer, and students get the key
    untouched, expected, *others = versions
    if not marked(expected):
        raise fault(task.check.line, "the check yields no case.")
    if failed := next((case for case in marked(expected) if "value" not in case), None):
        raise fault(
            task.answer.line,
            f"checking the answer gives {failed.get('raised', 'no such name')} in "
            f"{failed['label']}. Earlier tasks are unsolved here: `student.supply` what it needs.",
        )
    # An alternative shows that a slip can be harmless, but cannot allow a changed argument.
    allowed = {case["label"] for case in expected if "note" in case}
    for cases in others[len(task.mistakes) :]:
        allowed |= {case["label"] for case in cases if case.get("note") == "slip"}
    key: TaskKey = {
        "name": task.name,
        "title": task.title,
        "names": task.names,
        "stub": task.stub.text,
        "check": task.check.text,
        "expected": expected,
        "untouched": untouched,
        "mistakes": [{"message": m.message, "cases": c} for m, c in zip(task.mistakes, others)],
        "allowed": sorted(allowed),
    }
    wanted = [
        ("not attempted", ""),
        ("correct", ""),
        *(("wrong", mistake.message) for mistake in task.mistakes),
        *[("correct", "")] * len(task.alternatives),
    ]
    for cell, cases, (status, message) in zip(cells, versions, wanted):
        verdict = judge(key, cases)
        if (verdict.status, verdict.mistake) != (status, message):
            own = " with its own message" if message else ""
            raise fault(
                cell.line, f"this cell should be judged {status}{own}, but gets:\n{verdict}"
            )
    return key
