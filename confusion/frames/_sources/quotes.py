"""Telling a quoted field of several lines from rows that lie between two stray quotes.

Both are valid CSV. But with the quotes taken away, swallowed lines are rows again: they have the
header's number of fields. Prose has that many only by chance, and puts a space after its commas;
code is indented.
"""

from collections.abc import Callable, Iterator, Sequence

REMEDY = (
    "Remove the stray quotes, or add --quotes literal if the file does not quote its fields. "
    "If this is one field of several lines, add --quotes trust."
)
BACKSLASHES = (
    'The row writes a quote as \\", as Spark does, where CSV has "". Export it again with '
    """.option("escape", '"'), or as Parquet."""
)


def swallows_rows(
    cells: Sequence[str], written: str, separator: str, has_labels: Callable[[Sequence[str]], bool]
) -> bool:
    """Whether a record, as parsed and as `written`, looks like several rows.

    `has_labels` says whether a row has classes that occur elsewhere, in the columns for them.
    """
    spaced = f"{separator} "
    spaces_its_fields = written.count(spaced) > sum(cell.count(spaced) for cell in cells)
    lines = rows = labelled = 0
    for before, text, after in _lines(cells):
        row = [*before, *text.split(separator), *after]
        if not "".join(row).strip():
            continue
        is_whole, spaces = len(row) == len(cells), text.count(spaced)
        is_prose = spaces == text.count(separator) > 0 and not spaces_its_fields
        is_labelled = is_whole and has_labels(row)
        lines += 1
        labelled += is_labelled
        has_the_width = (is_whole and not is_prose) or len(row) - spaces == len(cells)
        rows += is_labelled or (has_the_width and not text.startswith("  "))
    return labelled > 1 or rows > max(lines / 2, 1)


def _lines(cells: Sequence[str]) -> Iterator[tuple[list[str], str, list[str]]]:
    """Each line: the fields before its stretch of a broken field, that stretch, and those after."""
    after: list[str] = []
    text = None
    for cell in cells:
        if "\n" not in cell:
            after.append(cell)
            continue
        first, *middle, last = cell.split("\n")
        # Where one broken field ends and another starts on a line, the first counts as a field.
        yield [*([] if text is None else [text]), *after], first, []
        yield from (([], each, []) for each in middle)
        text, after = last, []
    yield [], text or "", after
