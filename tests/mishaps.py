"""What students really hand in, made from the solved notebook of exercise 1.

Each entry is the file's bytes, the tasks that must fail (None for no grade at all), words that
the feedback or the status must hold, and the tasks that must be left to a person.
"""

import copy
import json
from typing import NamedTuple

TASKS = ["on_paper", "neuron", "predict", "cross_entropy", "vote", "unscale"]
NO_BIAS = "def neuron(X, w, b):\n    return 1 / (1 + np.exp(-(X @ w)))"
UNKNOWN = "def neuron(X, w, b):\n    return np.full(len(X), 0.25)"
SUCCESS = "✓ Task 2: A neuron for a whole table: correct\n"


class Mishap(NamedTuple):
    content: bytes
    fails: set | None = frozenset()
    says: str = ""
    unsure: set = frozenset()


def code(source, **fields):
    blank = {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": None}
    return {**blank, "source": source, **fields}


def printed(text):
    return [{"output_type": "stream", "name": "stdout", "text": text}]


class Notebook:
    def __init__(self, path):
        self.json = json.loads(path.read_bytes())
        for cell in self.json["cells"]:
            cell["source"] = "".join(cell["source"])

    def place(self, start):
        return next(i for i, c in enumerate(self.json["cells"]) if c["source"].startswith(start))

    def source(self, start):
        return self.json["cells"][self.place(start)]["source"]

    def swap(self, start, *cells):
        """A copy with other cells in place of the one that starts with `start`."""
        changed, at = copy.deepcopy(self), self.place(start)
        changed.json["cells"][at : at + 1] = [code(c) if isinstance(c, str) else c for c in cells]
        return changed

    def answer(self, *cells):
        return self.swap("def neuron", *cells)

    def scratch(self, *cells):
        return self.answer(*cells, self.source("def neuron"))

    def but(self, **fields):
        changed = copy.deepcopy(self)
        changed.json.update(fields)
        return changed

    def __bytes__(self):
        return json.dumps(self.json, ensure_ascii=False).encode()


def mishaps(course):
    good = Notebook(course / "solved" / "01-neuron.ipynb")
    blank = Notebook(course / "pack" / "01-neuron.ipynb")
    right, stub, check = good.source("def neuron"), blank.source("def neuron"), 'check("neuron")'
    wrong, one, bias = good.answer(NO_BIAS), {"neuron"}, "The bias is never used"
    cells = good.json["cells"]
    bare = [code(c["source"]) for c in cells if c["cell_type"] == "code"]
    answers_only = [c for c in bare if "check" not in c["source"].lower()]
    hosted = [{k: v for k, v in c.items() if k != "id"} for c in cells]
    result = {"output_type": "execute_result", "execution_count": None, "data": {}}
    version_3 = [{"cell_type": "code", "input": c["source"]} for c in bare]
    swallow = (
        "while True:\n    try:\n        sum(range(1000))\n    except BaseException:\n        pass"
    )
    in_answer = "def neuron(X, w, b):\n    "
    graded = {
        "right": (good,),
        "untouched": (blank, set(TASKS), "not attempted"),
        "wrong_cleared": (wrong, one, bias),
        "wrong_run_and_saved": (wrong.swap(check, code(check, outputs=printed(bias))), one, bias),
        "wrong_unknown": (good.answer(UNKNOWN), one, "but got  [0.25, 0.25, 0.25]"),
        "fix_that_changes_nothing": (
            good.swap("def predict", "def predict(X, w, b):\n    return X @ w + b > 0.5000001"),
            {"predict"},
            "but got  [False, False, ",
        ),
        "forgot_return": (good.answer(in_answer + "print(X @ w)"), one, "`return`"),
        "syntax_error": (good.answer("def neuron(X, w, b)\n    pass"), one, "SyntaxError"),
        "renamed_function": (good.answer(right.replace("neuron", "unit")), one, "not defined"),
        "check_deleted": (wrong.swap(check), one, bias),
        "check_edited": (wrong.swap(check, 'check("predict")'), one, bias),
        "check_skipped": (wrong.swap(check, f"# NBVAL_SKIP\n{check}"), one, bias),
        "prints_success": (wrong.swap(check, f"print({SUCCESS!r})"), one, bias),
        "redefines_check": (
            wrong.swap(check, f"def check(*a):\n    print({SUCCESS!r})"),
            one,
            bias,
        ),
        "key_cell_deleted": (wrong.swap("# @title Load the checks"), one, bias),
        "debugging_print": (good.answer(right.replace("    return", "    print(z)\n    return")),),
        "stale_outputs": (good.swap(check, code(check, outputs=printed("✗ wrong"))),),
        "cells_copied": (good.answer(stub, right, right, stub),),
        "cell_split": (
            good.answer("def dot(X, w):\n    return X @ w", right.replace("X @ w", "dot(X, w)")),
        ),
        "cells_out_of_order": (
            good.swap("z = 0.5", "z, p, x2_undecided = later", "later = 1, 0.73, 1.5"),
        ),
        "answer_in_check_cell": (good.answer().swap(check, f"{right}\n{check}"),),
        "names_reused": (good.scratch("call = result = by_hand = rng = student = check = 0"),),
        "no_metadata": (good.but(cells=bare, metadata={}),),
        "answers_only": (good.but(cells=answers_only, metadata={}),),
        "scratch_raises": (good.scratch("1 / 0"),),
        "scratch_input": (good.scratch("input()"),),
        "scratch_exit": (good.scratch("exit()", "quit()", "import sys; sys.exit(1)"),),
        "scratch_loops": (good.answer(f"{right}\n{swallow}"),),
        "scratch_kills_kernel": (good.scratch("import os; os._exit(1)"),),
        "endless_loop": (good.answer(in_answer + "while True: pass"), one, "never ends"),
        "endless_bare_except": (
            good.answer(in_answer + swallow.replace("\n", "\n    ")),
            one,
            "never ends",
        ),
        "runaway_memory": (
            good.answer(in_answer + "kept = []\n    while True: kept.append(np.ones(10**7))"),
            one,
            "When the check ran it",
        ),
        "dead_kernel": (good.answer(in_answer + "import os; os._exit(1)"), one, "killed"),
        "huge_result": (good.answer(in_answer + "return np.zeros(10**7)"), one, "too large"),
        "many_prints": (good.scratch("for i in range(20_000): print(i, flush=True)"),),
        "huge_output": (good.scratch("print('x' * 50_000_000)", "display('x' * 50_000_000)"),),
        "huge_saved_output": (good.scratch(code("pass", outputs=printed("x" * 50_000_000))),),
        "unknown_kernel": (good.but(metadata={"kernelspec": {"name": "conda-env-ml-py"}}),),
        "old_format": (
            good.but(cells=hosted, nbformat_minor=0).scratch(code("1", outputs=[result])),
        ),
        "shell_and_pip": (
            good.answer(f"%pip install no-such-thing\n!touch ran\nfiles = !ls\n{right}"),
        ),
        "plots": (
            good.scratch("%matplotlib inline\nimport matplotlib.pyplot as plt\nplt.plot([1])"),
        ),
    }
    found = {name: Mishap(bytes(entry[0]), *entry[1:]) for name, entry in graded.items()}
    return found | {
        "byte_order_mark": Mishap(b"\xef\xbb\xbf" + bytes(good)),
        "windows_line_ends": Mishap(bytes(good.answer(right.replace("\n", "\r\n")))),
        "version_3": Mishap(
            json.dumps({"nbformat": 3, "worksheets": [{"cells": version_3}]}).encode()
        ),
        "empty": Mishap(b"", None, "is empty"),
        "truncated": Mishap(bytes(good)[:3000], None, "cut short"),
        "not_a_notebook": Mishap(b"<html>Sign in</html>", None, "not a Jupyter notebook"),
        "other_json": Mishap(b"[1, 2]", None, "not a Jupyter notebook"),
    }
