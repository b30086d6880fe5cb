"""Run the engine with one family of a subject, and then the model.py that it writes."""

import io
import runpy
import sys
from contextlib import closing, redirect_stdout
from dataclasses import replace
from unittest.mock import patch

import pandas as pd

from nncourse.compare import Verdict
from nncourse.compare.engine import Comparison
from nncourse.compare.script import checksum
from nncourse.compare.workers import Workers


def alone():
    return Workers(1, quiet=True)


def with_only(name, subject, out, effort=1.0):
    """Returns the test skill that the report gives."""
    families = {replace(f, effort=effort): i for f, i in subject.families.items() if f.name == name}
    with closing(alone()) as workers:
        found = Comparison(replace(subject, families=families), 1, 0, workers).run(1.0)
    Verdict(found, checksum(subject.path)).save(out)
    return found.tested.skill.value


def model_py(out, *arguments):
    printed = io.TextIOWrapper(io.BytesIO(), encoding="utf-8", write_through=True)
    with patch.object(sys, "argv", ["model.py", *map(str, arguments)]), redirect_stdout(printed):
        runpy.run_path(str(out / "model.py"), run_name="__main__")
    text = printed.buffer.getvalue().decode()
    return pd.read_csv(io.StringIO(text), index_col=0) if arguments else float(text.split()[-1])
