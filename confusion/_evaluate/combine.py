"""Adding stored results, such as days into a month."""

import datetime
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from operator import itemgetter
from typing import NamedTuple, get_args

from confusion._base.errors import InputError
from confusion._base.ids import stable_hash
from confusion._base.labels import Label, natural_key
from confusion._base.text import listing, plural, quoted
from confusion._counts.census import Census
from confusion._counts.groups import collect
from confusion._evaluate.addends import (
    Addend,
    refuse_repeats,
    refuse_unlike,
    refuse_what_cannot_add,
)
from confusion._evaluate.evaluate import evaluate_counted
from confusion._evaluate.overlap import (
    LatestPeriods,
    Overlap,
    Samples,
    refuse_shared_periods,
    refuse_ties,
    shared_periods,
)
from confusion._evaluate.provenance import about_all, refuse_two_models, warnings_about
from confusion._features.decisions import with_one_median
from confusion._metrics.catalogue import resolve
from confusion._metrics.types import Metric
from confusion._options.evaluation_reading import EvaluationReading
from confusion._options.settings import Settings
from confusion._result.counted import Counted, Excluded, Invalid, Note
from confusion._result.evaluation import Evaluation
from confusion._result.respell import Spellings
from confusion._result.sample import Sample, pool_by_key
from confusion._result.signature import united
from confusion._result.slices_and_shifts import MOST_IDS, Example, some_ids

_AT_ONCE = 16  # results whose counts are held before they are added


class Sum(NamedTuple):
    """The counts of some results added up, with what is needed to evaluate them."""

    counted: Counted
    settings: Settings
    first_date: datetime.date | None

    def evaluated(self) -> Evaluation:
        return replace(evaluate_counted(self.counted, self.settings), first_date=self.first_date)


def combine(evaluations: Iterable[Evaluation], /, *, overlap: Overlap | None = None) -> Evaluation:
    """One evaluation of all the rows behind several, with the settings of the latest.

    Results made with other columns or another positive class are refused. So are the same input
    twice, and two models' results for one date. Rules are not judged again.

    Results that share a period of their `time` column need `overlap`: "add" if their rows are
    different ones, or "latest" if each holds the same rows again.

    Args:
        evaluations: Results of different rows, such as those of several days.
        overlap: What to do with a period that several results hold.

    >>> from datetime import date
    >>> from confusion import Counts, evaluate
    >>> monday = evaluate(Counts(tp=8, fp=1, fn=2, tn=9), as_of=date(2026, 3, 2))
    >>> tuesday = evaluate(Counts(tp=6, fp=1, fn=4, tn=9), as_of=date(2026, 3, 3))
    >>> combine([monday, tuesday]).metrics["recall"].value
    0.7
    """
    if overlap not in (None, *get_args(Overlap)):
        raise InputError(f'overlap is "add" or "latest", not {quoted(overlap)}.')
    rest = iter(evaluations)
    first = next(rest, None)
    second = next(rest, None)
    if first is None:
        raise InputError("There are no results to add.")
    if second is None:
        return first
    return added(chain([first, second], rest), overlap).evaluated()


def added(results: Iterable[Evaluation], overlap: Overlap | None = None) -> Sum:
    """The sum of some results. They are taken one at a time, so memory does not grow with them."""
    parts: list[Addend] = []
    with_rows: list[Addend] = []
    samples: Samples = []
    periods: Samples = []
    latest_periods = LatestPeriods()
    spellings = Spellings()
    for ev in map(spellings.shortened, results):
        part = Addend.of(ev)
        parts.append(part)
        if not ev.rows.counted:
            continue
        with_rows.append(part)
        refuse_unlike(with_rows[0], part)
        samples += _finest_groups(ev)
        result_periods = _finest_periods(ev)
        periods += result_periods
        if overlap == "latest":
            latest_periods.offer(ev.settings.as_of, result_periods)
        if len(with_rows) % _AT_ONCE == 0:
            classes = united([part.classes for part in with_rows])
            samples = list(pool_by_key(samples, classes).items())
            periods = list(pool_by_key(periods, classes).items())

    parts.sort(key=_date_of)
    with_rows.sort(key=_date_of)
    classes = united([part.classes for part in with_rows] or [parts[0].classes])
    _refuse_double_counting(with_rows, overlap)
    refuse_what_cannot_add(with_rows, classes)
    counted = Counted(
        classes=classes,
        samples=pool_by_key(samples, classes),
        periods=pool_by_key(periods, classes),
    )
    total = _described(counted, parts, with_rows or parts)
    if overlap == "latest" and shared_periods(with_rows):
        total = _of_periods_alone(total, latest_periods.samples())
    return total._replace(counted=spellings.restored(total.counted))


def _date_of(part: Addend) -> datetime.date:
    return part.settings.as_of or datetime.date.min


def _finest_groups(ev: Evaluation) -> Samples:
    """The counts by all of the columns at once, from which every other breakdown adds up."""
    by = tuple(ev.reading.by)
    groups = ev.breakdowns[by].values() if by else [ev.overall]
    return [(group.key, Sample(group.kinds)) for group in groups]


def _finest_periods(ev: Evaluation) -> Samples:
    """The counts by period and by all of the columns at once."""
    by = tuple(ev.reading.by)
    return [(period.key, Sample(period.kinds)) for period in ev.periods if period.by[1:] == by]


def _refuse_double_counting(parts: Sequence[Addend], overlap: Overlap | None) -> None:
    refuse_two_models(parts, rows_are_distinct=overlap == "add")
    if overlap == "latest":
        refuse_ties(parts)
        if any(part.sampling for part in parts) and shared_periods(parts):
            raise InputError(
                "A labelled sample stands for all of its periods together, so --overlap latest "
                "cannot take some of them. Evaluate the rows together."
            )
    if overlap != "latest" or not shared_periods(parts):
        refuse_repeats(parts)
    if overlap is None:
        refuse_shared_periods(parts)


def _of_periods_alone(total: Sum, periods: Samples) -> Sum:
    """The sum made anew from these periods. They have counts of labels only, so scores are lost."""
    counted, settings = total.counted, total.settings
    samples = pool_by_key(((key[1:], sample) for key, sample in periods), counted.classes)
    _, any_period = periods[0]
    any_group = next(iter(counted.samples.values()))
    kinds = set(any_period.kinds)
    notes = [Note("Where results share a period, it is counted from the latest of them alone.")]
    if counted.excluded or kinds != set(any_group.kinds):
        text = (
            "Only counted rows and their labels are stored by period. So this leaves out any "
            "scores, probabilities and other models, and cannot say how many rows were excluded."
        )
        notes.append(Note(text, warning=True))
    counted = replace(
        counted,
        samples=samples,
        periods=pool_by_key(periods, counted.classes),
        reading=replace(counted.reading, models=(), baseline_score=None),
        invalid=None,
        excluded=(),
        notes=[*counted.notes, *notes],
    )
    metrics = [name for name in settings.metrics if not kinds.isdisjoint(resolve(name).reads)]
    return Sum(counted, replace(settings, metrics=metrics, keep={}), total.first_date)


def _described(counted: Counted, parts: Sequence[Addend], with_rows: Sequence[Addend]) -> Sum:
    """The added counts, with the sources, notes and settings of their results, oldest first."""
    latest = with_rows[-1]
    built_in_metrics = [name for name in latest.settings.metrics if _is_built_in(name)]
    censuses = [part.census for part in with_rows if part.census]
    invalids = [part.invalid for part in parts if part.invalid]
    examples = [
        example
        for part in with_rows
        if part.reading.id == latest.reading.id
        for example in part.examples
    ]
    counted = replace(
        counted,
        reading=replace(latest.reading, explore=()),  # a search for slices would need the rows
        group_orders=_group_orders(latest.reading.by, with_rows),
        census=_added_census(censuses, with_rows[0].reading) if censuses else None,
        sampling=latest.sampling,
        invalid=Invalid.added(invalids) if invalids else None,
        examples=_merged_examples(examples),
        excluded=Excluded.added(excluded for part in parts for excluded in part.rows.excluded),
        sources=[source for part in parts for source in part.sources],
        notes=[
            *warnings_about(parts),
            *(note for part in parts for note in part.notes),
            *_notes(parts, built_in_metrics),
        ],
    )
    settings = replace(
        latest.settings,
        metrics=built_in_metrics,
        about=about_all(with_rows, latest),
        summary=latest.settings.summary if len(parts) == 1 else None,  # it was about other figures
        as_of=parts[-1].settings.as_of,
        names={label: name for part in parts for label, name in part.settings.names.items()},
    )
    first_date = min((part.first_date for part in parts if part.first_date), default=None)
    return Sum(with_one_median(counted), settings, first_date)


def _group_orders(by: Sequence[str], parts: Sequence[Addend]) -> dict[str, tuple[Label, ...]]:
    """Each column's order of groups, from the result with most of them; empty if it is natural."""
    groups_by_result = [part.groups for part in parts]
    groups_by_column = zip(*groups_by_result, strict=False)
    orders = {}
    for column, value_lists in zip(by, groups_by_column, strict=False):
        is_natural = all(list(values) == sorted(values, key=natural_key) for values in value_lists)
        orders[column] = () if is_natural else tuple(max(value_lists, key=len))
    return orders


def _merged_examples(examples: Sequence[Example]) -> list[Example]:
    """One example for each (actual, predicted) pair, with ids from all the results."""
    by_pair = collect(((example.actual, example.predicted), example) for example in examples)
    merged = []
    for alike in by_pair.values():
        if all(example.confidence for example in alike):
            merged.append(_most_confident(alike))
        else:
            ids = some_ids(row_id for example in alike for row_id in example.ids)
            merged.append(replace(alike[0], ids=ids, confidence=()))
    return merged


def _most_confident(examples: Sequence[Example]) -> Example:
    pairs = (
        pair for example in examples for pair in zip(example.ids, example.confidence, strict=True)
    )
    highest = dict(sorted(pairs, key=itemgetter(1)))
    ids = sorted(highest, key=lambda row_id: (-highest[row_id], stable_hash(row_id)))[:MOST_IDS]
    return replace(examples[0], ids=tuple(ids), confidence=tuple(map(highest.__getitem__, ids)))


def _is_built_in(metric: Metric | str) -> bool:
    try:
        resolve(metric)
    except InputError:
        return False
    return True


def _notes(results: Sequence[Addend], built_in_metrics: Sequence[Metric | str]) -> Iterator[Note]:
    text = f"This adds up {plural(len(results), 'stored result')}."
    if any(result.verdict for result in results):
        failed = sum(result.verdict == "fail" for result in results)
        text += f" Their rules are not judged again; {failed:,} of the results had failed."
    if len(results) > 1:
        yield Note(text)
    if any(result.reading.explore for result in results):
        yield Note("Weak slices are found in the rows, so any of the stored results are left out.")
    lost = [quoted(name) for name in results[-1].settings.metrics if name not in built_in_metrics]
    if lost:
        yield Note(f"Left out, since they are not built in: {listing(lost)}.", warning=True)


def _added_census(censuses: Sequence[Census], reading: EvaluationReading) -> Census:
    """Without a column of clusters they are sentences or images, which no two results share."""
    merged = Census.merge(censuses)
    return merged if reading.cluster else replace(merged, count=sum(c.count for c in censuses))
