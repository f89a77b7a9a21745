"""The units of work that a judge process does. Each is a function of plain, picklable data."""

import atexit
import threading
import time
from collections import Counter
from dataclasses import dataclass, field, replace

import numpy as np

from properties.case import Case
from properties.evidence import Evidence
from properties.optimum import EXACT_ROWS
from properties.probes import DEFAULT_PROBES
from properties.report import Finding, Signature
from properties.runner.batches import Batch, Suite
from properties.runner.failure import Failure
from properties.runner.finding import finding_of
from properties.runner.hints import hint_for
from properties.runner.judge import Judge, Judgement
from properties.runner.plan import Plan, Profile
from properties.runner.shrink import reseeded, smallest
from properties.runner.suites import cases_of, is_valid
from properties.runner.trial import StuckError, profile_of
from properties.subjects.worker import Worker
from properties.verdict import Verdict

_local = threading.local()
_workers: list[Worker] = []
_REPLAY_SECONDS = 0.5
#: A subject that loses its process this often has shown enough, and each new one takes time.
_MOST_LOST_PROCESSES = 3


@dataclass(frozen=True)
class Deadline:
    """When a batch hands in what it has, by the wall clock: sooner if it has a failure."""

    clean: float
    failing: float

    def has_passed(self, has_failed: bool) -> bool:
        return time.time() > (self.failing if has_failed else self.clean)


@dataclass
class Outcome:
    """``failures`` keeps the first of each kind that is confirmed, and the smallest."""

    cases: int = 0
    exercised: Counter[str] = field(default_factory=Counter)
    broken: Counter[str] = field(default_factory=Counter)
    excused: Counter[str] = field(default_factory=Counter)
    failures: list[Failure] = field(default_factory=list)
    known: set[Signature] = field(default_factory=set)
    abandoned: int = 0
    """Cases left in a batch that ended at a hang or at repeated crashes."""
    too_slow: list[int] = field(default_factory=list)
    """The number of rows of each case that was given up."""
    cut_short: bool = False

    def add(self, other: Outcome) -> None:
        self.cases += other.cases
        self.exercised += other.exercised
        self.broken += other.broken
        self.excused += other.excused
        self.abandoned += other.abandoned
        self.failures += other.failures
        self.known |= other.known
        self.too_slow += other.too_slow


def worker() -> Worker:
    """This thread's subject process, which outlives the task."""
    if not hasattr(_local, "worker"):
        _local.worker = Worker()
        _workers.append(_local.worker)
    found: Worker = _local.worker
    return found


@atexit.register
def stop_workers() -> None:
    """End the subject processes, so that the next task loads its subject afresh."""
    for each in _workers:
        each.stop()


def describe(plan: Plan) -> tuple[Profile, Outcome | None]:
    """There is an outcome if a trial fit got stuck, and then no case can be run."""
    try:
        return profile_of(plan, worker()), None
    except StuckError as stuck:
        problem, breakdown = stuck.args
        evidence = Evidence(breakdown.property, Verdict.FAIL, 1, 0, breakdown.explanation)
        profile = Profile(worker().claims(plan.source).capabilities)
        outcome = Outcome()
        outcome.failures = _record(outcome, Judgement(Case(problem), (evidence,)), plan)
        return profile, outcome


def run_batch(
    plan: Plan, profile: Profile, batch: Batch, deadline: Deadline | None = None
) -> Outcome:
    judge, outcome = Judge(plan, profile, worker()), Outcome()
    candidates: list[Failure] = []
    starts = worker().starts
    cases = cases_of(batch, plan, profile)
    # Fits that are sent ahead would run on past a deadline.
    in_a_row = batch.suite is Suite.SMALL and deadline is None
    judgements = judge.each(cases) if in_a_row else map(judge, cases)
    for position, case in enumerate(cases):
        if deadline is not None and deadline.has_passed(bool(candidates)):
            outcome.cut_short = True
            break
        if batch.suite is Suite.GIVEN and not _can_take(profile, case):
            continue
        with np.errstate(all="ignore"):
            judgement = _replayed(judge, case) if batch.suite is Suite.GIVEN else next(judgements)
        if not judgement.evidence:
            ladder = len(case.problem.y) > EXACT_ROWS and case.probes == DEFAULT_PROBES
            outcome.too_slow += [len(c.problem.y) for c in (cases[position:] if ladder else [case])]
            if ladder:
                break
            continue
        candidates += _record(outcome, judgement, plan)
        lost_many = worker().starts - starts > _MOST_LOST_PROCESSES and bool(candidates)
        if lost_many or judgement.is_costly:
            outcome.abandoned = len(cases) - position - 1
            break
    outcome.failures = _confirmed(candidates, judge)
    if not outcome.failures:
        outcome.broken.clear()
    return outcome


def explain(
    plan: Plan, profile: Profile, failure: Failure, alike: list[Failure]
) -> tuple[Failure, Finding]:
    """Shrink a failure and write it up. A hint must fit the failures that are ``alike`` too."""
    judge = Judge(plan, profile, worker())
    with np.errstate(all="ignore"):
        shrunk, recurrence = smallest(judge, failure)
        hint = hint_for([shrunk, failure, *alike], judge)
    return shrunk, replace(finding_of(shrunk, plan.source), hint=hint, recurrence=recurrence)


def _can_take(profile: Profile, case: Case) -> bool:
    subject, problem = profile.capabilities, case.problem
    return (
        problem.formulation is subject.formulation
        and problem.kernel.name in subject.kernels
        and (subject.weights or problem.weights is None)
        and (subject.hard_margin or not problem.is_hard_margin)
        and (subject.multiclass or not problem.is_multiclass)
        and (not case.stress or is_valid(case, subject))
    )


def _replayed(judge: Judge, case: Case) -> Judgement:
    case = replace(case, problem=replace(case.problem, tol=judge.profile.capabilities.tol))
    deadline = time.monotonic() + _REPLAY_SECONDS
    for run in range(1 if len(case.problem.y) > EXACT_ROWS else judge.plan.replays):
        judgement = judge(replace(case, seed=reseeded(case, run)))
        if judgement.broken or judgement.inner or (run >= 3 and time.monotonic() > deadline):
            break
    return judgement


def _record(outcome: Outcome, judgement: Judgement, plan: Plan) -> list[Failure]:
    """Count a case, and return its failures that are not known."""
    outcome.cases += 1
    outcome.exercised.update(evidence.property for evidence in judgement.evidence)
    if not judgement.broken and judgement.inner is None:
        return []
    new, broken = [], set()
    # A relation that breaks because its second fit is wrong is shown by that fit alone.
    for part in (judgement, judgement.inner):
        for evidence in () if part is None else part.causes():
            assert part is not None
            if judgement.inner is not None and evidence.property == judgement.case.relation:
                continue
            failure = Failure(evidence, part)
            known = {s for s in plan.known if s.covers(failure.name, failure.conditions)}
            outcome.known |= known
            if not known:
                new.append(failure)
                broken |= {e.property for e in (*part.broken, *judgement.broken)}
    outcome.broken.update(broken)
    outcome.excused.update({evidence.property for evidence in judgement.broken} - broken)
    outcome.exercised.update(broken - {evidence.property for evidence in judgement.evidence})
    return new


def _confirmed(candidates: list[Failure], judge: Judge) -> list[Failure]:
    kept: dict[tuple[str, frozenset[str]], Failure] = {}
    for failure in sorted(candidates, key=lambda each: each.order):
        if (kind := (failure.name, failure.conditions)) in kept:
            continue
        judgement = judge.confirmed(failure.judgement)
        for evidence in judgement.broken:
            if evidence.property == failure.name:
                kept[kind] = Failure(evidence, judgement)
    return list(kept.values())
