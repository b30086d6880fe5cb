"""`nncourse grade`, from start to finish."""

import contextlib
import sys
from collections.abc import Iterator
from pathlib import Path

import click
from filelock import FileLock, Timeout

from nncourse.classroom import names
from nncourse.classroom.enrolment import Roster
from nncourse.classroom.inbox import open_inbox
from nncourse.classroom.isolation import class_kernels, make_sandbox
from nncourse.classroom.marking import Marker
from nncourse.classroom.register import Policy, enter_marks, tell_namesakes_apart
from nncourse.classroom.reports import reports
from nncourse.classroom.roster import UPLOADS
from nncourse.classroom.verdicts import Grader, private_key
from nncourse.course import CourseError
from nncourse.grading.exercise import Exercise
from nncourse.kernels.pool import CORES
from nncourse.outputs import OutputFolder, csv_text


def grade_class(
    source: Path,
    exercise: Exercise,
    out: Path,
    roster: Roster | None,
    policy: Policy,
    *,
    confined: bool,
) -> bool:
    """Whether the results can be uploaded without a look."""
    if out.resolve() == source.resolve():
        raise CourseError("--out must not be the folder of submissions. Name a new folder.")
    if roster and roster.path.resolve() in [(out / name).resolve() for name in UPLOADS]:
        raise CourseError(f"{roster.path} is where the upload goes. Move the roster elsewhere.")
    folder = OutputFolder(out)
    root = exercise.path.parents[1]
    sandbox = make_sandbox(root, [source, out]) if confined else None
    not_submissions = [out, roster.path] if roster else [out]
    with (
        open_inbox(source, exercise.name, not_submissions, roster) as hand_ins,
        _alone(folder),
        class_kernels() as kernels,
    ):
        key = private_key(kernels, exercise, folder.state)
        grader = Grader(kernels, root, key, folder.state, sandbox)
        # A kernel often waits for the grader, and one more fills those gaps.
        results = kernels.map(Marker(grader).mark, hand_ins, at_once=CORES + 1)
        with click.progressbar(
            results,
            len(hand_ins),
            f"Grading {len(hand_ins)} students",
            show_pos=True,
            file=sys.stderr,
        ) as progress:
            marks = list(progress)
        grader.forget_others()

        upload = {}
        if roster:
            senders = [hand_in.sender for hand_in in hand_ins]
            register = enter_marks(list(zip(senders, marks)), roster, policy)
            marks = register.marks
            upload[roster.file_name] = csv_text(roster.upload(register.grades))
        tell_namesakes_apart(marks)
        marks.sort(key=lambda mark: (names.sort_key(mark.name), mark.name))
        files = dict(reports(key, marks)) | upload
        warnings = _write(folder, files) + (roster.warnings if roster else [])

    graded = sum(mark.score is not None for mark in marks)
    click.echo(f"{graded} of {len(marks)} students graded ({grader.ran} notebooks run just now).")
    for mark in marks:
        if mark.needs_attention or not mark.handed_in or "shares a name" in mark.status:
            click.echo(_printable(f"  {mark.name}: {mark.status}"))
    for warning in warnings:
        click.echo(warning)
    main_files = [name for name in files if "/" not in name]
    click.echo(f"In {out}: {', '.join(main_files)} and feedback/.")
    return not warnings and not any(mark.needs_attention for mark in marks)


def _write(folder: OutputFolder, files: dict[str, str]) -> list[str]:
    """Leaves no earlier upload under the name to upload. Says what became of edited files."""
    earlier = ["feedback/*.html", *(f"{Path(name).stem}.*csv" for name in UPLOADS)]
    moved = folder.write(files, tidy=earlier)
    warnings = [
        f"{folder.path / name} has been edited, so the new one is {instead}."
        for name, instead in moved.items()
    ]
    for name in UPLOADS:
        if name not in files and (kept := folder.set_aside(name)):
            warnings.append(f"{folder.path / name} is out of date. Your edits are in {kept}.")
    return warnings


def _printable(line: str) -> str:
    """A file's name could hold orders for the terminal."""
    return "".join(c if c.isprintable() else "?" for c in line)


@contextlib.contextmanager
def _alone(folder: OutputFolder) -> Iterator[None]:
    try:
        with FileLock(folder.state / "lock", timeout=0):
            yield
    except Timeout:
        raise CourseError(f"Another run is grading into {folder.path} right now.") from None
