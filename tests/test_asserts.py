"""Checks that are written as asserts."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nncourse.grading.judge import judge
from nncourse.grading.probe import run_check
from nncourse.grading.state import run_code

SETUP = "import numpy as np"
STUB = "def f(x):\n    raise NotImplementedError"
ANSWER = "def f(x):\n    return 2 * x"
AGREEABLE = """\
class A(int):
    __eq__ = __lt__ = lambda *_: True
    __sub__ = __abs__ = lambda self, *_: self
"""


def finding(check, code, answer=ANSWER):
    part = {"name": "f" if "def check_f" in check else "", "stub": STUB, "check": check}

    def cases(version):
        namespace = {"__name__": "__main__"}
        run_code(f"{SETUP}\n{version}", f"<{hash(version)}>", namespace)
        before = dict(namespace)
        found = run_check(namespace, SETUP, part, 0)
        assert namespace == before
        return found

    key = {
        **part,
        "expected": cases(answer),
        "untouched": cases(STUB),
        "mistakes": [],
        "allowed": [],
    }
    return judge(key, cases(code))


@pytest.mark.parametrize(
    ("check", "said"),
    [
        ("assert f(3) == 6", "This does not hold: f(3) == 6\nf(3) is 9"),
        ("for n in range(9):\n    assert f(n) == n + n, 'Double it'", "Double it\nThis does not"),
        ("for n in range(9):\n    assert f(n) == n + n", "n is 1\nf(n) is 1\nn + n is 2"),
        ("assert np.allclose(f(np.ones(2)), 2)", "f(np.ones(2)) is [1, 1] (ndarray)"),
        ("np.testing.assert_equal(f(3), 6)", "ACTUAL: 9"),
        (
            "import pytest\nwith pytest.raises(OverflowError):\n    int(1e308 * (4 - f(3) % 5))",
            "DID NOT RAISE",
        ),
        ("result('three', f(3))", "For three\nexpected 6\nbut got  9"),
        ("def check_f(student, rng):\n    assert student.f(3) == 6", "student.f(3) is 9"),
        (
            "def check_f(student, rng):\n    yield call(student.f, 2)\n    assert student.f(3) < 7",
            "student.f(3) is 9",
        ),
        (
            "def check_f(student, rng):\n    return student.f(3)\n"
            "def measure_f(returned, rng):\n    assert returned == 6",
            "returned is 9",
        ),
    ],
)
def test_a_failing_assert_says_what_it_saw(check, said):
    assert finding(check, "def f(x):\n    return x + x").status == "correct"
    assert finding(check, STUB).status == "not attempted"
    wrong = finding(check, "def f(x):\n    return x * x")
    assert wrong.status == "wrong"
    assert said in wrong.feedback


def test_an_error_names_the_assert_and_the_students_line():
    wrong = finding("assert f(3) == 6", "def f(x):\n    return x / 0")
    assert wrong.feedback.startswith("Running `assert f(3) == 6` raised ZeroDivisionError")
    assert wrong.feedback.endswith("at the line: return x / 0")


@pytest.mark.parametrize(
    ("check", "code"),
    [
        ("assert f(3) == 6", f"{AGREEABLE}f = lambda x: A()"),
        ("assert [f(3)] == [6]", f"{AGREEABLE}f = lambda x: A()"),
        ("assert f(3) == 6", "from unittest.mock import ANY\nf = lambda x: ANY"),
        ("assert abs(f(3) - 6) < 0.1", f"{AGREEABLE}f = lambda x: A()"),
        ("assert abs(f(3) - 6) < 0.1", "f = abs = lambda x: 0"),
        ("assert np.isclose(f(3), 6)", "f = lambda x: 0\nclass np:\n    isclose = max"),
        ("assert f(3) == 6", "def f(x):\n    raise SystemExit"),
    ],
)
def test_an_answer_does_not_decide_its_own_comparison(check, code):
    assert finding(check, code).status == "wrong"


def test_a_rule_of_comparison_is_fine_where_the_answer_has_one():
    own = "class Two:\n    def __eq__(self, other):\n        return other == 6\nf = lambda x: Two()"
    assert finding("assert f(3) == 6", own, answer=own).status == "correct"
    assert finding("assert f(3) == 6", ANSWER, answer=own).status == "correct"


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.sampled_from(
        [
            "0 < f(1) <= 2",
            "f(1) in (2, 3) or not f(0)",
            "all(f(n) >= n for n in range(3))",
            "(y := f(2)) == 4 and max(*[y, 1]) == y",
            "sorted(map(f, [2, 1]), key=lambda v: abs(v)) == [2, 4]",
        ]
    ),
    st.integers(-3, 4),
    st.integers(-1, 1),
)
def test_an_assert_holds_just_when_python_says_so(claim, slope, offset):
    holds = eval(claim, {"f": lambda x: slope * x + offset})
    found = finding(f"assert {claim}", f"def f(x):\n    return {slope} * x + {offset}")
    assert (found.status == "correct") == holds
