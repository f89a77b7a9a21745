"""A broken property on a case, and when two failures have one cause."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from properties.case import Case
from properties.catalogue import PROPERTIES, RANK
from properties.evidence import Evidence, Family
from properties.kernel import KERNEL_NAMES
from properties.optimum import EXACT_ROWS
from properties.runner.judge import Judgement

#: A form that breaks whenever a plainer form does.
_SPECIAL_CASE_OF = {"sparse_duplicates": "sparse", "balanced_class_weight": "class_weight"}
#: A crash or a hang on some inputs of so broad a kind says nothing about answers on the others.
_BROAD = {"nonlinear", "extreme range"}
_FEW_FEATURES = 4
NAPKIN_ROWS = 6
#: What can set a case apart from the plainest.
CONDITIONS: dict[str, Callable[[Case], bool]] = {
    "nonlinear": lambda case: case.problem.kernel.name != "linear",
    "poly": lambda case: case.problem.kernel.name == "poly",
    "rbf": lambda case: case.problem.kernel.name == "rbf",
    "sigmoid": lambda case: case.problem.kernel.name == "sigmoid",
    "weights": lambda case: bool(np.any(case.problem.row_weights != 1)),
    "zero weight": lambda case: not case.problem.row_weights.all(),
    "hard margin": lambda case: case.problem.is_hard_margin,
    "several classes": lambda case: case.problem.is_multiclass,
    "many features": lambda case: case.problem.X.shape[1] > _FEW_FEATURES,
    "many rows": lambda case: len(case.problem.y) > EXACT_ROWS,
    "many points": lambda case: case.probes > 1000,
    "extreme range": lambda case: case.stress,
}


@dataclass(frozen=True, eq=False)
class Failure:
    evidence: Evidence
    judgement: Judgement
    by_chance: bool = False
    half_shrunk: bool = False
    """Time ran out, so it may not need all its conditions."""

    @property
    def name(self) -> str:
        return self.evidence.property

    @property
    def case(self) -> Case:
        return self.judgement.case

    @cached_property
    def conditions(self) -> frozenset[str]:
        return conditions_of(self.case) | ({self.evidence.manner} - {""})

    @property
    def order(self) -> tuple[int, int, int, int]:
        """The plainest and most basic first."""
        problem = self.case.problem
        return len(conditions_of(self.case)), RANK[self.name], len(problem.y), problem.X.shape[1]

    def explains(self, other: Failure) -> bool:
        """Whether the other failure is likely to be this one again, or to follow from it."""
        mine, theirs = self.conditions - set(KERNEL_NAMES), other.conditions - set(KERNEL_NAMES)
        if self._is_plainer_form_of(other):  # Its weights are the form's, and no condition.
            return mine - {"weights"} <= theirs
        # Each crash costs a new process, so on a slow machine shrinking gets nowhere.
        if self.half_shrunk and self.name == other.name == "returns":
            mine &= {"extreme range", self.evidence.manner}
        if not mine <= theirs:
            return False
        if same_cause(self.name, other.name):
            return True
        # A fault that comes by chance also strikes the second fit of a relation. One that depends
        # on which class is +1 strikes where the new names sort the other way round.
        in_form, may_strike = other.judgement.in_form, self.by_chance or other.name == "relabelling"
        if in_form is not None and may_strike and in_form.broken[0].property == self.name:
            return True
        # A fault that needs a special input shows in other ways on such inputs.
        ground = mine - _BROAD if PROPERTIES[self.name].family is Family.RUN else mine
        on_its_ground = bool(ground) and RANK[self.name] < RANK[other.name]
        with_it = any(e.property == self.name for e in other.judgement.broken)
        # Digits that are lost in an extreme range are lost differently in each batch.
        is_rounding = other.name == "batch_independence" and "extreme range" in ground
        stands_apart = PROPERTIES[other.name].family is Family.INTERFACE and not is_rounding
        return with_it or (on_its_ground and not stands_apart)

    def supersedes(self, other: Failure) -> bool:
        """Whether the other, though it was shrunk first, is this fault on a less plain case."""
        wavers = self.name in ("predict", "optimal_predict") and other.name == "batch_independence"
        is_akin = wavers or same_cause(self.name, other.name) or self._is_plainer_form_of(other)
        return is_akin and self.explains(other)

    def outdoes(self, other: Failure) -> bool:
        """Of two shrunk failures, one that kept many rows is too fragile to say what it needs."""
        own_rows, other_rows = len(self.case.problem.y), len(other.case.problem.y)
        alike = (self.name, self.evidence.manner) == (other.name, other.evidence.manner)
        return alike and own_rows <= NAPKIN_ROWS < other_rows <= EXACT_ROWS

    def _is_plainer_form_of(self, other: Failure) -> bool:
        return _SPECIAL_CASE_OF.get(other.name) == self.name


def same_cause(first: str, second: str) -> bool:
    family = PROPERTIES[first].family
    if family in (Family.RUN, Family.INTERFACE):
        return first == second
    return family is PROPERTIES[second].family


def conditions_of(case: Case) -> frozenset[str]:
    return frozenset(name for name, holds in CONDITIONS.items() if holds(case))
