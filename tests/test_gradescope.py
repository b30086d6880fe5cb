"""The Gradescope bundle."""

import json
import shutil
import zipfile

import pytest
from classes import hand_in
from support import BIN, nncourse, run


@pytest.mark.parametrize("install", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_gradescope(quick_course, work, tmp_path, install):
    nncourse("export", "gradescope", "--exercise", "1", "--out", tmp_path, cwd=quick_course)
    source = tmp_path / "source"
    with zipfile.ZipFile(tmp_path / "01-neuron-autograder.zip") as archive:
        assert not any("solutions" in name for name in archive.namelist())
        archive.extractall(source)
    if install:
        done = run("bash", source / "setup.sh")
        assert done.returncode == 0, done.stderr
    else:
        (source / "venv").symlink_to(BIN.parent)
    for name, score, says in [("wrong_cleared", 5, "bias is never used"), ("empty", 0, "is empty")]:
        shutil.rmtree(tmp_path / "results", ignore_errors=True)
        (tmp_path / "results").mkdir()
        hand_in({"mine.ipynb": work[name]}, tmp_path / "submission")
        done = run("bash", source / "run_autograder", cwd=tmp_path)
        assert done.returncode == 0, done.stderr
        results = json.loads((tmp_path / "results" / "results.json").read_bytes())
        assert (results["score"], says in json.dumps(results)) == (score, True)
