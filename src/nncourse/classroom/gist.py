"""An answer without what a copier would change first: names, comments, layout and punctuation."""

import contextlib
import io
import keyword
import re
import tokenize
from collections.abc import Iterator

Tokens = tuple[str, ...]


def sentences(text: str) -> Iterator[Tokens]:
    for sentence in re.split(r"[.?!:]\s|\n\s*\n|。", text.casefold()):
        # Chinese and Japanese put no space between words.
        yield tuple(re.findall(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+", sentence))


def statements(code: str) -> Iterator[Tokens]:
    """With no comments, docstrings or layout, and with one name for every variable."""
    unindented = "\n".join(line.strip() for line in code.splitlines()) + "\n"
    statement: list[str] = []
    with contextlib.suppress(tokenize.TokenError, SyntaxError, ValueError):  # compare what there is
        for token in tokenize.generate_tokens(io.StringIO(unindented).readline):
            if token.type == tokenize.NEWLINE:
                if set(statement) != {"<text>"}:
                    yield tuple(statement)
                statement = []
            elif token.type == tokenize.NAME:
                is_attribute = statement[-1:] == ["."] and statement[-2:-1] != ["self"]
                is_kept = is_attribute or keyword.iskeyword(token.string)
                statement.append(token.string if is_kept or token.string == "self" else "<name>")
            elif token.type == tokenize.STRING:
                statement.append("<text>")
            elif token.type in (tokenize.OP, tokenize.NUMBER):
                statement.append(token.string)
    yield tuple(statement)
