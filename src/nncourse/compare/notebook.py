"""Run lesson 20's own cells with the user's settings."""

import contextlib
import sys
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from nncourse.compare import findings
from nncourse.course import CourseError, find
from nncourse.kernels.pool import Kernels
from nncourse.kernels.runs import Cell, error_in, execute, figures_in
from nncourse.kernels.temporary import temporary_folder
from nncourse.notebooks.source import SourceCell, read_source

LESSON = "lessons/20-your-verdict.md"
ONLY_FOR_THE_LESSON = {"example", "claims"}
# Left as text, a column name in any script is drawn by the browser, which has the fonts.
FIGURE_TEXT = """\
import matplotlib, nncourse.plot
matplotlib.rcParams.update({"svg.fonttype": "none", "font.family": ["DejaVu Sans", "sans-serif"]})
"""
QUIET_SECONDS = 15


class LessonFailed(Exception):
    """A cell failed on a table that had passed every check."""


def run_lesson(settings: dict[str, Any]) -> tuple[findings.Findings, dict[str, str]]:
    """The lesson's findings, and its figures as HTML by name."""
    lesson = find(LESSON)
    sources = [
        cell
        for cell in read_source(lesson)[1]
        if cell.kind == "code" and not ONLY_FOR_THE_LESSON.intersection(cell.tags)
    ]
    with temporary_folder() as folder, Kernels() as kernels:
        log, saved = Path(folder, "progress"), Path(folder, "findings")
        log.touch()
        cells = [Cell(FIGURE_TEXT), *_cells(sources, settings, log)]
        cells.append(
            Cell(f"from nncourse.compare.findings import save\nsave(vars(), {str(saved)!a})")
        )
        with _showing(log):
            run = execute(kernels, cells, lesson.parent.resolve())
        if error := error_in(run.outputs[-1]):
            if error["ename"] == "CourseError":
                raise CourseError(error["evalue"])
            step = (log.read_text(encoding="utf-8").splitlines() or ["the start"])[-1]
            raise LessonFailed(f"The run stopped at {step}. {error['ename']}: {error['evalue']}")
        return findings.load(saved), figures_in(run)


def _cells(sources: list[SourceCell], settings: dict[str, Any], log: Path) -> Iterator[Cell]:
    steps = [cell for cell in sources if "progress" in cell.metadata]
    for cell in sources:
        if cell in steps:
            line = f"[{steps.index(cell) + 1}/{len(steps)}] {cell.metadata['progress']}\n"
            yield Cell(f"with open({str(log)!a}, 'ab') as _log: _log.write({line.encode()!r})")
        yield Cell(cell.text)
        if "parameters" in cell.tags:
            # Written as literals, so nothing that the user typed is run.
            yield Cell("\n".join(f"{name} = {value!a}" for name, value in settings.items()))


@contextlib.contextmanager
def _showing(log: Path) -> Iterator[None]:
    """Pass on each line that the kernel logs, and show signs of life during a long step."""
    done = threading.Event()

    def follow() -> None:
        started = spoke = time.monotonic()
        with log.open(encoding="utf-8") as lines:
            while not done.is_set():
                done.wait(0.2)
                now, text = time.monotonic(), lines.read()
                if not text and now - spoke > QUIET_SECONDS:
                    text = f"      still working, {now - started:.0f} s so far\n"
                if text:
                    print(text, end="", file=sys.stderr, flush=True)
                    spoke = now

    follower = threading.Thread(target=follow, daemon=True)
    follower.start()
    try:
        yield
    finally:
        done.set()
        follower.join()
