"""Search files as a determined student would: unzipped, decoded and with PDFs as text."""

import base64
import binascii
import contextlib
import gzip
import io
import json
import re
import zipfile
import zlib

from pypdf import PdfReader

# A run of base64, which a notebook may have broken into lines.
BASE64 = re.compile(rb"[A-Za-z0-9+/]{60,}(?:\n[A-Za-z0-9+/]+)*={0,2}")
TAG = re.compile(rb"<[^<>]*>")


def found_in(files, marks):
    """{mark: the names of the files that hold it}, for {name: content} and {mark: pattern}."""
    found = {}
    for name, content in files.items():
        for reading in readings(content):
            for mark, pattern in marks.items():
                if re.search(pattern.encode(), reading, re.IGNORECASE):
                    found.setdefault(mark, set()).add(name)
    return found


def folder_files(folder, without=()):
    files = (file for file in folder.rglob("*") if file.is_file())
    named = {file.relative_to(folder).as_posix(): file for file in files}
    return {name: file.read_bytes() for name, file in named.items() if not name.startswith(without)}


def readings(content):
    yield content
    for inner in _inside(content):
        yield from readings(inner)


def _inside(content):
    if content.startswith(b"PK\x03\x04"):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            return [archive.read(name) for name in archive.namelist()]
    if content.startswith(b"\x1f\x8b"):  # Pagefind's fragments and index too
        return [gzip.decompress(content)]
    if content.startswith(b"%PDF"):
        return [page.extract_text().encode() for page in PdfReader(io.BytesIO(content)).pages]
    with contextlib.suppress(zlib.error):
        return [zlib.decompress(content)]
    if content.startswith((b"{", b"[")):
        with contextlib.suppress(ValueError):
            return [text.encode() for text in _strings(json.loads(content))]
    inside = []
    for run in BASE64.findall(content):
        with contextlib.suppress(binascii.Error):
            inside.append(base64.b64decode(run))
    if b"</span>" in content:  # highlighting splits code up
        inside.append(BASE64.sub(b"", TAG.sub(b"", content)).replace(b"</span>", b""))
    return inside


def _strings(value):
    if isinstance(value, dict):
        return [text for item in value.values() for text in _strings(item)]
    if isinstance(value, list):
        if all(isinstance(item, str) for item in value):  # a notebook's lines
            return ["".join(value)]
        return [text for item in value for text in _strings(item)]
    return [value] if isinstance(value, str) else []
