"""From counts to an evaluation."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import fields, replace
from functools import cache, partial
from typing import TypeAlias

from confusion._base.errors import InputError, UsageError
from confusion._base.frozen import FrozenMap
from confusion._base.labels import Classes, classes_of
from confusion._base.text import plural, quoted
from confusion._counts.counts import Counts
from confusion._counts.groups import Groups, Key
from confusion._counts.matrix import Matrix
from confusion._counts.paired import Paired
from confusion._counts.scores import Scores
from confusion._evaluate.analyses import findings
from confusion._features.groups.gaps import compare_groups
from confusion._features.models.analysis import compare_models
from confusion._features.scores.analysis import summarise_scores
from confusion._metrics.catalogue import resolve
from confusion._metrics.rates import selection_rate
from confusion._options.option import keywords
from confusion._options.reading import EvaluationReading
from confusion._options.settings import Settings
from confusion._result.counted import Counted, Note, Rows, Sample, pool, pool_by_key
from confusion._result.evaluation import Breakdown, Evaluation, breakdowns
from confusion._result.gaps import Disparity
from confusion._result.phrases import names_for
from confusion._result.plan import Plan, make_plan
from confusion._result.records import ClassResult, Definition, Estimates, Slice
from confusion._stats.majority import majority_test
from confusion._version import VERSION

Countable: TypeAlias = Matrix | Groups | Counts | Paired | Scores


@keywords(Settings)
def evaluate(counts: Countable, settings: Settings, /) -> Evaluation:
    """Every metric with its interval, the gaps between groups, and what they add up to.

    It is pure: the result has a date only if `as_of` gives one.

    >>> from confusion import count
    >>> m = count(actual=["cat"] * 5 + ["dog"] * 95, predicted=["dog"] * 100)
    >>> evaluate(m).findings[0].headline
    'The model is no better than always guessing “dog”.'
    """
    return evaluate_counted(_as_counted(counts), settings)


def _as_counted(counts: Countable) -> Counted:
    match counts:
        case Groups():
            samples = {key: Sample({"matrix": matrix}) for key, matrix in counts.items()}
            reading = EvaluationReading(by=counts.by)
            return Counted(classes=counts.overall._classes, samples=samples, reading=reading)
        case Matrix():
            sample = Sample({"matrix": counts})
        case Counts():
            sample = Sample({"matrix": Matrix._of(counts)})
        case Paired():
            sample = Sample({"matrix": counts.predicted, "paired": counts})
        case Scores():
            sample = Sample({"matrix": counts.matrix, "scores": counts})
        case _:
            raise UsageError(
                f"evaluate takes counts, not a {type(counts).__name__}. For a frame or a file, "
                "use confusion.frames.evaluate."
            )
    return Counted(classes=sample.matrix._classes, samples={(): sample})


def evaluate_counted(counted: Counted, options: Settings) -> Evaluation:
    counted = counted.among(_all_classes(counted, options))
    classes = counted.classes
    overall = pool(counted.samples.values(), classes)
    settings = _settled(options, classes, overall)
    plan = make_plan(settings, list(map(resolve, options.metrics)), overall)

    groups: list[Slice] = []
    disparities: list[Disparity] = []
    pooled = _breakdowns(counted, overall)
    for by, samples in pooled.items():
        gaps = _disparities(by, samples, plan, len(pooled))
        groups += _slices(by, samples, plan, gaps)
        disparities += gaps

    rows = overall.matrix._cells.row_count
    summary = _slice(overall, plan)
    p_value = majority_test(overall.matrix)
    evaluation = Evaluation(
        rows=Rows(
            rows + sum(each.rows for each in counted.excluded), rows, tuple(counted.excluded)
        ),
        positive=settings.positive,
        notes=tuple(dict.fromkeys([*counted.notes, *_assumptions(options, settings, overall)])),
        overall=summary,
        majority_p_value=None if math.isnan(p_value) else p_value,
        classes=_class_results(overall.matrix, plan),
        groups=tuple(groups),
        disparities=tuple(disparities),
        comparison=compare_models(overall.paired, groups, plan) if overall.paired else None,
        scores=summarise_scores(summary, plan, counted.reading) if overall.scores else None,
        sources=tuple(counted.sources),
        reading=counted.reading,
        settings=settings,
        definitions=FrozenMap((metric.name, Definition._of(metric)) for metric in plan.used),
        made_with=f"confusion {VERSION}",
    )
    return replace(evaluation, findings=findings(evaluation))


def _all_classes(counted: Counted, options: Settings) -> Classes:
    """The classes, with any that is known to exist though it did not occur."""
    if counted.classes.labels:
        return counted.classes.completed()
    named = (label for label in (options.positive, options.favourable) if label is not None)
    return classes_of(named).completed()


def _settled(options: Settings, classes: Classes, overall: Sample) -> Settings:
    """The settings as they are stored: with our own labels, and names in place of metrics."""
    positive = classes.positive(options.positive)
    if overall.scores:
        if options.positive is not None and positive != overall.scores.positive:
            raise InputError("The scores were counted for another positive class.")
        positive = overall.scores.positive
    return replace(
        Settings(**{each.name: getattr(options, each.name) for each in fields(Settings)}),
        positive=positive,
        favourable=None if options.favourable is None else classes.find(options.favourable),
        names=names_for(classes.labels, options.names),
        metrics=tuple(dict.fromkeys(resolve(metric).name for metric in options.metrics)),
    )


def _assumptions(options: Settings, settings: Settings, overall: Sample) -> Iterator[Note]:
    labels = overall.matrix.labels
    if (
        options.positive is None
        and settings.positive is not None
        and overall.matrix._classes.positive(None) == settings.positive
    ):
        yield Note(
            f"The positive class is taken to be {quoted(str(settings.positive))}. "
            "--positive names another."
        )
    if options.names and (unnamed := len(labels) - len(settings.names)):
        yield Note(f"The names given leave out {plural(unnamed, 'class')}.", warning=True)


def _breakdowns(counted: Counted, overall: Sample) -> dict[Breakdown, dict[Key, Sample]]:
    def on_one_grid(sample: Sample) -> Sample:
        if not (sample.scores and overall.scores):
            return sample
        return Sample({**sample._counts, "scores": sample.scores._on_grid(overall.scores._bits)})

    samples = [(key, on_one_grid(sample)) for key, sample in counted.samples.items()]
    result = {}
    for by in breakdowns(counted.reading):
        kept = [counted.reading.by.index(name) for name in by]
        items = ((tuple(key[i] for i in kept), sample) for key, sample in samples)
        result[by] = pool_by_key(items, counted.classes)
    return result


def _disparities(
    by: Breakdown, samples: Mapping[Key, Sample], plan: Plan, breakdown_count: int
) -> list[Disparity]:
    standards = plan.standards(families=breakdown_count * len(plan.gaps))
    return [
        compare_groups(
            metric,
            {
                key: sample._subject(metric, plan.label_for(metric))
                for key, sample in samples.items()
            },
            by,
            standards,
        )
        for metric in plan.gaps
    ]


def _slices(
    by: Breakdown, samples: Mapping[Key, Sample], plan: Plan, gaps: Sequence[Disparity]
) -> Iterator[Slice]:
    selection = next((each for each in gaps if each.metric == selection_rate.name), None)
    measure = cache(partial(_slice, plan=plan))  # among many small groups, most share their counts
    for i, (key, sample) in enumerate(samples.items()):
        measured = replace(measure(sample), by=by, key=key)
        if selection and plan.settings.favourable is not None:
            metrics = {**measured.metrics, "impact_ratio": selection.gaps[i].ratio}
            measured = replace(measured, metrics=FrozenMap(metrics))
        yield measured


def _slice(sample: Sample, plan: Plan) -> Slice:
    metrics = {
        metric.name: plan.estimate(metric, sample._subject(metric, plan.label_for(metric)))
        for metric in plan.of_slices
    }
    for average in plan.averages:
        if not metrics[average.name].defined and sample.matrix.total:
            rest = average._over_the_rest()
            metrics[rest.name] = plan.estimate(rest, sample.matrix)
    return Slice(sample._counts, metrics=FrozenMap(metrics))


def _class_results(matrix: Matrix, plan: Plan) -> tuple[ClassResult, ...]:
    each = [(label, matrix._counts(label)) for label in matrix.labels]
    estimates: dict[Counts, Estimates] = {  # among many classes, most share their counts
        counts: FrozenMap(
            (metric.name, plan.estimate(metric, counts)) for metric in plan.of_classes
        )
        for counts in {counts for _, counts in each}
    }
    return tuple(ClassResult(label, counts, estimates[counts]) for label, counts in each)
