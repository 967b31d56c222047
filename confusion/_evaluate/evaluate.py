"""From counts to an evaluation."""

from collections.abc import Iterator, Mapping
from dataclasses import fields, replace
from typing import Any, TypeAlias

from confusion._base.errors import InputError, UsageError
from confusion._base.frozen import FrozenMap
from confusion._base.labels import Classes, classes_of
from confusion._base.text import plural, quoted
from confusion._counts.bundles import Bundle
from confusion._counts.cells import Cells
from confusion._counts.counts import Counts
from confusion._counts.decisions import Decisions, Standings
from confusion._counts.groups import Groups, Key, in_order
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
    return evaluate_counted(_as_counted(counts), settings)


def _as_counted(counts: Countable) -> Counted:
    match counts:
        case Groups():
            samples = {key: Sample({"matrix": matrix}) for key, matrix in counts.items()}
            reading = EvaluationReading(by=counts.by)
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
        case Bundle():
            sample = Sample(dict(counts.kinds))
        case _:
            raise UsageError(
                f"evaluate takes counts, not a {type(counts).__name__}. For a frame or a file, "
                "use confusion.frames.evaluate."
            )
    reading = EvaluationReading(multilabel=sample.row_type is RowType.SEVERAL_LABELS)
    return Counted(classes=sample.classes, samples={(): sample}, reading=reading)


def evaluate_counted(counted: Counted, options: Settings) -> Evaluation:
    counted = counted.among(_all_classes(counted, options))
    overall = pool(counted.samples.values(), counted.classes)
    if not counted.samples:
        overall = _no_rows(counted) or overall
    settings = _settled(options, counted.classes, overall)
    plan = _plan(Plan(settings, list(map(resolve, options.metrics)), counted=counted), overall)
    places: dict[tuple[Breakdown, Key], Sample] = {((), ()): overall}
    for by, samples in _breakdowns(counted, overall).items():
        places |= {(by, key): sample for key, sample in samples.items()}
    summary, *groups = _slices(places, plan)
    used = (*plan.measures.of_classes, *plan.measures.of_slices, *plan.measures.named)
    rows = overall.row_count
    ev = Evaluation(
        rows=RowCounts(
            rows + sum(each.rows for each in counted.excluded), rows, tuple(counted.excluded)
        ),
        positive=settings.positive,
        notes=tuple(dict.fromkeys([*counted.notes, *_assumptions(options, settings, counted)])),
        clusters=Clusters(counted.census.count) if counted.census else None,
        cluster_sketch=counted.census.sketch if counted.census else (),
        invalid=counted.invalid,
        examples=tuple(counted.examples),
        overall=summary,
        groups=tuple(groups),
        sources=tuple(counted.sources),
        reading=counted.reading,
        settings=settings,
        definitions=FrozenMap((metric.name, Definition.of(metric)) for metric in used),
        made_with=f"confusion {VERSION}",
    )
    for analysis in analyses_of(overall):
        ev = replace(ev, **analysis.analyse(ev, plan))
    return replace(ev, findings=findings(ev), notes=(*ev.notes, *notes(ev)))


def _no_rows(counted: Counted) -> Sample | None:
    """For rows that would have had no matrix."""
    reading, none = counted.reading, Cells[Any]({})
    if reading.row_type is RowType.DECISION and reading.score and reading.threshold is None:
        return Sample({"standings": Standings(counted.classes, none)})
    if reading.row_type is RowType.DECISION:
        return Sample({"decisions": Decisions(counted.classes, none)})
    sets = LabelSets(counted.classes, none, none, none)
    return Sample({"labelsets": sets}) if reading.row_type is RowType.SEVERAL_LABELS else None


def _plan(plan: Plan, overall: Sample) -> Plan:
    settings, asked = plan.settings, plan.asked
    if settings.cost_metric and settings.positive is None:
        raise InputError("Costs are of false positives and negatives: name the --positive class.")
    if settings.keep and not overall.scores:
        raise InputError("--keep chooses a threshold. Name the column of scores with --score.")
    whole = [metric for metric in asked if not metric.of_one_class]
    wishes = [analysis.measures(plan, overall) for analysis in analyses_of(overall)]
    measures = joined([*wishes, Measures([*whole, *filter(None, [settings.cost_metric])])])
    rests = [rest for m in measures.of_slices if (rest := m.where_defined())]
    return replace(plan, measures=joined([Measures(named=rests), measures]))


def _slices(places: Mapping[tuple[Breakdown, Key], Sample], plan: Plan) -> list[Slice]:
    samples = list(places.values())
    metrics = plan.measure(plan.measures.of_slices, samples)
    for average in plan.measures.of_slices:
        if not samples[0].row_type.has_truth or not (others := average.where_defined()):
            continue
        lacking = [
            i
            for i, own in enumerate(metrics)
            if not own[average.name].defined and samples[i].row_count
        ]
        rests = plan.measure([others], [samples[i] for i in lacking])
        for i, rest in zip(lacking, rests, strict=True):
            metrics[i] |= rest
    return [
        Slice(sample.kinds, by=by, key=key, metrics=FrozenMap(own))
        for ((by, key), sample), own in zip(places.items(), metrics, strict=True)
    ]


def _all_classes(counted: Counted, options: Settings) -> Classes:
    """The classes, with any that is known to exist though it did not occur."""
    if counted.reading.row_type is RowType.SEVERAL_LABELS:
        return counted.classes
    if counted.classes.labels:
        return counted.classes.completed()
    named = (label for label in (options.positive, options.favourable) if label is not None)
    return classes_of(named).completed()


def _settled(options: Settings, classes: Classes, overall: Sample) -> Settings:
    """The settings as they are stored: with our own labels, and names in place of metrics."""
    is_named = options.positive is not None or overall.row_type is not RowType.SEVERAL_LABELS
    positive = classes.positive(options.positive) if is_named else None
    if overall.scores:
        if options.positive is not None and positive != overall.scores.positive:
            raise InputError("The scores were counted for another positive class.")
        positive = overall.scores.positive
    favourable = None if overall.row_type.has_truth else positive
    if options.favourable is not None:
        favourable = classes.find(options.favourable)
    return replace(
        Settings(**{each.name: getattr(options, each.name) for each in fields(Settings)}),
        positive=positive,
        favourable=favourable,
        names=names_for(classes.labels, options.names),
        metrics=tuple(dict.fromkeys(resolve(metric).name for metric in options.metrics)),
    )


def _assumptions(options: Settings, settings: Settings, counted: Counted) -> Iterator[Note]:
    classes, usual = counted.classes, counted.classes.positive(None)
    is_assumed = options.positive is None and usual is not None and usual == settings.positive
    if is_assumed and counted.reading.row_type is RowType.DECISION:
        if options.favourable is None and not counted.reading.score:
            text = f"The favourable decision is taken to be {quoted(str(usual))}."
            yield Note(f"{text} --favourable names another.")
    elif is_assumed:
        yield Note(
            f"The positive class is taken to be {quoted(str(usual))}. --positive names another."
        )
    if options.names and (unnamed := len(classes.labels) - len(settings.names)):
        yield Note(f"The names given leave out {plural(unnamed, 'class')}.", warning=True)


def _breakdowns(counted: Counted, overall: Sample) -> dict[Breakdown, dict[Key, Sample]]:
    samples = [
        (key, s.on_grids_of(overall)) for key, s in counted.samples.items() if counted.reading.by
    ]
    result = {}
    for by in breakdowns(counted.reading):
        kept = [counted.reading.by.index(name) for name in by]
        items = ((tuple(key[i] for i in kept), sample) for key, sample in samples)
        result[by] = in_order(pool_by_key(items, counted.classes), by, counted.group_orders)
    return result
