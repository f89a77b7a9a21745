"""The judge's side: a long-lived process for the subject, which can be killed at any moment."""

import contextlib
import math
import os
import selectors
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from multiprocessing import Pipe
from pathlib import Path
from typing import Any

import psutil

from properties.observation import Observation
from properties.subjects.history import History
from properties.subjects.loading import AdapterError
from properties.subjects.request import Breakdown, Claims, Compiling, Request
from properties.subjects.source import Source

_START = (
    "import sys; sys.path.insert(0, sys.argv.pop(1)); "
    "from properties.subjects.serve import serve; del sys.path[0]; serve(int(sys.argv.pop(1)))"
)
#: Its input ends when the judge dies, however it dies. It then kills the subject's whole group.
_GUARD = 'read line; kill -s KILL -- "-$0"'
_TICK = 0.05
_KEPT_OUTPUT = 600
_LONGEST_COMPILATION = 600.0


@dataclass(frozen=True)
class Limits:
    """For one fit: seconds, not counting time spent waiting for a core, and megabytes of growth.

    ``review`` is a time, and a function that then says whether it is worth waiting any longer.
    """

    seconds: float
    megabytes: float
    review: tuple[float, Callable[[], bool]] | None = None


_LOADING = Limits(seconds=120, megabytes=8192)


class Worker:
    """Starts its process when it is first needed, and again after each kill."""

    def __init__(self) -> None:
        self.starts = 0
        self.history = History()
        self._process: _Process | None = None
        self._loaded: dict[Source, tuple[int, Claims]] = {}
        self.unanswered = 0
        """The number of requests that were sent ahead, and are yet to be observed."""

    @property
    def is_cold(self) -> bool:
        """No fit has finished in this process, so the next may have to import or start things."""
        return self._process is None or not self._process.has_fitted

    @property
    def last_seconds(self) -> float:
        """What the last fit used of its time limit."""
        return 0.0 if self._process is None else self._process.last_seconds

    def claims(self, source: Source) -> Claims:
        if source not in self._loaded:
            answer = self._ask(source, _LOADING)
            if isinstance(answer, Breakdown):
                raise AdapterError(f"cannot load {source.name}. {answer.explanation}")
            self._loaded[source] = len(self._loaded), answer
        return self._loaded[source][1]

    def observe(
        self, source: Source, request: Request, limits: Limits, ahead: Sequence[Request] = ()
    ) -> Observation | Breakdown:
        """Those ``ahead`` are fitted without a pause, and must be observed next and in order."""
        self.claims(source)
        self.history.add(*request.earlier, request.problem)
        message = None if self.unanswered else (self._loaded[source][0], [request, *ahead])
        self.unanswered = self.unanswered - 1 if self.unanswered else len(ahead)
        answer = self._ask(message, limits)
        return answer if isinstance(answer, Breakdown) else replace(answer, points=request.points)

    def stop(self) -> None:
        if self._process is not None:
            self._process.kill()
        self._process, self._loaded, self.history, self.unanswered = None, {}, History(), 0

    def _ask(self, message: Any, limits: Limits) -> Any:
        if self._process is None:
            self._process, self.starts = _Process(), self.starts + 1
        try:
            answer = self._process.ask(message, limits)
        except _LostError as lost:
            self.stop()
            return lost.args[0]
        except BaseException:
            self.stop()
            raise
        if isinstance(answer, AdapterError):
            if self.unanswered:
                self.stop()
            raise answer
        return answer


class _LostError(Exception):
    """The process is dead or must be killed. The argument is the `Breakdown`."""


class _Process:
    def __init__(self) -> None:
        self._connection, theirs = Pipe()
        root, descriptor = str(Path(__file__).parents[2]), theirs.fileno()
        self._child = subprocess.Popen(
            [sys.executable, "-P", "-c", _START, root, str(descriptor)],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            pass_fds=[descriptor],
            start_new_session=True,
            env={"PYTHONHASHSEED": "0", **os.environ},
        )
        theirs.close()
        self._guard = subprocess.Popen(
            ["/bin/sh", "-c", _GUARD, str(self._child.pid)],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        assert self._child.stdout is not None
        self._output, self._tail = self._child.stdout, b""
        self.last_seconds, self.has_fitted = 0.0, False
        self._selector = selectors.DefaultSelector()
        self._selector.register(self._connection, selectors.EVENT_READ)
        self._selector.register(self._output, selectors.EVENT_READ)

    def ask(self, message: Any, limits: Limits) -> Any:
        """With no message, it waits for the next answer to the last one."""
        meter = _Meter(self._child.pid, limits)
        try:
            if message is not None:
                self._tail = b""
                self._connection.send(message)
            # It may have died on a later request than the one whose answer is due.
            while self._child.poll() is None or self._connection.poll():
                ready = {key.fileobj for key, _ in self._selector.select(_TICK)}
                if self._output in ready:
                    self._drain()
                if self._connection in ready:
                    if not isinstance(answer := self._connection.recv(), Compiling):
                        self.last_seconds = meter.seconds
                        self.has_fitted |= isinstance(answer, Observation)
                        return answer
                    meter.compiling = answer.active
                meter.check()
        except EOFError, OSError, psutil.NoSuchProcess:
            pass
        raise _LostError(self._death())

    def kill(self) -> None:
        for process in _family(self._child.pid):  # Some may have left the group.
            with contextlib.suppress(psutil.Error):
                process.kill()
        self._guard.communicate()
        self._child.wait()
        for resource in (self._selector, self._connection, self._output):
            resource.close()

    def _drain(self) -> None:
        """Keep the end of what the subject prints, and drop the rest."""
        if chunk := os.read(self._output.fileno(), 1 << 16):
            self._tail = (self._tail + chunk)[-_KEPT_OUTPUT:]
        else:
            self._selector.unregister(self._output)

    def _death(self) -> Breakdown:
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._child.wait(1)
        if any(key.fileobj is self._output for key, _ in self._selector.select(0)):
            self._drain()
        code = self._child.returncode
        how = "closed its connection" if code is None else f"exited with code {code}"
        if code is not None and code < 0:
            how = f"was ended by a signal ({signal.strsignal(-code)})"
        printed = self._tail.decode(errors="replace").strip()
        last_words = f" Its last output:\n{printed}" if printed else ""
        text = f"The subject's process {how}.{last_words}"
        return Breakdown("returns", text, manner="ends its process")


class _Meter:
    """The time and memory that one fit has used. A busy machine must not look like a hang."""

    def __init__(self, pid: int, limits: Limits) -> None:
        self.compiling = False
        self._pid, self._limits = pid, limits
        self._started = self._read_at = time.monotonic()
        self.seconds, self._cpu, self._least_memory = 0.0, math.inf, math.inf

    def check(self) -> None:
        now = time.monotonic()
        if (passed := now - self._read_at) < _TICK:
            return
        cpu, memory, running = _usage(self._pid)
        worked = min(passed, max(0.0, cpu - self._cpu)) if running else min(passed, 2 * _TICK)
        self._read_at, self._cpu = now, cpu
        if self.compiling and now - self._started < _LONGEST_COMPILATION:
            self._least_memory = math.inf
            return
        self.seconds += worked
        self._least_memory = min(self._least_memory, memory)
        if memory - self._least_memory > self._limits.megabytes:
            text = f"The subject was stopped after growing by {self._limits.megabytes:.0f} MB."
            raise _LostError(Breakdown("bounded_memory", text))
        review = self._limits.review
        if review is not None and self.seconds > review[0]:
            seconds = self._limits.seconds if review[1]() else review[0]
            self._limits = Limits(seconds, self._limits.megabytes)
        if self.seconds > self._limits.seconds:
            text = f"The subject was stopped after {self._limits.seconds:.2g} s with no answer."
            raise _LostError(Breakdown("terminates", text))


def _family(pid: int) -> list[psutil.Process]:
    try:
        root = psutil.Process(pid)
        return [root, *root.children(recursive=True)]
    except psutil.NoSuchProcess:
        return []


def _usage(pid: int) -> tuple[float, float, bool]:
    """CPU seconds, resident megabytes, and whether any process of the family wants a core."""
    cpu, memory, running = 0.0, 0.0, False
    for process in _family(pid):
        with contextlib.suppress(psutil.Error), process.oneshot():
            cpu += sum(process.cpu_times()[:4])
            memory += process.memory_info().rss / 2**20
            running |= process.status() in (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)
    return cpu, memory, running
