"""A table's numbers and categories, prepared as lesson 19 prepares them."""

from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from nncourse.compare.protocol import PROTOCOL, definitions, lesson_source, protocol
from nncourse.compare.script import literal
from nncourse.compare.subject import Inputs

MOST_CATEGORIES = 30  # in one column, as in lesson 19
MOST_ONE_HOT = 3000  # in all the columns together
IMPORTS = """\
from typing import Any
import numpy as np
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler"""
POOLING = "category__onehotencoder__max_categories"


def column_inputs(X: pd.DataFrame, names: list[str], source: dict[str, str]) -> Inputs:
    """For these columns of X. `source` gives the table's own column behind each."""
    glance = X.iloc[:: max(1, len(X) // 20_000)]
    numbers = [name for name in names if glance[name].dtype.kind == "f"]
    levels = [glance[name].nunique(dropna=False) for name in set(names) - set(numbers)]
    most = MOST_CATEGORIES
    while most > 2 and sum(min(n, most) for n in levels) > MOST_ONE_HOT:
        most -= 1
    binary = sum(min(n, most) for n in levels) + int(glance[numbers].isna().any().sum())
    parts: dict[str, list[str]] = {}
    for name in names:
        parts.setdefault(source[name], []).append(name)
    return Inputs(
        load=lambda rows: X.iloc[rows][names],
        prepare=partial(prepare, most),
        width=len(numbers) + binary,
        binary=binary,
        prepare_seconds=1e-7 * len(numbers) + 1e-6 * len(levels),
        parts=parts,
        script=partial(_script, names, most),
    )


def prepare(most_categories: int, X: pd.DataFrame) -> Any:
    from nncourse.compare.table.taming import with_taming

    return with_taming(protocol("make_preprocessor")(X)).set_params(**{POOLING: most_categories})


def _script(names: list[str], most_categories: int) -> str:
    lesson = lesson_source(PROTOCOL, "as_text", "make_preprocessor")
    taming = Path(__file__).with_name("taming.py").read_text(encoding="utf-8")
    made = "with_taming(encode_columns(X))"
    if most_categories != MOST_CATEGORIES:
        made += f".set_params(\n        {POOLING}={most_categories}\n    )"
    pieces = [
        f"{IMPORTS}\nINPUTS = {literal(names)}",
        "def load(examples):\n    return examples[INPUTS]",
        lesson.replace("def make_preprocessor(", "def encode_columns("),
        definitions(taming, "TameWildNumbers", "with_taming"),
        f"def make_preprocessor(X):\n    return {made}",
    ]
    return "\n\n\n".join(pieces)
