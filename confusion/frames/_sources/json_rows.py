"""JSON Lines, a JSON array of records, and an object that holds such an array."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import reduce
from itertools import islice
from typing import Any, TypeAlias

import polars as pl

from confusion._base.errors import InputError
from confusion._base.text import listing, quoted
from confusion._result.counted import Note
from confusion.frames._sources.columns import Picked, Picker
from confusion.frames._sources.paths import Input
from confusion.frames._sources.roles import Role, Use
from confusion.frames._sources.table import FIRST_ROWS, Batch, Table
from confusion.frames._sources.text import blocks, opening

_SAMPLE = 10_000  # records that are searched for keys
_MOST_DOTS = 8  # in a dotted name
_DEEPEST = 500  # Python's parser stops somewhere past this, depending on its version and stack
_TWICE = object()  # the value of a key that an object has more than once

Numbered: TypeAlias = tuple[int, dict[str, Any]]
Keys: TypeAlias = tuple[Any, ...]  # the way from a record to one of its values


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Of a repeated key, Python would take the last value and Polars the first."""
    record = dict(pairs)
    if len(record) < len(pairs):
        record |= {key: _TWICE for key, n in Counter(key for key, _ in pairs).items() if n > 1}
    return record


# Numbers keep their digits, as they would in CSV.
_DECODER = json.JSONDecoder(
    parse_int=str, parse_float=str, parse_constant=str, object_pairs_hook=_object
)


def json_table(source: Input, picker: Picker) -> Table:
    encoding = picker.reading.encoding
    first_line, line_end, _ = opening(source, encoding).lstrip().partition("\n")
    is_indented = line_end and first_line.rstrip().endswith(("{", "[", ","))
    if first_line.startswith("[") or is_indented:
        document = _decode(source, b"".join(blocks(source, encoding)).decode(), 1)
        return _document_table(source, document, picker)
    stream = (block for block in blocks(source, encoding) if block.strip())
    sample = list(islice(_lines(source, next(stream), 1), _SAMPLE))
    if len(sample) == 1 and _arrays(sample[0][1]) and next(stream, None) is None:
        return _document_table(source, sample[0][1], picker)
    return _lines_table(source, sample, picker)


def _lines_table(source: Input, sample: Sequence[Numbered], picker: Picker) -> Table:
    columns, picked = _pick(sample, picker)
    wanted = {role: columns[i] for role, i in picked.positions.items()}
    _batch(source, sample, columns, picked)  # for its errors, some of which Polars would not see

    def batches() -> Iterator[Batch]:
        line = 1
        for block in blocks(source, picker.reading.encoding):
            lines = block.count(b"\n") + (not block.endswith(b"\n"))
            frame = _parsed_quickly(block, lines, wanted)
            if frame is None:
                yield _batch(source, list(_lines(source, block, line)), columns, picked)
            else:
                yield Batch(picked.select(frame, _places(picked)), range(line, line + lines))
            line += lines

    return Table(
        source.name, picked, batches, "line", first_rows=lambda: _first_rows(sample, columns)
    )


def _document_table(source: Input, document: Any, picker: Picker) -> Table:
    notes = []
    if isinstance(document, dict):
        key, document = _the_records(document, picker)
        notes = [Note(f"Read the records under {quoted(key)} in {picker.where}.")] if key else []
    records = [(i, _record(source, each, f"record {i:,}")) for i, each in enumerate(document, 1)]
    columns, picked = _pick(records, picker)
    return Table(
        source.name,
        picked,
        lambda: iter([_batch(source, records, columns, picked)]),
        "record",
        notes=notes,
        first_rows=lambda: _first_rows(records, columns),
    )


def _arrays(document: dict[str, Any]) -> dict[str, list[Any]]:
    """The arrays of records in an object, by their dotted names."""
    values = {".".join(keys): _at(document, keys) for keys in _all_keys(document)}
    return {
        name: value
        for name, value in values.items()
        if isinstance(value, list) and value and isinstance(value[0], dict)
    }


def _the_records(document: dict[str, Any], picker: Picker) -> tuple[str, list[Any]]:
    """The one array that has the columns, unless the object has them, and so is a row itself."""
    arrays = _arrays(document)
    if not arrays or _fits([document], picker):
        return "", [document]
    fitting = [name for name, records in arrays.items() if _fits(records, picker)]
    if len(fitting) > 1:
        raise InputError(
            f"{picker.where} has records under several keys: {listing(map(quoted, fitting))}. "
            "Save those that are meant as a file of their own."
        )
    name = fitting[0] if fitting else max(arrays, key=lambda each: len(arrays[each]))
    return name, arrays[name]


def _fits(records: Sequence[object], picker: Picker) -> bool:
    try:
        _pick([(0, each) for each in records if isinstance(each, dict)], picker)
    except InputError:
        return False
    return True


def _all_keys(record: dict[str, Any], above: Keys = ()) -> Iterator[Keys]:
    for key, value in record.items():
        yield (*above, key)
        if isinstance(value, dict) and len(above) < _MOST_DOTS:
            yield from _all_keys(value, (*above, key))


def _at(record: Any, keys: Keys) -> Any:
    for key in keys:
        if isinstance(record, list) and isinstance(key, int):
            record = record[key] if key < len(record) else None
        elif isinstance(record, dict):
            record = record.get(key)
        else:
            return _TWICE if record is _TWICE else None
    return record


def _items_asked(
    name: str, keys: Keys, records: Sequence[Numbered], picker: Picker
) -> Iterator[tuple[str, Keys]]:
    """The items of a list that are named by their place, and all that they hold."""
    for place in picker.places_asked(name):
        inner_name, inner_keys = f"{name}.{place}", (*keys, place)
        items = [item for _, record in records if (item := _at(record, inner_keys)) is not None]
        found = {inner_name: inner_keys} if items else {}
        for item in items:
            for more in _all_keys(item) if isinstance(item, dict) else ():
                found[".".join([inner_name, *more])] = (*inner_keys, *more)
        for each in found.items():
            yield each
            yield from _items_asked(*each, records, picker)


def _pick(records: Sequence[Numbered], picker: Picker) -> tuple[list[Keys], Picked]:
    """A key that has a dot in it goes before a nested one of the same name."""
    outer = dict.fromkeys(key for _, record in records for key in record)
    columns: dict[str, Keys] = {key: (key,) for key in outer}
    nested = (keys for _, record in records[:_SAMPLE] for keys in _all_keys(record))
    for keys in dict.fromkeys(nested):
        columns.setdefault(".".join(keys), keys)
    for name in list(filter(picker.reaches_into, columns)):
        for item, keys in _items_asked(name, columns[name], records[:_SAMPLE], picker):
            columns.setdefault(item, keys)
    if not columns:
        raise InputError(f"There are no rows in {picker.where}. Check that the export finished.")
    return list(columns.values()), picker.pick(list(columns))


def _first_rows(records: Sequence[Numbered], columns: Sequence[Keys]) -> list[list[object]]:
    return [[_at(record, keys) for keys in columns] for _, record in records[:FIRST_ROWS]]


def _places(picked: Picked) -> dict[int, int]:
    return {i: place for place, i in enumerate(picked.positions.values())}


def _schema(wanted: Sequence[Keys]) -> dict[str, Any]:
    inner = {keys[0]: [k[1:] for k in wanted if k[0] == keys[0] and k[1:]] for keys in wanted}
    return {key: pl.Struct(_schema(rest)) if rest else pl.String for key, rest in inner.items()}


def _parsed_quickly(block: bytes, lines: int, wanted: Mapping[Role, Keys]) -> pl.LazyFrame | None:
    """The block, if Polars finds one record of plain values on each line."""
    if any(isinstance(key, int) for keys in wanted.values() for key in keys):
        return None
    try:
        nested = pl.read_ndjson(block, schema=_schema(list(wanted.values())))
        frame = pl.DataFrame(
            {
                role: reduce(lambda column, key: column.struct.unnest()[key], rest, nested[first])
                for role, (first, *rest) in wanted.items()
            }
        )
        doubtful = any(column.str.contains(r"^[\[{]").any() for column in frame)
    except (pl.exceptions.PolarsError, OSError):
        return None
    # Polars prints a number in its own way, which would make one label of 1.10 and 1.1.
    labels = [role for role in wanted if not (role.is_number or role.is_read_by_row)]
    doubtful = doubtful or any(frame[key].str.contains(r"^-?\d+\.\d*[1-9]").any() for key in labels)
    return None if doubtful or frame.height != lines else frame.lazy()


def _lines(source: Input, block: bytes, start: int) -> Iterator[Numbered]:
    for number, line in enumerate(block.decode().split("\n"), start):
        if line.strip():
            yield number, _record(source, _decode(source, line, number), f"line {number:,}")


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


def _record(source: Input, value: object, place: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise InputError(f"{source.name}, {place}: expected an object with a key for each column.")
    return value


def _batch(
    source: Input, records: Sequence[Numbered], columns: Sequence[Keys], picked: Picked
) -> Batch:
    explored = {i for role, i in picked.positions.items() if role.use is Use.EXPLORE}
    listed = {i for role, i in picked.positions.items() if role.may_hold_lists}

    def text(record: dict[str, Any], i: int, number: int) -> object:
        value = _at(record, columns[i])
        if isinstance(value, list) and i in listed and _is_plain(value):
            return json.dumps(value)
        if isinstance(value, list | dict) and i in explored:
            return None
        if isinstance(value, list | dict):
            raise InputError(
                f"{source.name}, record {number:,}: {quoted(picked.columns[i])} holds a list or an "
                "object. Each row needs one plain value there: name a key inside an object with a "
                "dot, as in output.label, or an item of a list, as in answers.0. From pandas, save "
                "with orient='records'."
            )
        if value is _TWICE:
            raise InputError(
                f"{source.name}, record {number:,}: the key {quoted(picked.columns[i])} is there "
                "twice, with no way to tell which is meant. Rename one."
            )
        return json.dumps(value) if isinstance(value, bool) else value

    try:
        found = [
            pl.Series(role, [text(record, i, n) for n, record in records], pl.String)
            for role, i in picked.positions.items()
        ]
    except UnicodeEncodeError as error:
        raise InputError(
            f"{source.name}: the value {error.object[:60]!a} holds half a character, as when text "
            "is cut inside an emoji. Correct it."
        ) from error
    frame = picked.select(pl.LazyFrame(found), _places(picked))
    return Batch(frame, [number for number, _ in records])


def _is_plain(items: list[Any]) -> bool:
    """Whether a list holds no object, however deep."""
    while items:
        if any(isinstance(item, dict) or item is _TWICE for item in items):
            return False
        items = [inner for item in items if isinstance(item, list) for inner in item]
    return True
