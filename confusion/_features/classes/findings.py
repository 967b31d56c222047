"""Findings about single classes."""

from collections.abc import Iterator

from confusion._base.labels import NO_CLASS, Label
from confusion._base.sums import add_up
from confusion._base.text import amount, listing, percent, plural
from confusion._counts.row_type import RowType
from confusion._features.classes.confusions import (
    confusions,
    rests_on_one_row,
    taken_for,
    worst_first,
)
from confusion._metrics.arithmetic import actual_positives, predicted_positives
from confusion._metrics.rates import false_negative_rate, recall
from confusion._result.evaluation import Evaluation
from confusion._result.records import ClassResult, Finding, Problem, finding, sighting
from confusion._stats.support import support

# These limits are ours. They say what is worth a reader's attention, and no simulation sets them.
# A class is worth a finding when its whole interval for the share missed lies above this.
NOTABLE_MISSES = 0.05
_NOTABLE_ERROR_RATE = NOTABLE_MISSES / 5
# A dominant confusion has this share of the errors, this many times the next, and this many rows.
_DOMINANT_SHARE = 0.25
_DOMINANT_LEAD = 1.5
_DOMINANT_ROWS = 10
_UNEVEN = 0.1  # the least gap between the intervals of the best and the worst recall


def _unpredicted(ev: Evaluation) -> list[ClassResult]:
    return [
        result
        for result in ev.classes
        if result.counts.fn and not predicted_positives(result.counts)
    ]


def _mistaken_for(ev: Evaluation, label: Label) -> str:
    """A sentence on what was predicted in place of a class. It is empty for a single row."""
    counts = ev.overall.labelled
    commonest = taken_for(counts.mistakes, {label}).get(label)
    if not commonest:
        return " No other class is predicted in its place."
    names = listing((ev.phrases.label(predicted) for predicted, _ in commonest), most=2)
    first, count = commonest[0]
    if first is NO_CLASS and len(commonest) == 1:
        return f" For {ev.phrases.rows(count)}, no prediction matches."
    if count == counts.against_rest(label).fn and len(commonest) == 1:
        return f" The model says {names} each time."
    if rests_on_one_row(counts.mistakes, label, first):
        return ""
    rows = ev.phrases.rows(count) + (" each" if len(commonest) > 1 else "")
    return f" In its place, the model most often says {names} ({rows})."


def never_predicted(ev: Evaluation) -> Iterator[Finding]:
    unpredicted = sorted(_unpredicted(ev), key=lambda result: -result.counts.fn)
    if not unpredicted:
        return
    names = listing((ev.phrases.label(result.label) for result in unpredicted), most=3)
    rows = ev.phrases.rows(add_up([result.counts.fn for result in unpredicted]))
    if len(unpredicted) == 1:
        detail = f"It misses the whole class ({rows}).{_mistaken_for(ev, unpredicted[0].label)}"
    else:
        detail = f"It misses all of these {plural(len(unpredicted), 'class')} ({rows})."
    yield finding("never_predicted", f"The model never predicts {names}.", detail)


def never_actual(ev: Evaluation) -> Iterator[Finding]:
    strays = [
        result for result in ev.classes if result.counts.fp and not actual_positives(result.counts)
    ]
    if not strays:
        return
    names = listing((ev.phrases.label(result.label) for result in strays), most=3)
    rows = ev.phrases.rows(add_up([result.counts.fp for result in strays]))
    # A detector chooses among known classes, of which a small sample may well lack some.
    advice = "" if ev.reading.boxes else " Check that both columns spell the classes alike."
    yield finding(
        "never_actual",
        f"The model predicts {names}, which is never the actual class.",
        f"That makes {rows} wrong.{advice}",
    )


def worst_classes(ev: Evaluation) -> Iterator[Finding]:
    """Findings on the classes that are most often missed, but for those never predicted."""
    already_reported = {result.label for result in _unpredicted(ev)}
    notable = [
        result
        for result in worst_first(ev.classes)
        if result.metrics["false_negative_rate"].low > NOTABLE_MISSES
        and result.label not in already_reported
    ]
    # By what the counts support, so that 1 missed of 2 does not outrank 490 of 1,000.
    notable.sort(key=lambda result: -result.metrics["false_negative_rate"].low)
    has_two_classes = (
        len(ev.labels) == 2
        and ev.positive is not None
        and ev.row_type is not RowType.SEVERAL_LABELS
    )
    # An answer that is no class is a miss of a negative row too, and no false alarm.
    if has_two_classes and NO_CLASS not in ev.matrix.by_class:
        notable.sort(key=lambda result: result.label != ev.positive)  # misses come first
        yield from (_two_class_error(ev, result) for result in notable)
    elif notable:
        worst, *rest = notable
        detail = f"That is {_missed_rows(ev, worst)}.{_mistaken_for(ev, worst.label)}"
        if rest:
            runners_up = (
                f"{ev.phrases.label(result.label)} ({_missed_share(result)})" for result in rest[:2]
            )
            detail += f" Next most often missed: {listing(runners_up)}."
        name = ev.phrases.label(worst.label)
        yield finding("worst_class", f"The model misses {_missed_share(worst)} of {name}.", detail)


def _missed_share(result: ClassResult) -> str:
    return percent(result.metrics["false_negative_rate"].value)


def _missed_rows(ev: Evaluation, result: ClassResult) -> str:
    rows = f"{amount(result.counts.fn)} of {ev.phrases.rows(actual_positives(result.counts))}"
    missed = result.metrics["false_negative_rate"]
    return f"{rows} ({ev.phrases.interval(missed, false_negative_rate)})"


def _two_class_error(ev: Evaluation, result: ClassResult) -> Finding:
    """Errors on the positive class are misses, and those on the negative one false alarms."""
    assert ev.positive is not None
    name, share = ev.phrases.label(result.label), _missed_share(result)
    if result.label == ev.positive:
        kind, errors, claim = "worst_class", "misses", f"misses {share} of {name}"
        detail = f"That is {_missed_rows(ev, result)}."
    else:
        kind, errors = "false_alarms", "false alarms"
        claim = f"raises a false alarm on {share} of the rows of {name}"
        detail = f"It says {ev.phrases.label(ev.positive)} for {_missed_rows(ev, result)}."
    base = finding(kind, f"The model {claim}.", detail)
    return sighting(base, Problem(errors), f"Over all rows, the model {claim}.")


def uneven_classes(ev: Evaluation) -> Iterator[Finding]:
    """A finding where the best and the worst recall lie far apart.

    The extremes of many classes differ by chance, so their intervals get Bonferroni's correction.
    """
    ranked = [result for result in worst_first(ev.classes) if result.metrics["recall"].defined]
    if len(ranked) < 3:
        return
    worst, best = ranked[0], ranked[-1]
    corrected = ev.settings.estimator.corrected_for(len(ranked))
    worst_recall = corrected.estimate(recall, worst.counts)
    best_recall = corrected.estimate(recall, best.counts)
    if best_recall.low - worst_recall.high < _UNEVEN:
        return

    if ev.row_type is RowType.SEVERAL_LABELS:
        headline = "The averages hide uneven labels."
    else:
        headline = "Some classes are missed far more often than others."
    detail = f"Recall runs from {_recall_text(ev, worst)} to {_recall_text(ev, best)}."
    mostly_missed = sum(result.counts.fn > result.counts.tp for result in ranked)
    if mostly_missed > 1:
        detail += (
            f" Of {plural(len(ranked), 'class')}, {amount(mostly_missed)} are missed more often "
            "than found."
        )
    yield finding("uneven_classes", headline, detail)


def _recall_text(ev: Evaluation, result: ClassResult) -> str:
    name = ev.phrases.label(result.label)
    return f"{percent(recall(result.counts))} for {name} ({support(recall, result.counts)})"


def dominant_confusion(ev: Evaluation) -> Iterator[Finding]:
    """A finding where one class taken for another is a large share of all errors."""
    mistakes = ev.overall.labelled.mistakes
    largest_two = confusions(mistakes, 2)
    if len(ev.labels) < 3 or not largest_two or NO_CLASS in largest_two[0][0]:
        return
    error_rate = ev.metrics.get("error_rate")
    errors_are_notable = error_rate is None or error_rate.low > _NOTABLE_ERROR_RATE
    if not errors_are_notable:
        return

    (actual, predicted), count = largest_two[0]
    next_count = 0.0
    if len(largest_two) == 2:
        _, next_count = largest_two[1]
    errors = add_up([result.counts.fn for result in ev.classes])
    _, unweighted_rows, _ = mistakes.tallies.layers
    if (
        count >= _DOMINANT_LEAD * next_count
        and count >= _DOMINANT_SHARE * errors
        and unweighted_rows[actual, predicted] >= _DOMINANT_ROWS
    ):
        phrases = ev.phrases
        yield finding(
            "dominant_confusion",
            f"The commonest error is to say {phrases.label(predicted)} for "
            f"{phrases.label(actual)}:",
            f"{phrases.rows(count)}, or {percent(count / errors, 0)} of all errors.",
        )
