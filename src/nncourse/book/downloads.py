"""Keep the site's downloads in step with its pages."""

from collections.abc import Mapping
from pathlib import Path

from nncourse.book.execution import Result
from nncourse.book.export.slides import deck
from nncourse.book.lecture import LECTURE
from nncourse.book.page import FOLDERS
from nncourse.course import write_atomically
from nncourse.outputs import archive

SLIDES = "downloads/lecture.html"
NOTEBOOKS = "downloads/notebooks.zip"


def refresh(site: Path, pages: set[str], results: Mapping[str, Result], written: set[str]) -> None:
    """After a build that wrote the pages named in `written`."""
    notebooks = sorted(
        site / "notebooks" / result.notebook_path
        for result in results.values()
        if result.notebook_path
    )
    former = [
        site / "notebooks" / result.former_notebook_path
        for result in results.values()
        if result.former_notebook_path
    ]
    # Sphinx would go on publishing a page, such as a solution, that has left the book.
    wanted = {*notebooks, *former, *(site / f"{name}.html" for name in pages)}
    patterns = ["notebooks/*/*.ipynb", *(f"{folder}/*.html" for folder in FOLDERS)]
    stale = {file for pattern in patterns for file in site.glob(pattern)} - wanted
    if written:
        stale.update(site.glob("downloads/*.pdf"))
        files = {file.relative_to(site).as_posix(): file.read_bytes() for file in notebooks}
        write_atomically(site / NOTEBOOKS, archive(files))
    if LECTURE not in pages:
        stale.add(site / SLIDES)
    elif LECTURE in written:
        write_atomically(site / SLIDES, deck(site))
    for file in stale:
        file.unlink(missing_ok=True)
