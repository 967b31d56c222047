"""The rows and columns of a finished matrix that are no classes: totals, and other figures."""

from collections.abc import Sequence

from confusion._base.errors import InputError
from confusion._base.labels import spelling_key
from confusion._base.spelling import twin_key
from confusion._base.text import amount, quoted
from confusion._options.evaluation_reading import EvaluationReading

TOTALS = {"all", "sum", "total", "totals", "grand total", "row total", "column total"}


def up_to_totals(names: Sequence[str], others: Sequence[str], declared: set[str]) -> list[int]:
    """The places of one side's classes, and then that of its totals.

    After the totals, a heading is a class only if the other side has it before its own.
    """
    at = _place_of_totals(names, declared)
    if at is None:
        return list(range(len(names)))
    classes = others[: _place_of_totals(others, declared) or None]
    known = {*map(twin_key, classes), *declared}
    after = [i for i in range(at + 1, len(names)) if not at or twin_key(names[i]) in known]
    return [*range(at), *after, at]


def _place_of_totals(names: Sequence[str], declared: set[str]) -> int | None:
    return next(
        (i for i, name in enumerate(names) if spelling_key(name) in TOTALS - declared), None
    )


def refuse_other_figures(
    name: str, rows: Sequence[str], columns: Sequence[str], counts: Sequence[Sequence[int]]
) -> None:
    """A heading on one side only, with half of all the counts, is an area or a sum."""
    total = sum(map(sum, counts))
    sides = ((rows, columns, counts), (columns, rows, zip(*counts, strict=True)))
    for names, others, lines in sides:
        known = set(map(twin_key, others))
        if not known < set(map(twin_key, names)) or len(known) < 2:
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
    """Totals go by many names, but they always add up."""
    sides = ((rows, columns, zip(*counts, strict=True)), (columns, rows, counts))
    adds_up = [
        len(own) > 2 and all(sum(line[:-1]) == line[-1] for line in lines)
        for own, _, lines in sides
    ]
    for (own, other, _), found in zip(sides, adds_up, strict=True):
        unknown = spelling_key(own[-1]) not in TOTALS and reading.labels is None
        if found and unknown and (all(adds_up) or own[-1] not in other):
            raise InputError(
                f"In {quoted(name)}, {quoted(own[-1])} is the sum of the others. If it is a total, "
                "call it Total; if it is a class, declare the classes with --label."
            )


def check_totals(
    name: str,
    heading: str,
    columns: Sequence[str],
    totals: Sequence[int],
    counts: Sequence[Sequence[int]],
) -> None:
    for column, total, cells in zip(columns, totals, zip(*counts, strict=True), strict=True):
        if total != sum(cells):
            raise InputError(
                f"In {quoted(name)}, {quoted(heading)} gives {amount(total)} for {quoted(column)}, "
                f"but the cells add up to {amount(sum(cells))}. Correct the total or, if "
                f"{quoted(heading)} is a class, declare the classes with --label."
            )
