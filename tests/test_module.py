"""module.yml, as instructors type it."""

import re
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import ROOT

from nncourse.course import CourseError
from nncourse.module import LatePolicy, read_module

LONDON = ZoneInfo("Europe/London")


@pytest.fixture
def module(tmp_path):
    (tmp_path / "solutions").mkdir()
    for name in ("hw1.md", "hw2.ipynb", "hw3.md", "08-loop.md"):
        (tmp_path / "solutions" / name).touch()

    def module(text, top="time zone: Europe/London\n", encoding="utf-8"):
        (tmp_path / "module.yml").write_text(top + text, encoding=encoding)
        return read_module(tmp_path)

    return module


@pytest.mark.parametrize(
    "typed",
    [
        "2027-06-18 17:00",
        "2027-06-18T16:00:00Z",
        "2027-06-18 18:00 UTC+2",
        "18 June 2027 5pm",
        "Friday 18th June 2027, 17.00",
        "Jun 18, 2027 at 5:00 PM",
        "18/06/2027 17:00",
        "6/18/2027 5pm",
    ],
)
def test_a_date_is_read_however_it_is_typed(module, typed):
    due = module(f"exercises:\n  hw1:\n    Due: {typed}").homework("hw1").due
    assert due == datetime(2027, 6, 18, 16, tzinfo=UTC)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_day_opens_at_its_start_and_is_due_at_its_end(module, encoding):
    text = "exercises:\n  8: {opens: 2027-06-01, due: 2027-06-08, excused: [No, 007, Zoë]}"
    homework = module(text, encoding=encoding).homework("08-loop")
    assert homework.opens == datetime(2027, 6, 1, tzinfo=LONDON)
    assert homework.due == datetime(2027, 6, 8, 23, 59, tzinfo=LONDON)
    assert [student.name for student in homework.excused] == ["No", "007", "Zoë"]


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("due: 01/02/2027", "day or its month first"),
        ("due: 18 June", "a year"),
        ("due: 2027-02-30", "not a date"),
        ("due: Monday 18 June 2027", "is a Friday"),
        ("due: 18 June 2027 midnight", "either end"),
        ("due: 18 June 2027 5pm CST", "not a date"),
        ("opens:", "has no value"),
        ("dew: 2027-06-18", "not known"),
        ("weight: -1", "expected a number"),
        ("late: {penalty: 0.1}", "10% a day"),
        ("late: {grace: soon}", "length of time"),
        ("resubmissions: bset", "Did you mean `best`"),
        ("extensions: {Ann: 2 days}", "no `due` date"),
        ("weight: 1\n    weight: 2", "also given on line 4"),
        ("opens: 2027-06-18\n    due: 2027-06-01", "due before it opens"),
        ("due: 2027-06-18\n    solutions: 2027-06-01", "before it is due"),
        ("due: 2027-06-18\n    extensions: {Ann: 2027-06-01}", "ends before"),
        ("weight: 1\n  hw9: {}", "no exercise 'hw9'"),
        ("weight: 1\n\tdue: 2027-06-18", "Indent with spaces"),
    ],
)
def test_a_fault_names_its_line(module, lines, message):
    line = 4 + lines.count("\n")
    with pytest.raises(CourseError, match=rf"module\.yml:{line}: .*{re.escape(message)}"):
        module(f"exercises:\n  hw1:\n    {lines}\n")


def test_nothing_is_guessed_of_the_file_itself(module, tmp_path):
    for top, message in [("", "needs a time zone"), ("time zone: EST\n", "not a time zone")]:
        with pytest.raises(CourseError, match=message):
            module("exercises:\n  hw1: {due: 2027-06-18}", top)
    with pytest.raises(CourseError, match="Upgrade"):
        module("version: 2")
    (tmp_path / "module.yml").rename(tmp_path / "module.yaml")
    with pytest.raises(CourseError, match="Name it module.yml"):
        read_module(tmp_path)


def test_solutions_wait_for_the_last_extension(module):
    text = "exercises:\n  hw1: {due: 2027-06-01, solutions: 2027-06-02, extensions: {Ann: 3 days}}"
    homework = module(text).homework("hw1")
    shown = datetime(2027, 6, 5, tzinfo=LONDON)
    assert homework.shows_solutions(True, shown)
    assert not homework.shows_solutions(False, shown - timedelta(seconds=1))


def test_the_guides_example_is_valid(module):
    guide = (ROOT / "docs" / "module.md").read_text(encoding="utf-8")
    found = module(re.search(r"```yaml\n(.*?)```", guide, re.DOTALL)[1], top="")
    assert sum(homework.weight for homework in found.exercises.values()) == 100


@settings(derandomize=True, max_examples=100)
@given(st.sampled_from(["", "hour", "day"]), st.lists(st.integers(-99, 20_000), min_size=2))
def test_later_work_never_loses_less(per, minutes):
    policy = LatePolicy(0.1, per, timedelta(minutes=15), 0.5, timedelta(days=7))
    shares = [policy.share(timedelta(minutes=late)) for late in sorted(minutes)]
    assert shares == sorted(shares)
    assert all(share <= 0.5 or share == 1 for share in shares)


def test_an_editors_hidden_copy_is_no_exercise(tmp_path):
    (tmp_path / "solutions").mkdir()
    for name in ("hw1.md", "._hw2.md"):
        (tmp_path / "solutions" / name).touch()
    (tmp_path / "module.yml").write_text("exercises:\n  ._hw2:\n    weight: 1\n")
    with pytest.raises(CourseError, match=r"module\.yml.*2"):
        read_module(tmp_path)
