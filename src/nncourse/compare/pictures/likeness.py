"""Pictures that are the same but for size, compression, a small edit or a mirror."""

import imagehash
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from nncourse.compare.near_copies import Pairs, neighbours

TIERS = (8, 24, 48)  # bits that may differ, of the hash's 256
SORTS = 64


def alike(pictures: NDArray[np.uint8]) -> list[Pairs]:
    """Pairs of pictures with close perceptual hashes, the closest first."""
    bits = np.array([_hash(view) for picture in pictures for view in (picture, picture[:, ::-1])])
    # Hashes that differ in a few bits sort side by side under some order of the bits.
    shuffle = np.random.default_rng(0).permutation
    keys = (_packed(bits[:, shuffle(256)[:64]]).ravel() for _ in range(SORTS))
    pairs = neighbours(keys, reach=2)
    hashes = _packed(bits)
    distance = np.bitwise_count(hashes[pairs[:, 0]] ^ hashes[pairs[:, 1]]).sum(axis=1)
    return [pairs[distance <= most] // 2 for most in TIERS]


def _hash(picture: NDArray[np.uint8]) -> NDArray[np.bool_]:
    return imagehash.phash(Image.fromarray(picture), hash_size=16).hash.ravel()


def _packed(bits: NDArray[np.bool_]) -> NDArray[np.uint64]:
    return np.ascontiguousarray(np.packbits(bits, axis=1)).view(np.uint64)
