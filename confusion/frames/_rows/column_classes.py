"""Which class each column of probabilities is for. It is settled by name, never by position."""

import re
from collections import Counter
from collections.abc import Sequence

from confusion._base.errors import InputError
from confusion._base.labels import (
    Classes,
    Label,
    as_label,
    classes_of,
    match,
    number_of,
    usual_pair,
)
from confusion._base.spelling import twin_key
from confusion._base.text import listing, quoted
from confusion._options.reading import EvaluationReading
from confusion.frames._sources.patterns import class_names

_USUAL_PREFIX = re.compile(r"\A\.?(p|pred|prob[a-z]*)[_. ]", re.IGNORECASE)


def label_for(name: str, classes: Classes) -> Label:
    """The class of that name; or a new one, of the type that the others have."""
    labels = usual_pair(classes.labels) or classes.labels
    alike = [label for label in labels if twin_key(label) == twin_key(name)]
    if (known := match(name, labels)) is not None or len(alike) == 1:
        return alike[0] if known is None else known
    number = number_of(name)
    is_text = number is None or all(isinstance(label, str) for label in labels)
    return name if is_text else as_label(number, "a column's name")


def classes_of_columns(
    columns: Sequence[str], seen: Classes, reading: EvaluationReading
) -> tuple[Classes, list[int]]:
    """All the classes, and for each the place of its column."""
    labels = [label_for(name, seen) for name in class_names(columns, reading.probabilities)]
    for label in (label for label, times in Counter(labels).items() if times > 1):
        both = (quoted(name) for name, own in zip(columns, labels, strict=True) if own == label)
        raise InputError(f"The columns {listing(both)} are both for the class {quoted(label)}.")
    if lacking := [label for label in seen.labels if label not in set(labels)]:
        raise InputError(
            f"No column of probabilities is for {listing(map(quoted, lacking))}: they are for "
            f"{listing(map(quoted, labels))}. Name them by a pattern such as 'p_*', in which * "
            "stands for the class."
        )
    classes, places = classes_of(labels, reading.labels), {k: i for i, k in enumerate(labels)}
    return classes, [places[label] for label in classes.labels]


def class_of_column(
    column: str, classes: Classes, reading: EvaluationReading, positive: Label | None
) -> Label:
    """Of a column that stands alone, which is the positive class's."""
    if len(classes.labels) != 2:
        raise InputError(
            f"One column of probabilities does for two classes, but the classes are "
            f"{listing(map(quoted, classes.labels))}. Name a column for each, as with 'p_*'; "
            "declare a class that does not occur with --label; or give it as --confidence."
        )
    name = _USUAL_PREFIX.sub("", class_names([column], reading.probabilities)[0])
    named, chosen = match(name, classes.labels), classes.positive(positive)
    if chosen is None:
        choices = [named] if named is not None else classes.labels
        raise InputError(
            f"Say which class {quoted(column)} is the probability of, with --positive "
            f"(positive=): {' or '.join(map(quoted, choices))}."
        )
    if named is not None and named != chosen:
        raise InputError(
            f"The column {quoted(column)} is called after {quoted(named)}, but the positive class "
            f"is {quoted(chosen)}. Give both classes' columns, or change --positive."
        )
    return chosen
