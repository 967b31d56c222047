"""A file that names the classes."""

from contextlib import ExitStack
from pathlib import Path

from confusion._base.errors import InputError
from confusion._base.spelling import cleaned
from confusion._base.text import quoted
from confusion._options.evaluation_reading import EvaluationReading
from confusion.frames._sources.formats import small_grids
from confusion.frames._sources.paths import find_inputs


def read_names(path: Path, encoding: str) -> dict[str, str]:
    """The second column by the first. A header does no harm: it names a class that is not there."""
    with ExitStack() as stack:
        (source, *_), _ = find_inputs([path], stack)
        grids = list(small_grids(source, EvaluationReading(encoding=encoding), []))
    # Of separators that do equally well the rarest wins, since names often hold commas.
    split = ([row for row in grid if len(row.cells) > 1] for grid in reversed(grids))
    rows = max(split, key=len, default=[])
    if not rows:
        raise InputError(f"{quoted(source.name)} needs two columns for --names: label, then name.")
    header = [cell.strip().casefold() for cell in rows[0].cells]
    first = int(len(header) > 2 and not header[0])  # after pandas' or R's index column
    at = header.index("name") if "name" in header else first + 1
    by = header.index("label") if "label" in header and "name" in header else first + (at == first)
    names: dict[str, str] = {}
    for number, cells in (row for row in rows if not row.blank):
        if len(cells) != len(header):
            raise InputError(
                f"{source.name}, line {number:,}: found {len(cells)} fields, but expected "
                f"{len(header)}. Put quotes around a name that holds the separator."
            )
        label, name = cleaned(cells[by]), cleaned(cells[at])
        if names.setdefault(label, name) != name:
            raise InputError(f"{source.name}, line {number:,}: {quoted(label)} already has a name.")
    return names
