"""Write a command's results without replacing a file that someone has edited."""

import csv
import io
import re
import zipfile
from collections.abc import Container, Iterable, Mapping
from pathlib import Path

from nncourse.course import digest, write_atomically

FORMULA = re.compile(r"(?!-?\d*([.,]\d+)?%?$)\s*[=+\-@]|[\t\r]")
CALL = re.compile(r"[(|!]")  # to a function, a program or another file


class OutputFolder:
    """Remembers a hash of everything that it has written. Any other file is the user's."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.state = path / ".nncourse"
        self._record = self.state / "written.txt"

    def write(self, files: Mapping[str, str | bytes], tidy: Iterable[str] = ()) -> dict[str, str]:
        """Returns the new name of each file that had to go beside an edited one.

        Earlier, unedited results that match a pattern in `tidy` are removed.
        """
        ours = self._written()
        contents = {
            name: content.encode(errors="replace") if isinstance(content, str) else content
            for name, content in files.items()
        }
        # Recorded first, so that a run stopped half-way still knows its own files.
        ours |= set(map(digest, contents.values()))
        write_atomically(self._record, "\n".join(sorted(ours)))

        def is_free(file: Path) -> bool:
            return not file.exists() or digest(file.read_bytes()) in ours

        written, moved = set(), {}
        for name, content in contents.items():
            file = first = self.path / name
            while not is_free(file):
                file = file.with_stem(f"{file.stem}.new")
            write_atomically(file, content)
            written.add(file)
            if file != first:
                moved[name] = file.name
        for pattern in tidy:
            for file in self.path.glob(pattern):
                if file not in written and is_free(file):
                    file.unlink()
        return moved

    def is_edited(self, name: str) -> bool:
        file = self.path / name
        return file.exists() and digest(file.read_bytes()) not in self._written()

    def _written(self) -> set[str]:
        # With a damaged record, more files count as the user's, so nothing is lost.
        if not self._record.exists():
            return set()
        return set(self._record.read_text("ascii", errors="replace").split())

    def set_aside(self, name: str) -> str | None:
        """Give a file, if it is there, a name that says it is outdated. Returns that name."""
        file = aside = self.path / name
        if not file.exists():
            return None
        while aside.exists():
            aside = aside.with_name(f"outdated-{aside.name}")
        return file.rename(aside).name


def spreadsheet(rows: Iterable[Iterable[object]]) -> str:
    """CSV in which a spreadsheet shows accents properly and runs no text as a formula."""
    return csv_text(
        [f"'{cell}" if isinstance(cell, str) and FORMULA.match(cell) else cell for cell in row]
        for row in rows
    )


def name_cell(name: str) -> str:
    """For a file that a platform reads back: changed only if a spreadsheet could act on it."""
    return f"'{name}" if FORMULA.match(name) and CALL.search(name) else name


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return "\ufeff" + text.getvalue()


def archive(files: Mapping[str, str | bytes], executable: Container[str] = ()) -> bytes:
    """A zip with no dates in it, so that the same files give the same bytes."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as zipped:
        for name, text in files.items():
            member = zipfile.ZipInfo(name)
            member.external_attr = (0o100755 if name in executable else 0o100644) << 16
            zipped.writestr(member, text, zipfile.ZIP_DEFLATED, compresslevel=1)
    return content.getvalue()
