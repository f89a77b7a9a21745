"""The true optimum, exact or planted, and how far a converged solver can be from it."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from typing import Any

import numpy as np

from properties.arithmetic import Arithmetic, rational, rational_gram
from properties.arrays import AnyArray, Floats
from properties.problem import Problem
from properties.programme import Programme
from properties.tolerances import DOUBLE_ROUNDING, PLANTED, Tolerance
from symbolic.rational import NotSeparableError, RationalOptimum, solve_rational

#: Up to here an exact solve takes a few milliseconds.
EXACT_ROWS = 40
#: Up to here the eigenvalues of the margin rows' Gram matrix take a fraction of a second.
_MOST_MARGIN_ROWS = 1000


@dataclass(frozen=True, eq=False)
class Optimum:
    """One optimal (β, b), with b in the middle of its interval."""

    problem: Problem
    programme: Programme
    arithmetic: Arithmetic
    exact_coefficients: AnyArray
    exact_b: Any

    @cached_property
    def coefficients(self) -> Floats:
        return self.exact_coefficients.astype(float)

    @property
    def b(self) -> float:
        return float(self.exact_b)

    @cached_property
    def values(self) -> Floats:
        return self.decision(self.problem.X)

    @cached_property
    def squared_norm(self) -> float:
        return max(0.0, float(self.coefficients @ self.values) - self.programme.total * self.b)

    @cached_property
    def objective(self) -> float:
        return self.programme.dual(self.coefficients, self.squared_norm)

    @cached_property
    def spread(self) -> float:
        return float(self.distances(self.problem.X).max()) ** 2

    @cached_property
    def shifts(self) -> tuple[float, float]:
        """The interval of optimal b, less ``b``. A β that is at its bound but for rounding (as
        0.1 + 0.3 − 0.4 is zero but for rounding) counts as at it.
        """
        return self._shifts(self._rounding_only.room, 0.0)

    @property
    def _rounding_only(self) -> Tolerance:
        return Tolerance(0.0, DOUBLE_ROUNDING * float(np.abs(self.coefficients).sum()), 0.0, 0.0)

    def optimal_range(self, points: Floats) -> tuple[Floats, Floats]:
        """The least and the greatest f(x) of any optimum."""
        return self.band(points, self._rounding_only)

    def _shifts(self, room: float, product: float) -> tuple[float, float]:
        least, most = self.programme.bias_demands(
            self.coefficients, self.values, room=room, product=product
        )
        low, high = float(least.max()), float(most.min())
        noise = DOUBLE_ROUNDING * (1 + abs(self.b))
        return low if low < -noise else 0.0, high if high > noise else 0.0

    @property
    def linear_weights(self) -> Floats:
        """w = Σβx, whose entries are the linear kernel's sums at the unit vectors."""
        X = self.problem.X
        return self.arithmetic.sums(np.eye(X.shape[1]), X, self.exact_coefficients, 0.0)

    def decision(self, points: Floats) -> Floats:
        return self.arithmetic.sums(points, self.problem.X, self.exact_coefficients, self.exact_b)

    def distances(self, points: Floats) -> Floats:
        """From the first training row, in feature space."""
        return np.sqrt(self.arithmetic.squared_distances(points, self.problem.X[0]))

    def radius(self, tolerance: Tolerance) -> float:
        """A bound on ‖w − w*‖ for any solution that meets KKT within the tolerance δ.

        ‖Δw‖² = ΣΔβᵢΔfᵢ, and a row that clears its margin by sᵢ adds at most |Δβᵢ|(δ − sᵢ). So
        only rows on the margin count, and ‖Δw‖² ≤ δΣ|Δβᵢ| over them. An interior-point solver's
        gap G adds √(2G).
        """
        delta, programme = tolerance.value, self.programme
        on_margin = self._clearance < delta
        travel = np.maximum(
            programme.upper - self.coefficients, self.coefficients - programme.lower
        )[on_margin].sum()
        # Σα(1 − δ)/2 ≤ the dual objective, unless α is so large that float64 has lost its sign.
        if self.problem.formulation.is_classification and self.objective > 0:
            travel = min(travel, 4 * self.objective / (1 - min(delta, 0.5)))
        bound = min(math.sqrt(delta * travel), delta * self._conditioning(delta))
        return bound + math.sqrt(2 * tolerance.product)

    def leeway(self, tolerance: Tolerance) -> Floats:
        """How far f can be from the optimum's at each row that stays free; elsewhere ∞.

        No β on the margin moves by more than κ‖Δw‖/√(their number). One that is further than
        that from its bounds is free in every solution within the tolerance, and so on the margin.
        """
        sizes = np.abs(self.coefficients)
        left = np.minimum(sizes, self.programme.box - sizes) - self._margin_travel(tolerance)
        stays_free = left > tolerance.room
        allowed = tolerance.value + tolerance.product / np.where(stays_free, left, 1.0)
        return np.where(stays_free, allowed, np.inf)

    def _margin_travel(self, tolerance: Tolerance) -> float:
        count = max(int((self._clearance < tolerance.value).sum()), 1)
        return self._conditioning(tolerance.value) / math.sqrt(count) * self.radius(tolerance)

    def interpolated_leeway(
        self, points: Floats, tolerance: Tolerance, rescaling: float = 0.0
    ) -> Floats | float:
        """How far f can be from the optimum's at any point, given the rows that stay free.

        Write φ(x) = Σλᵢφᵢ + r over those rows, with Σλ = 1. Then Δf(x) = ΣλᵢΔfᵢ + ΣΔβⱼ⟨φⱼ, r⟩.
        The shortest r is orthogonal to their differences, so only the other rows' Δβ count.
        ``rescaling`` is a share by which all β may change together.
        """
        X, delta = self.problem.X, tolerance.value
        if len(X) > EXACT_ROWS or not delta:
            return math.inf
        leeway = self.leeway(tolerance)
        if not len(free := np.flatnonzero(np.isfinite(leeway))):
            return math.inf
        products = self.arithmetic.centred_products(X, np.vstack([X[free], points]), X[0])
        among, across = np.split(products, [len(free)], axis=1)
        inverse = np.linalg.inv(among[free] + self.spread)
        shares, level = inverse @ across[free], inverse.sum(axis=1)
        shares += np.outer(level / level.sum(), 1 - shares.sum(axis=0))
        remainders = across - among @ shares
        remainders -= remainders[free[0]]  # ΣΔβ = 0
        least_error = self._clearance - self._least_clearance(delta, self._conditioning(delta))
        travel = np.where(
            self._clearance < delta,
            self._margin_travel(tolerance),
            tolerance.room + tolerance.product / np.maximum(least_error, delta),
        )
        from_others = travel @ np.abs(remainders) + rescaling * np.abs(
            self.coefficients @ remainders
        )
        return np.asarray(leeway[free] @ np.abs(shares) + from_others)

    @cached_property
    def _clearance(self) -> Floats:
        programme = self.programme
        clearance = np.abs(np.abs(programme.targets - self.values) - programme.epsilon)
        return np.where(programme.box == 0, np.inf, clearance)

    @cached_property
    def _conditioning(self) -> Callable[[float], float]:
        return cache(self._conditioning_within)

    def _conditioning_within(self, delta: float) -> float:
        """If the margin rows are affinely independent, Σ|Δβᵢ| ≤ κ‖Δw‖, and so ‖Δw‖ ≤ κδ.

        The other rows cannot make up for them when their clearance is large against κδ.
        """
        clearance, X = self._clearance, self.problem.X
        on_margin = clearance < delta
        if not 0 < on_margin.sum() <= _MOST_MARGIN_ROWS:
            return math.inf
        gram = self.arithmetic.centred_gram(X[on_margin], X[0]) + self.spread
        eigenvalues = np.linalg.eigvalsh(gram)
        if eigenvalues[0] <= 1e-9 * eigenvalues[-1]:
            return math.inf
        kappa = math.sqrt(on_margin.sum() / eigenvalues[0])
        is_clear = clearance[~on_margin] >= self._least_clearance(delta, kappa)
        return kappa if is_clear.all() else math.inf

    def _least_clearance(self, delta: float, kappa: float) -> float:
        return delta * (1 + kappa * math.sqrt(2 * self.spread))

    def band(self, points: Floats, tolerance: Tolerance) -> tuple[Floats, Floats]:
        """The least and the greatest f(x) of any solution within the tolerance.

        Σβ is fixed, so f cannot pass the interval of b by more than δ on all rows at once. From
        the row where it does not, f moves by at most ‖Δw‖ times the distance to x.
        """
        reach = self.distances(points) + math.sqrt(self.spread)
        allowance = tolerance.value + self.radius(tolerance) * reach
        centre = self.decision(points)
        lowest, highest = self._shifts(tolerance.room, tolerance.product)
        leeway = self.interpolated_leeway(points, tolerance)
        below, above = (np.minimum(allowance + shift, leeway) for shift in (-lowest, highest))
        return centre - below, centre + above


@lru_cache(maxsize=4)  # One case asks for it several times. Problems compare by identity.
def optimum_of(
    problem: Problem, programme: Programme | None = None, /, *, balls: bool = False
) -> Optimum | None:
    """None for a large problem with nothing planted, an indefinite kernel, or no optimum at all."""
    programme = programme or Programme.of(problem)
    if problem.is_multiclass or not problem.kernel.is_mercer or programme.absolute_total:
        return None
    arithmetic = Arithmetic(problem.kernel, balls)
    if len(problem.y) > EXACT_ROWS:
        return _planted(problem, programme, arithmetic)
    try:
        exact = solve_exactly(problem, programme)
    except NotSeparableError:
        return None
    coefficients = np.array(exact.coefficients, dtype=object)
    return Optimum(problem, programme, arithmetic, coefficients, exact.bias)


def solve_exactly(problem: Problem, programme: Programme) -> RationalOptimum:
    def bounds(values: Floats) -> list[Any]:
        return [None if math.isinf(value) else rational(value) for value in values]

    lower, upper, second = (
        bounds(programme.lower),
        bounds(programme.upper),
        programme.absolute_total,
    )
    unscaled = second is not None and problem.formulation.is_classification
    # νΣweights was rounded, and at the largest feasible ν it may have been rounded up.
    total = min(rational(programme.total), sum(upper)) if programme.total else 0
    return solve_rational(
        rational_gram(problem.kernel, problem.X),
        [rational(0 if unscaled else target) for target in programme.targets],
        lower,
        upper,
        epsilon=rational(programme.epsilon),
        total=total,
        absolute_total=None if second is None else rational(second),
    )


def _planted(problem: Problem, programme: Programme, arithmetic: Arithmetic) -> Optimum | None:
    """A planted optimum is a reference only once its own KKT conditions have been checked."""
    if (coefficients := problem.planted_coefficients) is None:
        return None
    values = arithmetic.sums(problem.X, problem.X, coefficients, 0.0)
    least, most = programme.bias_demands(coefficients, values)
    low, high = float(least.max()), float(most.min())
    in_box = (programme.lower <= coefficients).all() and (coefficients <= programme.upper).all()
    unbalanced = abs(math.fsum(coefficients) - programme.total) > PLANTED * programme.box.min()
    if not in_box or unbalanced or low > high + PLANTED or math.isinf(high - low):
        return None
    return Optimum(problem, programme, arithmetic, coefficients, (low + high) / 2)
