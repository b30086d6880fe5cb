"""What the grader asks of a kernel: a student's, or the referee's, which only measures."""

import functools
import gc
import json
import os
import sys
from pathlib import Path
from typing import Any, TypedDict

from IPython import get_ipython

from nncourse.grading.checks import Checks
from nncourse.grading.probe import measured, run_probe
from nncourse.grading.reach import Trouble, troubles
from nncourse.grading.schema import Case, Check
from nncourse.grading.spare import SpareFolder
from nncourse.grading.standins import (
    stand_in_for_gpu,
    stand_in_for_libraries,
    stand_in_for_shell,
)
from nncourse.grading.state import STUDENT_SEED, Discard, seeded
from nncourse.grading.statements import Notebook, Omissions
from nncourse.grading.tripwire import Tripwire

REQUEST = f"__import__('importlib').import_module({__name__!r}).answer"


class Plan(TypedDict):
    """How a notebook is to be run."""

    code: str  # its own and its helper modules'
    relied_on: list[str]  # the attributes that the checks use
    omissions: Omissions
    cwd: str
    module_folders: list[str]  # from `cwd`, of the modules that were handed in
    spare: str
    gpu: bool


class Desk:
    """A student's kernel: quiet, repeatable, and with no shell commands or installs."""

    def __init__(self, plan: Plan) -> None:
        shell = self._shell = get_ipython()
        shell.user_ns["check"] = Checks("", "")  # in case its cell has been deleted
        os.chdir(plan["cwd"])
        # In place of `sys.path.append("../src")`, since what was above the notebook is beside it.
        sys.path += [str(Path(folder).resolve()) for folder in plan["module_folders"]]
        spare = Path(plan["spare"])
        stand_in_for_shell(shell, spare)
        SpareFolder(spare).stand_in(shell.user_ns, plan["code"])
        stand_in_for_libraries(plan["code"])
        if plan["gpu"]:
            stand_in_for_gpu()
        self._seeded = seeded(STUDENT_SEED)
        self._seeded.__enter__()
        shell.events.register("pre_run_cell", self._seed_torch_once)
        self._notebook = Notebook(shell, plan["omissions"])
        self._tripwire = Tripwire(shell, spare, plan["relied_on"])

    def run_unless_answered(self, stub: str, names: list[str]) -> None:
        """A spare copy of a stub must not undo the answer above it."""
        if not all(name in self._shell.user_ns for name in names):
            self._shell.run_cell(stub)

    def retry(self) -> None:
        self._notebook.retry()

    def troubles(self, names: list[str]) -> list[Trouble]:
        return troubles(self._notebook.log, names, self._shell.user_ns)

    def probe(self, setup: str, task: Check, seed: int) -> list[Case]:
        with self._tripwire.checking():
            return run_probe(self._shell.user_ns, setup, task, seed)

    def _seed_torch_once(self, info: Any) -> None:
        if torch := sys.modules.get("torch"):
            torch.default_generator.manual_seed(STUDENT_SEED)
            self._shell.events.unregister("pre_run_cell", self._seed_torch_once)


def _without_needless_work(shell: Any) -> None:
    """Nobody reads this kernel's output, and the grader's requests hold no magics."""
    sys.stdout = sys.stderr = Discard()
    gc.set_threshold(20_000)  # a short life needs few collections
    shell.ast_node_interactivity = "none"
    shell.display_pub.publish = shell.kernel._publish_status = lambda *args, **kwargs: None
    shell.InteractiveTB.structured_traceback = lambda *args, **kwargs: []
    # ipykernel names each cell by a hash that it works out in Python.
    shell.compile.get_code_name = lambda raw, *args: f"<cell {hash(raw)}>"
    transform = functools.lru_cache(maxsize=1)(shell.transform_cell)  # it is asked twice
    shell.transform_cell = lambda raw: raw if raw.startswith(REQUEST) else transform(raw)


_desk: list[Desk] = []


def answer(function: str, arguments: str) -> None:
    """Send a result back with the kernel's reply, where no `print` can imitate it."""
    given = json.loads(arguments)
    result = None
    if function == "prepare":
        _desk.append(Desk(*given))
    elif function == "quieten":
        _without_needless_work(get_ipython())
    elif function == "measure":
        result = measured(*given)
    else:
        result = getattr(_desk[0], function)(*given)
    payload = {"source": "nncourse", "json": json.dumps(result)}
    get_ipython().payload_manager.write_payload(payload)
