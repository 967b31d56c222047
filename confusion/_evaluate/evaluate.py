"""From counts to an evaluation."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import fields, replace
from typing import Any, TypeAlias

from confusion._base.errors import InputError, UsageError
from confusion._base.frozen import FrozenMap
from confusion._base.labels import Classes, classes_of
from confusion._base.text import plural, quoted
from confusion._counts.bundles import Bundle, Probabilities
from confusion._counts.cells import Cells
from confusion._counts.counts import Counts
from confusion._counts.decisions import Decisions, Standings
from confusion._counts.groups import Groups, Key, in_order
from confusion._counts.kinds import KINDS
from confusion._counts.labelsets import LabelSets
from confusion._counts.matrix import Matrix
from confusion._counts.paired import Paired
from confusion._counts.row_type import RowType
from confusion._counts.scores import Scores
from confusion._evaluate.analyses import analyses_of, findings, notes
from confusion._metrics.catalogue import resolve
from confusion._options.evaluation_reading import EvaluationReading
from confusion._options.option import keywords
from confusion._options.settings import Settings
from confusion._result.counted import Counted, Note, RowCounts
from confusion._result.evaluation import Breakdown, Evaluation, breakdowns
from confusion._result.phrases import names_for
from confusion._result.plan import Measures, Plan, joined
from confusion._result.records import Clusters, Definition, Slice
from confusion._result.sample import Sample, pool, pool_by_key
from confusion._stats.estimate import Estimate
from confusion._version import VERSION

Countable: TypeAlias = Matrix | Groups | Counts | Paired | Scores | Bundle


@keywords(Settings)
def evaluate(counts: Countable, settings: Settings, /) -> Evaluation:
    """Every metric with its interval, the gaps between groups, and what they add up to.

    It is pure: the result has a date only if `as_of` gives one.

    Args:
        counts: What `count`, or another of the counting functions, gave.

    >>> from confusion import count
    >>> m = count(actual=["cat"] * 5 + ["dog"] * 95, predicted=["dog"] * 100)
    >>> evaluate(m).findings[0].headline
    'The model is no better than always guessing “dog”.'
    """
    if not isinstance(settings.summary, str | None):
        raise UsageError("evaluate reads no file, so summary= takes the Markdown itself.")
    return evaluate_counted(_as_counted(counts, settings), settings)


def _as_counted(counts: Countable, settings: Settings) -> Counted:
    match counts:
        case Groups():
            samples = {key: Sample({"matrix": matrix}) for key, matrix in counts.items()}
            reading = EvaluationReading(by=counts.by, background=counts.overall.classes.background)
            return Counted(
                classes=counts.overall.classes,
                samples=samples,
                reading=reading,
                group_orders=counts.orders,
            )
        case Matrix():
            sample = Sample({"matrix": counts})
        case Counts():
            sample = Sample({"matrix": Matrix.of(counts)})
        case Paired():
            sample = Sample({"matrix": counts.predicted, "paired": counts})
        case Scores():
            sample = Sample({"matrix": counts.matrix, "scores": counts})
        case Probabilities(scores=[_, _]) if (
            positive := counts.classes.positive(settings.positive)
        ) is not None:
            scores = next(scores for scores in counts.scores if scores.positive == positive)
            kinds = {**counts.kinds, "scores": scores}
            sample = Sample({kind.key: kinds[kind.key] for kind in KINDS if kind.key in kinds})
        case Bundle():
            sample = Sample(dict(counts.kinds))
        case _:
            raise UsageError(
                f"evaluate takes counts, not a {type(counts).__name__}. For a frame or a file, "
                "use confusion.frames.evaluate."
            )
    reading = EvaluationReading(
        multilabel=sample.row_type is RowType.SEVERAL_LABELS, background=sample.classes.background
    )
    return Counted(classes=sample.classes, samples={(): sample}, reading=reading)


def evaluate_counted(counted: Counted, options: Settings) -> Evaluation:
    """Measure the counts, and then let each analysis fill in its fields, findings and notes."""
    counted = counted.among(_all_classes(counted, options))
    overall = pool(counted.samples.values(), counted.classes)
    if not counted.samples:
        overall = _empty_sample(counted) or overall
    settings = _settled(options, counted.classes, overall)
    asked = list(map(resolve, options.metrics))
    plan = _with_measures(Plan(settings, asked, counted=counted), overall)
    ev = _measured(counted, overall, plan, options)
    for analysis in analyses_of(overall):
        ev = replace(ev, **analysis.analyse(ev, plan))
    return replace(ev, findings=findings(ev), notes=(*ev.notes, *notes(ev)))


def _measured(counted: Counted, overall: Sample, plan: Plan, options: Settings) -> Evaluation:
    """An evaluation with the metrics of all rows and of each group, but no analysis yet."""
    settings, measures = plan.settings, plan.measures
    places: dict[tuple[Breakdown, Key], Sample] = {((), ()): overall}
    for by, samples in _breakdowns(counted, overall).items():
        places |= {(by, key): sample for key, sample in samples.items()}
    all_rows, *groups = _slices(places, plan)
    metrics = (*measures.of_classes, *measures.of_slices, *measures.named)
    rows_counted = overall.row_count
    rows_read = rows_counted + sum(excluded.rows for excluded in counted.excluded)
    return Evaluation(
        rows=RowCounts(rows_read, rows_counted, tuple(counted.excluded)),
        positive=settings.positive,
        notes=tuple(dict.fromkeys([*counted.notes, *_assumptions(options, settings, counted)])),
        clusters=Clusters(counted.census.count) if counted.census else None,
        cluster_sketch=counted.census.sketch if counted.census else (),
        sampling=counted.sampling,
        invalid=counted.invalid,
        examples=tuple(counted.examples),
        overall=all_rows,
        groups=tuple(groups),
        sources=tuple(counted.sources),
        reading=counted.reading,
        settings=settings,
        definitions=FrozenMap((metric.name, Definition.of(metric)) for metric in metrics),
        made_with=f"confusion {VERSION}",
    )


def _empty_sample(counted: Counted) -> Sample | None:
    """Empty counts of the kind that the rows would have had. None if that kind is a matrix."""
    reading = counted.reading
    no_cells = Cells[Any]({})
    if reading.row_type is RowType.DECISION and reading.score and reading.threshold is None:
        return Sample({"standings": Standings(counted.classes, no_cells)})
    if reading.row_type is RowType.DECISION:
        return Sample({"decisions": Decisions(counted.classes, no_cells)})
    if reading.row_type is RowType.SEVERAL_LABELS:
        return Sample({"labelsets": LabelSets(counted.classes, no_cells, no_cells, no_cells)})
    return None


def _with_measures(plan: Plan, overall: Sample) -> Plan:
    """The plan with all the metrics to measure: those of each analysis, and the user's."""
    settings = plan.settings
    if settings.cost_metric and settings.positive is None:
        raise InputError("Costs are of false positives and negatives: name the --positive class.")
    if settings.keep and not (overall.scores or overall.lacks_a_stratum):
        raise InputError("--keep chooses a threshold. Name the column of scores with --score.")
    # The analysis of classes sees to the metrics of one class.
    asked = [metric for metric in plan.asked if not metric.of_one_class]
    if settings.cost_metric:
        asked.append(settings.cost_metric)
    of_analyses = [analysis.measures(plan, overall) for analysis in analyses_of(overall)]
    measures = joined([*of_analyses, Measures(of_slices=asked)])
    fallbacks = filter(None, (metric.where_defined() for metric in measures.of_slices))
    return replace(plan, measures=joined([Measures(named=list(fallbacks)), measures]))


def _slices(places: Mapping[tuple[Breakdown, Key], Sample], plan: Plan) -> list[Slice]:
    """Each place with its estimates."""
    samples = list(places.values())
    estimates = plan.measure(plan.measures.of_slices, samples)
    if samples[0].row_type.has_truth:
        _add_fallback_averages(estimates, samples, plan)
    return [
        Slice(sample.kinds, by=by, key=key, metrics=FrozenMap(metrics))
        for ((by, key), sample), metrics in zip(places.items(), estimates, strict=True)
    ]


def _add_fallback_averages(
    estimates: Sequence[dict[str, Estimate]], samples: Sequence[Sample], plan: Plan
) -> None:
    """Where a sample's average is undefined, add the average over the terms that are defined."""
    for average in plan.measures.of_slices:
        fallback = average.where_defined()
        if fallback is None:
            continue
        undefined = [
            i
            for i, sample in enumerate(samples)
            if not estimates[i][average.name].defined and sample.row_count
        ]
        measured = plan.measure([fallback], [samples[i] for i in undefined])
        for i, fallback_estimate in zip(undefined, measured, strict=True):
            estimates[i].update(fallback_estimate)


def _all_classes(counted: Counted, options: Settings) -> Classes:
    """The classes, with any that is known to exist though it did not occur."""
    if counted.reading.row_type in (RowType.SEVERAL_LABELS, RowType.MATCHED_OBJECT):
        return counted.classes
    if counted.classes.labels:
        return counted.classes.completed()
    named = (label for label in (options.positive, options.favourable) if label is not None)
    return classes_of(named).completed()


def _settled(options: Settings, classes: Classes, overall: Sample) -> Settings:
    """The settings as they are stored: with our own labels, and names in place of metrics."""
    if overall.row_type is RowType.MATCHED_OBJECT and (options.positive, options.favourable) != (
        None,
        None,
    ):
        raise InputError(
            "With a background no class is positive or favourable: each has its own figures."
        )
    if options.positive is None and overall.row_type is RowType.SEVERAL_LABELS:
        positive = None  # none is assumed among several labels a row
    else:
        positive = classes.positive(options.positive)
    if overall.scores:
        if options.positive is not None and positive != overall.scores.positive:
            raise InputError("The scores were counted for another positive class.")
        positive = overall.scores.positive
    favourable = None if overall.row_type.has_truth else positive
    if options.favourable is not None:
        favourable = classes.find(options.favourable)
    return replace(
        Settings(**{field.name: getattr(options, field.name) for field in fields(Settings)}),
        positive=positive,
        favourable=favourable,
        names=names_for(classes.labels, options.names),
        metrics=tuple(dict.fromkeys(resolve(metric).name for metric in options.metrics)),
    )


def _assumptions(options: Settings, settings: Settings, counted: Counted) -> Iterator[Note]:
    """Notes on what the user's `options` left open, and the `settings` settled."""
    classes = counted.classes
    default = classes.positive(None)
    is_assumed = options.positive is None and default is not None and default == settings.positive
    if is_assumed and counted.reading.row_type is RowType.DECISION:
        if options.favourable is None and not counted.reading.score:
            text = f"The favourable decision is taken to be {quoted(str(default))}."
            yield Note(f"{text} --favourable names another.")
    elif is_assumed:
        yield Note(
            f"The positive class is taken to be {quoted(str(default))}. --positive names another."
        )
    unnamed = len(classes.labels) - len(settings.names)
    if options.names and unnamed and not counted.reading.spans:
        yield Note(f"The names given leave out {plural(unnamed, 'class')}.", warning=True)


def _breakdowns(counted: Counted, overall: Sample) -> dict[Breakdown, dict[Key, Sample]]:
    """Each breakdown's groups in order, added up from the counts by all columns at once."""
    if not counted.reading.by:
        return {}
    finest = [(key, sample.on_grids_of(overall)) for key, sample in counted.samples.items()]
    groups = {}
    for by in breakdowns(counted.reading):
        positions = [counted.reading.by.index(name) for name in by]
        rekeyed = ((tuple(key[i] for i in positions), sample) for key, sample in finest)
        groups[by] = in_order(pool_by_key(rekeyed, counted.classes), by, counted.group_orders)
    return groups
