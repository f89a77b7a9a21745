"""The subject's side of the connection: load it, fit what is asked, and report what happened."""

import gc
import inspect
import random
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from multiprocessing.connection import Connection
from typing import Any

import numpy as np

from properties.observation import MalformedError
from properties.subjects.adapter import Adapter, FunctionAdapter
from properties.subjects.estimator import EstimatorAdapter
from properties.subjects.loading import AdapterError, describe_error
from properties.subjects.request import Breakdown, Compiling, Request
from properties.subjects.source import Source


def serve(descriptor: int) -> None:
    connection, adapters = Connection(descriptor), []
    warnings.simplefilter("ignore")
    _make_default_rng_seedable()
    _seed(0)
    sys.meta_path.insert(0, _NumbaWatch(connection))
    while True:
        try:
            message = connection.recv()
        except EOFError:
            return
        if isinstance(message, Source):
            try:
                with _without_collections():
                    adapters.append(_adapt(message.load()))
                connection.send(adapters[-1].claims)
            except AdapterError as error:
                connection.send(error)
            except Exception as error:
                connection.send(AdapterError(describe_error(error)))
            continue
        index, requests = message
        for request in requests:
            connection.send(_answer(adapters[index], request))


@contextmanager
def _without_collections() -> Iterator[None]:
    """What is imported stays, so no collection need walk through it, now or later."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def _adapt(subject: Any) -> Adapter:
    if callable(getattr(subject, "fit", None)) and not inspect.ismodule(subject):
        return EstimatorAdapter(subject)
    if callable(subject):
        return FunctionAdapter(subject)
    raise AdapterError(
        f"the subject is a {type(subject).__name__}; it must be a function fit(problem) "
        "or an estimator with a fit method"
    )


def _answer(adapter: Adapter, request: Request) -> Any:
    _seed(request.seed)
    try:
        seen = adapter.observe(request)
    except MalformedError as error:
        return Breakdown("well_formed", f"{error}.")
    except AdapterError as error:
        return error
    except MemoryError:
        return Breakdown("bounded_memory", "The subject ran out of memory.")
    except (Exception, SystemExit) as error:
        text = f"The subject raised:\n{describe_error(error)}"
        return Breakdown("returns", text, raised=True, manner=f"raises {type(error).__name__}")
    return replace(seen, points=request.points[:0])  # The judge has the points.


def _seed(seed: int) -> None:
    random.seed(seed)
    np.random.seed(seed % 2**32)
    if (torch := sys.modules.get("torch")) is not None:
        torch.manual_seed(seed)


def _make_default_rng_seedable() -> None:
    """``default_rng()`` takes entropy from the system, so no seed would repeat a failure."""
    build = np.random.default_rng

    def default_rng(seed: Any = None) -> np.random.Generator:
        return build(random.getrandbits(64) if seed is None else seed)

    np.random.default_rng = default_rng


class _NumbaWatch:
    """Finds no module. It notices when numba has been imported, even in the middle of a fit."""

    def __init__(self, connection: Connection) -> None:
        self._connection, self._watching = connection, False

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> None:
        event = sys.modules.get("numba.core.event")
        if not self._watching and hasattr(event, "register") and hasattr(event, "Listener"):
            self._watching = True
            _announce_compilation(event, self._connection)


def _announce_compilation(event: Any, connection: Connection) -> None:
    class Announcer(event.Listener):  # type: ignore[misc]
        depth = 0

        def on_start(self, _event: Any) -> None:
            self.depth += 1
            if self.depth == 1:
                connection.send(Compiling(True))

        def on_end(self, _event: Any) -> None:
            self.depth -= 1
            if self.depth == 0:
                connection.send(Compiling(False))

    event.register("numba:compiler_lock", Announcer())
