"""Grade one notebook: run its code, then the course's own checks, and judge outside the kernel."""

import contextlib
import json
import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from nncourse.grading.checks import UNDER_GRADER
from nncourse.grading.judge import Verdict, judge
from nncourse.grading.schema import Key, TaskKey
from nncourse.grading.session import Died, Session, Stopped
from nncourse.grading.submission import Submission
from nncourse.kernels.pool import Kernels, Sandbox, modules_to_warm

INSIDE = "__import__('importlib').import_module('nncourse.grading.inside')"
MAX_STOPPED_CELLS = 5  # after this many, cells not yet reached give only their definitions
COMMON_IMPORTS = {"matplotlib.pyplot", "pandas", "torch", "torch._dynamo"}
ENVIRONMENT = {UNDER_GRADER: "1", "JOBLIB_MULTIPROCESSING": "0"}
ONLY_A_CHECK = re.compile(r"""(check\((["']\w+["'])?\))?""")


@dataclass
class Attempt:
    """What is known so far. It outlives a kernel, so that one bad cell costs one restart."""

    key: Key
    cells: list[str]
    stopped: dict[int, str] = field(default_factory=dict)  # cell number -> cause
    dropped: set[int] = field(default_factory=set)  # even their definitions had to be stopped
    errors: dict[int, str] = field(default_factory=dict)
    verdicts: dict[str, Verdict] = field(default_factory=dict)
    deaths: set[int | str] = field(default_factory=set)

    def blames_code(self, cause: Stopped, step: int | str) -> bool:
        """A kernel's death counts against the code only when it happens there twice."""
        first_death = isinstance(cause, Died) and step not in self.deaths
        self.deaths.add(step)
        return not first_death


def grade_notebook(
    kernels: Kernels,
    key: Key,
    submission: Submission,
    cwd: Path,
    env: dict[str, str] | None = None,
    sandbox: Sandbox | None = None,
) -> list[Verdict]:
    """Raises `KernelFault`, and gives no marks at all, if the fault is not the student's."""
    attempt = Attempt(
        key, [cell for cell in submission.cells if not ONLY_A_CHECK.fullmatch(cell.strip())]
    )
    # The warm parent is not confined, so it imports only known modules on a student's behalf.
    common = [m for m in modules_to_warm(submission.code) if m in COMMON_IMPORTS]
    checks = re.sub(r"(?m)^ +", "", "\n".join(task["check"] for task in key["tasks"]))
    modules = [*modules_to_warm(f"{key['setup']}\n{checks}"), *common, "nncourse.grading.inside"]
    while len(attempt.verdicts) < len(key["tasks"]):
        with (
            kernels.start(modules, cwd, ENVIRONMENT | (env or {}), sandbox) as manager,
            contextlib.closing(Session(manager, key["cpu_seconds"])) as session,
        ):
            session.start(f"{INSIDE}.prepare()")
            if _run_cells(session, attempt):
                _run_checks(session, attempt)
    return [attempt.verdicts[task["name"]] for task in key["tasks"]]


def gradescope_results(verdicts: list[Verdict]) -> dict[str, Any]:
    tests = [
        {"name": v.title, "score": int(v.passed), "max_score": 1, "output": str(v)}
        for v in verdicts
    ]
    return {"score": sum(v.passed for v in verdicts), "tests": tests}


def _run_cells(session: Session, attempt: Attempt) -> bool:
    """Whether the kernel is still usable after the last cell."""
    stubs = {task["stub"].strip(): task["names"] for task in attempt.key["tasks"]}
    give_up_at = max(attempt.stopped) if len(attempt.stopped) >= MAX_STOPPED_CELLS else None
    queue = []
    for number, cell in enumerate(attempt.cells):
        if number in attempt.dropped:
            continue
        if number in attempt.stopped or (give_up_at is not None and number > give_up_at):
            cell = f"{INSIDE}.run_definitions({cell!r})"
        elif cell.strip() in stubs:
            cell = f"{INSIDE}.run_unless_answered({cell!r}, {stubs[cell.strip()]!r})"
        queue.append((number, cell, cell == attempt.cells[number]))
    for number, code, may_retry in queue:
        try:
            reply = session.run(code)
        except Stopped as cause:
            if attempt.blames_code(cause, number):
                if number in attempt.stopped:
                    attempt.dropped.add(number)
                attempt.stopped[number] = str(cause)
            return False
        attempt.errors.pop(number, None)
        if reply["status"] == "error":
            attempt.errors[number] = f"raised {reply['ename']}: {reply['evalue'][:300]}"
            if reply["ename"] == "NameError" and may_retry:
                queue.append((number, f"{INSIDE}.run_again({code!r})", False))
    return True


def _run_checks(session: Session, attempt: Attempt) -> None:
    key = attempt.key
    for task in key["tasks"]:
        if task["name"] in attempt.verdicts:
            continue
        # The expected values stay out here.
        arguments = (
            key["setup"],
            {part: task[part] for part in ("name", "check", "stub")},
            key["seed"],
        )
        try:
            verdict = _verdict(task, session.run(f"{INSIDE}.probe{arguments!r}"))
        except Stopped as cause:
            if attempt.blames_code(cause, task["name"]):
                feedback = f"When the check ran it, your code {cause}"
                attempt.verdicts[task["name"]] = Verdict(
                    task["name"], task["title"], "wrong", feedback
                )
            return
        attempt.verdicts[task["name"]] = _with_cell_errors(verdict, task, attempt)


def _verdict(task: TaskKey, reply: dict[str, Any]) -> Verdict:
    try:
        return judge(task, json.loads(reply["payload"][-1]["cases"]))
    except (LookupError, TypeError, ValueError, AttributeError):
        cause = f"{reply.get('ename', 'no result')}: {reply.get('evalue', '')[:300]}".rstrip(": ")
        feedback = f"The check could not run after the notebook's cells had ({cause})."
        return Verdict(task["name"], task["title"], "wrong", feedback)


def _with_cell_errors(verdict: Verdict, task: TaskKey, attempt: Attempt) -> Verdict:
    """A task that fails because its cell never finished should say so."""
    if verdict.passed:
        return verdict
    name = f"({'|'.join(task['names'])})"
    defines = re.compile(rf"^[ \t]*(def|class) {name}\b|^{name}\s*=", re.MULTILINE)
    for number, cause in sorted((attempt.errors | attempt.stopped).items()):
        if defines.search(attempt.cells[number]):
            feedback = f"The cell with your answer {cause}\n{verdict.feedback}"
            return replace(verdict, status="wrong", feedback=feedback)
    return verdict
