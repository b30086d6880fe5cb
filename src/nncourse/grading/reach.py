"""Which of a notebook's failed lines an answer depends on, going by the names that each uses."""

import ast
import builtins
import functools
import symtable
from collections.abc import Iterator
from dataclasses import dataclass, field
from types import ModuleType
from typing import Any, TypedDict

from nncourse.grading.doubts import ASKS_WHERE

ANYTHING = "*"  # what `import *` and `%run` define
BLOCKS = (ast.If, ast.With, ast.Try, ast.For, ast.While)


class Trouble(TypedDict):
    line: str
    problem: str  # completes "The line ..."
    doubt: bool  # whether the surroundings may be why


@dataclass
class Statement:
    node: ast.stmt | None  # None if Python could not read it; `source` and `names` then stand in
    problem: str = ""  # why it did not finish
    doubt: bool = False
    nested: bool = False  # inside an `if` or a `with`, so perhaps never reached
    source: str = ""
    names: set[str] = field(default_factory=set)

    @functools.cached_property
    def text(self) -> str:
        return ast.unparse(self.node) if self.node else self.source

    @functools.cached_property
    def _symbols(self) -> symtable.SymbolTable:
        try:
            return symtable.symtable(self.text if self.node else "", "<cell>", "exec")
        except SyntaxError:  # `await`, which only a notebook allows outside a function
            return symtable.symtable("", "<cell>", "exec")

    @functools.cached_property
    def binds(self) -> set[str]:
        if self.text.endswith("import *") or "run_line_magic('run'" in self.text:
            return {ANYTHING}
        symbols = self._symbols.get_symbols()
        return self.names | {s.get_name() for s in symbols if s.is_assigned() or s.is_imported()}

    @functools.cached_property
    def reads(self) -> set[str]:
        """The notebook's variables that it uses, now or when one of its functions is called."""
        return set(_globals_read(self._symbols))

    def writes(self, namespace: dict[str, Any]) -> set[str]:
        """What it binds, and the variables that it may change in place."""
        if self.node is None or isinstance(self.node, ast.FunctionDef | ast.ClassDef):
            return self.binds
        changed = set()
        for node in ast.walk(self.node):
            if isinstance(node, ast.Attribute | ast.Subscript) and isinstance(node.ctx, ast.Store):
                changed.add(_root(node))
            match node:
                case ast.Expr(ast.Call(ast.Attribute() as method)):
                    changed.add(_root(method))
        modules = {name for name in changed if isinstance(namespace.get(name), ModuleType)}
        return self.binds | (changed - modules)


def lost_names(log: list[Statement]) -> set[str]:
    """What would have been defined, but for the surroundings."""
    lost: set[str] = set()
    for statement in log:
        if statement.problem and (statement.doubt or statement.reads & lost):
            lost |= statement.binds
    return lost


def troubles(log: list[Statement], answers: list[str], namespace: dict[str, Any]) -> list[Trouble]:
    """The failed lines that may be why a task with these names fails."""
    needed = _needed(log, answers, namespace)
    missing = {name for name in needed if name not in namespace and not hasattr(builtins, name)}
    standing: dict[str, list[Trouble]] = {}  # by the name whose value is in question
    for statement in log:
        writes = statement.writes(namespace)
        problem, doubt = statement.problem, statement.doubt
        if ANYTHING in writes:
            writes = missing | set(answers)
        if not problem and (skipped := _set_elsewhere(statement) & missing):
            writes, problem, doubt = skipped, f"leaves `{min(skipped)}` undefined here", True
        # A function looks its variables up when it is called; anything else has used them by now.
        used = set() if _is_definition(statement) else statement.reads
        inherited = [trouble for name in sorted(used) for trouble in standing.get(name, [])]
        if problem:
            own: Trouble = {"line": _first_line(statement), "problem": problem, "doubt": doubt}
            for name in writes:
                standing[name] = _distinct([*standing.get(name, []), *inherited, own])
        elif not statement.nested and not isinstance(statement.node, BLOCKS):
            for name in statement.binds:
                standing[name] = _distinct(inherited)
    return _distinct([trouble for name in sorted(needed) for trouble in standing.get(name, [])])


def _distinct(found: list[Trouble]) -> list[Trouble]:
    """The first few that differ, with those in doubt first."""
    by_line = {trouble["line"]: trouble for trouble in found}
    return sorted(by_line.values(), key=lambda trouble: not trouble["doubt"])[:3]


def _is_definition(statement: Statement) -> bool:
    return not statement.problem and isinstance(statement.node, ast.FunctionDef | ast.ClassDef)


def _needed(log: list[Statement], answers: list[str], namespace: dict[str, Any]) -> set[str]:
    sources: dict[str, set[str]] = {}
    for statement in log:
        # The lines of an `if` or a `with` that ran are in the log themselves.
        if statement.problem or not isinstance(statement.node, ast.If | ast.With):
            for name in statement.writes(namespace):
                sources.setdefault(name, set()).update(statement.reads)
    needed: set[str] = set()
    waiting = set(answers)
    while waiting:
        name = waiting.pop()
        needed.add(name)
        waiting |= sources.get(name, set()) - needed
    return needed


def _globals_read(table: symtable.SymbolTable) -> Iterator[str]:
    for symbol in table.get_symbols():
        if symbol.is_referenced() and symbol.is_global():
            yield symbol.get_name()
    for child in table.get_children():
        yield from _globals_read(child)


def _root(node: ast.expr) -> str:
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return node.id if isinstance(node, ast.Name) else ""


def _set_elsewhere(statement: Statement) -> set[str]:
    """The names that an `if` may define only on another machine, such as one with a GPU."""
    if not isinstance(statement.node, ast.If):
        return set()
    if ASKS_WHERE.search(ast.unparse(statement.node.test)):
        return statement.binds
    aliases = (node for node in ast.walk(statement.node) if isinstance(node, ast.alias))
    return {alias.asname or alias.name.partition(".")[0] for alias in aliases}


def _first_line(statement: Statement) -> str:
    return statement.text.partition("\n")[0][:120]
