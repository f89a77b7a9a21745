"""Each invariant passes a known optimum and fails a spoiled one."""

import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.zoo import RIGHT
from properties import Fit, Kernel, Problem, Solution, invariants, strategies
from properties.arithmetic import rational, rational_gram
from properties.edges import edge_points
from properties.invariants import INVARIANTS
from properties.observation import Observation, observe
from properties.optimum import optimum_of
from properties.probes import points_for
from properties.programme import Programme
from properties.ranges import matching_C
from symbolic.rational import solve_rational
from tests.properties.solvers import right, solution_of

THREE = Problem([[3, 3], [4, 3], [1, 1]], [1, 1, -1], math.inf, planted_margin=2 * math.sqrt(2))
FIVE = Problem([[0], [2], [3], [4], [5]], [-1, -1, 1, -1, 1], 1.0)
TUBE = Problem([[0], [1], [2]], [0, 1, 2], 10.0, formulation="epsilon-svr", epsilon=0.5)
NU_TUBE = Problem([[0], [1], [2]], [0, 1, 2], 1 / 3, formulation="nu-svr", nu=0.5)
NU_PAIR = Problem([[-2], [-1], [1], [2]], [-1, -1, 1, 1], formulation="nu-svc", nu=0.25)


def machine(problem, beta, b, **changes):
    beta = np.array(beta, dtype=float)
    whole = replace(solution_of(problem, beta, b), alpha=None, dual_coef=beta)
    if problem.formulation.is_regression:
        whole = replace(whole, predict=None)
    return Fit.of(problem, replace(whole, **changes))


def three(beta=(1 / 4, 0, -1 / 4), b=-2, **changes):
    return machine(THREE, beta, b, **changes)


def five(beta=(0, -5 / 9, 1, -1, 5 / 9), b=-7 / 3, **changes):
    return machine(FIVE, beta, b, **changes)


def seen(fit, **changes):
    return replace(fit, seen=replace(fit.seen, **changes))


def asked_alone(shift):
    fit = five()
    alone = Observation(fit.seen.points[:1], decision=fit.seen.decision[:1] + shift)
    return seen(fit, alone=alone, alone_rows=np.array([0]))


def classes(predictions):
    problem = Problem([[0], [2], [4]], [0, 1, 2], 10.0)
    pairs = {
        (i, j): Observation(problem.X[[i, j]], np.array([1, -1]) * 0.5 / (j - i) ** 2, b)
        for (i, j), b in {(0, 1): 1.0, (0, 2): 1.0, (1, 2): 3.0}.items()
    }
    answer = Observation(
        problem.X, predictions=np.array(predictions), scores=np.eye(3), pairs=pairs
    )
    return Fit(problem, answer)


def lopsided(A, B):
    return A @ B.T + A[:, :1]


def only(fit, name):
    return Fit.of(fit.problem, Solution(**{name: getattr(right(fit.problem), name)}))


RIGHT_AND_SPOILED = {
    "inputs_unchanged": (seen(five(), changed_inputs=()), seen(five(), changed_inputs=("X",))),
    "gram_symmetric": (five(), five(kernel=lopsided)),
    "gram_psd": (five(), five(kernel=lambda A, B: np.tanh(A @ B.T))),
    "kernel_values": (five(), five(kernel=lambda A, B: A @ B.T + 1)),
    "box": (three(), three((3 / 4, -1 / 2, -1 / 4))),
    "equality": (five(), five((0, -5 / 9, 1, -1, 0.6))),
    "nu_budget": (machine(NU_TUBE, (-0.25, 0, 0.25), 0.5), machine(NU_TUBE, (-0.2, 0, 0.2), 0.6)),
    "kkt": (five(), five((0, -0.5, 1, -1, 0.5))),
    "bias": (five(), five(b=-11 / 3)),
    "slack_regimes": (five(), five((0, 0, 0, 0, 0), 0)),
    "tube": (machine(TUBE, (-0.25, 0, 0.25), 0.5), machine(TUBE, (-0.3, 0.1, 0.2), 0.5)),
    "duality_gap": (five(), five(b=-1)),
    "nu_bounds": (
        machine(NU_PAIR, (0, -0.5, 0.5, 0), 0),
        machine(NU_PAIR, (0, -0.1, 0.1, 0), 0),
    ),
    "multiplier_sum": (three(), three((0.3, 0, -0.3))),
    "margin": (three(), three((0.2, 0, -0.2))),
    "planted_margin": (three(), three((0.3, 0, -0.3))),
    "batch_independence": (asked_alone(0), asked_alone(0.1)),
    "weight_vector": (three(), three(w=[0.5, 0.55])),
    "reported_margin": (three(margin=2 * math.sqrt(2)), three(margin=math.sqrt(2))),
    "reported_objective": (five(primal=26 / 9, dual=26 / 9), five(primal=2.8, dual=26 / 9)),
    "decision": (five(), five(decision=lambda x: np.interp(x[:, 0], [0, 5], [-7 / 3, 1]))),
    "predict": (five(), five(predict=lambda x: np.sign(x[:, 0] - 2.5))),
    "optimal_w": (only(five(), "w"), Fit.of(FIVE, Solution(w=[0.7]))),
    "nu_equals_c": (
        machine(NU_PAIR, (0, -0.5, 0.5, 0), 0),
        machine(NU_PAIR, (-0.1, 0, 0, 0.1), 0),
    ),
    "optimal_decision": (
        only(five(), "decision"),
        Fit.of(FIVE, Solution(decision=lambda x: 0.7 * x[:, 0] - 2.45)),
    ),
    "optimal_predict": (
        only(five(), "predict"),
        Fit.of(FIVE, Solution(predict=lambda x: np.sign(x[:, 0] - 2.5))),
    ),
    "optimal_objective": (five(), Fit.of(FIVE, Solution(decision=lambda x: 0 * x[:, 0]))),
    "votes": (classes([0, 1, 2]), classes([0, 2, 2])),
    "optimal_class": (seen(classes([0, 1, 2]), pairs={}), seen(classes([2, 1, 0]), pairs={})),
    "top_score": (classes([0, 1, 2]), classes([0, 1, 1])),
}


@pytest.mark.parametrize("invariant", INVARIANTS, ids=lambda each: each.about.name)
def test_passes_the_optimum_and_fails_a_spoiled_answer(invariant):
    optimum, spoiled = RIGHT_AND_SPOILED[invariant.about.name]
    assert invariant(optimum).verdict == "pass"
    for fit in (spoiled, replace(spoiled, balls=True)):
        evidence = invariant(fit)
        assert evidence.verdict == "fail"
        assert evidence.measured > evidence.allowed
        assert evidence.explanation


def test_what_was_not_checked_is_not_a_pass():
    evidence = invariants.kkt(only(five(), "predict"))
    assert evidence.verdict == "inconclusive"
    assert not evidence
    assert "multipliers" in evidence.explanation


def test_a_wrong_bias_is_explained_with_the_right_one():
    assert "b must be -7/3" in invariants.bias(five(b=-1)).explanation


@pytest.mark.parametrize("b", [-1, -0.95, -0.9])
def test_any_b_in_its_interval_passes(b):
    problem = Problem([[-1], [0], [1]], [-1, -1, 1], 0.1)
    assert not failures(machine(problem, (0, -0.1, 0.1), b))


def test_a_multiplier_one_ulp_under_C_is_not_free():
    problem = Problem([[-1], [0], [1]], [-1, -1, 1], 0.1)
    assert not failures(machine(problem, (0, -0.1, np.nextafter(0.1, 0)), -0.95))


def test_an_exact_optimum_one_ulp_from_its_bound_still_leaves_b_an_interval():
    problem = Problem(
        [[0]] * 3, [0, 0, 1], 0.1, Kernel(), 1e-3, [1, 3, 4], "epsilon-svr", epsilon=0
    )
    assert not failures(machine(problem, (-0.1, -0.1 * 3, 0.4), 0.5))


def test_an_interior_point_with_no_exact_zero_passes():
    assert not failures(three((1 / 4 - 1e-8, 1e-8, -1 / 4)))


def test_tiny_multipliers_cut_off_at_zero_fail():
    problem = Problem([[0], [1e5]], [1, -1])
    assert not failures(machine(problem, (2e-10, -2e-10), 1))
    assert "kkt" in failures(machine(problem, (0, 0), 0))


def test_an_offset_of_1e8_is_judged_without_cancellation():
    problem = Problem([[1e8], [1e8 + 2]], [-1, 1])

    def strict(beta, b):
        return replace(Fit.of(problem, Solution(dual_coef=beta, b=b)), strict=True)

    assert not failures(strict([-0.5, 0.5], -1e8 - 1))
    assert "bias" in failures(strict([-0.5, 0.5], -1e8 - 1.01))
    assert "kkt" in failures(strict([-0.51, 0.51], -1.02e8 - 1.02))


@pytest.mark.parametrize(("b", "passes"), [(-1, True), (-0.976714, True), (-0.95, False)])
def test_the_last_bit_of_the_equality_may_be_meant_or_not(b, passes):
    X = 1e4 + np.array([[0, 0], [0, 1], [1, 0], [1, 1], [1, 0]])
    beta = [-1e6, 1e6, 1e6, -1e6, -(2.0**-33)]  # Its excess, times K, is −0.023286.
    fit = Fit.of(Problem(X, [-1, 1, 1, -1, -1], 1e6), Solution(dual_coef=beta, b=b))
    assert (not failures(replace(fit, strict=True))) == passes


@settings(max_examples=150)
@given(strategies.problems(weights=True, max_rows=12))
def test_no_invariant_accuses_a_right_solver_in_any_form(problem):
    whole = right(problem)
    for names in (None, ("w", "b"), ("decision",), ("predict",), ("alpha",)):
        part = whole if names is None else Solution(**{n: getattr(whole, n) for n in names})
        assert not failures(Fit.of(problem, part))


@pytest.mark.parametrize(("shift", "verdict"), [(0.002, "pass"), (0.004, "fail"), (-0.004, "fail")])
def test_labels_alone_show_a_b_that_is_just_outside_the_band(shift, verdict):
    problem = Problem([[-1], [1]], [-1, 1], 10)
    labels = Solution(predict=lambda x: np.sign(x[:, 0] + shift))
    points = np.vstack([problem.X, edge_points(problem)])
    assert (
        invariants.optimal_predict(Fit(problem, observe(problem, labels, points))).verdict
        == verdict
    )


@pytest.mark.parametrize("formulation", ["c-svc", "epsilon-svr", "one-class"])
@settings(max_examples=60)
@given(data=st.data(), seed=st.integers(0, 2**32))
def test_the_band_holds_a_solution_that_is_off_by_delta_at_every_row(formulation, data, seed):
    problem = data.draw(strategies.problems(formulation=formulation, weights=True, max_rows=8))
    ideal, rng = Fit(problem, Observation(points_for(problem))), np.random.default_rng(seed)
    errors = ideal.tolerance.value * rng.choice([-1, 1], len(problem.y))
    worst = replace(ideal.stated, targets=ideal.stated.targets + errors)
    values, (low, high) = optimum_of(problem, worst).decision(ideal.seen.points), ideal.band
    assert ((low <= values) & (values <= high)).all()


@settings(max_examples=100)
@given(strategies.problems(formulation="nu-svc", max_rows=8), st.integers(0, 2**32))
def test_the_band_holds_a_nu_svc_that_is_off_by_delta_at_every_row(problem, seed):
    ideal, stated = Fit(problem, Observation(points_for(problem))), Programme.of(problem)
    signs = np.random.default_rng(seed).choice([-1, 1], len(problem.y))
    errors = signs * ideal.tolerance.value / matching_C(problem)  # Before the division by ρ.
    worst = solve_rational(
        rational_gram(problem.kernel, problem.X),
        *([*map(rational, values)] for values in (errors, stated.lower, stated.upper)),
        absolute_total=rational(stated.absolute_total),
    )
    beta = np.array(worst.coefficients, float)
    sums = problem.kernel(ideal.seen.points, problem.X) @ beta
    demands = replace(stated, targets=errors).margin_demands(
        beta, sums[: len(beta)], room=1e-12, product=0
    )
    b_less_rho, b_plus_rho = np.mean(demands, axis=1)
    values, (low, high) = (
        (2 * sums + b_less_rho + b_plus_rho) / (b_plus_rho - b_less_rho),
        ideal.band,
    )
    assert ((low <= values) & (values <= high)).all()


def test_an_optimum_too_large_for_float64_gives_no_error():
    """A hint tries a wrong answer against C = ∞, where the exact α can pass 1e30."""
    X = np.linspace(0, 1, 14)[:, None]
    for gamma in (0.01, 0.02, 0.03, 0.05):
        problem = Problem(X, np.resize([1, -1], 14), math.inf, Kernel("rbf", gamma))
        fit = Fit.of(problem, Solution(dual_coef=problem.y, b=0))
        assert "optimal_decision" in failures(fit) or "kkt" in failures(fit)


def line(problem, w, b):
    return Fit.of(problem, Solution(w=[w], b=b))


def test_a_nu_svc_with_no_multipliers_may_take_any_optimal_margins():
    problem = NU_PAIR.but(nu=0.5)  # Both α are at their bound: each margin is between two rows.
    for w, b in ((1, 0), (1 / 2, 0), (2 / 3, 1 / 3)):
        assert invariants.optimal_decision(line(problem, w, b)).verdict == "pass"
        assert not failures(line(problem, w, b))
    assert "optimal_decision" in failures(line(problem, 1.5, 0))
    assert "optimal_decision" in failures(line(NU_PAIR, 0.95, 0))


def test_a_nu_svr_with_no_multipliers_is_held_to_the_optimum():
    assert invariants.optimal_decision(line(NU_TUBE, 0.5, 0.5)).verdict == "pass"
    assert "optimal_decision" in failures(line(NU_TUBE, 0.4, 0.6))
    assert "optimal_decision" in failures(line(NU_TUBE, 0.5, 0.6))


def test_the_last_bit_of_a_huge_objective_is_not_held_against_the_optimum():
    kernel = Kernel("poly", gamma=1, degree=3, coef0=1)
    X = [[20000], [20001], [20001]]
    problem = Problem(X, [1] * 3, kernel=kernel, weights=[3, 1, 1], nu=0.6, formulation="one-class")

    def verdict(beta):
        seen = Observation(problem.X, np.array(beta), -192014402160083980504793088.0)
        return invariants.optimal_objective(Fit(problem, seen, strict=True)).verdict

    assert (verdict([3.0, 0, 0]), verdict([2.0, 1, 0])) == ("pass", "fail")


def test_the_tube_of_a_nu_svr_is_not_read_from_the_row_with_the_worst_error():
    X, kernel = [[0, 0], [2, 0], [0, 2]], Kernel("rbf", gamma=2.0)
    problem = Problem(X, [0, 1, 1], 1.0, kernel, weights=[1, 1, 3], nu=0.3, formulation="nu-svr")
    within_tol = Fit.of(problem, RIGHT["NuSvr"]()(problem))
    assert not failures(within_tol)
    loose = RIGHT["NuSvr"]()(problem.but(tol=0.03))
    assert "kkt" in failures(Fit.of(problem, loose))


def failures(fit):
    return [each.about.name for each in INVARIANTS if each(fit).verdict == "fail"]
