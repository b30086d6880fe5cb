"""The plain text files of hand marks: what they come to, and what editing them cannot lose."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nncourse.classroom import rubric
from nncourse.classroom.hand_marks import Entry, HandMarks, WorkId, student_key, student_keys
from nncourse.classroom.rubric import Item
from nncourse.course import CourseError

WORK = WorkId("whole", {"why": "answer"})
ITEMS = [Item("Names the cause", 3), Item("Is clear", 2), Item("Too long", -1)]


def typed(out, text, name="ann.toml", encoding="utf-8"):
    rubric.follow_exercise(out / "marks", {"why": ITEMS})
    (out / "marks" / "students").mkdir(exist_ok=True)
    (out / "marks" / "students" / name).write_bytes(text.encode(encoding))


def decided(out, work=WORK):
    return HandMarks(out).task("ann", "why", 4, work)


@pytest.mark.parametrize(
    ("text", "points"),
    [
        ('items = ["is-clear"]', 2),
        ('items = ["is-clear", "is-clear"]', 2),
        ('items = ["is-clear", "names-the-cause", "too-long"]', 3),
        ('items = ["too-long"]', None),
        ('comment = "Hm"', None),
        ('points = 0.5\nitems = ["is-clear", "too-long"]', 0),
        ('points = 1\noverride = 5\nreason = "Extra"', 5),
        ("points = 5", None),
        ('items = ["is-clear", "no-such-item"]', None),
    ],
)
def test_what_a_mark_comes_to(tmp_path, text, points):
    typed(tmp_path, f"[tasks.why]\n{text}")
    assert decided(tmp_path).points == points


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_from_notepad_is_read(tmp_path, encoding):
    typed(tmp_path, "[tasks.why]\r\npoints = 1\r\n", "Ann.toml.txt", encoding)
    assert decided(tmp_path).points == 1


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[tasks.why]\n\npoints = 2,5", ":3: "),
        ("[tasks.a]\npoints = 1\n[tasks.why]\npoints = true", ":4: points should be a number"),
        ("[tasks.why]\npionts = 1", ":2: there is no setting 'pionts'"),
        ("[total]\ncomment = ''\noverride = 1", ":3: an override needs its reason"),
        ("format = 2", ":1: this file needs a newer version"),
    ],
)
def test_a_fault_names_its_line(tmp_path, text, message):
    typed(tmp_path, text)
    with pytest.raises(CourseError, match=f"ann.toml{message}"):
        decided(tmp_path)


def test_a_mark_is_for_one_piece_of_work(tmp_path):
    typed(tmp_path, "[tasks.why]\npoints = 1")
    HandMarks(tmp_path).stamp_typed_entries({"ann": WORK})
    assert decided(tmp_path, WorkId("new", {"why": "answer"})).points == 1
    changed = decided(tmp_path, WorkId("new", {"why": "other"}))
    assert changed.points is None and "earlier hand-in" in changed.doubt


def test_items_follow_the_exercise_and_keep_a_markers_changes(tmp_path):
    typed(tmp_path, '[tasks.why]\nitems = ["names-the-cause", "is-clear"]')
    folder = tmp_path / "marks"
    rubric.save_item(folder, "why", "is-clear", Item("Is clear", 0.5))
    rubric.follow_exercise(folder, {"why": [ITEMS[1], Item("Names the true cause", 1)]})
    assert decided(tmp_path).points == 1.5
    rubric.follow_exercise(folder, {"why": [ITEMS[1], Item("Gives a remedy", 1)]})
    assert "not in the rubric" in decided(tmp_path).doubt


def test_a_file_for_nobody_is_named(tmp_path):
    typed(tmp_path, "[tasks.why]\npoints = 1", "ann (conflicted copy).toml")
    [warning] = HandMarks(tmp_path).unused(["ann"], ["why"])
    assert "conflicted copy" in warning


LAYOUTS = [
    "# Mine\n[tasks.other]\npoints = 1\n[total]\ncomment = 'x'\n[tasks.why]\npoints = 2",
    "# Mine\ntasks.other.points = 1\ntasks.why.points = 2\n",
    "# Mine\ntasks.other.points = 1\n",
    "tasks = { other = { points = 1 } }  # Mine",
    "[tasks]  # Mine\nother = { points = 1 }\nwhy = { points = 2 }",
]


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.sampled_from(LAYOUTS), st.text(min_size=1).map(str.strip), st.text(max_size=80))
def test_saving_keeps_any_text_and_all_that_was_typed(tmp_path_factory, layout, comment, name):
    out = tmp_path_factory.mktemp("out")
    [student] = student_keys([(name, "", "")])
    assert student_key(student) == student
    file = HandMarks(out).file(student)
    typed(out, layout, file.name)
    entry = Entry(("is-clear",), 0.0, comment, work="whole")
    HandMarks(out).save(student, "why", entry, name)
    entries = HandMarks(out).entries(student)
    assert (entries["why"], entries["other"]) == (entry, Entry(points=1))
    assert "# Mine" in file.read_text(encoding="utf-8")
