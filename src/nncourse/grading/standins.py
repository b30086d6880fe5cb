"""Inside a kernel: stand in for what a student had where they wrote the notebook."""

import builtins
import contextlib
import functools
import importlib
import io
import os
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from IPython.core.interactiveshell import InteractiveShell

from nncourse.course import find

# These install, time, debug, display or leave Python, and no answer depends on them.
IDLE_MAGICS = {
    "line": "aimport autoreload conda debug load_ext mamba matplotlib micromamba pdb pip "
    "reload_ext reset sx system timeit uv",
    "cell": "! bash cmd perl python python3 ruby script sh sx system timeit",
}
CELL_MAGIC = re.compile(r"%%(\S+)")
GPU = re.compile(r"(cuda|mps|xpu)(:\d+)?")
GPU_CALLS = (
    "current_device empty_cache get_device_name max_memory_allocated memory_allocated "
    "memory_reserved reset_peak_memory_stats set_device synchronize"
)
TEMPORARY_FOLDERS = ("/tmp", "/var/tmp")


def _nothing(*args: Any, **kwargs: Any) -> None:
    pass


def stand_in_for_shell(shell: InteractiveShell, spare: Path) -> None:
    """Shell commands and installs do nothing, and `%%writefile` replaces no file of the user's."""

    written: set[Path] = set()

    def output_of(command: str, *args: Any, **kwargs: Any) -> None:
        raise OSError(f"the grader runs no shell command, such as `{command}`")

    def write_file(line: str, cell: str) -> None:
        name = Path(line.removeprefix("-a ").strip().strip("\"'"))
        inside = name if not name.is_absolute() and ".." not in name.parts else Path(name.name)
        # The spare copy comes first on the import path, so it is the one that counts.
        for file in {spare / inside, inside.resolve()}:
            if file.is_relative_to(spare) or file in written or not file.exists():
                written.add(file)
                file.parent.mkdir(parents=True, exist_ok=True)
                before = file.read_text("utf-8") if line.startswith("-a ") and file.exists() else ""
                file.write_text(before + cell, "utf-8")
        importlib.invalidate_caches()

    def without_unknown_magic(lines: list[str]) -> list[str]:
        """Colab allows comments above a cell magic. The body of an unknown one may be Python."""
        first = next((i for i, line in enumerate(lines) if line.strip()[:1] not in ("", "#")), 0)
        magic = CELL_MAGIC.match(lines[first]) if lines else None
        if not magic:
            return lines
        return lines[first:] if shell.find_cell_magic(magic[1]) else lines[first + 1 :]

    shell.system, shell.getoutput = _nothing, output_of
    for kind, names in IDLE_MAGICS.items():
        for name in names.split():
            shell.register_magic_function(lambda *args: None, kind, name)
    for name in ("writefile", "file"):
        shell.register_magic_function(write_file, "cell", name)
    shell.input_transformers_cleanup.append(without_unknown_magic)
    shell.user_ns.update(exit=sys.exit, quit=sys.exit)
    sys.path.insert(0, str(spare))
    os.environ.update(PIP_NO_INDEX="1", PYTHONBREAKPOINT="0")


def stand_in_for_folders(shell: InteractiveShell, spare: Path) -> None:
    """A file in a folder that is not here, such as Drive's, is found or saved by its name alone."""
    real_open, places = io.open, [spare, Path.cwd(), find("data")]

    @functools.wraps(real_open)
    def open_file(file: Any, mode: str = "r", *args: Any, **kwargs: Any) -> Any:
        if not isinstance(file, str | Path) or kwargs.get("opener"):
            return real_open(file, mode, *args, **kwargs)
        if set(mode) & set("wa"):
            return real_open(_writable(file, spare), mode, *args, **kwargs)
        if not os.path.lexists(file):
            candidates = [spare / file, *(place / _name_of(file) for place in places)]
            file = next(filter(os.path.isfile, candidates), file)
        return real_open(file, mode, *args, **kwargs)

    def make_folders(name: Any, *args: Any, **kwargs: Any) -> None:
        with contextlib.suppress(PermissionError):  # what is saved there goes to the spare folder
            real_makedirs(name, *args, **kwargs)

    real_makedirs, os.makedirs = os.makedirs, make_folders
    builtins.open = io.open = shell.user_ns["open"] = open_file


def _name_of(file: str | Path) -> str:
    return re.split(r"[/\\]", str(file))[-1]


def _writable(file: str | Path, spare: Path) -> str | Path:
    folder = Path(file).parent
    # A link, such as `../figures`, leads to the course's own folder. `os.path` never raises.
    is_own = os.path.isdir(folder) and not os.path.islink(folder)  # noqa: PTH112, PTH114
    if str(folder) in TEMPORARY_FOLDERS or not is_own:
        return spare / _name_of(file)
    return file


def stand_in_for_libraries(code: str, spare: Path) -> None:
    """Only for what the code mentions, since a library is slow to import."""
    if "tqdm.notebook" in code:  # it needs a browser
        with contextlib.suppress(ImportError):
            sys.modules["tqdm.notebook"] = importlib.import_module("tqdm")
    if "set_trace" in code:  # nobody is at the keyboard
        for debugger in ("pdb", "IPython.core.debugger"):
            importlib.import_module(debugger).set_trace = _nothing  # type: ignore[attr-defined]
    if re.search(r"\b(matplotlib|mpl)\.use\(|switch_backend", code):
        import matplotlib.pyplot as plt

        plt.switch_backend("agg")
        plt.switch_backend = plt.matplotlib.use = _nothing
    if re.search(r"torch\.(save|compile|set_default_(device|tensor_type))", code):
        import torch

        torch.save = _saving_anywhere(torch.save, spare)
        torch.set_default_device = torch.set_default_tensor_type = _nothing
        os.environ["TORCH_COMPILE_DISABLE"] = os.environ["TORCHDYNAMO_DISABLE"] = "1"


def _saving_anywhere(save: Callable[..., None], spare: Path) -> Callable[..., None]:
    """torch opens the file in C++."""

    @functools.wraps(save)
    def save_file(obj: Any, f: Any, *args: Any, **kwargs: Any) -> None:
        save(obj, _writable(f, spare) if isinstance(f, str | Path) else f, *args, **kwargs)

    return save_file


def stand_in_for_gpu() -> None:
    """Whatever is sent to a GPU stays on the processor. This slows every torch call."""
    import torch

    def on_cpu(value: Any) -> Any:
        is_gpu = isinstance(value, str | torch.device) and GPU.fullmatch(str(value))
        return "cpu" if is_gpu else value

    class OnCpu(torch.overrides.TorchFunctionMode):
        def __torch_function__(
            self, function: Any, types: Any, args: tuple = (), kwargs: dict | None = None
        ) -> Any:
            if function in (torch.Tensor.cuda, torch.Tensor.xpu, torch.Tensor.pin_memory):
                return args[0]
            named = {name: on_cpu(value) for name, value in (kwargs or {}).items()}
            return function(*map(on_cpu, args), **named)

    OnCpu().__enter__()
    for module in (torch.cuda, torch.mps):
        for name in GPU_CALLS.split():
            setattr(module, name, lambda *args, **kwargs: 0)
