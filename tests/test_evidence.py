"""A seeded part of each campaign in docs/evidence.md."""

import ast
import os
import signal

import pytest

from benchmarks import throughput
from benchmarks.detection import shortfalls
from benchmarks.mutation import trials
from benchmarks.mutation.mutants import live_functions, mutants_of
from benchmarks.zoo import FAULTY
from properties.runner.campaign import Campaign
from properties.runner.plan import Plan
from properties.runner.pool import local_pool
from properties.subjects.source import Source


@pytest.fixture(scope="module")
def gate():
    with local_pool(1) as pool:

        def run(name, cases):
            plan = Plan(Source.of(f"benchmarks.zoo:{name}"), cases=cases, large=False)
            return Campaign(plan, pool, 1).run()

        yield run


@pytest.mark.parametrize(
    "name",
    [
        "BiasFromBoundWithoutFree",
        "InfeasibleStart",
        "StopsAtThirtyTol",
        "GammaTwoPerCentHigh",
        "OnlyWAndBWithLowC",
        "OnlyPredictStoppingEarly",
        "RhoForB",
        "SvrBiasForgetsTheTube",
        "NuSvcWithLowNu",
        "NuSvrBiasFromOneSide",
        "OneClassRoundsItsSum",
    ],
)
def test_a_faulty_solver_gives_one_small_finding(gate, name):
    assert shortfalls(FAULTY[name], gate(name, 100)) == []


@pytest.mark.parametrize(
    "name",
    [
        "Libsvm",
        "InteriorPoint",
        "RandomisedSmo",
        "BiasAtLowerEnd",
        "OnlyPredict",
        "OnlyPredictByPlattsRule",
        "Svr",
        "NuSvc",
        "NuSvr",
        "OneClass",
    ],
)
def test_a_right_solver_passes(gate, name):
    if name == "InteriorPoint":
        pytest.importorskip("cvxopt")
    report = gate(name, 60)
    assert (report.verdict, report.findings) == ("pass", ())


def test_labels_alone_show_a_skipped_pair_of_coinciding_rows(gate):
    assert gate("OnlyPredictSkippingZeroCurvature", 300).verdict == "fail"


def test_the_plain_test_that_sets_the_pace_holds():
    pytest.importorskip("cvxopt")
    assert throughput.plain_rate(20) > 0


DECORATED = '''
import functools

@functools.cache
def clip(x: float = 1 + 1) -> float:
    """Not above 2."""
    if x < 0:
        return -x
    return min(x, 2)
'''


@pytest.fixture
def clip(tmp_path):
    path, module = tmp_path / "clip.py", {}
    path.write_text(DECORATED)
    exec(compile(ast.parse(DECORATED), path, "exec"), module)
    return path, module["clip"]


def test_each_mutant_of_a_decorated_function_takes_effect_in_its_own_fork(clip):
    path, function = clip
    functions = live_functions()

    def values(mutant):
        mutant.install(functions)
        return [function(x) for x in (-3, 1, 5)]

    assert {m.change: trials.in_fork(lambda m=m: values(m)) for m in mutants_of(path)} == {
        "x < 0 → x <= 0": [3, 1, 2],
        "x < 0 → x >= 0": [-3, -1, -5],
        "0 → 1": [3, 1, 2],
        "-x → x": [-3, 1, 2],
        "min → max": [3, 2, 5],
        "2 → 3": [3, 1, 3],
    }
    assert function(5) == 2


def test_a_trial_reaches_only_the_lines_that_it_runs(clip):
    path, function = clip
    (trial,) = trials.surveyed([trials.Trial("", lambda: function(0) or None)], [path])
    assert [m.change for m in mutants_of(path) if not trial.reaches(m)] == ["-x → x"]


def spin():
    while True:
        pass


def test_hangs_errors_and_crashes_are_told_apart(monkeypatch):
    monkeypatch.setattr(trials, "HANG_SECONDS", 0.1)

    def complaint(*checks):
        excused = trials.Trial("excused", spin, if_stopped=lambda: None)
        own = [excused, *(trials.Trial("own", check) for check in checks)]
        return trials.first_complaint(own, lambda: None, "remark")

    assert complaint() is None
    assert complaint(lambda: "remark", lambda: None) == ("remark", "own")
    assert complaint(lambda: "remark", spin) == (trials.HANG, "own")
    assert complaint(lambda: 1 / 0)[0].startswith(trials.ERROR)
    assert complaint(lambda: os.kill(os.getpid(), signal.SIGKILL)) == (trials.CRASH, "own")
