"""Mutates the solver's numerical core, and counts the mutants that each kind of test kills.

    python -m benchmarks.mutation [--sample N] [--seed N] [--log FILE] [--no-rivals]

Mutants of the compiled loops run with compilation off, on problems of up to 150 rows. Mutants of
the Python around them run on every problem, with the loops compiled. Those in the log are not
run again.
"""

import gc
import json
import math
import os
import random
import sys
import warnings
from collections import Counter
from functools import partial
from pathlib import Path

import click
from threadpoolctl import threadpool_limits

from benchmarks.mutation import rivals
from benchmarks.mutation.corpus import ANOTHER_OPTIMUM, corpus_trials
from benchmarks.mutation.gate import gate_trials
from benchmarks.mutation.mutants import live_functions, mutants_of
from benchmarks.mutation.trials import CRASH, HANG, first_complaint, in_fork, surveyed

SOLVER = Path(__file__).resolve().parents[2] / "svm"
LOOPS = "compiled/", "smo active_set small state sums lazy tiles rows"
STEERING = (
    "",
    "programme formulations optimiser direct decomposition blocks audit outcome "
    "precise separability",
)
MOST_UNCOMPILED_ROWS = 150
#: The whole gate on each mutant that changes nothing would take most of the time.
CASES_IF_UNCHANGED = 100
TARGET = 0.95
CHANGES = {"wrong": "wrong answer", "error": "error", CRASH: "error", HANG: "hang"}


def files(folder, names):
    return [SOLVER / f"{folder}{name}.py" for name in names.split()]


def examine(mutant, suites, functions):
    def complaint(suite, most=None):
        trials = [trial for trial in suites[suite] if trial.reaches(mutant)][:most]
        return first_complaint(trials, partial(mutant.install, functions), ANOTHER_OPTIMUM)

    record = {"mutant": str(mutant), "key": key(mutant), "corpus": complaint("corpus")}
    record["reached"] = any(trial.reaches(mutant) for trial in suites["corpus"])
    record["gate"] = complaint("gate", None if change(record) else CASES_IF_UNCHANGED)
    if change(record):
        record["stress"] = record["gate"] or complaint("stress")
        record |= {name: complaint(name) for name in suites if name not in record}
    return record


def key(mutant):
    return f"{mutant.path.name} {mutant.node} {mutant.variant}"


def change(record):
    return record["corpus"] and CHANGES.get(record["corpus"][0].split(":")[0])


def campaign(mutants, suites, compiled, log):
    """In a process that has not imported the solver yet."""
    os.environ.update(NUMBA_DISABLE_JIT=str(int(not compiled)), OMP_NUM_THREADS="1")
    warnings.simplefilter("ignore")
    threadpool_limits(1)
    paths, most = {m.path for m in mutants}, math.inf if compiled else MOST_UNCOMPILED_ROWS
    suites = {
        name: surveyed([trial for trial in trials if trial.rows <= most], paths)
        for name, trials in suites.items()
    }
    for name, trials in suites.items():
        print(f"{name}: {len(trials)} trials, {sum(trial.seconds for trial in trials):.1f} s")
    functions, records = live_functions(), []
    gc.freeze()  # Or each fork's collector would copy every page.
    for mutant in mutants:
        started = sum(os.times()[:4])
        records.append(examine(mutant, suites, functions))
        records[-1]["seconds"] = round(sum(os.times()[:4]) - started, 2)
        if log:
            with log.open("a") as file:
                print(json.dumps(records[-1], ensure_ascii=False), file=file)
    return records


def summarise(records, total):
    changing = [record for record in records if change(record)]
    others = Counter(
        "not reached" if not r["reached"] else ANOTHER_OPTIMUM if r["corpus"] else "within tol"
        for r in records
        if not change(r)
    )
    print(f"\n{len(records)} of {total} mutants; {len(changing)} change a result; {dict(others)}")
    print(f"The gate kills {sum(bool(r['gate']) for r in records)} of all {len(records)}.\n")
    suites = [s for s in ("gate", "stress", "accuracy", "check_estimator") if s in changing[0]]
    print(f"{'':14}{'mutants':>8}", *(f"{name:>16}" for name in suites))
    for kind in (*dict.fromkeys(CHANGES.values()), "all"):
        if own := [record for record in changing if kind in (change(record), "all")]:
            kills = [sum(bool(record[name]) for record in own) for name in suites]
            print(f"{kind:14}{len(own):8}", *(f"{k:8}{k / len(own):8.1%}" for k in kills))
    survivors = [record for record in changing if not record["gate"]]
    for record in survivors:
        how = "killed by --stress" if record["stress"] else "survives"
        print(f"\n{how}: {record['mutant']}\n    {' on '.join(record['corpus'])}")
    return 1 - len(survivors) / len(changing)


@click.command(help=__doc__)
@click.option("--sample", default=300, help="Mutants, drawn at random.")
@click.option("--seed", default=0, help="Of the sample, the corpus and the gate.")
@click.option("--log", type=click.Path(path_type=Path), help="Keep the mutants here, one a line.")
@click.option("--rivals/--no-rivals", "with_rivals", default=True)
def main(sample, seed, log, with_rivals):
    mutants = [m for path in files(*LOOPS) + files(*STEERING) for m in mutants_of(path)]
    random.Random(seed).shuffle(mutants)
    records = [*map(json.loads, log.read_text().splitlines())] if log and log.exists() else []
    chosen = set(map(key, mutants[:sample]))
    records = [record for record in records if record["key"] in chosen]
    done = {record["key"] for record in records}
    if waiting := [mutant for mutant in mutants[:sample] if key(mutant) not in done]:
        suites = {"corpus": corpus_trials(seed)}
        suites["gate"], suites["stress"] = gate_trials(seed)
        for part in (LOOPS, STEERING):
            if with_rivals:
                suites["accuracy"] = rivals.accuracy_trials()
                suites["check_estimator"] = rivals.estimator_trials(part is STEERING)
            if own := [mutant for mutant in waiting if mutant.path in files(*part)]:
                records += in_fork(partial(campaign, own, suites, part is STEERING, log))
    sys.exit(summarise(records, len(mutants)) < TARGET)


if __name__ == "__main__":
    main()
