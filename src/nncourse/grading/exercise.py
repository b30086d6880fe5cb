"""Read `solutions/NN-slug.md`, the one source of an exercise."""

import ast
import itertools
import re
import symtable
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from nncourse.course import CourseError
from nncourse.notebooks.source import INLINE, SourceCell, read_source, title_of

CPU_SECONDS = 20  # for one cell or one check, unless the front matter sets `cpu_seconds`
HINT = re.compile(r"^:{3,}\{admonition\} Hint", re.MULTILINE)
ROLES = {"stub", "answer", "check", "mistake", "alternative", "equivalent"}

KEEP_YOUR_WORK = """\
:::{admonition} Keep your work
:class: warning
Binder discards everything, saved or not, when you leave or after about ten idle minutes. \
Use **File > Download** before you stop, and upload the file to carry on. \
On Colab, use **File > Save a copy in Drive**.
:::"""


@dataclass(frozen=True)
class Mistake:
    message: str
    cell: SourceCell


@dataclass(frozen=True)
class Task:
    name: str
    title: str
    stub: SourceCell
    answer: SourceCell
    check: SourceCell
    mistakes: list[Mistake]
    alternatives: list[SourceCell]  # other right answers, which the check must accept
    equivalents: dict[str, int]  # mutants of the answer that are right too, with their lines
    discussion: list[SourceCell]  # on the site only

    @property
    def names(self) -> list[str]:
        """What the student must define: those of the stub's names that the check mentions."""
        symbols = symtable.symtable(self.stub.text, "stub", "exec").get_symbols()
        bound = sorted(symbol.get_name() for symbol in symbols if symbol.is_assigned())
        return [name for name in bound if re.search(rf"\b{name}\b", self.check.text)] or bound


@dataclass(frozen=True)
class Section:
    given: list[SourceCell]  # what the student sees, in order
    task: Task | None


@dataclass(frozen=True)
class Exercise:
    path: Path
    title: str
    sections: list[Section]
    cpu_seconds: float

    @property
    def name(self) -> str:
        return self.path.stem

    @property
    def tasks(self) -> list[Task]:
        return [section.task for section in self.sections if section.task]

    @property
    def setup(self) -> str:
        cells = [cell for section in self.sections for cell in section.given]
        return "\n".join(cell.text for cell in cells if "setup" in cell.tags)


def read_exercise(path: Path) -> Exercise:
    front, cells = read_source(path)
    groups: list[list[SourceCell]] = []
    for cell in _split_at_headings(cells):
        if not groups or (cell.kind == "markdown" and cell.text.startswith("## ")):
            groups.append([])
        groups[-1].append(cell)
    sections = [_section(path, group) for group in groups]
    exercise = Exercise(path, title_of(cells), sections, front.get("cpu_seconds", CPU_SECONDS))
    if not exercise.title or not exercise.tasks or sections[0].task:
        raise CourseError(f"{path}:1: an exercise needs a `# ` title, then a `## ` section a task.")
    names = [task.name for task in exercise.tasks]
    for task in exercise.tasks:
        if names.count(task.name) > 1:
            raise CourseError(f"{path}:{task.check.line}: two tasks are called {task.name}.")
    return exercise


def _split_at_headings(cells: list[SourceCell]) -> Iterator[SourceCell]:
    for cell in cells:
        if cell.kind != "markdown":
            yield cell
            continue
        starts = [0, *(found.start() for found in re.finditer(r"(?<=\n)## ", cell.text))]
        for start, end in zip(starts, [*starts[1:], None]):
            yield replace(cell, text=cell.text[start:end].rstrip(), line=cell.line_at(start))


def _section(path: Path, cells: list[SourceCell]) -> Section:
    def fault(cell: SourceCell, problem: str) -> CourseError:
        return CourseError(f"{path}:{cell.line}: {problem}")

    def only(tag: str) -> SourceCell:
        found = [cell for cell in cells if tag in cell.tags]
        if len(found) != 1:
            raise fault(cells[0], f"a task needs one cell tagged `{tag}`; this has {len(found)}.")
        return found[0]

    given = list(itertools.takewhile(lambda cell: "answer" not in cell.tags, cells))
    for cell in given:
        if cell.kind == "markdown" and INLINE.search(cell.text):
            raise fault(cell, "{eval} works only after a task's answer: students get no outputs.")
    if not any(ROLES.intersection(cell.tags) for cell in cells):
        return Section(given, None)

    stub, answer, check = only("stub"), only("answer"), only("check")
    after = cells[len(given) + 1 :]
    if stub not in given or any(ROLES.intersection(c.tags) for c in given if c is not stub):
        raise fault(cells[0], "the stub comes first, then the answer, then the other tagged cells.")
    if sum(len(HINT.findall(cell.text)) for cell in given) < 2:
        raise fault(stub, "a task needs two hints, before its answer.")
    if not (name := re.search(r"^def check_(\w+)\(student, rng\)", check.text, re.MULTILINE)):
        raise fault(check, "a check cell defines `check_<task name>(student, rng)`.")
    for cell in cells:
        if ROLES.intersection(cell.tags) and "equivalent" not in cell.tags:
            try:
                ast.parse(cell.text)
            except SyntaxError as error:
                line = cell.line + (error.lineno or 1) - 1
                raise CourseError(f"{path}:{line}: {error.msg}") from None

    mistakes = []
    for cell in (c for c in after if "mistake" in c.tags):
        lines = cell.text.split("\n")
        comment = list(itertools.takewhile(lambda line: line.startswith("#"), lines))
        if not comment:
            raise fault(cell, "a mistake starts with a comment: its message to the student.")
        message = " ".join(line.lstrip("#").strip() for line in comment)
        code = "\n".join(lines[len(comment) :])
        mistakes.append(Mistake(message, replace(cell, text=code, line=cell.line + len(comment))))
    equivalents = {}
    for cell in (c for c in after if "equivalent" in c.tags):
        if cell.kind != "raw" or not cell.text.startswith("#"):
            raise fault(cell, "equivalent mutants go in a raw-cell, under a comment that says why.")
        for number, text in enumerate(cell.text.split("\n"), start=cell.line):
            if text.strip() and not text.startswith("#"):
                equivalents[text.strip()] = number
    task = Task(
        name=name[1],
        title=cells[0].text.split("\n")[0].removeprefix("## ").strip(),
        stub=stub,
        answer=answer,
        check=check,
        mistakes=mistakes,
        alternatives=[cell for cell in after if "alternative" in cell.tags],
        equivalents=equivalents,
        discussion=[cell for cell in after if not ROLES.intersection(cell.tags)],
    )
    if not task.names:
        raise fault(stub, "a stub defines the names that the student is to fill in.")
    return Section(given, task)
