"""The rows and columns of a finished matrix that are no classes: totals, and other figures."""

from collections.abc import Iterator, Sequence

from confusion._base.errors import InputError
from confusion._base.labels import spelling_key
from confusion._base.spelling import twin_key
from confusion._base.text import amount, quoted
from confusion._options.evaluation_reading import EvaluationReading

TOTALS = {"all", "sum", "total", "totals", "grand total", "row total", "column total"}


def up_to_totals(names: Sequence[str], opposite: Sequence[str], declared: set[str]) -> list[int]:
    """The indices in one side's `names` of its classes, followed by that of its totals, if any.

    If the totals come first, all the rest are classes. Otherwise, a heading after the totals is a
    class only if it is declared, or the `opposite` side has it among its classes.
    """
    totals_index = _index_of_totals(names, declared)
    if totals_index is None:
        return list(range(len(names)))
    opposite_totals_index = _index_of_totals(opposite, declared)
    opposite_classes = opposite[:opposite_totals_index] if opposite_totals_index else opposite
    known = {*map(twin_key, opposite_classes), *declared}
    later_classes = [
        i
        for i in range(totals_index + 1, len(names))
        if totals_index == 0 or twin_key(names[i]) in known
    ]
    return [*range(totals_index), *later_classes, totals_index]


def _index_of_totals(names: Sequence[str], declared: set[str]) -> int | None:
    return next(
        (i for i, name in enumerate(names) if spelling_key(name) in TOTALS - declared), None
    )


def refuse_other_figures(
    name: str, rows: Sequence[str], columns: Sequence[str], counts: Sequence[Sequence[int]]
) -> None:
    """Raises for a heading on one side only that holds half of all the counts: an area or a sum."""
    total = sum(map(sum, counts))
    sides = ((rows, columns, counts), (columns, rows, _by_column(counts)))
    for names, opposite, lines in sides:
        known = set(map(twin_key, opposite))
        has_extra_headings = known < set(map(twin_key, names))
        if not has_extra_headings or len(known) < 2:
            continue
        for heading, line in zip(names, lines, strict=True):
            if twin_key(heading) not in known and 2 * sum(line) >= total > 0:
                raise InputError(
                    f"In {quoted(name)}, {quoted(heading)} is on one side only, and holds half of "
                    "all the counts or more. If it is no class, remove it; if it is one, declare "
                    "the classes with --label."
                )


def refuse_unnamed_totals(
    name: str,
    rows: Sequence[str],
    columns: Sequence[str],
    counts: Sequence[Sequence[int]],
    reading: EvaluationReading,
) -> None:
    """Raises if the last row or column is the sum of the others, but is not called a total."""
    if reading.labels is not None:
        return
    last_row_is_sum = len(rows) > 2 and all(map(_ends_with_its_sum, _by_column(counts)))
    last_column_is_sum = len(columns) > 2 and all(map(_ends_with_its_sum, counts))
    both_are_sums = last_row_is_sum and last_column_is_sum
    for names, opposite, is_sum in (
        (rows, columns, last_row_is_sum),
        (columns, rows, last_column_is_sum),
    ):
        heading = names[-1]
        if not is_sum or spelling_key(heading) in TOTALS:
            continue
        # A class that both sides have can be the sum of the others by chance, on one side.
        if both_are_sums or heading not in opposite:
            raise InputError(
                f"In {quoted(name)}, {quoted(heading)} is the sum of the others. If it is a total, "
                "call it Total; if it is a class, declare the classes with --label."
            )


def _ends_with_its_sum(counts: Sequence[int]) -> bool:
    return sum(counts[:-1]) == counts[-1]


def _by_column(counts: Sequence[Sequence[int]]) -> Iterator[Sequence[int]]:
    return zip(*counts, strict=True)


def check_totals(
    name: str,
    heading: str,
    columns: Sequence[str],
    totals: Sequence[int],
    counts: Sequence[Sequence[int]],
) -> None:
    """Raises unless `totals`, the row called `heading`, has the sum of each column of `counts`."""
    for column, total, cells in zip(columns, totals, _by_column(counts), strict=True):
        if total != sum(cells):
            raise InputError(
                f"In {quoted(name)}, {quoted(heading)} gives {amount(total)} for {quoted(column)}, "
                f"but the cells add up to {amount(sum(cells))}. Correct the total or, if "
                f"{quoted(heading)} is a class, declare the classes with --label."
            )
