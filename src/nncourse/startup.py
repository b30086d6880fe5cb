"""Spare the package's own processes an import that they never use."""

import sys


def skip_iri_grammar() -> None:
    """If this is installed, jsonschema spends most of a second on it as nbformat is imported.

    It only checks a format of addresses that no notebook's schema has.
    """
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
