"""Error and F-score by class: the heart of the report."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from confusion._base.labels import Label
from confusion._base.text import amount, clipped, listing, percent
from confusion._counts.row_type import RowType
from confusion._features.classes.confusions import (
    taken_for,
    worst_first,
)
from confusion._metrics.arithmetic import actual_positives
from confusion._metrics.diagnostic import AT_PREVALENCE
from confusion._result.evaluation import Evaluation
from confusion._result.records import ClassResult
from confusion._result.summary import level_text
from confusion.report._sections.confusions import both_ways, commonest_confusions
from confusion.report._table import (
    Bar,
    Cell,
    Column,
    RowLimits,
    Table,
    dot_cell,
    value_cell,
)

_RATES = {"precision": 1.2, "recall": 1.15, "specificity": 1.35}  # with their columns' weights
_ALWAYS = (*_RATES, "f1", "false_positive_rate", "false_negative_rate")
_ELSEWHERE = ("roc_auc", "average_precision")
_METRICS_A_TABLE = 5
_MOST_DRAWN = 2000  # classes, past which drawings would be most of a page that is slow to open


def class_tables(ev: Evaluation, room: RowLimits) -> list[Table]:
    if not (ev.rows.counted and ev.classes):
        return []
    shown = worst_first(ev.classes)[: room.classes]
    asked = [name for name in shown[0].metrics if name not in (*_ALWAYS, *_ELSEWHERE)]
    if ev.positive is not None:  # whose own section has them
        asked = [name for name in asked if not name.startswith(AT_PREVALENCE)]
    beside = [name for name in asked if name.startswith("fbeta")][:1]
    rest = [name for name in asked if name not in beside]
    more = (rest[i : i + _METRICS_A_TABLE] for i in range(0, len(rest), _METRICS_A_TABLE))
    return [
        _main(ev, shown, beside, room),
        *(_more(ev, shown, names) for names in more),
        *commonest_confusions(ev, room),
    ]


def _name(ev: Evaluation, label: Label) -> Cell:
    is_positive = label == ev.positive and len(ev.labels) > 1
    return Cell(ev.phrases.name(label), "positive class" if is_positive else "")


def _main(
    ev: Evaluation, shown: Sequence[ClassResult], beside: Sequence[str], room: RowLimits
) -> Table:
    define, mistaken = (
        ev.definitions,
        taken_for(ev.overall.labelled.mistakes, {each.label for each in shown}),
    )
    opened = both_ways(ev) if room.on_screen and len(ev.labels) > 2 else {}
    top, drawn = shown[0].metrics["false_negative_rate"].value, len(shown) <= _MOST_DRAWN

    def row(each: ClassResult) -> list[Cell]:
        missed, f1 = each.metrics["false_negative_rate"], each.metrics["f1"]
        tone = "bad" if missed.value == top and top > 0 else ""
        counts = f"{amount(each.counts.fn)} of {amount(actual_positives(each.counts))}"
        others = mistaken.get(each.label, [])
        ties = ", tied" if len(others) > 1 else ""
        bar = Bar(round(100 * missed.value, 1), percent(missed.value)) if missed.defined else None
        bars, dots = (
            ([Cell(bar=bar, tone=tone)], [dot_cell(f1, define["f1"], tone=tone)])
            if drawn
            else ([], [])
        )
        return [
            replace(_name(ev, each.label), more=opened.get(each.label, ())),
            replace(value_cell(missed, define["false_negative_rate"]), sub=counts, tone=tone),
            *bars,
            *(value_cell(each.metrics[name], define[name]) for name in _RATES),
            value_cell(f1, define["f1"], interval=True),
            *dots,
            *(value_cell(each.metrics[name], define[name], interval=True) for name in beside),
            Cell(ev.phrases.name(others[0][0]), amount(others[0][1]) + ties) if others else Cell(),
        ]

    longest = max(len(ev.phrases.name(each.label)) for each in shown)
    columns = [
        Column(ev.row_type.class_noun.title(), "name", 1.25 if longest <= 10 else 2.1),
        Column("Missed", weight=1.4),
        Column("", "chart", 1.25, "0 to 100%"),
        *(Column(define[name].title, weight=weight) for name, weight in _RATES.items()),
        Column("F1", weight=1.5, sub=f"{level_text(ev)} interval"),
        Column("", "chart", 1.25, "0 to 1"),
        *(Column(define[name].title, weight=1.5) for name in beside),
        Column(
            "Given instead" if ev.row_type is RowType.SEVERAL_LABELS else "Mostly taken for",
            "text",
            1.8 if longest <= 10 else 2.1,
        ),
    ]
    columns = [column for column in columns if drawn or column.kind != "chart"]
    notes = [*room.left_out(len(shown), len(ev.classes), "classes"), *_undefined(ev, shown)]
    notes += (clipped(full, 400) for c in shown if (full := ev.phrases.in_full.get(c.label)))
    return Table(columns, list(map(row, shown)), lead=[_terms(ev, shown[0])], notes=notes)


def _terms(ev: Evaluation, worst: ClassResult) -> str:
    """The terms, once, in the user's own labels."""
    example = worst.label if ev.positive is None else ev.positive
    name = ev.phrases.label(example)
    others = [label for label in ev.labels[:3] if label != example]
    other = ev.phrases.label(others[0]) if len(others) == 1 else "another class"
    errors = f"takes {name} for {other}", f"takes {other} for {name}"
    if ev.row_type is RowType.SEVERAL_LABELS:
        errors = f"leaves {name} off a row that has it", "gives it to one that does not"
    return (
        f"A miss (Type II error) {errors[0]}; a false alarm (Type I error) {errors[1]}. "
        f"Recall (sensitivity) is the share of {name} that is found, precision the share of "
        "such predictions that is right, and specificity the share of the rest that is cleared. "
        "F1 is high only when both recall and precision are. The table does this for each class."
    )


def _undefined(ev: Evaluation, shown: Sequence[ClassResult]) -> Iterator[str]:
    found: defaultdict[tuple[str, str | None], list[str]] = defaultdict(list)
    for each in shown:
        for name, estimate in each.metrics.items():
            if not estimate.defined and not name.startswith(("false_", *AT_PREVALENCE)):
                found[name, estimate.reason].append(ev.phrases.label(each.label))
    for (name, reason), labels in found.items():
        title = ev.definitions[name].title
        yield (
            f"{title} is undefined for {listing(labels, most=3)}: taken as the positive class, "
            f"{reason}."
        )


def _more(ev: Evaluation, shown: Sequence[ClassResult], names: Sequence[str]) -> Table:
    define = ev.definitions
    return Table(
        [Column("Class", "name", 1.5), *(Column(define[name].title) for name in names)],
        [
            [
                _name(ev, c.label),
                *(value_cell(c.metrics[n], define[n], interval=True) for n in names),
            ]
            for c in shown
        ],
        title="More metrics by class",
    )
