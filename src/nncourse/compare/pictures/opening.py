"""Find pictures, and open each as a small square. model.py carries a copy of these functions."""

import os
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps


def files_in(folder: Path, skipped: dict[Path, str], above: tuple = ()) -> Iterator[Path]:
    """In a fixed order, following links, and without what operating systems leave behind."""
    clutter = {"__macosx", "@eadir", "$recycle.bin", "thumbs.db", "desktop.ini", "icon\r"}
    real = folder.resolve()
    if any(outer.is_relative_to(real) for outer in above):
        skipped[folder] = "it links back to a folder above it"
        return
    try:
        names = [p.name for p in folder.iterdir() if not p.name.startswith(".")]
    except OSError as error:
        skipped[folder] = f"it cannot be opened ({error.strerror})"
        return
    paths = [folder / name for name in sorted(names) if name.lower() not in clutter]
    if not paths:
        skipped[folder] = "the folder is empty"
    for path in paths:
        # Unlike a Path's methods, these never raise.
        if os.path.isfile(path):  # noqa: PTH113
            yield path
        elif os.path.isdir(path):  # noqa: PTH112
            yield from files_in(path, skipped, (*above, real))
        else:
            skipped[path] = "it is a broken link, or not a file"


def name_of(path: Path, folder: Path) -> str:
    """Valid text, whatever bytes the name holds, which no spreadsheet takes for a formula."""
    inside = "/".join(path.parts[len(folder.parts) :])
    return "./" + os.fsencode(inside).decode("utf-8", "backslashreplace")


def open_picture(path: Path, side: int = 112) -> np.ndarray:
    """Upright, opaque and squeezed to a square: (side, side, 3) bytes."""
    formats = ["JPEG", "PNG", "GIF", "BMP", "TIFF", "WEBP", "AVIF", "PPM"]
    with Image.open(path, formats=formats) as file:
        file.draft(None, (2 * side, 2 * side))  # a JPEG can be decoded small
        if file.width * file.height > 60_000_000:
            raise ValueError("over 60 million pixels")
        picture = ImageOps.exif_transpose(file)
    if picture.mode.startswith(("I", "F")):
        picture = to_eight_bits(picture)
    picture = picture.convert("RGBA" if picture.has_transparency_data else "RGB")
    picture = picture.resize((side, side), Image.Resampling.BICUBIC)
    return np.asarray(flatten(picture) if picture.mode == "RGBA" else picture)


def to_eight_bits(picture: Image.Image) -> Image.Image:
    """Pillow would clip deep grey to white. A 16-bit file often holds only 8 or 12."""
    values = np.nan_to_num(np.asarray(picture, dtype=np.float32), posinf=0).clip(0)
    brightest = values.max()
    white = next((top for top in (1, 255, 4095, 65535) if brightest <= top), brightest)
    return Image.fromarray(np.round(values / white * 255).astype(np.uint8))


def flatten(picture: Image.Image) -> Image.Image:
    """Lay it on white, or on black if it is a white shape that would vanish."""
    for colour in ("white", "black"):
        flat = Image.alpha_composite(Image.new("RGBA", picture.size, colour), picture)
        if np.asarray(flat).min() < 240:
            break
    return flat.convert("RGB")


def shrink(pictures: np.ndarray, side: int) -> np.ndarray:
    return np.array([Image.fromarray(picture).resize((side, side)) for picture in pictures])


def as_fractions(pictures: np.ndarray) -> np.ndarray:
    """A row of numbers from 0 to 1 for each picture."""
    return pictures.reshape(len(pictures), -1).astype(np.float32) / 255
