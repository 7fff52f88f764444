"""Runs slow work off the main thread, and the coroutines that wait for it."""

import asyncio
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from enum import Enum, auto
from typing import Any

from rowlift_core.watch import Watch

type Work[T] = Callable[[Watch], T]
type Job = Coroutine[Any, Any, object]


class Lane(Enum):
    WIZARD = auto()  # one at a time, in order: every call on the wizard, its connector or its destination
    SIDE = auto()  # in parallel: History, exports, and reading the unchangeable values that the wizard returned


class Runner:
    """Pages reach this through `Activity`, which adds progress, cancelling and error banners."""

    def __init__(self, on_unexpected: Callable[[BaseException], None]) -> None:
        self._on_unexpected = on_unexpected
        self._pools = {Lane.WIZARD: ThreadPoolExecutor(1, "wizard"), Lane.SIDE: ThreadPoolExecutor(6, "side")}
        self._jobs: set[asyncio.Task[object]] = set()
        self._watches: list[Watch] = []

    @property
    def working(self) -> bool:
        return bool(self._watches)

    def spawn(self, job: Job) -> asyncio.Task[object]:
        """Keep a coroutine alive until it ends, and report whatever it raises."""
        task = asyncio.ensure_future(job)
        self._jobs.add(task)
        task.add_done_callback(self._ended)
        return task

    async def run[T](self, work: Work[T], watch: Watch | None = None, lane: Lane = Lane.WIZARD) -> T:
        """`work` is always called, even if cancelled while it queues: it stops only where it checks its watch."""
        watch = watch or Watch()
        self._watches.append(watch)
        try:
            return await asyncio.wrap_future(self._pools[lane].submit(work, watch))
        finally:
            self._watches.remove(watch)

    def close(self) -> None:
        """Cancel everything, and wait for the workers."""
        for watch in self._watches:
            watch.cancel()
        for job in self._jobs:
            job.cancel()
        for pool in self._pools.values():
            pool.shutdown(cancel_futures=True)

    def _ended(self, task: asyncio.Task[object]) -> None:
        self._jobs.discard(task)
        if not task.cancelled() and (error := task.exception()):
            self._on_unexpected(error)
