"""Running one case on a subject and applying every property to the result."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import batched, groupby

import numpy as np

from properties.arrays import Indices
from properties.case import Case
from properties.catalogue import PROPERTIES, RANK
from properties.edges import edge_points
from properties.evidence import Evidence, Family
from properties.fit import Fit
from properties.invariants import INVARIANTS
from properties.invariants.classes import pair_fits
from properties.observation import Observation
from properties.optimum import EXACT_ROWS, optimum_of
from properties.probes import points_for
from properties.problem import Problem
from properties.ranges import is_easy
from properties.relations import RELATIONS, Variant
from properties.runner.comparison import compare
from properties.runner.plan import Plan, Profile
from properties.runner.suites import is_valid
from properties.subjects.request import Breakdown, Request
from properties.subjects.worker import Limits, Worker
from properties.verdict import Verdict

_RAN = tuple(
    Evidence(name, Verdict.PASS)
    for name in ("terminates", "bounded_memory", "returns", "well_formed")
)
#: After one of these, every further case may cost a whole time limit.
COSTLY = ("terminates", "bounded_memory")
#: A large problem may use this many times the memory limit before it is given up as too costly.
_LARGE_MEMORY = 4
#: Ball arithmetic takes a few microseconds for each kernel value.
_MOST_BALL_VALUES = 100_000
_FITS_IN_A_ROW = 25


@dataclass(frozen=True, eq=False)
class Judgement:
    """``evidence`` is empty if the subject was too slow on a case where that proves nothing.

    ``inner`` is the judgement of a relation's second problem, if that failed in its own right.
    ``in_form`` is that of the same problem in another form, if only that one failed.
    ``suspects`` are earlier fits of the subject's process, in case a failure depends on one.
    """

    case: Case
    evidence: tuple[Evidence, ...] = ()
    fit: Fit | None = None
    inner: Judgement | None = None
    in_form: Judgement | None = None
    suspects: tuple[Problem, ...] = ()
    broken: tuple[Evidence, ...] = field(init=False)

    def __post_init__(self) -> None:
        broken = sorted((e for e in self.evidence if not e), key=lambda e: RANK[e.property])
        object.__setattr__(self, "broken", tuple(broken))

    @property
    def is_costly(self) -> bool:
        return any(evidence.property in COSTLY for evidence in self.broken)

    def causes(self) -> list[Evidence]:
        """The most basic broken property of each family; the others follow from these."""
        first: dict[tuple[Family, str], Evidence] = {}
        for evidence in self.broken:
            family = PROPERTIES[evidence.property].family
            separate = evidence.property if family is Family.INTERFACE else ""
            first.setdefault((family, separate), evidence)
        return list(first.values())


@dataclass(frozen=True)
class Judge:
    plan: Plan
    profile: Profile
    worker: Worker

    def __call__(self, case: Case, *, seconds: float | None = None) -> Judgement:
        request, variant = self._request(case), self._variant(case)
        if variant is None:
            return self._judged(case, request, seconds)
        # The variant goes first, so that its decoy is the first that a cache sees of these rows.
        second = replace(case, problem=variant.problem, relation=None)
        points, is_same = request.points, variant.problem is case.problem
        images = points if is_same else np.vstack([variant.problem.X, variant.move(points)])
        varied = Request(variant.problem, images, case.seed, variant.form, None, variant.earlier)
        other = self._judged(second, varied, seconds)
        if other.is_costly:
            return replace(other, case=case if is_same else second)
        if (base := self._judged(case, request, seconds)).is_costly:
            return replace(base, case=replace(case, relation=None))
        return self._related(base, other, variant)

    def each(self, cases: Iterable[Case]) -> Iterator[Judgement]:
        """As ``map(self, cases)``, but taking fewer turns with the subject, which cool caches."""
        for has_relation, run in groupby(cases, lambda case: case.relation is not None):
            for group in batched(run, _FITS_IN_A_ROW, strict=False):
                fitted = [] if has_relation else self._fitted_in_a_row(group)
                yield from (judgement() for judgement in fitted)
                yield from map(self, group[len(fitted) :])

    def confirmed(self, judgement: Judgement) -> Judgement:
        """The same answer judged again with its kernel sums in ball arithmetic, if it is small."""
        fit = judgement.fit
        if fit is None or fit.arithmetic.balls:
            return judgement
        if len(fit.seen.points) * len(fit.problem.y) > _MOST_BALL_VALUES:
            return judgement
        exact = replace(fit, balls=True)
        others = [e for e in judgement.evidence if e.property in RELATIONS]
        return replace(judgement, fit=exact, evidence=(*self.evidence_of(exact), *others))

    def evidence_of(self, fit: Fit) -> list[Evidence]:
        chosen = [each for each in INVARIANTS if self.plan.selects(each.about.name)]
        found = {e.property: e for each in chosen if (e := each.judge(fit)) is not None}
        for positive, negative, pair in pair_fits(fit):
            for evidence in self.evidence_of(pair):
                if found.get(evidence.property, True):
                    where = f"Between classes {positive} (+1) and {negative} (−1), on their rows: "
                    text = evidence.explanation and where + evidence.explanation
                    found[evidence.property] = replace(evidence, explanation=text)
        return list(found.values())

    def _request(self, case: Case) -> Request:
        problem = case.problem
        points = points_for(problem, case.probes)
        if not self.profile.certifiable and not case.stress:
            points = np.vstack([points, edge_points(problem)])
        alone = _alone_rows(len(points)) if case.thorough and not problem.is_multiclass else None
        return Request(problem, points, case.seed, alone_rows=alone, earlier=case.earlier)

    def _fitted_in_a_row(self, cases: Sequence[Case]) -> list[Callable[[], Judgement]]:
        """It ends early if the subject's process is lost."""
        first, *ahead = map(self._request, cases)
        fitted = [self._fitted(cases[0], first, None, ahead)]
        for case, request in zip(cases[1:], ahead, strict=True):
            if self.worker.unanswered:
                fitted.append(self._fitted(case, request, None))
        return fitted

    def _judged(self, case: Case, request: Request, seconds: float | None) -> Judgement:
        return self._fitted(case, request, seconds)()

    def _fitted(
        self, case: Case, request: Request, seconds: float | None, ahead: Sequence[Request] = ()
    ) -> Callable[[], Judgement]:
        """The subject answers now, and the answer is judged when the result is called."""
        suspects = self.worker.history.suspects(request.problem)
        seen = self._observe(case, request, seconds, ahead)

        def judged() -> Judgement:
            judgement = self._single(case, seen)
            return replace(judgement, suspects=suspects) if judgement.broken else judgement

        return judged

    def _single(self, case: Case, seen: Observation | Breakdown | None) -> Judgement:
        if seen is None:
            return Judgement(case)
        if _must_refuse(case) and (isinstance(seen, Observation) or seen.property != "terminates"):
            return Judgement(case, (_refusal(seen),))
        if isinstance(seen, Breakdown):
            evidence = Evidence(seen.property, Verdict.FAIL, 1, 0, seen.explanation, seen.manner)
            return Judgement(case, (evidence,))
        fit = Fit(case.problem, seen, strict=case.stress, reference=case.thorough)
        return Judgement(case, (*_RAN, *self.evidence_of(fit)), fit)

    def _observe(
        self, case: Case, request: Request, seconds: float | None, ahead: Sequence[Request]
    ) -> Observation | Breakdown | None:
        """None where running out of time or memory would prove nothing."""
        problem, plan = request.problem, self.plan
        large = len(problem.y) > EXACT_ROWS or case.probes > 1000

        def is_hard() -> bool:
            fitted = (problem, *request.earlier)
            return large or not (_must_refuse(case) or all(map(is_easy, fitted)))

        seconds = (seconds or plan.time_limit) + 3 * self._usual_seconds()
        limits = Limits(seconds, plan.memory_limit * (_LARGE_MEMORY if large else 1))
        # Most fits end long before anyone asks how hard they were.
        patience = None if large else (seconds / 4, lambda: not is_hard())
        seen = self.worker.observe(plan.source, request, replace(limits, review=patience), ahead)
        if isinstance(seen, Breakdown):
            too_slow = seen.property == "terminates" and is_hard()
            return None if too_slow or (seen.property == "bounded_memory" and large) else seen
        return seen

    def _usual_seconds(self) -> float:
        profile = self.profile
        return profile.start_seconds if self.worker.is_cold else profile.fit_seconds

    def _variant(self, case: Case) -> Variant | None:
        if case.relation is None:
            return None
        variant = RELATIONS[case.relation].vary(case.problem, np.random.default_rng(case.seed))
        if variant is None or variant.problem is case.problem:
            return variant
        fair = is_valid(replace(case, problem=variant.problem), self.profile.capabilities)
        return variant if fair else None

    def _related(self, base: Judgement, other: Judgement, variant: Variant) -> Judgement:
        about = RELATIONS[base.case.relation or ""].about
        if about.family is not Family.INTERFACE:
            evidence = base.evidence + _compared(about.name, base.fit, other.fit, variant)
            return replace(base, evidence=evidence, inner=other if other.broken else None)
        if base.broken or base.fit is None:  # The form is not to blame.
            return base
        if other.broken and (other := self.confirmed(other)).broken:
            text = f"The plain fit is right, but in this form: {other.broken[0].explanation}"
            failed = replace(other.broken[0], property=about.name, explanation=text)
            return replace(base, evidence=(*base.evidence, failed), in_form=other)
        evidence = base.evidence + _compared(about.name, base.fit, other.fit, variant)
        return replace(base, evidence=evidence)


def _compared(
    name: str, base: Fit | None, other: Fit | None, variant: Variant
) -> tuple[Evidence, ...]:
    if base is None or other is None or (measure := compare(base, other, variant)) is None:
        return ()
    if not measure.value <= measure.limit:
        measure = compare(replace(base, balls=True), replace(other, balls=True), variant)
    return () if measure is None else (measure.evidence(name),)


def _must_refuse(case: Case) -> bool:
    return case.stress and case.problem.is_hard_margin and optimum_of(case.problem) is None


def _refusal(seen: Observation | Breakdown) -> Evidence:
    if isinstance(seen, Breakdown) and seen.raised:
        return Evidence("refusal", Verdict.PASS)
    outcome = seen.explanation if isinstance(seen, Breakdown) else "The subject returned a model."
    text = f"The classes' convex hulls meet, so no hard margin exists. {outcome}"
    return Evidence("refusal", Verdict.FAIL, 1, 0, text)


def _alone_rows(count: int) -> Indices:
    """The end of the batch, and the ends of its blocks if it is long."""
    rows = [count - 2, count - 1] + [
        row for row in (255, 1000, 1024, 2048, 4095, 4096, 4200) if row < count
    ]
    return np.array(rows)
