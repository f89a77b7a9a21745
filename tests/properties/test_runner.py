"""Whole runs, on subjects in their own processes."""

import itertools
import os
import signal
import subprocess
import sys
import textwrap
import time

import numpy as np
import psutil
import pytest

import properties
from properties import AdapterError, Case, Problem, Signature, Solution
from properties.runner.judge import Judge
from properties.runner.plan import Plan, Profile
from properties.subjects.source import Source
from properties.subjects.worker import Worker
from tests.properties import solvers


def check(subject, **options):
    return properties.check(subject, **{"seed": 0, "cases": 60, "jobs": 1, **options})


def only_finding(subject, **options):
    report = check(subject, **options)
    assert report.verdict == "fail"
    (finding,) = report.findings
    return finding


def test_a_right_solver_passes_and_what_could_not_run_is_named():
    report = check(solvers.right, cases=200)
    assert (report.verdict, report.cases, report.findings) == ("pass", 200, ())
    assert {"kkt", "gram_psd", "row_order", "optimal_decision"}.isdisjoint(report.not_run)
    assert {"sparse", "tube"} <= set(report.not_run)
    assert any("--stress" in note for note in report.notes)


def test_a_wrong_bias_is_one_small_confirmed_finding_whose_snippet_fails():
    finding = only_finding(solvers.wrong_bias)
    assert finding.property == "bias"
    assert finding.problem.X.size <= 3
    assert (np.round(finding.problem.X) == finding.problem.X).all()
    low, high = finding.right.b_interval
    assert not low <= finding.returned.b <= high
    assert finding.arithmetic == "ball arithmetic"
    with pytest.raises(AssertionError):
        exec(finding.snippet)
    assert properties.replay(solvers.right, [finding.case]).verdict == "pass"


def test_the_number_of_jobs_does_not_change_the_findings():
    one, two = (check(solvers.wrong_bias, cases=190, jobs=jobs) for jobs in (1, 2))
    assert [f.snippet for f in one.findings] == [f.snippet for f in two.findings]
    assert one.tallies == two.tallies


def test_a_subject_that_exposes_nothing_is_inconclusive():
    assert check(lambda problem: Solution(), cases=10).verdict == "inconclusive"


def test_a_known_fault_does_not_hide_another():
    def both(problem):
        answer = solvers.wrong_bias(problem)
        return Solution(alpha=answer.alpha, b=answer.b, w=2 * answer.w)

    known = (Signature(("bias",)),)
    report = check(solvers.wrong_bias, known=known)
    assert (report.verdict, report.known) == ("pass", known)
    assert only_finding(both, known=known).property == "weight_vector"


def hangs(problem):
    while len(np.unique(problem.X, axis=0)) < len(problem.X):
        try:
            while True:
                pass
        except:  # noqa: E722
            pass
    return solvers.right(problem)


def sleeps(problem):
    time.sleep(100 * (len(problem.y) == 2))
    return solvers.right(problem)


def aborts(problem):
    if problem.y.sum() > 0:
        print("x" * 10**6, "last words", flush=True)
        os.abort()
    return solvers.right(problem)


def leaks(problem):
    hoard = []
    while problem.y.sum() > 0:
        hoard.append(np.ones(10**6))
    return solvers.right(problem)


@pytest.mark.parametrize(
    ("subject", "name", "words"),
    [
        (hangs, "terminates", "no answer"),
        (sleeps, "terminates", "no answer"),
        (aborts, "returns", "last words"),
        (leaks, "bounded_memory", "growing"),
    ],
)
def test_a_lost_process_is_a_finding_with_its_input(subject, name, words):
    finding = only_finding(subject, time_limit=0.6, memory_limit=100, shrink_budget=0.5)
    assert finding.property == name
    assert words in finding.explanation
    assert len(finding.explanation) < 1000


def aborts_at_its_fortieth_fit(problem, fits=itertools.count(1)):  # noqa: B008
    if next(fits) == 40:
        os.abort()
    return solvers.right(problem)


def test_a_crash_among_fits_in_a_row_is_put_down_to_its_own_input():
    plan, worker = Plan(Source.of(aborts_at_its_fortieth_fit)), Worker()
    cases = [Case(Problem([[0], [x]], [-1, 1]), thorough=False) for x in range(1, 61)]
    judge = Judge(plan, Profile(worker.claims(plan.source).capabilities), worker)
    try:
        judgements = list(judge.each(cases))
    finally:
        worker.stop()
    assert [judgement.case for judgement in judgements] == cases
    assert [place for place, each in enumerate(judgements, 1) if each.broken] == [40]


def test_a_hang_in_an_extreme_range_does_not_hide_a_wrong_answer_there():
    def fit(problem):
        time.sleep(100 * (problem.X.max() > 1e7))
        return solvers.changed(problem, b=0.0) if problem.X.max() > 1e3 else solvers.right(problem)

    cases = [Case(Problem([[x], [x + 2]], [-1, 1]), stress=True) for x in (1e8, 1e4)]
    report = properties.replay(fit, cases, time_limit=0.3, shrink_budget=0)
    assert [finding.property for finding in report.findings][:2] == ["terminates", "bias"]


def test_a_hang_on_an_ill_conditioned_earlier_fit_proves_nothing():
    def fit(problem):
        time.sleep(100 * (problem.C > 1))
        return solvers.right(problem)

    plain = Problem([[0], [1], [2]], [1, -1, 1])
    for C, verdict in ((2.0, "fail"), (1e6, "inconclusive")):
        case = Case(plain, earlier=(plain.but(C=C),))
        assert properties.replay(fit, [case], time_limit=0.3, shrink_budget=0).verdict == verdict


def test_a_subject_that_is_only_slow_on_large_cases_passes():
    def slow(problem):
        time.sleep(100 * (len(problem.y) > 40))
        return solvers.right(problem)

    report = check(slow, cases=200, time_limit=0.5)
    assert report.verdict == "pass"
    assert any("too slow" in note for note in report.notes)


def test_a_budget_that_ends_inside_a_batch_keeps_what_the_batch_found():
    def slow(problem):
        time.sleep(0.1)
        return solvers.wrong_bias(problem)

    report = check(slow, cases=100, budget=5)
    assert (report.verdict, report.complete) == ("fail", False)
    assert 0 < report.cases < 100


def test_compiling_is_not_hanging():
    def compiles(problem):
        from numba.core.compiler_lock import global_compiler_lock

        if len(problem.y) == 2:
            with global_compiler_lock:
                time.sleep(3)
        return solvers.right(problem)

    case = Case(Problem([[0], [1]], [1, -1]))
    assert properties.replay(compiles, [case], replays=1, time_limit=1).verdict == "pass"


def test_a_chance_fault_says_how_often_it_recurs():
    def unlucky(problem):
        rare = np.random.default_rng().random() < 0.3
        return solvers.wrong_bias(problem) if rare else solvers.right(problem)

    recurrence = only_finding(unlucky).recurrence
    assert 0 < recurrence.failures < recurrence.runs


def test_a_fault_that_needs_an_earlier_fit_comes_with_one():
    cache = {}

    def stale(problem):
        vars(problem)["gram"] = cache.setdefault(len(problem.y), problem.gram)
        return Solution(alpha=solvers.right(problem).alpha)

    finding = only_finding(stale, properties=["kkt"])
    assert finding.case.earlier
    assert properties.replay(stale, [finding.case]).verdict == "fail"


def test_an_adapter_mistake_gets_a_hint_and_still_fails():
    finding = only_finding(lambda problem: solvers.changed(problem, b=-solvers.right(problem).b))
    assert "b negated" in finding.hint


@pytest.mark.parametrize(
    ("subject", "cause"),
    [
        ("missing.py:fit", "no file"),
        ("no_such_module:fit", "No module named"),
        ("math:no_such_name", "nothing called"),
        ("math:pi", "must be a function"),
        (lambda problem: (1, 2), "wrap it"),
        (lambda problem: problem.typo, "no attribute 'typo'"),
    ],
)
def test_a_broken_adapter_is_an_error_with_its_cause(subject, cause):
    with pytest.raises(AdapterError, match=cause):
        check(subject)


def test_a_users_file_may_be_called_svm(tmp_path):
    (tmp_path / "svm.py").write_text("from tests.properties.solvers import right as mine")
    (tmp_path / "adapter.py").write_text("from svm import mine")
    for spec in ("svm.py:mine", "adapter.py:mine"):
        case = Case(Problem([[0], [1]], [1, -1]))
        assert properties.replay(f"{tmp_path}/{spec}", [case]).verdict == "pass"


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_nothing_is_left_running_after_a_signal(tmp_path, number):
    script = """
        import pathlib, subprocess, properties
        def fit(problem):
            subprocess.Popen(["sleep", "100"])
            pathlib.Path("started").touch()
            sum(range(10**15))
        properties.check(fit, jobs=1)
    """
    command = [sys.executable, "-c", textwrap.dedent(script)]
    with psutil.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL) as gate:
        while not (tmp_path / "started").exists():
            assert gate.poll() is None
            time.sleep(0.05)
        family = gate.children(recursive=True)
        gate.send_signal(number)
    _, alive = psutil.wait_procs(family, timeout=10)
    assert [p for p in alive if p.status() != psutil.STATUS_ZOMBIE] == []
