"""Labelled points, before a kernel and C are chosen. All shrink to a few small integers."""

import math
from collections.abc import Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache

import numpy as np
from hypothesis import strategies as st

from properties.arrays import Floats


def _grid(steps: int, per_unit: int) -> Floats:
    """A coordinate for each byte, in the order 0, 1, −1, 2, …, so that smaller is simpler."""
    rank = np.arange(256) * (2 * steps + 1) // 256
    return np.asarray((rank + 1) // 2 * np.where(rank % 2, 1, -1) / per_unit)


# Coarse grids give ties and duplicates; tenths and fortieths are not exact in binary.
_GRIDS = st.sampled_from(
    [_grid(2, 1), _grid(1, 1), _grid(5, 1), _grid(24, 8), _grid(10, 10), _grid(120, 40)]
)
_FEATURES = st.sampled_from([1, 2, 1, 2, 1, 2, 3, 3, 4, 5, 7, 10, 12])
_AT_LEAST_TWO = _FEATURES.map(lambda count: max(count, 2))
#: The gate has a shrinker of its own, and so takes a whole table in one draw, which is quicker.
HYPOTHESIS_SHRINKS = ContextVar("hypothesis_shrinks", default=True)
#: Quantiles of a geometric distribution, much like that of the length of a Hypothesis list.
_FURTHER_ROWS = [int(math.log(share / 100, 0.84)) for share in range(100, 0, -1)]


@dataclass(frozen=True, eq=False)
class Layout:
    """``plane`` is a w, and ``quadric`` an A in xᵀAx, whose values tell the classes apart."""

    X: Floats
    y: Floats
    plane: Floats | None = None
    quadric: Floats | None = None


def pick[T](draw: st.DrawFn, values: Sequence[T]) -> T:
    """``sampled_from``, without building and validating a strategy for each draw."""
    return values[draw(_indices(len(values)))]


@cache
def _indices(count: int) -> st.SearchStrategy[int]:
    return st.sampled_from(range(count))


@cache
def _codes(count: int) -> st.SearchStrategy[bytes]:
    return st.binary(min_size=count, max_size=count)


@cache
def _rows(width: int, least: int, most: int) -> st.SearchStrategy[bytes]:
    """A row is one draw, so shrinking can delete it."""
    return st.lists(_codes(width), min_size=least, max_size=most).map(b"".join)


def draw_table(
    draw: st.DrawFn, features: int, min_rows: int, max_rows: int
) -> tuple[Floats, Floats]:
    """Rows, and a number in [0, 1) for each."""
    grid, width, most = draw(_GRIDS), features + 1, max(min_rows, max_rows)
    if HYPOTHESIS_SHRINKS.get():
        codes = draw(_rows(width, min_rows, most))
    else:
        codes = draw(_codes(width * min(min_rows + pick(draw, _FURTHER_ROWS), most)))
    table = np.frombuffer(codes, dtype=np.uint8).reshape(-1, width)
    return grid[table[:, 1:]], table[:, 0] / 256


def draw_cloud(
    draw: st.DrawFn, max_rows: int, features: int | None = None, min_rows: int = 2
) -> Layout:
    """Any points with any labels, and at least one of each."""
    X, coins = draw_table(draw, features or draw(_FEATURES), min_rows, max_rows)
    y = np.where(coins < pick(draw, [0.5, 0.25, 0.75]), 1.0, -1.0)
    if (y == y[0]).all():
        y[-1] = -y[0]
    return Layout(X, y)


@st.composite
def overlapping(draw: st.DrawFn, max_rows: int) -> Layout:
    cloud = draw_cloud(draw, max_rows)
    cloud.X[cloud.y > 0, 0] += pick(draw, [0.0, 1.0, 2.0])
    return cloud


@st.composite
def separable(draw: st.DrawFn, max_rows: int) -> Layout:
    """Each point is moved along w, by whole steps, until it is clear of the plane w·x = b."""
    cloud = draw_cloud(draw, max_rows)
    X, y = cloud.X, cloud.y
    w = np.sign(draw_table(draw, X.shape[1], 1, 1)[0][0])
    w[0] = w[0] or 1.0
    b, clearance = draw(st.integers(-2, 2)), pick(draw, [1.0, 0.5, 0.25])
    steps = np.ceil(np.maximum(0.0, clearance - y * (X @ w - b) / (w @ w)))
    return Layout(X + np.outer(y * steps, w), y, plane=w)


@st.composite
def xor(draw: st.DrawFn, max_rows: int) -> Layout:
    """The four corners, and further points with the label −sign(x₁x₂)."""
    X, _ = draw_table(draw, draw(_AT_LEAST_TWO), 4, max_rows)
    X[:, :2] += np.where(X[:, :2] < 0, -1.0, 1.0)
    X[:4] = 0.0
    X[:4, :2] = [(-1, -1), (-1, 1), (1, -1), (1, 1)]
    quadric = np.zeros((X.shape[1], X.shape[1]))
    quadric[0, 1] = quadric[1, 0] = -0.5
    return Layout(X, -np.sign(X[:, 0] * X[:, 1]), quadric=quadric)


@st.composite
def rings(draw: st.DrawFn, max_rows: int) -> Layout:
    """A ball round the origin inside a shell, which has a point on each side of it."""
    cloud = draw_cloud(draw, max_rows, min_rows=3)
    X, y = cloud.X, cloud.y
    y[:3] = (-1, 1, 1)
    X[0] = 0.0
    outer = np.flatnonzero(y > 0)
    radius = np.floor(np.linalg.norm(X[y < 0], axis=1).max()) + 1
    largest = outer, np.abs(X[outer]).argmax(axis=1)
    X[largest] += np.copysign(radius, X[largest])
    X[2] = -X[1]
    return Layout(X, y, quadric=np.eye(X.shape[1]))


@st.composite
def non_separable(draw: st.DrawFn, max_rows: int) -> Layout:
    """One point is the midpoint of two from the other class, so the hulls meet."""
    cloud = draw_cloud(draw, max_rows, min_rows=3)
    X, y = cloud.X, cloud.y
    X[:3] = np.round(8 * X[:3]) / 8  # Exact in binary, so that the midpoint is too.
    X[2] = 2 * X[1] - X[0]
    y[1:3] = -y[0], y[0]
    return cloud


@st.composite
def two_points(draw: st.DrawFn, max_rows: int) -> Layout:
    return draw_cloud(draw, 2)


@st.composite
def huddle(draw: st.DrawFn) -> Layout:
    """Three to five rows at −1, 0 and 1, so that most share their place with another."""
    cloud = draw_cloud(draw, pick(draw, [3, 3, 4, 5]), features=1, min_rows=3)
    return Layout(np.sign(cloud.X), cloud.y)


@st.composite
def equal_duplicates(draw: st.DrawFn, max_rows: int) -> Layout:
    return _with_copies(draw, max_rows, 1.0)


@st.composite
def opposite_duplicates(draw: st.DrawFn, max_rows: int) -> Layout:
    return _with_copies(draw, max_rows, -1.0)


@st.composite
def collinear(draw: st.DrawFn, max_rows: int) -> Layout:
    line = draw_cloud(draw, max_rows, features=1, min_rows=3)
    (origin, direction), _ = draw_table(draw, draw(_AT_LEAST_TWO), 2, 2)
    direction[0] = direction[0] or 1.0
    return Layout(np.round(origin) + line.X * np.sign(direction), line.y)


@st.composite
def constant_feature(draw: st.DrawFn, max_rows: int) -> Layout:
    cloud = draw_cloud(draw, max_rows, features=draw(_AT_LEAST_TWO))
    cloud.X[:, -1] = cloud.X[0, -1]
    return cloud


@st.composite
def lone_point(draw: st.DrawFn, max_rows: int) -> Layout:
    cloud = draw_cloud(draw, max_rows, min_rows=3)
    cloud.y[1:] = -cloud.y[0]
    return cloud


@st.composite
def wide(draw: st.DrawFn, max_rows: int) -> Layout:
    features = pick(draw, (3, 4, 5, 6, 8, 9, 11, 13, 16, 17, 33, 65, 130))  # Past block sizes too.
    return draw_cloud(draw, min(max_rows, features - 1), features)


@st.composite
def off_centre(draw: st.DrawFn, max_rows: int) -> Layout:
    cloud = draw_cloud(draw, max_rows, features=draw(st.integers(1, 3)))
    offset = pick(draw, [10.0, -10.0, 20.0, 50.0, 100.0])
    return Layout(cloud.X + offset, cloud.y)


@st.composite
def far_apart(draw: st.DrawFn, max_rows: int) -> Layout:
    """Separable at a large scale, where the right α is as small as 1e-10."""
    layout = draw(separable(min(max_rows, 5)))
    scale = pick(draw, [10.0, 100.0, 1e3, 1e4, 3e4])
    return Layout(layout.X * scale, layout.y, plane=layout.plane)


def _with_copies(draw: st.DrawFn, max_rows: int, sign: float) -> Layout:
    cloud = draw_cloud(draw, max_rows - 1)
    count = draw(st.integers(1, max(1, min(len(cloud.y), max_rows - len(cloud.y)))))
    return Layout(np.vstack([cloud.X, cloud.X[:count]]), np.append(cloud.y, sign * cloud.y[:count]))
