"""Graph search."""

from collections.abc import Callable, Iterable


def reachable(starts: Iterable[str], links: Callable[[str], Iterable[str]]) -> set[str]:
    """Return the starts, and every name that some chain of links leads to from one."""
    reached, waiting = set(), list(starts)
    while waiting:
        if (name := waiting.pop()) not in reached:
            reached.add(name)
            waiting += links(name)
    return reached
