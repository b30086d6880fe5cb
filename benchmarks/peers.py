"""Other graders, each given the course's own checks and all of the machine's cores.

Each function prepares its tool and returns the work to be timed, which gives {student: score}.
"""

import csv
import json
import os
import re
import subprocess
import sys
import sysconfig
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from nncourse.kernels.pool import CORES

ROOT = Path(__file__).resolve().parents[1]
ENVIRONMENT = ROOT / "_build" / "peers"

Work = Callable[[], dict[str, int]]
Class = dict[str, NotebookNode]


def install(environment: Path = ENVIRONMENT, requirements: str = "requirements.txt") -> None:
    """The peers' own environment, which sees the course's libraries but does not change them."""
    wanted, installed = ROOT / "benchmarks" / requirements, environment / "installed.txt"
    if installed.exists() and installed.read_bytes() == wanted.read_bytes():
        return
    subprocess.run([sys.executable, "-m", "venv", environment], check=True)
    packages = Path(sysconfig.get_path("purelib", vars={"base": str(environment)}))
    ours = sysconfig.get_path("purelib")
    (packages / "course.pth").write_text(f"import site; site.addsitedir({ours!r})\n")
    run(ROOT, str(environment / "bin" / "python"), "-m", "pip", "install", "-r", str(wanted))
    installed.write_bytes(wanted.read_bytes())


def nbval_xdist(notebooks: Class, folder: Path) -> Work:
    for student, notebook in notebooks.items():
        nbformat.write(_with_asserts(notebook), folder / f"{student}.ipynb")
    options = ["-p", "no:nncourse", "--nbval-lax", "--nbval-current-env", "-q", "-rA", "--tb=no"]

    def work() -> dict[str, int]:
        parallel = ["-n", str(CORES), "--dist", "loadscope"]
        output = run(folder, "python", "-m", "pytest", *options, *parallel, check=False)
        passed = set(re.findall(r"^PASSED (\w+)\.ipynb::Cell (\d+)", output, re.MULTILINE))
        scores = {}
        for student, notebook in notebooks.items():
            code = [cell for cell in _with_asserts(notebook).cells if cell.cell_type == "code"]
            checks = [number for number, cell in enumerate(code) if _task(cell)]
            scores[student] = sum((student, str(number)) in passed for number in checks)
        return scores

    return work


def nbgrader(notebooks: Class, folder: Path) -> Work:
    """It grades one at a time, so each core gets a course of its own with part of the class."""

    def marked(notebook: NotebookNode) -> NotebookNode:
        notebook = _with_asserts(notebook)
        for cell in filter(_task, notebook.cells):
            flags = {"grade": True, "solution": False, "locked": True, "task": False}
            cell.metadata.nbgrader = {
                **flags,
                "grade_id": _task(cell),
                "points": 1,
                "schema_version": 3,
            }
        return notebook

    courses = [folder / str(core) for core in range(CORES)]
    for core, course in enumerate(courses):
        places = {
            f"submitted/{student}": notebooks[student] for student in list(notebooks)[core::CORES]
        }
        for place, notebook in {"source": next(iter(notebooks.values())), **places}.items():
            (course / place / "work").mkdir(parents=True)
            nbformat.write(marked(notebook), course / place / "work" / "exercise.ipynb")
        run(course, "nbgrader", "generate_assignment", "work")

    def one(course: Path) -> dict[str, int]:
        run(course, "nbgrader", "autograde", "work")
        run(course, "nbgrader", "export")
        rows = csv.DictReader((course / "grades.csv").read_text().splitlines())
        return {row["student_id"]: int(float(row["score"])) for row in rows}

    return lambda: _on_all_cores(one, courses)


def otter(notebooks: Class, folder: Path) -> Work:
    """`otter run`, which needs no Docker."""
    (folder / "tests").mkdir()
    for task in filter(None, map(_task, next(iter(notebooks.values())).cells)):
        cases = [{"code": f">>> check.passed({task!r})\nTrue", "hidden": False}]
        test = {"name": task, "points": 1, "suites": [{"type": "doctest", "cases": cases}]}
        (folder / "tests" / f"{task}.py").write_text(f"OK_FORMAT = True\ntest = {test!r}\n")
    run(folder, "otter", "generate")
    for student, notebook in notebooks.items():
        unchecked = _with_asserts(notebook)
        unchecked.cells = [cell for cell in unchecked.cells if not _task(cell)]
        (folder / student).mkdir()
        nbformat.write(unchecked, folder / student / "exercise.ipynb")

    def one(own: Path) -> dict[str, int]:
        run(own, "otter", "run", "-a", "../autograder.zip", "-o", ".", "exercise.ipynb")
        tests = json.loads((own / "results.json").read_bytes())["tests"]
        return {own.name: int(sum(test.get("score", 0) for test in tests))}

    return lambda: _on_all_cores(one, [folder / student for student in notebooks])


def _task(cell: NotebookNode) -> str | None:
    found = re.fullmatch(r'(?:assert )?check(?:\.passed)?\("(\w+)"\)', cell.source)
    return found[1] if found else None


def _with_asserts(notebook: NotebookNode) -> NotebookNode:
    """Each check runs once, as under `nncourse grade`, which skips the closing cells too."""
    notebook = deepcopy(notebook)
    notebook.cells = [
        c for c in notebook.cells if not re.search(r"^check\(\)|if check\.", c.source)
    ]
    for cell in filter(_task, notebook.cells):
        cell.source = f'assert check.passed("{_task(cell)}")'
    return notebook


def _on_all_cores(one: Callable[[Path], dict[str, int]], folders: list[Path]) -> dict[str, int]:
    with ThreadPoolExecutor(CORES) as pool:
        return {name: score for scores in pool.map(one, folders) for name, score in scores.items()}


def run(folder: Path, *command: str, check: bool = True) -> str:
    path = f"{ENVIRONMENT / 'bin'}{os.pathsep}{os.environ['PATH']}"
    env = {**os.environ, "PATH": path, "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)
    if check and done.returncode:
        sys.exit(f"{' '.join(command)} failed:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
    return done.stdout
