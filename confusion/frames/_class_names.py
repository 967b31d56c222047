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
    """Each label's name, from a file with a column of labels and a column of names.

    A header is read as a row, which does no harm: it names a class that is not there.
    """
    with ExitStack() as stack:
        inputs, _ = find_inputs([path], stack)
        source = inputs[0]
        grids = list(small_grids(source, EvaluationReading(encoding=encoding), []))
    # Of separators that do equally well the rarest wins, since names often hold commas.
    split = ([row for row in grid if len(row.cells) > 1] for grid in reversed(grids))
    rows = max(split, key=len, default=[])
    if not rows:
        raise InputError(f"{quoted(source.name)} needs two columns for --names: label, then name.")
    header = [cell.strip().casefold() for cell in rows[0].cells]
    label_column, name_column = _label_and_name_columns(header)
    names: dict[str, str] = {}
    for number, cells in (row for row in rows if not row.blank):
        if len(cells) != len(header):
            raise InputError(
                f"{source.name}, line {number:,}: found {len(cells)} fields, but expected "
                f"{len(header)}. Put quotes around a name that holds the separator."
            )
        label, name = cleaned(cells[label_column]), cleaned(cells[name_column])
        if names.setdefault(label, name) != name:
            raise InputError(f"{source.name}, line {number:,}: {quoted(label)} already has a name.")
    return names


def _label_and_name_columns(header: list[str]) -> tuple[int, int]:
    """The positions of the columns headed "label" and "name", or else of the first two."""
    has_index_column = len(header) > 2 and not header[0]  # as pandas and R write
    first = 1 if has_index_column else 0
    if "name" not in header:
        return first, first + 1
    name_column = header.index("name")
    if "label" in header:
        return header.index("label"), name_column
    label_column = first + 1 if name_column == first else first
    return label_column, name_column
