"""Cases a second: the single-fit invariants against a plain Hypothesis test, in one run.

    python -m benchmarks.throughput [--cases N] [--jobs N]

The plain test fits scikit-learn, solves the dual with cvxopt and compares the two dual values.
The gate's time includes starting its processes and their imports; the plain test's does not.
"""

import sys
import time

import click
import numpy as np
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from sklearn.svm import SVC

from benchmarks.zoo.peers import solve_dual
from benchmarks.zoo.smo import kernel_matrix
from properties import PROPERTIES, Kernel, check
from properties.relations import RELATIONS

TARGET = 2
SUBJECTS = {
    "bundled solver": "svmcheck.gate.bundled:solve",
    "scikit-learn": "benchmarks.zoo:Libsvm",
}


@st.composite
def data_sets(draw):
    row = st.tuples(*[st.integers(-8, 8)] * draw(st.integers(1, 3)), st.sampled_from([-1, 1]))
    table = np.array(draw(st.lists(row, min_size=2, max_size=20)), float)
    table[:2, -1] = -1, 1
    return table[:, :-1] / 4, table[:, -1]


def plain_rate(cases):
    done = []

    @settings(
        max_examples=cases,
        derandomize=True,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )
    @given(data_sets(), st.sampled_from([0.1, 1, 10]), st.sampled_from(["linear", "poly", "rbf"]))
    def test(data, C, name):
        X, y = data
        model = SVC(C=C, kernel=name, gamma=0.5, degree=2, coef0=1).fit(X, y)
        K = kernel_matrix(Kernel(name, 0.5, 2, 1.0), X, X)
        fitted = np.zeros(len(y))
        fitted[model.support_] = model.dual_coef_[0]
        duals = [beta @ y - beta @ K @ beta / 2 for beta in (fitted, solve_dual(K, y, C)[0] * y)]
        assert abs(duals[0] - duals[1]) <= len(y) * C * model.tol
        done.append(1)

    started = time.perf_counter()
    test()
    return len(done) / (time.perf_counter() - started)


def gate_rate(subject, cases, jobs):
    single_fit, started = set(PROPERTIES) - set(RELATIONS), time.perf_counter()
    report = check(subject, seed=0, cases=cases, jobs=jobs, properties=single_fit, large=False)
    if report.verdict != "pass":
        raise click.ClickException(f"{subject} does not pass: {report.verdict}")
    return report.cases / (time.perf_counter() - started)


@click.command(help=__doc__)
@click.option("--cases", default=10_000, help="For the gate. The plain test runs a fifth as many.")
@click.option("--jobs", default=2)
@click.option("--rounds", default=3, help="The tests take turns, since a machine's speed drifts.")
def main(cases, jobs, rounds):
    rates = []
    print(f"{'cases a second':16}{'plain test':>16}", *(f"{name:>16}" for name in SUBJECTS))
    for turn in range(1, rounds + 1):
        gates = [gate_rate(subject, cases, jobs) for subject in SUBJECTS.values()]
        rates.append([plain_rate(cases // 5), *gates])
        print(f"{f'round {turn}':15}", *(f"{rate:16.0f}" for rate in rates[-1]), flush=True)
    medians = np.median(rates, axis=0)
    print(f"{'median':15}", *(f"{rate:16.0f}" for rate in medians))
    print(f"{'ratio':15}", *(f"{rate / medians[0]:15.2f}x" for rate in medians))
    sys.exit(bool(min(medians[1:]) < TARGET * medians[0]))


if __name__ == "__main__":
    main()
