"""The gaps that an evaluation looks for, in each of its breakdowns."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product
from typing import Any

from confusion._base.frozen import FrozenMap
from confusion._base.labels import number_of
from confusion._base.text import printable, quoted
from confusion._counts.row_type import RowType
from confusion._features.groups import findings, impact
from confusion._features.groups.gaps import compare_groups
from confusion._features.groups.standards import Standards
from confusion._metrics.accuracy import error_rate
from confusion._metrics.averages import micro
from confusion._metrics.needs import BY_LABEL
from confusion._metrics.rates import (
    false_discovery_rate,
    false_negative_rate,
    false_positive_rate,
    selection_rate,
)
from confusion._metrics.types import Metric
from confusion._result.counted import Note
from confusion._result.evaluation import Evaluation
from confusion._result.gaps import OF_SELECTION, Disparity
from confusion._result.plan import Analysis, Measures, Plan
from confusion._result.records import Slice
from confusion._result.sample import Sample

_MANY_NUMBERS = 20  # a column with more numeric groups than this may be a quantity


def _measures(plan: Plan, overall: Sample) -> Measures:
    if not overall.has_any(BY_LABEL):
        return Measures()
    has_matrix = overall.has(["matrix"])
    gaps: list[Metric]
    if plan.settings.positive is not None:
        gaps = [false_positive_rate, false_negative_rate]
        if has_matrix and len(overall.matrix.labels) > 2:
            gaps.append(error_rate)
    elif overall.row_type is RowType.MATCHED_OBJECT:
        gaps = [micro(false_negative_rate), micro(false_discovery_rate)]
    elif has_matrix:
        gaps = [error_rate]
    else:
        gaps = [micro(false_negative_rate), micro(false_positive_rate)]
    if plan.settings.favourable is not None:
        gaps.append(selection_rate)
    return Measures(of_slices=gaps, gaps=gaps)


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
    return {"disparities": tuple(disparities), "groups": _with_impact_ratios(ev, disparities)}


def _with_impact_ratios(ev: Evaluation, disparities: Sequence[Disparity]) -> tuple[Slice, ...]:
    """The groups, each with its impact ratio among its metrics if selection was compared."""
    # These are in the order of the groups, since both go through the breakdowns in turn.
    ratios = [
        gap.ratio
        for disparity in disparities
        if disparity.metric in OF_SELECTION
        for gap in disparity.gaps
    ]
    if not ratios:
        return ev.groups
    return tuple(
        replace(group, metrics=FrozenMap({**group.metrics, "impact_ratio": ratio}))
        for group, ratio in zip(ev.groups, ratios, strict=False)
    )


def _notes(ev: Evaluation) -> Iterator[Note]:
    for by, groups in ev.breakdowns.items():
        if len(by) != 1:
            continue
        (column,) = by
        values = [value for (value,) in groups if value is not None]
        if len(values) > _MANY_NUMBERS and all(number_of(value) is not None for value in values):
            quartiles = ",".join(str(values[len(values) * i // 4]) for i in (1, 2, 3))
            yield Note(
                f"{quoted(column)} has {len(values):,} values, all numbers. If it is a quantity, "
                f"ranges say more: --bins {printable(column)}={quartiles}"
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
        impact.unknown_groups,
        impact.groups_without_a_ratio,
        impact.small_reference,
        findings.small_groups,
    ),
    lesser_finders=(impact.also_under, findings.further_gaps),
)
