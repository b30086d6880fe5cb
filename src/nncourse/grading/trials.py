"""Inside a kernel: try the versions of each answer that its author wrote, or their mutants."""

import json
import time
from typing import Any

from IPython import get_ipython
from IPython.display import display

from nncourse.grading.probe import run_check
from nncourse.grading.schema import Case, Check
from nncourse.grading.state import STUDENT_SEED, restoring, run_code, seeded

MUTANT_SECONDS = 0.5  # beyond ten times what the answer took


def try_answers(request: str) -> None:
    """Display the cases of each version of each task, with earlier tasks left unsolved."""
    setup, tasks, seed = json.loads(request)
    found = []
    for task, versions in tasks:
        cases = [_try(code, setup, task, seed) for code in versions]
        found.append(cases)
        if not any(case.get("broken") for case in cases[0]):
            run_code(task["stub"], f"<{task['name']}>", _namespace())
    _send(found)


def try_mutants(request: str) -> None:
    """Display the status and the cause that each mutant of one answer gets."""
    # Imported here, so that a key does not depend on how the judge words things.
    from nncourse.grading.judge import judge
    from nncourse.grading.mutants import TICK

    setup, earlier_stubs, task, answer, mutants, seed = json.loads(request)
    run_code("\n".join(earlier_stubs), "<earlier tasks>", _namespace())
    started = time.process_time()
    _try(answer, setup, task, seed)
    limit = MUTANT_SECONDS + 10 * (time.process_time() - started)

    def tick() -> None:
        if time.process_time() - started > limit:
            raise RuntimeError("a loop does not end")

    _namespace()[TICK] = tick
    verdicts = []
    for code in mutants:
        started = time.process_time()
        verdict = judge(task, _try(code, setup, task, seed))
        verdicts.append((verdict.status, verdict.mistake))
    _send(verdicts)


def _namespace() -> dict[str, Any]:
    """The kernel's own, in which the exercise's set-up has been run."""
    return get_ipython().user_ns


def _try(code: str, setup: str, task: Check, seed: int) -> list[Case]:
    with restoring(_namespace()), seeded(STUDENT_SEED):
        try:
            run_code(code, f"<{task['name']} {hash(code)}>", _namespace())
        except Exception as error:
            return [{"label": "the cell", "raised": repr(error), "broken": True}]
        return run_check(_namespace(), setup, task, seed)


def _send(found: Any) -> None:
    # Not printed: nbclient tidies printed text in a time that grows with a line's length squared.
    display({"text/plain": json.dumps(found)}, raw=True)
