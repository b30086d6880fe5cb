"""Which files each commit of the project changed. The wheel's build runs this file by itself."""

import subprocess
from collections.abc import Iterator
from pathlib import Path

FILE = "history.txt"  # in a wheel, which has no repository to ask
LOG = "log --reverse --first-parent -m --root --raw --no-renames --no-abbrev --format=%H"


def of(root: Path) -> str:
    if (root / FILE).is_file():
        return (root / FILE).read_text(encoding="utf-8")
    return git(root, "-c", "core.quotePath=false", *LOG.split()).decode(errors="replace")


def commits(history: str) -> Iterator[tuple[str, dict[str, str]]]:
    """Each commit, oldest first, with the id of every file that it had."""
    commit, ids = "", dict[str, str]()
    for line in history.splitlines():
        if line.startswith(":"):
            change, _, name = line.partition("\t")
            *_, new_id, status = change.split()
            if status == "D":
                ids.pop(name, None)
            else:
                ids[name] = new_id
        elif line:
            if commit:
                yield commit, dict(ids)
            commit = line
    if commit:
        yield commit, ids


def git(root: Path, *arguments: str) -> bytes:
    """What git prints, or nothing if there is no git or `root` is not the top of a repository."""
    if not (root / ".git").exists():
        return b""
    try:
        done = subprocess.run(["git", "-C", root, *arguments], capture_output=True)
    except FileNotFoundError:
        return b""
    return b"" if done.returncode else done.stdout
