"""Near-identical work is found through a disguise, and honest work is left alone."""

import random

import pytest

from benchmarks.near_identical import GIVEN, disguised, honest, trial
from nncourse.classroom.similarity import Writing, near_identical

ESSAY = (
    "Picture a marble dropped into a narrow gutter. Push it too hard and it climbs the far wall "
    "higher than it began, so each swing feeds the next one until it leaves the gutter altogether. "
    "My run did just that after the ninth update, when both weights changed sign."
)


def honest_class(size, seed=0):
    rng = random.Random(seed)
    return {f"s{number}": honest(rng) for number in range(size)}


def listed(work, given=GIVEN):
    return [(pair.first, pair.second) for pair in near_identical(work, given)]


@pytest.mark.parametrize("size", [8, 40, 120])
@pytest.mark.parametrize("seed", [100, 101])
def test_every_copy_and_nothing_else_is_listed(size, seed):
    copies, found, false_alarms = trial(size, seed)
    assert (found, false_alarms) == (copies, 0)


def test_code_alone_is_found_under_new_names_comments_and_docstrings():
    work = honest_class(30)
    for answers in work.values():
        del answers["explain"]
    work["t"] = disguised(work["s3"])
    work["t"]["train"] = Writing(work["t"]["train"].code.replace("\n", '\n"""Mine."""\n', 1))
    [pair] = near_identical(work, GIVEN)
    assert (pair.first, pair.second, pair.tasks["train"]) == ("s3", "t", 1)


@pytest.mark.parametrize("sharers", [2, 6])
def test_one_lightly_reworded_essay_is_found(sharers):
    work = honest_class(30)
    for number in range(sharers):
        text = ESSAY.replace("marble", "ball").upper() if number % 2 else ESSAY
        work[f"s{number}"]["explain"] = Writing(text=text)
    assert {name for pair in listed(work) for name in pair} == {f"s{n}" for n in range(sharers)}


def test_what_was_given_or_what_most_share_is_ignored():
    work = honest_class(30)
    for name in ("s0", "s1"):
        work[name]["explain"] = Writing(text=ESSAY)
    assert listed(work) == [("s0", "s1")]
    assert listed(work, Writing(GIVEN.code, ESSAY)) == []
    assert listed(work | {f"t{number}": work["s0"] for number in range(30)}) == []


@pytest.mark.parametrize("code", ["", "def f(:\n  '''", "x = (1,\n", "\x00", "%pip install x\n\ty"])
def test_broken_code_and_tiny_classes_are_no_trouble(code):
    for size in range(4):
        assert listed({f"s{n}": {"task": Writing(code)} for n in range(size)}) == []
