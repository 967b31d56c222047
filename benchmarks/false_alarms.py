"""How often noise alone gives a finding, a winner or a failed night; and whether real drops do.

Run from the repository root: python -m benchmarks.false_alarms [--draws N]
"""

import argparse
import datetime

import numpy as np

import confusion as cf
from benchmarks.common import data, print_table
from confusion import frames

DROP = 0.18
NIGHTLY = [cf.Rule(metric="recall", each="group", max_drop=0)]


def redrawn(groups, generator, dropped=None):
    """Each group again at its own size, from its own shares."""
    matrices = {}
    for key, matrix in groups.items():
        shares = np.array(matrix.shares(of="total"))
        if key == dropped:
            shares[1] += DROP * shares[1].sum() * np.array([1, -1])
        table = generator.multinomial(matrix.total, shares.ravel()).reshape(2, 2)
        matrices[key] = cf.Matrix.from_table(table, labels=[0, 1], rows="actual")
    return cf.Groups(matrices, by=groups.by)


def identical_groups(rows, draws, generator):
    table = np.array([[0.40, 0.15], [0.15, 0.30]]) * rows
    matrix = cf.Matrix.from_table(table.round(), labels=[0, 1], rows="actual")
    groups = cf.Groups({(i,): matrix for i in range(20)}, by=["site"])
    results = (cf.evaluate(redrawn(groups, generator), favourable=0) for _ in range(draws))
    return np.mean(
        [any(f.kind in ("group_gap", "impact_ratio") for f in r.findings) for r in results]
    )


def equal_pair(classes, rows, generator):
    actual, hard = generator.integers(classes, size=rows), generator.random(rows) < 0.4
    wrong = (actual + generator.integers(1, classes, size=(2, rows))) % classes
    new, old = np.where(hard & (generator.random((2, rows)) < 0.5), wrong, actual)
    return cf.count_paired(actual=actual, predicted=new, baseline=old)


def winners(classes, rows, draws):
    """An exact test runs close to its 5%, so this takes twenty times the draws."""
    generator = np.random.default_rng(1)
    return np.mean(
        [cf.mcnemar(equal_pair(classes, rows, generator)) < 0.05 for _ in range(20 * draws)]
    )


def equal_models(classes, rows, draws, generator):
    """The shares with a regression, and whose macro F1 interval leaves out zero."""

    def outcome():
        found = cf.evaluate(equal_pair(classes, rows, generator)).comparison
        difference = found.differences["macro(f1)"]
        return bool(found.regressions), not difference.low <= 0 <= difference.high

    return np.mean([outcome() for _ in range(draws)], axis=0)


def nights(draws, generator):
    """A job runs night after night. Each night is also tried with a drop in one group."""
    groups = frames.count_by(data("compas.csv"), by=["race", "sex"])
    positives = {key: matrix.totals("actual")["1"] for key, matrix in groups.items()}
    target = min(positives, key=lambda key: abs(positives[key] - 200))
    history, failed, caught, fixed = [], [], [], []
    for night in range(draws + 7):
        date = datetime.date(2020, 1, 1) + datetime.timedelta(night)
        today = cf.evaluate(redrawn(groups, generator), as_of=date)
        outcome = cf.check(today, NIGHTLY, history=history)
        if night >= 7:
            failed.append(outcome.verdict == "fail")
            checks = outcome.rules[0].checks
            fixed.append(any(c.drop.value > 0.05 for c in checks if c.drop and len(c.by) == 2))
            worse = cf.evaluate(redrawn(groups, generator, target), as_of=date)
            checks = cf.check(worse, NIGHTLY, history=history).rules[0].checks
            caught.append(any(c.status == "fail" and c.key == target for c in checks))
        history = [*history[-11:], outcome.evaluation]
    yield "Unchanged nights that fail", "at most 5%", np.mean(failed)
    yield "The same with a fixed five-point tolerance", "", np.mean(fixed)
    yield (
        f"An 18-point drop caught, with {positives[target]} positives",
        "at least 95%",
        np.mean(caught),
    )


def cases(draws, generator):
    for rows in (100, 2000):
        found = identical_groups(rows, draws, generator)
        yield f"Reports with a gap among 20 identical groups of {rows:,} rows", "at most 5%", found
    for classes, rows in ((2, 200), (2, 5000), (10, 1000)):
        regression, apart = equal_models(classes, rows, draws, generator)
        what = f"Equal models, {classes} classes and {rows:,} rows"
        yield f"{what}: a winner", "at most 5%", winners(classes, rows, draws)
        yield f"{what}: a regression", "at most 5%", regression
        yield f"{what}: macro F1 interval without 0", "about 5%", apart
    yield from nights(draws, generator)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--draws", type=int, default=1000)
    found = cases(parser.parse_args().draws, np.random.default_rng(0))
    print_table(["Case", "Target", "Share"], ([*case, f"{share:.1%}"] for *case, share in found))


if __name__ == "__main__":
    main()
