"""One fingerprint decides what is fresh: for runs, for keys and for a class's verdicts."""

import json
import os
import re
import shutil
import stat
import sys
import tempfile
from pathlib import Path

import pytest
from classes import hand_in, read, scores
from hypothesis import given, settings
from hypothesis import strategies as st
from support import ROOT, edit, nncourse, small_course
from two_pages import FIRST, A, build, page

from nncourse.classroom import verdicts
from nncourse.course import PACKAGE, CourseError
from nncourse.grading.exercise import read_exercise
from nncourse.grading.key import make_key
from nncourse.grading.release import outdated_by
from nncourse.grading.submission import Submission
from nncourse.grading.verdict import Verdict
from nncourse.kernels import runs
from nncourse.kernels.fingerprint import Fingerprint, Input
from nncourse.kernels.pool import Kernels
from nncourse.kernels.runs import Cache, Cell, UserCache, printed

EXERCISE = """\
# Exercise 21: Scaling

```{code-cell} ipython3
:tags: [setup]

from nncourse.course import find
from nncourse.lessons import reuse

double = reuse("01-a", "double")
FACTOR = double(int(find("data/number.txt").read_text()))
```

## Task 1: Scale

```{code-cell} ipython3
:tags: [stub]

def scale(x):
    raise NotImplementedError
```

:::{admonition} Hint 1
One.
:::

:::{admonition} Hint 2
Two.
:::

```{code-cell} ipython3
:tags: [answer]

def scale(x):
    return FACTOR * x
```

```{code-cell} ipython3
:tags: [check]

def check_scale(student, rng):
    yield call(student.scale, rng.uniform(2, 3))
```
"""


@pytest.fixture(scope="module")
def kernels():
    with Kernels() as shared:
        yield shared


@pytest.fixture
def tiny(tmp_path):
    """A course whose one exercise reads a data file and reuses a lesson's code."""
    root = small_course(tmp_path / "tiny", lessons__01_a=FIRST, solutions__21_scale=EXERCISE)
    (root / "data" / "number.txt").write_text("7")
    return root


def install(folder, name, version, requires=""):
    """Put a library in a folder, in place of any other version."""
    for old in folder.glob(f"{name}_library-*"):
        shutil.rmtree(old)
    record = folder / f"{name}_library-{version}.dist-info"
    record.mkdir(parents=True)
    needs = f"Requires-Dist: {requires}-library\n" if requires else ""
    (record / "METADATA").write_text(f"Name: {name}-library\nVersion: {version}\n{needs}")
    (record / "top_level.txt").write_text(name)
    (folder / f"{name}.py").write_text(f"VERSION = {version!r}\n")


def reruns(kernels, root, code):
    """Whether the code had to be run, as a lesson's only cell."""
    cache = Cache(root / "_build" / "cache")
    run, cached = cache.run(kernels, "page", [Cell(code)], root / "lessons")
    assert not run.failed, run.outputs
    return not cached


# Runs


@pytest.mark.parametrize(
    ("code", "added"),
    [
        ("os.listdir('../data')", "data/new.txt"),
        ("list(os.scandir())", "lessons/new.txt"),
        ("glob.glob('../data/*.txt')", "data/new.txt"),
        ("list(Path('../data').iterdir())", "data/new.txt"),
        ("list(Path('../data').rglob('*.txt'))", "data/deep/new.txt"),
        ("Path('../data/new.txt').exists()", "data/new.txt"),
        ("os.path.isfile(b'new.txt')", "lessons/new.txt"),
        ("with suppress(OSError): open('../data/new.txt')", "data/new.txt"),
        ("import numpy\nwith suppress(OSError): numpy.loadtxt('new.txt')", "lessons/new.txt"),
        ("with suppress(ImportError): import new", "lessons/new.py"),
    ],
)
def test_a_run_depends_on_what_it_listed_or_did_not_find(kernels, tiny, code, added):
    code = f"import glob, os\nfrom contextlib import suppress\nfrom pathlib import Path\n{code}"
    (tiny / "data" / "deep").mkdir()
    assert reruns(kernels, tiny, code)
    (tiny / "figures" / "unrelated.txt").write_text("1")
    assert not reruns(kernels, tiny, code)
    (tiny / added).write_text("1")
    assert reruns(kernels, tiny, code)


def test_importing_a_helper_does_not_depend_on_its_neighbours(kernels, tiny):
    (tiny / "lessons" / "helper.py").write_text("import csv")
    code = "import helper, importlib.metadata as m\nm.entry_points()"
    assert reruns(kernels, tiny, code)
    (tiny / "lessons" / "02-b.md").write_text("# B")
    assert not reruns(kernels, tiny, code)


def test_a_lesson_read_as_text_counts_word_for_word(kernels, tiny):
    assert reruns(kernels, tiny, "open('01-a.md').read()")
    edit(tiny / A, "Early it", "At first it")
    assert reruns(kernels, tiny, "open('01-a.md').read()")


def test_a_file_that_a_run_makes_is_no_input_but_one_that_changes_under_it_is(kernels, tiny):
    makes = "open('saved', 'w').write('1')\nopen('saved').read()"
    assert [reruns(kernels, tiny, makes) for _ in range(2)] == [True, False]
    changes = "n = open('saved').read()\nopen('saved', 'w').write(n + '1')"
    assert [reruns(kernels, tiny, changes) for _ in range(2)] == [True, True]


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork")
def test_what_a_forked_worker_reads_counts(kernels, tiny):
    code = (
        "import multiprocessing, pathlib\n"
        "with multiprocessing.get_context('fork').Pool(1) as pool:\n"
        "    pool.apply(pathlib.Path('../data/number.txt').read_text)"
    )
    assert [reruns(kernels, tiny, code) for _ in range(2)] == [True, False]
    edit(tiny / "data" / "number.txt", "7", "8")
    assert reruns(kernels, tiny, code)


def test_only_the_versions_of_libraries_in_use_count(tiny, tmp_path, monkeypatch):
    def reruns_with(folder):
        monkeypatch.setenv("PYTHONPATH", os.pathsep.join([str(folder), str(PACKAGE.parent)]))
        monkeypatch.syspath_prepend(folder)
        with Kernels() as kernels:
            code = "import used\ntry:\n    import wanted\nexcept ImportError:\n    pass"
            return reruns(kernels, tiny, code)

    first, second = tmp_path / "first", tmp_path / "second"
    for folder in (first, second):
        install(folder, "used", "1.0", requires="needed")
        install(folder, "needed", "1.0")
    assert reruns_with(first)
    install(second, "unrelated", "1.0")
    assert not reruns_with(second)
    for name in ("needed", "used", "wanted"):
        install(second, name, "2.0")
        assert reruns_with(second), name


def test_a_damaged_or_older_entry_is_a_miss(kernels, tiny):
    assert reruns(kernels, tiny, "1")
    entry = tiny / "_build" / "cache" / "page.json"
    saved = json.loads(entry.read_bytes())
    older = {"key": "0", "run": {"outputs": [[]], "own": {}, "libraries": {}}}
    parts = [{"outputs": [[1]]}, {"outputs": []}, {"fingerprint": {"format": 1, "file": 3}}]
    damaged = [
        [],
        older,
        saved | {"format": 2},
        *(saved | {"run": saved["run"] | p} for p in parts),
    ]
    for text in ["", *map(json.dumps, damaged)]:
        entry.write_text(text)
        assert reruns(kernels, tiny, "1"), text


def test_a_copied_course_builds_without_running_anything(course, tmp_path):
    build(course)
    copy = shutil.copytree(course, tmp_path / "elsewhere", copy_function=shutil.copy)
    assert build(copy) == set()
    edit(copy / "data" / "number.txt", "7", "8")
    assert build(copy) == {A}
    assert "Early it is 48" in page(copy)


FILES = ["read/a", "read/b", "listed/a", "listed/b", "sought/a", "other/a"]
ACTIONS = ["write 1", "write 2", "touch", "delete", "move the course"]


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.tuples(st.sampled_from(ACTIONS), st.sampled_from(FILES)), max_size=8))
def test_a_fingerprint_holds_exactly_while_a_run_would_see_the_same(traced, steps):
    template, fingerprint = traced

    def seen(root):
        texts = [(file.name, file.read_text()) for file in sorted(root.glob("read/*"))]
        return texts, sorted(os.listdir(root / "listed")), (root / "sought/a").exists()  # noqa: PTH208

    with tempfile.TemporaryDirectory() as folder:
        root = shutil.copytree(template, Path(folder, "course"))
        for action, name in steps:
            if action == "move the course":
                root = root.rename(f"{root} moved")
            elif action == "delete":
                (root / name).unlink(missing_ok=True)
            elif action.startswith("write"):
                (root / name).write_text(action[-1])
            elif (root / name).exists():
                os.utime(root / name, (0, 0))
            assert (not fingerprint.changes(root)) == (seen(root) == seen(template))


@pytest.fixture(scope="module")
def traced(kernels, tmp_path_factory):
    """A course, and the fingerprint of a run that reads, lists and looks for its files."""
    root = small_course(tmp_path_factory.mktemp("traced"))
    for name in FILES:
        (root / name).parent.mkdir(exist_ok=True)
    for name in ("read/a", "listed/a"):
        (root / name).write_text("1")
    code = """\
import os
for name in ("read/a", "read/b"):
    if os.path.exists(name):
        open(name).read()
os.listdir("listed"), os.path.exists("sought/a")"""
    run, _ = Cache(tmp_path_factory.mktemp("runs")).run(kernels, "run", [Cell(code)], root)
    saved = json.dumps(run.fingerprint.to_json())
    assert root.name not in saved
    return root, Fingerprint.from_json(json.loads(saved))


# Keys


def test_courses_share_a_private_cache_of_bounded_size(kernels, tiny, tmp_path, monkeypatch):
    monkeypatch.setenv("NNCOURSE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(runs, "SHARED_RUNS", 3)

    def number(root, seed=0):
        cells = [Cell(f"print(open('data/number.txt').read(), end='')  # {seed}")]
        run, cached = UserCache("keys").run(kernels, "key", cells, root)
        return printed(run.outputs[0]), cached

    copy, other = (shutil.copytree(tiny, tmp_path / name) for name in ("copy", "other"))
    edit(other / "data" / "number.txt", "7", "8")
    assert [number(root) for root in (tiny, copy, other)] == [
        ("7", False),
        ("7", True),
        ("8", False),
    ]
    for seed in (1, 2, 3):
        assert [number(tiny), number(other)] == [("7", True), ("8", True)]
        number(tiny, seed)
    entries = list((tmp_path / "cache" / "keys").iterdir())
    assert len(entries) == 3
    if os.name == "posix":
        assert {stat.S_IMODE(entry.stat().st_mode) for entry in entries} == {0o600}


def test_a_committed_key_follows_what_its_run_read(tiny):
    notebook = tiny / "exercises" / "21-scale.ipynb"
    exercise = read_exercise(tiny / "solutions" / "21-scale.md")

    def update():
        done = nncourse("exercises", cwd=tiny)
        assert done.returncode == 0, done.stdout + done.stderr
        assert outdated_by(exercise, notebook) == []
        return notebook.read_bytes()

    made = update()
    edit(tiny / A, "Early it", "At first it")
    assert update() == made
    for file, old, new, kind in [
        ("data/number.txt", "7", "8", "file"),
        (A, "2 * x", "3 * x", "reused lesson"),
    ]:
        edit(tiny / file, old, new)
        assert outdated_by(exercise, notebook) == [Input(kind, file)]
        assert update() != made
        made = notebook.read_bytes()
    assert b"grading/" not in made  # an edit to the grader outdates only the keys that it changes

    edit(notebook, '"python": "', '"python": "another ')
    assert outdated_by(exercise, notebook) == []
    assert update() == made

    edit(notebook, "raise NotImplementedError", "return 24 * x")
    edit(tiny / "data" / "number.txt", "8", "9")
    assert "has been edited" in nncourse("exercises", cwd=tiny).stdout
    assert b"24 * x" in notebook.read_bytes()


def test_a_committed_notebook_is_the_same_whatever_was_made_with_it(tiny, tmp_path):
    heavy = EXERCISE.replace("from nncourse.course", "import pandas\nfrom nncourse.course")
    made = []
    for name in ("alone", "together"):
        shutil.rmtree(tiny / "exercises", ignore_errors=True)
        nncourse("exercises", cwd=tiny, env={"NNCOURSE_CACHE": str(tmp_path / name)})
        made.append((tiny / "exercises" / "21-scale.ipynb").read_bytes())
        for number in (19, 20):
            (tiny / "solutions" / f"{number}-heavy.md").write_text(heavy, encoding="utf-8")
    assert made[0] == made[1]


# Verdicts


def test_a_library_that_a_submission_wanted_regrades_it(tiny, tmp_path):
    code = "def scale(x):\n    import wanted\n    return 14 * x"
    cells = [{"cell_type": "code", "source": code}]
    notebook = json.dumps({"cells": cells, "metadata": {"nncourse": {"exercise": "21-scale"}}})
    hand_in({"ann.ipynb": notebook.encode()}, tmp_path / "class")
    libraries = tmp_path / "site-packages"
    env = {"PYTHONPATH": os.pathsep.join([str(libraries), str(ROOT / "src")])}

    def grade():
        options = ["--exercise", "21", "--out", tmp_path / "out"]
        done = nncourse("grade", tmp_path / "class", *options, cwd=tiny, env=env)
        rows = {row["student"]: row for row in read(tmp_path / "out" / "grades.csv")}
        return scores(rows)["ann"], int(re.search(r"\((\d+) notebook", done.stdout)[1])

    assert grade()[0] != "1"
    install(libraries, "wanted", "1.0")
    assert [grade(), grade()] == [("1", 1), ("1", 0)]
    (tiny / "data" / "new.txt").write_text("1")
    assert grade() == ("1", 1)
    assert len(list(tmp_path.glob("out/.nncourse/verdicts/*/*"))) == 1


@pytest.fixture
def new_grader(kernels, tiny, tmp_path, monkeypatch):
    """Makes graders that run nothing: a submission's one cell is its status."""

    def pretend(runner, submission, *place):
        return [Verdict("scale", "Scale", submission.cells[0])]

    monkeypatch.setattr(verdicts.Runner, "grade", pretend)
    key = make_key(kernels, read_exercise(tiny / "solutions" / "21-scale.md"))
    return lambda **changes: verdicts.Grader(kernels, tiny, key | changes, tmp_path / "state", None)


def graded(grader, status="correct", **beside):
    """How many submissions the grader has had to run, after this one."""
    [verdict] = grader.verdicts(Submission(Path("a.ipynb"), [status], "", "", beside))
    assert verdict.status == status
    return grader.ran


def test_which_verdicts_are_kept(new_grader, tmp_path):
    assert [graded(new_grader()) for _ in range(2)] == [1, 0]
    assert [graded(new_grader(), helper=text) for text in (b"1", b"1", b"2")] == [1, 0, 1]
    assert [graded(new_grader(), "unsure") for _ in range(2)] == [1, 1]
    assert graded(new_grader(seed=1)) == 1
    for damage in ("", "[]", '{"format": 1, "verdicts": []}', '{"format": 1, "verdicts": [3]}'):
        for file in tmp_path.glob("state/verdicts/*/*.json"):
            file.write_text(damage)
        assert graded(new_grader()) == 1
    last = new_grader()
    assert graded(last) == 0
    last.forget_others()
    assert len(list(tmp_path.glob("state/verdicts/*/*"))) == 1


def test_identical_submissions_are_run_once(kernels, new_grader):
    grader = new_grader()
    assert set(kernels.map(lambda _: graded(grader), range(20))) == {1}


def test_a_class_keeps_its_seed_while_the_checks_allow(kernels, tiny, tmp_path):
    source, file = tiny / "solutions" / "21-scale.md", tmp_path / "state" / "class.json"

    def seed():
        return verdicts.private_key(kernels, read_exercise(source), file.parent)["seed"]

    file.parent.mkdir()
    for text, message in [
        ("", "damaged"),
        ('{"format": 1, "exercise": "21-scale"}', "damaged"),
        ('{"format": 2}', "newer version"),
        ('{"format": 1, "exercise": "01-neuron", "seed": 5}', "another --out"),
    ]:
        file.write_text(text)
        with pytest.raises(CourseError, match=message):
            seed()
    file.write_text('{"format": 1, "exercise": "21-scale", "seed": 5}')
    assert seed() == 5

    # From here on, seed 5 gives no case.
    drawn = (
        make_key(kernels, read_exercise(source), 5)["tasks"][0]["parts"][0]["expected"][-1]["value"]
        / 14
    )
    check = (
        f"if abs((x := rng.uniform(2, 3)) - {drawn}) > 1e-9:\n        yield call(student.scale, x)"
    )
    edit(source, "yield call(student.scale, rng.uniform(2, 3))", check)
    replaced = seed()
    assert replaced != 5

    edit(source, "return FACTOR * x", "return unknown")
    with pytest.raises(CourseError, match="21-scale.md"):
        seed()
    assert json.loads(file.read_bytes())["seed"] == replaced
