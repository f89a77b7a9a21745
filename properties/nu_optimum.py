"""The optimum of a ν form, for answers that have no multipliers from which to read C or ε."""

import math
from dataclasses import fields, replace

import numpy as np

from properties.arithmetic import Arithmetic
from properties.arrays import Floats
from properties.optimum import EXACT_ROWS, Optimum, optimum_of, solve_exactly
from properties.problem import Formulation, Problem
from properties.programme import Programme
from properties.ranges import matching_C
from properties.tolerances import DOUBLE_ROUNDING, Tolerance


class NuOptimum(Optimum):
    """The optimum at one matching C or ε. The second equality lets the two margins move apart.

    Moving both moves b. Moving one from the other changes ε, or the ρ by which ν-SVC divides f.
    """

    def radius(self, tolerance: Tolerance) -> float:
        unscaled, _, (least, most) = self._freedom(tolerance)
        return (unscaled + math.sqrt(self.squared_norm) * max(most - 1, 1 - least)) / least

    def band(self, points: Floats, tolerance: Tolerance) -> tuple[Floats, Floats]:
        unscaled, (lowest, highest), (least, most) = self._freedom(tolerance)
        centre, drift = self.decision(points), unscaled * self.distances(points)
        low, high = centre + lowest - drift, centre + highest + drift
        low, high = low / np.where(low > 0, most, least), high / np.where(high < 0, most, least)
        leeway = self._near_free_rows(points, tolerance, least, most)
        return np.maximum(low, centre - leeway), np.minimum(high, centre + leeway)

    def _near_free_rows(
        self, points: Floats, tolerance: Tolerance, least: float, most: float
    ) -> Floats | float:
        """Where each class has a row that stays free, ν-SVC is C-SVC with all β rescaled."""
        if not self.problem.formulation.is_classification:
            return math.inf
        plain = Optimum(*(getattr(self, field.name) for field in fields(self)))
        undivided = replace(tolerance, value=most * tolerance.value)
        if len(set(self.problem.y[np.isfinite(plain.leeway(undivided))])) < 2:
            return math.inf
        return plain.interpolated_leeway(points, undivided, max(most - 1, 1 - least)) / least

    def _freedom(
        self, tolerance: Tolerance
    ) -> tuple[float, tuple[float, float], tuple[float, float]]:
        """Bounds on ‖Δw‖, on what is added to f, and on what f is then divided by."""
        (upper_low, upper_high), (lower_low, lower_high) = self._margin_shifts(tolerance)
        is_scaled = self.problem.formulation.is_classification
        widest = 1 + (lower_high - upper_low) / 2 if is_scaled else 1.0
        if math.isinf(widest):
            widest = 1 / DOUBLE_ROUNDING
        # A solver that measures tol after dividing by a larger ρ is that much further off.
        unscaled = widest * super().radius(tolerance)
        slack = widest * tolerance.value + unscaled * math.sqrt(self.spread)
        added = (upper_low + lower_low) / 2 - slack, (upper_high + lower_high) / 2 + slack
        narrowest = max(1 + (lower_low - upper_high) / 2 - slack, DOUBLE_ROUNDING)
        return unscaled, added, (narrowest, widest + slack) if is_scaled else (1.0, 1.0)

    def _margin_shifts(self, tolerance: Tolerance) -> list[tuple[float, float]]:
        demands = self.programme.margin_demands(
            self.coefficients, self.values, room=tolerance.room, product=tolerance.product
        )
        return [(min(least, 0.0), max(most, 0.0)) for least, most in demands]


def true_optimum(problem: Problem, *, balls: bool = True) -> Optimum | None:
    """Like `optimum_of`, but for the ν forms too. Large problems stay in float64."""
    is_small = len(problem.y) <= EXACT_ROWS
    if problem.formulation is Formulation.NU_SVC:
        C = matching_C(problem)
        equivalent = problem.but(formulation=Formulation.C_SVC, C=C)
        if math.isinf(C) or (one := optimum_of(equivalent, balls=balls)) is None:
            return None
        return NuOptimum(
            equivalent, one.programme, one.arithmetic, one.exact_coefficients, one.exact_b
        )
    if problem.formulation is not Formulation.NU_SVR:
        return optimum_of(problem, balls=balls and is_small)
    if not problem.kernel.is_mercer or not is_small:
        return None
    # Of the matching ε-SVR's optima, only those that spend the whole budget solve ν-SVR.
    programme = Programme.of(problem)
    exact = solve_exactly(problem, programme)
    epsilon = max(0.0, float(exact.nu_multiplier or 0))
    pinned = replace(programme, epsilon=epsilon, absolute_total=None)
    coefficients = np.array(exact.coefficients, dtype=object)
    return NuOptimum(problem, pinned, Arithmetic(problem.kernel, balls), coefficients, exact.bias)
