"""The columns of nested JSON records: their dotted names, and the way to their values."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, TypeAlias

from confusion.frames._sources.columns import Picker

SAMPLED_RECORDS = 10_000  # that are searched for keys
REPEATED = object()  # the value of a key that an object has more than once
_MOST_DOTS = 8  # in a dotted name

NumberedRecord: TypeAlias = tuple[int, dict[str, Any]]  # by its line, or its place in an array
KeyPath: TypeAlias = tuple[Any, ...]  # the keys and list indices from a record to one of its values


def object_marking_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """A JSON object, with `REPEATED` as the value of a key that it has more than once.

    Python would take such a key's last value, and Polars its first.
    """
    record = dict(pairs)
    if len(record) < len(pairs):
        key_counts = Counter(key for key, _ in pairs)
        record |= {key: REPEATED for key, count in key_counts.items() if count > 1}
    return record


def key_paths(record: dict[str, Any], prefix: KeyPath = ()) -> Iterator[KeyPath]:
    """The path to every key of a record and of the objects in it. Lists are not entered."""
    for key, value in record.items():
        yield (*prefix, key)
        if isinstance(value, dict) and len(prefix) < _MOST_DOTS:
            yield from key_paths(value, (*prefix, key))


def value_at(record: Any, path: KeyPath) -> Any:
    """The value at the end of a path: None if there is none, `REPEATED` if a key is repeated."""
    value = record
    for key in path:
        if isinstance(value, list) and isinstance(key, int):
            value = value[key] if key < len(value) else None
        elif isinstance(value, dict):
            value = value.get(key)
        else:
            return REPEATED if value is REPEATED else None
    return value


def column_paths(records: Sequence[NumberedRecord], picker: Picker) -> dict[str, KeyPath]:
    """Each column's path, by its dotted name. A key with a dot in it wins over a nested one."""
    top_keys = dict.fromkeys(key for _, record in records for key in record)
    paths: dict[str, KeyPath] = {key: (key,) for key in top_keys}
    sample = records[:SAMPLED_RECORDS]
    for path in dict.fromkeys(path for _, record in sample for path in key_paths(record)):
        paths.setdefault(".".join(path), path)
    for name in list(filter(picker.reaches_into, paths)):
        for item_name, item_path in _list_item_paths(name, paths[name], sample, picker):
            paths.setdefault(item_name, item_path)
    return paths


def _list_item_paths(
    name: str, path: KeyPath, records: Sequence[NumberedRecord], picker: Picker
) -> Iterator[tuple[str, KeyPath]]:
    """The name and path of each list item that is asked for, as answers.0, and of all it holds."""
    for index in picker.places_asked(name):
        item_name, item_path = f"{name}.{index}", (*path, index)
        values = (value_at(record, item_path) for _, record in records)
        items = [value for value in values if value is not None]
        if not items:
            continue
        paths = {item_name: item_path}
        for item in items:
            if isinstance(item, dict):
                for keys in key_paths(item):
                    paths[".".join([item_name, *keys])] = (*item_path, *keys)
        for inner_name, inner_path in paths.items():
            yield inner_name, inner_path
            yield from _list_item_paths(inner_name, inner_path, records, picker)
