"""JSON Lines, and a JSON array of records."""

import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

import polars as pl

from confusion._base.errors import InputError
from confusion._base.text import quoted
from confusion.frames._sources.columns import NUMBER_ROLES, Picked, Picker
from confusion.frames._sources.paths import Input
from confusion.frames._sources.table import Batch, Table
from confusion.frames._sources.text import blocks, head

_SAMPLE = 10_000  # records that are searched for keys
# Numbers keep their digits, as they would in CSV.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str)

Numbered = tuple[int, dict[str, Any]]


def json_table(source: Input, picker: Picker) -> Table:
    encoding = picker.reading.encoding
    if head(source, encoding).lstrip().startswith("["):
        records = _array(source, encoding)
        keys, picked = _pick(records, picker)
        return Table(
            source.name, picked, lambda: iter([_batch(source, records, keys, picked)]), "record"
        )

    first = next(blocks(source, encoding))
    keys, picked = _pick(islice(_lines(source, first, 1), _SAMPLE), picker)

    labels = [keys[i] for role, i in picked.positions.items() if role not in NUMBER_ROLES]

    def batches() -> Iterator[Batch]:
        line = 1
        for block in blocks(source, encoding):
            lines = block.count(b"\n") + (not block.endswith(b"\n"))
            frame = _parsed_quickly(block, lines, keys, labels)
            if frame is None:
                yield _batch(source, list(_lines(source, block, line)), keys, picked)
            else:
                yield Batch(picked.select(frame, _places(keys)), range(line, line + lines))
            line += lines

    return Table(source.name, picked, batches, "line")


def _pick(records: Iterable[Numbered], picker: Picker) -> tuple[dict[int, str], Picked]:
    names = list(dict.fromkeys(key for _, record in records for key in record))
    if not names:
        raise InputError(f"There are no rows in {picker.where}. Check that the export finished.")
    picked = picker.pick(names)
    return {i: names[i] for i in picked.positions.values()}, picked


def _places(keys: dict[int, str]) -> dict[int, int]:
    return {i: place for place, i in enumerate(keys)}


def _parsed_quickly(
    block: bytes, lines: int, keys: dict[int, str], labels: Sequence[str]
) -> pl.LazyFrame | None:
    """The block, if Polars finds one record of plain values on each line."""
    try:
        frame = pl.read_ndjson(block, schema=dict.fromkeys(keys.values(), pl.String))
    except pl.exceptions.PolarsError:
        return None
    doubtful = any(column.str.contains(r"^[\[{]").any() for column in frame)
    # Polars prints a number in its own way, which would make one label of 1.10 and 1.1.
    doubtful = doubtful or any(frame[key].str.contains(r"^-?\d+\.\d*[1-9]").any() for key in labels)
    return None if doubtful or frame.height != lines else frame.lazy()


def _lines(source: Input, block: bytes, start: int) -> Iterator[Numbered]:
    for number, line in enumerate(block.decode().split("\n"), start):
        if line.strip():
            yield number, _record(source, _decode(source, line, number), f"line {number:,}")


def _array(source: Input, encoding: str) -> list[Numbered]:
    values = _decode(source, b"".join(blocks(source, encoding)).decode(), 1)
    return [(i, _record(source, value, f"record {i:,}")) for i, value in enumerate(values, 1)]


def _decode(source: Input, text: str, first_line: int) -> Any:
    try:
        return _DECODER.decode(text)
    except json.JSONDecodeError as error:
        raise InputError(
            f"{source.name}, line {first_line + error.lineno - 1:,}: this is cut off, or is not "
            f"JSON rows ({error.msg}). We read an object on each line, or one array of objects."
        ) from error


def _record(source: Input, value: object, place: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise InputError(f"{source.name}, {place}: expected an object with a key for each column.")
    return value


def _batch(
    source: Input, records: Sequence[Numbered], keys: dict[int, str], picked: Picked
) -> Batch:
    def text(value: object, key: str, number: int) -> object:
        if isinstance(value, list | dict):
            raise InputError(
                f"{source.name}, record {number:,}: {quoted(key)} holds a list or an object. "
                "Each row needs one plain value there. From pandas, save with orient='records'."
            )
        return json.dumps(value) if isinstance(value, bool) else value

    columns = [
        pl.Series(str(i), [text(record.get(key), key, n) for n, record in records], pl.String)
        for i, key in keys.items()
    ]
    frame = pl.DataFrame(columns).lazy()
    return Batch(picked.select(frame, _places(keys)), [number for number, _ in records])
