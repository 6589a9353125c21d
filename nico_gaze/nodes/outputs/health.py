"""A node's entry in `/diagnostics`: its rates and times, and each problem with its fix."""

import threading
import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from statistics import fmean

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.node import Node

from nico_gaze.problems import Problem

OK, WARN, ERROR = DiagnosticStatus.OK, DiagnosticStatus.WARN, DiagnosticStatus.ERROR
LOG_INTERVAL = 10.0  # seconds before a problem that comes and goes is logged again


class Health:
    def __init__(self, node: Node) -> None:
        self._node = node
        self._publisher = node.create_publisher(DiagnosticArray, "/diagnostics", 5)
        self.totals: Counter[str] = Counter()
        self._events: Counter[str] = Counter()
        self._times: dict[str, list[float]] = defaultdict(list)
        self._problems: dict[str, tuple[bytes, str]] = {}
        self._unpublished: dict[str, tuple[bytes, str]] = {}
        self._standing: dict[str, set[str]] = {}
        self._logged: dict[str, float] = {}
        self._since = time.monotonic()
        self._lock = threading.Lock()  # frames are handled on another thread than the timer that publishes

    def report(self, kind: str, message: str | None, level: bytes = WARN) -> None:
        """A problem stands until its kind is reported with None."""
        with self._lock:
            if message is None:
                self._problems.pop(kind, None)
                return
            now = time.monotonic()
            if kind not in self._problems and now - self._logged.get(kind, -LOG_INTERVAL) >= LOG_INTERVAL:
                self._logged[kind] = now
                self._node.get_logger().warning(message)
            self._problems[kind] = self._unpublished[kind] = level, message

    def report_all(self, source: str, problems: Iterable[Problem], level: bytes = WARN) -> None:
        """These replace the problems that `source` had before."""
        now = {problem.key: problem for problem in problems}
        for key in self._standing.get(source, set()) - now.keys():
            self.report(key, None)
        for key, problem in now.items():
            self.report(key, str(problem), level)
        self._standing[source] = set(now)

    def first_of(self, *kinds: str) -> str:
        """The message of the first of these that stands."""
        with self._lock:
            return next((self._problems[kind][1] for kind in kinds if kind in self._problems), "")

    def clear(self) -> None:
        with self._lock:
            self._problems.clear()

    def count(self, name: str) -> None:
        with self._lock:
            self._events[name] += 1

    def record(self, name: str, seconds: float) -> None:
        with self._lock:
            self._times[name].append(seconds)

    @contextmanager
    def timing(self, name: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self.record(name, time.perf_counter() - start)

    def publish(self) -> None:
        elapsed, self._since = time.monotonic() - self._since, time.monotonic()
        with self._lock:
            values = {f"{name} (Hz)": f"{count / elapsed:.1f}" for name, count in self._events.items()}
            values |= {f"{name} (ms)": f"{1000 * fmean(times):.2f}" for name, times in self._times.items()}
            values |= {name: str(total) for name, total in self.totals.copy().items()}
            problems = sorted((self._unpublished | self._problems).values(), reverse=True)
            self._events, self._unpublished = Counter(dict.fromkeys(self._events, 0)), {}
            self._times.clear()
        status = DiagnosticStatus(
            level=problems[0][0] if problems else OK,
            name=self._node.get_fully_qualified_name(),
            hardware_id="nico_gaze",
            message=" | ".join(message for _, message in problems) or "OK",
            values=[KeyValue(key=key, value=value) for key, value in values.items()],
        )
        array = DiagnosticArray(status=[status])
        array.header.stamp = self._node.get_clock().now().to_msg()
        self._publisher.publish(array)
