"""Run a forked kernel as another user. It is root's way to keep secrets without Landlock."""

import os
import pwd
from pathlib import Path


def become(user: str, hidden: list[str], writable: list[str]) -> None:
    """Hand `writable` to the user, and give up root for good."""
    account = pwd.getpwnam(user)
    for folder in map(Path, writable):
        # Once the user has had a folder, it may hold links to what must stay root's.
        if folder.stat().st_uid != account.pw_uid:
            _hand_over(folder, account)
    os.setgroups([])
    os.setgid(account.pw_gid)
    os.setuid(account.pw_uid)
    for path in hidden:
        if any(os.access(path, right) for right in (os.R_OK, os.W_OK, os.X_OK)):
            raise PermissionError(f"{path} is open to the user {user}")


def _hand_over(folder: Path, account: pwd.struct_passwd) -> None:
    for parent, folders, files in os.walk(folder):
        for name in folders + files:
            os.lchown(Path(parent, name), account.pw_uid, account.pw_gid)
    os.lchown(folder, account.pw_uid, account.pw_gid)
