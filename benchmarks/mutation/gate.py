"""The cases of ``svmcheck check`` and its judge, with the solver in the judge's own process."""

import math
import random
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache, partial
from unittest.mock import patch

import numpy as np

from benchmarks.mutation.trials import Trial
from properties.evidence import Evidence
from properties.runner import tasks
from properties.runner.judge import Judge, Judgement
from properties.subjects import serve
from properties.subjects.history import History
from properties.subjects.request import Breakdown
from properties.verdict import Verdict
from svmcheck.gate import run

#: With the rows of each one's largest problem. Uncompiled, a large stiff one would take minutes.
_OWN_CHECKS = {
    "exact_xor": 4,
    "separation_proofs": 10,
    "infeasible_nu": 10,
    "nu_objectives": 8,
    "extreme_sample": 5,
    "stiff_sample": 20,
    "larger_stiff_sample": math.inf,
}
_adapter = cache(lambda source: serve._adapt(source.load()))


class _SameProcess:
    is_cold, history = False, History()

    def observe(self, source, request, _limits, _ahead):
        answer = serve._answer(_adapter(source), request)
        return answer if isinstance(answer, Breakdown) else replace(answer, points=request.points)


class _Stopped(_SameProcess):
    """On an ill-conditioned or large case, the judge does not count a hang."""

    def observe(self, _source, _request, _limits, _ahead):
        return Breakdown("terminates", "The subject was stopped.")


def gate_trials(seed, **options):
    """The default cases and those that ``--stress`` adds, by a run that only notes them down."""
    noted = []

    def note(judge, case):
        noted.append((judge, case))
        return Judgement(case, (Evidence("kkt", Verdict.PASS),))

    with (
        patch.object(Judge, "__call__", note),
        patch.object(Judge, "each", lambda judge, cases: map(judge, cases)),
        patch.object(run, "exact_checks", lambda _: []),
        ThreadPoolExecutor(1) as executor,
    ):
        run.run_gate(seed=seed, jobs=1, executor=executor, stress=True, **options)
    tasks.stop_workers()
    random.Random(seed).shuffle(noted)  # So that each formulation comes early.
    default = [Trial(name, partial(_own_check, name, seed), n) for name, n in _OWN_CHECKS.items()]
    stress = []
    for judge, case in noted:
        rows = len(case.problem.y)
        check, if_stopped = (
            partial(_broken, replace(judge, worker=worker), case)
            for worker in (_SameProcess(), _Stopped())
        )
        trial = Trial(f"{judge.plan.source.name}, {rows} rows", check, rows, if_stopped)
        given = any(np.array_equal(case.problem.X, each.problem.X) for each in judge.plan.given)
        (stress if case.stress and not given else default).append(trial)
    return sorted(default, key=lambda trial: max(trial.rows, 30)), stress


def _broken(judge, case):
    with np.errstate(all="ignore"):
        judgement = judge(case)
        failures = tasks._record(tasks.Outcome(), judgement, judge.plan)
        return next((failure.name for failure in tasks._confirmed(failures, judge)), None)


def _own_check(name, seed):
    from svmcheck.gate import mathematics

    seeded = {check.__name__: partial(check, seed) for check in mathematics.SOLVER_CHECKS}
    check = {"exact_xor": mathematics.exact_xor, **seeded}[name]
    return None if check().verdict == "pass" else name
