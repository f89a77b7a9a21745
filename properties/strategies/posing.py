"""Turning labelled points into a problem: a kernel, weights, and a C in the ordinary range."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import product

import numpy as np
from hypothesis import strategies as st

from properties.arrays import Floats
from properties.kernel import Kernel
from properties.problem import Problem
from properties.ranges import largest_ordinary_multiplier
from properties.solution import DEFAULT_KERNELS
from properties.strategies.layouts import Layout, pick

_C_VALUES = (1.0, 10.0, 0.1, 0.5, 2.0, 0.3, 100.0, 0.01, 0.7, 5.0, 0.05, 1000.0, 0.001)
_GAMMAS = (1.0, 0.5, 0.1, 2.0, 0.25, 0.03, 5.0)
_WEIGHTS = np.array([1.0, 2.0, 0.0, 3.0, 0.5, 1.0, 0.0, 4.0])
#: Smaller data take no more steps but larger α, which shows a finite C that stands in for ∞.
_NARROW_MARGINS = (1 / 32, 1 / 64)
#: At this many times the ordinary limit on α·K, even C = 0.001 would be too much.
_SMALLEST_LIMIT = 0.05


@dataclass(frozen=True)
class Options:
    kernels: Sequence[str] = DEFAULT_KERNELS
    hard_margin: bool = False
    weights: bool = False
    tol: float = 1e-3
    max_rows: int = 20

    def __post_init__(self) -> None:
        object.__setattr__(self, "kernels", tuple(self.kernels))
        if self.max_rows < 4:
            raise ValueError(f"max_rows must be at least 4, to hold XOR, not {self.max_rows}")


def kernels(*, names: Sequence[str] = DEFAULT_KERNELS) -> st.SearchStrategy[Kernel]:
    """Kernels with varied parameters. All but the sigmoid satisfy Mercer's condition."""
    return _kernels(tuple(names))


@cache
def _kernels(names: tuple[str, ...]) -> st.SearchStrategy[Kernel]:
    """One draw from a table, in which each name has the same share."""
    shapes = {
        "poly": list(product((2, 3, 2, 1, 4, 5), (1.0, 0.0, 0.5, 2.0))),
        "sigmoid": list(product([3], (0.0, -1.0, 1.0))) * 8,
    }
    return st.sampled_from(
        [
            Kernel(name) if name == "linear" else Kernel(name, gamma, *shape)
            for name in names
            for shape, gamma in product(shapes.get(name, [(3, 0.0)] * 24), _GAMMAS)
        ]
    )


@st.composite
def posed(draw: st.DrawFn, layouts: st.SearchStrategy[Layout], options: Options) -> Problem:
    layout = draw(layouts)
    kernel = draw(kernels(names=options.kernels))
    if layout.quadric is not None and kernel.name == "poly":
        kernel = replace(kernel, degree=2)
    kernel, limit = fitted_to(kernel, layout.X)
    margin = _planted_margin(layout, kernel)
    weights = draw_weights(draw, layout.y) if options.weights else None
    if margin is not None and 4 / margin**2 <= limit:  # Then α ≤ 4/margin² whatever C is.
        C = pick(draw, _C_VALUES + (math.inf,) * (5 * options.hard_margin))
    else:
        C = draw_C(draw, limit, weights)
    X = layout.X
    if margin is not None and math.isinf(C) and kernel.name == "linear":
        scale = 2.0 ** round(math.log2(pick(draw, [margin, *_NARROW_MARGINS]) / margin))
        X, margin = scale * X, scale * margin
    return Problem(X, layout.y, C, kernel, options.tol, weights, planted_margin=margin)


def fitted_to(kernel: Kernel, X: Floats) -> tuple[Kernel, float]:
    """The kernel, with γ lowered until some C is ordinary, and the largest ordinary α."""
    limit = largest_ordinary_multiplier(kernel, X)
    while limit < _SMALLEST_LIMIT and kernel.name != "linear":
        kernel = replace(kernel, gamma=kernel.gamma / 4)
        limit = largest_ordinary_multiplier(kernel, X)
    return kernel, limit


def draw_C(draw: st.DrawFn, limit: float, weights: Floats | None) -> float:
    largest = limit / (1.0 if weights is None else weights.max())
    return pick(draw, [C for C in _C_VALUES if largest >= C] or [largest / 2])


def draw_weights(draw: st.DrawFn, labels: Floats) -> Floats | None:
    """None two times in three. Zeros are common, but each label keeps a row with weight."""
    if pick(draw, (True, True, False)):
        return None
    codes = draw(st.binary(min_size=len(labels), max_size=len(labels)))
    weights = _WEIGHTS[np.frombuffer(codes, dtype=np.uint8) // 32]
    if draw(st.booleans()):
        weights[weights == 0] = 1.0
    for label in np.unique(labels):
        if not weights[labels == label].any():
            weights[np.flatnonzero(labels == label)[0]] = 1.0
    return weights


def _planted_margin(layout: Layout, kernel: Kernel) -> float | None:
    """The margin of the planted function in this kernel's feature space, if it lies there."""
    X, y, plane, quadric = layout.X, layout.y, layout.plane, layout.quadric
    if plane is not None and kernel.name == "linear":
        values, norm = X @ plane, float(np.linalg.norm(plane))
    elif quadric is not None and kernel.name == "poly":
        values = np.einsum("ij,jk,ik->i", X, quadric, X)
        norm = float(np.linalg.norm(quadric)) / kernel.gamma
    elif (plane is not None or quadric is not None) and kernel.name == "rbf":
        gram = kernel.matrix(X, X)
        coefficients = np.linalg.solve(gram + 1e-4 * np.eye(len(y)), y)
        values = gram @ coefficients
        norm = math.sqrt(coefficients @ values)
    else:
        return None
    gap = float(values[y > 0].min() - values[y < 0].max())
    return gap / norm if gap > 0 else None
