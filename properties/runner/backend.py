"""Drawing from Hypothesis strategies so that the seed alone decides the values.

The default backend mixes in constants from whichever local modules happen to be imported, so one
seed gives other cases in another process or after an edit. This one is a plain seeded generator.
"""

import math
import random
from contextvars import ContextVar
from itertools import chain, repeat
from typing import Any

from hypothesis import HealthCheck, Phase, Verbosity, given, settings
from hypothesis import strategies as st
from hypothesis.errors import Unsatisfiable
from hypothesis.internal.conjecture.providers import AVAILABLE_PROVIDERS, PrimitiveProvider

from properties.strategies.layouts import HYPOTHESIS_SHRINKS

_generator: ContextVar[random.Random] = ContextVar("generator")
#: Starting an example costs a third as much as drawing a problem. Many more would overrun it.
_VALUES_PER_EXAMPLE = 8


class SeededProvider(PrimitiveProvider):
    """Uniform draws of the bounded integers, booleans and bytes that our strategies use."""

    def draw_boolean(self, p: float = 0.5) -> bool:
        return _generator.get().random() < p

    def draw_integer(self, min_value: Any = None, max_value: Any = None, **_hints: Any) -> int:
        return _generator.get().randint(min_value, max_value)

    def draw_bytes(self, min_size: int = 0, max_size: int = 0) -> bytes:
        return _generator.get().randbytes(min_size)

    def draw_float(self, *_args: Any, **_constraints: Any) -> float:
        raise TypeError("the gate's strategies draw no floats")

    def draw_string(self, *_args: Any, **_constraints: Any) -> str:
        raise TypeError("the gate's strategies draw no text")


AVAILABLE_PROVIDERS["svmcheck"] = SeededProvider


def sample[T](strategy: st.SearchStrategy[T], count: int, seed: object) -> list[T]:
    """``count`` values, or fewer if the strategy rejects nearly all that it draws."""
    drawn: list[T] = []
    if count < 1:
        return drawn

    # Hypothesis first tries the simplest value with its own backend; that one is dropped.
    shares = chain([1], repeat(_VALUES_PER_EXAMPLE))

    @st.composite
    def several(draw: st.DrawFn) -> None:
        for _ in range(min(next(shares), count + 1 - len(drawn))):
            drawn.append(draw(strategy))

    @settings(
        settings.get_profile("default"),
        backend="svmcheck",
        max_examples=1 + math.ceil(count / _VALUES_PER_EXAMPLE),
        phases=[Phase.generate],
        database=None,
        deadline=None,
        derandomize=False,
        suppress_health_check=list(HealthCheck),
        verbosity=Verbosity.quiet,
    )
    @given(several())
    def collect(_: None) -> None:
        pass

    try:
        with _generator.set(random.Random(repr(seed))), HYPOTHESIS_SHRINKS.set(False):
            collect()
    except Unsatisfiable:
        return []
    return drawn[-count:]
