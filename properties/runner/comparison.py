"""Holding two fits to the relation between their problems."""

import numpy as np

from properties.arrays import Floats
from properties.evidence import Measure
from properties.fit import Fit
from properties.invariants.outputs import largest_excess
from properties.notation import number, vector
from properties.relations import Variant


def compare(base: Fit, other: Fit, variant: Variant) -> Measure | None:
    """``other`` was read last at the images of base's points."""
    if not all(fit.optimum is not None and fit.is_meaningful for fit in (base, other)):
        return None
    count = len(base.seen.points)

    def back(values: Floats) -> Floats:
        return variant.sign * (values[-count:] - variant.shift)

    low, high = base.band
    other_low, other_high = np.sort([back(edge) for edge in other.band], axis=0)
    widths = high - low + other_high - other_low
    if "nu" in base.problem.formulation.parameters:
        # The matching C or ε need not be unique, and each band is for the one that its fit chose.
        widths += np.maximum(0.0, np.maximum(low - other_high, other_low - high))
    if base.surface is not None and other.surface is not None:
        compare_values = _losses if variant.less_loss else _values
        return compare_values(base, back(other.surface), widths)
    if variant.less_loss or base.seen.predictions is None or other.seen.predictions is None:
        return None
    sure = np.clip(0.0, low, high) * np.clip(0.0, other_low, other_high) > 0
    return _labels(base, back(other.seen.predictions), sure) if sure.any() else None


def _values(base: Fit, changed: Floats, widths: Floats) -> Measure:
    values = base.surface
    assert values is not None
    at, measure = largest_excess(np.abs(changed - values), widths)
    return Measure(
        *measure,
        lambda: (
            f"At x = {vector(base.seen.points[at])}, f = {number(values[at])}; "
            f"after the change it corresponds to {number(changed[at])}."
        ),
    )


def _losses(base: Fit, changed: Floats, widths: Floats) -> Measure:
    assert base.surface is not None
    weights, n = base.problem.row_weights, len(base.problem.y)
    before, after = (float(weights @ base.programme.slacks(f[:n])) for f in (base.surface, changed))
    return Measure(
        after - before,
        float(weights[weights > 0] @ widths[:n][weights > 0]),
        lambda: f"Σξ = {number(before)}, and with a larger C it rises to {number(after)}.",
    )


def _labels(base: Fit, changed: Floats, sure: Floats) -> Measure:
    labels = base.seen.predictions
    assert labels is not None
    differs = (labels != changed) & sure.astype(bool)
    at = int(differs.argmax())
    return Measure(
        differs.sum(),
        0,
        lambda: (
            f"At x = {vector(base.seen.points[at])}, predict gives {number(labels[at])}; "
            f"after the change it corresponds to {number(changed[at])}."
        ),
    )
