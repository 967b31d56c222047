"""The options as they are written outside Python: as flags, and as the keys of a job."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import Field, dataclass, fields
from pathlib import Path
from typing import Any, get_origin

from confusion._base.errors import InputError
from confusion._base.text import quoted
from confusion._metrics.catalogue import lookup
from confusion._options.option import Option
from confusion._options.options import Options
from confusion._store.summary_file import summary_text


@dataclass(frozen=True)
class Flag:
    field: str  # its name in `Options`
    key: str  # its name in a job file and, with dashes, on the command line
    kind: Any  # the type that it is written as
    default: object
    option: Option


def _as_flag(field: Field[Any]) -> Flag:
    option: Option = field.metadata[Option]
    key = option.flag or field.name
    return Flag(field.name, key, option.written or field.type, field.default, option)


FLAGS = tuple(_as_flag(field) for field in fields(Options) if Option in field.metadata)


def is_list(kind: object) -> bool:
    origin: object = get_origin(kind)
    return origin is list


def options_from(written: Mapping[str, Any]) -> Options:
    """Options from values by field name.

    A mapping, such as a job's table, is taken as it is. A flag gives it as texts like NAME=VALUE.
    """
    values = dict(written)
    values["metrics"] = list(map(lookup, values.get("metrics", ())))
    for name, parse in (("keep", _parse_keep), ("relabel", relabelling), ("bins", _parse_bins)):
        if name in values and not isinstance(values[name], Mapping):
            values[name] = parse(values[name])
    if names := values.get("names"):
        from confusion.frames._class_names import read_names

        values["names"] = read_names(Path(names), values.get("encoding", Options.encoding))
    values["summary"] = summary_text(values.get("summary"))
    return Options(**values)


def relabelling(texts: Iterable[str]) -> dict[str, str]:
    """The new name for each old one, from texts like pug=dog."""
    changes: dict[str, str] = {}
    for text in texts:
        # A label such as <=50K has its own =, so the one between the two follows no < or >.
        old, *rest = re.split(r"(?<![<>])=", text, maxsplit=1)
        new = rest[0].strip() if rest else ""
        if not (old.strip() and new):
            raise InputError(f"Cannot read --relabel {quoted(text)}. Write it like pug=dog.")
        if changes.setdefault(old.strip(), new) != new:
            raise InputError(f"--relabel gives {quoted(old)} two new names.")
    return changes


def _parse_keep(texts: Iterable[str]) -> dict[str, float]:
    """The limit for each metric, from texts like recall=0.95 or recall>=0.95."""
    limits = {}
    for text in texts:
        name, _, limit = text.rpartition("=")
        unreadable = f"Cannot read --keep {quoted(text)}. Write it like recall=0.95."
        if not name:
            raise InputError(unreadable)
        try:
            limits[name.rstrip("<>")] = float(limit)
        except ValueError:
            raise InputError(unreadable) from None
    return limits


def _parse_bins(texts: Iterable[str]) -> dict[str, list[str]]:
    edges_by_column: dict[str, list[str]] = {}
    for text in texts:
        column, _, edges = text.rpartition("=")
        if not column:
            raise InputError(f"The bins of {quoted(text)} need rising numbers, as in age=25,45,65.")
        if column in edges_by_column:
            raise InputError(
                "--bins names one column twice. Give all its edges at once: age=25,45,65."
            )
        edges_by_column[column] = edges.split(",")
    return edges_by_column
