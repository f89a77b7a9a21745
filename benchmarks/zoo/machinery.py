"""Caches, shrinking, batches and kept state: each done right, and then with a fault."""

import contextlib
import os
import random
import sys

import numpy as np

from benchmarks.zoo.register import faulty, right
from benchmarks.zoo.smo import FLAT, Smo


@right
class CachedSmo(Smo):
    """Keeps the last 256 kernel rows."""

    def gram(self):
        self.slots, self.stored, self.misses = {}, {}, 0
        return super().gram()

    def row(self, i):
        if i not in self.slots:
            slot, self.misses = self.misses % 256, self.misses + 1
            if slot in self.stored:
                self.evict(self.stored[slot][0])
            self.slots[i], self.stored[slot] = slot, (i, self.K[i])
        return self.stored[self.slots[i]][1]

    def evict(self, i):
        del self.slots[i]


@faulty(points=None)
class CacheKeepsEvictedKeys(CachedSmo):
    def evict(self, i):
        pass

    def optimise(self):
        for _ in range(20 * len(self.y) + 100_000 * (len(self.y) <= 256)):
            if (pair := self.select()) is None:
                return
            self.step(*pair)


@right
class ShrinkingSmo(Smo):
    """Every 100 steps, sets aside the rows that look settled; at the end, takes all back."""

    def optimise(self):
        active, steps = np.ones(len(self.y), bool), 0
        while (pair := self.select(active)) is not None:
            self.step(*pair)
            if (steps := steps + 1) % 100 == 0:
                floors, ceilings = self.demands(active)
                active &= (floors >= ceilings.min()) | (ceilings <= floors.max())
        self.unshrink()

    def unshrink(self):
        super().optimise()


@faulty
class NeverUnshrinks(ShrinkingSmo):
    def unshrink(self):
        pass


@faulty(points=None)
class SubsamplesPastAThousandRows(Smo):
    def select(self):
        return super().select(np.arange(len(self.y)) < 1024)


@right
class BatchedSmo(Smo):
    def decision(self, points):
        values = np.zeros(len(points))
        for batch in self.batches(len(points)):
            values[batch] = super().decision(points[batch])
        return values

    def batches(self, count):
        return [slice(start, start + 4096) for start in range(0, count, 4096)]


@faulty
class LastBatchDropped(BatchedSmo):
    def batches(self, count):
        return super().batches(count)[: max(1, count // 4096)]


@faulty
class OneRowLostBetweenBatches(BatchedSmo):
    def batches(self, count):
        return [slice(start, start + 4096) for start in range(0, count, 4097)]


@faulty
class DecisionCentresItsBatch(Smo):
    """Centring is harmless for the RBF kernel only if both sides move by the same amount."""

    def decision(self, points):
        if self.problem.kernel.name == "rbf":
            points = points - points.mean(axis=0) + self.X.mean(axis=0)
        return super().decision(points)


@faulty
class SingleRowLosesTheBias(Smo):
    def decision(self, points):
        return super().decision(points) - self.b * (len(points) == 1)


@right
class WarmStarted(Smo):
    """Starts from the last fit's multipliers when they are feasible."""

    beta = np.zeros(0)

    def start(self):
        usable = len(self.beta) == len(self.y) and self.is_feasible(self.beta)
        return self.beta.copy() if usable else super().start()

    def is_feasible(self, beta):
        inside = ((self.low <= beta) & (beta <= self.high)).all()
        return inside and abs(beta.sum()) < 1e-15 and np.abs(beta) @ self.diagonal < 100


@faulty
class WarmStartOutsideTheBox(WarmStarted):
    def is_feasible(self, beta):
        return np.array_equal(np.sign(beta), self.y)


@faulty
class GramKeptForTheSameShape(Smo):
    shape = None

    def gram(self):
        stale, self.shape = self.shape == self.X.shape, self.X.shape
        return self.K if stale else super().gram()


@faulty
class GramKeptForTheSameRows(Smo):
    """The key leaves out the kernel."""

    key = None

    def gram(self):
        stale, self.key = self.key == self.X.tobytes(), self.X.tobytes()
        return self.K if stale else super().gram()


@faulty
class BiasKeptWithoutFree(Smo):
    b = None

    def bias_without_free(self, among):
        return super().bias_without_free(among) if self.b is None else self.b


@faulty
class StopsEarlyOneTimeInFifty(Smo):
    def optimise(self):
        if np.random.default_rng().random() < 0.02:
            return self.step(*self.select())
        return super().optimise()


@faulty
class BiasFromARandomSupportVector(Smo):
    def bias(self):
        return self.wish[random.choice(self.support())]


@faulty
class SpoiledByUnseedableChance(Smo):
    """Like a race between threads: no seed repeats it."""

    def bias(self):
        return super().bias() + (os.urandom(1)[0] < 8)


@faulty
class OverwritesItsInput(Smo):
    def answer(self):
        rows, self.X = self.X, self.X.copy()
        rows *= self.y[:, None]
        return super().answer()


class _OnZeroCurvature(Smo):
    def step(self, i, j):
        return self.give_up() if self.curvature(i, j) < FLAT else super().step(i, j)


@faulty
class LoopsOnZeroCurvature(_OnZeroCurvature):
    def give_up(self):
        pass


@faulty
class HangsInsideABareExcept(LoopsOnZeroCurvature):
    def optimise(self):
        while True:
            with contextlib.suppress(BaseException):
                return super().optimise()


@faulty
class FloodsItsOutput(_OnZeroCurvature):
    def give_up(self):
        print("eta <= 0\n" * 1000)


@faulty
class RunsAwayWithMemory(_OnZeroCurvature):
    def give_up(self):
        self.history = [getattr(self, "history", None), np.ones(1 << 20)]


@faulty
class Aborts(_OnZeroCurvature):
    def give_up(self):
        os.abort()


@faulty
class ExitsQuietly(_OnZeroCurvature):
    def give_up(self):
        sys.exit(0)


@faulty
class DividesByZeroCurvature(_OnZeroCurvature):
    def give_up(self):
        raise ZeroDivisionError("float division by zero")


@faulty
class BiasIsNanWithoutFree(Smo):
    def bias(self):
        return self.wish[self.free()].mean()
