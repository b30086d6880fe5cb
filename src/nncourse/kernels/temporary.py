"""Temporary folders that a killed run does not leave behind for good.

A folder is locked while it is in use. The system frees the lock however its owner ends, so
a folder whose lock is free has been abandoned, and `sweep` removes it.
"""

import contextlib
import functools
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from filelock import FileLock

PREFIX = "nncourse-"
CONTENTS = "scratch"  # made only once the lock is held, so a sweep never takes a new folder
# A socket's path holds 107 bytes. multiprocessing adds 32 to TMPDIR, and we add 26 to a base.
LONGEST_TMPDIR = 75
LONGEST_BASE = 49
POSIX = os.name == "posix"


@contextlib.contextmanager
def temporary_folder(base: str | None = None) -> Iterator[Path]:
    """A new, empty, private folder under `base`, by default TMPDIR."""
    base = base or tempfile.gettempdir()
    _sweep_once(base)
    holder = Path(tempfile.mkdtemp(prefix=PREFIX, dir=base))
    try:
        with _lock(holder):
            holder.chmod(0o711)  # a kernel that runs as another user must pass through
            (holder / CONTENTS).mkdir(mode=0o700)
            try:
                yield holder / CONTENTS
            finally:
                _remove(holder / CONTENTS)
    finally:
        _remove(holder)


def base_for_sockets() -> str:
    """TMPDIR, unless the path of a socket under it would be too long."""
    preferred = tempfile.gettempdir()
    if POSIX:
        for base in (preferred, "/tmp", "/var/tmp", "/dev/shm"):
            if len(os.fsencode(base)) <= LONGEST_BASE and os.access(base, os.W_OK):
                return base
    return preferred


def sweep(base: str) -> None:
    """Remove this user's abandoned folders."""
    for holder in Path(base).glob(f"{PREFIX}*"):
        with contextlib.suppress(OSError):  # it is in use, or another sweep has just taken it
            if POSIX and holder.lstat().st_uid != os.getuid():
                continue
            if (holder / CONTENTS).is_dir():
                with _lock(holder):
                    _remove(holder / CONTENTS)
                _remove(holder)


_sweep_once = functools.cache(sweep)


def _lock(holder: Path) -> FileLock:
    return FileLock(holder / "lock", timeout=0, thread_local=False)


def _remove(folder: Path) -> None:
    with contextlib.suppress(RecursionError):
        shutil.rmtree(folder, ignore_errors=True)
    if POSIX and folder.exists() and not folder.is_symlink():
        # A notebook can make folders that are too deep for Python, or closed to their owner.
        subprocess.run(["chmod", "-R", "u+rwx", folder], capture_output=True)
        subprocess.run(["rm", "-rf", folder], capture_output=True)
