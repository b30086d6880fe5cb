"""A column of text as numbers. model.py carries a copy of these definitions."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.compose import ColumnTransformer
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer


def as_strings(texts: pd.Series) -> list[str]:
    return ["(missing)" if pd.isna(text) else " ".join(str(text).split()) for text in texts]


class TextCounts(TransformerMixin, BaseEstimator):
    """TF-IDF of words and pairs of words, and of runs of letters in the first 300.

    With `components`, the counts are summed up in that many dense columns.
    """

    def __init__(self, most: int = 10_000, components: int = 0) -> None:
        self.most = most
        self.components = components

    def fit(self, texts: pd.Series, y: Any = None) -> Any:
        self.fit_transform(texts)
        return self

    def fit_transform(self, texts: pd.Series, y: Any = None) -> Any:
        # Thai, Japanese and Chinese have no spaces, so each character counts as a word.
        unspaced = r"\u0e00-\u0eff\u3000-\u30ff\u3400-\u9fff"
        word = rf"(?:[^\W{unspaced}]|[\u0300-\u036f\u0900-\u0dff])+|\S"
        shared = {"max_features": self.most, "sublinear_tf": True}
        self.words_ = TfidfVectorizer(token_pattern=word, ngram_range=(1, 2), **shared)
        self.letters_ = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 4), **shared)
        self.column_ = texts.name
        counts = self.count(texts, TfidfVectorizer.fit_transform)
        if not self.components:
            return counts
        self.svd_ = TruncatedSVD(min(self.components, *counts.shape), n_iter=2, random_state=0)
        return self.svd_.fit_transform(counts)

    def transform(self, texts: pd.Series) -> Any:
        counts = self.count(texts, TfidfVectorizer.transform)
        return self.svd_.transform(counts) if self.components else counts

    def count(self, texts: pd.Series, method: Any) -> Any:
        strings = [text[:10_000] or "(missing)" for text in as_strings(texts)]
        words = method(self.words_, strings)
        letters = method(self.letters_, [text[:300] for text in strings])
        # Three times over, to suit the same penalties as scaled columns do.
        return 3 * sparse.hstack([words, letters], format="csr")

    def get_feature_names_out(self, names: Any = None) -> np.ndarray:
        words, runs = self.words_.get_feature_names_out(), self.letters_.get_feature_names_out()
        found = [f"word__{self.column_}: “{word}”" for word in words]
        found += [f"letters__{self.column_}: “{run}”" for run in runs]
        return np.array(found, dtype=object)


def with_vectors(table: pd.DataFrame, vectors: list[np.ndarray]) -> pd.DataFrame:
    """The table, then a column for each number of each text's vector."""
    names = [f"({k}, {i})" for k, made in enumerate(vectors) for i in range(made.shape[1])]
    return table.join(pd.DataFrame(np.hstack(vectors), table.index, names))


def beside(ordinary: Any, names: list[str], steps: list[tuple[Any, Any]]) -> ColumnTransformer:
    """The ordinary columns' preprocessor, if there are any, and a step for each text."""
    if names:
        steps = [(ordinary, names), *steps]
    return ColumnTransformer(
        [(f"part{k}", step, columns) for k, (step, columns) in enumerate(steps)],
        sparse_threshold=1,
        verbose_feature_names_out=False,
    )
