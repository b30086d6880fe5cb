"""Read a table of who handed in when, for work whose platform does not say."""

import re
from dataclasses import dataclass
from datetime import datetime, tzinfo
from pathlib import Path

from nncourse.classroom.roster import MAX_TITLE_ROWS
from nncourse.course import CourseError
from nncourse.tables.cells import as_text, tidy
from nncourse.tables.files import read_rows
from nncourse.times import read_time

# The surest first.
WHO = (r"(user|student) id|id", r"e ?mail( address)?|login", r"student|(student |full )?name|group")
WHEN = (r"(time |date )?(submitted|handed in)( at| on| date| time)?|.*submission\)", r"time|date")


@dataclass(frozen=True)
class StatedTime:
    student: str
    time: datetime
    place: str  # the file and line


def read_times(path: Path, zone: tzinfo | None, encoding: str) -> list[StatedTime]:
    rows = read_rows(path, encoding)
    for start, header in enumerate(rows[:MAX_TITLE_ROWS]):
        titles = [re.sub("[_-]", " ", tidy(as_text(cell)).lower()) for cell in header.cells]
        who, when = _column(titles, WHO), _column(titles, WHEN)
        if who is None or when is None:
            continue
        found = []
        for row in rows[start + 1 :]:
            student, text = (tidy(as_text(row.at(column))) for column in (who, when))
            place = f"{path}:{row.line}"
            if text.strip("-") and text != tidy(as_text(header.at(when))):
                found.append(StatedTime(student, _time(text, zone, place), place))
        return found
    raise CourseError(f"{path} needs a column named student, and one named submitted.")


def _column(titles: list[str], patterns: tuple[str, ...]) -> int | None:
    fits = (i for rule in patterns for i, title in enumerate(titles) if re.fullmatch(rule, title))
    return next(fits, None)


def _time(text: str, zone: tzinfo | None, place: str) -> datetime:
    try:
        time = read_time(text, zone)
        if time != read_time(text, zone, deadline=True):
            raise ValueError(f"`{text}` has no time of day.")
    except ValueError as error:
        raise CourseError(f"{place}: {error}") from None
    return time
