import math

import numpy as np
import pytest
from hypothesis import find, given, settings
from scipy.optimize import linprog

from properties import Fit, Formulation, Solution, invariants, strategies
from properties.fairness import is_fair
from properties.optimum import optimum_of
from properties.problem import Problem
from properties.ranges import is_easy, is_ordinary
from properties.runner.backend import sample
from tests.properties.solvers import smo, solution_of

few = settings(max_examples=40)


def lp_separates(features, y):
    constraints = -y[:, None] * np.column_stack([features, np.ones(len(y))])
    result = linprog(
        np.zeros(constraints.shape[1]), constraints, -np.ones(len(y)), bounds=(None, None)
    )
    assert result.status in (0, 2)
    return result.status == 0


@few
@given(strategies.separable_problems(kernels=["linear"]))
def test_separable_is_separable_with_at_least_the_planted_margin(problem):
    assert lp_separates(problem.X, problem.y)
    optimum = optimum_of(problem.but(C=math.inf))
    assert 2 / math.sqrt(optimum.squared_norm) >= problem.planted_margin * (1 - 1e-9)


@few
@given(strategies.non_separable_problems())
def test_non_separable_is_not(problem):
    assert not lp_separates(problem.X, problem.y)
    assert optimum_of(problem.but(C=math.inf)) is None


@few
@given(strategies.feature_space_problems(max_rows=10))
def test_xor_and_rings_are_separable_only_in_feature_space(problem):
    assert not lp_separates(problem.X, problem.y)
    optimum = optimum_of(problem.but(C=math.inf))
    assert 2 / math.sqrt(optimum.squared_norm) >= (problem.planted_margin or 0) * (1 - 1e-9)


def has_twins(problem, same_label):
    same_x = (problem.X[:, None] == problem.X).all(axis=2) & ~np.eye(len(problem.y), dtype=bool)
    return (same_x & ((problem.y[:, None] == problem.y) == same_label)).any()


IS_KIND = {
    "two_points": lambda p: len(p.y) == 2,
    "equal_duplicates": lambda p: has_twins(p, True),
    "opposite_duplicates": lambda p: has_twins(p, False),
    "collinear": lambda p: p.X.shape[1] > 1 and np.linalg.matrix_rank(p.X - p.X[0], 1e-9) <= 1,
    "constant_feature": lambda p: (np.ptp(p.X, axis=0) == 0).any(),
    "lone_point": lambda p: len(p.y) > 2 and abs(p.y.sum()) == len(p.y) - 2,
    "wide": lambda p: p.X.shape[1] > p.X.shape[0],
    "off_centre": lambda p: np.abs(p.X).min() >= 5,
    "no_free_multiplier": lambda p: (np.abs(optimum_of(p).coefficients) == p.C).all(),
}


@pytest.fixture(scope="module")
def drawn():
    return sample(strategies.problems(hard_margin=True, weights=True), 600, seed=0)


@pytest.mark.parametrize("kind", strategies.DEGENERATE_KINDS)
def test_each_degenerate_kind_is_what_it_says_and_is_in_the_mixture(kind, drawn):
    assert all(map(IS_KIND[kind], sample(strategies.degenerate_problems(kind=kind), 25, seed=0)))
    assert sum(map(IS_KIND[kind], drawn[:250])) >= 3


def test_some_hard_margins_need_multipliers_beyond_any_usual_C(drawn):
    optima = [optimum_of(problem) for problem in drawn if problem.is_hard_margin]
    assert sum(np.abs(optimum.coefficients).max() > 1000 for optimum in optima) >= 2


def test_the_mixture_covers_the_stated_ranges(drawn):
    assert {0.001, 0.1, 1000, math.inf} <= {problem.C for problem in drawn}
    assert {1, 2, 10} <= {problem.X.shape[1] for problem in drawn}
    assert len({problem.kernel for problem in drawn}) > 30
    assert any(not problem.row_weights.all() for problem in drawn)
    assert max(np.abs(problem.X).max() for problem in drawn) > 1e4


@pytest.mark.parametrize("formulation", Formulation)
def test_problems_are_ordinary(formulation):
    problems = sample(strategies.problems(formulation=formulation, weights=True), 60, seed=1)
    assert len(problems) == 60
    assert all(is_ordinary(p) and p.formulation is formulation for p in problems)


def test_a_failure_shrinks_to_a_few_small_integers():
    problem = find(strategies.problems(), lambda p: len(p.y) >= 3 and len(np.unique(p.X)) >= 3)
    assert problem.X.size <= 4
    assert set(problem.X.ravel()) <= {-2, -1, 0, 1, 2}


@pytest.mark.parametrize("kernel", ["linear", "poly", "rbf"])
def test_a_planted_optimum_meets_kkt_and_a_spoiled_one_is_not_believed(kernel):
    (problem,) = sample(strategies.planted_problems(rows=300, kernels=[kernel]), 1, seed=0)
    assert len(problem.y) >= 299
    assert optimum_of(problem) is not None
    assert optimum_of(problem.but(planted_coefficients=0.9 * problem.planted_coefficients)) is None


def test_a_crowded_problem_shows_an_early_stop_in_decision_values_alone():
    crowded = strategies.planted_problems(rows=240, crowded=True, kernels=["rbf"])
    (problem,) = sample(crowded, 1, seed=0)
    sizes = np.abs(optimum_of(problem).coefficients)
    assert np.count_nonzero((sizes > 0) & (sizes < problem.C)) >= 70

    def verdict(tol):
        beta, low, high = smo(problem, tol=tol)
        answer = Solution(decision=solution_of(problem, beta, (low + high) / 2).decision)
        return invariants.optimal_decision(Fit.of(problem, answer)).verdict

    assert (verdict(2 * problem.tol), verdict(20 * problem.tol)) == ("pass", "fail")


def test_extreme_problems_reach_their_ranges_and_some_are_fair():
    problems = sample(strategies.extreme_problems(), 120, seed=0)
    fair = [problem for problem in problems if is_fair(problem)]
    assert 0 < len(fair) < len(problems)
    assert any(np.abs(problem.X).min() > 9e7 for problem in fair)
    assert min(p.C for p in fair) <= 1e-5 < 1e6 <= max(p.C for p in fair)


def test_a_case_whose_answer_float64_cannot_hold_is_unfair():
    assert is_fair(Problem([[1e8], [1e8 + 2]], [-1, 1]))
    assert not is_fair(Problem([[0], [1e9 / 3], [1e9]], [1, -1, 1], C=1e6))


def test_the_seed_alone_decides_the_sample():
    def draw(seed):
        return [problem.X.tolist() for problem in sample(strategies.problems(), 10, seed)]

    assert draw(5) == draw(5) != draw(6)


def test_at_a_tight_tol_a_time_out_on_a_nearly_flat_problem_proves_nothing():
    line = Problem([[0], [0.1], [0.7]], [1, -1, 1])
    assert is_easy(line)
    assert not is_easy(line.but(tol=1e-9))
    for X in ([[0], [1], [2]], [[0.1], [0.1], [0.7]], [[0.1]] * 3):
        assert is_easy(line.but(X=X, tol=1e-9))


def test_a_case_is_unfair_if_rounding_w_alone_would_fail_it():
    def clusters(gap):
        return Problem([[gap, -gap], [2 * gap, -2 * gap], [-1e8, -1e8]], [1, -1, -1], math.inf)

    assert is_fair(clusters(1.0))
    assert not is_fair(clusters(2.0**-21))
