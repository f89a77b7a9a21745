"""The cases of each batch."""

import random
from dataclasses import replace
from functools import lru_cache
from itertools import combinations
from typing import Any

import numpy as np
from hypothesis import strategies as st

from properties import strategies
from properties.case import Case
from properties.decoys import DECOYS
from properties.fairness import is_fair
from properties.optimum import EXACT_ROWS, optimum_of
from properties.probes import DEFAULT_PROBES
from properties.problem import Formulation, Problem, pair_problem
from properties.ranges import has_wide_nu_margin, is_ordinary
from properties.relations import RELATIONS
from properties.runner.backend import sample
from properties.runner.batches import RUNGS, Batch, Suite, large_forms
from properties.runner.plan import Plan, Profile
from properties.solution import Capabilities
from properties.strategies.layouts import huddle
from properties.strategies.posing import Options, posed
from properties.subjects.request import Form

_SEEDS = st.integers(0, 2**31 - 1)
#: Shares of a small batch. The rest are judged by their multipliers alone, which is quickest.
_THOROUGH_SHARE, _RELATION_SHARE, _MULTICLASS_SHARE, _SIGMOID_SHARE = 0.12, 0.15, 0.05, 0.06
#: Where α is hidden, a wrong one at coinciding rows moves f only if there are few other rows.
_HUDDLE_SHARE = 0.15
_THOROUGH_ROWS, _QUICK_ROWS = 10, 24
_MULTICLASS_PROBES = 100
#: A class weight only moves the bounds, so a fault in it cannot show unless some α is at one.
_ABOUT_BOUNDS = ("class_weight", "balanced_class_weight")
#: By the number of training rows: enough points to cross a batch of 4,096, or of 10,000.
_MANY_PROBES = {70: 4500, 140: 10_300, 300: 4500}


def cases_of(batch: Batch, plan: Plan, profile: Profile) -> list[Case]:
    subject, seed = profile.capabilities, (plan.seed, str(batch.suite), batch.index)
    match batch.suite:
        case Suite.GIVEN:
            return [plan.given[batch.index]]
        case Suite.STRESS:
            return sample(_stress_cases(subject), batch.size, seed)
        case Suite.SMALL:
            return _small_cases(batch, plan, profile)
    return [
        case
        for step, rows in enumerate(RUNGS[batch.suite])
        for case in sample(_large_cases(batch, plan, profile, rows, step), 1, (seed, rows))
    ]


def is_valid(case: Case, subject: Capabilities) -> bool:
    """Whether a right solver with these capabilities must pass this case."""
    problem = case.problem
    if problem.kernel.name not in subject.kernels or not _is_well_posed(problem):
        return False
    if problem.is_multiclass:
        pairs = combinations(range(int(problem.y.max()) + 1), 2)
        return all(is_valid(Case(pair_problem(problem, *pair)), subject) for pair in pairs)
    if len(problem.y) > EXACT_ROWS and problem.formulation is Formulation.NU_SVC:
        return has_wide_nu_margin(problem)
    return is_fair(problem) if case.stress else is_ordinary(problem)


def _is_well_posed(problem: Problem) -> bool:
    present = set(problem.y[problem.row_weights > 0])
    if not problem.formulation.is_classification:
        return int(np.count_nonzero(problem.row_weights)) >= 2
    if problem.is_multiclass:
        return len(present) > 2 and present == set(range(int(problem.y.max()) + 1))
    return present == {-1, 1}


def _options(subject: Capabilities) -> dict[str, Any]:
    names = ("kernels", "hard_margin", "weights", "tol", "formulation")
    return {name: getattr(subject, name) for name in names}


def _small_cases(batch: Batch, plan: Plan, profile: Profile) -> list[Case]:
    subject = profile.capabilities

    def drawn(strategy: st.SearchStrategy[Any], share: float, label: str) -> list[Any]:
        return sample(strategy, round(batch.size * share), (plan.seed, batch.index, label))

    seeds = iter(random.Random(f"{plan.seed} {batch.index}").sample(range(2**31), batch.size))
    thorough = drawn(_problems(_mercer(subject), _THOROUGH_ROWS), _THOROUGH_SHARE, "thorough")
    cases = [Case(problem, seed=next(seeds)) for problem in thorough]
    cases += _cases_with_relations(batch, plan, subject)
    if subject.multiclass:
        cases += drawn(_multiclass_cases(subject), _MULTICLASS_SHARE, "classes")
    quick = []
    # Without a Mercer kernel, ν promises nothing.
    if "sigmoid" in subject.kernels and "nu" not in subject.formulation.parameters:
        sigmoid = _problems(replace(subject, kernels=("sigmoid",)), _QUICK_ROWS)
        quick = drawn(sigmoid, _SIGMOID_SHARE, "sigmoid")
    if not profile.certifiable and subject.formulation is Formulation.C_SVC:
        quick += drawn(_huddles(_mercer(subject)), _HUDDLE_SHARE, "huddle")
    rest = 1 - (len(cases) + len(quick)) / batch.size
    quick = drawn(_problems(_mercer(subject), _QUICK_ROWS), rest, "quick") + quick
    return [Case(problem, seed=next(seeds), thorough=False) for problem in quick] + cases


def _cases_with_relations(batch: Batch, plan: Plan, subject: Capabilities) -> list[Case]:
    """The relations take turns, so that each gets its share of even a short run."""
    names = [name for name, r in RELATIONS.items() if plan.selects(name) and r.offered(subject)]
    names += ["refit"] * (len(DECOYS) - 1) * ("refit" in names)  # A turn for each kind of decoy.
    count = round(batch.size * _RELATION_SHARE) if names else 0
    turns = [names[(batch.index * count + turn) % len(names)] for turn in range(count)]
    strategy = st.tuples(*(related_cases(subject, name) for name in turns))
    rounds = sample(strategy, 1, (plan.seed, batch.index, "related"))
    return [case for cases in rounds for case in cases if case is not None]


def _mercer(subject: Capabilities) -> Capabilities:
    names = tuple(name for name in subject.kernels if name != "sigmoid")
    return replace(subject, kernels=names or subject.kernels)


@lru_cache
def _problems(subject: Capabilities, max_rows: int) -> st.SearchStrategy[Problem]:
    return strategies.problems(**_options(subject), max_rows=max_rows)


@lru_cache
def _huddles(subject: Capabilities) -> st.SearchStrategy[Problem]:
    return posed(huddle(), Options(subject.kernels, weights=subject.weights, tol=subject.tol))


@st.composite
def related_cases(draw: st.DrawFn, subject: Capabilities, name: str) -> Case | None:
    """A case to which the relation applies, if a few tries find one."""
    relation, seed = RELATIONS[name], draw(_SEEDS)
    for _ in range(6):
        problem = draw(_problems(_mercer(subject), _THOROUGH_ROWS))
        case = Case(relation.prepare(problem), name, seed)
        if case.problem is not problem and not is_valid(case, subject):
            continue
        if name in _ABOUT_BOUNDS and not _may_reach_a_bound(case.problem):
            continue
        if relation.vary(case.problem, np.random.default_rng(seed)) is not None:
            return case
    return None


def _may_reach_a_bound(problem: Problem) -> bool:
    if (optimum := optimum_of(problem)) is None:
        return True
    box = optimum.programme.box
    return bool((np.abs(optimum.coefficients) >= box)[box > 0].any())


@lru_cache
def _multiclass_cases(subject: Capabilities) -> st.SearchStrategy[Case]:
    problems = strategies.multiclass_problems(**_options(_mercer(subject)), max_rows=14)
    fixed = {"probes": st.just(_MULTICLASS_PROBES), "thorough": st.just(False)}
    return st.builds(Case, problems, seed=_SEEDS, **fixed).filter(lambda c: is_valid(c, subject))


@lru_cache
def _stress_cases(subject: Capabilities) -> st.SearchStrategy[Case]:
    problems = strategies.extreme_problems(**_options(subject))
    # Saving loses digits, which shows only where the last digits matter.
    saved = st.sampled_from([None] * 4 + ["saved_and_loaded"] * (Form.PICKLED in subject.forms))
    cases = st.builds(Case, problems, saved, _SEEDS, stress=st.just(True))
    return cases.filter(lambda case: is_valid(case, subject))


def _large_cases(
    batch: Batch, plan: Plan, profile: Profile, rows: int, step: int
) -> st.SearchStrategy[Case]:
    subject, turn, relation = profile.capabilities, step + plan.seed, None
    if batch.suite is Suite.FORMS:
        forms = large_forms(plan, profile)
        turn, relation = turn // len(forms), forms[step % len(forms)]
    kernels = _mercer(subject).kernels
    # RBF has the most support vectors, and so takes every other turn.
    kernel = (
        "rbf" if "rbf" in kernels and rows > 1000 and turn % 2 else kernels[turn % len(kernels)]
    )
    options = _options(replace(subject, kernels=(kernel,)))
    if batch.suite is Suite.LARGE or (relation and profile.certifiable):
        problems = strategies.large_problems(rows=rows, sparse=relation == "sparse", **options)
    else:
        del options["formulation"]
        crowded = batch.suite is Suite.CROWDED
        problems = strategies.planted_problems(rows=rows, crowded=crowded, **options)
    probes = DEFAULT_PROBES if relation else _MANY_PROBES.get(rows, DEFAULT_PROBES)
    return st.builds(Case, problems, st.just(relation), _SEEDS, probes=st.just(probes))
