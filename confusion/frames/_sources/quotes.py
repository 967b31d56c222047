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
    file_spaces_its_fields = written.count(spaced) > sum(cell.count(spaced) for cell in cells)
    lines = lines_like_rows = lines_with_labels = 0
    for before, text, after in _physical_lines(cells):
        row = [*before, *text.split(separator), *after]
        if not "".join(row).strip():
            continue
        lines += 1
        is_whole = len(row) == len(cells)
        if is_whole and has_labels(row):
            lines_with_labels += 1
            lines_like_rows += 1
            continue
        spaced_separators = text.count(spaced)
        all_are_spaced = spaced_separators > 0 and spaced_separators == text.count(separator)
        is_prose = all_are_spaced and not file_spaces_its_fields
        is_whole_but_for_prose = len(row) - spaced_separators == len(cells)
        has_the_width = (is_whole and not is_prose) or is_whole_but_for_prose
        is_indented = text.startswith("  ")
        if has_the_width and not is_indented:
            lines_like_rows += 1
    return lines_with_labels > 1 or lines_like_rows > max(lines / 2, 1)


def _physical_lines(cells: Sequence[str]) -> Iterator[tuple[list[str], str, list[str]]]:
    """Each line of a record, as (whole fields, its part of a multi-line field, whole fields)."""
    fields: list[str] = []  # on the current line
    last_part = None  # of the latest multi-line field
    for cell in cells:
        if "\n" not in cell:
            fields.append(cell)
            continue
        # Where one such field ends and another starts on a line, the first counts as whole.
        before = fields if last_part is None else [last_part, *fields]
        first_part, *middle_parts, last_part = cell.split("\n")
        yield before, first_part, []
        for part in middle_parts:
            yield [], part, []
        fields = []
    yield [], last_part or "", fields
