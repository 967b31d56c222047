"""The model against a baseline model: overall, and where it got worse."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from confusion._base.frozen import FrozenMap
from confusion._base.labels import Label
from confusion._counts.cells import Cells, Tally
from confusion._counts.paired import Paired, Triple
from confusion._metrics.types import Metric, ScoresMetric
from confusion._result.counted import Sample
from confusion._result.plan import Plan
from confusion._result.records import Comparison, Regression, Slice, Where
from confusion._stats.binomial import holm
from confusion._stats.estimate import Estimate
from confusion._stats.paired import class_difference, difference, mcnemar, sign_test


def compare_models(paired: Paired, groups: Sequence[Slice], plan: Plan) -> Comparison:
    level, p_value = plan.settings.level, mcnemar(paired)
    metrics = [metric for metric in plan.of_slices if not isinstance(metric, ScoresMetric)]
    old = Sample({"matrix": paired.baseline})
    ahead = paired.only_predicted_right > paired.only_baseline_right
    return Comparison(
        only_predicted_right=paired.only_predicted_right,
        only_baseline_right=paired.only_baseline_right,
        p_value=p_value,
        chi_squared_p_value=mcnemar(paired, method="chi-squared"),
        winner=None if p_value >= 1 - level else "predicted" if ahead else "baseline",
        baseline_metrics=FrozenMap(
            (m.name, plan.estimate(m, old._subject(m, plan.label_for(m)))) for m in metrics
        ),
        differences=FrozenMap(
            (m.name, paired_difference(m, paired, plan.label_for(m), level)) for m in metrics
        ),
        regressions=_regressions(paired, groups, plan),
    )


def paired_difference(
    metric: Metric, paired: Paired, label: Label | None, level: float
) -> Estimate:
    if label is None:
        return difference(metric, paired, level=level)
    return class_difference(metric, paired, label, level)


def _regressions(paired: Paired, groups: Sequence[Slice], plan: Plan) -> tuple[Regression, ...]:
    """McNemar's test on the rows of each class and group, corrected over all of them."""
    tests = []
    for where, part in _parts(paired, groups, plan.settings.positive):
        won = part._where(predicted=True, baseline=False)
        lost = part._where(predicted=False, baseline=True)
        if won.weight or lost.weight:  # where the models never differ there is nothing to test
            tests.append((where, part._cells.total().weight, won, lost))
    adjusted = holm([sign_test(won, lost) for *_, won, lost in tests])
    found = [
        Regression(
            **vars(where),
            total=total,
            only_predicted_right=won.weight,
            only_baseline_right=lost.weight,
            p_value=p_value,
        )
        for (where, total, won, lost), p_value in zip(tests, adjusted, strict=True)
        if lost.weight > won.weight and p_value < 1 - plan.settings.level
    ]
    return tuple(sorted(found, key=lambda each: each.p_value))


def _parts(
    paired: Paired, groups: Sequence[Slice], positive: Label | None
) -> Iterator[tuple[Where, Paired]]:
    for label, part in _by_actual(paired).items():
        yield Where(label=label), part
    for group in groups:
        assert group.paired is not None
        yield Where(by=group.by, key=group.key), group.paired
        if positive is not None and (part_of_group := _by_actual(group.paired).get(positive)):
            yield Where(by=group.by, key=group.key, label=positive), part_of_group


def _by_actual(paired: Paired) -> dict[Label, Paired]:
    cells: defaultdict[Label, list[tuple[Triple, Tally]]] = defaultdict(list)
    for key, tally in paired._cells.tallies():
        cells[key[0]].append((key, tally))
    classes, weighted = paired._classes, paired._cells.weighted
    return {
        classes.find(label): Paired(classes, Cells.of(cells[label], weighted=weighted))
        for label in sorted(cells, key=classes.position.__getitem__)
    }
