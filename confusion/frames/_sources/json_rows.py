"""JSON Lines, a JSON array of records, and an object that holds such an array."""

import json
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

import polars as pl

from confusion._base.errors import InputError
from confusion._base.text import listing, quoted
from confusion._result.counted import Note
from confusion.frames._sources.columns import Picked, Picker
from confusion.frames._sources.json_paths import (
    REPEATED,
    SAMPLED_RECORDS,
    KeyPath,
    NumberedRecord,
    column_paths,
    key_paths,
    object_marking_repeats,
    value_at,
)
from confusion.frames._sources.paths import Input
from confusion.frames._sources.roles import SIDES, Role, Use
from confusion.frames._sources.table import FIRST_ROWS, Batch, Table
from confusion.frames._sources.text import blocks, opening

_DEEPEST = 500  # Python's parser stops somewhere past this, depending on its version and stack

# Numbers keep their digits, as they would in CSV.
_DECODER = json.JSONDecoder(
    parse_int=str, parse_float=str, parse_constant=str, object_pairs_hook=object_marking_repeats
)


def json_table(source: Input, picker: Picker) -> Table:
    encoding = picker.reading.encoding
    first_line, line_end, _ = opening(source, encoding).lstrip().partition("\n")
    is_indented = line_end and first_line.rstrip().endswith(("{", "[", ","))
    if first_line.startswith("[") or is_indented:
        document = _decode(source, b"".join(blocks(source, encoding)).decode(), 1)
        return _document_table(source, document, picker)
    stream = (block for block in blocks(source, encoding) if block.strip())
    sample = list(islice(_decode_lines(source, next(stream), 1), SAMPLED_RECORDS))
    if len(sample) == 1:  # it may be a whole document on one line
        _, record = sample[0]
        if _record_arrays(record) and next(stream, None) is None:
            return _document_table(source, record, picker)
    return _lines_table(source, sample, picker)


def _lines_table(source: Input, sample: Sequence[NumberedRecord], picker: Picker) -> Table:
    columns, picked = _pick(sample, picker)
    wanted = {role: columns[i] for role, i in picked.positions.items()}
    # Only for its errors, some of which Polars would not see.
    _batch_of_records(source, sample, columns, picked)

    def batches() -> Iterator[Batch]:
        line = 1
        for block in blocks(source, picker.reading.encoding):
            lines = block.count(b"\n")
            if not block.endswith(b"\n"):
                lines += 1
            frame = _parse_with_polars(block, lines, wanted)
            if frame is None:
                yield _batch_of_records(
                    source, list(_decode_lines(source, block, line)), columns, picked
                )
            else:
                yield Batch(picked.select(frame, _places(picked)), range(line, line + lines))
            line += lines

    return Table(
        source.name, picked, batches, "line", first_rows=lambda: _first_rows(sample, columns)
    )


def _document_table(source: Input, document: Any, picker: Picker) -> Table:
    notes = []
    if isinstance(document, dict):
        key, document = _choose_records(document, picker)
        if key:
            notes.append(Note(f"Read the records under {quoted(key)} in {picker.where}."))
    records = [(i, _as_record(source, item, f"record {i:,}")) for i, item in enumerate(document, 1)]
    columns, picked = _pick(records, picker)
    return Table(
        source.name,
        picked,
        lambda: iter([_batch_of_records(source, records, columns, picked)]),
        "record",
        notes=notes,
        first_rows=lambda: _first_rows(records, columns),
    )


def _record_arrays(document: dict[str, Any]) -> dict[str, list[Any]]:
    """The arrays of records in an object, by their dotted names."""
    values = {".".join(path): value_at(document, path) for path in key_paths(document)}
    return {
        name: value
        for name, value in values.items()
        if isinstance(value, list) and value and isinstance(value[0], dict)
    }


def _choose_records(document: dict[str, Any], picker: Picker) -> tuple[str, list[Any]]:
    """The name and records of the array that has the columns, or else of the longest.

    An object that has the columns itself is the only record, and its name is empty.
    """
    arrays = _record_arrays(document)
    if not arrays or _has_columns([document], picker):
        return "", [document]
    fitting = [name for name, records in arrays.items() if _has_columns(records, picker)]
    if len(fitting) > 1:
        raise InputError(
            f"{picker.where} has records under several keys: {listing(map(quoted, fitting))}. "
            "Save those that are meant as a file of their own."
        )
    name = fitting[0] if fitting else max(arrays, key=lambda key: len(arrays[key]))
    return name, arrays[name]


def _has_columns(records: Sequence[object], picker: Picker) -> bool:
    try:
        _pick([(0, record) for record in records if isinstance(record, dict)], picker)
    except InputError:
        return False
    return True


def _pick(records: Sequence[NumberedRecord], picker: Picker) -> tuple[list[KeyPath], Picked]:
    """The path of every column in the records, and which of those columns are picked."""
    paths = column_paths(records, picker)
    if not paths:
        raise InputError(f"There are no rows in {picker.where}. Check that the export finished.")
    return list(paths.values()), picker.pick(list(paths))


def _first_rows(
    records: Sequence[NumberedRecord], columns: Sequence[KeyPath]
) -> list[list[object]]:
    return [[value_at(record, path) for path in columns] for _, record in records[:FIRST_ROWS]]


def _places(picked: Picked) -> dict[int, int]:
    """Where each picked position is, in a frame that has one column for each role."""
    return {position: place for place, position in enumerate(picked.positions.values())}


def _text_schema(paths: Sequence[KeyPath]) -> dict[str, Any]:
    """A Polars schema of nested structs, with text at the end of each path."""
    inner_paths: dict[str, list[KeyPath]] = {}
    for key, *rest in paths:
        inner_paths.setdefault(key, [])
        if rest:
            inner_paths[key].append(tuple(rest))
    return {
        key: pl.Struct(_text_schema(inner)) if inner else pl.String
        for key, inner in inner_paths.items()
    }


def _column_at(frame: pl.DataFrame, path: KeyPath) -> pl.Series:
    column: pl.Series = frame[path[0]]
    for key in path[1:]:
        column = column.struct.unnest()[key]
    return column


def _parse_with_polars(
    block: bytes, lines: int, wanted: Mapping[Role, KeyPath]
) -> pl.LazyFrame | None:
    """The wanted columns if Polars finds one record of plain values on each line, or else None."""
    reaches_into_lists = any(isinstance(key, int) for path in wanted.values() for key in path)
    if reaches_into_lists:
        return None
    try:
        nested = pl.read_ndjson(block, schema=_text_schema(list(wanted.values())))
        frame = pl.DataFrame({role: _column_at(nested, path) for role, path in wanted.items()})
        has_nested_values = any(column.str.contains(r"^[\[{]").any() for column in frame)
    except (pl.exceptions.PolarsError, OSError):
        return None
    if has_nested_values or frame.height != lines:
        return None
    # Polars prints a number in its own way, which would make one label of 1.10 and 1.1.
    label_roles = [role for role in wanted if not (role.is_number or role.is_read_by_row)]
    if any(frame[role].str.contains(r"^-?\d+\.\d*[1-9]").any() for role in label_roles):
        return None
    return frame.lazy()


def _decode_lines(source: Input, block: bytes, start: int) -> Iterator[NumberedRecord]:
    for number, line in enumerate(block.decode().split("\n"), start):
        if line.strip():
            yield number, _as_record(source, _decode(source, line, number), f"line {number:,}")


def _decode(source: Input, text: str, first_line: int) -> Any:
    try:
        return _DECODER.decode(text)
    except json.JSONDecodeError as error:
        raise InputError(
            f"{source.name}, line {first_line + error.lineno - 1:,}: this is cut off, or is not "
            f"JSON rows ({error.msg}). We read an object on each line, or one array of objects."
        ) from error
    except RecursionError:
        raise InputError(
            f"{source.name}, line {first_line:,}: the JSON that starts here is nested over "
            f"{_DEEPEST} levels deep, the limit. Save it without the nested values."
        ) from None


def _as_record(source: Input, value: object, place: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise InputError(f"{source.name}, {place}: expected an object with a key for each column.")
    return value


def _batch_of_records(
    source: Input, records: Sequence[NumberedRecord], columns: Sequence[KeyPath], picked: Picked
) -> Batch:
    """The picked columns as text. Raises for a value that is nested, or whose key is repeated."""
    explored = {i for role, i in picked.positions.items() if role.use is Use.EXPLORE}
    may_hold_lists = {i for role, i in picked.positions.items() if role.may_hold_lists}

    may_hold_objects = {i for role, i in picked.positions.items() if role.use in SIDES.values()}

    def cell_text(record: dict[str, Any], i: int, number: int) -> object:
        value = value_at(record, columns[i])
        if isinstance(value, list) and i in may_hold_lists and _holds_no_object(value):
            return json.dumps(value)
        if isinstance(value, list) and i in may_hold_objects and picked.holds_objects:
            return json.dumps(value, default=lambda repeated_key: None)
        if isinstance(value, list | dict) and i in explored:
            return None
        if isinstance(value, list | dict):
            raise InputError(
                f"{source.name}, record {number:,}: {quoted(picked.columns[i])} holds a list or an "
                "object. Each row needs one plain value there: name a key inside an object with a "
                "dot, as in output.label, or an item of a list, as in answers.0. From pandas, save "
                "with orient='records'."
            )
        if value is REPEATED:
            raise InputError(
                f"{source.name}, record {number:,}: the key {quoted(picked.columns[i])} is there "
                "twice, with no way to tell which is meant. Rename one."
            )
        return json.dumps(value) if isinstance(value, bool) else value

    try:
        series = [
            pl.Series(role, [cell_text(record, i, number) for number, record in records], pl.String)
            for role, i in picked.positions.items()
        ]
    except UnicodeEncodeError as error:
        raise InputError(
            f"{source.name}: the value {error.object[:60]!a} holds half a character, as when text "
            "is cut inside an emoji. Correct it."
        ) from error
    frame = picked.select(pl.LazyFrame(series), _places(picked))
    return Batch(frame, [number for number, _ in records])


def _holds_no_object(items: list[Any]) -> bool:
    """Whether a list holds only plain values and lists of them, however deep."""
    while items:
        if any(isinstance(item, dict) or item is REPEATED for item in items):
            return False
        items = [inner for item in items if isinstance(item, list) for inner in item]
    return True
