"""A whole class, through `nncourse grade`."""

import html
import random

import pytest
from classes import hand_in, read
from habits import habits
from mishaps import TASKS, Notebook, mishaps
from support import nncourse

from nncourse.grading.checks import unpack
from nncourse.grading.submission import KEY_CELL


def assert_as_expected(rows, cases, out):
    assert rows.keys() == cases.keys()
    for name, case in cases.items():
        row = rows[name]
        if case.fails is not None:
            marks = {task: "" if task in case.unsure else "1" for task in TASKS}
            marks |= dict.fromkeys(case.fails, "0")
            assert {task: row[task] for task in TASKS} == marks, (name, row["status"])
        if case.fails is None or case.unsure:
            assert (row["score"], case.says in row["status"]) == ("", True), (name, row["status"])
        else:
            assert row["score"] == str(6 - len(case.fails))
        page = (out / "feedback" / f"{name}.html").read_text(encoding="utf-8")
        assert case.says in html.unescape(page), name


def test_every_mishap_in_one_class(quick_course, grade, tmp_path):
    cases = mishaps(quick_course) | habits(quick_course)
    done, rows = grade({f"{name}.ipynb": case.content for name, case in cases.items()}, as_zip=True)
    assert_as_expected(rows, cases, tmp_path / "out")
    assert list(rows["right"]) == ["student", "exercise", "score", "max_score", "status", *TASKS]
    assert done.returncode == 1
    assert "empty: not graded: empty.ipynb is empty" in done.stdout
    summary = (tmp_path / "out" / "summary.html").read_text(encoding="utf-8")
    common = sum(case.says == "The bias is never used" for case in cases.values())
    assert f"<strong>{common}</strong> × The bias is never used" in summary


@pytest.mark.slow
def test_a_class_of_100_gets_the_expected_grades_twice(quick_course, tmp_path):
    kinds = list(mishaps(quick_course).items())
    kinds += random.Random(0).choices([k for k in kinds if "huge" not in k[0]], k=100 - len(kinds))
    # Each student's code differs, so that none is graded from another's saved result.
    cases = {
        f"s{n}_{name}": case._replace(
            content=case.content.replace(b"import numpy as np", b"import numpy as np # %d" % n, 1)
        )
        for n, (name, case) in enumerate(kinds)
    }
    hand_in({f"{name}.ipynb": case.content for name, case in cases.items()}, tmp_path / "class.zip")
    for out in (tmp_path / "first", tmp_path / "second"):
        nncourse("grade", tmp_path / "class.zip", "--exercise", "1", "--out", out, cwd=quick_course)
        assert_as_expected({r["student"]: r for r in read(out / "grades.csv")}, cases, out)
    assert read(tmp_path / "first/grades.csv") == read(tmp_path / "second/grades.csv")


def test_answers_looked_up_from_the_public_key_earn_nothing(quick_course, grade, tmp_path):
    solved = Notebook(quick_course / "solved" / "01-neuron.ipynb")
    key = unpack(KEY_CELL.search(solved.source("# @title Load the checks"))[2])
    expected = key["tasks"][1]["parts"][0]["expected"]
    table = {len(case["value"]): case["value"] for case in expected if "value" in case}
    cheat = bytes(solved.answer(f"def neuron(X, w, b):\n    return {table}[len(X)]"))
    assert grade({"a.ipynb": cheat})[1]["a"]["neuron"] == "0"
    assert nncourse("check", tmp_path / "class" / "a.ipynb").returncode == 0
