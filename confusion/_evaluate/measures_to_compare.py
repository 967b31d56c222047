"""The figures that results side by side are compared on, each with the counts that it is of."""

from collections.abc import Iterator
from typing import Literal, NamedTuple, TypeAlias, cast

from confusion._base.errors import InputError
from confusion._base.labels import Label, spelling_key
from confusion._base.numerals import without_decimals
from confusion._counts.cells import Cells
from confusion._counts.counts import counts_of
from confusion._counts.groups import key_text
from confusion._metrics.catalogue import lookup
from confusion._metrics.overlap import f1
from confusion._metrics.rates import false_negative_rate, prevalence, recall
from confusion._metrics.types import Metric, Subject
from confusion._result.evaluation import Evaluation
from confusion._result.phrases import capital, group
from confusion._result.summary import both_names, headline_metrics, repeats_another

Part: TypeAlias = Literal["metric", "class metric", "class share", "group share"]
_BESIDE_HEADLINES = (
    "specificity",
    "balanced_accuracy",
    "roc_auc",
    "macro(roc_auc)",
    "ks",
    "brier",
    "calibration_slope",
    "observed_to_expected",
)
_MOST_GROUPS = 50  # of one column. With more, their shares are not compared


class Measure(NamedTuple):
    part: Part
    title: str
    metric: Metric
    subject: Subject


def plain_spelling(label: Label) -> str:
    """What a label is matched by, since a file has as text what a frame has as a number."""
    return without_decimals(spelling_key(label))


def built_in(name: str) -> Metric | None:
    try:
        return lookup(name)
    except InputError:
        return None


def measures_of(ev: Evaluation) -> dict[tuple[object, ...], Measure]:
    """By a key that is the same in every result that has the same figure."""
    measures: dict[tuple[object, ...], Measure] = {}
    names = [*headline_metrics(ev), *_BESIDE_HEADLINES, *map(str, ev.settings.metrics)]
    if cost := ev.settings.cost_metric:
        names.append(cost.name)
    for name in names:
        metric = built_in(name)
        if metric and name in ev.metrics and not repeats_another(ev, name):
            subject = ev.overall.subject(metric, ev.settings.label_for(metric))
            measures["metric", name] = Measure("metric", both_names(ev, name), metric, subject)
    for result in ev.classes:
        name = ev.phrases.label(result.label)
        for part, title, metric in (
            ("class share", capital(name), prevalence),
            ("class metric", f"Error rate of {name}", false_negative_rate),
            ("class metric", f"F1 of {name}", f1),
        ):
            if metric.lacks_negatives(result.counts):
                continue
            measures[metric.name, plain_spelling(result.label)] = Measure(
                cast(Part, part), title, metric, result.counts
            )
    return measures | dict(_group_shares(ev))


def _group_shares(ev: Evaluation) -> Iterator[tuple[tuple[object, ...], Measure]]:
    """A group's rows are taken as found and all others as missed, so its share is a recall."""
    for by, groups in ev.breakdowns.items():
        if len(by) > 1 or len(groups) > _MOST_GROUPS:
            continue
        inside = {
            key: rows.main_count.tallies.regroup(lambda _: (True, True))
            for key, rows in groups.items()
        }
        outside = {key: cells.regroup(lambda _: (True, False)) for key, cells in inside.items()}
        for key in groups:
            parts = [inside[key], *(cells for other, cells in outside.items() if other != key)]
            counts = counts_of(Cells.merge(parts))
            yield (
                ("group", by[0].casefold(), plain_spelling(key_text(key))),
                Measure("group share", capital(group(by, key)), recall, counts),
            )
