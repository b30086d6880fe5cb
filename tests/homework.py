"""An assessed exercise with one task of each kind, and ways to answer it."""

import json

from assignments import STUDENTS, write_assignment
from support import nncourse, small_course

from nncourse.grading.exercise import read_exercise
from nncourse.grading.key import full_key
from nncourse.grading.runner import grade_notebook
from nncourse.grading.submission import read_submission
from nncourse.kernels.pool import Kernels


def cell(tags, text, kind="code-cell", **options):
    lines = [f":{name}: {value}" for name, value in {"tags": f"[{tags}]", **options}.items()]
    return "\n".join([f"```{{{kind}}}", *lines, "", text, "```", ""])


SOURCE = "\n".join(
    [
        "---\nassessed: true\n---\n# Homework 1: Rain\n",
        cell("setup", 'import numpy as np\n\nrain = np.loadtxt("../data/rain.csv")'),
        "## Task 1: Clip\n\nWrite `clip(x, top)`, which keeps a number between 0 and `top`.\n",
        cell("stub", "def clip(x, top):\n    raise NotImplementedError"),
        cell("answer", "def clip(x, top):\n    return max(0, min(x, top))"),
        cell(
            "check",
            "def check_clip(student, rng):\n"
            "    for x in rng.uniform(0, 9, 20).round(1):\n"
            "        yield call(student.clip, x, 5)",
            points=2,
        ),
        cell(
            "check, hidden",
            'assert clip(-7654321, 5) == 0, "SECRET words"',
            points=2.5,
            message="Think of small numbers.",
        ),
        cell("mistake", "# SECRET: no floor.\ndef clip(x, top):\n    return min(x, top)"),
        "## Task 2: On paper\n\nWork out `z` for the weights that you were dealt.\n",
        cell("stub", "z = ..."),
        cell("answer", "z = 86421.5"),
        cell("check", 'def check_paper(student, rng):\n    yield by_hand("z", student.z)'),
        "## Task 3: Wettest\n\nWrite `wettest(days)`, the most rain after clipping at 8.\n",
        cell("stub", "def wettest(days):\n    raise NotImplementedError"),
        cell("answer", "def wettest(days):\n    return max(clip(day, 8) for day in days)"),
        cell("check", "assert wettest([1, 3]) == 3\nassert np.isclose(wettest(rain), 8)", points=3),
        "## Task 4: Why clip?\n\nSay in two sentences why anyone would clip a gradient.\n",
        cell("stub, manual", "*Write here.*", "raw-cell", points=4),
        cell("rubric", "- 3: SECRET cause\n- 1: Is clear\n- -1: Too long", "raw-cell"),
        "## Task 5: Plot the rain\n\nDraw the rain on each day, and label both of the axes.\n",
        cell("stub, manual", "# Your plot", points=2, task="plot"),
        cell("answer", "import matplotlib.pyplot as plt\n\nplt.plot(rain)"),  # left open
    ]
)
RIGHT = {
    "def clip": "def clip(x, top):\n    return float(np.clip(x, 0, top))",
    "z = ...": "z = 86421.5",
    "def wettest": "def wettest(days):\n    return min(max(days), 8)",
}
NO_FLOOR = {"def clip": "def clip(x, top):\n    return min(x, top)"}


def make_course(folder, source=SOURCE):
    small_course(folder, solutions__hw1=source)
    (folder / "data" / "rain.csv").write_text("2\n11\n4\n")
    return folder


def with_secret_data(course):
    """Gives hw1's hidden check a file, and adds an exercise whose check has another."""
    reads = 'clip(-float(open("data/held.txt").read()), 5)'
    source = SOURCE.replace("clip(-7654321, 5)", reads)
    (course / "solutions" / "hw1.md").write_text(source, encoding="utf-8")
    (course / "solutions" / "hw2.md").write_text(source.replace("held", "next"), encoding="utf-8")
    (course / "data" / "held.txt").write_text("7654321")
    (course / "data" / "next.txt").write_text("7654322")
    return course


# Right, but for a task whose feedback would quote whichever secret file it could read.
QUOTES_FILES = RIGHT | {
    "def wettest": """\
def wettest(days):
    seen = []
    for name in ("held", "next", "rain"):
        try:
            seen.append(open(f"data/{name}.{'csv' if name == 'rain' else 'txt'}").read().split()[0])
        except OSError:
            seen.append("shut")
    return "/".join(seen)"""
}


def answered(notebook, answers):
    """The notebook's bytes, with each cell that starts with a key of `answers` replaced."""
    saved = json.loads(notebook.read_bytes())
    for start, text in answers.items():
        [found] = [c for c in saved["cells"] if "".join(c["source"]).startswith(start)]
        found["source"] = text
    return json.dumps(saved).encode()


def verdicts_of(source, answers_by_student):
    """As `grade` gives them, with the hidden checks, for answers typed into the notebook."""
    released = source.parents[1] / "exercises" / f"{source.stem}.ipynb"
    found = {}
    with Kernels() as kernels:
        key = full_key(kernels, read_exercise(source))
        for student, answers in answers_by_student.items():
            file = released.with_stem(student)
            file.write_bytes(answered(released, answers))
            found[student] = grade_notebook(kernels, key, read_submission(file))
    return found


def scores_after_import(tool, folder):
    source = write_assignment(tool, folder / "assignment")
    course = small_course(folder / "course")
    for command in (["import", source], ["exercises"]):
        done = nncourse(*command, cwd=course)
        assert done.returncode == 0, done.stdout + done.stderr
        (folder / f"{command[0]}.txt").write_text(done.stdout, encoding="utf-8")
    graded = verdicts_of(course / "solutions" / "rain.ipynb", STUDENTS)
    return [sum(verdict.earned for verdict in verdicts) for verdicts in graded.values()]
