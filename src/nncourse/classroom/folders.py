"""Tell a folder of one student's files from a folder of several students, by the names in it."""

import re
from collections.abc import Iterable
from enum import Enum, auto

from nncourse.classroom import names
from nncourse.classroom.enrolment import Roster
from nncourse.course import find
from nncourse.exercise_files import exercise_sources
from nncourse.grading.files import File, is_zip, stem

# Words that say what a file is, and not whose.
WORK_WORDS = """
    ex exercise exercises hw homework assignment lab task lesson lessons notebook notebooks nb
    answer answers solution solutions solved submission submissions work pack my mine the of and
    final draft copy new old backup version v try attempt fixed done latest first second updated
    untitled notes scratch test tests main helper helpers utils init src code data ipynb py
"""
SECTION_WORDS = """
    section sec class group cohort batch stream tutorial seminar lab week submissions students
    monday tuesday wednesday thursday friday morning evening exercise homework assignment
    gruppe klasse groupe classe grupo gruppo clase seccion turma
"""


class Holds(Enum):
    ONE = auto()
    SEVERAL = auto()
    UNCLEAR = auto()


class FolderReader:
    def __init__(self, exercise: str, roster: Roster | None) -> None:
        self.roster = roster
        pages = [exercise, *exercise_sources(find("solutions").parent)]
        self.impersonal = set(filter(str.isalpha, names.words(" ".join([WORK_WORDS, *pages]))))

    def holds(self, files: list[File], depth: int, is_everything: bool) -> Holds:
        """`files` are those in one folder, whose name is their part number `depth`."""
        folder = files[0].parts[depth]
        work = [file for file in files if file.may_hold_answers]
        owners = self._enrolled(folder)
        inside = [self._enrolled(name) for name in {_entry(file, depth + 1) for file in work}]
        if any(found and found.isdisjoint(owners) for found in inside):
            return Holds.UNCLEAR if owners else Holds.SEVERAL
        if owners:
            return Holds.ONE

        notebooks = [file for file in work if not file.is_script]
        people = self.people(notebooks, depth + 1, folder)
        if _is_section(folder):
            if self.people(work, depth + 1, folder):
                return Holds.SEVERAL
            entries = {file.parts[depth + 1] for file in notebooks}
            return Holds.UNCLEAR if len(entries) > 1 else Holds.ONE
        unnamed = any(not self.people([file], depth + 1, folder) for file in notebooks)
        if is_everything and (len(people) > 1 or (people and not unnamed)):
            return Holds.SEVERAL
        return Holds.UNCLEAR if len(people) > 1 and not unnamed else Holds.ONE

    def people(self, files: Iterable[File], depth: int, owner: str) -> set[str]:
        """What may be someone's name, other than `owner`'s, in each file's path from `depth` on."""
        ignored = self.impersonal | set(names.sort_key(owner).split())
        found = set()
        for file in files:
            for part in (_entry(file, level) for level in range(depth, len(file.parts))):
                words = names.sort_key(part).split()
                if personal := [word for word in words if not _is_impersonal(word, ignored)]:
                    found.add(" ".join(personal))
                    break
        return found

    def _enrolled(self, name: str) -> set[str]:
        if self.roster is None:
            return set()
        return {student.id for student in self.roster.called(name)}


def _entry(file: File, depth: int) -> str:
    part = file.parts[depth]
    return stem(part) if depth == len(file.parts) - 1 or is_zip(part) else part


def _is_impersonal(word: str, ignored: set[str]) -> bool:
    """A long number may be a student's; a short one counts copies."""
    unnumbered = re.sub(r"\d{1,2}$", "", word)
    return word in ignored or unnumbered in ignored or not unnumbered


def _is_section(folder: str) -> bool:
    words = {word.rstrip("0123456789") for word in names.sort_key(folder).split()}
    return not words.isdisjoint(SECTION_WORDS.split())
