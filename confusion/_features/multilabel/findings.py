"""Findings about whole sets, and about labels that are given too freely."""

from collections.abc import Iterator

from confusion._base.text import amount, percent
from confusion._counts.labelsets import LabelSets
from confusion._metrics.arithmetic import actual_positives, predicted_positives
from confusion._metrics.multilabel import subset_accuracy
from confusion._result.evaluation import Evaluation
from confusion._result.records import Finding, finding

_NOTABLE = 0.95  # a label is worth a finding when its whole interval of precision is under this


def no_better_than_no_label(ev: Evaluation) -> Iterator[Finding]:
    sets: LabelSets = ev.overall._counts["labelsets"]
    right, empty = ev.metrics[subset_accuracy.name], sets.unlabelled.weight / (sets.total or 1)
    estimator = ev.settings._estimator
    # Whether the model has the whole set right, and whether giving no label has.
    both = sets._cells.regroup(lambda k: (True, not k[1] + k[2], not k[0] + k[2]))
    if empty and not estimator.rejects(estimator.is_ahead(both)):  # type: ignore[arg-type]
        how = "is not shown to beat" if right.value > empty else "is no better than"
        yield finding(
            "no_better_than_majority",
            f"The model {how} never giving a label.",
            f"It has the whole set right in {percent(right.value)} of the rows, and "
            f"{percent(empty)} have no label.",
        )


def wrongly_given(ev: Evaluation) -> Iterator[Finding]:
    notable = [
        c
        for c in ev.classes
        if c.metrics["precision"].high < _NOTABLE and actual_positives(c.counts)
    ]
    if worst := min(notable, key=lambda each: each.metrics["precision"].high, default=None):
        given = predicted_positives(worst.counts)
        yield finding(
            "false_alarms",
            f"Where the model gives {ev._phrases.label(worst.label)}, it is wrong "
            f"{percent(worst.counts.fp / given)} of the time.",
            f"That is {amount(worst.counts.fp)} of {ev._phrases.rows(given)}.",
        )
