"""What the grader runs inside a kernel."""

import ast
import json
import os
import sys
from typing import Any

from IPython import get_ipython

from nncourse.grading.probe import run_check
from nncourse.grading.schema import Check
from nncourse.grading.state import Discard, run_code, seeded

SHELL_MAGICS = {
    "line": ["pip", "conda", "mamba", "micromamba", "uv", "sx", "system", "matplotlib", "debug"],
    "cell": ["bash", "sh", "script", "sx", "system", "!", "writefile", "file"],
}
STUDENT_SEED = 0

_cell_state: list[Any] = []


def prepare() -> None:
    """Make a kernel quiet and repeatable, with no shell commands or package installs."""
    shell = get_ipython()
    sys.stdout = sys.stderr = Discard()
    shell.ast_node_interactivity = "none"
    shell.display_pub.publish = shell.system = lambda *args, **kwargs: None
    shell.getoutput = lambda *args, **kwargs: []
    shell.InteractiveTB.structured_traceback = lambda *args, **kwargs: []
    for kind, names in SHELL_MAGICS.items():
        for name in names:
            shell.register_magic_function(lambda *args: None, kind, name)
    shell.user_ns.update(exit=sys.exit, quit=sys.exit, check=_NoCheck())
    os.environ.update(PIP_NO_INDEX="1", PYTHONBREAKPOINT="0")
    _cell_state.append(seeded(STUDENT_SEED))
    _cell_state[0].__enter__()
    shell.events.register("pre_run_cell", _seed_torch_once)


def run_unless_answered(stub: str, names: list[str]) -> None:
    """A spare copy of a stub must not undo the answer above it."""
    namespace = get_ipython().user_ns
    if not all(name in namespace for name in names):
        run_code(stub, f"<{names}>", namespace)


def run_again(cell: str) -> None:
    """Retry a cell that came before what it uses, changing nothing that is already set."""
    shell = get_ipython()
    settled = {name: value for name, value in shell.user_ns.items() if value is not ...}
    try:
        run_code(shell.transform_cell(cell), "<cell>", shell.user_ns)
    finally:
        shell.user_ns.update(settled)


def run_definitions(cell: str) -> None:
    """Of a cell that had to be stopped, run only the statements that call nothing."""
    shell = get_ipython()
    for statement in ast.parse(shell.transform_cell(cell)).body:
        defines = isinstance(
            statement, ast.FunctionDef | ast.ClassDef | ast.Import | ast.ImportFrom
        )
        constant = isinstance(statement, ast.Assign) and not any(
            isinstance(node, ast.Call | ast.comprehension | ast.Pow | ast.List)
            for node in ast.walk(statement)
        )
        if defines or constant:
            run_code(ast.unparse(statement), f"<line {statement.lineno}>", shell.user_ns)


def probe(setup: str, task: Check, seed: int) -> None:
    """Send a task's cases back with the kernel's reply, where no `print` can imitate them."""
    shell = get_ipython()
    cases = run_check(shell.user_ns, setup, task, seed)
    shell.payload_manager.write_payload({"source": "nncourse", "cases": json.dumps(cases)})


class _NoCheck:
    """Stands in if the student deleted the cell that defines `check`."""

    def __call__(self, *tasks: str) -> None:
        pass

    def passed(self, *tasks: str) -> bool:
        return False


def _seed_torch_once(info: Any) -> None:
    if torch := sys.modules.get("torch"):
        torch.default_generator.manual_seed(STUDENT_SEED)
        get_ipython().events.unregister("pre_run_cell", _seed_torch_once)
