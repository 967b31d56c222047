"""The strata of a labelled sample, from the first pass: their sizes, and each row's weight."""

import datetime
from collections.abc import Mapping
from dataclasses import dataclass, replace

from confusion._base.errors import InputError, suggestion
from confusion._base.ids import stable_hash
from confusion._base.labels import NO_CLASS, match
from confusion._base.naming import renaming
from confusion._base.numeric import np
from confusion._base.sums import summed
from confusion._base.text import amount, plural, quoted
from confusion._counts.groups import Key, collect, key_order, key_text
from confusion._counts.strata import Stratum
from confusion._options.evaluation_reading import EvaluationReading
from confusion._result.sampling import (
    IN_ROWS,
    OTHERS,
    OTHERS_THAT_AGREE,
    OTHERS_THAT_DIFFER,
    Sampling,
)
from confusion.frames._cleaning.cleaner import FILL_OR_DROP
from confusion.frames._cleaning.exclusions import Exclusions
from confusion.frames._counting.batch import Predictor, TidyBatch
from confusion.frames._counting.groups import keys_of
from confusion.frames._counting.passes import predict_unlabelled, unlabelled_need_rows
from confusion.frames._grouping.records import Coded, Records
from confusion.frames._sources.roles import Use, roles_for
from confusion.frames._sources.sizes import Sizes

MOST_STRATA = 10_000
MOST_CLASSES = 100
# A judge's strata are pooled if they have too few labelled rows. More are asked of each where the
# strata are many, and so have few rows on average. benchmarks/sampled.py simulates these limits.
_FEWEST_ALONE = 2
_FEWEST_AMONG_MANY = 10
_FEW_ON_AVERAGE = 16


@dataclass(frozen=True)
class SampleDesign:
    """`strata` are by a record's own key, of which a judge's pooled stratum has several."""

    predictor: Predictor  # which gives no weights
    strata: Mapping[Key, Stratum]
    sampling: Sampling
    has_unlabelled_rows: bool  # or else a table gave the sizes

    def weighted(self, batch: TidyBatch, excluded: Exclusions) -> TidyBatch:
        """The batch with its predictions, and with what each of its rows stands for."""
        batch = self.predictor.predict(batch, excluded)
        keys = stratum_keys(batch.records, self.predictor)
        strata = map(self.strata.__getitem__, keys.values)
        weights = np.array([stratum.size / (stratum.labelled or 1) for stratum in strata])[
            keys.codes
        ]
        rows = batch.records.rows.astype(float)
        return replace(
            batch, records=replace(batch.records, weighting=(rows * weights, rows * weights**2))
        )


def stratum_keys(records: Records, predictor: Predictor) -> Coded:
    """Each record's values of --sampled-by, and then its prediction and any judge's verdict."""
    roles: list[str] = list(roles_for(predictor.cleaned.query.names, Use.STRATUM))
    if predictor.cleaned.reading.judge:
        records = records.having(verdict=verdicts(records, predictor))
        roles += ["predicted", "verdict"]
    return keys_of(records, roles)


def verdicts(records: Records, predictor: Predictor) -> Coded:
    """The judge's labels, spelled as the classes are. Any other answer is `NO_CLASS`."""
    column = records.columns["judge"]
    answers = [value for value in column.values if value is not None]
    renamed = renaming(predictor.cleaned.reading.relabel, answers)
    labels = predictor.classes.completed().labels
    return column.mapped(lambda value: NO_CLASS if value is None else match(renamed[value], labels))


def unlabelled_records(predictor: Predictor) -> Records:
    """The first pass's records that lack their truth, with predictions unless those need rows."""
    cleaners = predictor.cleaned.cleaners
    records = Records.joined([cleaner.unlabelled(cleaner.part.records) for cleaner in cleaners])
    return _with_predictions(records, predictor)


def _with_predictions(records: Records, predictor: Predictor) -> Records:
    if unlabelled_need_rows(predictor) or not len(records):
        return records
    return predict_unlabelled(predictor, TidyBatch(records))


def design_of(
    predictor: Predictor, sizes: Sizes | None, date: datetime.date | None
) -> SampleDesign:
    reading = predictor.cleaned.reading
    if len(predictor.classes.labels) > MOST_CLASSES:
        raise InputError(
            f"A labelled sample may have up to {MOST_CLASSES} classes, and this has "
            f"{len(predictor.classes.labels):,}. Merge some with --relabel."
        )
    labelled = _rows_by_key(_with_predictions(predictor.cleaned.records, predictor), predictor)
    unlabelled = _rows_by_key(unlabelled_records(predictor), predictor)
    if sizes:
        _refuse_missing_truth(unlabelled, reading)
        size_of = _matched(sizes, labelled)
    else:
        size_of = summed([*labelled.items(), *unlabelled.items()])
    _refuse_useless(size_of, unlabelled, sizes, reading)

    pool_of = _pools(size_of, labelled) if reading.judge else {key: key for key in size_of}
    pooled_sizes = summed((pool_of[key], size) for key, size in size_of.items())
    pooled_labels = summed((pool_of[key], rows) for key, rows in labelled.items())
    unit = sizes.unit if sizes else IN_ROWS
    draw = _draw_number(predictor, pooled_sizes)
    strata = {
        key: Stratum(key, size, pooled_labels.get(key, 0), unit == IN_ROWS, date, draw)
        for key, size in pooled_sizes.items()
    }
    by = [*reading.sampled_by, *(["prediction", reading.judge] if reading.judge else [])]
    return SampleDesign(
        predictor=predictor,
        strata={key: strata[pool] for key, pool in pool_of.items()},
        sampling=Sampling(by=tuple(by), unit=unit),
        has_unlabelled_rows=sizes is None,
    )


def _rows_by_key(records: Records, predictor: Predictor) -> dict[Key, float]:
    if not len(records):
        return {}
    keyed = records.having(stratum=stratum_keys(records, predictor))
    return {key: rows for (key,), rows in keyed.rows_by("stratum").items() if rows}


def _draw_number(predictor: Predictor, sizes: Mapping[Key, float]) -> int:
    """A number that two samples of one date are most unlikely to share."""
    query = predictor.cleaned.query
    labelled = predictor.cleaned.records.rows_by(*query.roles)
    return stable_hash(str(sorted(map(str, [*labelled.items(), *sizes.items()])))) % 2**32


def _refuse_missing_truth(unlabelled: Mapping[Key, float], reading: EvaluationReading) -> None:
    if unlabelled and reading.missing == "error":
        raise InputError(
            f"With --sizes the input holds only the labelled sample, but the actual class is "
            f"missing in {plural(sum(unlabelled.values()), 'row')}. {FILL_OR_DROP}"
        )


def _refuse_useless(
    size_of: Mapping[Key, float],
    unlabelled: Mapping[Key, float],
    sizes: Sizes | None,
    reading: EvaluationReading,
) -> None:
    if len(size_of) > MOST_STRATA:
        raise InputError(
            f"There are over {MOST_STRATA:,} strata, the limit. Is a column of --sampled-by an id "
            "or a score? To cut a number into ranges, use --bins."
        )
    if reading.matrix_rows and not sizes:
        raise InputError(
            "A finished matrix holds only the sample. Give the strata's sizes with --sizes."
        )
    if reading.judge and all(key[-1] is NO_CLASS for key in size_of):
        raise InputError(
            f"No answer in {quoted(reading.judge)} is one of the classes. For --judge, it has to "
            "hold the class that the judge takes to be the true one."
        )


def _matched(sizes: Sizes, labelled: Mapping[Key, float]) -> dict[Key, float]:
    """The sizes, under the keys as the input spells them. A stratum of size 0 is none."""
    values = [{key[i] for key in labelled} - {None} for i in range(len(sizes.columns))]
    size_of: dict[Key, float] = {}
    for written, size in sizes.by_key.items():
        labels = (match(text, known) for text, known in zip(written, values, strict=True))  # type: ignore[arg-type]
        key: Key = tuple(
            text if label is None else label for text, label in zip(written, labels, strict=True)
        )
        if key in size_of:
            raise InputError(f"{sizes.name} has two sizes for the stratum {quoted(key_text(key))}.")
        size_of[key] = size
    for key in sorted(labelled, key=key_order):
        name = quoted(key_text(key))
        if key not in size_of:
            known = suggestion(key_text(key), map(key_text, size_of))
            raise InputError(f"{sizes.name} has no size for the stratum {name}. {known}")
        if size_of[key] < labelled[key]:
            raise InputError(
                f"In {sizes.name}, the size of the stratum {name} is {amount(size_of[key])}, which "
                f"is smaller than its sample of {plural(labelled[key], 'row')}. Give whole sizes "
                "and not shares, and an area in a smaller unit."
            )
    return {key: size for key, size in size_of.items() if size}


def _pools(size_of: Mapping[Key, float], labelled: Mapping[Key, float]) -> dict[Key, Key]:
    """For each prediction and verdict, the stratum that it is counted in.

    These strata are made after the sample was drawn, so the sample is a random one of any union of
    them. Thin ones are therefore pooled, as is usual in post-stratification (Cochran 1977).
    """
    pool_of: dict[Key, Key] = {}
    for outer, keys in collect((key[:-2], key) for key in sorted(size_of, key=key_order)).items():
        rows = {key: labelled.get(key, 0) for key in keys}
        are_many = sum(rows.values()) < _FEW_ON_AVERAGE * len(keys)
        fewest = _FEWEST_AMONG_MANY if are_many else _FEWEST_ALONE
        for name in (OTHERS_THAT_AGREE, OTHERS_THAT_DIFFER):
            alike = {
                key: rows[key]
                for key in keys
                if (key[-2] == key[-1]) == (name == OTHERS_THAT_AGREE)
            }
            thin = _thin(alike, fewest)
            pool_of |= {key: (*outer, name, name) if key in thin else key for key in alike}
        pooled_rows = summed((pool_of[key], rows[key]) for key in keys)
        if min(pooled_rows.values()) < _FEWEST_ALONE:  # as when the two almost always agree
            thin_pools = _thin(pooled_rows, _FEWEST_ALONE)
            others = (*outer, OTHERS, OTHERS)
            pool_of |= {key: others for key in keys if pool_of[key] in thin_pools}
    return pool_of


def _thin(rows: Mapping[Key, float], fewest: int) -> set[Key]:
    """The strata with under `fewest` rows and, if they have too few together, the next smallest."""
    smallest_first = sorted(rows, key=rows.__getitem__)
    count = sum(rows[key] < fewest for key in rows)
    if count and sum(rows[key] for key in smallest_first[:count]) < _FEWEST_ALONE:
        count += 1
    return set(smallest_first[:count]) if min(count, len(rows)) > 1 else set()
