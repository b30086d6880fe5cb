"""`nncourse grade`, from start to finish."""

import contextlib
import sys
from collections.abc import Iterator
from pathlib import Path

import click
from filelock import FileLock, Timeout

from nncourse.classroom.inbox import open_inbox
from nncourse.classroom.isolation import class_kernels, make_sandbox
from nncourse.classroom.marking import Marker
from nncourse.classroom.register import enter_marks, tell_namesakes_apart
from nncourse.classroom.reports import reports
from nncourse.classroom.roster import Roster, alias
from nncourse.classroom.verdicts import Grader, private_key
from nncourse.course import CourseError
from nncourse.grading.exercise import Exercise
from nncourse.outputs import OutputFolder, spreadsheet


def grade_class(
    source: Path,
    exercise: Exercise,
    out: Path,
    roster: Roster | None,
    *,
    confined: bool,
    replace_grades: bool,
) -> bool:
    """Whether the results can be uploaded without a look."""
    if out.resolve() == source.resolve():
        raise CourseError("--out must not be the folder of submissions. Name a new folder.")
    folder = OutputFolder(out)
    root = exercise.path.parents[1]
    sandbox = make_sandbox(root, [source, out]) if confined else None
    not_submissions = [out, roster.path] if roster else [out]
    with (
        open_inbox(source, exercise.name, not_submissions) as hand_ins,
        _alone(folder),
        class_kernels() as kernels,
    ):
        key = private_key(kernels, exercise, folder.state)
        grader = Grader(kernels, root, key, folder.state, sandbox)
        results = kernels.map(Marker(grader).mark, hand_ins)
        with click.progressbar(
            results,
            len(hand_ins),
            f"Grading {len(hand_ins)} students",
            show_pos=True,
            file=sys.stderr,
        ) as progress:
            marks = list(progress)

        if roster:
            marks += enter_marks(marks, roster, replace_grades)
        tell_namesakes_apart(marks)
        marks.sort(key=lambda mark: (alias(mark.name.split(",")[0]), mark.name))
        files = dict(reports(key, marks))
        if roster:
            files[roster.file_name] = spreadsheet(roster.rows)
        moved = folder.write(files, tidy="feedback/*.html")

    graded = sum(mark.verdicts is not None for mark in marks)
    click.echo(f"{graded} of {len(marks)} students graded ({grader.ran} notebooks run just now).")
    for mark in marks:
        if mark.needs_attention or not mark.handed_in or "shares a name" in mark.status:
            line = f"  {mark.name}: {mark.status}"
            click.echo("".join(c if c.isprintable() else "?" for c in line))
    for name, instead in moved.items():
        click.echo(f"{out / name} has been edited, so the new one is {instead}.")
    main_files = [name for name in files if "/" not in name]
    click.echo(f"In {out}: {', '.join(main_files)} and feedback/.")
    return not moved and not any(mark.needs_attention for mark in marks)


@contextlib.contextmanager
def _alone(folder: OutputFolder) -> Iterator[None]:
    try:
        with FileLock(folder.state / "lock", timeout=0):
            yield
    except Timeout:
        raise CourseError(f"Another run is grading into {folder.path} right now.") from None
