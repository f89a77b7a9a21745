"""The split of a run into batches. It depends on the plan alone, never on the number of jobs."""

from dataclasses import dataclass
from enum import StrEnum

from properties.problem import Formulation
from properties.relations import RELATIONS
from properties.runner.plan import DEFAULT_CASES, Plan, Profile

_BATCH_SIZE = 100
_STRESS_BATCH_SIZE = 50
STRESS_SHARE = 0.25
#: A run with a new finding still judges this many batches, so that a second fault shows too.
FIRST_SWEEP = 6
_FEWEST_CASES_WITH_LARGE = 200


class Suite(StrEnum):
    GIVEN = "given"
    SMALL = "small"
    PLANTED = "planted"
    CROWDED = "crowded"
    LARGE = "large"
    FORMS = "forms"
    STRESS = "stress"


#: Numbers of rows, just past those at which caches, blocks and shrinking change their behaviour.
RUNGS = {
    Suite.PLANTED: (70, 140, 300, 600, 1100, 2100, 3000),
    Suite.CROWDED: (150, 200, 420, 1200, 1300),
    Suite.LARGE: (45, 50, 60, 70, 90, 110, 140, 210, 270, 530, 1100, 2100),
    Suite.FORMS: (60, 70, 330, 420, 1100, 1200),
}


@dataclass(frozen=True)
class Batch:
    suite: Suite
    index: int
    size: int


def batches_of(plan: Plan, profile: Profile) -> list[Batch]:
    given = [Batch(Suite.GIVEN, index, 1) for index in range(len(plan.given))]
    ladders = _ladders(plan, profile)
    in_ladders = sum(batch.size for ladder in ladders for batch in ladder)
    small = _split(Suite.SMALL, plan.cases - in_ladders, _BATCH_SIZE)
    stress_cases = round(plan.cases * STRESS_SHARE) if plan.stress else 0
    stress = _split(Suite.STRESS, stress_cases, _STRESS_BATCH_SIZE)
    rest = _interleaved(*ladders, stress, small[FIRST_SWEEP:])
    return given + small[:FIRST_SWEEP] + rest


def large_forms(plan: Plan, profile: Profile) -> list[str]:
    """The relations whose input a solver reads through code, and often a cache, of its own."""
    names = filter(plan.selects, ("sparse", "precomputed"))
    return [name for name in names if RELATIONS[name].offered(profile.capabilities)]


def _interleaved(*suites: list[Batch]) -> list[Batch]:
    """Evenly mixed, so that a run which a time budget cuts short has seen some of each."""
    places = {batch: place / len(suite) for suite in suites for place, batch in enumerate(suite)}
    return sorted(places, key=places.__getitem__)


def _split(suite: Suite, cases: int, size: int) -> list[Batch]:
    return [
        Batch(suite, i, min(size, cases - start)) for i, start in enumerate(range(0, cases, size))
    ]


def _ladders(plan: Plan, profile: Profile) -> list[list[Batch]]:
    if not plan.large or plan.cases < _FEWEST_CASES_WITH_LARGE:
        return []
    subject, turns = profile.capabilities, range(max(1, plan.cases // DEFAULT_CASES))
    can_plant = subject.formulation is Formulation.C_SVC and set(subject.kernels) != {"sigmoid"}
    offered = {
        Suite.PLANTED: can_plant,
        Suite.CROWDED: can_plant and not profile.certifiable,
        Suite.LARGE: profile.certifiable,
        Suite.FORMS: bool(large_forms(plan, profile)) and (profile.certifiable or can_plant),
    }
    suites = [suite for suite, is_offered in offered.items() if is_offered]
    return [[Batch(suite, turn, len(RUNGS[suite])) for turn in turns] for suite in suites]
