"""Findings about the input itself."""

from collections.abc import Iterator

from confusion._base.text import amount, listing, percent, plural
from confusion._result.evaluation import Evaluation
from confusion._result.records import Finding, finding


def no_rows(ev: Evaluation) -> Iterator[Finding]:
    if not ev.rows.counted:
        yield finding("no_rows", "There are no rows to evaluate.", "Every metric is undefined.")


def same_input(ev: Evaluation) -> Iterator[Finding]:
    if ev.same_input_as:
        yield finding(
            "same_input",
            f"The input is byte for byte that of the run of {ev.same_input_as}.",
            "Unless it is a fixed test set, it was not renewed, and these figures are not today's.",
        )


def rows_excluded(ev: Evaluation) -> Iterator[Finding]:
    if left_out := sum(each.rows for each in ev.rows.excluded):
        reasons = listing(f"{amount(each.rows)} because {each.reason}" for each in ev.rows.excluded)
        yield finding(
            "rows_excluded",
            f"The figures leave out {amount(left_out)} of {plural(ev.rows.read, 'row')} "
            f"({percent(left_out / ev.rows.read)}):",
            f"{reasons}.",
        )
