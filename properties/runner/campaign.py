"""A whole run: hand out the batches, gather their outcomes in order, and explain the failures."""

import math
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Executor, Future, wait
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from properties.catalogue import PROPERTIES
from properties.evidence import Family
from properties.optimum import EXACT_ROWS
from properties.relations import RELATIONS
from properties.report import Finding, Report, Tally
from properties.runner import tasks
from properties.runner.batches import FIRST_SWEEP, Batch, Suite, batches_of
from properties.runner.failure import Failure
from properties.runner.finding import absorbing, finding_of
from properties.runner.judge import COSTLY
from properties.runner.plan import Plan, Profile
from properties.verdict import Verdict

#: If more of the small cases than this were too slow to judge, a pass would claim too much.
_MOST_UNJUDGED = 0.1
#: A pass needs one of these: the rest can hold for an answer that is nowhere near the optimum.
_DECISIVE = ["refusal"] + [
    name
    for name, about in PROPERTIES.items()
    if about.family in (Family.OPTIMALITY, Family.CLASSES) and name not in RELATIONS
]
_MOST_SHRUNK = 12
#: A hang in an extreme range leaves the other ranges worth trying, but each costs a time limit.
_MOST_EXTREME_HANGS = 3
#: Of the time budget, kept back once there is a failure to shrink.
_SHRINKING_SHARE = 0.3
#: Of the time budget, for a batch to finish its fit and hand in its cases.
_HANDING_IN_SHARE = 0.05
_HINT_WITNESSES = 6


@dataclass(frozen=True)
class Progress:
    stage: str
    done: int
    total: int


class Interrupted(KeyboardInterrupt):
    """Ctrl-C, with a report of what had been found."""

    def __init__(self, report: Report) -> None:
        super().__init__()
        self.report = report


@dataclass(frozen=True)
class _Cause:
    smallest: Failure
    finding: Finding
    explained: list[Failure]

    def merged_with(self, later: _Cause) -> _Cause | None:
        """None if they seem to be two faults."""
        old, new = self.smallest, later.smallest
        same_hint = later.finding.hint is not None and later.finding.hint == self.finding.hint
        if new.outdoes(old):
            return later._including(self)
        if same_hint or old.explains(new) or old.outdoes(new):
            return self._including(later)
        return later._including(self) if new.supersedes(old) else None

    def _including(self, other: _Cause) -> _Cause:
        return replace(self, explained=[*self.explained, other.smallest, *other.explained])


class Campaign:
    """Results are used in the order of the batches, so the number of jobs cannot change them."""

    def __init__(
        self,
        plan: Plan,
        executor: Executor,
        jobs: int,
        on_progress: Callable[[Progress], None] = lambda _: None,
    ) -> None:
        if unknown := sorted((plan.properties or set()) - set(PROPERTIES)):
            raise ValueError(f"unknown property {unknown[0]!r}; use {', '.join(PROPERTIES)}")
        self._plan, self._executor, self._jobs, self._tell = plan, executor, jobs, on_progress
        self._started = time.monotonic()
        self._outcome, self._causes = tasks.Outcome(), list[_Cause]()
        self._unexplained: list[Failure] = []
        self._stop_reason: str | None = None
        self._swept, self._deadline = False, math.inf

    def run(self) -> Report:
        plan = self._plan
        self._tell(Progress("loading", 0, plan.cases))
        # One for each job, so that they all load the subject at the same time.
        loads = [self._executor.submit(tasks.describe, plan) for _ in range(self._jobs)]
        profile, stuck = loads[0].result()
        if plan.budget is not None:  # Loading the subject is not something that a run can skip.
            self._deadline = time.monotonic() + plan.budget
        try:
            if stuck is None:
                self._judge_cases(profile)
                self._explain(profile)
            else:
                self._record_stuck(stuck)
        except KeyboardInterrupt:
            self._stop_reason, self._swept = "The run was interrupted", False
            raise Interrupted(self._report(profile)) from None
        return self._report(profile)

    def _record_stuck(self, outcome: tasks.Outcome) -> None:
        self._outcome, self._unexplained = outcome, outcome.failures
        self._stop_reason = "The run stopped at its first trial fits"

    def _judge_cases(self, profile: Profile) -> None:
        plan, batches = self._plan, batches_of(self._plan, profile)
        deadline = self._batch_deadline()
        total, done = sum(batch.size for batch in batches), 0
        sweep = min(len(batches), len(plan.given) + FIRST_SWEEP)
        waiting, running = iter(batches), deque[tuple[Batch, Future[tasks.Outcome]]]()
        for position in range(1, len(batches) + 1):
            # Work past the first sweep would only delay the shrinking of what it has found.
            last = sweep if position <= sweep and self._will_stop() else len(batches)
            wanted = min(4 * self._jobs if position > sweep else self._jobs, last - position + 1)
            for batch in islice(waiting, max(0, wanted - len(running))):
                task = self._executor.submit(tasks.run_batch, plan, profile, batch, deadline)
                running.append((batch, task))
            batch, future = running.popleft()
            if not self._finishes(future):
                self._stop_reason = self._out_of_time()
                break
            outcome = future.result()
            self._outcome.add(outcome)
            self._unexplained += outcome.failures
            if outcome.cut_short:
                self._stop_reason = self._out_of_time()
                break
            done, self._swept = done + batch.size, position >= sweep
            self._tell(Progress("checking", done, total))
            if position < len(batches) and (reason := self._reason_to_stop(batches[position])):
                self._stop_reason = reason
                break
        for _, future in running:
            future.cancel()

    def _batch_deadline(self) -> tasks.Deadline | None:
        if (budget := self._plan.budget) is None:
            return None
        end = time.time() + self._seconds_left()
        return tasks.Deadline(end - _HANDING_IN_SHARE * budget, end - _SHRINKING_SHARE * budget)

    def _will_stop(self) -> bool:
        plan = self._plan
        return bool(self._unexplained) and not plan.keep_going and not plan.stress

    def _reason_to_stop(self, following: Batch) -> str | None:
        if following.suite is Suite.GIVEN:
            return None
        extreme = [failure.case.stress for failure in self._unexplained if failure.name in COSTLY]
        if not all(extreme) or len(extreme) >= _MOST_EXTREME_HANGS:
            return "The run stopped at a fit that would not end"
        if self._swept and self._will_stop():
            return "The run stopped early, since it had a finding"
        to_shrink = _SHRINKING_SHARE * (self._plan.budget or 0) * bool(self._unexplained)
        return self._out_of_time() if self._seconds_left() < to_shrink else None

    def _seconds_left(self) -> float:
        return self._deadline - time.monotonic()

    def _out_of_time(self) -> str:
        return f"The run stopped at its budget of {self._plan.budget:g} s"

    def _finishes(self, future: Future[Any]) -> bool:
        left = self._seconds_left()
        return bool(wait([future], None if math.isinf(left) else max(0.0, left)).done)

    def _explain(self, profile: Profile) -> None:
        """Shrink the plainest failure, put down to it all that it explains, and repeat."""
        causes = self._causes
        while self._unexplained and len(causes) < _MOST_SHRUNK and self._plan.shrink_budget > 0:
            self._tell(Progress("shrinking", len(causes), len(causes) + 1))
            first = min(self._unexplained, key=lambda failure: failure.order)
            alike = [f for f in self._unexplained if f is not first and first.explains(f)]
            witnesses = [f for f in alike if len(f.case.problem.y) <= EXACT_ROWS]
            witnesses = witnesses[:: max(1, len(witnesses) // _HINT_WITNESSES)]
            seconds = min(self._plan.shrink_budget, max(0.01, self._seconds_left() / 2))
            plan = replace(self._plan, shrink_budget=seconds)
            task = self._executor.submit(tasks.explain, plan, profile, first, witnesses)
            if not self._finishes(task):
                break
            smallest, finding = task.result()
            settled = [
                f for f in self._unexplained if f is first or f in alike or smallest.explains(f)
            ]
            self._unexplained = [f for f in self._unexplained if f not in settled]
            self._file(_Cause(smallest, finding, settled))

    def _file(self, new: _Cause) -> None:
        for place, old in enumerate(self._causes):
            if (merged := old.merged_with(new)) is not None:
                self._causes[place] = merged
                return
        self._causes.append(new)

    def _as_found(self) -> list[Finding]:
        """Findings for the failures that there was no time to shrink."""
        findings, rest = [], sorted(self._unexplained, key=lambda failure: failure.order)
        while rest:
            settled = [failure for failure in rest if rest[0].explains(failure)]
            findings.append(absorbing(finding_of(rest[0], self._plan.source), settled))
            rest = [failure for failure in rest if failure not in settled]
        return findings

    def _report(self, profile: Profile) -> Report:
        plan, outcome = self._plan, self._outcome
        order = list(PROPERTIES)
        shrunk = [absorbing(cause.finding, cause.explained) for cause in self._causes]
        findings = sorted(shrunk + self._as_found(), key=lambda f: order.index(f.property))
        tallies = [
            Tally(name, outcome.exercised[name], outcome.broken[name], outcome.excused[name])
            for name in PROPERTIES
            if plan.selects(name) or outcome.broken[name]
        ]
        return Report(
            subject=plan.source.name,
            verdict=Verdict.FAIL if findings else self._verdict_without_findings(),
            seed=plan.seed,
            stress=plan.stress,
            cases=outcome.cases,
            findings=tuple(findings),
            tallies=tuple(tallies),
            capabilities=profile.capabilities,
            known=tuple(signature for signature in plan.known if signature in outcome.known),
            notes=(*profile.notes, *self._notes()),
            seconds=time.monotonic() - self._started,
            complete=self._stop_reason is None,
        )

    def _verdict_without_findings(self) -> Verdict:
        plan, outcome = self._plan, self._outcome
        unjudged = outcome.abandoned + sum(rows <= EXACT_ROWS for rows in outcome.too_slow)
        judged = any(outcome.exercised[name] for name in plan.properties or _DECISIVE)
        all_given = plan.cases or outcome.cases == len(plan.given)
        enough = self._swept and all_given and unjudged <= _MOST_UNJUDGED * outcome.cases
        return Verdict.PASS if judged and enough else Verdict.INCONCLUSIVE

    def _notes(self) -> list[str]:
        slow, notes = self._outcome.too_slow, []
        if self._stop_reason is not None:
            notes.append(f"{self._stop_reason}, after {self._outcome.cases} cases.")
        if self._outcome.abandoned and self._stop_reason is None:
            notes.append(
                f"Not run: {self._outcome.abandoned} cases that followed a hang or crashes."
            )
        if large := [rows for rows in slow if rows > EXACT_ROWS]:
            notes.append(
                f"Not judged: {len(large)} cases of {min(large)} rows or more, "
                "where the subject was too slow or too large. That is no failure."
            )
        if small := len(slow) - len(large):
            notes.append(
                f"Not judged: {small} ill-conditioned cases, on which running out of time proves "
                "nothing."
            )
        if not self._plan.stress and self._plan.cases:
            notes.append("Left out: offsets up to 1e8, extreme scales and extreme C (--stress).")
        return notes
