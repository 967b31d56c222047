"""How a delimited file is written, and the limits on that."""

import csv
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from confusion._base.errors import InputError
from confusion.frames._sources.paths import Input
from confusion.frames._sources.quotes import REMEDY

LONGEST_LINE = 64 << 20
MOST_COLUMNS = 1_000_000
TOO_WIDE = f"has over {MOST_COLUMNS:,} columns, the limit. Save it with a line for each row."


@dataclass(frozen=True)
class Layout:
    source: Input
    encoding: str
    separator: str
    header_line: int
    width: int  # the fields in a row, with those that `shift` and `padded` add
    shift: int  # 1 if the first column has no heading
    padded: bool  # whether each row ends with a separator that the header lacks
    quotes: str | None  # --quotes: "literal", "trust", or not given

    def error(self, line: int, text: str) -> InputError:
        return InputError(f"{self.source.name}, line {line:,}: {text}")

    def swallowed_rows_error(self, first: int, last: int) -> InputError:
        return self.error(
            first,
            f"a quote opens here and closes on line {last:,}, yet those lines look like rows. "
            + REMEDY,
        )


def csv_reader(lines: Iterable[str], separator: str, quotes: str | None, *, strict: bool) -> Any:
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_LINE))
    quotechar = None if quotes == "literal" else '"'
    return csv.reader(
        lines, delimiter=separator, quotechar=quotechar, strict=strict, skipinitialspace=True
    )


def is_too_wide(line: str, separator: str) -> bool:
    """Whether a line has too many fields, without parsing it: a field costs some fifty bytes."""
    if len(line) < MOST_COLUMNS or line.count(separator) < MOST_COLUMNS:
        return False
    outside_quotes = line.split('"', 2 * MOST_COLUMNS)[::2]
    return sum(piece.count(separator) for piece in outside_quotes) >= MOST_COLUMNS
