"""The parts of the bundled gate that are not generated cases."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer, load_digits

import svm
from properties import Verdict
from svmcheck.gate import GateCheck, GateReport, data, mathematics, promises, refusals


def test_the_solver_is_held_to_the_derived_xor(monkeypatch):
    check = mathematics.exact_xor()
    assert check.verdict == "pass"
    assert "α = (1/8, 1/8, 1/8, 1/8), b = 0, f = -x1*x2" in check.detail
    solve = svm.solve
    monkeypatch.setattr(svm, "solve", lambda *a, **k: replace(solve(*a, **k), b=1e-6))
    assert mathematics.exact_xor().verdict == "fail"


@pytest.mark.parametrize(
    ("name", "header_rows", "load"),
    [("breast_cancer.csv", 1, load_breast_cancer), ("digits.csv.gz", 0, load_digits)],
)
def test_the_real_data_are_what_scikit_learn_loads(name, header_rows, load):
    np.testing.assert_equal(data.bundled_table(name, header_rows), load(return_X_y=True))


def test_the_sigmoid_search_fails_on_a_kernel_with_no_counterexample(monkeypatch):
    assert mathematics.sigmoid_counterexample(seed=0).verdict == "pass"
    monkeypatch.setattr(mathematics, "own_kernel", lambda kernel: svm.Kernel("linear"))
    assert mathematics.sigmoid_counterexample(seed=0).verdict == "fail"


def crashes(X, y, **options):
    raise IndexError


def gives_a_wrong_proof(X, y, **options):
    raise svm.NotSeparableError("not separable", 1 / np.where(y > 0, sum(y > 0), sum(y < 0)))


@pytest.mark.parametrize("check", [refusals.separation_proofs, refusals.infeasible_nu])
def test_a_refusal_counts_only_for_the_right_reason(check, monkeypatch):
    assert check(seed=0).verdict == "pass"
    for wrong in (crashes, gives_a_wrong_proof, lambda X, y, **options: None):
        monkeypatch.setattr(svm, "solve", wrong)
        assert check(seed=0).verdict == "fail"


@pytest.mark.parametrize(
    ("check", "field"),
    [
        (promises.nu_objectives, "primal"),
        (promises.nu_objectives, "dual"),
        (promises.extreme_sample, "b"),
        (promises.stiff_sample, "b"),
        (promises.larger_stiff_sample, "b"),
    ],
)
def test_a_promise_is_broken_by_a_small_error(check, field, monkeypatch):
    def spoiled(*arguments, **options):
        found = solve(*arguments, **options)
        return replace(found, **{field: 1.05 * getattr(found, field)})

    assert check(seed=0).verdict == "pass"
    solve = svm.solve
    monkeypatch.setattr(svm, "solve", spoiled)
    assert check(seed=0).verdict == "fail"


def test_a_solver_that_crawls_breaks_its_promise(monkeypatch):
    def a_thousand_times_slower(*arguments, max_iter, **options):
        return solve(*arguments, max_iter=max_iter // 1000, **options)

    solve = svm.solve
    monkeypatch.setattr(svm, "solve", a_thousand_times_slower)
    assert promises.stiff_sample(seed=0).verdict == "fail"


def test_the_worst_verdict_is_the_gates():
    def verdict(*verdicts):
        return GateReport((), tuple(GateCheck("", "", Verdict(v), "") for v in verdicts), 0).verdict

    assert verdict("pass", "pass") == "pass"
    assert verdict("pass", "inconclusive") == "inconclusive"
    assert verdict("inconclusive", "fail") == "fail"
