"""What the engine is given: labelled examples, and the families that will learn from them.

To add a kind of data, return a `Subject`. To add a family, subclass `Family`, and give it
`Inputs` of its own if it needs them.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nncourse.compare.protocol import protocol
from nncourse.compare.splits import Labels, Rows

Settings = dict[str, Any]  # an estimator's `get_params()`


class Shape(NamedTuple):
    """The size of one fit, from which its cost is foreseen."""

    rows: int
    width: int  # columns once prepared
    binary: int  # how many of those hold only 0 or 1, which trees split cheaply
    outputs: int  # classes; 1 for regression
    is_test: bool = False  # as in `Prepared`


@dataclass(frozen=True, eq=False)
class Inputs:
    """One way to turn examples into numbers. Families that share it share the work."""

    # A DataFrame or an array, with a row for each example. It is called in the main process,
    # several times and only for sampled rows, so anything slow should remember its results.
    load: Callable[[Rows], Any]
    # Given what `load` returned, a new transformer. It is sent to a worker, and fitted in a fold.
    prepare: Callable[[Any], Any]
    width: int
    # For model.py: code that defines `load(examples)` and `make_preprocessor(X)`. Run in a worker.
    script: Callable[[], str]
    binary: int = 0
    load_seconds: float = 0.0  # processor time for one example, spent once
    prepare_seconds: float = 0.0  # the same, spent each time that the transformer is fitted
    # For permutation importance: each input's name, and its columns in the loaded DataFrame.
    parts: Mapping[str, Sequence[str]] = field(default_factory=dict)


@dataclass(frozen=True)
class Prepared:
    """One fold as numbers, made once for all the families that share its `Inputs`."""

    y: NDArray[Any]
    is_val: NDArray[np.bool_]
    trial: Any  # the training rows, by a transformer that has not seen the validation rows
    final: Any  # the same rows, by one that was fitted on them all
    names: Sequence[str] | None  # of the columns of `final`, if they have any
    held_out: Any
    y_held_out: NDArray[Any]
    is_test: bool = False  # whether this fit is the one that the user will be left with


@dataclass(frozen=True)
class Family(ABC):
    """A kind of model. It is sent to the workers, so it should hold no data."""

    name: str  # in scores.csv
    called: str  # in a sentence, such as "the random forest"
    colour: str  # a role or colour of figures/style.toml
    task: str
    seed: int
    effort: float = 1.0  # under 1 if the budget calls for a lighter search; the plan halves it
    least_effort: ClassVar[float] = 1 / 8

    @abstractmethod
    def candidates(self) -> list[Any]:
        """Unfitted scikit-learn estimators, as lesson 19's `tune` takes them."""

    @abstractmethod
    def seconds(self, shape: Shape) -> float:
        """The processor time that tuning and refitting should take, at this `effort`."""

    @abstractmethod
    def script(self, settings: Settings) -> str:
        """For model.py: code, with its imports, that defines `make_model()`."""

    def megabytes(self, shape: Shape) -> float:
        """The memory that a fitted model should take, where that is worth counting."""
        return 0.0

    def tune(self, candidates: list[Any], fold: Prepared) -> tuple[int, Any]:
        """The position of the best candidate, and that model refitted on all the fold's rows."""
        from nncourse.compare.tuning import tune_prepared

        return tune_prepared(candidates, fold)

    def for_scoring(self, model: Any, fold: Prepared) -> Any:
        """A candidate as it is fitted in this fold. It may be a cheaper stand-in, if `skill`
        can tell from that what the candidate would have scored."""
        return model

    def skill(self, model: Any, fold: Prepared) -> float:
        return protocol("skill")(model, fold.held_out, fold.y_held_out, fold.y)


@dataclass(frozen=True)
class Subject:
    path: Path
    target: str
    labels: Labels
    families: dict[Family, Inputs]  # the simplest first
    # For model.py: code that defines `read(path)`, which gives a DataFrame with a row for each
    # example and needs no labels, and `labels(examples)`, which gives class names or numbers.
    script: Callable[[], str]
    keys: NDArray[Any]  # each example's index in what `read` gives
    why_task: str  # ends "Treated as classification, because ..."
    how_split: str  # a sentence for the report's method
    warnings: list[str]  # what could overturn the verdict, and only the data's owner can judge
    # The report's section on how the data was read: a template, by its path from this folder.
    # It is given `details`, and all that report.html.jinja is.
    template: str
    details: Any
    noun: str = "row"
    unit: str = "distinct row"  # what one value of `labels.groups` stands for
    files: Sequence[Path] = ()  # each example's own, if `path` is a folder
