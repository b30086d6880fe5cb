"""The `nncourse` command. Each subcommand imports what it needs, so that `--help` is instant."""

import json
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import click

from nncourse.classroom.command import grade, gradebook, results
from nncourse.classroom.desk.command import mark
from nncourse.compare.command import compare
from nncourse.course import (
    CourseError,
    choose,
    enclosing_course,
    installed_course,
    working_course,
    write_atomically,
)
from nncourse.importing.command import import_assignment
from nncourse.outputs import OutputFolder
from nncourse.startup import skip_iri_grammar
from nncourse.students.command import is_students_package, schedule, students
from nncourse.updating.command import init, update

MISSING = (
    "this command needs {}, which is not installed. Install the course again with `[book]` "
    'after its address; in a course\'s folder, that is: pip install ".[book]"'
)
MISSING_FOR_STUDENTS = (
    "this command needs {}, which is not installed. To add what it needs, run: "
    'python -m pip install "nncourse[grading]"'
)
FOLDER = click.Path(file_okay=False, path_type=Path)
PREVIEW = click.option(
    "--preview",
    default="",
    metavar="DATE",
    help="See the site as it will be then, or with `all` whole. It goes in _build/preview.",
)
STUDENTS_COMMANDS = ("check", "compare")


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(STUDENTS_COMMANDS) if is_students_package() else super().list_commands(ctx)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except CourseError as error:
            click.echo(f"Error: {error}", err=True)
        except ModuleNotFoundError as error:
            advice = MISSING_FOR_STUDENTS if is_students_package() else MISSING
            click.echo(f"Error: {advice.format(error.name)}", err=True)
        except BrokenPipeError:
            raise
        except OSError as error:
            click.echo(f"Error: {error.filename or ''}: {error.strerror or error}", err=True)
        sys.exit(2)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="nncourse")
def main() -> None:
    """Build, study and teach the course From Neuron to Network.

    Exit status: 0 for success, 1 if the command ran and found a failure, 2 for bad input.
    """
    skip_iri_grammar()
    # On Windows, redirected output would otherwise have no ✓ and no student's accents.
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    command = click.get_current_context().invoked_subcommand
    if is_students_package() and command not in STUDENTS_COMMANDS:
        raise CourseError(f"This is the students' package, and `{command}` needs the whole course.")


@main.command()
@click.option("--pdf", is_flag=True, help="Also print the PDFs. Needs Chrome, Chromium or Edge.")
@PREVIEW
def build(pdf: bool, preview: str) -> None:
    """Run the lessons and build the site in _build/html."""
    click.echo(f"The site is in {_built_site(pdf, preview)}")


@main.command()
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True)
@PREVIEW
def serve(port: int, preview: str) -> None:
    """Serve the site on this machine, and refresh it after each edit."""
    root = working_course()
    from nncourse.book.serve import serve

    try:
        serve(root, port, preview)
    except KeyboardInterrupt:
        click.echo("Stopped.")


@main.command()
@click.argument("names", nargs=-1)
@click.option("--list", "listing", is_flag=True, help="List the names and where each is drawn.")
@click.option(
    "--format",
    "file_format",
    type=click.Choice(["svg", "png", "pdf"], case_sensitive=False),
    default="svg",
    show_default=True,
)
@click.option("--dark", is_flag=True, help="Use the dark theme's colours.")
@click.option("--style", metavar="NAME", help="`slides`, or a file like figures/slides.toml.")
@click.option("--size", metavar="WxH", help="In inches, as 12x6.5, or as 30x16cm.")
@click.option("--font-size", type=click.FloatRange(4, 96), help="In points. The book's is 12.")
@click.option("--out", type=FOLDER, help="[default: _build/figures]")
def figures(
    names: tuple[str, ...],
    listing: bool,
    file_format: str,
    dark: bool,
    style: str | None,
    size: str | None,
    font_size: float | None,
    out: Path | None,
) -> None:
    """Rebuild diagrams and lesson plots by name; all of them by default."""
    root = working_course()
    from nncourse.book.figure_style import read_look
    from nncourse.book.figures import figure_sources, rebuild

    if listing:
        for name, source in figure_sources(root).items():
            click.echo(f"{name:32} {source}")
        return
    look = read_look(root, style, size, font_size)
    for drawn in rebuild(root, list(names), file_format, dark, look):
        _save([(drawn.file, drawn.content)], out or root / "_build" / "figures")
        if drawn.smaller_text:
            click.echo(f"  At this size, its labels have room for {drawn.smaller_text:.0f} points.")


@main.command()
@click.argument("lessons", nargs=-1)
@click.option(
    "--seeds",
    type=click.IntRange(0, 1000),
    default=5,
    show_default=True,
    help="How many to try, besides each lesson's own.",
)
def verify(lessons: tuple[str, ...], seeds: int) -> None:
    """Rerun lessons under other seeds and report each claim."""
    root = working_course()
    from nncourse.book.verify import verify

    if not verify(root, list(lessons), seeds):
        sys.exit("Not every claim held.")
    click.echo("Every claim held.")


@main.command()
@click.argument("notebook", type=click.Path(path_type=Path))
@click.option("--json", "as_json", is_flag=True, help="Print Gradescope's results.json.")
def check(notebook: Path, as_json: bool) -> None:
    """Score an exercise notebook and say what is wrong with each task."""
    from nncourse.grading.runner import grade_notebook, gradescope_results
    from nncourse.grading.submission import practice_key, read_submission
    from nncourse.grading.verdict import score_line
    from nncourse.kernels.pool import Kernels

    submission = read_submission(notebook)
    with Kernels() as kernels:
        key = practice_key(kernels, submission)
        verdicts = grade_notebook(kernels, key, submission)
    if as_json:
        click.echo(json.dumps(gradescope_results(verdicts), indent=2))
    else:
        click.echo("\n".join([key["title"], *map(str, verdicts), score_line(verdicts)]))
    sys.exit(1 if any(verdict.failed for verdict in verdicts) else 0)


@main.command()
@click.argument("names", nargs=-1)
@click.option("--seeds", type=click.IntRange(0, 100), default=0, help="Also test on other inputs.")
@click.option("--mutants", "listing", is_flag=True, help="List each mutant and what it is told.")
def exercises(names: tuple[str, ...], seeds: int, listing: bool) -> None:
    """Test each exercise's checks and update its notebook in exercises/."""
    root = working_course()
    from nncourse.grading.mutation import require_sharp_checks
    from nncourse.grading.release import update_exercises

    sources = _exercise_sources(root, names)
    _report(update_exercises(root, sources, seeds))
    require_sharp_checks(sources, listing)


@main.command()
@click.argument("names", nargs=-1)
@click.option("--out", type=FOLDER, required=True)
@click.option("--solutions", is_flag=True, help="Fill the answers in, whatever the date.")
@click.option("--as-of", default="", metavar="DATE", help="Make the pack for a later day.")
def release(names: tuple[str, ...], out: Path, solutions: bool, as_of: str) -> None:
    """Write the student pack: the open exercises, their data and the students' package."""
    root = enclosing_course() or installed_course()
    from nncourse.students.pack import release
    from nncourse.students.schedule import read_schedule

    _report(release(read_schedule(root, as_of), names, out, solutions))


main.add_command(grade)
main.add_command(mark)
main.add_command(results)
main.add_command(gradebook)
main.add_command(compare)
main.add_command(import_assignment)
main.add_command(init)
main.add_command(update)
main.add_command(schedule)


@main.group()
def export() -> None:
    """Write the course in another form."""


export.add_command(students)


@export.command()
@click.option("--out", type=FOLDER, required=True)
def notebooks(out: Path) -> None:
    """Every lesson and exercise as a plain notebook, for Colab or any editor."""
    root = working_course()
    from nncourse.book.export.notebooks import export_notebooks

    _report(export_notebooks(root, out))


@export.command()
@click.option("--out", type=FOLDER, required=True)
def slides(out: Path) -> None:
    """The lecture, as one HTML file that works offline."""
    has_pdf = any(working_course().glob("_build/html/downloads/*.pdf"))  # and should keep it
    from nncourse.book.downloads import SLIDES

    deck = _built_site(has_pdf) / SLIDES
    if not deck.exists():
        raise CourseError("The slides are made from teaching/lecture.md. Add it to _toc.yml.")
    _save([(deck.name, deck.read_bytes())], out)


@export.command()
@click.option("--out", type=FOLDER, required=True)
def pdf(out: Path) -> None:
    """The whole book, and the cheat sheet. Needs Chrome, Chromium or Edge."""
    files = sorted(_built_site(pdf=True).glob("downloads/*.pdf"))
    _save(((file.name, file.read_bytes()) for file in files), out)


@export.command()
@click.option("--out", type=FOLDER, required=True)
@click.option("--again", is_flag=True, help="Record even those whose text has not changed.")
def audio(out: Path, again: bool) -> None:
    """The spoken recaps. One whose text has changed is recorded anew."""
    root = working_course()
    from nncourse.book.export.audio import export_audio

    _save(export_audio(root, again), out)


@export.command()
@click.option("--exercise", "name", required=True)
@click.option("--out", type=FOLDER, required=True)
def gradescope(name: str, out: Path) -> None:
    """An autograder zip for one exercise, with a new private key."""
    from nncourse.classroom.bundle import bundle
    from nncourse.grading.exercise import exercise_called

    exercise = exercise_called(name)
    file = out / f"{exercise.name}-autograder.zip"
    if file.exists():
        raise CourseError(f"{file} exists, and holds a key that may be in use. Move it first.")
    write_atomically(file, bundle(exercise))
    click.echo(file)


def _built_site(pdf: bool = False, preview: str = "") -> Path:
    root = working_course()
    from nncourse.book.build import Book

    with Book(root, pdf, preview=preview) as book:
        if not book.build():
            sys.exit("The build failed. Each fault is listed above, with its file and line.")
        if pdf:
            book.print()
    return book.site


def _save(files: Iterable[tuple[str, str | bytes]], out: Path) -> None:
    for name, content in files:
        if beside := OutputFolder(out).write({name: content}).get(name):
            click.echo(f"{out / name} has been edited, so the new one is {out / beside}")
        else:
            click.echo(out / name)


def _exercise_sources(root: Path, names: Iterable[str]) -> list[Path]:
    from nncourse.exercise_files import exercise_sources

    known = exercise_sources(root)
    return [known[name] for name in choose(names, known, "exercise")]


def _report(files: Iterable[tuple[Path, bool]]) -> None:
    kept = 0
    for file, written in files:
        click.echo(file if written else f"{file} has been edited, so it was left as it is.")
        kept += not written
    if kept:
        sys.exit("To replace an edited file, move it away and run this again.")
