"""Adding stored results, such as days into a month."""

import datetime
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from confusion._base.errors import InputError
from confusion._base.labels import Label, spelling_key
from confusion._base.spelling import respelled
from confusion._base.text import listing, plural, quoted
from confusion._counts.census import Census
from confusion._counts.groups import collect, key_order
from confusion._evaluate.analyses import notes
from confusion._evaluate.evaluate import evaluate_counted
from confusion._features.decisions.median import with_one_median
from confusion._metrics.catalogue import resolve
from confusion._metrics.types import Metric
from confusion._options.settings import Settings
from confusion._result.counted import Counted, Excluded, Invalid, Note, Source
from confusion._result.evaluation import Evaluation
from confusion._result.likeness import Signature, differences, signature_of, united_classes
from confusion._result.phrases import capital
from confusion._result.records import Slice
from confusion._result.sample import pool_by_key
from confusion._result.whereabouts import Example, some_ids


def combine(evaluations: Iterable[Evaluation], /) -> Evaluation:
    """One evaluation of all the rows behind several, with the settings of the latest.

    Results made with other columns or another positive class are refused, and so is the same
    input twice. Rules are not judged again.
    """
    results = sorted(evaluations, key=lambda each: each.settings.as_of or datetime.date.min)
    if not results:
        raise InputError("There are no results to add.")
    return results[0] if len(results) == 1 else evaluated(results, *added(results))


def evaluated(results: Sequence[Evaluation], counted: Counted, settings: Settings) -> Evaluation:
    dates = [each.first_date or each.settings.as_of for each in results]
    first = min(filter(None, dates), default=None) if results[1:] else results[0].first_date
    return replace(evaluate_counted(counted, settings), first_date=first)


def added(results: Sequence[Evaluation]) -> tuple[Counted, Settings]:
    with_rows = [each for each in results if each.rows.counted] or results
    _refuse_unlike(with_rows)
    _refuse_repeats(with_rows)
    _refuse_respelled_groups(with_rows)
    latest, classes = with_rows[-1], united_classes(with_rows)
    for each in (ev for ev in with_rows if ev.invalid and ev.invalid.rows):
        if lacking := [label for label in classes.labels if label not in set(each.labels)]:
            raise InputError(
                f"{capital(_name(each))} has no class {quoted(lacking[0])}, so took that answer "
                "for an invalid one. Declare the classes with --label, and evaluate it again."
            )
    censuses = [Census(ev.clusters.count, ev._cluster_sketch) for ev in with_rows if ev.clusters]
    # What the analyses noted of each result, they will note anew of the sum.
    kept = [note for each in results for note in each.notes if note not in notes(each)]
    known = [name for name in latest.settings.metrics if _is_built_in(name)]
    counted = Counted(
        classes=classes,
        samples=pool_by_key(((s.key, s) for each in with_rows for s in _finest(each)), classes),
        reading=replace(latest.reading, explore=()),  # which would take the rows
        group_orders={name: _order(with_rows, name) for name in latest.reading.by},
        census=Census.merge(censuses) if censuses else None,
        invalid=_invalid([each.invalid for each in results if each.invalid]),
        periods=pool_by_key(((s.key, s) for s in _finest_periods(with_rows)), classes),
        examples=_examples(
            [e for ev in with_rows if ev.reading.id == latest.reading.id for e in ev.examples]
        ),
        excluded=Excluded._added(part for each in results for part in each.rows.excluded),
        sources=[source for each in results for source in each.sources],
        notes=[*kept, *_notes(results, known)],
    )
    settings = replace(
        latest.settings,
        metrics=known,
        as_of=results[-1].settings.as_of,
        names={label: name for each in results for label, name in each.settings.names.items()},
    )
    return with_one_median(counted), settings


def _invalid(parts: Sequence[Invalid]) -> Invalid | None:
    answers = (answer for part in parts for answer in part.commonest)
    return Invalid._of(sum(part.rows for part in parts), answers) if parts else None


def _examples(parts: Sequence[Example]) -> list[Example]:
    by_pair = collect(((each.actual, each.predicted), each) for each in parts)
    return [
        replace(own[0], ids=some_ids(text for each in own for text in each.ids))
        for own in by_pair.values()
    ]


def _finest_periods(results: Sequence[Evaluation]) -> Iterator[Slice]:
    for result in results:
        yield from (each for each in result.periods if each.by[1:] == tuple(result.reading.by))


def _finest(result: Evaluation) -> Iterable[Slice]:
    by = tuple(result.reading.by)
    return result._breakdowns[by].values() if by else [result.overall]


def _order(results: Sequence[Evaluation], name: str) -> tuple[Label, ...]:
    """A column's own order of groups, from the result with most of them; none if it is natural."""
    own = [[key for key in each._breakdowns.get((name,), ()) if key != (None,)] for each in results]
    if all(keys == sorted(keys, key=key_order) for keys in own):
        return ()
    return tuple(value for key in max(own, key=len) for value in key if value is not None)


def _name(result: Evaluation) -> str:
    date = result.settings.as_of
    return f"the result of {date}" if date else "one result"


def _refuse_unlike(results: Sequence[Evaluation]) -> None:
    def full(result: Evaluation) -> Signature:
        return {
            **signature_of(result),
            "baseline column": (result.reading.baseline or "").casefold(),
            "baseline score column": (result.reading.baseline_score or "").casefold(),
            "set of models": [name.casefold() for name in result.reading.models],
            "kind of period": bool(result.reading.time) and result.reading.every,
            "number of models": bool(result.overall._both_models),
        }

    first = results[0]
    for other in results[1:]:
        what = differences(full(first), full(other))
        if not (what or first._multilabel) and min(len(first.labels), len(other.labels)) > 1:
            ours, theirs = (set(map(spelling_key, each.labels)) for each in (first, other))
            what = "set of classes" if ours.isdisjoint(theirs) else ""
        if what:
            raise InputError(
                f"These results do not belong together: {_name(other)} has another {what} than "
                f"{_name(first)}."
            )


def _refuse_respelled_groups(results: Sequence[Evaluation]) -> None:
    for at in range(len(results[0].reading.by)):
        values = [{v for s in _finest(each) if (v := s.key[at]) is not None} for each in results]
        if twins := respelled(values):
            raise InputError(
                f"One result has the group {quoted(twins[0])} and another {quoted(twins[1])}. "
                "Evaluate their files together, which matches the spellings, or correct one."
            )


def _refuse_repeats(results: Sequence[Evaluation]) -> None:
    seen: defaultdict[object, list[tuple[Evaluation, Source | None]]] = defaultdict(list)
    for result in results:
        files: dict[object, Source | None] = {
            (source.sha256, result.reading.sheet): source
            for source in result.sources
            if source.rows
        }
        same_counts = (result.settings.as_of, result.overall, result.groups)
        for mark, source in (files or {same_counts: None}).items():
            for earlier, other in seen[mark]:
                if not (source and other) or source._overlaps(other):
                    raise InputError(
                        f"The same input is there twice: {_name(earlier)} and {_name(result)} both "
                        f"hold {quoted(source.name) if source else 'the same rows'}. Leave one out."
                    )
            own = [each for each in result.sources if source and each.sha256 == source.sha256]
            seen[mark] += ((result, each) for each in own or [None])  # type: ignore[list-item]


def _is_built_in(metric: Metric | str) -> bool:
    try:
        resolve(metric)
    except InputError:
        return False
    return True


def _notes(results: Sequence[Evaluation], known: Sequence[Metric | str]) -> Iterator[Note]:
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
