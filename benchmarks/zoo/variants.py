"""Right solvers that differ from `Smo` in method, precision or the form of their answer."""

import numpy as np

from benchmarks.zoo.register import right
from benchmarks.zoo.smo import Smo, middle
from properties.solution import Capabilities, Solution


@right
class WeightedSmo(Smo):
    svmcheck_capabilities = Capabilities(weights=True)


@right
class HardMarginSmo(Smo):
    svmcheck_capabilities = Capabilities(("linear", "poly", "rbf", "sigmoid"), hard_margin=True)


@right
class TightSmo(Smo):
    svmcheck_capabilities = Capabilities(tol=1e-8)


@right
class LooseSmo(Smo):
    svmcheck_capabilities = Capabilities(tol=1e-2)


@right
class FirstOrderSmo(Smo):
    def partner(self, i, gaps):
        return gaps.argmax()


@right
class RandomisedSmo(Smo):
    """Takes a random violating pair, from a generator that nobody seeds."""

    def optimise(self):
        self.random = np.random.default_rng()
        super().optimise()

    def select(self):
        floors, ceilings = self.demands()
        if not len(violators := np.flatnonzero(floors > ceilings.min() + self.tol)):
            return None
        i = violators[self.random.integers(len(violators))]
        return i, self.partner(i, (floors[i] - ceilings) * self.random.uniform(0.1, 1, len(floors)))


@right
class PlattsRule(Smo):
    """Stops once some bias leaves every row within tol, so a pair may be 2·tol apart."""

    def is_done(self, violation):
        return violation <= 2 * self.tol

    def bias(self):
        return middle(*self.interval())


@right
class BiasAtLowerEnd(Smo):
    def bias(self):
        return self.interval()[0]


@right
class BiasAtUpperEnd(Smo):
    def bias(self):
        return self.interval()[1]


@right
class Float32Smo(Smo):
    """Data, kernel values, prediction and the answer are in single precision."""

    def kernel(self, A, B):
        return super().kernel(A.astype(np.float32), B.astype(np.float32))

    def gram(self):
        return super().gram().astype(float)

    def coefficients(self):
        return self.beta.astype(np.float32)

    def answer(self):
        return Solution(dual_coef=self.coefficients(), b=np.float32(self.b), decision=self.decision)


@right
class Talkative(Smo):
    def answer(self):
        print("converged " * 10_000)
        return super().answer()


@right
class OnlyWAndB(Smo):
    svmcheck_capabilities = Capabilities(("linear",))

    def answer(self):
        return Solution(w=self.beta @ self.X, b=self.b)


@right
class OnlyDecision(Smo):
    def answer(self):
        return Solution(decision=self.decision)


@right
class OnlyPredict(Smo):
    def answer(self):
        return Solution(predict=self.predict)


@right
class OnlyPredictAtAnEnd(OnlyPredict, BiasAtUpperEnd):
    def predict(self, points):
        return np.sign(self.decision(points))  # 0 on the boundary, as in most teaching code


@right
class OnlyPredictByPlattsRule(OnlyPredict, PlattsRule):
    pass


@right
class OnlyDecisionInFloat32(OnlyDecision, Float32Smo):
    pass


@right
class OnlyDecisionRandomisedAtAnEnd(OnlyDecision, RandomisedSmo, BiasAtLowerEnd):
    pass


@right
class OnlyAlpha(Smo):
    def answer(self):
        return Solution(alpha=self.beta * self.y)


@right
class RowsWithoutIndices(Smo):
    def answer(self):
        rows = self.support()[::-1]
        return Solution(dual_coef=self.beta[rows], support_vectors=self.X[rows], b=self.b)


@right
class Float32RowsWithoutIndices(Smo):
    def answer(self):
        rows = self.X[self.support()].astype(np.float32)
        return Solution(dual_coef=self.beta[self.support()], support_vectors=rows, b=self.b)


@right
class SignedWithIndices(Smo):
    def answer(self):
        return Solution(dual_coef=[self.beta[self.support()]], support=self.support(), b=[self.b])


@right
class Columns(Smo):
    """Answers in (n, 1) matrices, and predicts one row at a time."""

    def answer(self):
        return Solution(
            alpha=(self.beta * self.y)[:, None],
            b=np.array([[self.b]]),
            predict=lambda points: [self.predict(point[None]) for point in points],
        )


@right
class Geometric(Smo):
    """Gives w, the margin and its own kernel too."""

    def answer(self):
        norm = np.sqrt(max(self.beta @ self.K @ self.beta, 0))
        return Solution(
            alpha=self.beta * self.y,
            b=self.b,
            w=self.plane(),
            margin=self.margin(norm) if norm else None,
            kernel=self.kernel,
        )

    def plane(self):
        return self.beta @ self.X

    def margin(self, norm):
        return 2 / norm
