"""Threads, Ctrl-C and progress for calls into the extension."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from rkpd import _core
from rkpd._arguments import as_integer

type Report = Callable[[str, float], object]

_report: ContextVar[Report | None] = ContextVar("rkpd_progress", default=None)


def execution(threads: int | None) -> _core.Execution:
    """To the extension, 0 threads means the default."""
    return _core.Execution(0 if threads is None else as_integer(threads, "threads", least=1), _report.get())


@contextmanager
def progress(report: Report | None = None) -> Iterator[None]:
    """Show the progress of long calls in this block on stderr, or pass it to `report(stage, fraction)`."""
    width = 0

    def show(stage: str, fraction: float) -> None:
        nonlocal width
        line = f"{stage} {fraction:.0%}" if fraction else stage
        width = max(width, len(line))
        print("\r" + line.ljust(width), end="", file=sys.stderr, flush=True)

    try:
        with _report.set(report or show):
            yield
    finally:
        if width:
            print("\r" + " " * width, end="\r", file=sys.stderr, flush=True)
