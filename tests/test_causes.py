"""What the judge says of slips that no exercise lists, and the mutants that test a check."""

import ast
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import ROOT, edit, nncourse, small_course

from nncourse.grading.checks import Checks, pack
from nncourse.grading.exercise import read_exercise
from nncourse.grading.key import make_key
from nncourse.grading.mutants import mutants
from nncourse.grading.state import run_code
from nncourse.kernels.pool import Kernels

GUIDE = (ROOT / "docs" / "writing.md").read_text(encoding="utf-8")
ROW_MEANS = re.search(r"````markdown\n(.*?)\n````\n", GUIDE, re.DOTALL)[1]
SLIPS = {
    "X.mean(axis=1)": "end with `return`",
    "return X.mean": "brackets that call it",
    "return X.sum(axis=1)": "3 times too large. Is that a count?",
    "return X.mean(axis=1) / 2": "2 times too small",
    "return -X.mean(axis=1)": "the sign is not",
    "return X.mean(axis=1) + 1": "too high by 1",
    "return X.mean(axis=1)[::-1]": "reverse order",
    "return X.mean(axis=1).round(1)": "rounded",
    "return X.mean(axis=1, keepdims=True)": "an axis of length 1",
    "return X.mean(axis=1)[1:]": "out by one",
    "return X.mean()": "with no axis",
    "return X.mean(axis=2)": "an axis that the array does not have",
    "return X @ np.ones(len(X))": "do not fit a matrix product",
    "return np.log(X - 9).mean(axis=1)": "holds nan",
    "return x.mean(axis=1)": "`x` is not defined",
    "return np.ones(2)": "never uses its `X`",
    "return (X ^ 2).mean(axis=1)": "`^` is not a power",
    "X.round(); return X[:, 0]": "thrown away",
    "X.sort; return X[:, 0]": "`X.sort` is named but never called",
    "for row in X: return [row.mean()]": "`return` is inside the loop",
    "X /= X.shape[1]; return X.sum(axis=1)": "changes the `X` that it is given",
    "X.sort(axis=1); return X.mean(axis=1)": "changes the `X` that it is given",
}


@pytest.fixture(scope="module")
def feedback(tmp_path_factory):
    """What a notebook's own `check` prints for this body of `row_means`."""
    course = small_course(tmp_path_factory.mktemp("rows"), solutions__21_mine=ROW_MEANS)
    with Kernels() as kernels:
        packed = pack(make_key(kernels, read_exercise(course / "solutions" / "21-mine.md")))

    def feedback(body):
        said = []
        namespace = {"Checks": Checks, "packed": packed}
        cell = f"import numpy as np\ncheck = Checks('', packed)\ndef row_means(X):\n    {body}\n"
        run_code(cell, f"<{body}>", namespace)
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr("builtins.print", said.append)
            namespace["check"]("row_means")
        return str(said[0])

    return feedback


@pytest.mark.parametrize(("body", "cause"), SLIPS.items())
def test_a_common_slip_is_named(feedback, body, cause):
    assert cause in feedback(body)


def test_a_harmless_slip_costs_nothing(feedback):
    assert feedback("X.round(); X = X.copy(); X /= X.shape[1]; return X.sum(1)").startswith("✓")


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.integers(0, 10**6))
def test_no_cause_is_made_up_for_values_that_have_none(feedback, seed):
    said = feedback(f"return np.random.default_rng({seed}).normal(size=len(X))")
    assert said.split("\n")[1].startswith("  For row_means(")


def test_a_surviving_mutant_fails_until_it_is_killed_or_recorded(tmp_path):
    blunt = ROW_MEANS.replace("return X.mean(axis=1)", "return X.clip(max=90).mean(axis=1)")
    small_course(tmp_path, solutions__21_mine=blunt)
    assert nncourse("exercises", cwd=tmp_path).returncode == 0  # it is asked only of a strict one
    blunt = f"---\nstrict: true\n---\n{blunt}"
    small_course(tmp_path, solutions__21_mine=blunt)
    source = tmp_path / "solutions" / "21-mine.md"
    line = blunt[: blunt.index("X.clip")].count("\n") + 1
    done = nncourse("exercises", "--mutants", cwd=tmp_path)
    assert done.returncode == 1
    assert f".md:{line}: task row_means: the check accepts: max=90  ->  max=91" in done.stderr
    assert "axis=1  ->  axis=0\n      That is the mean of each column." in done.stdout

    record = "\n\n```{raw-cell}\n:tags: [equivalent]\n\n# Either.\nmax=90  ->  max=91\n```\n"
    source.write_text(blunt + record, encoding="utf-8")
    assert nncourse("exercises", cwd=tmp_path).returncode == 0

    edit(source, "rng.normal(size=shape)", "rng.normal(0, 500, size=shape)")
    assert "not a surviving mutant: max=90" in nncourse("exercises", cwd=tmp_path).stderr


def test_each_kind_of_mutant_is_made():
    answer = "for i in range(n):\n    n += 2\ny = X[:n].sum(axis=1) - n"
    made = mutants(answer)
    assert {
        "n += 2  ->  n -= 2",
        "n += 2  ->  n += 3",
        "axis=1  ->  axis=0",
        "range(n)  ->  range(n - 1)",
        ":n  ->  :n + 1",
        "X[:n].sum(axis=1) - n  ->  X[:n].sum(axis=1)",
    } <= {mutant.name for mutant in made}
    assert len({ast.dump(ast.parse(mutant.code)) for mutant in made}) == len(made)
