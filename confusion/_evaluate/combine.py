"""Adding stored results, such as days into a month."""

import datetime
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

from confusion._base.errors import InputError
from confusion._base.labels import Label, natural_key
from confusion._base.text import listing, plural, quoted
from confusion._counts.census import Census
from confusion._counts.groups import Key, collect
from confusion._evaluate.addends import Addend, refuse_unlike, refuse_what_cannot_add
from confusion._evaluate.evaluate import evaluate_counted
from confusion._features.decisions.median import with_one_median
from confusion._metrics.catalogue import resolve
from confusion._metrics.types import Metric
from confusion._options.settings import Settings
from confusion._result.counted import Counted, Excluded, Invalid, Note
from confusion._result.evaluation import Evaluation
from confusion._result.likeness import united
from confusion._result.sample import Sample, pool_by_key
from confusion._result.whereabouts import Example, some_ids

_AT_ONCE = 16  # results whose counts are held before they are added


class Sum(NamedTuple):
    counted: Counted
    settings: Settings
    first_date: datetime.date | None

    def evaluated(self) -> Evaluation:
        return replace(evaluate_counted(self.counted, self.settings), first_date=self.first_date)


def combine(evaluations: Iterable[Evaluation], /) -> Evaluation:
    """One evaluation of all the rows behind several, with the settings of the latest.

    Results made with other columns or another positive class are refused, and so is the same
    input twice. Rules are not judged again.
    """
    rest = iter(evaluations)
    first, second = next(rest, None), next(rest, None)
    if first is None:
        raise InputError("There are no results to add.")
    return first if second is None else added(chain([first, second], rest)).evaluated()


def added(results: Iterable[Evaluation]) -> Sum:
    """It takes one result at a time, so that memory does not follow their number."""
    parts: list[Addend] = []
    with_rows: list[Addend] = []
    samples: list[tuple[Key, Sample]] = []
    periods: list[tuple[Key, Sample]] = []
    for ev in results:
        parts.append(Addend.of(ev))
        if not ev.rows.counted:
            continue
        with_rows.append(parts[-1])
        refuse_unlike(with_rows[0], with_rows[-1])
        by = tuple(ev.reading.by)
        finest = ev._breakdowns[by].values() if by else [ev.overall]
        samples += ((each.key, Sample(each._counts)) for each in finest)
        periods += ((each.key, Sample(each._counts)) for each in ev.periods if each.by[1:] == by)
        if len(with_rows) % _AT_ONCE == 0:
            classes = united([each.classes for each in with_rows])
            samples, periods = (list(pool_by_key(x, classes).items()) for x in (samples, periods))
    for each in (parts, with_rows):
        each.sort(key=lambda part: part.settings.as_of or datetime.date.min)
    classes = united([each.classes for each in with_rows] or [parts[0].classes])
    refuse_what_cannot_add(with_rows, classes)
    counted = Counted(
        classes=classes,
        samples=pool_by_key(samples, classes),
        periods=pool_by_key(periods, classes),
    )
    return _described(counted, parts, with_rows or parts)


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
        excluded=Excluded._added(reason for each in parts for reason in each.rows.excluded),
        sources=[source for each in parts for source in each.sources],
        notes=[*(note for each in parts for note in each.notes), *_notes(parts, known)],
    )
    settings = replace(
        latest.settings,
        metrics=known,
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
    answers = (answer for part in parts for answer in part.commonest)
    return Invalid._of(sum(part.rows for part in parts), answers) if parts else None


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
