"""Where only a sample has truth: how large is each class really, and what was the judge worth?"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from confusion._base.frozen import FrozenMap
from confusion._base.labels import NO_CLASS
from confusion._base.sums import add_up
from confusion._base.text import amount, listing, percent, printable
from confusion._counts.cells import Cells
from confusion._counts.groups import key_text
from confusion._counts.matrix import Matrix
from confusion._metrics.accuracy import accuracy
from confusion._metrics.averages import macro
from confusion._metrics.overlap import f1
from confusion._metrics.rates import precision, prevalence, recall
from confusion._result.evaluation import Evaluation
from confusion._result.phrases import quote
from confusion._result.plan import Analysis, Plan
from confusion._result.records import Finding, finding
from confusion._result.sample import Sample
from confusion._result.sampling import ClassTotal, Judge
from confusion._stats.estimate import Estimate
from confusion._stats.subjects import Subjects

_MOST_NAMED = 5


def _analyse(ev: Evaluation, plan: Plan) -> dict[str, Any]:
    if not (ev.sampling and ev.overall.main_count.tallies.strata):
        return {}
    strata = sorted(ev.overall.main_count.tallies.strata.rows, key=lambda stratum: stratum.order)
    population = add_up([stratum.size for stratum in strata])
    sampling = replace(
        ev.sampling,
        population=population,
        labelled=add_up([stratum.labelled for stratum in strata]),
        strata=tuple(strata),
        totals=tuple(_class_totals(ev, population)),
        judge=_judge(ev, plan) if ev.overall.has(["verdicts"]) else None,
    )
    return {"sampling": sampling}


def _class_totals(ev: Evaluation, population: float) -> Iterator[ClassTotal]:
    answers: Matrix = (
        ev.overall.kinds.get("answers") or ev.matrix
    )  # with any rows that were dropped
    classes = Subjects(map(answers.against_rest, ev.labels))
    for label, share in zip(
        ev.labels, ev.settings.estimator.estimates(prevalence, classes), strict=True
    ):
        value, low, high = (population * end for end in (share.value, share.low, share.high))
        yield ClassTotal(label, replace(share, value=value, low=low, high=high))


def judge_matrix(ev: Evaluation) -> Matrix:
    """The judge's verdicts against the trusted labels, in the rows that have one."""
    return _matrix_of(ev, actual=2, predicted=0)


def _matrix_of(ev: Evaluation, *, actual: int, predicted: int) -> Matrix:
    """A matrix of two parts of the key (verdict, predicted, trusted), where the first is known."""
    cells: Cells[Any] = ev.overall.kinds["verdicts"].tallies
    known = cells.split(lambda key: key[actual] is not NO_CLASS).get(True, Cells({}))
    return Matrix(ev.overall.classes, known.regroup(lambda key: (key[actual], key[predicted])))


def _judge(ev: Evaluation, plan: Plan) -> Judge:
    estimator = plan.settings.estimator
    metrics = [accuracy, macro(f1)] if ev.positive is None else [accuracy, recall, precision, f1]
    by_judge = Sample({"matrix": _matrix_of(ev, actual=0, predicted=1)})
    (claimed,) = plan.measure(metrics, [by_judge])
    if ev.reading.sampled_by:  # the labelled rows are then no random sample of all
        unknown = Estimate(reason="the labelled rows were not all equally likely to be chosen")
        return Judge(
            agreement=unknown, metrics=FrozenMap(claimed), trusted_alone=unknown, labels_saved=None
        )

    labelled = _matrix_of(ev, actual=2, predicted=1)
    alone = estimator.estimate(accuracy, labelled)
    return Judge(
        agreement=estimator.estimate(accuracy, judge_matrix(ev)),
        metrics=FrozenMap(claimed),
        trusted_alone=alone,
        labels_saved=_labels_saved(ev, alone, labelled.total),
    )


def _labels_saved(ev: Evaluation, alone: Estimate, labelled: float) -> int | None:
    """How many more labels, drawn from the same rows, would give as narrow an interval unaided."""
    helped = ev.metrics["accuracy"]
    if not (helped.defined and alone.defined):
        return None
    # An interval's squared width goes as 1 / labels - 1 / population.
    narrowing = ((helped.high - helped.low) / (alone.high - alone.low)) ** 2
    needed = 1 / (narrowing / labelled + 1 / ev.overall.kinds["verdicts"].tallies.row_count)
    return max(round(needed - labelled), 0)


def _unlabelled_strata(ev: Evaluation) -> Iterator[Finding]:
    if not (ev.sampling and (unlabelled := ev.sampling.unlabelled)):
        return
    names = listing((quote(key_text(stratum.key)) for stratum in unlabelled), most=_MOST_NAMED)
    size = add_up([stratum.size for stratum in unlabelled])
    noun = "stratum" if len(unlabelled) == 1 else "strata"
    yield finding(
        "unlabelled_stratum",
        f"No row is labelled in the {noun} {names}.",
        f"That is {amount(size)} of {amount(ev.sampling.population)} {printable(ev.sampling.unit)} "
        f"({percent(size / ev.sampling.population)}). Every figure that depends on them is "
        "undefined, the counts leave them out, and no other finding is made. "
        "Label a random sample there.",
    )


def _judge_bias(ev: Evaluation) -> Iterator[Finding]:
    """A finding if what the judge alone says of accuracy lies outside the corrected interval."""
    if not (ev.sampling and ev.sampling.judge):
        return
    claimed, corrected = ev.sampling.judge.metrics["accuracy"], ev.metrics["accuracy"]
    if claimed.value < corrected.low or claimed.value > corrected.high:
        way = "overstates" if claimed.value > corrected.value else "understates"
        yield finding(
            "judge_bias",
            f"The judge alone {way} the model's accuracy.",
            f"It gives {percent(claimed.value)}. Corrected by the trusted labels, accuracy is "
            f"{ev.phrases.with_interval(corrected, accuracy)}.",
        )


SAMPLING = Analysis(key="sampling", analyse=_analyse, finders=(_unlabelled_strata, _judge_bias))
