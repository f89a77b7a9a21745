"""The one quadratic programme behind all five formulations, and its optimality conditions.

In the signed coefficients β (αy for classifiers, α − α* for regression), with f = Kβ + b:

    minimise ½βᵀKβ − targetsᵀβ + ε‖β‖₁   subject to   Σβ = total,  lower ≤ β ≤ upper.

Nothing here touches a kernel: the conditions need only β and the decision values f.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from properties.arrays import Floats
from properties.problem import Formulation, Problem


@dataclass(frozen=True, eq=False)
class Programme:
    """``absolute_total`` is the ν forms' second equality, Σ(α + α*); `pinned` removes it."""

    targets: Floats
    lower: Floats
    upper: Floats
    epsilon: float = 0.0
    total: float = 0.0
    absolute_total: float | None = None

    @classmethod
    def of(cls, problem: Problem) -> Self:
        return cls.build(
            problem.formulation,
            problem.y,
            problem.row_weights,
            C=problem.C,
            nu=problem.nu,
            epsilon=problem.epsilon,
        )

    @classmethod
    def build(
        cls,
        formulation: Formulation,
        y: Floats,
        weights: Floats,
        *,
        C: float = 1.0,
        nu: float = 0.5,
        epsilon: float = 0.1,
    ) -> Self:
        """The translations, on LIBSVM's scale (Chang and Lin 2011, section 2)."""
        share = nu * float(weights.sum())
        box = np.where(weights > 0, C if "C" in formulation.parameters else 1.0, 0.0) * weights
        match formulation:
            case Formulation.ONE_CLASS:
                return cls(np.zeros_like(box), np.zeros_like(box), box, total=share)
            case Formulation.EPSILON_SVR:
                return cls(y, -box, box, epsilon=epsilon)
            case Formulation.NU_SVR:
                return cls(y, -box, box, absolute_total=C * share)
        second = share if formulation is Formulation.NU_SVC else None
        return cls(y, np.where(y < 0, -box, 0.0), np.where(y > 0, box, 0.0), absolute_total=second)

    @cached_property
    def box(self) -> Floats:
        """The bound on each |βᵢ|: C times the row's weight."""
        return np.maximum(self.upper, -self.lower)

    def pinned(self, coefficients: Floats, values: Floats) -> Self:
        """The C-SVC or ε-SVR programme that a solution of a ν form must also solve.

        ν-SVC, scaled to put its margin at ±1, is C-SVC with C = Σα / (νΣweights). ν-SVR is ε-SVR
        with the ε that is best for f: the largest that leaves a share ν on or outside the tube.
        """
        if self.absolute_total is None:
            return self
        if not (self.lower * self.upper).any():  # One-sided boxes: a classifier.
            C = float(np.abs(coefficients).sum()) / self.absolute_total or 1.0
            return replace(self, lower=C * self.lower, upper=C * self.upper, absolute_total=None)
        errors = np.abs(self.targets - values)
        worst_first = np.argsort(-errors)
        beyond = np.cumsum(self.box[worst_first]) > self.absolute_total * (1 + 1e-12)
        epsilon = float(errors[worst_first[beyond]].max(initial=0.0))
        return replace(self, epsilon=epsilon, absolute_total=None)

    def bias_demands(
        self, coefficients: Floats, values: Floats, *, room: float = 0.0, product: float = 0.0
    ) -> tuple[Floats, Floats]:
        """The least and the most that each row allows to be added to b.

        These are the KKT conditions: a βᵢ that can rise needs fᵢ ≥ targetᵢ ∓ ε, and one that can
        fall needs fᵢ ≤ targetᵢ ± ε. β is optimal when max(least) ≤ min(most), and b is when 0 lies
        between the two. No threshold says what a support vector is: a βᵢ within ``room`` of its
        bound counts as on it, and distance × error may be as large as ``product``.
        """

        def demand(error: Floats, distance: Floats) -> Floats:
            movable = distance > room
            return np.where(movable, error - product / np.where(movable, distance, 1.0), -np.inf)

        errors = self.targets - values
        least = demand(errors - self.epsilon, self.upper - coefficients)
        most = demand(-errors - self.epsilon, coefficients - self.lower)
        if self.epsilon:
            least = np.maximum(least, demand(errors + self.epsilon, -coefficients))
            most = np.maximum(most, demand(self.epsilon - errors, coefficients))
        return least, -most

    def margin_demands(
        self, coefficients: Floats, values: Floats, *, room: float, product: float
    ) -> list[tuple[float, float]]:
        """The least and the most that may be added to f, for the α alone and for the α* alone."""
        none = np.zeros_like(coefficients)
        sides = (
            Programme(self.targets - self.epsilon, none, self.upper),
            Programme(self.targets + self.epsilon, self.lower, none),
        )
        demands = (
            side.bias_demands(
                np.clip(coefficients, side.lower, side.upper), values, room=room, product=product
            )
            for side in sides
        )
        return [(float(least.max()), float(most.min())) for least, most in demands]

    def with_kindest_tube(
        self, coefficients: Floats, values: Floats, *, room: float, product: float
    ) -> Self:
        """ν-SVR's KKT conditions ask for some ε. The `pinned` one carries one row's error in f."""
        above, below = self.margin_demands(coefficients, values, room=room, product=product)
        low, high = max(above[0], -below[1]), min(above[1], -below[0])
        widening = (low + high) / 2 if low > high else min(max(0.0, low), high)
        return replace(self, epsilon=max(0.0, self.epsilon + widening))

    def slacks(self, values: Floats) -> Floats:
        """ξᵢ: how far row i is on the wrong side of its margin, or outside the tube."""
        errors = self.targets - values
        under = np.where(self.upper > 0, errors, 0.0)
        over = np.where(self.lower < 0, -errors, 0.0)
        return np.maximum(np.maximum(under, over) - self.epsilon, 0.0)

    def dual(self, coefficients: Floats, squared_norm: float) -> float:
        """Q = targetsᵀβ − ε‖β‖₁ − ½‖w‖², the value that the solver maximises."""
        linear = self.targets @ coefficients - self.epsilon * np.abs(coefficients).sum()
        return float(linear - squared_norm / 2)

    def primal(self, values: Floats, squared_norm: float, b: float) -> float:
        """½‖w‖² + CΣξ + total·b, for a finite C. It is never below the dual."""
        return float(squared_norm / 2 + self.box @ self.slacks(values) + self.total * b)

    def gaps(self, coefficients: Floats, values: Floats) -> Floats:
        """Each row's share of primal − dual. None is negative, so their sum cannot cancel."""
        paid = coefficients * (self.targets - values) - self.epsilon * np.abs(coefficients)
        return np.asarray(self.box * self.slacks(values) - paid)

    def capped(self, limit: float) -> Self:
        """A hard margin as a soft one: the same optimum, if no multiplier reaches ``limit``."""
        if self.box.max() < np.inf:
            return self
        lower = np.where(np.isinf(self.lower), -limit, self.lower)
        return replace(self, lower=lower, upper=np.where(np.isinf(self.upper), limit, self.upper))

    def share_out(self, rows: list[int], coefficient: float) -> Floats:
        """Divide a coefficient among rows with the same x, in the way that is best for the dual.

        A solver that lists support vectors without indices cannot tell such rows apart. What
        does not fit in their boxes stays on the first, where the box check will find it.
        """
        sign = np.sign(coefficient)
        capacity = (self.upper if sign > 0 else -self.lower)[rows]
        order = np.lexsort((-capacity, -sign * self.targets[rows]))
        filled = np.minimum(np.cumsum(capacity[order]), abs(coefficient))
        shares = np.empty(len(rows))
        shares[order] = np.diff(filled, prepend=0.0)
        shares[order[0]] += abs(coefficient) - filled[-1]
        return np.asarray(sign * shares)
