"""How good is the model over all rows, and does it beat guessing?"""

import math
from collections.abc import Iterator
from typing import Any

from confusion._base.text import amount, p_value, percent
from confusion._counts.guards import are_tags
from confusion._metrics.accuracy import accuracy, balanced_accuracy, commonest, error_rate
from confusion._metrics.agreement import kappa, mcc
from confusion._metrics.arithmetic import actual_positives
from confusion._metrics.averages import macro
from confusion._metrics.overlap import f1
from confusion._metrics.rates import precision, recall
from confusion._options.settings import MIN_COUNT
from confusion._result.counted import Note
from confusion._result.evaluation import Evaluation
from confusion._result.plan import Analysis, Measures, Plan
from confusion._result.records import Finding, finding
from confusion._result.sample import Sample
from confusion._stats.support import support


def _actual_class_count(ev: Evaluation) -> int:
    return sum(bool(actual_positives(result.counts)) for result in ev.classes)


def one_class(ev: Evaluation) -> Iterator[Finding]:
    if _actual_class_count(ev) == 1:
        yield finding(
            "one_class",
            f"Only {ev.phrases.label(commonest(ev.matrix))} occurs in the data.",
            f"With one class in all {ev.phrases.rows(ev.matrix.total)}, the data cannot show "
            "whether the model tells classes apart.",
        )


def no_better_than_majority(ev: Evaluation) -> Iterator[Finding]:
    """A finding unless the model beats guessing the commonest class, by McNemar's test (1947).

    With costs, the guess to beat is the cheapest one, and not the most accurate.
    """
    p = ev.majority_p_value
    if p is None or ev.settings.estimator.rejects(p) or _actual_class_count(ev) < 2:
        return
    is_worse_than_chance = ev.metrics["kappa"].high < 0
    if ev.settings.cost_metric and not is_worse_than_chance:
        return
    label = commonest(ev.matrix)
    name = ev.phrases.label(label)
    model_right = support(accuracy, ev.matrix).part or 0
    guess_right = actual_positives(ev.matrix.against_rest(label))
    detail = (
        f"The model is right on {amount(model_right)} of {ev.phrases.rows(ev.matrix.total)} "
        f"({percent(ev.metrics['accuracy'].value)}). Always guessing {name} is right on "
        f"{amount(guess_right)} ({percent(guess_right / ev.matrix.total)})."
    )
    against_guess = ev.matrix.tallies.regroup(lambda pair: (*pair, label))
    if is_worse_than_chance:
        headline = "The model is worse than guessing."
        detail += " Check whether the labels are swapped in one of the two columns."
    elif model_right > guess_right:
        headline = f"The model is not shown to beat always guessing {name}."
        detail += f" The difference is not statistically significant ({p_value(p)})."
    elif ev.settings.estimator.rejects(ev.settings.estimator.mcnemar(against_guess)):
        headline = f"The model is less accurate than always guessing {name}."
    else:
        headline = f"The model is no better than always guessing {name}."
    yield finding("no_better_than_majority", headline, detail)


_OF_MATRIX = (
    accuracy,
    error_rate,
    balanced_accuracy,
    mcc,
    kappa,
    *map(macro, (precision, recall, f1)),
)


def _measures(plan: Plan, overall: Sample) -> Measures:
    return Measures(of_slices=_OF_MATRIX)


def _analyse(ev: Evaluation, plan: Plan) -> dict[str, Any]:
    p_value = plan.settings.estimator.guessing_p_value(ev.matrix)
    return {"majority_p_value": None if math.isnan(p_value) else p_value}


def _notes(ev: Evaluation) -> Iterator[Note]:
    if are_tags(ev.labels):
        yield Note(
            "These look like the tags of entities, and these figures are by token, which flatters "
            "a "
            "tagger. To count whole entities, add --spans, with --sequence for the column of "
            "sentences.",
            warning=True,
        )
    if ev.reading.predicted and ev.rows.counted >= MIN_COUNT and not error_rate(ev.matrix):
        yield Note(
            "No prediction is wrong. If one column is a copy of the other, since there is no "
            "truth, use --no-actual.",
            warning=True,
        )


OVERALL = Analysis(
    key="overall",
    needs_negatives=True,
    needs=("matrix",),
    measures=_measures,
    analyse=_analyse,
    notes=_notes,
    finders=(one_class, no_better_than_majority),
)
