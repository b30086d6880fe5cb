"""Where one student stands with one exercise. Only work that is surely missing counts as zero."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from nncourse.classroom.enrolment import Timing
from nncourse.classroom.lateness import Deadline
from nncourse.classroom.register import MAY_BE_IN_GROUP, NO_GRADE, Row
from nncourse.classroom.results import Results

State = Literal["marked", "missing", "excused", "not due", "undecided"]


@dataclass(frozen=True)
class Standing:
    state: State
    share: float | None = None  # of full marks, for work that is marked or missing
    why: str = ""  # it is undecided


def standing(
    rows: list[tuple[Row, Results]], graded: list[Results], deadline: Deadline, at: datetime
) -> Standing:
    """`rows` are the student's, from the exercise's grade folders, which are `graded`."""
    students = [row.student for row, _ in rows if row.student]
    in_roster = {student.grade.upper() for student in students} - set(NO_GRADE)
    if in_roster & {"EX", "N/A"} or any(row.mark.excused for row, _ in rows):
        return Standing("excused")
    present = [pair for pair in rows if pair[0].mark.handed_in or pair[0].mark.overridden]
    if len({results.out for _, results in present}) > 1:
        return _undecided(f"there is work in {' and in '.join(str(r.out) for _, r in present)}")
    if present:
        return _of_work(*present[0])

    timing = students[0].timing if students else Timing()
    closes = deadline.closes(timing)
    if not deadline.homework.is_open(at) or (closes and at < closes):
        return Standing("not due")
    if not graded:
        return _undecided("not graded yet")
    if not rows and all(results.roster for results in graded):
        return _undecided("not on its roster; excuse them in module.yml, or give a newer roster")
    if closes and max(results.record.graded_at for results in graded) < closes:
        return _undecided("it was graded before their due date; download it and grade it again")
    return _of_nothing(rows)


def _of_work(row: Row, results: Results) -> Standing:
    mark, roster = row.mark, results.roster
    if mark.score is None or mark.held:
        return _undecided(mark.status)
    share = mark.score / mark.possible if mark.possible else 1
    if mark.platform_penalty == 0:
        return Standing("marked", share)
    if roster and row.student and roster.platform == "Canvas" and roster.scale.points:
        # Its export has each grade with the penalty taken off.
        after = roster.scale.value(row.student.grade)
        if after is not None and row.student.id not in results.register.grades:
            return Standing("marked", after / roster.scale.points)
    if mark.platform_penalty is None:
        return _undecided(
            "its late penalty is the platform's; upload, export the roster again, and give that "
            "to `nncourse results --roster`"
        )
    return Standing("marked", max(0, share - mark.platform_penalty))


def _of_nothing(rows: list[tuple[Row, Results]]) -> Standing:
    for row, results in rows:
        if row.mark.needs_attention or MAY_BE_IN_GROUP in row.mark.notes:
            return _undecided(row.mark.status)
        if results.roster and (student := row.student):
            if student.grade not in NO_GRADE and results.roster.scale.value(student.grade) != 0:
                return _undecided(f"no hand-in, but the roster has {student.grade}; override it")
            if student.timing.time:
                return _undecided("Moodle has a hand-in that was not in the download")
    return Standing("missing", 0)


def _undecided(why: str) -> Standing:
    return Standing("undecided", why=why)
