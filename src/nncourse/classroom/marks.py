"""One row of the results: a student, their verdicts, and what an instructor should know."""

from dataclasses import dataclass, field

from nncourse.grading.verdict import Verdict


@dataclass
class Mark:
    name: str
    id: str = ""
    verdicts: list[Verdict] | None = None  # None is "no grade", which is not a zero
    notes: list[str] = field(default_factory=list)
    needs_attention: bool = False
    file: str = ""  # the notebook that was graded
    problem: str = ""  # why there are no verdicts
    grader_fault: bool = False
    held: bool = False  # kept out of the upload, even if it has a score
    folder: str = ""  # where it was found, to tell namesakes apart

    @property
    def handed_in(self) -> bool:
        return self.verdicts is not None or bool(self.problem)

    @property
    def unsure(self) -> list[Verdict]:
        return [verdict for verdict in self.verdicts or [] if verdict.status == "unsure"]

    @property
    def passed(self) -> int:
        return sum(verdict.passed for verdict in self.verdicts or [])

    @property
    def score(self) -> int | None:
        return None if self.verdicts is None or self.unsure else self.passed

    @property
    def status(self) -> str:
        return "; ".join([self._outcome(), *self.notes])

    def flag(self, note: str) -> None:
        self.notes.append(note)
        self.needs_attention = True

    def hold(self, reason: str) -> None:
        self.flag(f"not entered: {reason}")
        self.held = True

    def withheld(self, problem: str) -> "Mark":
        self.problem, self.needs_attention = problem, True
        return self

    def _outcome(self) -> str:
        if self.problem:
            return f"not graded: {self.problem}"
        if self.unsure:
            tasks = ", ".join(verdict.task for verdict in self.unsure)
            causes = dict.fromkeys(verdict.feedback.split("\n")[0] for verdict in self.unsure)
            return f"unsure of {tasks}: {' '.join(causes)}"
        return "graded" if self.handed_in else "no submission"
