"""The subject's own kernel matrix, where it exposes one."""

from functools import lru_cache

import numpy as np

from properties.arrays import Floats
from properties.definiteness.gram import check_gram
from properties.evidence import Family, Measure
from properties.fit import Fit
from properties.invariants.outputs import largest_excess
from properties.invariants.registry import MERCER, Need, invariant
from properties.notation import number, vector
from properties.tolerances import SINGLE_ROUNDING

KERNEL = Need("kernel", lambda fit: fit.seen.gram is not None)
ENTRY = "float32 rounding of each entry"
_UNDERFLOW = float(np.finfo(np.float32).tiny)


@invariant(Family.KERNEL, KERNEL, allowance=ENTRY)
def gram_symmetric(fit: Fit) -> Measure:
    """K(x, z) = K(z, x)."""
    gram, points, error = _gram(fit)
    at, measure = largest_excess(np.abs(gram - gram.T).ravel(), 2 * error.ravel())
    i, j = divmod(at, len(gram))
    return Measure(
        *measure,
        lambda: (
            f"For x = {vector(points[i])} and z = {vector(points[j])}, "
            f"K(x, z) = {number(gram[i, j])} but K(z, x) = {number(gram[j, i])}."
        ),
    )


@invariant(Family.KERNEL, KERNEL, MERCER, allowance=ENTRY)
def gram_psd(fit: Fit) -> Measure:
    """The Gram matrix of a Mercer kernel is positive semi-definite: vᵀKv ≥ 0 for every v."""
    gram, points, error = _gram(fit)
    report = check_gram((gram + gram.T) / 2, error=error)
    return Measure(
        -float(report.value or 0),
        report.allowance,
        lambda: (
            f"On the points {', '.join(vector(points[row]) for row in report.rows)}, "
            f"v = {vector(report.v)} gives vᵀKv = {number(float(report.value or 0))}."
        ),
    )


@invariant(Family.KERNEL, KERNEL, allowance=ENTRY)
def kernel_values(fit: Fit) -> Measure:
    """The subject's kernel is the one that the problem names."""
    gram, points, error = _gram(fit)
    wanted = fit.problem.kernel.matrix(points, points)
    at, measure = largest_excess(np.abs(gram - wanted).ravel(), 2 * error.ravel())
    i, j = divmod(at, len(gram))
    return Measure(
        *measure,
        lambda: (
            f"K({vector(points[i])}, {vector(points[j])}) = {number(wanted[i, j])}, "
            f"but the subject's kernel gives {number(gram[i, j])}."
        ),
    )


@lru_cache(maxsize=1)  # Each of the three asks for it. Fits compare by identity.
def _gram(fit: Fit) -> tuple[Floats, Floats, Floats]:
    """The matrix, its points, and the error that each entry may have."""
    gram, kernel = fit.seen.gram, fit.problem.kernel
    assert gram is not None
    points = fit.seen.points[: len(gram)]
    # In an extreme case nothing is allowed for a formula that cancels.
    sizes = 1.0 if fit.strict and kernel.name == "rbf" else kernel.magnitude(points, points)
    return gram, points, SINGLE_ROUNDING * (sizes + np.abs(gram + gram.T) / 2) + _UNDERFLOW
