"""Problems on which pair steps crawl: a nearly singular matrix, random targets and a large C."""

import math
from typing import Any

import numpy as np
from hypothesis import strategies as st

from properties import Kernel, Problem
from properties.fairness import is_fair
from properties.problem import Formulation
from properties.runner.backend import sample

_WIDE_GAUSSIANS = [Kernel("rbf", gamma=gamma) for gamma in (0.1, 0.5, 2.0)]
_KERNELS = [Kernel("linear"), Kernel("poly", degree=2, coef0=1.0), *_WIDE_GAUSSIANS]
_WITH_C = (Formulation.C_SVC, Formulation.EPSILON_SVR, Formulation.NU_SVR)
_SMALL_CASES, _HARD_MARGIN_CASES = 30, 20


def small(seed: int) -> list[Problem]:
    soft = _problems(Formulation.C_SVC, _WIDE_GAUSSIANS, (8, 16), (1, 2))
    hard = soft.map(lambda problem: problem.but(C=math.inf)).filter(_has_optimum)
    problems = sample(hard, _HARD_MARGIN_CASES, (seed, "stiff"))
    return problems + _of_each_form(seed, _SMALL_CASES, _KERNELS, (10, 20), (1, 3))


def larger(seed: int) -> list[Problem]:
    return _of_each_form(seed, 1, _WIDE_GAUSSIANS[1:], (100, 140), (3, 4))


def _of_each_form(seed: int, count: int, *shape: Any) -> list[Problem]:
    return [
        problem
        for form in _WITH_C
        for problem in sample(_problems(form, *shape), count, (seed, "stiff", str(form)))
    ]


def _has_optimum(problem: Problem) -> bool:
    return len(np.unique(problem.X, axis=0)) == len(problem.y) and is_fair(problem)


@st.composite
def _problems(
    draw: st.DrawFn,
    formulation: Formulation,
    kernels: list[Kernel],
    rows: tuple[int, int],
    features: tuple[int, int],
) -> Problem:
    """With C at most 1e6 on the unit cube, float64 holds the answer with room to spare."""
    rng, count = np.random.default_rng(draw(st.integers(0, 2**32))), draw(st.integers(*rows))
    X = rng.uniform(-1, 1, (count, draw(st.integers(*features)))).round(2)
    labels = rng.permutation(np.resize([1.0, -1.0], count))
    y = rng.normal(size=count).round(2) if formulation.is_regression else labels
    C, nu = 10.0 ** draw(st.integers(3, 6)), draw(st.sampled_from([0.2, 0.5, 0.8]))
    return Problem(X, y, C, draw(st.sampled_from(kernels)), formulation=formulation, nu=nu)
