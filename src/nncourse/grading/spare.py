"""Inside a kernel: stand in for folders that a student had, such as Drive's."""

import builtins
import contextlib
import functools
import io
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from nncourse.course import find

TEMPORARY_FOLDERS = ("/tmp", "/var/tmp")


class SpareFolder:
    """A file whose folder is not here is saved in this one, and is found by its name alone."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._places = [folder, Path.cwd(), find("data")]
        self._moved: dict[str, Path] = {}  # by the path that the notebook gave

    def stand_in(self, namespace: dict[str, Any], code: str) -> None:
        builtins.open = io.open = namespace["open"] = self._opening(io.open)
        os.makedirs = _if_possible(os.makedirs)
        Path.mkdir = _if_possible(Path.mkdir)  # type: ignore[method-assign]
        if re.search(r"torch\.(save|load)", code):
            import torch

            torch.save, torch.load = self._saving(torch.save), _loading(torch.load)

    def _opening(self, real_open: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(real_open)
        def open_file(file: Any, mode: str = "r", *args: Any, **kwargs: Any) -> Any:
            if isinstance(file, str | Path) and not kwargs.get("opener"):
                file = self._to_write(file) if set(mode) & set("wa") else self._to_read(file)
            return real_open(file, mode, *args, **kwargs)

        return open_file

    def _saving(self, save: Callable[..., None]) -> Callable[..., None]:
        """torch opens the file in C++."""

        @functools.wraps(save)
        def save_file(obj: Any, f: Any, *args: Any, **kwargs: Any) -> None:
            save(obj, self._to_write(f) if isinstance(f, str | Path) else f, *args, **kwargs)

        return save_file

    def _to_read(self, file: str | Path) -> str | Path:
        if str(file) in self._moved:
            return self._moved[str(file)]
        if os.path.lexists(file):
            return file
        candidates = [self._folder / file, *(place / _name_of(file) for place in self._places)]
        return next(filter(os.path.isfile, candidates), file)

    def _to_write(self, file: str | Path) -> str | Path:
        parent = Path(file).parent
        # A link, such as `../figures`, leads to the course's own folder. `os.path` never raises.
        is_own = os.path.isdir(parent) and not os.path.islink(parent)  # noqa: PTH112, PTH114
        if is_own and str(parent) not in TEMPORARY_FOLDERS:
            return file
        if not self._moved:
            for name in ("stat", "remove", "unlink"):
                setattr(os, name, self._following(getattr(os, name)))
        return self._moved.setdefault(str(file), self._folder / _name_of(file))

    def _following(self, function: Callable[..., Any]) -> Callable[..., Any]:
        """So that a file that has just been saved exists, and can be removed."""

        @functools.wraps(function)
        def follow(path: Any, *args: Any, **kwargs: Any) -> Any:
            return function(self._moved.get(str(path), path), *args, **kwargs)

        return follow


def _name_of(file: str | Path) -> str:
    return re.split(r"[/\\]", str(file))[-1]


def _if_possible(make_folder: Callable[..., None]) -> Callable[..., None]:
    """What is saved in a folder that could not be made goes to the spare one."""

    @functools.wraps(make_folder)
    def make(*args: Any, **kwargs: Any) -> None:
        with contextlib.suppress(PermissionError, FileNotFoundError):
            make_folder(*args, **kwargs)

    return make


def _loading(load: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(load)
    def load_file(f: Any, map_location: Any = None, *args: Any, **kwargs: Any) -> Any:
        return load(f, "cpu", *args, **kwargs)

    return load_file
