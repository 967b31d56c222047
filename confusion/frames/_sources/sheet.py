"""One sheet as text, and the cells in it whose value is not what a person sees there."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import polars as pl

from confusion._base.errors import InputError
from confusion._base.labels import number_of
from confusion._base.text import listing, plural, printable, quoted
from confusion._result.counted import Note
from confusion.frames._sources.workbook import Cell, CellMarks, Span


@dataclass(frozen=True)
class Sheet:
    """The methods look only at the `rows` (from 1) and `columns` (of the frame) that are used."""

    file: str
    frame: pl.DataFrame
    left: int  # the empty columns before the frame's first
    marks: CellMarks

    def _is_used(self, cell: Cell, rows: range, columns: Sequence[int]) -> bool:
        return cell.row in rows and cell.column - self.left in columns

    def refuse_uncalculated(self, rows: range, columns: Sequence[int]) -> None:
        """Libraries write a formula with no result, or with a 0 in place of every one."""
        for column in columns:
            formulas = self.marks.formulas.items()
            results = {at: v for at, v in formulas if self._is_used(at, rows, [column])}
            all_zero = self.marks.awaits_calculation and set(results.values()) == {"0"}
            if cells := [at for at, result in results.items() if all_zero or result is None]:
                cell = cells[0]
                raise InputError(
                    f"{self.file}, cell {cell}: the formula was never calculated. Open the "
                    "workbook in a spreadsheet program, recalculate and save it, or write values."
                )

    def zero_notes(self, rows: range, columns: Sequence[int]) -> Iterator[Note]:
        """Where a library stored some results, a 0 may be a result or stand for none."""
        formulas = self.marks.formulas.items() if self.marks.awaits_calculation else ()
        if zeros := [at for at, v in formulas if v == "0" and self._is_used(at, rows, columns)]:
            yield Note(
                f"{self.file}, cell {zeros[0]}: the formula's 0 is counted, but may never have "
                "been calculated. To be sure, recalculate the workbook and save it.",
                warning=True,
            )

    def merged_number_notes(self) -> Iterator[Note]:
        texts = ((a, b, self._text(a)) for a, b in self.marks.merged)
        for first, last, _ in [each for each in texts if number_of(each[2]) is not None][:1]:
            yield Note(
                f"{self.file}, cells {first}:{last}: the merged number is taken for the first "
                "of them alone.",
                warning=True,
            )

    def _text(self, cell: Cell) -> str:
        row, column = cell.row - 1, cell.column - self.left
        is_inside = row < self.frame.height and 0 <= column < self.frame.width
        return (self.frame[row, column] if is_inside else None) or ""

    def errors(self, rows: range, columns: Sequence[int]) -> list[Cell]:
        return [cell for cell in self.marks.errors if self._is_used(cell, rows, columns)]

    def first_of(self, errors: Sequence[Cell]) -> str:
        return (
            f"{self.file}, cell {errors[0]}: it holds the error "
            f"{printable(self.marks.errors[errors[0]])} ({plural(len(errors), 'error')} in all)."
        )

    def without(self, cells: Sequence[Cell]) -> "Sheet":
        frame = self.frame.clone()
        for column in {cell.column for cell in cells}:
            rows = [cell.row - 1 for cell in cells if cell.column == column]
            at = column - self.left
            frame.replace_column(at, frame.to_series(at).scatter(rows, None))
        return replace(self, frame=frame)

    def merged(self, rows: range, columns: Sequence[int]) -> list[Span]:
        return [
            (first, last)
            for first, last in self.marks.merged
            if first.row in rows
            and any(first.column <= column + self.left <= last.column for column in columns)
        ]

    def filled_down(self, spans: Sequence[Span]) -> "Sheet":
        """With the value of each merged cell in all the rows of its first column."""
        frame = self.frame.clone()
        for at in {first.column - self.left for first, _ in spans} & set(range(frame.width)):
            origins = list(range(frame.height))
            for first, last in (span for span in spans if span[0].column - self.left == at):
                for row in range(first.row, min(last.row, frame.height)):
                    origins[row] = first.row - 1
            frame.replace_column(at, frame.to_series(at).gather(origins))
        return replace(self, frame=frame)

    def hidden_notes(self, rows: Sequence[int], columns: Sequence[int]) -> Iterator[Note]:
        hidden = ["a hidden sheet"] if self.marks.is_hidden else []
        if found := self.marks.hidden_rows.intersection(rows):
            hidden.append(f"{plural(len(found), 'hidden row')} (first row {min(found):,})")
        spans = self.marks.hidden_columns
        if count := sum(any(column + self.left in span for span in spans) for column in columns):
            hidden.append(plural(count, "hidden column"))
        if hidden:
            yield Note(
                f"Counted {listing(hidden)} of {quoted(self.file)}. A filter leaves nothing out: "
                "delete what should not count.",
                warning=True,
            )
