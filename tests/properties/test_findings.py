"""One fault gives one finding, on few rows."""

import numpy as np
import pytest

from properties import Case, Kernel, Problem, Verdict, replay
from properties.evidence import Evidence
from properties.runner.batches import Suite, batches_of
from properties.runner.failure import Failure
from properties.runner.judge import Judgement
from properties.runner.plan import Plan, Profile
from properties.runner.suites import cases_of
from properties.solution import Capabilities
from properties.subjects.source import Source


def findings(name, *cases, **options):
    return replay(f"benchmarks.zoo:{name}", cases, **{"shrink_budget": 60, **options}).findings


def test_a_fault_that_needs_many_steps_is_shown_on_six_rows():
    X = [[0, 0, 0, 0, 0], [0, -4, 0, 0, 0], [-4, 0, 0, 0, 0], [-4, -4, 0, 0, 0]]
    X += [[0, 3, 4, 1, 3], [-4, 1, 0, -3, 5], [-8, 2, 5, 6, -5], [3, 5, -1, -1, -5]]
    (finding,) = findings("NeverUnshrinks", Case(Problem(X, [-1, 1, 1, -1, -1, 1, 1, -1], 2)))
    assert len(finding.problem.y) <= 6


@pytest.mark.parametrize(
    ("name", "steady", "broken"),
    [
        ("PredictWithoutBias", Problem([[1], [0]], [-1, 1]), "predict"),
        ("OnlyPredictWithBadBias", Problem([[0], [0], [0]], [1, 1, -1]), "optimal_predict"),
    ],
)
def test_a_wrong_predict_that_also_wavers_is_reported_as_a_wrong_predict(name, steady, broken):
    wavering = Problem([[1], [0], [1]], [1, -1, -1], 10)
    (finding,) = findings(name, Case(wavering), Case(steady))
    assert finding.property == broken


def test_class_weights_that_are_ignored_are_one_fault_in_both_forms():
    stated = Case(Problem([[0], [0]], [-1, 1], weights=[0.5, 1]), "class_weight")
    balanced = Case(Problem([[1], [0]], [1, -1], weights=[1, 1]), "balanced_class_weight")
    (finding,) = findings("ClassWeightIgnored", stated, balanced)
    assert (finding.property, finding.also_broken) == ("class_weight", ("balanced_class_weight",))


def test_a_failure_that_keeps_many_rows_gives_way_to_a_small_one_of_the_same_property():
    def failure(rows, kernel):
        problem = Problem(np.eye(rows), np.resize([1, -1], rows), kernel=Kernel(kernel))
        evidence = Evidence("bias", Verdict.FAIL)
        return Failure(evidence, Judgement(Case(problem), (evidence,)))

    small, fragile, sized = failure(4, "poly"), failure(9, "linear"), failure(300, "linear")
    assert small.outdoes(fragile)
    assert not fragile.outdoes(small)
    assert not small.outdoes(sized)


def test_a_crash_that_there_is_no_time_to_shrink_is_still_one_finding():
    wide = Case(Problem(np.ones((2, 5)), [-1, 1]))
    curved = Case(Problem([[1], [1]], [-1, 1], kernel=Kernel("rbf")))
    (finding,) = findings("Aborts", wide, curved, shrink_budget=1e-6)
    assert finding.signature.conditions == ("ends its process",)


def test_a_plainer_case_found_later_replaces_the_first():
    weighted = Problem([[0], [3], [-3]], [0, 1, 2], 0.05, weights=[1, 2, 1])
    curved = Problem([[0, -1], [1, 0], [0, 0], [0, 1]], [2, 2, 1, 0], 1, Kernel("poly", degree=1))
    cases = (Case(problem, probes=100) for problem in (weighted, curved))
    (finding,) = findings("TiedVotesGoToTheFirstClass", *cases)
    assert finding.signature.conditions == ("several classes",)


def test_digits_lost_far_from_the_origin_are_one_fault():
    close = Problem([[10.0000007], [10]], [-1, 1], 10, Kernel("rbf", gamma=1e12))
    far = Problem([[5e5, 5e5], [500000.1, 5e5]], [-1, 1], 100, Kernel("rbf"))
    cases = (Case(problem, stress=True) for problem in (close, far))
    (finding,) = findings("RbfByExpansionFarFromTheOrigin", *cases, shrink_budget=0)
    assert finding.property == "kkt"


def test_a_fault_at_the_largest_nu_is_shrunk_along_that_limit():
    weighted = Problem(
        [[0], [1], [1]], [-1, 1, 1], weights=[1, 3, 4], formulation="nu-svc", nu=0.25
    )
    (finding,) = replay("sklearn.svm:NuSVC", [Case(weighted)], shrink_budget=60).findings
    assert (len(finding.problem.y), finding.problem.nu, finding.problem.weights) == (2, 1, None)


def test_a_fault_that_depends_on_which_class_comes_first_is_not_also_one_of_labels():
    pytest.importorskip("sklearnex")
    problem = Problem([[0], [1], [1]], [1, 1, -1])
    cases = Case(problem), Case(problem.but(y=-problem.y), "relabelling", seed=1)
    (finding,) = replay("sklearnex.svm:SVC", cases, shrink_budget=0).findings
    assert "relabelling" in finding.also_broken


@pytest.mark.parametrize("certifiable", [True, False])
def test_a_sparse_fault_that_needs_many_rows_is_generated(certifiable):
    plan = Plan(Source.of("unused:unused"))
    profile = Profile(Capabilities(forms=("sparse", "precomputed")), certifiable)
    (batch,) = (batch for batch in batches_of(plan, profile) if batch.suite is Suite.FORMS)
    cases = cases_of(batch, plan, profile)
    assert [case.relation for case in cases] == ["sparse", "precomputed"] * 3
    assert ((cases[0].problem.X == 0).mean() > 0.8) == certifiable
    if not certifiable:
        assert not findings("Classifier", cases[2], shrink_budget=0)
        (finding,) = findings("SparseRowNumbersInOneByte", cases[2], shrink_budget=0)
        assert finding.property == "sparse"
