"""The points nearest the true boundary whose label is certain, where a small fault shows."""

import numpy as np

from properties.arrays import Floats
from properties.fit import Fit
from properties.observation import Observation
from properties.problem import Problem

_LINES, _STEPS = 6, 32
_MOST_CROSSINGS = 8
#: From where a straight f would leave the band, towards a point that is known to be outside it.
_OVERSHOOTS = np.array([0.01, 0.2])[:, None, None]


def edge_points(problem: Problem) -> Floats:
    none, n = problem.X[:0], len(problem.y)
    if problem.formulation.is_regression or problem.is_multiclass:
        return none
    lines = _lines(problem)
    ideal = Fit(problem, Observation(np.vstack([problem.X, *lines])))
    if ideal.optimum is None:
        return none
    low, high = (edge[n:].reshape(_LINES, -1) for edge in ideal.band)
    return np.vstack([_past_zero(lines, low), _past_zero(lines, -high)])


def _lines(problem: Problem) -> Floats:
    """Evenly spaced points on lines from one class to the other (if any), and a little beyond."""
    X, rng = problem.X, np.random.default_rng(0)
    classes = X[problem.y == problem.y.min()], X[problem.y == problem.y.max()]
    start, end = (rng.choice(rows, size=_LINES)[:, None] for rows in classes)
    along = np.arange(-_STEPS // 4, _STEPS + _STEPS // 4)[:, None] / _STEPS
    return np.asarray(start + along * (end - start))


def _past_zero(lines: Floats, values: Floats) -> Floats:
    """Points on the lines at which ``values`` has only just become positive."""
    line, step = np.argwhere(np.diff(values > 0) & np.isfinite(np.diff(values)))[:_MOST_CROSSINGS].T
    rises = values[line, step + 1] > 0
    inner, outer = (line, step + ~rises), (line, step + rises)
    share = values[inner] / (values[inner] - values[outer])
    zeros = lines[inner] + share[:, None] * (lines[outer] - lines[inner])
    return np.concatenate(zeros + _OVERSHOOTS * (lines[outer] - zeros))
