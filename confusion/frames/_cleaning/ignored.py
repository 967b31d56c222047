"""Labels that `ignore` takes out of the classes. Predicting one is a miss."""

from collections.abc import Collection, Sequence

from confusion._base.errors import suggestion
from confusion._base.labels import IGNORED, Label
from confusion._base.text import quoted
from confusion._options.evaluation_reading import EvaluationReading
from confusion._result.counted import Note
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


def mark_background(
    parts: Sequence[Part], tidied: Sequence[dict[str, Tidied]], reading: EvaluationReading
) -> list[Note]:
    """Changes the maps in place, so that the background is `IGNORED` on both sides."""
    background = reading.background_label
    assert background is not None
    label_maps = [maps[role] for maps in tidied for role in parts[0].query.labels]
    labels = {label for label_of in label_maps for label in label_of.values() if label is not None}
    spellings = set(spellings_of(background, labels, reading))
    for label_of in label_maps:
        label_of.update({raw: IGNORED for raw, label in label_of.items() if label in spellings})
    if spellings or reading.matches_objects:
        return []
    text = f"No row has the background {quoted(str(background))}, so nothing is missed or spurious."
    return [Note(f"{text} {suggestion(str(background), labels)}", warning=True)]
