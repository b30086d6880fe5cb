"""What an instructor gets back: grades.csv, a page for each student, and the class summary."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from nncourse.classroom.marking import Mark
from nncourse.course import digest
from nncourse.grading.schema import Key
from nncourse.outputs import spreadsheet
from nncourse.templating import templates

_templates = templates(Path(__file__).with_name("templates"))


def reports(key: Key, marks: list[Mark]) -> Iterator[tuple[str, str]]:
    """Each file's name and text."""
    tasks = [task["name"] for task in key["tasks"]]
    rows: list[list[object]] = [["student", "exercise", "score", "max_score", "status", *tasks]]
    for mark in marks:
        scores = [int(v.passed) for v in mark.verdicts] if mark.verdicts else [None] * len(tasks)
        rows.append([mark.name, key["exercise"], mark.score, len(tasks), mark.status, *scores])
    yield "grades.csv", spreadsheet(rows)

    pages = _page_names(marks)
    feedback = _templates.get_template("feedback.html")
    for mark, page in zip(marks, pages):
        if page:
            yield page, feedback.render(title=key["title"], mark=mark, out_of=len(tasks))

    graded = [mark.verdicts for mark in marks if mark.verdicts]
    scores = [mark.score for mark in marks if mark.score is not None]
    by_task = [
        {
            "title": verdicts[0].title,
            "counts": Counter(verdict.status for verdict in verdicts),
            "mistakes": Counter(v.mistake for v in verdicts if v.status == "wrong").most_common(),
        }
        for verdicts in zip(*graded)
    ]
    summary = _templates.get_template("summary.html").render(
        title=key["title"],
        students=list(zip(marks, pages)),
        graded=len(graded),
        median=median(scores) if scores else 0,
        out_of=len(tasks),
        tasks=sorted(by_task, key=lambda task: task["counts"]["correct"]),
    )
    yield "summary.html", summary


def _page_names(marks: list[Mark]) -> list[str | None]:
    """Safe on every system, and distinct even where letter case is ignored."""
    stems = [re.sub(r"[^\w]+", "-", mark.name).strip("-")[:50] for mark in marks]
    counts = Counter(stem.casefold() for stem in stems)
    names: list[str | None] = []
    for mark, stem in zip(marks, stems):
        if counts[stem.casefold()] > 1 or re.fullmatch(r"(?i)|con|prn|aux|nul|(com|lpt)\d", stem):
            stem += "-" + digest(f"{mark.name}/{mark.id}")[:6]
        names.append(f"feedback/{stem}.html" if mark.handed_in else None)
    return names
