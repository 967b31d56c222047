"""Findings about the evaluation as a whole."""

from collections.abc import Iterator

from confusion._base.text import amount, p_value, percent
from confusion._metrics.accuracy import accuracy, commonest
from confusion._metrics.arithmetic import actual_positives
from confusion._result.evaluation import Evaluation
from confusion._result.records import Finding, finding
from confusion._stats.support import support


def _actual_classes(ev: Evaluation) -> int:
    return sum(bool(actual_positives(each.counts)) for each in ev.classes)


def one_class(ev: Evaluation) -> Iterator[Finding]:
    if _actual_classes(ev) == 1:
        yield finding(
            "one_class",
            f"Only {ev._phrases.label(commonest(ev.matrix))} occurs in the data.",
            f"Its {ev._phrases.rows(ev.matrix.total)} cannot show whether the model tells "
            "classes apart.",
        )


def no_better_than_majority(ev: Evaluation) -> Iterator[Finding]:
    p = ev.majority_p_value
    if p is None or ev.settings._estimator.rejects(p) or _actual_classes(ev) < 2:
        return
    label, right = commonest(ev.matrix), support(accuracy, ev.matrix)
    guess, name = actual_positives(ev.matrix._counts(label)), ev._phrases.label(label)
    detail = (
        f"It is right on {amount(right.part or 0)} of {ev._phrases.rows(ev.matrix.total)} "
        f"({percent(ev.metrics['accuracy'].value)}); that guess is right on {amount(guess)} "
        f"({percent(guess / ev.matrix.total)})"
    )
    if (right.part or 0) <= guess:
        headline = f"The model is no better than always guessing {name}."
    else:
        headline = f"The model is not shown to beat always guessing {name}."
        detail += f", and chance could explain the lead ({p_value(p)})"
    yield finding("no_better_than_majority", headline, f"{detail}.")
