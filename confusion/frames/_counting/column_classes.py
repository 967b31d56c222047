"""Which class each column of probabilities is for. It is settled by name, never by position."""

import re
from collections.abc import Sequence

from confusion._base.errors import InputError
from confusion._base.labels import Classes, Label, classes_of, match, natural_key, usual_pair
from confusion._base.naming import as_labels, renaming
from confusion._base.numeric import Floats, np
from confusion._base.spelling import twin_key
from confusion._base.text import listing, quoted
from confusion._counts.groups import collect
from confusion._options.evaluation_reading import EvaluationReading
from confusion.frames._sources.patterns import class_names

_USUAL_PREFIX = re.compile(r"\A\.?(p|pred|prob[a-z]*|class|logit)([_. ]|(?=\d))", re.IGNORECASE)


def labels_of_columns(
    columns: Sequence[str], patterns: Sequence[str], seen: Classes, reading: EvaluationReading
) -> list[Label]:
    """The class of each column, spelled as among the classes `seen`.

    Several columns are for one class only where `relabel` merges theirs.
    """
    names = class_names(columns, patterns)
    keyed = (((twin_key(name),), column) for name, column in zip(names, columns, strict=True))
    for twins in collect(keyed).values():
        if len(twins) > 1 and reading.spellings != "keep":
            raise InputError(f"The columns {listing(map(quoted, twins))} are for the same class.")
    changes = renaming(reading.relabel, names)
    return as_labels([changes[name] for name in names], usual_pair(seen.labels) or seen.labels)


def classes_of_columns(
    columns: Sequence[str], seen: Classes, reading: EvaluationReading
) -> tuple[Classes, list[int]]:
    """All the classes, and for each column the place of its class."""
    labels = labels_of_columns(columns, reading.probabilities, seen, reading)
    if lacking := sorted(set(seen.labels) - set(labels), key=natural_key):
        raise InputError(
            f"No column of probabilities is for {listing(map(quoted, lacking))}: they are for "
            f"{listing(map(quoted, labels))}. Name them by a pattern such as 'p_*', in which * "
            "stands for the class."
        )
    classes = classes_of(labels, reading.labels)
    return classes, [classes.position[label] for label in labels]


def merged_columns(values: Floats, places: Sequence[int]) -> Floats:
    """Adds up the columns that are for one class. They come sorted by their `places`."""
    starts = np.flatnonzero(np.diff(sorted(places), prepend=-1))
    if len(starts) == len(places):
        return values
    return np.asarray(np.minimum(np.add.reduceat(values.astype(float), starts, axis=1), 1))


def class_of_column(
    column: str, classes: Classes, reading: EvaluationReading, positive: Label | None
) -> Label:
    """The class that a lone column of probabilities is for, which has to be the positive one."""
    if len(classes.labels) != 2:
        raise InputError(
            f"One column of probabilities does for two classes, but the classes are "
            f"{listing(map(quoted, classes.labels))}. Name a column for each, as with 'p_*'; "
            "declare a class that does not occur with --label; or give it as --confidence."
        )
    if reading.relabel:
        raise InputError(
            "--relabel needs a column for each class's probability, and not one alone."
        )
    name = _USUAL_PREFIX.sub("", class_names([column], reading.probabilities)[0])
    named = match(name, classes.labels)
    chosen = classes.positive(positive)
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
