"""An nbgrader and an otter assignment, and students' answers with the points that those tools give.

`benchmarks/imported.py` has the tools themselves grade these answers.
"""

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output, new_raw_cell

from nncourse.notebooks.files import KERNELSPEC

FILES = {"rain.csv": "2\n11\n4\n", "gauges.py": "def inches(mm):\n    return mm / 25.4\n"}
RIGHT = {
    "def clip": "def clip(x, top):\n    return min(max(x, 0), top)",
    "def wettest": "def wettest(days):\n    return clip(max(days), 8)",
    "# The total": "total = rain.sum()",
}
CHANGES = {
    "right": {},
    "no_floor": {"def clip": "def clip(x, top):\n    return min(x, top)"},
    "no_ceiling": {"def clip": "def clip(x, top):\n    return max(x, 0)"},
    "without_clip": {"def wettest": "def wettest(days):\n    return min(max(days), 8)"},
    "mean": {"# The total": "total = rain.mean()"},
    "raises": {"def wettest": "def wettest(days):\n    return days[99]"},
}
STUDENTS = {name: RIGHT | change for name, change in CHANGES.items()} | {"untouched": {}}
# In the order of STUDENTS, from the automatic tests alone.
POINTS = {"nbgrader": [7.5, 5.5, 3.5, 7, 6.5, 4.5, 0], "otter": [9, 7, 3, 9, 8, 5, 0]}
SET_UP = "import numpy as np\nfrom gauges import inches"


def _graded(kind, name, text, points=None, **flags):
    flags = {"grade": False, "solution": False, "locked": False, "task": False, **flags}
    flags |= {"grade_id": name, "schema_version": 3} | ({"points": points} if points else {})
    return kind(text, metadata={"nbgrader": flags})


def _nbgrader():
    def solution(name, head, body, indent="    "):
        lines = ["### BEGIN SOLUTION", body, "### END SOLUTION"]
        text = "\n".join([head, *(indent + line for line in lines)])
        return _graded(new_code_cell, name, text, solution=True)

    def test(name, points, text):
        return _graded(new_code_cell, name, text, points, grade=True, locked=True)

    hidden = "### BEGIN HIDDEN TESTS\nassert clip(-7654321, 5) == 0\n### END HIDDEN TESTS"
    scheme = "=== BEGIN MARK SCHEME ===\n2 points: SECRET axes\n=== END MARK SCHEME ==="
    return [
        new_markdown_cell("# Rain\n\nThe readings are in `rain.csv`."),
        new_code_cell(SET_UP),
        new_code_cell('rain = np.loadtxt("rain.csv")'),
        new_markdown_cell("## Clip\n\nKeep `x` between 0 and `top`."),
        solution(
            "clip",
            'def clip(x, top):\n    """In range.\n    \n    """',
            "return max(0, min(x, top))",
        ),
        new_code_cell("clip(3, 5)"),
        test("top", 1.5, "from numpy.testing import assert_equal\nassert_equal(clip(9, 5), 5)"),
        test("floor", 2, f"assert clip(3, 5) == 3\n{hidden}"),
        new_markdown_cell("### Wettest\n\nUse `clip` to give the most rain, up to 8."),
        solution("wettest", "def wettest(days):", "return max(clip(d, 8) for d in days)"),
        test("most", 2.5, "assert_equal(wettest(rain), 8)\nassert inches(wettest([0])) == 0"),
        test(
            "uses-clip",
            0.5,
            "kept = clip\ndel clip\ntry:\n    wettest([1])\nexcept NameError:\n    pass\n"
            'else:\n    raise AssertionError("Use clip")\nfinally:\n    clip = kept',
        ),
        new_markdown_cell("Set `total` to all of the rain."),
        solution("total", "# The total", "total = sum(rain)", indent=""),
        test("sum", 1, "assert total == 17"),
        new_markdown_cell("## Why?\n\nWhy clip at all?"),
        _graded(new_markdown_cell, "why", "SECRET spikes.", 3, grade=True, solution=True),
        _graded(new_markdown_cell, "plot", f"Plot it.\n\n{scheme}", 2, task=True, locked=True),
    ]


def _otter():
    def question(config, statement, solution, *tests):
        cells = [new_raw_cell(f"# BEGIN QUESTION\n{config}"), new_markdown_cell(statement)]
        cells += [new_raw_cell("# BEGIN SOLUTION"), solution, new_raw_cell("# END SOLUTION")]
        if tests:
            cells += [new_raw_cell("# BEGIN TESTS"), *tests, new_raw_cell("# END TESTS")]
        return [*cells, new_raw_cell("# END QUESTION")]

    def test(code, shown=None, printed=None):
        outputs = [new_output("stream", text=printed)] if printed else []
        if shown:
            outputs.append(new_output("execute_result", {"text/plain": shown}, execution_count=1))
        return new_code_cell(code, outputs=outputs, execution_count=1)

    config = (
        '""" # BEGIN TEST CONFIG\npoints: 2\nhidden: true\nfailure_message: Think small.\n'
        'success_message: Good.\n""" # END TEST CONFIG\n'
    )
    settings = "files: [rain.csv, gauges.py]\ngenerate: true\nrun_tests: false\nexport_cell: false"
    return [
        new_raw_cell(f"# ASSIGNMENT CONFIG\n{settings}"),
        new_markdown_cell("# Rain"),
        new_code_cell(SET_UP),
        new_code_cell('rain = np.loadtxt("rain.csv")\nprint("SECRET note")  # IGNORE'),
        *question(
            "name: q1\npoints: 4",
            "**Question 1.** Keep `x` between 0 and `top`.",
            new_code_cell(
                "def clip(x, top):\n    low = max(0, x) # SOLUTION\n"
                "    # BEGIN SOLUTION\n    return min(low, top)\n    # END SOLUTION"
            ),
            test("clip(9, 5)", "5"),
            test("print(clip(7, 6))", printed="6\n"),
            test(f"{config}clip(-7654321, 5) == 0", "True"),
        ),
        *question(
            "name: q2\npoints: 4\nall_or_nothing: true",
            "**Question 2.** Give the most rain, up to 8.",
            new_code_cell(
                "def wettest(days):\n    return max(clip(d, 8) for d in days) # SOLUTION"
            ),
            test("inches(wettest([0])) == 0", "True"),
            test("# HIDDEN\nassert wettest(rain) == 8"),
        ),
        *question(
            "name: q3",
            "**Question 3.** Set `total` to all of the rain.",
            new_code_cell("# The total\ntotal = sum(rain) # SOLUTION\ntotal + 1"),
            test("bool(np.isclose(total, 17))", "True"),
        ),
        *question(
            "name: q4\nmanual: true\npoints: 3",
            "**Question 4.** Why clip at all?",
            new_markdown_cell("SECRET spikes."),
        ),
    ]


def write_assignment(tool, folder):
    """Returns the instructor's notebook."""
    folder.mkdir(parents=True)
    for name, text in FILES.items():
        (folder / name).write_text(text)
    cells = {"nbgrader": _nbgrader, "otter": _otter}[tool]()
    nbformat.write(
        new_notebook(cells=cells, metadata={"kernelspec": KERNELSPEC}), folder / "rain.ipynb"
    )
    return folder / "rain.ipynb"
