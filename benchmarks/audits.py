"""False alarms among several models, between two AUCs or costs, and in selection rates.

Run from the repository root: python -m benchmarks.audits [--draws N]
"""

import argparse

import numpy as np
import polars as pl

import confusion as cf
from benchmarks.common import print_table
from confusion import frames


def equal_models(models, classes, rows, size, generator):
    """Whether one beats another, and on a class. A model's luck is shared within a cluster."""
    actual, cluster = generator.integers(classes, size=rows), np.arange(rows) // size
    luck = generator.normal(size=(models, rows // size))[:, cluster]
    is_wrong = generator.normal(size=rows) + luck + generator.normal(size=(models, rows)) > 1
    said = (actual + is_wrong * generator.integers(1, classes, (models, rows))) % classes
    frame = pl.DataFrame(
        {"actual": actual, "c": cluster} | {f"m{i}": m for i, m in enumerate(said)}
    )
    found = frames.evaluate(frame, predicted="m0", models="m*", cluster="c" if size > 1 else None)
    return [any(getattr(m, claim) for m in found.models) for claim in ("beats", "better_on")]


def equal_aucs(rows, size, weighted, generator):
    actual, cluster = (np.arange(rows) % 10 < 3).astype(int), np.arange(rows) // size
    luck = generator.normal(size=(2, rows // size))[:, cluster] * actual
    new, old = 1.5 * actual + generator.normal(size=rows) + luck + generator.normal(size=(2, rows))
    weights = generator.lognormal(size=rows)
    frame = pl.DataFrame({"actual": actual, "new": new, "old": old, "c": cluster, "w": weights})
    design = {"cluster": "c" if size > 1 else None, "weight": "w" if weighted else None}
    found = frames.evaluate(frame, score="new", threshold=0, baseline_score="old", **design)
    return found.comparison.roc_auc_p_value < 0.05


def equal_costs(rows, cost_of_a_miss, generator):
    """Whether one of two models is called cheaper. One misses more, and the other alarms more."""
    prevalence, false_alarm_rate = 0.1, 0.05
    extra_misses = 0.2
    extra_alarms = extra_misses * prevalence * cost_of_a_miss / (1 - prevalence)
    actual = generator.random(rows) < prevalence
    luck = generator.random((2, rows))
    keen = luck[0] < np.where(actual, 0.9, false_alarm_rate + extra_alarms)
    shy = luck[1] < np.where(actual, 0.9 - extra_misses, false_alarm_rate)
    frame = pl.DataFrame({"actual": actual, "predicted": keen, "shy": shy})
    ev = frames.evaluate(frame, baseline="shy", cost_fp=1, cost_fn=cost_of_a_miss)
    return claims(ev, "better_than_baseline", "worse_than_baseline")


def guess_of_equal_cost(rows, generator):
    """Whether a model that costs what flagging nothing does is called cheaper or dearer."""
    actual = generator.random(rows) < 0.1
    flagged = generator.random(rows) < np.where(actual, 0.36, 0.2)  # 5 * 0.1 * 0.36 = 0.9 * 0.2
    frame = pl.DataFrame({"actual": actual, "predicted": flagged})
    findings = frames.evaluate(frame, cost_fp=1, cost_fn=5).findings
    doubts = [each for each in findings if each.kind == "no_better_than_majority"]
    return not doubts or "costs more" in doubts[0].headline


def decisions(rows, generator, **options):
    columns = {"race": 7, "sex": 2, "predicted": 2, "day": 30}
    frame = pl.DataFrame({name: generator.integers(n, size=rows) for name, n in columns.items()})
    frame = frame.with_columns(pl.col("day").cast(pl.Date), s=generator.random(rows))
    return frames.evaluate(frame, no_actual=True, by=["race", "sex"], **options)


def claims(ev, *kinds):
    return any(each.kind in kinds for each in ev.findings)


def failed_night(generator):
    before, today = (decisions(2000, generator, as_of=f"2026-01-0{day}") for day in (1, 2))
    rule = cf.Rule(metric="selection_rate", each="group", max_drop=0)
    return not cf.check(today, [rule], history=[before])


def cases(draws, generator):
    def share(draw, *arguments, times=draws):
        return np.mean([draw(*arguments, generator) for _ in range(times)], axis=0)

    for shape in ((3, 2, 2000, 1), (20, 4, 1000, 1), (5, 2, 2000, 10)):
        what = "{} equal models, {} classes, {:,} rows".format(*shape) + " in tens" * (shape[3] > 1)
        winner, on_a_class = share(equal_models, *shape)
        yield f"{what}: one beats another", winner
        yield f"{what}: on some class", on_a_class
    designs = {"50 rows": (50, 1, False), "1,000 rows": (1000, 1, False)}
    designs |= {"1,000 rows in tens": (1000, 10, False), "1,000 weighted rows": (1000, 1, True)}
    for what, design in designs.items():
        yield f"Equal AUCs called unequal, {what}", share(equal_aucs, *design, times=3 * draws)
    for rows, cost in ((300, 5), (3000, 20)):
        what = f"{rows:,} rows, where a miss costs {cost} false alarms"
        yield f"Equal costs called unequal, {what}", share(equal_costs, rows, cost)
    yield "A model told from a guess of equal cost, 1,000 rows", share(guess_of_equal_cost, 1000)
    for what, options in (("selection", {}), ("scoring", {"score": "s"})):
        results = (decisions(3000, generator, **options) for _ in range(draws))
        found = np.mean([claims(ev, "impact_ratio", "group_gap") for ev in results])
        yield f"A gap in {what} rates among 7 by 2 equal groups", found
    results = (decisions(6000, generator, time="day") for _ in range(draws // 2))
    yield (
        "A shift in selection rates over 30 equal days",
        np.mean([claims(e, "shift") for e in results]),
    )
    yield "Unchanged nights that fail `max_drop` either way", share(failed_night)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--draws", type=int, default=1000)
    found = cases(parser.parse_args().draws, np.random.default_rng(0))
    print_table(["Case", "Share"], ([case, f"{share:.1%}"] for case, share in found))


if __name__ == "__main__":
    main()
