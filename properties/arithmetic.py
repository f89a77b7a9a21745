"""The sums in which rounding can cancel, in float64 or in ball arithmetic.

In ball arithmetic each result is rounded to float64 once, at the end, so that data at 1e8 are
judged as surely as data at 1.
"""

from dataclasses import dataclass
from typing import Any

import flint
import numpy as np

from properties.arrays import AnyArray, Floats
from properties.kernel import Kernel

#: Enough for a polynomial of degree 10 in float64 numbers to be exact.
_POLYNOMIAL_BITS = 1280
_TRANSCENDENTAL_BITS = 256
#: RBF values, which are at most 1, become fractions with this many binary places.
_PLACES = 200

_to_balls = np.frompyfunc(flint.arb, 1, 1)


@dataclass(frozen=True)
class Arithmetic:
    kernel: Kernel
    balls: bool = False

    def sums(self, points: Floats, rows: Floats, coefficients: AnyArray, b: Any) -> Floats:
        """Σ coefficientsᵢ K(rowᵢ, x) + b at each point x; if b is None, less its first value."""
        used = coefficients != 0
        with self._precision():
            matrix = self.kernel.matrix(self._lift(points), self._lift(rows[used]))
            sums = matrix @ self._lift(coefficients[used])
            return _rounded(sums - sums[0] if b is None else sums + self._lift(np.array([b])))

    def squared_distances(self, points: Floats, origin: Floats) -> Floats:
        """‖φ(x) − φ(origin)‖² for each point x."""
        with self._precision():
            A, o = self._lift(points), self._lift(origin[None])
            across = self.kernel.matrix(A, o)[:, 0]
            return np.abs(_rounded(self.kernel.diagonal(A) - 2 * across + self.kernel.diagonal(o)))

    def centred_gram(self, points: Floats, origin: Floats) -> Floats:
        """The Gram matrix of φ(x) − φ(origin)."""
        return self.centred_products(points, points, origin)

    def centred_products(self, rows: Floats, columns: Floats, origin: Floats) -> Floats:
        """⟨φ(x) − φ(origin), φ(z) − φ(origin)⟩ for each row x and column z."""
        with self._precision():
            A, B = (self._lift(np.vstack([origin, points])) for points in (rows, columns))
            K = self.kernel.matrix(A, B)
            return _rounded(K[1:, 1:] - K[:1, 1:] - K[1:, :1] + K[0, 0])

    def _precision(self) -> Any:
        return flint.ctx.workprec(_bits(self.kernel))

    def _lift(self, values: AnyArray) -> AnyArray:
        return np.asarray(_to_balls(values)) if self.balls else _rounded(values)


def rational(value: float) -> flint.fmpq:
    return flint.fmpq(*float(value).as_integer_ratio())


def rational_gram(kernel: Kernel, X: Floats) -> flint.fmpq_mat:
    """Exact for the linear and polynomial kernels, and right to 200 binary places for RBF."""
    with flint.ctx.workprec(_bits(kernel)):
        balls = np.asarray(_to_balls(X))
        entries = kernel.matrix(balls, balls).ravel()
        if kernel.name == "rbf":
            unit = flint.fmpz(2) ** _PLACES
            entries = np.array([(entry.mid() * unit).floor() / unit for entry in entries])
        return flint.fmpq_mat(len(X), len(X), [entry.mid().fmpq() for entry in entries])


def _bits(kernel: Kernel) -> int:
    return _POLYNOMIAL_BITS if kernel.name in ("linear", "poly") else _TRANSCENDENTAL_BITS


def _rounded(values: AnyArray) -> Floats:
    return np.asarray(values, dtype=float)
