"""Findings about the evaluation as a whole."""

from collections.abc import Iterator

from confusion._base.text import amount, listing, p_value, percent, plural
from confusion._metrics.accuracy import accuracy, commonest
from confusion._metrics.arithmetic import actual_positives
from confusion._result.evaluation import Evaluation
from confusion._result.records import Finding, finding
from confusion._stats.support import support


def _actual_classes(ev: Evaluation) -> int:
    return sum(bool(actual_positives(each.counts)) for each in ev.classes)


def too_little(ev: Evaluation) -> Iterator[Finding]:
    if not ev.matrix.total:
        yield finding("no_rows", "There are no rows to evaluate.", "Every metric is undefined.")
    elif _actual_classes(ev) == 1:
        yield finding(
            "one_class",
            f"Only {ev._phrases.label(commonest(ev.matrix))} occurs in the data.",
            f"Its {ev._phrases.rows(ev.matrix.total)} cannot show whether the model tells "
            "classes apart.",
        )


def no_better_than_majority(ev: Evaluation) -> Iterator[Finding]:
    p = ev.majority_p_value
    if p is None or p < 1 - ev.settings.level or _actual_classes(ev) < 2:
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


def rows_excluded(ev: Evaluation) -> Iterator[Finding]:
    if left_out := sum(each.rows for each in ev.rows.excluded):
        reasons = listing(f"{amount(each.rows)} because {each.reason}" for each in ev.rows.excluded)
        yield finding(
            "rows_excluded",
            f"The figures leave out {amount(left_out)} of {plural(ev.rows.read, 'row')} "
            f"({percent(left_out / ev.rows.read)}):",
            f"{reasons}.",
        )
