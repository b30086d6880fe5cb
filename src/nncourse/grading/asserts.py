"""Make a check's `assert` say what it saw, and keep it out of the student's hands.

An assert runs beside the student's code. So its built-in and imported names are the check's own,
and a comparison with an object that decides the outcome for itself is reported to the judge.
"""

import ast
import builtins
import functools
import inspect
import itertools
import traceback
import types
from collections.abc import Callable
from typing import Any

from nncourse.grading.cases import by_hand, call, raised, result, target
from nncourse.grading.schema import Case
from nncourse.grading.values import describe, plain

CHECK_FILE = "<check>"
RECORDER = "__check__"
KINDS: dict[str, Callable[..., Case]] = {f.__name__: f for f in (call, result, by_hand, target)}
MAX_SHOWN = 6  # values, of one assert
MAX_INSPECTED = 10_000  # items, of one operand
COMPARISONS = ("__eq__", "__ne__", "__lt__", "__le__", "__gt__", "__ge__", "__contains__")
HONEST = {"collections", "fractions", "numpy", "pandas", "pathlib", "scipy", "sympy", "torch"}


class Failed(AssertionError):
    """One of the check's own asserts does not hold."""

    words = ""


class Recorder:
    """What the rewritten code calls. `own` holds the set-up's names."""

    def __init__(self, own: dict[str, Any]) -> None:
        self.own = vars(builtins) | own
        self._seen: dict[str, dict[str, Any]] = {}  # by assert, then by expression
        self._overloaded: set[str] = set()
        self.cases: list[Case] = []

    def begin(self, claim: str) -> None:
        self._seen[claim] = {}

    def see(self, claim: str, expression: str, compared: bool, value: Any) -> Any:
        self._seen.setdefault(claim, {})[expression] = value
        if compared and _has_own_rule(value):
            self._overloaded.add(claim)
        return value

    def case(self, kind: str, /, *arguments: Any, **options: Any) -> None:
        self.cases.append(KINDS[kind](*arguments, **options))

    def failure(self, claim: str, message: Any = "") -> Failed:
        seen = [
            f"{expression} is {_shown(value)}"
            for expression, value in self._seen[claim].items()
            if not (inspect.isclass(value) or inspect.isroutine(value))
        ]
        error = Failed(message)
        lines = [str(message)[:1_000], f"This does not hold: {claim}", *seen[-MAX_SHOWN:]]
        error.words = "\n".join(filter(None, lines))
        return error

    def all_held(self) -> Case:
        held = sorted(self._overloaded)
        return {"label": "the asserts", "value": None, "rtol": 0, "atol": 0, "asserts": held}


@functools.cache
def has_asserts(check: str) -> bool:
    """Those of numpy, torch and unittest count too."""
    return any(
        isinstance(node, ast.Assert)
        or (isinstance(node, ast.Call) and "assert" in ast.unparse(node.func).lower())
        for node in ast.walk(ast.parse(check))
    )


@functools.cache
def compiled(check: str, own: frozenset[str] | None = None) -> types.CodeType:
    """The code, which needs a `Recorder` called `RECORDER`. A plain cell gives its `own` names."""
    tree = _Asserts().visit(ast.parse(check))
    if own is not None:
        tree = _PlainCell(own).visit(tree)
    return compile(ast.fix_missing_locations(tree), CHECK_FILE, "exec")


@functools.cache
def own_names(check: str, stub: str, setup: str) -> frozenset[str]:
    """The built-in and imported names, less those that the check or the student is to define."""
    imports = [
        node for node in ast.parse(setup).body if isinstance(node, ast.Import | ast.ImportFrom)
    ]
    names = {name for name in vars(builtins) if not name.startswith("_")} - {"super"}
    names |= _bound(ast.Module([*imports], []))
    return frozenset(names - _bound(ast.parse(check)) - _bound(ast.parse(stub)))


def stopped_by(error: BaseException, check: str, is_plain: bool) -> Case:
    """The case that ends a check which raised."""
    if isinstance(error, Failed):
        return {"label": "an assert", "failed": error.words}
    numbers = [
        number
        for frame, number in traceback.walk_tb(error.__traceback__)
        if frame.f_code.co_filename == CHECK_FILE
    ]
    statement = _statement_at(check, numbers[0]) if numbers and is_plain else ""
    case = raised(f"`{statement}`" if statement else "your code", error)
    # pytest's `raises` fails with an error of its own, called Failed.
    is_failure = isinstance(error, AssertionError) or type(error).__name__ == "Failed"
    if is_failure and not case["line"] and not case.get("doubt"):
        said = [str(error).strip()[:1_000], statement and f"This fails: {statement}"]
        words = "\n".join(line for line in "\n".join(said).split("\n") if line.strip())
        return {"label": "an assert", "failed": words or "One of the check's asserts fails."}
    return case


class _Asserts(ast.NodeTransformer):
    def visit_Assert(self, node: ast.Assert) -> list[ast.stmt]:
        claim = ast.unparse(node.test)
        test = _Operands(claim).visit(node.test)
        failure = _call("failure", ast.Constant(claim), *filter(None, [node.msg]))
        statements = [
            ast.Expr(_call("begin", ast.Constant(claim))),
            ast.If(ast.UnaryOp(ast.Not(), test), [ast.Raise(failure)], []),
        ]
        return [ast.copy_location(statement, node) for statement in statements]


class _Operands(ast.NodeTransformer):
    """Passes each side of a comparison, and each argument, through `Recorder.see`."""

    def __init__(self, claim: str) -> None:
        self._claim = claim

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        node.left, *node.comparators = (self._seen(n, True) for n in [node.left, *node.comparators])
        return node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        node.func = self.visit(node.func)
        node.args = [self._seen(argument, False) for argument in node.args]
        return node

    def _seen(self, node: ast.expr, compared: bool) -> ast.expr:
        text = ast.unparse(node)
        is_typed_out = not any(isinstance(inner, ast.Name) for inner in ast.walk(node))
        node = self.visit(node)
        if is_typed_out or isinstance(node, ast.Starred | ast.GeneratorExp | ast.Lambda):
            return node
        notes = [ast.Constant(self._claim), ast.Constant(text), ast.Constant(compared)]
        return _call("see", *notes, node)


class _PlainCell(ast.NodeTransformer):
    """It runs among the student's names, and has no function from which to yield its cases."""

    def __init__(self, own: frozenset[str]) -> None:
        self._own = own

    def visit_Expr(self, node: ast.Expr) -> ast.AST:
        self.generic_visit(node)
        if isinstance(call := node.value, ast.Call) and (kind := ast.unparse(call.func)) in KINDS:
            call.func, call.args = _of_recorder("case"), [ast.Constant(kind), *call.args]
        return node

    def visit_Name(self, node: ast.Name) -> ast.AST:
        if node.id not in self._own:
            return node
        found = ast.Subscript(_of_recorder("own"), ast.Constant(node.id), ast.Load())
        return ast.copy_location(found, node)

    def visit_MatchClass(self, node: ast.MatchClass) -> ast.AST:
        return node  # a pattern must name its class


def _call(method: str, *arguments: ast.expr) -> ast.Call:
    return ast.Call(_of_recorder(method), list(arguments), [])


def _of_recorder(name: str) -> ast.Attribute:
    return ast.Attribute(ast.Name(RECORDER, ast.Load()), name, ast.Load())


def _bound(tree: ast.AST) -> set[str]:
    """In any scope."""
    names = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            names.add(node.id)
        elif isinstance(node, ast.arg):
            names.add(node.arg)
        elif isinstance(node, ast.alias):
            names.add(node.asname or node.name.partition(".")[0])
        elif isinstance(name := getattr(node, "name", None), str):
            names.add(name)
    return names


def _statement_at(check: str, line: int) -> str:
    statements = [node for node in ast.walk(ast.parse(check)) if isinstance(node, ast.stmt)]
    around = [node for node in statements if node.lineno <= line <= (node.end_lineno or 0)]
    return ast.unparse(around[-1]).split("\n")[0][:200] if around else ""


def _has_own_rule(operand: Any) -> bool:
    """Whether it, or something in it, is compared by code that may be the student's."""
    waiting = [operand]
    for _ in range(MAX_INSPECTED):
        if not waiting:
            break
        value = waiting.pop()
        if _overloads(type(value)):
            return True
        if isinstance(value, list | tuple | set | frozenset | dict):
            items = value.values() if isinstance(value, dict) else value
            waiting += itertools.islice(items, MAX_INSPECTED)
    return False


def _overloads(kind: type) -> bool:
    if kind in (bool, int, float, str):
        return False
    methods = (getattr(kind, name, None) for name in COMPARISONS)
    modules = (getattr(method, "__module__", None) for method in methods)  # none, if written in C
    return any(module and module.partition(".")[0] not in HONEST for module in modules)


def _shown(value: Any) -> str:
    """An assert tells a tuple from a list, and 0.3 from 0.1 + 0.2, so the words must too."""
    kind = type(value)
    if kind in (float, tuple, range, list, dict):
        text = repr(value)
        if len(text) <= 200 and " at 0x" not in text:
            return text
    if inspect.isgenerator(value) or hasattr(value, "__next__"):
        return f"a {kind.__name__}"
    words = describe(plain(value))
    is_unusual = hasattr(value, "__len__") and kind not in (str, list, dict)
    return f"{words} ({kind.__name__})" if is_unusual else words
