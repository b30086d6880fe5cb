"""A Gradescope autograder: `bundle` makes its zip, and `main` is what runs in the container."""

import json
import sys
from importlib.metadata import version
from pathlib import Path

from nncourse.classroom.inbox import HandIn, open_inbox
from nncourse.classroom.isolation import (
    PUBLIC_FOLDERS,
    class_kernels,
    make_sandbox,
    why_no_sandbox,
)
from nncourse.classroom.marking import Mark, Marker
from nncourse.classroom.verdicts import Grader, fresh_key
from nncourse.course import PACKAGE, CourseError
from nncourse.grading.exercise import Exercise
from nncourse.grading.runner import gradescope_results
from nncourse.outputs import archive

LIBRARIES = "ipykernel jupytext matplotlib nbclient nbval numpy pandas psutil scikit-learn scipy"
UNPINNED = ["platformdirs", "py-landlock", "pyseccomp"]  # may not be installed on this system
SETUP = """\
#!/usr/bin/env bash
set -euo pipefail
cd "$(dirname "$0")"
if ! python3.11 -c "import ensurepip" 2>/dev/null; then
  apt-get update
  DEBIAN_FRONTEND=noninteractive apt-get install -y python3.11 python3.11-venv libseccomp2
fi
python3.11 -m venv venv
{torch}venv/bin/python -m pip install -r requirements.txt
echo "$PWD/src" > venv/lib/python3.11/site-packages/nncourse.pth
"""
TORCH = (
    "venv/bin/python -m pip install torch=={} "
    "--extra-index-url https://download.pytorch.org/whl/cpu\n"
)
RUN = """\
#!/usr/bin/env bash
exec source/venv/bin/python -m nncourse.classroom.gradescope
"""


def bundle(exercise: Exercise) -> bytes:
    """It holds the grader, the course's data and a private key, but no solution."""
    with class_kernels() as kernels:
        key = fresh_key(kernels, exercise)
    torch = TORCH.format(version("torch").split("+")[0])
    pins = [f"{name}=={version(name)}" for name in LIBRARIES.split()] + UNPINNED
    files: dict[str, str | bytes] = {
        "setup.sh": SETUP.format(torch=torch),
        "run_autograder": RUN,
        "requirements.txt": "\n".join(pins) + "\n",
        "private/key.json": json.dumps(key),
    }
    root = exercise.path.parents[1]
    folders = {"src/nncourse": PACKAGE} | {name: root / name for name in PUBLIC_FOLDERS}
    for name, folder in folders.items():
        for file in sorted(folder.rglob("*")):
            inside = file.relative_to(folder)
            if file.is_file() and not {"bundled", "__pycache__"} & set(inside.parts):
                files[f"{name}/{inside.as_posix()}"] = file.read_bytes()
    return archive(files, executable=("setup.sh", "run_autograder"))


def main() -> None:
    source, submission, results = (
        Path(name).resolve() for name in ("source", "submission", "results")
    )
    key = json.loads((source / "private" / "key.json").read_bytes())
    if reason := why_no_sandbox():
        print(f"Grading without the sandbox: {reason}.")  # only the instructor sees this
    sandbox = None if reason else make_sandbox(source, [source / "private", results])
    try:
        with open_inbox(submission, key["exercise"], []) as found, class_kernels() as kernels:
            files = [file for hand_in in found for file in hand_in.files]
            mark = Marker(Grader(kernels, source, key, results / "state", sandbox)).mark(
                HandIn("", files=files)
            )
    except CourseError:
        mark = Mark("", problem="There is no notebook (.ipynb) in this submission.")
    if mark.grader_fault:
        sys.exit(mark.problem)  # no results.json: Gradescope reports an error, and gives no zero
    outcome = gradescope_results(mark.verdicts or []) | {"output": mark.problem}
    (results / "results.json").write_text(json.dumps(outcome), encoding="utf-8")


if __name__ == "__main__":
    main()
