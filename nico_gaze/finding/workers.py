"""Where slow work runs. Live, it must not hold up a frame; on a recording, the result must not depend on its speed."""

import os
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")


class Worker:
    def __init__(self, live: bool, niceness: int = 0) -> None:
        def step_back() -> None:
            thread = threading.get_native_id()
            os.setpriority(os.PRIO_PROCESS, thread, max(os.getpriority(os.PRIO_PROCESS, thread), niceness))

        self._thread = ThreadPoolExecutor(1, "lookout", step_back) if live else None

    def submit(self, work: Callable[[], T]) -> Future[T]:
        if self._thread:
            return self._thread.submit(work)
        done: Future[T] = Future()
        done.set_result(work())
        return done

    def close(self) -> None:
        if self._thread:
            self._thread.shutdown(wait=False, cancel_futures=True)
