"""The commands that say, and hand out, what students may have."""

import glob
from pathlib import Path

import click

from nncourse.course import CourseError, installed_course, working_course
from nncourse.notebooks import STUDENTS_MARKER
from nncourse.outputs import OutputFolder


def is_students_package() -> bool:
    return (installed_course() / STUDENTS_MARKER).exists()


@click.command()
@click.option("--as-of", default="", metavar="DATE", help="[default: now]")
def schedule(as_of: str) -> None:
    """Say how much of each exercise is published."""
    from nncourse.students.schedule import read_schedule

    found = read_schedule(working_course(), as_of)
    for name in found.secrets:
        click.echo(f"{name:32} {found.stage(name).value}")
    if found.is_private:
        click.echo("Keep this course's repository private: it holds what students may not see.")
    if (repository := found.repository()).generated and repository.url:
        click.echo(f"The students' repository is {repository.url}, branch {repository.branch}.")
    elif found.is_private:
        click.echo("Pages have no Binder or Colab button until _config.yml has students.url.")


@click.command()
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), help="Write a folder.")
@click.option("--push", is_flag=True, help="Commit to the repository at students.url.")
@click.option("--remote", metavar="ADDRESS", help="Push there instead, such as to an ssh address.")
def students(out: Path | None, push: bool, remote: str | None) -> None:
    """The students' repository, for Binder, Colab and a hub. It has no solutions."""
    root = working_course()
    from nncourse.book.export.students import kept_back, students_files
    from nncourse.kernels.fingerprint import files_under
    from nncourse.notebooks.repository import STUDENTS_BRANCH
    from nncourse.students import branch
    from nncourse.students.schedule import read_schedule

    found = read_schedule(root)
    repository = found.repository()
    if not (out or push or remote):
        raise CourseError("Give --out DIR for a folder, or --push for a branch.")
    if out and (out / "solutions").exists():
        raise CourseError(f"{out} holds solutions. Choose an empty folder for --out.")
    if push and not remote and not (repository.generated and repository.url):
        raise CourseError("Set students.url in _config.yml to an empty repository, to push to.")
    files = students_files(found)
    if out:
        there = map(glob.escape, list(files_under(out, out, without=[".git", ".nncourse"])))
        for name, beside in OutputFolder(out).write(files, tidy=there).items():
            click.echo(f"{out / name} has been edited, so the new one is {beside}")
        click.echo(f"The students' files are in {out}")
    if push or remote:
        name = repository.branch if repository.generated else STUDENTS_BRANCH
        click.echo(branch.push(files, kept_back(found, files), remote or repository.url, name))
