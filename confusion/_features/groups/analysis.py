"""The gaps that an evaluation looks for, in each of its breakdowns."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from typing import Any

from confusion._base.frozen import FrozenMap
from confusion._base.labels import number_of
from confusion._base.text import printable, quoted
from confusion._features.groups import findings, impact
from confusion._features.groups.gaps import compare_groups
from confusion._features.groups.standards import Standards
from confusion._metrics.accuracy import error_rate
from confusion._metrics.averages import micro
from confusion._metrics.needs import BY_LABEL
from confusion._metrics.rates import false_negative_rate, false_positive_rate, selection_rate
from confusion._metrics.types import Metric
from confusion._result.counted import Note
from confusion._result.evaluation import Evaluation
from confusion._result.gaps import OF_SELECTION
from confusion._result.plan import Analysis, Measures, Plan
from confusion._result.sample import Sample

_MANY_NUMBERS = 20


def _measures(plan: Plan, overall: Sample) -> Measures:
    if not overall.has_any(BY_LABEL):
        return Measures()
    positive = plan.settings.positive is not None
    gaps: list[Metric] = [false_positive_rate, false_negative_rate] if positive else []
    if not overall.has(["matrix"]):
        if not positive:
            gaps += [micro(false_negative_rate), micro(false_positive_rate)]
    elif not positive or len(overall.matrix.labels) > 2:
        gaps.append(error_rate)
    favoured = [selection_rate] if plan.settings.favourable is not None else []
    return Measures(of_slices=[*gaps, *favoured], gaps=[*gaps, *favoured])


def _analyse(ev: Evaluation, plan: Plan) -> dict[str, Any]:
    standards = replace(
        Standards.of(ev, families=len(ev.breakdowns) * len(plan.measures.gaps)),
        references=ev.settings.references(ev.reading.by),
    )
    disparities = []
    for (by, groups), metric in product(ev.breakdowns.items(), plan.measures.gaps):
        label = ev.settings.label_for(metric)
        subjects = {key: group.subject(metric, label) for key, group in groups.items()}
        disparities.append(compare_groups(metric, subjects, by, standards))
    ratios = [gap.ratio for d in disparities if d.metric in OF_SELECTION for gap in d.gaps]
    with_ratios = tuple(
        replace(group, metrics=FrozenMap({**group.metrics, "impact_ratio": ratio}))
        for group, ratio in zip(ev.groups, ratios, strict=False)
    )
    return {"disparities": tuple(disparities), "groups": with_ratios or ev.groups}


def _notes(ev: Evaluation) -> Iterator[Note]:
    for by, groups in ((by, groups) for by, groups in ev.breakdowns.items() if len(by) == 1):
        values = [value for (value,) in groups if value is not None]
        if len(values) > _MANY_NUMBERS and all(number_of(each) is not None for each in values):
            quartiles = ",".join(str(values[len(values) * i // 4]) for i in (1, 2, 3))
            yield Note(
                f"{quoted(by[0])} has {len(values):,} values, all numbers. If it is a quantity, "
                f"ranges say more: --bins {printable(by[0])}={quartiles}"
            )


GROUPS = Analysis(
    key="groups",
    measures=_measures,
    analyse=_analyse,
    notes=_notes,
    finders=(
        impact.no_ratios,
        impact.under_four_fifths,
        findings.gravest_gaps,
        impact.low_by_chance,
        impact.left_out,
        findings.small_groups,
    ),
    lesser_finders=(impact.also_under, findings.further_gaps),
)
