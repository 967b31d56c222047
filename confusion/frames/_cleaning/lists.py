"""Lists in a column that should hold one class for each row.

Language-model logs wrap an answer in a list of one, and training code writes one-hot rows. Every
format gives its lists here as the text that prints them.
"""

import re
from collections.abc import Mapping, Sequence
from itertools import accumulate, pairwise
from typing import Any

import polars as pl

from confusion._base.errors import InputError
from confusion._base.labels import Label
from confusion._base.naming import as_labels
from confusion._base.spelling import twin_key
from confusion._base.text import plural, quoted
from confusion._counts.guards import TAG_SEQUENCES, are_tags
from confusion._options.evaluation_reading import EvaluationReading
from confusion.frames._cleaning.spelling import Tidied
from confusion.frames._grouping.label_cells import items_of
from confusion.frames._grouping.part import Part
from confusion.frames._sources.roles import Role

_OF_TEXTS = re.compile(r"""(?s)\[+\s*(np\.str_\()?['"].*\]""")
_OF_NUMBERS = re.compile(r"(?i)\[([\[\]\d\s.,+-]|true|false|null)*\]")
_NESTED = re.compile(r"\A\[+(\[[^\[\]]*\])\]+\Z")  # a list that is all there is in another


def holds_lists(part: Part) -> bool:
    columns = (part.records.columns[role] for role in part.query.labels)
    return any(str(value).startswith("[") for column in columns for value in column.values)


def labels_in_lists(part: Part, reading: EvaluationReading) -> dict[str, Tidied]:
    """For each role, the one label that each of its lists stands for."""
    columns = {role: part.records.columns[role].values for role in part.query.labels}
    lists = {role: _parsed_lists(values, reading) for role, values in columns.items()}
    plain_labels = {
        value
        for role, values in columns.items()
        for value in values
        if value is not None and value not in lists[role]
    }
    labels_by_role: dict[str, Tidied] = {}
    for role, items in lists.items():
        # A table of one row is more likely to hold a whole column in each list.
        if part.rows > 1 and _are_one_hot(list(items.values())):
            labels = _one_hot_labels(items, part, role, reading)
        else:
            labels = _single_items(items, part, role, reading)
        labels_by_role[role] = _typed_like(labels, plain_labels)
    return labels_by_role


def _typed_like(labels: Tidied, plain_labels: set[Label]) -> Tidied:
    """The lists' labels, which are text, in the type of the labels that stand in no list."""
    texts = [label for label in labels.values() if label is not None]
    typed = dict(zip(texts, as_labels(texts, plain_labels), strict=True))
    if all(isinstance(label, str) for label in plain_labels):
        return labels  # their spelling is tidied later
    return {printed: None if label is None else typed[label] for printed, label in labels.items()}


def _parsed_lists(values: Sequence[Any], reading: EvaluationReading) -> dict[Any, list[str]]:
    """The items of each value that is a printed list."""
    filled = [value for value in values if value not in (None, "", *(reading.labels or ()))]
    printed = [value for value in filled if _OF_TEXTS.fullmatch(str(value))]
    of_numbers = [value for value in filled if _OF_NUMBERS.fullmatch(str(value))]
    # Numbers in brackets are lists only if all values are: [0,10] may stand beside (10,20].
    if len(printed) + len(of_numbers) == len(filled):
        printed += of_numbers
    elif "[]" in of_numbers and printed:
        printed.append("[]")
    cells = pl.Series([_NESTED.sub(r"\1", text) for text in printed], dtype=pl.String)
    items = items_of(cells, split=None, as_text=True)
    flat = items.column.at(items.column.codes)
    spans = pairwise(accumulate(items.lengths.tolist(), initial=0))
    return {text: flat[start:end] for text, (start, end) in zip(printed, spans, strict=True)}


def _are_one_hot(lists: Sequence[Sequence[str]]) -> bool:
    marks = [sorted(map(twin_key, items)) for items in lists]
    if not marks or len(marks[0]) < 2:
        return False
    one_hot = ["0"] * (len(marks[0]) - 1) + ["1"]
    return all(row == one_hot for row in marks)


def _one_hot_labels(
    lists: Mapping[Any, Sequence[str]], part: Part, role: Role, reading: EvaluationReading
) -> Tidied:
    """For each list, the label at the place of its 1."""
    width = max(map(len, lists.values()))
    labels: Sequence[Label] = list(map(str, range(width)))
    # Where the places' numbers are themselves declared or relabelled, they are the classes.
    if reading.labels and not (reading.relabel or set(map(str, reading.labels)) == set(labels)):
        labels = reading.labels
    if len(labels) != width:
        raise InputError(
            f"{part.name}: the column {quoted(part.query.names[role])} holds one-hot lists of "
            f"{plural(width, 'value')}. They need as many --label, in that order."
        )
    return {text: labels[list(map(twin_key, items)).index("1")] for text, items in lists.items()}


def _single_items(
    lists: Mapping[Any, Sequence[str]], part: Part, role: Role, reading: EvaluationReading
) -> Tidied:
    """The one item of each list, or None for an empty list. Longer lists are refused."""
    several = [text for text, items in lists.items() if len(items) > 1]
    filled = set(part.records.columns[role].values) - {None, ""}
    # Among free answers, one that happens to be a longer list is just invalid.
    are_free_answers = role != "actual" and reading.invalid and len(lists) != len(filled)
    if several and not are_free_answers:
        name = part.query.names[role]
        fault = f"{part.locate(role, several[:1])}: the column {quoted(name)} holds"
        if are_tags({item for items in lists.values() for item in items}):
            raise InputError(f"{fault} {TAG_SEQUENCES}")
        raise InputError(
            f"{fault} {quoted(several[0])}, a list of several values. If one of them is meant, "
            f"name it, as in {quoted(f'{name}.0')}. If a row has several labels, add --multilabel. "
            "If each list is a class, declare the classes with --label (labels=)."
        )
    return {text: items[0] if items else None for text, items in lists.items() if len(items) < 2}
