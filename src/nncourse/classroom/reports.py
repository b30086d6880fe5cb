"""What an instructor gets back: grades.csv, a page for each student, and the class summary."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from nncourse.classroom import names
from nncourse.classroom.marks import Mark
from nncourse.course import digest
from nncourse.grading.schema import Key
from nncourse.outputs import spreadsheet
from nncourse.templating import templates

RESERVED = re.compile(r"|con|prn|aux|nul|(com|lpt)\d", re.IGNORECASE)  # by Windows

_templates = templates(Path(__file__).with_name("templates"))


@dataclass(frozen=True)
class TaskSummary:
    title: str
    counts: Counter[str]  # by status
    mistakes: list[tuple[str, list[str]]]  # the commonest first, each with who made it


def reports(key: Key, marks: list[Mark]) -> Iterator[tuple[str, str]]:
    """Each file's name and text."""
    yield "grades.csv", _grades(key, marks)
    pages = _page_names(marks)
    feedback = _templates.get_template("feedback.html")
    for mark, page in zip(marks, pages):
        if page:
            yield page, feedback.render(title=key["title"], mark=mark, out_of=len(key["tasks"]))
    yield "summary.html", _summary(key, marks, pages)


def _grades(key: Key, marks: list[Mark]) -> str:
    tasks = [task["name"] for task in key["tasks"]]
    rows: list[list[object]] = [["student", "exercise", "score", "max_score", "status", *tasks]]
    for mark in marks:
        sure = {v.task: int(v.passed) for v in mark.verdicts or [] if v.status != "unsure"}
        by_task = [sure.get(task) for task in tasks]
        rows.append([mark.name, key["exercise"], mark.score, len(tasks), mark.status, *by_task])
    return spreadsheet(rows)


def _summary(key: Key, marks: list[Mark], pages: list[str | None]) -> str:
    tasks = [_task_summary(number, marks) for number in range(len(key["tasks"]))]
    scores = [mark.score for mark in marks if mark.score is not None]
    return _templates.get_template("summary.html").render(
        title=key["title"],
        students=list(zip(marks, pages)),
        graded=len(scores),
        median=median(scores) if scores else 0,
        out_of=len(tasks),
        tasks=sorted(filter(None, tasks), key=lambda task: task.counts["correct"]),
    )


def _task_summary(number: int, marks: list[Mark]) -> TaskSummary | None:
    verdicts = [(mark.verdicts[number], mark.name) for mark in marks if mark.verdicts]
    if not verdicts:
        return None
    made_by = defaultdict(list)
    for verdict, name in verdicts:
        if verdict.status == "wrong":
            made_by[verdict.mistake].append(name)
    return TaskSummary(
        title=verdicts[0][0].title,
        counts=Counter(verdict.status for verdict, _ in verdicts),
        mistakes=sorted(made_by.items(), key=lambda mistake: -len(mistake[1])),
    )


def _page_names(marks: list[Mark]) -> list[str | None]:
    """Safe on every system, and distinct even where letter case is ignored."""
    stems = [_file_stem(mark.name) for mark in marks]
    counts = Counter(stem.casefold() for stem in stems)
    pages: list[str | None] = []
    for mark, stem in zip(marks, stems):
        if counts[stem.casefold()] > 1 or RESERVED.fullmatch(stem):
            stem += "-" + digest(f"{mark.name}/{mark.id}")[:6]
        pages.append(f"feedback/{stem}.html" if mark.handed_in else None)
    return pages


def _file_stem(name: str) -> str:
    spaced = "".join(c if names.in_word(c) or c == "_" else " " for c in name)
    return "-".join(spaced.split())[:50]
