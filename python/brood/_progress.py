import contextlib
import math
import sys
import time
from typing import Self

from . import _core

# Work that ends sooner shows nothing.
_FIRST_SECONDS = 2.0


class Display:
    """Shows long work on standard error: one line that changes, or for a log a few lines."""

    def __init__(self, quiet: bool) -> None:
        self._due = math.inf if quiet else time.monotonic() + _FIRST_SECONDS
        self._start = time.monotonic()
        self._width = 0
        self._live = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._width > 0:
            self._write("\r" + " " * self._width + "\r")

    def show(self, line: str) -> None:
        now = time.monotonic()
        if now < self._due:
            return
        if self._live:
            self._width = max(self._width, len(line))
            self._write("\r" + line.ljust(self._width))
        else:
            self._write(line + "\n")
        self._due = now + (0.2 if self._live else min(max((now - self._start) / 2, 2), 60))

    def update(self, progress: _core.Progress, run: _core.Run) -> float:
        """Returns the run's seconds at which it wants to hear again."""
        if time.monotonic() >= self._due:
            spent = (progress.generation, progress.evaluations, progress.seconds)
            done = max((a / b for a, b in zip(spent, run.limits(), strict=True) if b), default=0)
            self.show(
                f"{min(done, 1):4.0%}  {progress.seconds:.1f} s  generation {progress.generation}"
                f"  evaluations {progress.evaluations}  best {progress.best_fitness:.6g}"
            )
        return progress.seconds + self._due - time.monotonic()

    def _write(self, text: str) -> None:
        # A search is worth more than its progress.
        with contextlib.suppress(OSError, ValueError, AttributeError):
            sys.stderr.write(text)
            sys.stderr.flush()
