"""Problems too large to draw row by row, in which caches, shrinking and batching matter."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
from hypothesis import assume
from hypothesis import strategies as st

from properties.arrays import Floats
from properties.kernel import Kernel
from properties.optimum import optimum_of
from properties.problem import Formulation, Problem
from properties.ranges import has_wide_nu_margin
from properties.strategies.layouts import pick
from properties.strategies.posing import Options, fitted_to, kernels

_SEEDS = st.integers(0, 2**32 - 1)
_CORE_ROWS = 8
#: From the margin. The more rows are free, the further a converged f may stray elsewhere.
_CLEARANCE, _CROWDED_CLEARANCE = 0.2, 0.5
_MANY_FEATURES = 40
#: On a lattice of whole numbers this Gaussian's matrix has no eigenvalue under 0.39.
_LATTICE_KERNEL = Kernel("rbf", gamma=2.0)
_LATTICE_C, _LEAST_LATTICE_ALPHA = 4.0, 0.2


@st.composite
def planted_problems(
    draw: st.DrawFn, /, *, rows: int, crowded: bool = False, **options: Any
) -> Problem:
    """A core with a known optimum, among rows that leave that optimum as it is.

    Rows beyond the margin take α = 0. A point inside it, taken once with each label, has α = C
    twice, and the two cancel in w. So ``planted_coefficients`` is the optimum at any size.
    If ``crowded``, at least half of the rows are at C, and with the RBF kernel a third are free.
    """
    chosen, rng = Options(**options), np.random.default_rng(draw(_SEEDS))
    kernel = draw(kernels(names=chosen.kernels))
    if crowded and kernel.name == "rbf":
        core = _lattice_core(rows // 3, chosen.tol, rng)
        candidates = _dyadic(rng.uniform(core.X.min(), core.X.max(), size=(4 * rows, 3)))
    else:
        features = _MANY_FEATURES if crowded else pick(draw, [2, 3, 5])
        widths = np.where(np.arange(features) < 5, 1.0, 0.25)
        candidates = _dyadic(rng.normal(size=(8 * rows, features)) * widths)
        core = _small_core(candidates, kernel, pick(draw, [1.0, 2.0, 5.0]), chosen.tol)
    if (optimum := optimum_of(core)) is None:
        raise ValueError("only a Mercer kernel has an optimum to plant")
    values, spare = optimum.decision(candidates), rows - len(core.y)
    clearance = _CROWDED_CLEARANCE if crowded else _CLEARANCE
    clearance += min(np.abs(optimum.shifts).max(), _CLEARANCE)  # Where b is an interval.
    distances = np.abs(values) - 1
    beyond = np.flatnonzero(distances > clearance)
    inside = np.flatnonzero(distances < -clearance)
    # Short of either kind, the other is repeated.
    twins = min(rows // (4 if crowded else 20), spare // 2) if len(beyond) else spare // 2
    pairs = np.resize(inside, twins if len(inside) else 0)
    singles = np.resize(beyond, spare - 2 * len(pairs) if len(beyond) else 0)
    X = np.vstack([core.X, candidates[pairs], candidates[pairs], candidates[singles]])
    paired = np.repeat([1.0, -1.0], len(pairs))
    y = np.concatenate([core.y, paired, np.sign(values[singles])])
    planted = np.concatenate([optimum.coefficients, core.C * paired, np.zeros(len(singles))])
    return replace(core, X=X, y=y, planted_coefficients=planted).rows(rng.permutation(len(y)))


def _dyadic(X: Floats) -> Floats:
    return np.round(X * 64) / 64


def _small_core(candidates: Floats, kernel: Kernel, C: float, tol: float) -> Problem:
    """Few enough rows to be solved exactly."""
    kernel, limit = fitted_to(kernel, candidates)
    y = np.resize([1.0, -1.0], _CORE_ROWS)
    X = candidates[:_CORE_ROWS] / 2 + y[:, None] * np.eye(candidates.shape[1])[0]
    return Problem(X, y, min(limit, C), replace(kernel, gamma=min(kernel.gamma, 0.5)), tol)


def _lattice_core(rows: int, tol: float, rng: np.random.Generator) -> Problem:
    """Rows that are all free: f interpolates the labels of those whose α comes out positive."""
    side = math.ceil(rows ** (1 / 3))
    X = rng.permutation(np.indices((side,) * 3).reshape(3, -1).T - side // 2)[:rows].astype(float)
    y = rng.permutation(np.resize([1.0, -1.0], rows))
    while True:
        towards, level = np.linalg.solve(_LATTICE_KERNEL(X, X), np.c_[y, np.ones(len(y))]).T
        planted = towards - level * towards.sum() / level.sum()
        if (needed := planted * y > _LEAST_LATTICE_ALPHA).all():
            return Problem(X, y, _LATTICE_C, _LATTICE_KERNEL, tol, planted_coefficients=planted)
        X, y = X[needed], y[needed]


@st.composite
def large_problems(
    draw: st.DrawFn,
    /,
    *,
    rows: int,
    formulation: str = "c-svc",
    sparse: bool = False,
    **options: Any,
) -> Problem:
    """Noisy classes or targets with no known answer, for subjects whose α can be certified.

    If ``sparse``, most entries are zero, and so are some whole rows.
    """
    chosen, rng = Options(**options), np.random.default_rng(draw(_SEEDS))
    X = rng.normal(size=(rows, _MANY_FEATURES if sparse else pick(draw, [2, 4, 8, _MANY_FEATURES])))
    if sparse:  # As with words in a text, a few columns are common and the rest are rare.
        X *= rng.random(X.shape) < 0.7 / np.arange(1, X.shape[1] + 1)
    y = X[:, 0] + X[:, 1] ** 2 / 2 - 0.5 + rng.normal(scale=0.4, size=rows)
    kernel = draw(kernels(names=chosen.kernels))
    gamma = min(kernel.gamma, 1.0) / (X.shape[1] if kernel.name == "poly" or X.shape[1] > 8 else 1)
    kernel, limit = fitted_to(replace(kernel, gamma=gamma, degree=min(kernel.degree, 3)), X)
    weights = rng.integers(1, 4, size=rows) / 2 if chosen.weights and draw(st.booleans()) else None
    # Rounding and the number of steps both grow with Σα, so C falls as the rows rise.
    C = min(pick(draw, [1.0, 10.0, 100.0]), limit * min(0.5, 20 / rows), 3000 / rows)
    kind = Formulation(formulation)
    if not kind.is_regression:
        share = pick(draw, [0.5, 0.5, 0.8, 0.97]) if kind is Formulation.C_SVC else 0.5
        y = np.where((y > np.quantile(y, share)) | (kind is Formulation.ONE_CLASS), 1.0, -1.0)
    problem = Problem(X, y, float(f"{C:.1g}"), kernel, chosen.tol, weights, kind, nu=0.7)
    assume(kind is not Formulation.NU_SVC or has_wide_nu_margin(problem))
    return problem
