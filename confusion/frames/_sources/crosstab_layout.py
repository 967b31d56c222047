"""Where a finished matrix lies in a file, among titles, margins and other figures."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from confusion._base.errors import InputError
from confusion._base.labels import Label, number_of
from confusion._base.text import quoted
from confusion.frames._sources.header import TextRow
from confusion.frames._sources.headings import Claim, axis_title, rows_by_corner, title_claims
from confusion.frames._sources.totals import up_to_totals
from confusion.frames._sources.usual_names import role_named


@dataclass(frozen=True)
class MatrixBlock:
    """The cells of a matrix, as text."""

    header: list[str]  # the corner, and then the columns' names
    body: list[TextRow]  # each row's name, and then its counts
    claims: Sequence[Claim] = ()
    is_named_by_labels: bool = False  # the file has counts alone, and --label gave the names

    @property
    def column_names(self) -> list[str]:
        return self.header[1:]

    @property
    def row_names(self) -> list[str]:
        return [row.cells[0] for row in self.body]

    @property
    def is_rectangular(self) -> bool:
        return all(len(row.cells) == len(self.header) for row in self.body)


def find_block(
    name: str, grids: Iterable[Sequence[TextRow]], labels: Sequence[Label]
) -> MatrixBlock:
    """The matrix in whichever grid shows it best. A grid is the file as one separator splits it."""
    views = [[row for row in grid if not row.blank] for grid in grids]
    blocks = [block for view in views if (block := _block_of_bare_counts(view, labels))]
    if not blocks:
        blocks = [block for view in views if (block := _block_with_names(view))]
    if not blocks:
        raise InputError(
            f"{quoted(name)} is not a finished matrix: expected a row of class names, and below it "
            "rows that each hold a name and its counts, as CSV or in a sheet."
        )
    # The right separator gives every row the header's width.
    best = max(blocks, key=lambda block: (block.is_rectangular, len(block.header)))
    corner = best.header[0]
    if number_of(corner.strip()) is not None:
        raise InputError(
            f"The corner of {quoted(name)} is the number {corner}, so its rows seem to have no "
            "names. Save the matrix with the classes in its first row and its first column or, "
            "if it holds counts alone, give a --label for each row, in order."
        )
    return best


def with_totals_last(block: MatrixBlock, declared: set[str]) -> tuple[MatrixBlock, list[str]]:
    """The block up to its totals, and the headings of what stood after them, such as an area."""
    if not block.is_rectangular:
        return block, []
    columns, rows = block.column_names, block.row_names
    column_order = up_to_totals(columns, rows, declared)
    row_order = up_to_totals(rows, columns, declared)
    left_out = [name for i, name in enumerate(columns) if i not in column_order]
    left_out += [name for i, name in enumerate(rows) if i not in row_order]

    def reordered(cells: list[str]) -> list[str]:
        return [cells[0], *(cells[i + 1] for i in column_order)]

    body = [TextRow(block.body[i].number, reordered(block.body[i].cells)) for i in row_order]
    return replace(block, header=reordered(block.header), body=body), left_out


def _block_of_bare_counts(rows: Sequence[TextRow], labels: Sequence[Label]) -> MatrixBlock | None:
    """The rows named by `labels`, if they are a square of numbers with one row for each label."""
    names = list(map(str, labels))
    size = len(names)
    has_header = len(rows) == size + 1 and [cell.strip() for cell in rows[0].cells] == names
    if has_header:
        rows = rows[1:]
    counts = [[cell for cell in row.cells if cell.strip()] for row in rows]
    if size < 2 or len(rows) != size or any(len(cells) != size for cells in counts):
        return None
    if any(number_of(cell.strip()) is None for cells in counts for cell in cells):
        return None
    body = [
        TextRow(row.number, [name, *cells])
        for row, name, cells in zip(rows, names, counts, strict=True)
    ]
    return MatrixBlock(["", *names], body, is_named_by_labels=True)


def _block_with_names(rows: Sequence[TextRow]) -> MatrixBlock | None:
    """The header and the named rows below it, without titles and empty margins, if any."""
    if len(rows) < 2:
        return None
    left = _filled_columns(rows[-1])[0]
    right = max(_filled_columns(row)[-1] for row in rows) + 1
    width = right - left
    top = next((i for i, row in enumerate(rows) if _may_be_header(row, left, right)), 0)
    header = rows[top].cells[left:right]
    body = [TextRow(row.number, row.cells[left:right] or [""]) for row in rows[top + 1 :]]
    if width < 2 or not body:
        return None
    if len(header) == width - 1:  # R's write.table leaves the corner out
        header = ["", *header]
    elif _holds_only_a_role(body[0]):  # pandas can put the corner on a line below the header
        corner_row = body.pop(0)
        header = [corner_row.cells[0], *header[1:]]
    if not body:
        return None
    corner_claim = Claim(header[0], rows_by_corner(header[0]))
    titles = title_claims(rows[:top], rows[top + 1 :], left)
    return MatrixBlock(header, body, [corner_claim, *titles])


def _filled_columns(row: TextRow) -> list[int]:
    return [i for i, cell in enumerate(row.cells) if cell.strip()]


def _may_be_header(row: TextRow, left: int, right: int) -> bool:
    """Tells a header from a title, over a matrix that lies in the columns `left:right`."""
    filled = _filled_columns(row)
    reaches_the_right = filled[-1] >= right - 2  # a header without its corner is one cell short
    is_over_counts = len(filled) > 1 or filled[0] > left
    if not (reaches_the_right and is_over_counts):
        return False
    has_one_column_of_counts = right - left <= 2
    return has_one_column_of_counts or not axis_title(row.cells)


def _holds_only_a_role(row: TextRow) -> bool:
    return role_named(row.cells[0]) is not None and not "".join(row.cells[1:]).strip()
