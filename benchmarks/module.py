"""Take a simulated class through three homeworks, by the steps of docs/module.md.

Times each command, and checks each uploaded grade and each total against a sum made here.

python benchmarks/module.py --students 120
python benchmarks/module.py --students 1200 --platform canvas
"""

import argparse
import csv
import json
import random
import subprocess
import sys
import tempfile
import time
import zipfile
from collections import defaultdict
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from fractions import Fraction
from pathlib import Path

from timing import BIN

DUE = {"hw1": datetime(2026, 1, 19, 17), "hw2": datetime(2026, 2, 9, 17)}
DUE["hw3"] = datetime(2026, 3, 9, 17)
WEIGHTS = {"hw1": 20, "hw2": 30, "hw3": 50}
OUT_OF, ON_PLATFORM = 10, 40
EXTENSION = timedelta(days=2)
HOMEWORK = """\
---
assessed: true
---
# Homework {n}

## Task 1: Clip

Write `clip(x)`, which keeps a number between 0 and {n}.

```{{code-cell}}
:tags: [stub]
def clip(x):
    raise NotImplementedError
```

```{{code-cell}}
:tags: [answer]
def clip(x):
    return max(0, min(x, {n}))
```

```{{code-cell}}
:tags: [check]
:points: 4
assert clip(0.5) == 0.5 and clip(9) == {n}
```

```{{code-cell}}
:tags: [check, hidden]
:points: 2
:message: Try a negative number.
assert clip(-3) == 0
```

## Task 2: Why

Say in two sentences why anyone would clip a gradient.

```{{raw-cell}}
:tags: [stub, manual]
:points: 4
*Write here.*
```
"""
ANSWERS = {6: "max(0, min(x, {n}))", 4: "min(x, {n})", 2: "max(x, 0)", 0: "x"}  # by their points


@dataclass(frozen=True)
class Work:
    code: int  # points
    essay: int
    late_by: timedelta


@dataclass
class Student:
    number: int
    work: dict[str, list[Work]]  # in the order handed in

    @property
    def name(self) -> str:
        """Two students share each name."""
        return "Student " + "".join(chr(ord("a") + int(digit)) for digit in str(self.number // 2))

    @property
    def address(self) -> str:
        return f"s{self.number}@example.edu"

    @property
    def has_extension(self) -> bool:
        return self.number % 12 == 5

    @property
    def excused(self) -> str:
        return "hw1" if self.number % 20 == 7 else ""

    @property
    def appeals(self) -> str:
        return "hw3" if self.number % 15 == 3 else ""

    def score(self, homework: str) -> Fraction | None:
        """The best hand-in, less a tenth of full marks for each day begun."""
        if homework == self.appeals:
            return Fraction(19, 2)
        scores = []
        for work in self.work[homework]:
            late_by = work.late_by - (EXTENSION if self.has_extension else timedelta())
            days = max(0, -(-late_by // timedelta(days=1)))
            scores.append(Fraction(max(0, work.code + work.essay - days)))
        return max(scores, default=None)

    def total(self) -> Fraction:
        weights = {name: weight for name, weight in WEIGHTS.items() if name != self.excused}
        earned = sum(weight * (self.score(name) or 0) for name, weight in weights.items())
        return Fraction(100) * earned / OUT_OF / sum(weights.values())


def make_student(number: int, rng: random.Random) -> Student:
    student = Student(number, {})
    for homework in DUE:
        hours = rng.randint(1, 80) if rng.random() < 0.2 else -rng.randint(30, 90)
        code = rng.choices(list(ANSWERS), [6, 3, 1, 1])[0]
        works = [Work(code, rng.randint(0, 4), timedelta(hours=hours))]
        if homework == "hw2" and rng.random() < 0.2:
            later = timedelta(hours=hours + rng.randint(1, 40))
            works.append(replace(works[0], code=rng.choice(list(ANSWERS)), late_by=later))
        student.work[homework] = [] if rng.random() < 0.06 else works
    return student


class Term:
    def __init__(self, folder: Path, students: list[Student], platform: str) -> None:
        self.folder, self.students, self.platform = folder, students, platform
        self.course = folder / "course"
        self.seconds: dict[str, list[float]] = defaultdict(list)

    def run(self, label: str, *arguments: object, allowed: tuple[int, ...] = (0,)) -> None:
        command = list(map(str, [BIN / "nncourse", *arguments]))
        cwd = self.course if self.course.exists() else self.folder
        started = time.perf_counter()
        done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
        self.seconds[label].append(time.perf_counter() - started)
        if done.returncode not in allowed or "Traceback" in done.stderr:
            sys.exit(f"{command} failed:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")

    def set_up(self) -> None:
        self.run("init", "init", self.course)
        extended = {s.address: f"{EXTENSION.days} days" for s in self.students if s.has_extension}
        lines = ["time zone: Europe/London", "late: {penalty: 10% a day, applied by: nncourse}"]
        lines += ["resubmissions: best", f"extensions: {json.dumps(extended)}", "exercises:"]
        for name, due in DUE.items():
            (self.course / "solutions" / f"{name}.md").write_text(HOMEWORK.format(n=name[-1]))
            excused = [s.address for s in self.students if s.excused == name]
            lines.append(f"  {name}: {{due: {due}, weight: {WEIGHTS[name]}, excused: {excused}}}")
        (self.course / "module.yml").write_text("\n".join(lines))

    def teach(self, homework: str) -> None:
        out = self.folder / "grades" / homework
        self.run("exercises", "exercises", homework)
        self.run("release", "release", homework, "--out", self.folder / "pack")
        # Its status is 1, since written answers are still to be marked.
        self.run("grade", "grade", *self._download(homework, 1), "--out", out, allowed=(1,))
        self._mark(homework, out / "marks" / "students")
        self.run("results, after marking", "results", out)
        if any(len(student.work[homework]) > 1 for student in self.students):
            self.run(
                "grade, with resubmissions", "grade", *self._download(homework, 2), "--out", out
            )
        self._check_upload(homework, out)

    def add_up(self) -> None:
        self.run("gradebook", "gradebook", self.folder / "grades")
        rows = _read(self.folder / "grades" / "gradebook" / "gradebook.csv")
        is_canvas = self.platform == "canvas"
        wanted = {self._id(s, "") if is_canvas else s.address: s.total() for s in self.students}
        _require_same({row["id"]: row["total"] for row in rows}, wanted, "totals")
        print(f"All {len(rows)} totals agree with the sums made here.")

    def _id(self, student: Student, homework: str) -> str:
        """Moodle's numbers differ from one assignment to the next, and Canvas's do not."""
        return str(1000 + student.number + (int(homework[-1]) if self.platform == "moodle" else 0))

    def _download(self, homework: str, attempt: int) -> list[object]:
        """Writes what the platform would give, and returns the arguments that name it."""
        latest = {s.number: s.work[homework][:attempt][-1:] for s in self.students}
        zipped, roster, times = (self.folder / name for name in ("work.zip", "roster.csv", "t.csv"))
        rows, timed = self._header(homework), [["student", "submitted"]]
        with zipfile.ZipFile(zipped, "w") as archive:
            for student in self.students:
                work = next(iter(latest[student.number]), None)
                rows.append(self._row(student, homework, work))
                if work:
                    name = self._file_name(student, homework, work)
                    archive.writestr(name, self._notebook(student, homework, work))
                    timed.append([student.address, str(DUE[homework] + work.late_by)])
        _write(roster, rows)
        _write(times, timed)
        arguments: list[object] = [zipped, "--exercise", homework, "--roster", roster]
        return [*arguments, "--times", times] if self.platform == "canvas" else arguments

    def _header(self, homework: str) -> list[list[str]]:
        if self.platform == "canvas":
            titles = ["Student", "ID", "SIS Login ID", "Section", f"{homework} (7)"]
            return [titles, ["Points Possible", "", "", "", str(ON_PLATFORM)]]
        titles = ["Identifier", "Full name", "Email address", "Status", "Grade", "Maximum Grade"]
        return [
            [*titles, "Last modified (submission)", "Last modified (grade)", "Feedback comments"]
        ]

    def _row(self, student: Student, homework: str, work: Work | None) -> list[str]:
        id_ = self._id(student, homework)
        if self.platform == "canvas":
            return [student.name, id_, student.address, "A", ""]
        status, sent = "No submission", "-"
        if work:
            status = "Submitted for grading"
            sent = f"{DUE[homework] + work.late_by:%A, %d %B %Y, %I:%M %p}"
            if work.late_by > timedelta():
                status += f" - {work.late_by.days} days {work.late_by.seconds // 3600} hours late"
        who = [f"Participant {id_}", student.name, student.address]
        return [*who, status, "", str(ON_PLATFORM), sent, "-", ""]

    def _file_name(self, student: Student, homework: str, work: Work) -> str:
        id_ = self._id(student, homework)
        if self.platform == "moodle":
            return f"{student.name}_{id_}_assignsubmission_file/{homework}.ipynb"
        late = "LATE_" if work.late_by > timedelta() else ""
        return f"{student.name.lower().replace(' ', '')}_{late}{id_}_9{id_}_{homework}.ipynb"

    def _notebook(self, student: Student, homework: str, work: Work) -> str:
        """Each differs from the others, so that none is graded from another's saved result."""
        notebook = json.loads((self.folder / "pack" / f"{homework}.ipynb").read_bytes())
        answer = ANSWERS[work.code].format(n=homework[-1])
        for cell in notebook["cells"]:
            if "".join(cell["source"]).startswith("def clip"):
                cell["source"] = (
                    f"def clip(x):\n    return {answer}  # {student.number} {work.late_by}"
                )
            elif "".join(cell["source"]).startswith("*Write here"):
                cell["source"] = f"One huge step can undo the training, says {student.address}."
        return json.dumps(notebook)

    def _mark(self, homework: str, folder: Path) -> None:
        """Writes the files that `nncourse mark` would."""
        folder.mkdir(parents=True, exist_ok=True)
        for student in self.students:
            lines = ["format = 1"]
            for work in student.work[homework][:1]:
                lines += ["[tasks.why]", f"points = {work.essay}", 'comment = "Say how often."']
            if student.appeals == homework:
                lines += ["[total]", "override = 9.5", 'reason = "Agreed on appeal."']
            (folder / f"{self._id(student, homework)}.toml").write_text("\n".join(lines))

    def _check_upload(self, homework: str, out: Path) -> None:
        if self.platform == "canvas":
            rows = _read(out / "canvas-gradebook.csv")
            found = {row["ID"]: row[f"{homework} (7)"] for row in rows}
        else:
            rows = _read(out / "moodle-worksheet.csv")
            found = {row["Identifier"].split()[1]: row["Grade"] for row in rows}
        wanted = {
            self._id(student, homework): score * ON_PLATFORM / OUT_OF
            for student in self.students
            if (score := student.score(homework)) is not None and student.excused != homework
        }
        _require_same(found, wanted, f"grades for {homework}")


def _require_same(found: dict[str, str], wanted: dict[str, Fraction], what: str) -> None:
    if found.keys() != wanted.keys():
        sys.exit(f"The {what} are for other students: {sorted(found.keys() ^ wanted.keys())}")
    for student, number in wanted.items():
        if not found[student] or abs(Fraction(found[student]) - number) > Fraction(1, 200):
            sys.exit(f"Of the {what}, {student}'s is {found[student]!r}, not {float(number)}.")


def _read(file: Path) -> list[dict[str, str]]:
    with file.open(encoding="utf-8-sig", newline="") as lines:
        return list(csv.DictReader(lines))


def _write(file: Path, rows: list[list[str]]) -> None:
    with file.open("w", encoding="utf-8", newline="") as lines:
        csv.writer(lines).writerows(rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=120)
    parser.add_argument("--platform", choices=["moodle", "canvas"], default="moodle")
    parser.add_argument("--keep", type=Path, help="A new folder in which to leave the term.")
    options = parser.parse_args()
    rng = random.Random(0)
    students = [make_student(number, rng) for number in range(options.students)]
    with tempfile.TemporaryDirectory() as scratch:
        folder = (options.keep or Path(scratch, "term")).resolve()
        folder.mkdir(parents=True)
        term = Term(folder, students, options.platform)
        term.set_up()
        for homework in DUE:
            term.teach(homework)
        term.add_up()
    for label, seconds in term.seconds.items():
        print(f"{label:28}" + "".join(f"{run:8.1f} s" for run in seconds))


if __name__ == "__main__":
    main()
