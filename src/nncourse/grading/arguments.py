"""Notice when a student's function changes what it was given, or fails for its surroundings."""

import ast
import contextlib
import functools
import inspect
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from nncourse.grading.cases import raised
from nncourse.grading.schema import Case

MAX_DEPTH = 4


class Watcher:
    """Watches the functions and methods of a stub. Parameters go by their names in the stub."""

    def __init__(self, stub: ast.Module) -> None:
        self.changed: list[tuple[str, str]] = []  # function, parameter
        self.doubts: list[Case] = []  # noted here, since a check may catch the error
        self._stub = stub
        self._inside = False

    def function(self, name: str, theirs: Any) -> Any:
        for node in self._stub.body:
            if isinstance(node, ast.FunctionDef) and node.name == name:
                return self._watched(node, theirs)
        return theirs

    @contextlib.contextmanager
    def methods(self, namespace: dict[str, Any]) -> Iterator[None]:
        with contextlib.ExitStack() as stack:
            for node in self._stub.body:
                if not isinstance(node, ast.ClassDef):
                    continue
                theirs = namespace.get(node.name)
                own = vars(theirs) if isinstance(theirs, type) else {}
                for method in node.body:
                    if isinstance(method, ast.FunctionDef) and method.name in own:
                        original = own[method.name]
                        stack.callback(setattr, theirs, method.name, original)
                        setattr(theirs, method.name, self._watched(method, original))
            yield

    def _watched(self, given: ast.FunctionDef, theirs: Any) -> Callable[..., Any]:
        if not inspect.isfunction(theirs):
            return theirs
        parameters = [parameter.arg for parameter in given.args.args]

        @functools.wraps(theirs)
        def watched(*args: Any, **kwargs: Any) -> Any:
            if self._inside:  # what their code passes to itself is its own affair
                return theirs(*args, **kwargs)
            passed = dict(zip(parameters, args)) | kwargs
            passed.pop("self", None)
            before = {name: _contents(value) for name, value in passed.items()}
            self._inside = True
            try:
                returned = theirs(*args, **kwargs)
            except Exception as error:
                if (case := raised(given.name, error)).get("doubt"):
                    self.doubts.append({**case, "note": "doubt"})
                raise
            finally:
                self._inside = False
            for name, value in passed.items():
                if _contents(value) != before[name] and (given.name, name) not in self.changed:
                    self.changed.append((given.name, name))
            return returned

        return watched


def _contents(value: Any, depth: int = 0) -> Any:
    """What data holds now. A model or a generator is there to be changed, so has no contents."""
    if depth > MAX_DEPTH:
        return None
    if isinstance(value, list | tuple):
        return [_contents(item, depth + 1) for item in value]
    if isinstance(value, dict):
        return {key: _contents(item, depth + 1) for key, item in value.items()}
    if isinstance(value, int | float | str):
        return repr(value)  # so that nan equals itself
    if not hasattr(value, "__array__") or isinstance(value, type):
        return id(value)
    columns = list(getattr(value, "columns", []))
    array = np.asarray(value.detach().cpu() if hasattr(value, "detach") else value)
    entries = repr(array.tolist()) if array.dtype == object else array.tobytes()
    return array.shape, entries, columns
