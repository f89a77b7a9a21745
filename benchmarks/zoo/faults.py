"""Faults in the mathematics: the bias, the steps, the stopping rule, the kernel and the outputs."""

import random
from dataclasses import replace

import numpy as np

from benchmarks.zoo.register import faulty
from benchmarks.zoo.smo import FLAT, Smo, kernel_matrix
from benchmarks.zoo.variants import (
    Geometric,
    HardMarginSmo,
    OnlyDecision,
    OnlyPredict,
    OnlyWAndB,
    RowsWithoutIndices,
    WeightedSmo,
)
from properties.solution import Capabilities, Solution


def with_kernel(problem, **changes):
    return problem.but(kernel=replace(problem.kernel, **changes))


@faulty
class BiasZeroWithoutFree(Smo):
    def bias_without_free(self, among):
        return 0.0


@faulty
class BiasFromBoundWithoutFree(Smo):
    def bias_without_free(self, among):
        return self.wish[self.support()].mean()


@faulty
class BiasFromAnySupportVector(Smo):
    def bias(self):
        return self.wish[self.support()[0]]


@faulty
class BiasFromAllPoints(Smo):
    def bias(self):
        return self.wish.mean()


@faulty
class BiasFromSigns(Smo):
    def bias(self):
        return (self.y - np.sign(self.y - self.wish))[self.support()].mean()


@faulty
class BiasBetweenNearestPoints(Smo):
    """The hard-margin formula, used for a soft margin."""

    def bias(self):
        return (self.wish[self.y > 0].max() + self.wish[self.y < 0].min()) / 2


@faulty
class BiasOffByAHundredth(Smo):
    def bias(self):
        return super().bias() + 0.01


@faulty
class UlpUnderCCountsAsFree(Smo):
    """Platt's update: the second multiplier is clipped, and the first follows by subtraction."""

    def clipped(self, i, j, length):
        total = self.beta[i] + self.beta[j]
        new_j = max(self.beta[j] - length, self.low[j], total - self.high[i])
        return np.clip(self.beta[i] + (self.beta[j] - new_j), self.low[i], self.high[i]), new_j

    def demands(self, among=True):
        floors = np.where(self.beta < self.high - FLAT, self.wish, -np.inf)
        return floors, np.where(self.beta > self.low + FLAT, self.wish, np.inf)

    def free(self):
        return (np.abs(self.beta) > FLAT) & (np.abs(self.beta) < self.problem.C)


@faulty
class ZeroCurvatureSkipped(Smo):
    def select(self):
        floors, ceilings = self.demands()
        for i in np.argsort(-floors):
            curved = self.diagonal[i] + self.diagonal - 2 * self.row(i) > FLAT
            gaps = np.where(curved, floors[i] - ceilings, -np.inf)
            if not self.is_done(gaps.max()):
                return i, self.partner(i, gaps)
        return None


@faulty
class QuietSweepIsConvergence(Smo):
    """The "simplified SMO" of lecture notes: a random partner, and five quiet sweeps to stop."""

    def optimise(self):
        quiet = 0
        while quiet < 5:
            before = self.beta.copy()
            for i in range(len(self.y)):
                j = random.choice([j for j in range(len(self.y)) if j != i])
                i, j = (i, j) if self.wish[i] > self.wish[j] else (j, i)
                if self.wish[i] - self.wish[j] > self.tol:
                    self.step(i, j)
            quiet = quiet + 1 if np.array_equal(before, self.beta) else 0


@faulty
class InfeasibleStart(Smo):
    def start(self):
        return self.y * min(self.problem.C, 1) / 10


@faulty
class NoUpperClipOnPartner(Smo):
    def clipped(self, i, j, length):
        length = min(length, self.high[i] - self.beta[i], np.inf if self.y[j] < 0 else self.beta[j])
        return self.beta[i] + length, self.beta[j] - length


@faulty
class ClipsEachAlone(Smo):
    def clipped(self, i, j, length):
        return min(self.beta[i] + length, self.high[i]), max(self.beta[j] - length, self.low[j])


@faulty
class StopsAtThirtyTol(Smo):
    def is_done(self, violation):
        return violation <= 30 * self.tol


@faulty
class StopsAtTenTol(Smo):
    def is_done(self, violation):
        return violation <= 10 * self.tol


@faulty
class StopsAtASmallStep(Smo):
    def optimise(self):
        while (pair := self.select()) is not None:
            before = self.beta[pair[0]]
            self.step(*pair)
            if self.beta[pair[0]] - before < 1e-5:
                return


@faulty
class StopsAfterAThousandSteps(Smo):
    def optimise(self):
        for _ in range(1000):
            if (pair := self.select()) is not None:
                self.step(*pair)


@faulty
class LastRowNeverChosen(Smo):
    def select(self):
        return super().select(np.arange(len(self.y)) < max(2, len(self.y) - 1))


@faulty
class CutOffForSupportVectors(Smo):
    cut_off = 1e-5

    def support(self):
        return np.flatnonzero(np.abs(self.beta) > self.cut_off)


@faulty
class TinyCutOffForSupportVectors(CutOffForSupportVectors):
    cut_off = 1e-8


@faulty
class CThreePerCentHigh(Smo):
    def read(self, problem):
        return problem.but(C=1.03 * problem.C)


@faulty
class CTwoPerCentLow(Smo):
    def read(self, problem):
        return problem.but(C=0.98 * problem.C)


@faulty
class GammaTwoPerCentHigh(Smo):
    def read(self, problem):
        return with_kernel(problem, gamma=1.02 * problem.kernel.gamma)


@faulty
class Coef0Ignored(Smo):
    def read(self, problem):
        return with_kernel(problem, coef0=1.0)


@faulty
class DegreeAtMostThree(Smo):
    def read(self, problem):
        return with_kernel(problem, degree=min(problem.kernel.degree, 3))


@faulty
class RidgeOnTheDiagonal(Smo):
    def gram(self):
        return super().gram() + 1e-4 * np.eye(len(self.y))


@faulty
class OnlyEightFeatures(Smo):
    """An unrolled loop with no remainder."""

    def kernel(self, A, B):
        return super().kernel(A[:, :8], B[:, :8])


@faulty
class HalfPrecisionKernel(Smo):
    def gram(self):
        mantissa, exponent = np.frexp(super().gram())
        return np.ldexp(mantissa.astype(np.float16).astype(float), exponent)


@faulty
class WeightsSquared(WeightedSmo):
    def read(self, problem):
        return problem.but(weights=problem.row_weights**2)


@faulty
class WeightsNormalised(WeightedSmo):
    def read(self, problem):
        return problem.but(weights=problem.row_weights / problem.row_weights.mean())


@faulty
class ZeroWeightShiftsSupport(WeightedSmo):
    def answer(self):
        kept = self.beta[self.problem.row_weights > 0]
        return Solution(dual_coef=kept[kept != 0], support=np.flatnonzero(kept), b=self.b)


@faulty
class HardMarginIsLargeC(HardMarginSmo):
    C = 100.0

    def read(self, problem):
        return problem.but(C=self.C) if problem.is_hard_margin else problem


@faulty
class HardMarginIsLargerC(HardMarginIsLargeC):
    C = 1000.0


@faulty
class PredictWithAnotherKernel(Smo):
    def predict(self, points):
        kernel = replace(self.problem.kernel, gamma=1.0)
        return np.where(kernel_matrix(kernel, points, self.X) @ self.beta + self.b > 0, 1, -1)


@faulty
class PredictWithoutBias(Smo):
    def predict(self, points):
        return np.where(self.decision(points) > self.b, 1, -1)


@faulty
class DecisionClampsToTrainingRange(Smo):
    def decision(self, points):
        return super().decision(np.clip(points, self.X.min(axis=0), self.X.max(axis=0)))


@faulty
class MarginIsHalf(Geometric):
    def margin(self, norm):
        return 1 / norm


@faulty
class PlaneFromFreeVectorsOnly(Geometric):
    def plane(self):
        return (self.beta * self.free()) @ self.X


@faulty
class OnlyWAndBWithLowC(OnlyWAndB, CTwoPerCentLow):
    pass


@faulty
class OnlyWAndBWithRegularisedBias(OnlyWAndB):
    """The bias as the weight of a constant feature, by coordinate descent."""

    def optimise(self):
        for _ in range(200):
            for i, row in enumerate(self.K + 1):
                wanted = self.beta[i] + (self.y[i] - row @ self.beta) / row[i]
                self.beta[i] = np.clip(wanted, self.low[i], self.high[i])

    def bias(self):
        return self.beta.sum()


@faulty
class OnlyDecisionWithHighGamma(OnlyDecision, GammaTwoPerCentHigh):
    pass


@faulty
class OnlyDecisionWithHighC(OnlyDecision, CThreePerCentHigh):
    pass


@faulty
class OnlyDecisionStoppingEarly(OnlyDecision, StopsAtThirtyTol):
    pass


@faulty
class OnlyPredictWithBadBias(OnlyPredict, BiasFromBoundWithoutFree):
    pass


@faulty
class OnlyPredictSkippingZeroCurvature(OnlyPredict, ZeroCurvatureSkipped):
    pass


@faulty
class OnlyPredictStoppingEarly(OnlyPredict, StopsAtThirtyTol):
    pass


@faulty
class OnlyPredictWithLowC(OnlyPredict, CTwoPerCentLow):
    pass


@faulty
class OnlyPredictWithHighGamma(OnlyPredict, GammaTwoPerCentHigh):
    pass


@faulty
class OnlyPredictWithBiasOffByAHundredth(OnlyPredict, BiasOffByAHundredth):
    pass


@faulty
class OnlyPredictWithDoubleC(OnlyPredict):
    def read(self, problem):
        return problem.but(C=2 * problem.C)


@faulty
class OnlyPredictWithDoubleGamma(OnlyPredict):
    def read(self, problem):
        return with_kernel(problem, gamma=2 * problem.kernel.gamma)


@faulty
class RowsWithoutIndicesWithBadBias(RowsWithoutIndices, BiasFromBoundWithoutFree):
    pass


@faulty(stress=True)
class RbfByExpansionFarFromTheOrigin(Smo):
    """`Smo` itself expands ‖a − b‖², which cancels on offset data."""

    svmcheck_capabilities = Capabilities(("rbf",))
