"""Is the input sound: are there rows, are they new, and do those left out bias the figures?"""

import math
from collections.abc import Iterator

from confusion._base.labels import Label
from confusion._base.text import amount, listing, percent, plural
from confusion._metrics.accuracy import accuracy
from confusion._metrics.rates import recall
from confusion._result.evaluation import Evaluation
from confusion._result.plan import Analysis
from confusion._result.records import Finding, finding
from confusion._result.uneven_truth import UnevenTruth, selection_shift, uneven_truth


def no_rows(ev: Evaluation) -> Iterator[Finding]:
    if not ev.rows.counted:
        yield finding("no_rows", "There are no rows to evaluate.", "Every metric is undefined.")


def same_input(ev: Evaluation) -> Iterator[Finding]:
    if ev.same_input_as:
        yield finding(
            "same_input",
            f"The input is byte for byte that of the run of {ev.same_input_as}.",
            "Unless it is a fixed test set, it was not renewed, and these figures are not today's.",
        )


def biased_by_missing_truth(ev: Evaluation) -> Iterator[Finding]:
    uneven = uneven_truth(ev)
    if not uneven:
        return
    shares = uneven.shares
    most = max(shares, key=shares.__getitem__)
    least = min(shares, key=shares.__getitem__)
    name = ev.phrases.label
    cause = (
        f"It is missing for {percent(shares[most])} of the rows predicted {name(most)}, and for "
        f"{percent(shares[least])} of those predicted {name(least)}."
    )
    yield finding(
        "uneven_truth",
        "The figures are biased, since the truth is missing more often for some predictions.",
        f"{cause} {_correction_sentence(ev, uneven)} If truth was sought for a random sample of "
        "each prediction, name that column with --sampled-by, which corrects every figure.",
    )


def biased_selection(ev: Evaluation) -> Iterator[Finding]:
    if ev.settings.favourable is None:
        return
    if shift := selection_shift(ev):
        yield finding(
            "uneven_truth",
            "The selection rates and impact ratios are biased, since they leave out the rows that "
            "lack their truth.",
            f"Over all rows, a rate differs by up to {100 * shift:.1f} points. Selection needs no "
            "truth: for the right rates, evaluate the same rows with --no-actual.",
        )


def _correction_sentence(ev: Evaluation, uneven: UnevenTruth) -> str:
    """What accuracy, and one class's recall, would be if no row lacked its truth."""
    if uneven.corrected is None:
        return "Recall and accuracy cannot be known until some rows of each prediction have theirs."

    def recall_bias(label: Label) -> float:
        counted, corrected = uneven.values(recall, label)
        return 0 if math.isnan(counted) else abs(corrected - counted)

    label = max(ev.labels, key=recall_bias)
    if ev.positive is not None and uneven.biases(recall, ev.positive):
        label = ev.positive
    counted_recall, corrected_recall = uneven.values(recall, label)
    counted_accuracy, corrected_accuracy = uneven.values(accuracy, None)
    return (
        "If those rows are like the others with the same prediction, the recall of "
        f"{ev.phrases.label(label)} is {percent(corrected_recall)} and not "
        f"{percent(counted_recall)}, and accuracy is {percent(corrected_accuracy)} in place of "
        f"{percent(counted_accuracy)}."
    )


def rows_excluded(ev: Evaluation) -> Iterator[Finding]:
    if left_out := sum(excluded.rows for excluded in ev.rows.lost):
        reasons = listing(
            f"{amount(excluded.rows)} because {excluded.reason}" for excluded in ev.rows.lost
        )
        yield finding(
            "rows_excluded",
            f"The figures leave out {amount(left_out)} of {plural(ev.rows.read, 'row')} "
            f"({percent(left_out / ev.rows.read)}):",
            f"{reasons}.",
        )


ROWS = Analysis(
    key="rows",
    finders=(
        no_rows,
        same_input,
        biased_by_missing_truth,
        biased_selection,
        rows_excluded,
    ),
)
