"""Have nbgrader and otter release and grade an assignment each, and compare it with its import.

python benchmarks/imported.py [--environment FOLDER]
"""

import argparse
import csv
import json
import shutil
import sys
import tempfile
from pathlib import Path

import peers

sys.path.append(str(peers.ROOT / "tests"))

from assignments import POINTS, STUDENTS, write_assignment
from homework import answered, scores_after_import


def by_nbgrader(folder: Path) -> list[float]:
    write_assignment("nbgrader", folder / "source" / "rain")
    peers.run(folder, "nbgrader", "generate_assignment", "rain")
    for student, answers in STUDENTS.items():
        own = shutil.copytree(folder / "release/rain", folder / "submitted" / student / "rain")
        (own / "rain.ipynb").write_bytes(answered(own / "rain.ipynb", answers))
    peers.run(folder, "nbgrader", "autograde", "rain")
    peers.run(folder, "nbgrader", "export")
    rows = csv.DictReader((folder / "grades.csv").read_text().splitlines())
    scores = {row["student_id"]: float(row["score"]) for row in rows}
    return [scores[student] for student in STUDENTS]


def by_otter(folder: Path) -> list[float]:
    write_assignment("otter", folder)
    peers.run(folder, "otter", "assign", "rain.ipynb", "dist")
    [grader] = folder.glob("dist/autograder/*.zip")
    scores = []
    for student, answers in STUDENTS.items():
        own = shutil.copytree(folder / "dist" / "student", folder / student)
        (own / "rain.ipynb").write_bytes(answered(own / "rain.ipynb", answers))
        peers.run(own, "otter", "run", "-a", str(grader), "-o", ".", "rain.ipynb")
        tests = json.loads((own / "results.json").read_bytes())["tests"]
        scores.append(sum(test.get("score", 0) for test in tests))
    return scores


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--environment", type=Path, help="one that has both tools already")
    peers.ENVIRONMENT = parser.parse_args().environment or peers.ENVIRONMENT
    peers.install()
    agree = True
    for tool, grade in [("nbgrader", by_nbgrader), ("otter", by_otter)]:
        with tempfile.TemporaryDirectory() as scratch:
            theirs = grade(Path(scratch, "theirs"))
            ours = scores_after_import(tool, Path(scratch, "ours"))
        for student, their_score, our_score in zip(STUDENTS, theirs, ours):
            print(f"{student:14} {tool} {their_score:<5g} imported {our_score:g}")
        agree &= theirs == ours == POINTS[tool]
    sys.exit(0 if agree else "The points differ, or are not those that the tests expect.")


if __name__ == "__main__":
    main()
