"""A scikit-learn style classifier around `Smo`, and the faults that such wrappers have."""

from itertools import combinations

import numpy as np

from benchmarks.zoo.register import faulty, right
from benchmarks.zoo.smo import Smo
from properties.kernel import Kernel
from properties.problem import Problem


@right
class Classifier:
    """One against one, with any labels, sparse rows, and sample and class weights."""

    def __init__(self, C=1.0, kernel="rbf", gamma=1.0, degree=3, coef0=0.0, class_weight=None):
        self.C, self.kernel, self.class_weight = C, kernel, class_weight
        self.gamma, self.degree, self.coef0 = gamma, degree, coef0

    def fit(self, X, y, sample_weight=None):
        X, y = self.dense(X), np.asarray(y)
        weights = np.ones(len(y)) if sample_weight is None else np.asarray(sample_weight, float)
        self.classes_ = self.classes(y, weights)
        weights = self.weighted(y, weights)
        pairs = combinations(range(len(self.classes_)), 2)
        self.machines = {
            pair: self.machine(X, y, weights, *self.classes_[[*pair]]) for pair in pairs
        }
        return self

    def dense(self, X):
        return X.toarray() if hasattr(X, "toarray") else np.array(X, float)

    def classes(self, y, weights):
        return np.unique(y[weights > 0])

    def weighted(self, y, weights):
        factors = self.class_weight or {}
        if self.class_weight == "balanced":
            totals = {label: self.class_size(weights[y == label]) for label in self.classes_}
            factors = {k: sum(totals.values()) / len(totals) / total for k, total in totals.items()}
        return weights * [factors.get(label, 1) for label in y]

    def class_size(self, weights):
        return weights.sum()

    def machine(self, X, y, weights, negative, positive):
        rows, smo = (y == negative) | (y == positive), Smo()
        kernel = Kernel(self.kernel, self.gamma, self.degree, self.coef0)
        signs = np.where(y[rows] == positive, 1, -1)
        smo(Problem(X[rows], signs, self.C, kernel, weights=weights[rows]))
        return smo

    def decision_function(self, X):
        if len(self.classes_) == 2:
            return self.machines[0, 1].decision(self.dense(X))
        votes, confidence = self.poll(self.dense(X))
        return votes + confidence / (3 * (1 + np.abs(confidence)))

    def poll(self, X):
        votes, confidence = np.zeros((2, len(X), len(self.classes_)))
        for pair, machine in self.machines.items():
            f = machine.decision(X)
            votes[:, pair] += np.c_[f <= 0, f > 0]
            confidence[:, pair] += np.c_[-f, f]
        return votes, confidence

    def predict(self, X):
        scores = self.decision_function(X)
        return self.classes_[scores.argmax(axis=1) if scores.ndim == 2 else (scores > 0) * 1]


@faulty
class TiedVotesGoToTheFirstClass(Classifier):
    def predict(self, X):
        return self.classes_[self.poll(self.dense(X))[0].argmax(axis=1)]


@faulty
class PredictsPositionsForLabels(Classifier):
    def predict(self, X):
        labels = super().predict(X)
        return labels if set(self.classes_) == {-1, 1} else np.searchsorted(self.classes_, labels)


@faulty
class WeightlessClassShiftsLabels(Classifier):
    def fit(self, X, y, sample_weight=None):
        super().fit(X, y, sample_weight)
        self.classes_ = np.unique(y)[: len(self.classes_)]
        return self


@faulty
class BalancedIgnoresSampleWeights(Classifier):
    def class_size(self, weights):
        return len(weights)


@faulty
class ClassWeightIgnored(Classifier):
    def weighted(self, y, weights):
        return weights


@faulty
class SparseDuplicatesNotSummed(Classifier):
    def dense(self, X):
        if not hasattr(X, "toarray"):
            return super().dense(X)
        rows = np.zeros(X.shape)
        rows[np.repeat(np.arange(len(rows)), np.diff(X.indptr)), X.indices] = X.data
        return rows


@faulty(points=None)
class SparseRowNumbersInOneByte(Classifier):
    """Stands for any index that overflows, which no small matrix shows."""

    def fit(self, X, y, sample_weight=None):
        if hasattr(X, "toarray") and X.shape[0] > 255:
            X = X[np.arange(X.shape[0]).astype(np.uint8)]
        return super().fit(X, y, sample_weight)


@faulty
class SavedWithThreeDigits(Classifier):
    def __setstate__(self, state):
        vars(self).update(state)
        for machine in getattr(self, "machines", {}).values():
            machine.beta = np.array([float(f"{value:.2e}") for value in machine.beta])


@faulty
class RefitKeepsItsMachines(Classifier):
    def machine(self, X, y, weights, negative, positive):
        old = getattr(self, "machines", {}).get((0, 1))
        if old is not None and np.array_equal(old.X, X):
            return old
        return super().machine(X, y, weights, negative, positive)


@faulty
class MultiClassForgetsWeights(Classifier):
    def weighted(self, y, weights):
        return super().weighted(y, weights) if len(self.classes_) == 2 else 1.0 * (weights > 0)
