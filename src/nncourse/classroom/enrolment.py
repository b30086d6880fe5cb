"""What a learning platform knows of a class, whichever platform it is."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar

from nncourse.classroom import names
from nncourse.course import CourseError
from nncourse.tables.numbers import MARKS, read_number

MOST_POINTS = 10_000  # so 100.000 is a hundred, written with three decimals


@dataclass(frozen=True)
class Sender:
    """Whom a file's name says that it is from."""

    name: str
    id: str = ""  # a Canvas user's, or a Moodle participant's or group's
    platform: str = ""  # empty for a plain file or folder


@dataclass(frozen=True)
class Enrolled:
    name: str
    id: str
    logins: set[str]  # e-mail addresses and student numbers, in lower case
    grade: str  # what the platform had when the roster was exported
    row: list[str]  # exactly as exported
    late: bool = False


@dataclass(frozen=True)
class Match:
    """The students to whom a hand-in belongs; several for a group."""

    students: list[Enrolled] = field(default_factory=list)
    note: str = ""  # with no students, why there are none
    has_unknown_members: bool = False  # it may be a group's, with more members than `students`
    draft: bool = False


@dataclass(frozen=True)
class Scale:
    points: float = 0  # for full marks; 0 if the roster does not say
    decimal_mark: str = "point"

    def written(self, score: int, max_score: int) -> str:
        scaled = score / max_score * (self.points or max_score)
        text = f"{scaled:.2f}".rstrip("0").rstrip(".")
        return text.replace(".", MARKS[self.decimal_mark])

    def agrees(self, grade: str, written: str) -> bool:
        """Whether a grade in the roster is the number that `written` gave."""
        number = read_number(grade)
        if number is None:
            return False
        value = number.values.get(self.decimal_mark, min(number.values.values()))
        return round(value, 2) == float(written.replace(",", "."))


def read_scale(path: Path, cell: str) -> Scale:
    if not cell:
        return Scale()
    number = read_number(cell)
    readings = number.values if number and not number.unit else {}
    if len(set(readings.values())) > 1:
        readings = {mark: value for mark, value in readings.items() if value < MOST_POINTS}
    if len(set(readings.values())) != 1 or min(readings.values()) < 0:
        raise CourseError(
            f"{path.name} gives the assignment's points as {cell!r}, which is not clearly one "
            "number. Export it again, or write the number with two decimals."
        )
    mark, points = next(iter(readings.items()))
    return Scale(points, mark)


def logins(cells: list[str]) -> set[str]:
    return {login.casefold() for cell in cells for login in (cell, cell.split("@")[0]) if login}


class Roster(ABC):
    platform: ClassVar[str]
    file_name: ClassVar[str]  # of the upload

    def __init__(self, path: Path, students: list[Enrolled], scale: Scale) -> None:
        self.path, self.students, self.scale = path, students, scale
        self.warnings: list[str] = []
        self.by_id: dict[str, Enrolled] = {}
        for student in students:
            if student.id in self.by_id:
                raise CourseError(f"{path.name} has two rows with the ID {student.id}.")
            self.by_id[student.id] = student

    def match(self, sender: Sender) -> Match:
        if sender.platform == self.platform:
            return self.match_download(sender)
        if sender.platform:  # one platform's numbers mean nothing on another
            return Match(note=f"the files are from {sender.platform}, but the roster is not")
        found = self.called(sender.name)
        if len(found) > 1:
            return Match(note=f"{len(found)} students on the roster have this name")
        return Match(found, "" if found else "not on the roster")

    def called(self, name: str) -> list[Enrolled]:
        """Everyone who might give this name to a file."""
        login = name.strip().casefold()
        by_login = [s for s in self.students if login in s.logins or login == s.id]
        by_name = [s for s in self.students if names.could_be(name, s.name)]
        if names.has_accents(name):
            by_name = [s for s in by_name if names.is_spelled_as(name, s.name)] or by_name
        return by_login + [student for student in by_name if student not in by_login]

    @abstractmethod
    def match_download(self, sender: Sender) -> Match:
        """For a file that this platform has named."""

    @abstractmethod
    def upload(self, grades: dict[str, str]) -> list[list[str]]:
        """The rows that give these grades, by student id, and can change nothing else."""
