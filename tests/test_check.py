"""One student's notebook, through `nncourse check`, `pytest --nbval` and the notebook itself."""

import json
import re
import shutil
from xml.etree import ElementTree

import nbformat
import numpy as np
import pytest
from habits import habits
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from mishaps import NO_BIAS, TASKS, Notebook, mishaps
from nbclient import NotebookClient
from support import BIN, ROOT, edit, nncourse, run, small_course

from nncourse.grading.checks import Checks
from nncourse.grading.judge import judge
from nncourse.grading.values import describe, plain, same


def nbval(*paths, cwd):
    """{notebook: {failed task: message}}; a notebook that could not be collected has task ""."""
    report = cwd / "report.xml"
    run(
        BIN / "pytest",
        "--nbval",
        "--continue-on-collection-errors",
        f"--junitxml={report}",
        *paths,
        cwd=cwd,
    )
    failures = {}
    for case in ElementTree.parse(report).iter("testcase"):
        collected = bool(case.get("classname"))
        file = case.get("classname") or case.get("name")
        failed = failures.setdefault(file.removesuffix(".ipynb").split(".")[-1], {})
        for problem in case:
            assert problem.tag in ("failure", "error")
            failed[case.get("name") if collected else ""] = problem.text
    return failures


def test_nbval_gives_every_mishap_its_due(quick_course):
    folder, cases = quick_course / "handed-in", mishaps(quick_course) | habits(quick_course)
    folder.mkdir()
    for name, case in cases.items():
        (folder / f"{name}.ipynb").write_bytes(case.content)
    failures = nbval(folder, cwd=quick_course)
    assert {name: set(failed) for name, failed in failures.items()} == {
        name: {""} if case.fails is None else case.fails | case.unsure
        for name, case in cases.items()
    }
    for name, case in cases.items():
        assert case.says in "".join(failures[name].values()), name
    assert not (folder / "ran").exists()


@pytest.mark.parametrize("name", ["right", "wrong_run_and_saved", "untouched", "truncated"])
def test_check_agrees_wherever_the_notebook_is(quick_course, tmp_path, name):
    case, file = mishaps(quick_course)[name], tmp_path / "my copy (2).ipynb"
    file.write_bytes(case.content)
    done = nncourse("check", file, cwd=tmp_path)
    assert case.says in done.stdout + done.stderr
    assert done.returncode == (2 if case.fails is None else bool(case.fails))
    assert file.read_bytes() == case.content
    if case.fails is not None:
        assert done.stdout.endswith(f"Score: {6 - len(case.fails)} of 6\n")
        results = json.loads(nncourse("check", "--json", file, cwd=tmp_path).stdout)
        assert [test["score"] for test in results["tests"]] == [t not in case.fails for t in TASKS]
        assert results["score"] == 6 - len(case.fails)


def test_the_notebook_gives_the_same_feedback(quick_course, tmp_path):
    file = tmp_path / "mine.ipynb"
    solved = nbformat.read(quick_course / "solved" / "01-neuron.ipynb", 4)
    next(c for c in solved.cells if c.source.startswith("def neuron")).source = NO_BIAS
    where = {"metadata": {"path": tmp_path}}
    NotebookClient(solved, resources=where, coalesce_streams=True).execute()
    nbformat.write(solved, file)
    shown = "".join(
        c.outputs[0].text for c in solved.cells if "check" in c.metadata.get("tags", [])
    )
    assert "The bias is never used" in shown
    assert shown in nncourse("check", file).stdout
    assert solved.cells[-1].outputs[0].text.endswith("Score: 5 of 6\n")
    assert set(nbval(file, cwd=tmp_path)["mine"]) == {"neuron"}


def test_every_wrong_value_of_a_paper_task_is_named(quick_course, tmp_path):
    solved = Notebook(quick_course / "solved" / "01-neuron.ipynb")
    (tmp_path / "a.ipynb").write_bytes(bytes(solved.scratch("z = 17\nx2_undecided = 1.25")))
    feedback = nncourse("check", tmp_path / "a.ipynb").stdout
    assert "x2_undecided = 1.25 is not right" in feedback
    assert "Not right yet either: z." in feedback


def test_other_notebooks_are_left_to_nbval(tmp_path):
    cells = [nbformat.v4.new_code_cell("x = 1"), nbformat.v4.new_code_cell("1 / 0")]
    nbformat.write(nbformat.v4.new_notebook(cells=cells), tmp_path / "other.ipynb")
    assert set(nbval("other.ipynb", cwd=tmp_path)["other"]) == {"Cell 1"}
    done = nncourse("check", tmp_path / "other.ipynb")
    assert (done.returncode, "not one of the course's exercises" in done.stderr) == (2, True)


def test_a_numpy_exercise_never_loads_torch(quick_course, tmp_path):
    spy = "import sys\nif 'torch' in sys.modules:\n    z = 0"
    solved = Notebook(quick_course / "solved" / "01-neuron.ipynb")
    (tmp_path / "a.ipynb").write_bytes(bytes(solved.scratch(spy)))
    done = nncourse("check", tmp_path / "a.ipynb", env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert done.returncode == 0
    assert not re.search(r"\| +torch$", done.stderr, re.MULTILINE)


def test_the_guides_example_can_be_released_checked_and_graded(tmp_path):
    guide = (ROOT / "docs" / "writing.md").read_text(encoding="utf-8")
    example = re.search(r"````markdown\n(.*?)\n````\n", guide, re.DOTALL)[1]
    course = small_course(tmp_path / "course", solutions__21_mine=example)
    assert (
        nncourse("release", "21", "--solutions", "--out", tmp_path / "pack", cwd=course).returncode
        == 0
    )
    # The student's installation knows nothing of this exercise: the notebook carries its checks.
    assert nncourse("check", "21-mine.ipynb", cwd=tmp_path / "pack").returncode == 0
    edit(tmp_path / "pack" / "21-mine.ipynb", "axis=1", "axis=0")
    assert "each column" in nncourse("check", "21-mine.ipynb", cwd=tmp_path / "pack").stdout
    nncourse("grade", tmp_path / "pack", "--exercise", "21", "--out", "marks", cwd=course)
    assert "21-mine,21-mine,0,1,graded,0" in (course / "marks" / "grades.csv").read_text("utf-8")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("return w / std, b\n", "return w / std, b - w / std @ mean\n", "should be judged wrong"),
        ("(z > 0.5).astype(int)", "(z > 0).astype(int)", "should be judged not attempted"),
        (
            "    z = X @ w + b\n    return (z > 0).",
            "    return (neuron(X, w, b) > 0.5).",
            "student.supply",
        ),
        (":::{admonition} Hint 2", ":::{admonition} Note", "two hints"),
        (
            "# The bias is never used. Add b to the weighted sum, before the sigmoid.\n",
            "",
            "comment",
        ),
    ],
)
def test_a_faulty_exercise_is_refused(tmp_path, old, new, message):
    source = (ROOT / "solutions" / "01-neuron.md").read_text(encoding="utf-8")
    small_course(tmp_path, solutions__01_neuron=source)
    edit(tmp_path / "solutions" / "01-neuron.md", old, new)
    done = nncourse("exercises", cwd=tmp_path)
    assert done.returncode == 2
    assert re.search(rf"01-neuron.md:\d+: .*{message}", done.stderr)


def test_no_command_overwrites_a_students_edits(quick_course, tmp_path):
    course = shutil.copytree(quick_course, tmp_path / "course")
    (course / "solutions" / "02-layers.md").unlink()
    commands = {
        "exercises": ["exercises", "1"],
        "pack": ["release", "1", "--out", "pack"],
        "plain/exercises": ["export", "notebooks", "--out", "plain"],
    }
    files = [course / folder / "01-neuron.ipynb" for folder in commands]
    for command, file in zip(commands.values(), files):
        assert nncourse(*command, cwd=course).returncode == 0
        edit(file, "z = ...", "z = 1")
    before = [file.read_bytes() for file in files]
    assert nncourse("exercises", "1", cwd=course).returncode == 0  # solving is not going stale

    edit(course / "solutions" / "01-neuron.md", "Allow about", "Set aside about")
    for command in commands.values():
        done = nncourse(*command, cwd=course)
        assert (done.returncode, "has been edited" in done.stdout) == (1, True)
    assert [file.read_bytes() for file in files] == before

    edit(files[0], "z = 1", "z = ...")
    assert nncourse("exercises", "1", cwd=course).returncode == 0
    assert "Set aside about" in files[0].read_text(encoding="utf-8")


def test_the_pack_has_its_data_and_no_answer(quick_course):
    pack = quick_course / "pack"
    assert (pack / "data/penguins.csv").read_bytes() == (ROOT / "data/penguins.csv").read_bytes()
    notebook = Notebook(pack / "01-neuron.ipynb")
    scope = {}
    exec(notebook.source("# @title Load the checks"), scope)
    assert isinstance(scope["check"], Checks)
    everything = bytes(notebook).decode() + json.dumps(scope["check"]._key)
    assert "Binder discards" in everything
    assert "w_raw @ mean" not in everything


@settings(derandomize=True, max_examples=60, deadline=None)
@given(arrays(float, array_shapes(min_dims=0), elements=st.floats(-1e4, 1e4)), st.data())
def test_the_container_and_precision_do_not_matter_but_each_value_does(array, data):
    expected = json.loads(json.dumps(plain(array)))
    for form in (array.tolist(), array.astype(np.float32)):
        assert same(plain(form), expected, 1e-4, 1e-5)
    assert not same(plain(array[..., None]), expected, 1e-4, 1e-5)
    off = array.copy()
    off.flat[data.draw(st.integers(0, array.size - 1))] += data.draw(st.sampled_from([5, np.nan]))
    assert not same(plain(off), expected, 1e-4, 1e-5)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(
    st.recursive(
        st.none() | st.floats() | st.integers() | st.text() | st.just(...) | st.complex_numbers(),
        lambda inner: st.lists(inner) | st.tuples(inner) | st.dictionaries(st.text(), inner),
    )
)
def test_whatever_a_student_returns_can_be_sent_and_described(value):
    sent = json.loads(json.dumps(plain(value)))
    assert same(sent, plain(value), 0, 0)
    assert "\n" not in describe(sent)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(array_shapes(max_dims=3, max_side=30), st.data())
def test_feedback_shows_a_difference_wherever_it_is(shape, data):
    right, wrong = np.zeros(shape), np.zeros(shape)
    wrong.flat[data.draw(st.integers(0, wrong.size - 1))] = 7
    expected = [{"label": "f()", "value": plain(right), "rtol": 1e-4, "atol": 1e-5}]
    task = {"name": "f", "title": "F", "expected": expected, "untouched": [], "mistakes": []}
    feedback = judge(task, [{"label": "f()", "value": plain(wrong)}]).feedback
    assert "7" in feedback.partition("but got")[2].partition("(shape")[0]
