"""Texts that are the same but for case, punctuation or a few words."""

import re
from collections.abc import Iterable, Iterator
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix
from sklearn.feature_extraction.text import HashingVectorizer

from nncourse.compare.near_copies import Pairs, neighbours

LONGEST = 1000  # characters that are compared
SHORT = 30  # bytes: two people may well write the same short text
OVERLAP = 0.7  # the share of their runs of four characters that near-copies have in common
BANDS, BAND = 16, 4  # MinHash: finds 99 in 100 of the pairs at that overlap, and more above it
CHUNK = 5000


def alike(texts: Iterable[str]) -> list[Pairs]:
    """Pairs of like texts: long and equal, then long and close, then short."""
    plain = [_plain(text) for text in texts]
    rows = np.flatnonzero([bool(text) for text in plain])
    if len(rows) < 2:
        return [np.empty((0, 2), dtype=np.intp)] * 3
    hasher = HashingVectorizer(
        analyzer="char", ngram_range=(4, 4), n_features=2**30, binary=True, norm=None,
        dtype=np.float32,
    )  # fmt: skip
    runs = hasher.transform(f"  {plain[row]} " for row in rows)
    pairs = np.concatenate([_equal_neighbours(key) for key in _bands(runs)])
    pairs = np.unique(pairs, axis=0)
    overlap = np.zeros(len(pairs))
    for start in range(0, len(pairs), CHUNK):
        overlap[start : start + CHUNK] = _overlap(runs, pairs[start : start + CHUNK])
    pairs = rows[pairs]
    is_long = np.array([len(text.encode()) > SHORT for text in plain])[pairs].all(axis=1)
    is_close = overlap >= OVERLAP
    return [pairs[is_long & (overlap == 1)], pairs[is_long & is_close], pairs[is_close]]


def _plain(text: str) -> str:
    return re.sub(r"[\W_]+", " ", normalize("NFKC", text[:LONGEST]).casefold()).strip()


def _bands(runs: csr_matrix) -> Iterator[NDArray[np.uint64]]:
    """Keys that two texts are likely to share if they share most of their runs."""
    odd_numbers = np.random.default_rng(0).integers(2**32, size=(BANDS, BAND), dtype=np.uint32) | 1
    hashes = runs.indices.astype(np.uint32)
    for band in odd_numbers:
        key = np.zeros(runs.shape[0], dtype=np.uint64)
        for odd in band:
            key = key * np.uint64(1_000_003) + np.minimum.reduceat(hashes * odd, runs.indptr[:-1])
        yield key


def _equal_neighbours(key: NDArray[np.uint64]) -> Pairs:
    pairs = neighbours([key])
    return pairs[key[pairs[:, 0]] == key[pairs[:, 1]]]


def _overlap(runs: csr_matrix, pairs: Pairs) -> NDArray[np.float64]:
    first, second = runs[pairs[:, 0]], runs[pairs[:, 1]]
    shared = first.multiply(second).getnnz(axis=1)
    return shared / (first.getnnz(axis=1) + second.getnnz(axis=1) - shared)
