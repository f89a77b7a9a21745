"""ε-SVR, one-class, ν-SVC and ν-SVR as translations into `Smo`, right and faulty."""

from dataclasses import replace

import numpy as np

from benchmarks.zoo.faults import BiasFromBoundWithoutFree, GammaTwoPerCentHigh, StopsAtThirtyTol
from benchmarks.zoo.register import faulty, right
from benchmarks.zoo.smo import Smo
from benchmarks.zoo.variants import OnlyDecision, OnlyPredict
from properties.problem import Formulation
from properties.solution import Capabilities, Solution


def filled(sizes, total):
    """The first variables at their bounds, so that they add up to ``total``."""
    return np.clip(total - (np.cumsum(sizes) - sizes), 0, sizes)


def squared_distances(A, B):
    from scipy.spatial.distance import cdist

    return cdist(A, B, "sqeuclidean")


class _Signed(Smo):
    def answer(self):
        return Solution(dual_coef=self.coefficients(), b=self.b, decision=self.decision)


@right
class Svr(_Signed):
    """Each row has two variables, α and −α*."""

    svmcheck_capabilities = Capabilities(weights=True, formulation=Formulation.EPSILON_SVR)

    def gram(self):
        return np.tile(super().gram(), (2, 2))

    def tube(self):
        return self.problem.epsilon

    def pose(self):
        sign = np.repeat([1.0, -1.0], len(self.y))
        size = np.tile(self.problem.C * self.problem.row_weights, 2)
        return sign, np.tile(self.y, 2) - sign * self.tube(), size

    def coefficients(self):
        return self.beta.reshape(2, -1).sum(axis=0)


@right
class SvrOnlyPredict(Svr):
    def answer(self):
        return Solution(predict=self.decision)


@right
class OneClass(_Signed):
    svmcheck_capabilities = Capabilities(weights=True, formulation=Formulation.ONE_CLASS)

    def pose(self):
        return np.ones(len(self.X)), np.zeros(len(self.X)), self.problem.row_weights

    def start(self):
        return filled(self.high, self.problem.nu * self.high.sum())


class _TwoSums(Smo):
    """The variables of each sign keep a sum of their own, so pairs stay within a sign."""

    def start(self):
        size, beta = self.high - self.low, np.zeros(len(self.sign))
        for sign in (1, -1):
            beta[self.sign == sign] = sign * filled(size[self.sign == sign], self.each_sum(size))
        return beta

    def each_sum(self, size):
        return self.problem.nu * size.sum() / 2

    def select(self):
        sides = self.sign > 0, self.sign < 0
        return super().select(max(sides, key=lambda side: np.subtract(*self.interval(side))))

    def levels(self):
        return super().bias(self.sign > 0), super().bias(self.sign < 0)

    def bias(self):
        return sum(self.levels()) / 2


@right
class NuSvr(_TwoSums, Svr):
    svmcheck_capabilities = Capabilities(weights=True, formulation=Formulation.NU_SVR)

    def tube(self):
        return 0.0

    def each_sum(self, size):
        return super().each_sum(size) / 2


@right
class NuSvc(_TwoSums, _Signed):
    """The answer is divided by the margin ρ, so tol is multiplied by it."""

    svmcheck_capabilities = Capabilities(weights=True, formulation=Formulation.NU_SVC)

    def pose(self):
        return self.y, np.zeros(len(self.y)), self.problem.row_weights

    def rho(self):
        positive, negative = self.levels()
        return (negative - positive) / 2

    def is_done(self, violation):
        return violation <= self.tol * max(self.rho(), 1e-12)

    def bias(self):
        self.scale = self.rho()
        return super().bias() / self.scale

    def coefficients(self):
        return self.beta / self.scale


@right
class NuSvcOnlyDecision(OnlyDecision, NuSvc):
    pass


@right
class NuSvcOnlyPredict(OnlyPredict, NuSvc):
    pass


@right
class NuSvrOnlyPredict(SvrOnlyPredict, NuSvr):
    pass


@right
class OneClassOnlyDecision(OnlyDecision, OneClass):
    pass


@right
class OneClassOnlyPredict(OnlyPredict, OneClass):
    pass


@faulty
class SvrWithHalfTheTube(Svr):
    def tube(self):
        return self.problem.epsilon / 2


@faulty
class SvrBiasForgetsTheTube(Svr):
    def bias(self):
        free = self.free()
        return super().bias() + (self.sign[free].mean() * self.tube() if free.any() else 0)


@faulty
class SvrRaisesWithoutSupportVectors(Svr):
    def decision(self, points):
        if not len(self.support()):
            raise ValueError("the model has no support vectors")
        return super().decision(points)


@faulty
class SvrStoppingEarly(Svr, StopsAtThirtyTol):
    pass


@faulty
class SvrOnlyPredictWithLowC(SvrOnlyPredict):
    def read(self, problem):
        return problem.but(C=0.95 * problem.C)


@faulty
class OneClassRoundsItsSum(OneClass):
    def start(self):
        return filled(self.high, min(np.ceil(self.problem.nu * self.high.sum()), self.high.sum()))


@right
class OneClassByDifferences(OneClass):
    """Right on extreme data too, so that a fault put into it is its only one."""

    svmcheck_capabilities = replace(OneClass.svmcheck_capabilities, kernels=("rbf",))

    def kernel(self, A, B):
        return np.exp(-self.problem.kernel.gamma * squared_distances(A, B))


@faulty(stress=True)
class OneClassInfiniteRho(OneClassByDifferences):
    """At ν = 1 every multiplier is at its bound, and the interval has one end."""

    def bias_without_free(self, among):
        return sum(self.interval(among)) / 2


@faulty
class OneClassWithBadBias(OneClass, BiasFromBoundWithoutFree):
    pass


@faulty
class NuSvrWithDoubleNu(NuSvr):
    def read(self, problem):
        return problem.but(nu=min(1, 2 * problem.nu))


@faulty
class NuSvrBiasFromOneSide(NuSvr):
    def bias(self):
        return self.levels()[0]


@right
class NuSvcByDifferences(NuSvc):
    """Right on extreme data too. With Σβ = 0, K − 1 serves for K and keeps its digits."""

    svmcheck_capabilities = replace(NuSvc.svmcheck_capabilities, kernels=("rbf",))

    def kernel(self, A, B):
        return np.expm1(-self.problem.kernel.gamma * squared_distances(A, B))


@faulty(stress=True)
class NuSvcTolBeforeScaling(NuSvcByDifferences):
    def is_done(self, violation):
        return violation <= self.tol


@faulty
class NuSvcOnlyPredictStoppingEarly(NuSvcOnlyPredict):
    def read(self, problem):
        return problem.but(tol=30 * problem.tol)


@faulty
class OneClassOnlyPredictWithHighGamma(OneClassOnlyPredict, GammaTwoPerCentHigh):
    pass


@faulty
class NuSvcBiasNotScaled(NuSvc):
    def bias(self):
        return super().bias() * self.scale


@faulty
class NuSvcWithLowNu(NuSvc):
    def read(self, problem):
        return problem.but(nu=0.97 * problem.nu)


@faulty
class NuSvcIgnoresWeights(NuSvc):
    def each_sum(self, size):
        return min(self.problem.nu * len(size) / 2, *(size[self.y == s].sum() for s in (1, -1)))


@faulty
class NuSvcOnlyDecisionWithLowNu(NuSvcOnlyDecision, NuSvcWithLowNu):
    pass


@faulty
class NuSvcOnlyPredictBiasNotScaled(NuSvcOnlyPredict, NuSvcBiasNotScaled):
    pass


@faulty
class NuSvrOnlyPredictWithLowNu(NuSvrOnlyPredict):
    def read(self, problem):
        return problem.but(nu=0.95 * problem.nu)


@faulty
class OneClassOnlyDecisionRoundsItsSum(OneClassOnlyDecision, OneClassRoundsItsSum):
    pass
