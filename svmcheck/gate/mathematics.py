"""The gate's exact part: XOR, the identities of the theory, and Mercer's condition."""

import math

import numpy as np

import svm
import symbolic
from properties import Kernel, Verdict, check_gram, strategies
from properties.notation import number, vector
from properties.runner.backend import sample
from properties.tolerances import TOL_FACTOR
from svmcheck.gate import promises, refusals
from svmcheck.gate.bundled import own_kernel
from svmcheck.gate.results import GateCheck

_XOR_TOL = 1e-10
_SIGMOID_CASES = 30
SOLVER_CHECKS = (
    refusals.separation_proofs,
    refusals.infeasible_nu,
    promises.nu_objectives,
    promises.extreme_sample,
    promises.stiff_sample,
    promises.larger_stiff_sample,
)


def mathematical_checks(seed: int) -> list[GateCheck]:
    on_the_solver = [check(seed) for check in SOLVER_CHECKS]
    return [exact_xor(), *on_the_solver, sigmoid_counterexample(seed), *identities()]


def exact_xor() -> GateCheck:
    derivation = symbolic.derive("xor")
    problem, exact = derivation.problem, derivation.solution
    assert exact is not None
    X, y = np.array(problem.X, dtype=float), np.array(problem.y, dtype=float)
    kernel = own_kernel(Kernel("poly", gamma=1.0, degree=2, coef0=1.0))
    found = svm.solve(X, y, C=math.inf, kernel=kernel, tol=_XOR_TOL)
    points = np.vstack([X, [[2, 3], [0, 1], [-3, 1]]]).astype(int)
    values = [exact.decision.subs(zip(problem.variables, x.tolist(), strict=True)) for x in points]
    wanted = np.array([*exact.alpha, exact.b, exact.margin, *values], dtype=float)
    given = np.array([*found.alpha, found.b, found.margin, *found.decision(points)])
    error = float((np.abs(given - wanted) / np.maximum(1, np.abs(wanted))).max())
    return GateCheck(
        "exact_xor",
        "The numeric solver gives the α, b, margin and f that sympy derives for XOR.",
        _verdict(error <= TOL_FACTOR * _XOR_TOL),
        f"α = ({', '.join(map(str, exact.alpha))}), b = {exact.b}, f = {exact.decision}, "
        f"margin = {exact.margin}; the solver is within {error:.1g}",
    )


def sigmoid_counterexample(seed: int) -> GateCheck:
    """The search that passes the other kernels must be able to fail, and on this one it must."""
    problems = strategies.overlapping_problems(kernels=["sigmoid"], max_rows=4)
    witnesses = [
        (problem, report)
        for problem in sample(problems, _SIGMOID_CASES, (seed, "sigmoid"))
        if (report := check_gram(own_kernel(problem.kernel)(problem.X, problem.X))).v
    ]
    detail = f"none in {_SIGMOID_CASES} cases"
    if witnesses:
        problem, report = min(witnesses, key=lambda w: (w[0].X.shape[1], len(w[1].rows)))
        detail = (
            f"γ = {number(problem.kernel.gamma)}, coef0 = {number(problem.kernel.coef0)}: at "
            f"{', '.join(vector(problem.X[row]) for row in report.rows)}, v = {vector(report.v)} "
            f"gives vᵀKv = {number(float(report.value or 0))}"
        )
    statement = "Generation finds a sigmoid Gram matrix that is not positive semi-definite."
    return GateCheck("sigmoid_counterexample", statement, _verdict(bool(witnesses)), detail)


def identities() -> list[GateCheck]:
    results = [check() for check in symbolic.theory_checks()]
    return [GateCheck(r.name, r.statement, _verdict(r.holds), str(r.sizes)) for r in results]


def _verdict(holds: bool) -> Verdict:
    return Verdict.PASS if holds else Verdict.FAIL
