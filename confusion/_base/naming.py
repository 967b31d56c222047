"""From names in text, as flags and column headings give them, to labels."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import Any

from confusion._base.errors import InputError, suggestion
from confusion._base.labels import (
    IGNORED,
    NO_CLASS,
    Classes,
    Label,
    as_label,
    classes_of,
    match,
    number_of,
)
from confusion._base.spelling import twin_key
from confusion._base.text import quoted


def labels_named(names: Iterable[Label], known: Collection[Label]) -> list[Label | None]:
    """For each name, the known label that it spells, if there is just one."""
    labels_by_key: defaultdict[str, list[Label]] = defaultdict(list)
    for label in known:
        labels_by_key[twin_key(label)].append(label)

    def named(name: Label) -> Label | None:
        twins = labels_by_key.get(twin_key(name), [])
        return twins[0] if len(twins) == 1 else match(name, twins)

    return list(map(named, names))


def as_labels(names: Collection[Label], known: Collection[Label]) -> list[Label]:
    """For each name, the known label that it spells, or else a new label.

    A new label that spells a number becomes that number, unless all the known labels are text.
    """
    is_text = all(isinstance(label, str) for label in known)

    def new_label(name: Label) -> Label:
        number = None if is_text else number_of(name)
        return name if number is None else as_label(number, "a name")

    matches = zip(names, labels_named(names, known), strict=True)
    return [new_label(name) if label is None else label for name, label in matches]


def renaming(wanted: Mapping[Any, Any], labels: Collection[Label]) -> dict[Label, Label]:
    """What each label becomes. Names that are no label are passed over."""
    old_labels = labels_named(wanted, labels)
    new_labels = as_labels(list(wanted.values()), labels)
    changes = dict(zip(old_labels, new_labels, strict=True))
    renamed = {label: changes.get(label, label) for label in labels}
    if any(isinstance(new, str) for new in renamed.values()):  # text and numbers never match
        return {old: str(new) for old, new in renamed.items()}
    return renamed


def renamed_classes(
    classes: Classes, wanted: Mapping[Any, Any]
) -> tuple[Classes, dict[Label, Label]]:
    """The classes after renaming, in any declared order, and the new label for each old one."""
    for name, label in zip(wanted, labels_named(wanted, classes.labels), strict=True):
        if label is None:
            raise InputError(
                f"There is no class {quoted(name)} to relabel. {suggestion(name, classes.labels)}"
            )
    changes = renaming(wanted, classes.labels)
    if classes.background is not None and match(classes.background, changes.values()) is not None:
        raise InputError("A class cannot be relabelled as the background once it is counted.")
    labels = list(dict.fromkeys(as_label(new, "relabel") for new in changes.values()))
    unchanged = {NO_CLASS: NO_CLASS, IGNORED: IGNORED}
    return classes_of(
        labels, labels if classes.declared else None, classes.background
    ), unchanged | changes
