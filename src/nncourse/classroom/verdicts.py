"""Run submissions on a private key, keeping finished verdicts so that a stopped run carries on."""

import json
import secrets
from dataclasses import asdict
from pathlib import Path

from nncourse.classroom.workspace import workspace
from nncourse.course import PACKAGE, CourseError, digest, write_atomically
from nncourse.grading.exercise import Exercise
from nncourse.grading.judge import Verdict
from nncourse.grading.key import make_key
from nncourse.grading.runner import Runner
from nncourse.grading.schema import Key
from nncourse.grading.submission import (
    Submission,
)
from nncourse.kernels.pool import Kernels, Sandbox

STATE_FORMAT = 1
SEED_TRIES = 5


def private_key(kernels: Kernels, exercise: Exercise, state: Path) -> Key:
    """The key for a seed that students have not seen. The seed is kept, so regrades agree."""
    file = state / "class.json"
    if file.exists():
        saved = json.loads(file.read_bytes())
        if saved["exercise"] != exercise.name:
            raise CourseError(
                f"{state.parent} holds the grades of {saved['exercise']}. Choose another --out."
            )
        return make_key(kernels, exercise, saved["seed"])
    key = fresh_key(kernels, exercise)
    saved = {"format": STATE_FORMAT, "exercise": exercise.name, "seed": key["seed"]}
    write_atomically(file, json.dumps(saved))
    return key


def fresh_key(kernels: Kernels, exercise: Exercise) -> Key:
    # On rare inputs a wrong answer and the right one agree. Such a seed is not used.
    for _ in range(SEED_TRIES - 1):
        try:
            return make_key(kernels, exercise, secrets.randbits(62))
        except CourseError:
            continue
    return make_key(kernels, exercise, secrets.randbits(62))


class Grader:
    def __init__(
        self, kernels: Kernels, root: Path, key: Key, state: Path, sandbox: Sandbox | None
    ) -> None:
        self.kernels, self.root, self.key, self.sandbox = kernels, root, key, sandbox
        grader = b"".join(file.read_bytes() for file in sorted(PACKAGE.glob("grading/*.py")))
        # A change to the checks or to the grader regrades everyone.
        rules = digest(json.dumps([key, bool(sandbox)]).encode() + grader)
        self.finished = state / "verdicts" / rules[:16]
        self.ran = 0
        self._runner = Runner(kernels, key, root)

    def verdicts(self, submission: Submission) -> list[Verdict]:
        saved = self.finished / f"{digest(json.dumps(submission.cells))}.json"
        if saved.exists():
            return [Verdict(**verdict) for verdict in json.loads(saved.read_bytes())]
        verdicts = self._runner.grade(
            submission, lambda: workspace(self.kernels, self.root, submission, self.sandbox)
        )
        write_atomically(saved, json.dumps([asdict(verdict) for verdict in verdicts]))
        self.ran += 1
        return verdicts
