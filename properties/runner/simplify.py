"""Simpler versions of a case, the boldest first."""

import decimal
import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

import numpy as np

from properties.arrays import Floats
from properties.case import Case
from properties.kernel import Kernel
from properties.optimum import EXACT_ROWS
from properties.probes import DEFAULT_PROBES
from properties.problem import Formulation, Problem
from properties.ranges import largest_feasible_nu, largest_ordinary_multiplier
from properties.runner.failure import NAPKIN_ROWS, conditions_of

_MOST_CHUNKS = 16
_MOST_PAIRED_ROWS = 9
_MOST_EDITED_CELLS = 60
_EXTRACT_ROUNDS = 50
_ROUNDING_DOWN = decimal.Context(prec=2, rounding=decimal.ROUND_DOWN)


def complexity(case: Case) -> tuple[float, ...]:
    """Shrinking only ever lowers this, so it ends."""
    problem, kernel = case.problem, case.problem.kernel
    parameters = [getattr(problem, name) for name in problem.formulation.parameters]
    parameters += [getattr(kernel, name) for name in kernel.parameters]
    return (
        len(conditions_of(case)) + (case.relation is not None),
        len(problem.y),
        problem.X.shape[1],
        case.probes,
        kernel.degree * (kernel.name == "poly"),
        problem.weights is not None,
        _untidiness(np.concatenate([problem.X.ravel(), problem.y, problem.row_weights])),
        sum(math.isinf(v) or len(f"{v:.12g}") + (v != 1) for v in parameters),
        case.seed,
    )


def simpler_cases(case: Case) -> Iterator[Case]:
    if case.relation is not None:
        yield replace(case, relation=None)
    if case.stress:
        yield replace(case, stress=False)
    if case.probes > DEFAULT_PROBES:
        yield replace(case, probes=DEFAULT_PROBES)
    moves = (
        _fewer_rows,
        _plainer_setting,
        _fewer_features,
        _fewer_rows_and_other_nu,
        _plainer_at_largest_nu,
        _plainer_numbers,
        _plainer_cells,
    )
    for move in moves:
        for problem in move(case.problem):
            yield replace(case, problem=problem)
    yield from (replace(case, seed=seed) for seed in range(3))


def extracts(case: Case) -> Iterator[Case]:
    """A few rows and columns at random, for faults that no deletion of rows keeps.

    One that takes many steps needs few rows, if they cannot be separated and C is large. One that
    rests on rounding turns up by chance, given a C that is small and not exact in binary.
    """
    problem, rng = case.problem, np.random.default_rng(0)
    n, d = problem.X.shape
    if "C" not in problem.formulation.parameters or n <= NAPKIN_ROWS:
        return
    for kernel in [Kernel("linear"), Kernel("linear"), problem.kernel] * _EXTRACT_ROUNDS:
        few = problem.rows(rng.choice(n, NAPKIN_ROWS, replace=False))
        X = few.X[:, np.unique(rng.integers(d, size=rng.integers(1, 3)))]
        X = (X - X.mean(axis=0)).round(1)
        # The range of ordinary C is measured from row 0, so it is widest with a central one.
        few = few.but(X=X, kernel=kernel).rows(np.argsort((X * X).sum(axis=1)))
        if few.formulation.is_classification and not problem.is_multiclass:
            few = few.but(y=rng.permutation(np.resize([1.0, -1.0], NAPKIN_ROWS)))
        largest = largest_ordinary_multiplier(kernel, few.X) / (few.row_weights.max() or 1.0)
        for C in (float(_ROUNDING_DOWN.create_decimal(largest)), 0.1, 0.3, 0.7):
            yield replace(case, problem=few.but(C=C))


def _untidiness(values: Floats) -> float:
    """Small for small whole numbers, and for positive ones."""
    values = values[values != 0]
    digits = sum(len(f"{abs(value):.15e}".split("e")[0].rstrip("0")) for value in values[:200])
    fractional = 3 * np.count_nonzero(values != np.round(values))
    return float(
        digits + fractional + np.abs(np.log2(np.abs(values))).sum() + (values < 0).sum() / 4
    )


def _fewer_rows(problem: Problem) -> Iterator[Problem]:
    n, rows = len(problem.y), np.arange(len(problem.y))
    if problem.is_multiclass:
        for label in np.unique(problem.y):
            rest = problem.rows(problem.y != label)
            labels = np.unique(rest.y, return_inverse=True)[1].astype(float)
            yield rest.but(y=labels if labels.max() > 1 else 2 * labels - 1)
    # A planted optimum survives the loss of a pair of twins, but not of one of them.
    twins = np.unique(problem.X, axis=0, return_inverse=True)[1].ravel()
    planted = problem.planted_coefficients
    if planted is not None and n > EXACT_ROWS:
        spare = np.abs(np.bincount(twins, planted))[twins] < 1e-12
        rows = np.flatnonzero(spare)[np.argsort(twins[spare], kind="stable")]
    chunks = 2
    while len(rows) and chunks < 2 * len(rows) and (chunks <= _MOST_CHUNKS or n <= 2 * EXACT_ROWS):
        for chunk in np.array_split(rows, min(chunks, len(rows))):
            gone = np.isin(np.arange(n), chunk) if len(rows) == n else np.isin(twins, twins[chunk])
            yield problem.rows(~gone)
        chunks *= 2
    if 3 < n <= _MOST_PAIRED_ROWS:
        for pair in combinations(range(n), 2):
            yield problem.rows(np.delete(np.arange(n), pair))


def _fewer_rows_and_other_nu(problem: Problem) -> Iterator[Problem]:
    """ν·Σweights is kept, as if the deleted rows had α = 0, or falls as if they had α = 1."""
    if "nu" not in problem.formulation.parameters or not 3 < len(problem.y) <= EXACT_ROWS:
        return
    whole = problem.row_weights.sum()
    for smaller in _fewer_rows(problem):
        left = smaller.row_weights.sum()
        for total in (problem.nu * whole, problem.nu * whole - (whole - left)):
            if 0 < total < left:
                yield smaller.but(nu=float(total / left))


def _plainer_at_largest_nu(problem: Problem) -> Iterator[Problem]:
    """Any change to the rows or the weights moves that limit, so ν must follow it."""
    is_binary_nu = problem.formulation is Formulation.NU_SVC and not problem.is_multiclass
    if is_binary_nu and math.isclose(problem.nu, largest_feasible_nu(problem)):
        for plainer in (problem.but(weights=None), *_fewer_rows(problem)):
            if plainer.row_weights.any() and (nu := largest_feasible_nu(plainer)):
                yield plainer.but(nu=nu)


def _plainer_setting(problem: Problem) -> Iterator[Problem]:
    kernel = problem.kernel
    yield problem.but(kernel=Kernel("linear"))
    if problem.weights is not None:
        yield problem.but(weights=None)
        yield problem.but(weights=np.minimum(np.ceil(problem.weights), 1))
        yield problem.but(weights=np.maximum(np.ceil(problem.weights), 1))
    if problem.is_hard_margin:
        yield from (problem.but(C=C) for C in (1.0, 100.0))
    if kernel.name == "poly" and kernel.degree > 1:
        yield from (problem.but(kernel=replace(kernel, degree=d)) for d in (2, kernel.degree - 1))


def _fewer_features(problem: Problem) -> Iterator[Problem]:
    X, d = problem.X, problem.X.shape[1]
    if d > 3:
        yield from (problem.but(X=part) for part in (X[:, : d // 2], X[:, d // 2 :], X[:, :-1]))
        yield problem.but(X=X * (np.arange(d) == d - 1))
    if d > 1:
        yield from (problem.but(X=X[:, [column]]) for column in range(d))
    if d > 2:
        yield from (problem.but(X=np.delete(X, column, axis=1)) for column in range(d))


def _plainer_numbers(problem: Problem) -> Iterator[Problem]:
    X, kernel = problem.X, problem.kernel
    size = float(np.abs(X).max()) or 1.0
    unit = 10.0 ** math.floor(math.log10(size))
    ranks = np.column_stack([np.unique(x, return_inverse=True)[1] for x in X.T]).astype(float)
    origin = X[np.abs(X).sum(axis=1).argmin()]
    rounded_origin = np.round(origin / unit) * unit
    tables = [
        np.sign(X),
        ranks,
        np.round(X),
        X - origin,
        np.round(X / unit) * unit,
        np.trunc(X / 2),
    ]
    tables += [
        rounded_origin + ranks,
        rounded_origin / 10 + X - origin,
        X / 10,
        np.round(X * 2),
        -X,
    ]
    yield from (problem.but(X=table) for table in [*tables, np.round(X, 1), np.round(X, 2)])
    choices = {"C": (1.0, 2.0, 10.0, 0.1, 100.0), "nu": (0.5, 0.1), "epsilon": (0.0, 1.0, 0.1)}
    for name in problem.formulation.parameters:
        for value in (*choices[name], float(f"{getattr(problem, name):.1g}")):
            yield problem.but(**{name: value})
    if kernel.name != "linear":
        for change in ({"gamma": 1.0}, {"gamma": 2.0}, {"coef0": 0.0}, {"coef0": 1.0}):
            yield problem.but(kernel=replace(kernel, **change))  # type: ignore[arg-type]
    if problem.formulation.is_regression:
        y = problem.y
        yield from (problem.but(y=each) for each in (y - y[0], np.sign(y), np.round(y)))


def _plainer_cells(problem: Problem) -> Iterator[Problem]:
    if problem.X.size > _MOST_EDITED_CELLS:
        return
    for name in ("X", "weights", *["y"] * problem.formulation.is_regression):
        if (array := getattr(problem, name)) is None:
            continue
        for cell, value in np.ndenumerate(array):
            sign = math.copysign(1.0, value)
            for plainer in {0.0, 1.0, sign, float(round(value)), float(round(value)) - sign} - {
                value
            }:
                if name != "weights" or plainer >= 0:
                    edited = array.copy()
                    edited[cell] = plainer
                    yield problem.but(**{name: edited})
