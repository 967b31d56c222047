"""What a stratum's unlabelled rows could be, where the input holds only the labelled ones.

A row is its period and groups, its stratum, each model's answer, and its actual class.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator
from itertools import product
from typing import Any

from confusion._base.labels import NO_CLASS, Label, match
from confusion._base.naming import renaming
from confusion._counts.groups import Key
from confusion._counts.strata import Stratum
from confusion.frames._counting.sample_design import SampleDesign
from confusion.frames._grouping.query import Query


def possible_rows(
    design: SampleDesign, labelled: Collection[Key], model_count: int
) -> Iterator[tuple[Any, ...]]:
    """Whatever a stratum's own key does not rule out.

    Where the sample of each stratum has just one prediction, the strata are taken to follow it.
    """
    query = design.predictor.cleaned.query
    labels = design.predictor.classes.completed().labels
    at = len(query.splits)  # the place of the stratum in a row
    seen_answers: defaultdict[object, set[Key]] = defaultdict(set)
    for row in labelled:
        seen_answers[row[at]].add(row[at + 1 : -1])
    follow_prediction = all(
        len({answers[0] for answers in seen}) == 1 for seen in seen_answers.values()
    )

    for stratum in design.strata.values():
        known = _known_values(stratum, query)
        seen = seen_answers[stratum]
        predictions: Collection[Any] = labels
        if seen and follow_prediction and "actual" not in known:
            predictions = {answers[0] for answers in seen}
        elif "predicted" in known:
            predictions = [_as_class(known["predicted"], design)]
        actual: Collection[Any] = labels
        if "actual" in known and _as_class(known["actual"], design) is not NO_CLASS:
            actual = [_as_class(known["actual"], design)]
        of_other_models = {answers[1:] for answers in seen}
        of_other_models |= {(label,) * (model_count - 1) for label in labels}
        places = {tuple(map(known.get, query.splits, row[:at])) for row in labelled}
        for place, predicted, others, label in product(
            places, predictions, of_other_models, actual
        ):
            yield (*place, stratum, predicted, *others, label)


def _known_values(stratum: Stratum, query: Query) -> dict[str, Label | None]:
    """By role: the value that all of a stratum's rows have, since its key is of that column."""
    by_column = dict(zip((query.names[role] for role in query.strata), stratum.key, strict=True))
    return {
        role: by_column[query.names[role]] for role in query.roles if query.names[role] in by_column
    }


def _as_class(value: Any, design: SampleDesign) -> Label | None:
    renamed = renaming(design.predictor.cleaned.reading.relabel, [value])[value]
    return match(renamed, design.predictor.classes.completed().labels)
