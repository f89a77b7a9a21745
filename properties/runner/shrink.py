"""Making a failure small, and finding out what it takes to make it happen again."""

import math
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

from properties.case import Case
from properties.catalogue import RANK
from properties.decoys import DECOYS, Decoy
from properties.optimum import EXACT_ROWS
from properties.relations import RELATIONS
from properties.report import Recurrence
from properties.runner.failure import Failure, same_cause
from properties.runner.judge import COSTLY, Judge
from properties.runner.simplify import complexity, extracts, simpler_cases
from properties.runner.suites import is_valid

#: While shrinking, a small fit gets this share of the time limit, and less if a hang is expected.
_PATIENCE, _PATIENCE_WITH_A_HANG = 1 / 6, 1 / 25
#: Shares of the time for shrinking.
_BEFORE_THE_LEAP, _FOR_THE_LEAP = 0.4, 0.25
_TRIES_FOR_CHANCE = 4
_FEWEST_RUNS, _MOST_RUNS, _RERUN_SECONDS = 10, 100, 2.0


def smallest(judge: Judge, failure: Failure) -> tuple[Failure, Recurrence]:
    """The simplest case found with the same fault, complete with any history that it needs."""
    shrinker = _Shrinker(judge)
    # A hang keeps its relation only if it came in the relation's form, or after its earlier fit.
    relation = failure.case.relation if failure.name in (*RELATIONS, *COSTLY) else None
    case = replace(failure.case, relation=relation)
    start = replace(failure, judgement=replace(failure.judgement, case=case))
    if failure.name in COSTLY:
        # Shrunk on a short time limit, so the result must be held to the full one.
        shrunk = shrinker.shrunk(start)
        confirmed = (
            None
            if shrunk.case is start.case
            else shrinker.attempt(shrunk.case, start, patient=True)
        )
        return confirmed or start, Recurrence(1, 1)
    case = replace(case, thorough=True)
    again = shrinker.attempt(case, start) and shrinker.attempt(case, start)
    shrunk = replace(shrinker, tries=1 if again else _TRIES_FOR_CHANCE).shrunk(again or start)
    runs = shrinker.runs_in_a_new_process(shrunk)
    by_chance = len(set(runs[1:])) > 1
    if not runs[0] and not by_chance and (found := shrinker.with_history(shrunk, start)):
        shrunk, runs = found
    return replace(shrunk, by_chance=not all(runs) or bool(shrunk.case.earlier)), Recurrence(
        sum(runs), len(runs)
    )


def reseeded(case: Case, run: int) -> int:
    """A relation's seed also picks its change to the problem, so it must stay."""
    return case.seed if case.relation else case.seed + run


@dataclass(frozen=True)
class _Shrinker:
    """Each candidate is run up to ``tries`` times, after the ``decoy`` made from it, if any."""

    judge: Judge
    tries: int = 1
    decoy: Decoy | None = None

    def shrunk(self, failure: Failure) -> Failure:
        """By small steps, and by one leap if they leave many rows."""
        started, budget = time.monotonic(), self.judge.plan.shrink_budget
        failure, is_minimal = self._descended(failure, started + _BEFORE_THE_LEAP * budget)
        deadline = time.monotonic() + _FOR_THE_LEAP * budget
        leap = self._step(failure, extracts(failure.case), 0, deadline)
        if leap is None and is_minimal:
            return failure
        start = failure if leap is None else leap[1]
        failure, is_minimal = self._descended(start, started + budget)
        return failure if is_minimal else replace(failure, half_shrunk=True)

    def _descended(self, failure: Failure, deadline: float) -> tuple[Failure, bool]:
        """Greedy. After a success it goes on from the same place. True after an idle pass."""
        position, improved = 0, False
        while time.monotonic() < deadline:
            if step := self._step(failure, simpler_cases(failure.case), position, deadline):
                (position, failure), improved = step, True
            elif improved and position:
                position, improved = 0, False
            else:
                break
        return failure, time.monotonic() < deadline

    def attempt(self, case: Case, like: Failure, *, patient: bool = False) -> Failure | None:
        """The failure on this case that has the same cause and is at least as basic, if any."""
        plan = self.judge.plan
        share = _PATIENCE_WITH_A_HANG if like.name == "terminates" else _PATIENCE
        hurried = not patient and len(case.problem.y) <= EXACT_ROWS
        judgement = self.judge(case, seconds=plan.time_limit * share if hurried else None)
        if not any(same_cause(e.property, like.name) for e in judgement.broken):
            return None
        judgement = self.judge.confirmed(judgement)
        for evidence in judgement.causes():
            found = Failure(evidence, judgement)
            as_basic = RANK[found.name] <= RANK[like.name]
            known = any(each.covers(found.name, found.conditions) for each in plan.known)
            alike = same_cause(found.name, like.name) and evidence.manner == like.evidence.manner
            if alike and as_basic and not known:
                return found
        return None

    def runs_in_a_new_process(self, failure: Failure) -> list[bool]:
        """Whether each run failed. It goes on for longer if some did not."""
        self.judge.worker.stop()
        case, runs, deadline = failure.case, list[bool](), math.inf
        while len(runs) < (_FEWEST_RUNS if all(runs) else _MOST_RUNS):
            judgement = self.judge(replace(case, seed=reseeded(case, len(runs))))
            runs.append(any(same_cause(e.property, failure.name) for e in judgement.broken))
            deadline = min(deadline, time.monotonic() + _RERUN_SECONDS)  # From the first answer.
            if time.monotonic() > deadline:
                break
        return runs

    def with_history(self, *failures: Failure) -> tuple[Failure, list[bool]] | None:
        """One of these, after an earlier fit that makes it fail in a new process."""
        for failure in failures:
            case = failure.case
            made = [(decoy, decoy(case.problem)) for decoy in DECOYS]
            for decoy, earlier in (*made, *((None, each) for each in failure.judgement.suspects)):
                self.judge.worker.stop()
                found = self.attempt(replace(case, earlier=(earlier,)), failure, patient=True)
                if found is None:
                    continue
                for best in (replace(self, decoy=decoy).shrunk(found), found):
                    if (runs := self.runs_in_a_new_process(best))[0]:
                        return best, runs
        return None

    def _step(
        self, failure: Failure, candidates: Iterator[Case], start: int, deadline: float
    ) -> tuple[int, Failure] | None:
        limit = complexity(failure.case)
        for position, case in islice(enumerate(candidates), start, None):
            if time.monotonic() > deadline:
                break
            if (ready := self._prepared(case, limit)) is None:
                continue
            for run in range(self.tries):
                if found := self.attempt(replace(ready, seed=reseeded(ready, run)), failure):
                    smaller = found.case.problem.X.size < failure.case.problem.X.size
                    return 0 if smaller else position, found
        return None

    def _prepared(self, case: Case, limit: tuple[float, ...]) -> Case | None:
        if not len(case.problem.y):
            return None
        if case.relation is not None:
            case = replace(case, problem=RELATIONS[case.relation].prepare(case.problem))
        if complexity(case) >= limit or not is_valid(case, self.judge.profile.capabilities):
            return None
        return case if self.decoy is None else replace(case, earlier=(self.decoy(case.problem),))
