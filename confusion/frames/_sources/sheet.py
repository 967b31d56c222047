"""One sheet as text, and the cells in it whose value is not what a person sees there."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import polars as pl

from confusion._base.errors import InputError
from confusion._base.labels import number_of
from confusion._base.text import listing, plural, printable, quoted
from confusion._result.counted import Note
from confusion.frames._sources.workbook import CellAddress, CellMarks, MergedRange


@dataclass(frozen=True)
class Sheet:
    """The methods look only at the `rows` (from 1) and `columns` (of the frame) that are used."""

    file: str
    frame: pl.DataFrame
    left: int  # the empty columns before the frame's first
    marks: CellMarks

    def _is_used(self, cell: CellAddress, rows: range, columns: Sequence[int]) -> bool:
        return cell.row in rows and cell.column - self.left in columns

    def refuse_uncalculated(self, rows: range, columns: Sequence[int]) -> None:
        """Raises for a formula that a library stored with no result, or with 0 for all results."""
        for column in columns:
            results = {
                cell: result
                for cell, result in self.marks.formulas.items()
                if self._is_used(cell, rows, [column])
            }
            all_zero = self.marks.awaits_calculation and set(results.values()) == {"0"}
            uncalculated = [cell for cell, result in results.items() if all_zero or result is None]
            if uncalculated:
                raise InputError(
                    f"{self.file}, cell {uncalculated[0]}: the formula was never calculated. Open "
                    "the workbook in a spreadsheet program, recalculate and save it, or write "
                    "values."
                )

    def zero_notes(self, rows: range, columns: Sequence[int]) -> Iterator[Note]:
        """Warns of a formula's 0 that a library stored, since it may stand for no result."""
        if not self.marks.awaits_calculation:
            return
        zeros = [
            cell
            for cell, result in self.marks.formulas.items()
            if result == "0" and self._is_used(cell, rows, columns)
        ]
        if zeros:
            yield Note(
                f"{self.file}, cell {zeros[0]}: the formula's 0 is counted, but may never have "
                "been calculated. To be sure, recalculate the workbook and save it.",
                warning=True,
            )

    def merged_number_notes(self) -> Iterator[Note]:
        merged_numbers = [
            cells for cells in self.marks.merged if number_of(self._text(cells.first)) is not None
        ]
        if merged_numbers:
            yield Note(
                f"{self.file}, cells {merged_numbers[0]}: the merged number is taken for the first "
                "of them alone.",
                warning=True,
            )

    def _text(self, cell: CellAddress) -> str:
        row, column = cell.row - 1, cell.column - self.left
        if row >= self.frame.height or not 0 <= column < self.frame.width:
            return ""
        return self.frame[row, column] or ""

    def errors(self, rows: range, columns: Sequence[int]) -> list[CellAddress]:
        return [cell for cell in self.marks.errors if self._is_used(cell, rows, columns)]

    def describe_errors(self, errors: Sequence[CellAddress]) -> str:
        return (
            f"{self.file}, cell {errors[0]}: it holds the error "
            f"{printable(self.marks.errors[errors[0]])} ({plural(len(errors), 'error')} in all)."
        )

    def with_nulls_at(self, cells: Sequence[CellAddress]) -> "Sheet":
        frame = self.frame.clone()
        for column in {cell.column for cell in cells}:
            rows = [cell.row - 1 for cell in cells if cell.column == column]
            index = column - self.left
            frame.replace_column(index, frame.to_series(index).scatter(rows, None))
        return replace(self, frame=frame)

    def merged(self, rows: range, columns: Sequence[int]) -> list[MergedRange]:
        """The merged ranges that start in one of `rows` and cover one of `columns`."""
        return [
            MergedRange(first, last)
            for first, last in self.marks.merged
            if first.row in rows
            and any(first.column <= column + self.left <= last.column for column in columns)
        ]

    def filled_down(self, merged: Sequence[MergedRange]) -> "Sheet":
        """The sheet with each merged range's value in all the rows of its first column."""
        frame = self.frame.clone()
        for column in {cells.first.column for cells in merged}:
            index = column - self.left
            if not 0 <= index < frame.width:
                continue
            origins = list(range(frame.height))  # for each row, the row whose value it takes
            for first, last in merged:
                if first.column == column:
                    for row in range(first.row, min(last.row, frame.height)):
                        origins[row] = first.row - 1
            frame.replace_column(index, frame.to_series(index).gather(origins))
        return replace(self, frame=frame)

    def hidden_notes(self, rows: Sequence[int], columns: Sequence[int]) -> Iterator[Note]:
        hidden = ["a hidden sheet"] if self.marks.is_hidden else []
        if hidden_rows := self.marks.hidden_rows.intersection(rows):
            hidden.append(
                f"{plural(len(hidden_rows), 'hidden row')} (first row {min(hidden_rows):,})"
            )
        spans = self.marks.hidden_columns
        count = sum(any(column + self.left in span for span in spans) for column in columns)
        if count:
            hidden.append(plural(count, "hidden column"))
        if hidden:
            yield Note(
                f"Counted {listing(hidden)} of {quoted(self.file)}. A filter leaves nothing out: "
                "delete what should not count.",
                warning=True,
            )
