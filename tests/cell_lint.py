"""ruff for the code in a MyST page. Pointed at the page itself, ruff finds nothing and exits 0."""

import json
import subprocess
import sys

import nbformat

from nncourse.grading.options import ROLES
from nncourse.notebooks.source import read_source

RULES = ["--select", "E,F,W,I,B,UP", "--ignore", "B905,B018", "--line-length", "79"]
CONFIG = ["lint.isort.known-first-party=['nncourse','studies']", "target-version='py311'"]
GIVEN = "builtins=['check','call','result','by_hand','target','sign','display']"


def lint_page(path, scratch):
    """ruff's findings, one a line, with the line in the page."""
    cells = [cell for cell in read_source(path)[1] if cell.kind == "code"]
    notebook = scratch / "lint.ipynb"
    code = [nbformat.v4.new_code_cell(cell.text) for cell in cells]
    nbformat.write(nbformat.v4.new_notebook(cells=code), notebook)
    config = [part for setting in [*CONFIG, GIVEN] for part in ("--config", setting)]
    command = [sys.executable, "-m", "ruff", "check", "--isolated", "--no-cache", *RULES, *config]
    done = subprocess.run([*command, "--output-format=json", notebook], capture_output=True)
    findings = []
    for found in json.loads(done.stdout):
        cell = cells[found["cell"] - 1]
        # A stub, its answer and its mistakes all define the same names.
        if not (found["code"] == "F811" and ROLES.intersection(cell.tags)):
            line = cell.line + found["location"]["row"] - 1
            findings.append(f"{path.name}:{line}: {found['code']} {found['message']}")
    return "\n".join(findings)
