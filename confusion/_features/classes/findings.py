"""Findings about single classes."""

from collections.abc import Iterator

from confusion._base.labels import NO_CLASS, Label
from confusion._base.sums import add_up
from confusion._base.text import amount, listing, percent, plural
from confusion._counts.row_type import RowType
from confusion._features.classes.confusions import confusions, taken_for, worst_first
from confusion._metrics.arithmetic import actual_positives, predicted_positives
from confusion._metrics.rates import recall
from confusion._result.evaluation import Evaluation
from confusion._result.phrases import capital
from confusion._result.records import ClassResult, Finding, finding
from confusion._stats.support import support

# A class is worth a finding when its whole interval for the share missed lies above this.
_NOTABLE_MISSES = 0.05
# A dominant confusion is this share of the errors, well above the next, and more than a handful.
_DOMINANT_SHARE, _DOMINANT_ROWS = 0.25, 10
_UNEVEN = 0.1  # the least gap between the intervals of the best and the worst recall


def _unpredicted(ev: Evaluation) -> list[ClassResult]:
    return [c for c in ev.classes if c.counts.fn and not predicted_positives(c.counts)]


def _mostly(ev: Evaluation, label: Label) -> str:
    """The end of a sentence on a class's misses."""
    counts = ev.overall.labelled
    if not (others := taken_for(counts.mistakes, {label}).get(label)):
        return ", with no other class in its place"
    names = listing((ev.phrases.label(other) for other, _ in others), most=2)
    if ev.row_type is RowType.SEVERAL_LABELS:
        return f", and what is given instead is most often {names} ({amount(others[0][1])})"
    if (count := others[0][1]) == counts.against_rest(label).fn:
        return f", mistaken always for {names}"
    rows = f"{amount(count)} each" if len(others) > 1 else amount(count)
    return f", mistaken most often for {names} ({rows})"


def never_predicted(ev: Evaluation) -> Iterator[Finding]:
    found = sorted(_unpredicted(ev), key=lambda each: -each.counts.fn)
    if not found:
        return
    names = listing((ev.phrases.label(each.label) for each in found), most=3)
    rows = ev.phrases.rows(add_up([each.counts.fn for each in found]))
    detail = f"It misses all of these {plural(len(found), 'class')}: {rows}."
    if len(found) == 1:
        detail = f"The whole class ({rows}) is missed{_mostly(ev, found[0].label)}."
    yield finding("never_predicted", f"The model never predicts {names}.", detail)


def never_actual(ev: Evaluation) -> Iterator[Finding]:
    found = [c for c in ev.classes if c.counts.fp and not actual_positives(c.counts)]
    if found:
        names = listing((ev.phrases.label(each.label) for each in found), most=3)
        yield finding(
            "never_actual",
            f"The model predicts {names}, which no row really is.",
            f"That makes {ev.phrases.rows(add_up([each.counts.fp for each in found]))} wrong. "
            "Check that both columns spell the classes alike.",
        )


def worst_classes(ev: Evaluation) -> Iterator[Finding]:
    said = {each.label for each in _unpredicted(ev)}
    notable = [
        each
        for each in worst_first(ev.classes)
        if each.metrics["false_negative_rate"].low > _NOTABLE_MISSES and each.label not in said
    ]
    # By what the counts support, so that 1 missed of 2 does not outrank 490 of 1,000.
    notable.sort(key=lambda each: -each.metrics["false_negative_rate"].low)
    has_two_classes = (
        len(ev.labels) == 2
        and ev.positive is not None
        and ev.row_type is not RowType.SEVERAL_LABELS
    )
    # An answer that is no class is a miss of a negative row too, and no false alarm.
    if has_two_classes and NO_CLASS not in ev.matrix.by_class:
        yield from (_two_class_error(ev, each) for each in notable)
    elif notable:
        worst, *rest = notable
        detail = f"That is {_missed(ev, worst)}{_mostly(ev, worst.label)}."
        if rest:
            others = (f"{ev.phrases.label(each.label)} ({_share(each)})" for each in rest[:2])
            detail += f" Also often missed: {listing(others)}."
        name = ev.phrases.label(worst.label)
        yield finding("worst_class", f"The model misses {_share(worst)} of {name}.", detail)


def _share(each: ClassResult) -> str:
    return percent(each.metrics["false_negative_rate"].value)


def _missed(ev: Evaluation, each: ClassResult) -> str:
    return f"{amount(each.counts.fn)} of {ev.phrases.rows(actual_positives(each.counts))}"


def _two_class_error(ev: Evaluation, each: ClassResult) -> Finding:
    assert ev.positive is not None
    name, positive = ev.phrases.label(each.label), ev.phrases.label(ev.positive)
    if each.label == ev.positive:
        return finding(
            "worst_class",
            f"The model misses {_share(each)} of {name}.",
            f"That is {_missed(ev, each)} (Type II errors).",
        )
    return finding(
        "false_alarms",
        f"The model raises a false alarm on {_share(each)} of {name}.",
        f"It takes {_missed(ev, each)} for {positive} (Type I errors).",
    )


def uneven_classes(ev: Evaluation) -> Iterator[Finding]:
    """Only where the spread survives correction: the extremes of many classes differ by chance."""
    ranked = [c for c in worst_first(ev.classes) if c.metrics["recall"].defined]
    if len(ranked) < 3:
        return
    ends, estimator = (ranked[0], ranked[-1]), ev.settings.estimator.among(len(ranked))
    worst, best = (estimator.estimate(recall, c.counts) for c in ends)
    if best.low - worst.high < _UNEVEN:
        return
    low, high = (
        f"{percent(recall(c.counts))} for {ev.phrases.label(c.label)} ({support(recall, c.counts)})"
        for c in ends
    )
    under_half = sum(c.counts.fn > c.counts.tp for c in ranked)
    more = (
        f" Of {plural(len(ranked), 'class')}, {amount(under_half)} are missed more often than "
        "found."
    )
    yield finding(
        "uneven_classes",
        "The averages hide uneven labels."
        if ev.row_type is RowType.SEVERAL_LABELS
        else "Accuracy hides uneven classes.",
        f"Recall runs from {low} to {high}.{more if under_half > 1 else ''}",
    )


def dominant_confusion(ev: Evaluation) -> Iterator[Finding]:
    mistakes = ev.overall.labelled.mistakes
    wrong, rate = confusions(mistakes, 2), ev.metrics.get("error_rate")
    if len(ev.labels) < 3 or not wrong or (rate and not rate.low > _NOTABLE_MISSES / 5):
        return
    ((actual, predicted), count), *others = wrong
    errors = add_up([each.counts.fn for each in ev.classes])
    rows = mistakes.tallies.layers[1][actual, predicted]
    leads = all(count >= 1.5 * n for _, n in others[:1])
    if leads and count >= _DOMINANT_SHARE * errors and rows >= _DOMINANT_ROWS:
        names = ev.phrases
        yield finding(
            "dominant_confusion",
            f"{capital(names.label(actual))} taken for {names.label(predicted)} is the commonest "
            "mistake:",
            f"{names.rows(count)}, or {percent(count / errors, 0)} of all errors.",
        )
