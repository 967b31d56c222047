"""From tidy records to what an evaluation is given."""

from collections.abc import Mapping
from dataclasses import replace

from confusion._base.frozen import FrozenMap
from confusion._base.labels import Classes, Label
from confusion._counts.bundles import Bundle
from confusion._counts.groups import Key
from confusion._result.counted import Counted
from confusion._result.sample import Sample, pool_by_key
from confusion.frames._cleaning.clean import Cleaned
from confusion.frames._cleaning.clusters import census_of
from confusion.frames._cleaning.guards import doubts_about_scores
from confusion.frames._cleaning.invalid import invalid_answers, valid_only
from confusion.frames._cleaning.samples import build_samples
from confusion.frames._cleaning.views import keeps_answers


def assemble(
    cleaned: Cleaned, positive: Label | None, more: Mapping[Key, Bundle] = FrozenMap()
) -> Counted:
    """`more` has the counts that a second pass made."""
    query, reading = cleaned.cleaners[0].part.query, cleaned.cleaners[0].reading
    classes, samples = build_samples(cleaned, query.splits, reading, positive)
    samples |= {key: Sample({**samples[key].kinds, **each.kinds}) for key, each in more.items()}
    counted = as_counted(cleaned, classes, samples)
    return replace(
        counted,
        invalid=invalid_answers(cleaned.records, reading)
        if keeps_answers(cleaned.records, reading)
        else None,
        notes=[*counted.notes, *doubts_about_scores(cleaned.records, reading)],
    )


def as_counted(cleaned: Cleaned, classes: Classes, samples: Mapping[Key, Sample]) -> Counted:
    query, reading = cleaned.cleaners[0].part.query, cleaned.cleaners[0].reading
    records, excluded = cleaned.records, cleaned.excluded.copy()
    if reading.invalid == "drop":
        records = valid_only(records, excluded)
    if not reading.matrix_rows:
        found = {r: query.names[r] for r in query.names if not r[-1].isdigit()}
        by, models = ([query.names[r] for r in each] for each in (query.groups, query.models))
        reading = replace(reading, **found, by=by, models=models)  # type: ignore[arg-type]
    periods = {}
    if reading.time:  # whose period is the last part of each key
        periods = {(key[-1], *key[:-1]): each.labels_only for key, each in samples.items()}
        samples = pool_by_key(((key[:-1], each) for key, each in samples.items()), classes)
    return Counted(
        classes=classes,
        samples=samples,
        periods=periods,
        reading=reading,
        census=census_of(records) if reading.cluster else None,
        excluded=excluded.among(classes),
        notes=cleaned.notes,
        group_orders=cleaned.orders,
    )
