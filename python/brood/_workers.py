"""Scores several points at once."""

import contextlib
import multiprocessing
import os
import queue
import signal
import threading
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ProcessPoolExecutor
from functools import partial
from multiprocessing.context import ForkContext, ForkProcess
from typing import Any

import numpy as np

from ._arrays import Doubles
from ._scoring import Answers

Score = Callable[[Doubles], Doubles]

# In a worker: its parent's function, which a fork brings along without pickling it.
_inherited: Score


class _Pool:
    def __init__(self, executor: Executor, score: Score, width: int) -> None:
        self._executor, self._score, self._width = executor, score, width
        # Those that the next batch will have again.
        self._started: dict[bytes, list[Future[Doubles]]] = defaultdict(list)

    def __call__(self, batch: bytearray, due: int) -> Answers:
        points = np.frombuffer(batch).reshape(-1, self._width)
        ended: queue.SimpleQueue[tuple[int, Future[Doubles]]] = queue.SimpleQueue()
        waiting = {}
        for row, genes in enumerate(points):
            earlier = self._started.get(genes.tobytes())
            waiting[row] = (
                earlier.pop() if earlier else self._executor.submit(self._score, genes[None])
            )
            waiting[row].add_done_callback(partial(lambda k, done: ended.put((k, done)), row))
        self._started.clear()
        try:
            left = due
            while left > 0:
                try:
                    row, future = ended.get(timeout=0.05)
                except queue.Empty:
                    yield None
                    continue
                del waiting[row]
                if future.exception() is not None:
                    yield from [
                        (k, f.result().tobytes()) for k, f in waiting.items() if _succeeded(f)
                    ]
                yield row, future.result().tobytes()
                left -= row < due
        finally:
            for row, future in waiting.items():
                self._started[points[row].tobytes()].append(future)

    def cancel(self) -> None:
        for futures in self._started.values():
            for future in futures:
                future.cancel()


@contextlib.contextmanager
def pool_of(score: Score, width: int, workers: int, executor: Executor | None) -> Iterator[_Pool]:
    """For points of `width` variables: in the `executor`, or else in forks of this process."""
    with contextlib.ExitStack() as stack:
        if executor is None:
            yield _Pool(stack.enter_context(_forks(score, workers)), _score_inherited, width)
        else:
            pool = _Pool(executor, score, width)
            stack.callback(pool.cancel)
            yield pool


def _succeeded(future: Future[Doubles]) -> bool:
    return future.done() and not future.cancelled() and future.exception() is None


@contextlib.contextmanager
def _forks(score: Score, workers: int) -> Iterator[Executor]:
    processes: list[ForkProcess] = []

    def start(**arguments: Any) -> ForkProcess:
        processes.append(ForkProcess(**arguments))
        return processes[-1]

    context = ForkContext()
    vars(context)["Process"] = start  # An executor has no way to end a call that has begun.
    with ProcessPoolExecutor(workers, context, _become_worker, (score,)) as executor:
        try:
            executor.submit(int).result()  # Forks now, before the run holds any lock.
            yield executor
        finally:
            for process in processes:
                if process.pid is not None:
                    process.kill()


def _become_worker(score: Score) -> None:
    global _inherited
    _inherited = score
    np.random.seed()  # Or every worker would draw the same noise.
    signal.signal(signal.SIGINT, lambda *_: None)  # The parent decides what Ctrl-C does.
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if (parent := multiprocessing.parent_process()) is not None:
        parent.join()
        os._exit(1)


def _score_inherited(points: Doubles) -> Doubles:
    return _inherited(points)
