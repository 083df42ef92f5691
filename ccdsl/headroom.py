"""The two settings of CPython that stand in the way of a big pack or a long command."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from ccdsl.limits import MAX_DEPTH

_FRAMES_NEEDED = 40 * MAX_DEPTH  # Each nested event or bracket takes several Python frames.


def allow_deep_nesting() -> None:
    if sys.getrecursionlimit() < _FRAMES_NEEDED:
        sys.setrecursionlimit(_FRAMES_NEEDED)


@contextmanager
def building_up() -> Iterator[None]:
    """Pause garbage collection, which can double the time of a job whose data only grows."""
    allow_deep_nesting()
    was_on = gc.isenabled()
    try:
        gc.disable()
        yield
    finally:
        if was_on:
            gc.enable()
