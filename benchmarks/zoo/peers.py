"""Right solvers built on other people's optimisers, and the bundled one."""

from functools import partial

import numpy as np

from benchmarks.zoo.register import RIGHT, right
from benchmarks.zoo.smo import kernel_matrix
from properties.problem import Formulation
from properties.solution import Capabilities, Solution

_MOST_ITERATIONS = 100


@right
class Libsvm:
    """LIBSVM as scikit-learn ships it, without weights, through a function adapter."""

    svmcheck_capabilities = Capabilities(("linear", "poly", "rbf", "sigmoid"))
    estimator = "SVC"

    def fitted(self, problem):
        from sklearn import svm

        k, build = problem.kernel, getattr(svm, self.estimator)
        own = {name: getattr(problem, name) for name in ("tol", *problem.formulation.parameters)}
        model = build(kernel=k.name, gamma=k.gamma, degree=k.degree, coef0=k.coef0, **own)
        return model.fit(problem.X, problem.y)

    def __call__(self, problem):
        model, regression = self.fitted(problem), problem.formulation.is_regression
        return Solution(
            dual_coef=model.dual_coef_,
            support=model.support_,
            b=model.intercept_,
            decision=model.predict if regression else model.decision_function,
            predict=model.predict,
        )


@right
class TightLibsvm(Libsvm):
    svmcheck_capabilities = Capabilities(tol=1e-6)


@right
class LibsvmOnlyPredict(Libsvm):
    def __call__(self, problem):
        return Solution(predict=self.fitted(problem).predict)


@right
class LibsvmSvr(Libsvm):
    svmcheck_capabilities, estimator = Capabilities(formulation=Formulation.EPSILON_SVR), "SVR"


@right
class LibsvmNuSvr(Libsvm):
    svmcheck_capabilities, estimator = Capabilities(formulation=Formulation.NU_SVR), "NuSVR"


@right
class LibsvmNuSvrOnlyPredict(LibsvmNuSvr, LibsvmOnlyPredict):
    pass


@right
class LibsvmNuSvcOnlyPredict(LibsvmOnlyPredict):
    svmcheck_capabilities, estimator = Capabilities(formulation=Formulation.NU_SVC), "NuSVC"


@right
class LibsvmOneClass(Libsvm):
    svmcheck_capabilities = Capabilities(formulation=Formulation.ONE_CLASS)
    estimator = "OneClassSVM"


def interior_point(P, q, *constraints, **options):
    """Solve min ½xᵀPx + qᵀx with Gx ≤ h and Ax = b, for x and the multiplier of the equality.

    On a rare problem cvxopt cycles far from the optimum. A scaled objective takes another path.
    """
    from cvxopt import matrix, solvers

    options |= {"show_progress": False, "maxiters": _MOST_ITERATIONS}
    for scale in (1, 1000):
        result = solvers.qp(*map(matrix, (scale * P, scale * q, *constraints)), options=options)
        if result["iterations"] < _MOST_ITERATIONS:
            break
    return np.ravel(result["x"]), np.ravel(result["y"]) / scale


def solve_dual(K, y, C, **options):
    n = len(y)
    box = np.vstack([-np.eye(n), np.eye(n)]), np.repeat([0.0, C], n)
    alpha, (b,) = interior_point(np.outer(y, y) * K, -np.ones(n), *box, y[None], 0.0, **options)
    return alpha, b


@right
class InteriorPoint:
    """The dual on cvxopt, at its default tolerances. No multiplier is exactly on a bound."""

    tolerance = None

    def __call__(self, problem):
        names = ("abstol", "reltol", "feastol") if self.tolerance else ()
        K = kernel_matrix(problem.kernel, problem.X, problem.X)
        alpha, b = solve_dual(K, problem.y, problem.C, **dict.fromkeys(names, self.tolerance))
        return Solution(alpha=alpha, b=b)


@right
class TightInteriorPoint(InteriorPoint):
    tolerance = 1e-9


@right
class InteriorPointOnlyDecision(InteriorPoint):
    def __call__(self, problem):
        dual, kernel = super().__call__(problem), problem.kernel
        beta = dual.alpha * problem.y
        return Solution(decision=lambda Z: kernel_matrix(kernel, Z, problem.X) @ beta + dual.b)


@right
class InteriorPointWithHingeBias(InteriorPoint):
    """Takes the bias that minimises the hinge loss, which needs no cut-off for support vectors."""

    def __call__(self, problem):
        alpha, y = super().__call__(problem).alpha, problem.y
        kinks = np.sort(y - kernel_matrix(problem.kernel, problem.X, problem.X) @ (alpha * y))
        return Solution(alpha=alpha, b=kinks[np.sum(y > 0) - 1 :][:2].mean())


@right
class PrimalInteriorPoint:
    """The primal in (w, b, ξ) on cvxopt."""

    svmcheck_capabilities = Capabilities(("linear",))

    def __call__(self, problem):
        (n, d), y = problem.X.shape, problem.y[:, None]
        x, _ = interior_point(
            np.diag(np.repeat([1.0, 0.0], [d, n + 1])),
            np.repeat([0.0, problem.C], [d + 1, n]),
            -np.block([[y * problem.X, y, np.eye(n)], [np.zeros((n, d + 1)), np.eye(n)]]),
            np.repeat([-1.0, 0.0], n),
        )
        return Solution(w=x[:d], b=x[d])


def _bundled(estimator, **parameters):
    import svm

    return getattr(svm, estimator)(**parameters)


RIGHT["TightBundledSVC"] = partial(_bundled, "SVC", tol=1e-7)
for _name in ("SVC", "NuSVC", "SVR", "NuSVR", "OneClassSVM"):
    RIGHT[f"Bundled{_name}"] = partial(_bundled, _name)
