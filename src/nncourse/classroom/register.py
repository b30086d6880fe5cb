"""Match marks to the roster, and say so wherever the match is in doubt."""

from collections import Counter, defaultdict
from dataclasses import dataclass, replace

from nncourse.classroom import names
from nncourse.classroom.enrolment import Enrolled, Match, Roster, Sender
from nncourse.classroom.marks import Mark

NO_GRADE = ("", "-")


@dataclass(frozen=True)
class Policy:
    replace_grades: bool = False
    enter_drafts: bool = False


@dataclass(frozen=True)
class Register:
    marks: list[Mark]  # one for each member of a group, and for each student with no submission
    grades: dict[str, str]  # to upload, by student id


def enter_marks(handed_in: list[tuple[Sender, Mark]], roster: Roster, policy: Policy) -> Register:
    register = Register([], {})
    claims: dict[str, list[tuple[Mark, Match]]] = defaultdict(list)
    for sender, mark in handed_in:
        match = roster.match(sender)
        for student in match.students:
            claims[student.id].append((mark, match))
        if not match.students:
            mark.hold(match.note)
            register.marks.append(mark)

    unknown_members = any(match.has_unknown_members for c in claims.values() for _, match in c)
    for student in roster.students:
        claimed = claims[student.id]
        if not claimed:
            notes = ["may be in a group"] if unknown_members else []
            register.marks.append(Mark(student.name, student.id, notes=notes))
        for shared, match in claimed:
            mark = replace(shared, notes=list(shared.notes))
            register.marks.append(mark)
            if len(claimed) > 1:
                mark.hold(f"{len(claimed)} submissions match {student.name}")
            else:
                _identify(mark, student, match, policy)
                if grade := _grade_to_enter(mark, student, roster, policy):
                    register.grades[student.id] = grade
    return register


def tell_namesakes_apart(marks: list[Mark]) -> None:
    spellings = [tuple(names.words(mark.name)) for mark in marks]
    counts = Counter(spellings)
    for mark, spelling in zip(marks, spellings):
        if counts[spelling] > 1:
            mark.notes.append("shares a name with another row")
            if difference := mark.id or mark.folder:
                mark.name += f" ({difference})"


def _identify(mark: Mark, student: Enrolled, match: Match, policy: Policy) -> None:
    mark.name, mark.id = student.name, student.id
    if student.late and "late" not in mark.notes:
        mark.notes.insert(0, "late")
    if match.has_unknown_members:
        mark.flag(match.note)
    elif match.note:
        mark.notes.append(match.note)
    if match.draft and policy.enter_drafts:
        mark.notes.append("a draft")
    elif match.draft:
        mark.hold("a draft, never submitted; see --enter-drafts")


def _grade_to_enter(mark: Mark, student: Enrolled, roster: Roster, policy: Policy) -> str | None:
    if mark.held or mark.verdicts is None or mark.score is None:
        return None
    grade = roster.scale.written(mark.score, len(mark.verdicts))
    if student.grade.upper() == "EX":
        mark.notes.append("not entered: excused")
    elif student.grade.upper() == "N/A":
        mark.hold("the roster has N/A, so the assignment is not set for this student")
    elif student.grade in NO_GRADE or policy.replace_grades:
        return grade
    elif roster.scale.agrees(student.grade, grade):
        mark.notes.append("already in the roster")
    else:
        mark.hold(f"the roster already has {student.grade}; see --replace-grades")
    return None
