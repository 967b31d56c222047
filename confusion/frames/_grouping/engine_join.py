"""The truth joined to the predictions in the engine that holds both."""

from collections.abc import Sequence
from typing import Any

import narwhals as nw

from confusion._options.evaluation_reading import EvaluationReading
from confusion.frames._grouping.engine_columns import select
from confusion.frames._grouping.engine_frames import EngineFrame, Frame
from confusion.frames._grouping.engine_grid import row_count
from confusion.frames._sources.columns import Picked
from confusion.frames._sources.join_columns import (
    MATCH,
    MATCHED,
    NO_PREDICTION,
    NO_TRUTH,
    PredictionPicker,
    TruthPicker,
    asked_of_truth,
    joined_columns,
    key_names,
)
from confusion.frames._sources.roles import Role, Use
from confusion.frames._steps.matches import Matches, repeated_prediction, repeated_truth, unsettled


def join_in_engine(
    native: Any, native_truth: Any, reading: EvaluationReading
) -> tuple[EngineFrame, Matches] | None:
    """The joined rows, or None where the engine could match or order them otherwise than we do."""
    unasked = select(native_truth, TruthPicker("the truth", reading)).picked
    predictions = select(native, PredictionPicker("the frame", reading, truth=unasked))
    asked = asked_of_truth(predictions.picked)
    truth = select(native_truth, TruthPicker("the truth", reading, asked=asked))
    if not _can_join(predictions, truth, reading):
        return None

    key = key_names(truth.picked)
    keys = list(map(str, truth.picked.roles(Use.JOIN_KEY)))
    if repeated := _first_key(_repeated_keys(predictions.frame, keys), keys):
        raise repeated_prediction(key, repeated)
    current, superseded, corrected = _current(truth, keys)
    rows = _full_join(predictions, current, keys)

    tally = dict(rows.group_by(str(MATCH)).agg(nw.len()).collect().rows())
    matched, without_truth, without_prediction = (
        int(tally.get(match, 0)) for match in (MATCHED, NO_TRUTH, NO_PREDICTION)
    )
    matches = Matches(matched, without_truth, without_prediction, superseded, corrected)
    if matches.are_too_few:
        predicted = _first_key(rows.filter(nw.col(MATCH) == NO_TRUTH), keys)
        actual = _first_key(rows.filter(nw.col(MATCH) == NO_PREDICTION), list(map(_of_truth, keys)))
        raise matches.too_few(key, predicted, actual)
    picked = joined_columns(predictions.picked, truth.picked)
    frame = rows.select(list(map(str, picked.names)))
    return EngineFrame(
        frame, predictions.whole, picked, {**truth.orders, **predictions.orders}
    ), matches


def _can_join(predictions: EngineFrame, truth: EngineFrame, reading: EvaluationReading) -> bool:
    """Whether one engine has both, and the types leave it nothing to guess."""
    left, right = predictions.frame, truth.frame
    if predictions.is_in_memory or left.implementation != right.implementation or reading.null:
        return False
    if (
        left.implementation.is_ibis()
        and left.to_native().get_backend() is not right.to_native().get_backend()
    ):
        return False
    ours, theirs = left.collect_schema(), right.collect_schema()

    def are_alike(role: Role) -> bool:
        return ours[role] == theirs[role] or (ours[role].is_integer() and theirs[role].is_integer())

    keys = truth.picked.roles(Use.JOIN_KEY)
    if any(ours[role].is_float() for role in keys):
        return False
    latest = theirs.get("latest")
    is_ordered = latest is None or latest.is_numeric() or latest.is_temporal()
    return is_ordered and all(map(are_alike, [*keys, *predictions.picked.in_both]))


def _repeated_keys(frame: Frame, keys: list[str]) -> Frame:
    return frame.drop_nulls(keys).group_by(keys).agg(nw.len()).filter(nw.col("len") > 1)


def _first_key(frame: Frame, keys: list[str]) -> Sequence[object]:
    """Of any one row. It is empty if there is no row."""
    return next(iter(frame.select(keys).head(1).collect().rows()), ())


def _current(truth: EngineFrame, keys: list[str]) -> tuple[Frame, int, int]:
    """Each key's latest row, and the numbers of rows superseded and of labels corrected."""
    frame, picked = truth.frame, truth.picked
    repeated = _first_key(_repeated_keys(frame, keys), keys)
    if not repeated:
        return frame, 0, 0
    if "latest" not in picked.names:
        raise repeated_truth(key_names(picked), repeated)

    lacks_key = nw.any_horizontal(*(nw.col(key).is_null() for key in keys), ignore_nulls=True)
    keyed = frame.filter(~lacks_key)
    ranked = keyed.with_columns(
        highest=nw.col("latest").max().over(keys), times=nw.len().over(keys)
    )
    undated = ranked.filter(nw.col("times") > 1, nw.col("latest").is_null())
    is_latest = (nw.col("times") == 1) | (nw.col("latest") == nw.col("highest"))
    latest = ranked.filter(is_latest).select(frame.columns).unique()
    if doubt := _first_key(undated, keys) or _first_key(_repeated_keys(latest, keys), keys):
        raise unsettled(picked.names[Role(Use.LATEST)], doubt)

    labels = keyed.select(*keys, *map(str, picked.roles(Use.ACTUAL, Use.ACTUAL_LABELS))).unique()
    corrected = row_count(_repeated_keys(labels, keys))
    superseded = row_count(keyed) - row_count(latest)
    return nw.concat([latest, frame.filter(lacks_key)]), superseded, corrected


def _of_truth(role: str) -> str:
    return f"{role}_of_truth"


def _full_join(predictions: EngineFrame, truth: Frame, keys: list[str]) -> Frame:
    picked: Picked = predictions.picked
    renamed = {role: _of_truth(role) for role in (*keys, *map(str, picked.in_both))}
    rows = predictions.frame.with_columns(in_predictions=nw.lit(1)).join(
        truth.rename(renamed).with_columns(in_truth=nw.lit(1)),
        left_on=keys,
        right_on=list(map(_of_truth, keys)),
        how="full",
    )
    lacks_prediction = nw.col("in_predictions").is_null()
    of_prediction = (
        nw.when(nw.col("in_truth").is_null()).then(nw.lit(NO_TRUTH)).otherwise(nw.lit(MATCHED))
    )
    # What a row of the truth has in place of its prediction's values.
    stand_ins = {str(role): nw.col(_of_truth(role)) for role in picked.in_both}
    stand_ins |= {str(role): nw.lit(1.0) for role in picked.roles(Use.COUNT)}
    return rows.with_columns(
        nw.when(lacks_prediction).then(nw.lit(NO_PREDICTION)).otherwise(of_prediction).alias(MATCH),
        *(
            nw.when(lacks_prediction).then(stand_in).otherwise(nw.col(role)).alias(role)
            for role, stand_in in stand_ins.items()
        ),
    )
