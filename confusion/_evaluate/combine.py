"""Adding stored results, such as days into a month."""

import datetime
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import NamedTuple, get_args

from confusion._base.errors import InputError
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
from confusion._options.settings import Settings
from confusion._result.counted import Counted, Excluded, Invalid, Note
from confusion._result.evaluation import Evaluation
from confusion._result.respell import Spellings
from confusion._result.sample import Sample, pool_by_key
from confusion._result.signature import united
from confusion._result.slices_and_shifts import Example, some_ids

_AT_ONCE = 16  # results whose counts are held before they are added


class Sum(NamedTuple):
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
    first, second = next(rest, None), next(rest, None)
    if first is None:
        raise InputError("There are no results to add.")
    if second is None:
        return first
    return added(chain([first, second], rest), overlap).evaluated()


def added(results: Iterable[Evaluation], overlap: Overlap | None = None) -> Sum:
    """It takes one result at a time, so that memory does not follow their number."""
    parts: list[Addend] = []
    with_rows: list[Addend] = []
    samples: Samples = []
    periods: Samples = []
    latest_periods, spellings = LatestPeriods(), Spellings()
    for ev in map(spellings.shortened, results):
        parts.append(Addend.of(ev))
        if not ev.rows.counted:
            continue
        with_rows.append(parts[-1])
        refuse_unlike(with_rows[0], with_rows[-1])
        by = tuple(ev.reading.by)
        finest = ev.breakdowns[by].values() if by else [ev.overall]
        samples += ((group.key, Sample(group.kinds)) for group in finest)
        its_periods = [(p.key, Sample(p.kinds)) for p in ev.periods if p.by[1:] == by]
        periods += its_periods
        if overlap == "latest":
            latest_periods.offer(ev.settings.as_of, its_periods)
        if len(with_rows) % _AT_ONCE == 0:
            classes = united([part.classes for part in with_rows])
            samples, periods = (list(pool_by_key(x, classes).items()) for x in (samples, periods))
    for addends in (parts, with_rows):
        addends.sort(key=lambda part: part.settings.as_of or datetime.date.min)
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


def _refuse_double_counting(parts: Sequence[Addend], overlap: Overlap | None) -> None:
    refuse_two_models(parts, rows_are_distinct=overlap == "add")
    if overlap == "latest":
        refuse_ties(parts)
    if overlap != "latest" or not shared_periods(parts):
        refuse_repeats(parts)
    if overlap is None:
        refuse_shared_periods(parts)


def _of_periods_alone(total: Sum, periods: Samples) -> Sum:
    """A sum made anew from some periods, which keep the counts of their labels and no others."""
    counted, settings = total.counted, total.settings
    samples = pool_by_key(((key[1:], sample) for key, sample in periods), counted.classes)
    kinds = set(periods[0][1].kinds)
    notes = [Note("Where results share a period, it is counted from the latest of them alone.")]
    if counted.excluded or kinds != set(next(iter(counted.samples.values())).kinds):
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
    """The counts, with all that the results say of them."""
    latest, censuses = with_rows[-1], [each.census for each in with_rows if each.census]
    known = [name for name in latest.settings.metrics if _is_built_in(name)]
    orders = map(_order, zip(*(each.groups for each in with_rows), strict=False))
    counted = replace(
        counted,
        reading=replace(latest.reading, explore=()),  # which would take the rows
        group_orders=dict(zip(latest.reading.by, orders, strict=False)),
        census=Census.merge(censuses) if censuses else None,
        invalid=_invalid([each.invalid for each in parts if each.invalid]),
        examples=_examples(
            [e for each in with_rows if each.reading.id == latest.reading.id for e in each.examples]
        ),
        excluded=Excluded.added(reason for each in parts for reason in each.rows.excluded),
        sources=[source for each in parts for source in each.sources],
        notes=[
            *warnings_about(parts),
            *(note for each in parts for note in each.notes),
            *_notes(parts, known),
        ],
    )
    settings = replace(
        latest.settings,
        metrics=known,
        about=about_all(with_rows, latest),
        as_of=parts[-1].settings.as_of,
        names={label: name for each in parts for label, name in each.settings.names.items()},
    )
    first_date = min(filter(None, (each.first_date for each in parts)), default=None)
    return Sum(with_one_median(counted), settings, first_date)


def _order(values: Sequence[Sequence[Label]]) -> tuple[Label, ...]:
    """A column's own order of groups, from the result with most of them; none if it is natural."""
    is_natural = all(list(each) == sorted(each, key=natural_key) for each in values)
    longest = max(values, key=len)
    return () if is_natural else tuple(longest)


def _invalid(parts: Sequence[Invalid]) -> Invalid | None:
    return Invalid.added(parts) if parts else None


def _examples(parts: Sequence[Example]) -> list[Example]:
    by_pair = collect(((each.actual, each.predicted), each) for each in parts)
    return [
        replace(own[0], ids=some_ids(text for each in own for text in each.ids))
        for own in by_pair.values()
    ]


def _is_built_in(metric: Metric | str) -> bool:
    try:
        resolve(metric)
    except InputError:
        return False
    return True


def _notes(results: Sequence[Addend], known: Sequence[Metric | str]) -> Iterator[Note]:
    text = f"This adds up {plural(len(results), 'stored result')}."
    if any(each.verdict for each in results):
        failed = sum(each.verdict == "fail" for each in results)
        text += f" Their rules are not judged again; {failed:,} of the results had failed."
    if results[1:]:
        yield Note(text)
    if any(each.reading.explore for each in results):
        yield Note("Weak slices are found in the rows, so any of the stored results are left out.")
    if lost := [quoted(name) for name in results[-1].settings.metrics if name not in known]:
        yield Note(f"Left out, since they are not built in: {listing(lost)}.", warning=True)
