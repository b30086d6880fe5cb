"""Which family of model suits your data: `verdict` in Python, `nncourse compare` in a shell."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from nncourse.compare.result import Verdict, verdict

__all__ = ["Verdict", "verdict"]


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that `nncourse --help` does not wait for pandas.
    if name not in __all__:
        raise AttributeError(name)
    from nncourse.compare import result

    return getattr(result, name)
