"""Read a handed-in notebook, trusting nothing in it but its code."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

from nncourse.course import CourseError, find
from nncourse.grading.checks import unpack
from nncourse.grading.exercise import Exercise, read_exercise
from nncourse.grading.key import make_key
from nncourse.grading.schema import Key
from nncourse.kernels.pool import Kernels

MAX_MEGABYTES = 100
MAX_CELLS = 2_000
MAX_CODE_MEGABYTES = 5
KEY_CELL = re.compile(r'\bChecks\(\s*["\']([^"\']+)["\'],\s*(?:"""([^"]*)""")?')
CHECK_CALL = re.compile(r"""^[ \t]*check\(\s*["'](\w+)["']""", re.MULTILINE)


@dataclass(frozen=True)
class Submission:
    path: Path
    cells: list[str]  # code, in order
    prose: str
    label: str  # the exercise named in the metadata, if any
    beside: dict[str, bytes] = field(default_factory=dict)  # by path from the notebook's folder

    @property
    def code(self) -> str:
        return "\n".join(self.cells)


def read_submission(path: Path) -> Submission:
    """Raises `CourseError`, naming the cause, if the file is not a readable notebook."""
    if not path.is_file():
        problem = "is a folder, not a notebook" if path.is_dir() else "does not exist"
        raise CourseError(f"{path} {problem}.")
    with path.open("rb") as file:
        return parse_submission(path, file)


def parse_submission(path: Path, file: IO[bytes]) -> Submission:
    content = file.read(MAX_MEGABYTES * 2**20 + 1)
    if len(content) > MAX_MEGABYTES * 2**20:
        raise CourseError(f"{path.name} is over {MAX_MEGABYTES} MB. Clear its outputs and save it.")
    if not content.strip():
        raise CourseError(f"{path.name} is empty.")
    # Not nbformat: it rejects much that hosted editors save, over parts that are never used here.
    try:
        saved = json.loads(content)
        cells = saved["cells"] if "cells" in saved else saved["worksheets"][0]["cells"]
        code = [_text(cell) for cell in cells if cell["cell_type"] == "code"]
        prose = "\n".join(_text(cell) for cell in cells if cell["cell_type"] == "markdown")
        label = ((saved.get("metadata") or {}).get("nncourse") or {}).get("exercise", "")
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        cut = isinstance(error, json.JSONDecodeError) and b'"cell' in content[:2000]
        problem = "is cut short or damaged" if cut else "is not a Jupyter notebook"
        raise CourseError(f"{path.name} {problem}. Save or download it again as .ipynb.") from None
    if len(code) > MAX_CELLS or sum(map(len, code)) > MAX_CODE_MEGABYTES * 2**20:
        limits = f"{MAX_CELLS:,} code cells or {MAX_CODE_MEGABYTES} MB of code"
        raise CourseError(f"{path.name} has over {limits}.")
    return Submission(path, code, prose, str(label))


def named_exercise(submission: Submission) -> str:
    """The exercise that the notebook says it is, if it still says."""
    named = KEY_CELL.search(submission.code)
    return named[1] if named else submission.label


def resemblance(submission: Submission, outline: Mapping[str, Any]) -> float:
    """The share of the tasks that the notebook defines or checks, plus 1 if it has the title."""
    checked = set(CHECK_CALL.findall(submission.code))
    defined = set(re.findall(r"^(?:def |class )?(\w+)", submission.code, re.MULTILINE))
    present = [t["name"] in checked or defined.issuperset(t["names"]) for t in outline["tasks"]]
    return sum(present) / len(present) + (f"# {outline['title']}" in submission.prose)


def exercise_of(submission: Submission, folder: Path | None = None) -> Exercise | None:
    """The course's exercise that this notebook answers, by whatever evidence is left in it."""
    folder = folder or find("solutions", submission.path.resolve().parent)
    sources = {path.stem: path for path in sorted(folder.glob("*.md"))}
    if name := named_exercise(submission):
        return read_exercise(sources[name]) if name in sources else None

    def likeness(exercise: Exercise) -> float:
        tasks = [{"name": task.name, "names": task.names} for task in exercise.tasks]
        return resemblance(submission, {"title": exercise.title, "tasks": tasks})

    best = max(map(read_exercise, sources.values()), key=likeness, default=None)
    return best if best and likeness(best) > 0.5 else None


def is_exercise(submission: Submission) -> bool:
    return bool(named_exercise(submission) or exercise_of(submission))


def practice_key(kernels: Kernels, submission: Submission) -> Key:
    """The course's own public key; for an exercise that it lacks, the one in the notebook."""
    if exercise := exercise_of(submission):
        return make_key(kernels, exercise)
    if (named := KEY_CELL.search(submission.code)) and named[2]:
        return unpack(named[2])
    raise CourseError(
        f"{submission.path.name} is not one of the course's exercises, and holds no checks of "
        "its own. Start from a notebook in exercises/ or in your student pack."
    )


def _text(cell: dict[str, Any]) -> str:
    text = "".join(cell.get("source") or cell.get("input") or "")
    return text.replace("\r\n", "\n").encode(errors="replace").decode()  # no half characters
