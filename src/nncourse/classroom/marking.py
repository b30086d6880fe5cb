"""Give each student a mark for what they handed in."""

import zipfile
import zlib
from dataclasses import dataclass, field
from pathlib import Path

from nncourse.classroom.inbox import File, HandIn
from nncourse.classroom.verdicts import Grader
from nncourse.course import CourseError
from nncourse.grading.judge import Verdict
from nncourse.grading.submission import (
    Submission,
    exercise_of,
    named_exercise,
    parse_submission,
    resemblance,
)
from nncourse.kernels.pool import KernelFault

MAX_NOTEBOOKS = 10  # from one student


@dataclass
class Mark:
    name: str
    id: str = ""
    verdicts: list[Verdict] | None = None  # None is "no grade", which is not a zero
    notes: list[str] = field(default_factory=list)
    needs_attention: bool = False
    file: str = ""  # the notebook that was graded
    problem: str = ""  # why there is no grade
    grader_fault: bool = False

    @property
    def handed_in(self) -> bool:
        return self.verdicts is not None or bool(self.problem)

    @property
    def score(self) -> int | None:
        return None if self.verdicts is None else sum(v.passed for v in self.verdicts)

    @property
    def status(self) -> str:
        outcome = f"not graded: {self.problem}" if self.problem else "graded"
        outcome = outcome if self.handed_in else "no submission"
        return "; ".join([outcome, *self.notes])

    def flag(self, note: str) -> None:
        self.notes.append(note)
        self.needs_attention = True

    def withheld(self, problem: str) -> "Mark":
        self.problem, self.needs_attention = problem, True
        return self


class Marker:
    def __init__(self, grader: Grader) -> None:
        self.grader, self.key, self.root = grader, grader.key, grader.root

    def mark(self, hand_in: HandIn) -> Mark:
        mark = Mark(hand_in.name, hand_in.id, notes=["late"] * hand_in.late)
        notebooks = [file for file in hand_in.files if file.is_notebook]
        if not notebooks:
            names = ", ".join(file.name for file in hand_in.files[:3])
            return mark.withheld(f"There is no notebook, only {names}.")
        if len(notebooks) > MAX_NOTEBOOKS:
            return mark.withheld(f"There are over {MAX_NOTEBOOKS} notebooks.")
        graded, problems = [], []
        for file in notebooks:
            try:
                graded.append((self.grader.verdicts(self._read(file)), file.name))
            except KernelFault as fault:
                mark.grader_fault = True
                return mark.withheld(f"A fault of the grader, so run it again. {fault}")
            except CourseError as error:
                problems.append(str(error))
        if not graded:
            return mark.withheld(" ".join(problems))
        mark.verdicts, mark.file = max(graded, key=lambda pair: sum(v.passed for v in pair[0]))
        if len(graded) > 1:
            mark.notes.append(f"best of {len(graded)} notebooks: {mark.file}")
        mark.notes += [f"ignored: {problem}" for problem in problems]
        if self.grader.sandbox and any("PermissionError" in v.feedback for v in mark.verdicts):
            mark.flag("the sandbox refused something that a task tried to do")
        return mark

    def _read(self, file: File) -> Submission:
        try:
            with file.open() as content:
                submission = parse_submission(Path(file.name), content)
        except (OSError, RuntimeError, EOFError, zipfile.BadZipFile, zlib.error) as error:
            raise CourseError(f"{file.name} cannot be read ({error}).") from None
        named = named_exercise(submission)
        if not named and resemblance(submission, self.key) < 1:
            # Exercises share a few names, so a stripped notebook must resemble no other one more.
            likeliest = exercise_of(submission, self.root / "solutions")
            named = likeliest.name if likeliest else ""
        if named and named != self.key["exercise"]:
            raise CourseError(f"{file.name} is another exercise, {named[:80]}.")
        if not named and resemblance(submission, self.key) == 0:
            raise CourseError(f"{file.name} is not this exercise.")
        return submission
