"""Confine a forked kernel: Landlock for files, seccomp for the network and other processes.

Both are features of the Linux kernel, need no privileges, and cannot be lifted again.
"""

import ctypes
import errno
import os
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from py_landlock import AccessFs, Landlock

from nncourse.kernels.relay import use_relay
from nncourse.kernels.syscalls import GUARDS_SIGNALS, system_calls
from nncourse.kernels.workers import allow_workers

READ = AccessFs.READ_FILE | AccessFs.EXECUTE
MOVES_FILES = 2  # before this version, Landlock lets nothing move to another folder
CAPABILITY_VERSION_3 = 0x20080522


def confine(readable: list[str], hidden: list[str], writable: list[str], folder: str) -> None:
    """Call this before starting any thread: Landlock binds only the caller and its children.

    `folder` is the kernel's own, where the grader relays its signals.
    """
    files = Landlock(strict=False)
    calls = system_calls(files.abi_version)
    secrets = {path.resolve() for path in map(Path, hidden) if path.exists()}
    above_secrets = {folder for secret in secrets for folder in secret.parents}
    public = {path.resolve() for path in map(Path, set(readable)) if path.exists()}
    for path, whole in _around(public, secrets, above_secrets):
        listing = AccessFs.READ_DIR if path.is_dir() else AccessFs(0)
        files.add_path_rule(path, access=(READ if whole else AccessFs(0)) | listing)
    files.add_path_rule(os.devnull, access=AccessFs.READ_FILE | AccessFs.WRITE_FILE)
    files.allow_read_write(*writable)
    files.add_path_rule(*writable, access=AccessFs.MAKE_SOCK | AccessFs.MAKE_FIFO | AccessFs.REFER)
    files.apply()

    # Root's powers go too, for a grader that runs in a container.
    header, nothing = (ctypes.c_uint32 * 2)(CAPABILITY_VERSION_3, 0), (ctypes.c_uint32 * 6)()
    if ctypes.CDLL(None).capset(header, nothing):
        raise OSError("capabilities could not be dropped")
    calls.load()

    allow_workers()
    if files.abi_version < GUARDS_SIGNALS:
        use_relay(Path(folder))
    if files.abi_version < MOVES_FILES:
        os.rename, os.replace = _or_by_copying(os.rename), _or_by_copying(os.replace)


def _around(
    paths: Iterable[Path], secrets: set[Path], above_secrets: set[Path]
) -> Iterator[tuple[Path, bool]]:
    """Landlock only allows, so a folder with something to hide is allowed child by child."""
    for path in paths:
        if path in secrets:
            continue
        whole = path not in above_secrets
        yield path, whole
        if not whole:
            children = (child for child in path.iterdir() if not child.is_symlink())
            yield from _around(children, secrets, above_secrets)


def _or_by_copying(rename: Callable[..., None]) -> Callable[..., None]:
    def move(src: Any, dst: Any, **folders: int | None) -> None:
        try:
            rename(src, dst, **folders)
        except OSError as error:
            if error.errno != errno.EXDEV or any(folders.values()):
                raise
            source, target = Path(os.fsdecode(src)), Path(os.fsdecode(dst))
            # A copy beside the target is renamed, so that `rename` decides what it may replace.
            copy = Path(tempfile.mktemp(dir=target.parent))
            if source.is_dir() and not source.is_symlink():
                shutil.copytree(source, copy, symlinks=True)
                rename(copy, target)
                shutil.rmtree(source)
            else:
                shutil.copyfile(source, copy, follow_symlinks=False)
                rename(copy, target)
                source.unlink()

    return move
