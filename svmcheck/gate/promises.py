"""What ``svm.solve`` promises beyond any subject: its ν objectives, and precision at extremes."""

import warnings
from collections.abc import Callable
from itertools import product
from typing import Any

import numpy as np

import svm
from properties import Case, Fit, Problem, Solution, Verdict, strategies
from properties.fairness import is_fair
from properties.invariants import INVARIANTS
from properties.observation import observe
from properties.probes import points_for
from properties.problem import Formulation
from properties.runner.backend import sample
from svmcheck.gate import stiff
from svmcheck.gate.bundled import own_kernel
from svmcheck.gate.results import GateCheck

_NU_CASES = 20
#: On far-off data float64 runs out, and the solver turns to decimals or to error-free sums.
_EXTREME_KERNELS = ("poly", "poly", "linear")
_EXTREME_CASES = dict.fromkeys(Formulation, 25) | {Formulation.C_SVC: 50}
_SECONDS = 5.0


def nu_objectives(seed: int) -> GateCheck:
    statement = "A ν form's objectives are those of the C-SVC or ε-SVR that its solution solves."
    problems = [
        problem
        for form in (Formulation.NU_SVC, Formulation.NU_SVR)
        for problem in sample(
            strategies.problems(formulation=form, max_rows=8, weights=True),
            _NU_CASES,
            (seed, "objectives", str(form)),
        )
    ]
    return _check("nu_objectives", statement, problems, _as_matching_problem)


def extreme_sample(seed: int) -> GateCheck:
    statement = "The solver is right on a sample of the extreme problems that float64 can hold."
    problems = [
        problem
        for form, count in _EXTREME_CASES.items()
        for problem in sample(
            strategies.extreme_problems(formulation=form, kernels=_EXTREME_KERNELS).filter(is_fair),
            count,
            (seed, "extreme", str(form)),
        )
    ]
    return _check("extreme_sample", statement, problems, _strictly)


def stiff_sample(seed: int) -> GateCheck:
    statement = "Where pair steps would crawl, the solver is right within 200·n² steps."
    return _check("stiff_sample", statement, stiff.small(seed), _promptly, _from_its_matrix)


def larger_stiff_sample(seed: int) -> GateCheck:
    statement = "The same holds with more free multipliers than its path for small problems takes."
    problems = stiff.larger(seed)
    return _check("larger_stiff_sample", statement, problems, _promptly, _from_its_matrix)


def _as_matching_problem(problem: Problem) -> Fit:
    found = _solved(problem)
    beta, size = found.dual_coef, float(np.abs(found.dual_coef).sum())
    if problem.formulation is Formulation.NU_SVC:
        C = size / (problem.nu * problem.row_weights.sum())
        matching = problem.but(formulation=Formulation.C_SVC, C=C)
    else:  # ε need not be unique, so take the one that the dual value implies.
        paid = problem.y @ beta - beta @ problem.gram @ beta / 2 - found.dual
        epsilon = max(paid / size, 0.0) if size else 0.0
        matching = problem.but(formulation=Formulation.EPSILON_SVR, epsilon=epsilon)
    claims = Solution(dual_coef=beta, b=found.b, primal=found.primal, dual=found.dual)
    return Fit.of(matching, claims)


def _strictly(problem: Problem, **options: Any) -> Fit:
    found = _solved(problem, **options)
    decision = None if "X" in options else found.decision
    answer = Solution(dual_coef=found.dual_coef, b=found.b, decision=decision)
    return Fit(problem, observe(problem, answer, points_for(problem)), strict=True, reference=False)


def _promptly(problem: Problem, **options: Any) -> Fit:
    return _strictly(problem, max_iter=200 * len(problem.y) ** 2, **options)


def _from_its_matrix(problem: Problem) -> Fit | None:
    if problem.is_hard_margin:  # Its α can be so large that the matrix's rounding matters.
        return None
    return _promptly(problem, X=problem.gram, kernel="precomputed")


type _Attempt = Callable[[Problem], Fit | None]


def _check(name: str, statement: str, problems: list[Problem], *attempts: _Attempt) -> GateCheck:
    for problem, attempt in product(sorted(problems, key=lambda each: each.X.size), attempts):
        if complaint := _complaint(problem, attempt):
            detail = f"{complaint} For {Case(problem).source_code()}"
            return GateCheck(name, statement, Verdict.FAIL, detail)
    return GateCheck(name, statement, Verdict.PASS, f"{len(problems)} generated cases")


def _complaint(problem: Problem, attempt: _Attempt) -> str | None:
    try:
        with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
            fit = attempt(problem)
            evidence = [] if fit is None else [invariant.judge(fit) for invariant in INVARIANTS]
    except Exception as error:
        return f"{error!r}."
    return next((each.explanation for each in evidence if each is not None and not each), None)


def _solved(problem: Problem, **options: Any) -> svm.Solution:
    own: dict[str, Any] = {name: getattr(problem, name) for name in problem.formulation.parameters}
    return svm.solve(
        y=problem.y,
        formulation=problem.formulation.replace("-", "_"),
        weights=problem.weights,
        tol=problem.tol,
        max_time=_SECONDS,
        **{"X": problem.X, "kernel": own_kernel(problem.kernel), **own, **options},
    )
