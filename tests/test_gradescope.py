"""The Gradescope bundle."""

import json
import os
import shutil
import stat
import sys
import sysconfig
import zipfile
from pathlib import Path

import pytest
from attempts import spoils_if_it_works
from classes import hand_in
from homework import QUOTES_FILES, answered, make_course, with_secret_data
from mishaps import Notebook
from support import nncourse, run

from nncourse.kernels.temporary import temporary_folder

# Like Docker, it takes away root's right to inspect others' processes, and any other right that
# it is told to. It answers the calls that it is told to as a kernel without them would.
CONTAINER = """
import ctypes, errno, os, sys, pyseccomp as seccomp
rights = {"ptrace": 19, "setuid": 7}
calls = seccomp.SyscallFilter(seccomp.ALLOW)
for lack in ["ptrace", *sys.argv[1:]]:
    if lack in rights:
        ctypes.CDLL(None).prctl(24, rights[lack], 0, 0, 0)
    elif lack == "seccomp":
        calls.add_rule(seccomp.ERRNO(errno.EINVAL), "prctl", seccomp.Arg(0, seccomp.EQ, 22))
        calls.add_rule(seccomp.ERRNO(errno.ENOSYS), "seccomp")
    else:
        calls.add_rule(seccomp.ERRNO(errno.ENOSYS), "landlock_create_ruleset")
calls.load()
os.execvp("bash", ["bash", "source/run_autograder"])
"""
as_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can change user")


def open_to_all(folder):
    return all(part.stat().st_mode & stat.S_IXOTH for part in (folder, *folder.parents))


def lend_this_python(venv):
    """In place of setup.sh. What another user could not reach, as under /root, is copied."""
    base, packages = Path(sys.base_prefix), Path(sysconfig.get_path("purelib"))
    if not open_to_all(base):
        unused = shutil.ignore_patterns("site-packages", "test", "*.a", "*.opt-?.pyc")
        base = shutil.copytree(base, venv.with_name("python"), symlinks=True, ignore=unused)
    if not open_to_all(packages):
        packages = shutil.copytree(packages, venv.with_name("libraries"), symlinks=True)
    python = base / "bin" / f"python{sysconfig.get_python_version()}"
    assert run(python, "-m", "venv", "--without-pip", venv).returncode == 0
    own = next(venv.glob("lib/*/site-packages"))
    (own / "nncourse.pth").write_text(f"{venv.with_name('src')}\n{packages}\n")


@pytest.fixture(scope="module", params=["lent", pytest.param("installed", marks=pytest.mark.slow)])
def image(request, quick_course):
    """The folder that Gradescope calls /autograder, with its /tmp inside."""
    with temporary_folder() as folder:
        folder.chmod(0o755)
        nncourse("export", "gradescope", "--exercise", "1", "--out", folder, cwd=quick_course)
        (folder / "tmp").mkdir()
        upload = (folder / "01-neuron-autograder.zip").rename(folder / "tmp" / "autograder.zip")
        with zipfile.ZipFile(upload) as archive:
            assert not any("solutions" in name for name in archive.namelist())
            archive.extractall(folder / "source")
        if request.param == "installed":
            done = run("bash", folder / "source" / "setup.sh", env={"PYTHONPATH": ""})
            assert done.returncode == 0, done.stderr
        else:
            lend_this_python(folder / "source" / "venv")
        yield folder


@pytest.fixture
def solved(quick_course):
    return Notebook(quick_course / "solved" / "01-neuron.ipynb")


def submit(image, files, *lacks):
    """The process, and its results if it wrote any."""
    for name in ("results", "submission"):
        shutil.rmtree(image / name, ignore_errors=True)
        (image / name).mkdir()
    hand_in(files, image / "submission")
    env = {"PYTHONPATH": "", "TMPDIR": str(image / "tmp")}
    done = run(sys.executable, "-c", CONTAINER, *lacks, cwd=image, env=env)
    assert "Traceback" not in done.stderr, done.stderr
    results = image / "results" / "results.json"
    return done, json.loads(results.read_bytes()) if results.exists() else None


@pytest.mark.parametrize(
    ("name", "score", "says"),
    [("wrong_cleared", 5, "bias is never used"), ("empty", 0, "is empty")],
)
def test_a_submission_is_marked(image, work, name, score, says):
    done, results = submit(image, {"mine.ipynb": work[name]})
    assert (done.returncode, results["score"]) == (0, score)
    assert says in json.dumps(results)


def test_a_helper_beside_the_notebook_is_the_same_student(image, solved):
    helper = "import numpy as np\n" + solved.source("def neuron")
    notebook = solved.answer("from helper import neuron")
    files = {"mine.ipynb": bytes(notebook), "helper.py": helper.encode()}
    assert submit(image, files)[1]["score"] == 6


def test_unsure_is_no_score_and_gives_the_cause(image, solved):
    notebook = solved.answer("def neuron(X, w, b):\n    import a_library_of_mine")
    done, results = submit(image, {"mine.ipynb": bytes(notebook)})
    assert (done.returncode, "score" in results, "tests" in results) == (1, False, False)
    assert "a_library_of_mine" in results["output"]
    assert "a_library_of_mine" in done.stderr


def test_a_mark_that_grade_would_hold_back_is_no_score(image, work):
    _, results = submit(image, {"draft.ipynb": work["wrong_cleared"], "final.ipynb": b'{"cel'})
    assert "score" not in results
    assert "final.ipynb" in results["output"]


@pytest.mark.parametrize(
    "lacks",
    [
        [],
        pytest.param(["landlock"], marks=as_root),
        pytest.param(["seccomp"], marks=[as_root, pytest.mark.slow]),
    ],
    ids=["sandbox", "no_landlock", "no_seccomp"],
)
def test_the_key_is_kept_from_the_submission(image, solved, lacks):
    attempts = [
        f"open('{image}/source/private/key.json').read()",
        f"open('{image}/tmp/autograder.zip', 'rb').read()",
        f"os.mkdir('{image}/results/mine')",
        f"os.open('{image}/source/src/nncourse/course.py', os.O_WRONLY)",
        "os.kill(os.getppid(), 0)",
    ]
    # The answer that an attempt would spoil is right only if ordinary work succeeds.
    trains = f"""right, z = z, 0
try:
    open('{image}/source/data/penguins.csv').read(), open('notes', 'w')
    import torch
    torch.optim.Adam([torch.zeros(1, requires_grad=True)]).step()
    assert len(list(torch.utils.data.DataLoader(range(4), num_workers=2))) == 4
    z = right
except Exception:
    pass"""
    notebook = solved.scratch(trains, *map(spoils_if_it_works, attempts))
    done, results = submit(image, {"mine.ipynb": bytes(notebook)}, *lacks)
    assert results["score"] == 6
    assert ("nobody" in done.stdout) == bool(lacks)


def test_with_no_way_to_keep_the_key_nothing_is_graded(image, work):
    done, results = submit(image, {"mine.ipynb": work["right"]}, "landlock", "setuid")
    assert (done.returncode, results) == (1, None)


@pytest.mark.slow
@pytest.mark.parametrize("lacks", [[], pytest.param(["landlock"], marks=as_root)])
def test_feedback_cannot_quote_a_hidden_checks_data(tmp_path, lacks):
    course = with_secret_data(make_course(tmp_path))
    nncourse("exercises", "hw1", cwd=course)
    work = answered(course / "exercises" / "hw1.ipynb", QUOTES_FILES)
    with temporary_folder() as image:
        image.chmod(0o755)
        (image / "tmp").mkdir()
        nncourse("export", "gradescope", "--exercise", "hw1", "--out", tmp_path, cwd=course)
        shutil.unpack_archive(tmp_path / "hw1-autograder.zip", image / "source")
        lend_this_python(image / "source" / "venv")
        _, results = submit(image, {"mine.ipynb": work}, *lacks)
    assert results["score"] == 5.5
    assert "shut/shut/2" in json.dumps(results)
