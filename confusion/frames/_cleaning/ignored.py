"""Labels that `ignore` takes out of the classes. Predicting one is a miss."""

from collections.abc import Collection, Sequence

from confusion._base.labels import IGNORED, Label
from confusion._options.evaluation_reading import EvaluationReading
from confusion.frames._cleaning.spelling import Tidied, spellings_of
from confusion.frames._grouping.part import Part


def ignored_among(values: Collection[Label], reading: EvaluationReading) -> set[Label]:
    """Those of the values that spell an ignored label."""
    return {value for label in reading.ignore for value in spellings_of(label, values, reading)}


def mark_ignored_answers(
    parts: Sequence[Part], tidied: Sequence[dict[str, Tidied]], reading: EvaluationReading
) -> None:
    """Changes the maps in place, so that each answer that is an ignored label is `IGNORED`."""
    actual = {label for maps in tidied for label in maps.get("actual", {}).values()} - {None}
    named = set(map(str, reading.ignore)) - set(map(str, reading.relabel))
    for part, maps in zip(parts, tidied, strict=True):
        for role in part.query.labels[1:]:
            for answer in ignored_among(part.records.columns[role].values, reading):
                is_named = str(answer).strip() in named
                if is_named or maps[role].get(answer) not in actual:  # a near-twin may be a class
                    maps[role][answer] = IGNORED
