"""A stored result again, with coarser classes."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from confusion._base.errors import InputError
from confusion._base.labels import match
from confusion._base.naming import renamed_classes
from confusion._base.text import listing, quoted
from confusion._counts.answers import invalid_as_wrong
from confusion._counts.row_type import RowType
from confusion._evaluate.combine import Sum, added
from confusion._metrics.catalogue import resolve
from confusion._result.counted import Excluded, Note
from confusion._result.evaluation import Evaluation
from confusion._result.sample import Sample


def relabelled(result: Evaluation, changes: Mapping[str, str]) -> Evaluation:
    """With some classes renamed or merged. Only matrices hold what that takes."""
    if result.row_type is RowType.SEVERAL_LABELS:
        raise InputError("Several labels a row are relabelled as they are read, and not later.")
    if result.reading.row_type is RowType.DECISION and result.reading.score:
        raise InputError("A cut of scores has no classes to relabel.")
    counted, settings, _ = added([result])
    classes, new = renamed_classes(counted.classes, changes)
    kept = [kind for kind, count in result.overall.kinds.items() if hasattr(count, "relabelled")]
    positive = classes.positive(None if settings.positive is None else new[settings.positive])

    def coarser(kind: str, count: Any) -> Any:
        own = count.relabelled(classes, new)
        if kind == "answers" or not result.invalid:
            return own
        return replace(own, tallies=invalid_as_wrong(own.tallies, classes, positive))

    samples, periods = (
        {
            key: Sample({k: coarser(k, count) for k, count in sample.kinds.items() if k in kept})
            for key, sample in each.items()
        }
        for each in (counted.samples, counted.periods)
    )
    said = [
        Note(f"Relabelled {listing(f'{quoted(a)} as {quoted(b)}' for a, b in changes.items())}.")
    ]
    if result.rules:
        said.append(Note("The rules are not judged again."))
    if len(kept) < len(result.overall.kinds):
        text = (
            "Scores, probabilities and further models are left out. To keep them, relabel as the "
            "rows are read."
        )
        said.append(Note(text, warning=True))
    before = {
        old: str(new.get(match(now, new) or now, now))
        for old, now in counted.reading.relabel.items()
    }
    reading = replace(
        counted.reading, relabel={**changes, **before}, models=(), baseline_score=None
    )
    counted = replace(
        counted,
        classes=classes,
        samples=samples,
        periods=periods,
        examples=(),
        excluded=Excluded.added(
            replace(
                each,
                by_actual=tuple((new[k], n) for k, n in each.by_actual),
                by_predicted=tuple(
                    (k if k is None else new.get(k, k), n) for k, n in each.by_predicted
                ),
            )
            for each in counted.excluded
        ),
        reading=reading,
        notes=[*counted.notes, *said],
    )
    settings = replace(
        settings,
        positive=new.get(settings.positive),  # type: ignore[arg-type]
        favourable=new.get(settings.favourable),  # type: ignore[arg-type]
        names={k: name for k, name in settings.names.items() if new[k] == k},
        metrics=[m for m in settings.metrics if not set(kept).isdisjoint(resolve(m).reads)],
        keep={},
    )
    return Sum(counted, settings, result.first_date).evaluated()
