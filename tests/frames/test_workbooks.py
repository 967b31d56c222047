"""Cells of a sheet whose stored value is not what a person sees there."""

import zipfile

import pytest
import xlsxwriter

from confusion import frames
from tests.helpers import refused

ROWS = [
    ["actual", "predicted", "site", "w"],
    [1, 1, "north", 1],
    [1, 0, "north", 1],
    [0, 0, "south", 1],
]


@pytest.fixture
def book(tmp_path):
    """The rows in B2:E5 after `change`, with some of the sheet's XML `replaced`."""

    def write(change, replaced=(b"", b""), rows=ROWS):
        with xlsxwriter.Workbook(tmp_path / "draft.xlsx") as workbook:
            sheet = workbook.add_worksheet()
            for i, row in enumerate(rows, 1):
                sheet.write_row(i, 1, row)
            change(sheet)
        path = tmp_path / "rows.xlsx"
        with zipfile.ZipFile(tmp_path / "draft.xlsx") as old, zipfile.ZipFile(path, "w") as new:
            for name in old.namelist():
                new.writestr(name, old.read(name).replace(*replaced))
        return path

    return write


@pytest.mark.parametrize("stored", [b"<v>0</v>", b"<v/>", b""])
def test_a_formula_that_was_never_calculated(book, stored):
    path = book(lambda s: s.write_formula("C3", "=B3"), (b"</f><v>0</v>", b"</f>" + stored))
    with refused("cell C3.*never calculated"):
        frames.count(path, missing="drop")


def test_a_calculated_formula_may_be_zero(book):
    path = book(lambda s: s.write_formula("C3", "=1-B3"), (b' fullCalcOnLoad="1"', b""))
    assert frames.count(path).to_table() == [[1, 0], [2, 0]]


@pytest.mark.filterwarnings("error")
def test_what_is_not_used_stops_nothing(book):
    def change(sheet):
        sheet.write_formula("D3", "=A1", None, "#N/A")
        sheet.write_formula("E3", "=A1")
        sheet.merge_range("D4:E5", "x")

    assert frames.count(book(change, (b"#N/A", b"#SPILL!"))).to_table() == [[1, 0], [1, 1]]


@pytest.mark.parametrize("error", ["#DIV/0!", "#SPILL!"])
def test_an_error_is_named_and_is_never_a_class(book, error):
    path = book(lambda s: s.write_formula("C4", "=A1", None, "#N/A"), (b"#N/A", error.encode()))
    with refused(f"cell C4.*{error}"):
        frames.count(path)
    with pytest.warns(UserWarning, match="taken as missing"):
        assert frames.count(path, missing="drop").to_table() == [[1, 0], [0, 1]]


def test_a_merged_group_holds_for_all_its_rows(book):
    ev = frames.evaluate(book(lambda s: s.merge_range("D3:D4", "north")), by="site")
    assert {group.key: group.matrix.total for group in ev.groups} == {("north",): 2, ("south",): 1}
    assert any("D3:D4" in note.text for note in ev.notes)


def test_a_merged_number_belongs_to_no_one_row(book):
    with refused("E3:E4.*Unmerge"):
        frames.count(book(lambda s: s.merge_range("E3:E4", 2)), weight="w")


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (lambda s: s.set_row(3, options={"hidden": True}), r"1 hidden row \(first row 4\)"),
        (lambda s: s.set_column("C:D", options={"hidden": True}), "1 hidden column"),
    ],
)
def test_what_is_hidden_counts_with_a_warning(book, change, said):
    with pytest.warns(UserWarning, match=said):
        assert frames.count(book(change)).total == 3


@pytest.mark.parametrize(("result", "cause"), [(0, "never calculated"), ("#REF!", "#REF!")])
def test_no_such_cell_is_a_zero_in_a_matrix(book, result, cause):
    rows = [["", "a", "b"], ["a", 4, 1], ["b", 2, 3]]
    with refused(cause):
        frames.count(
            book(lambda s: s.write_formula("C3", "=A1", None, result), rows=rows),
            matrix_rows="actual",
        )


def test_a_zero_among_results_that_a_library_stored(book):
    path = book(lambda s: (s.write_formula("C3", "=B3", None, 1), s.write_formula("C4", "=B4")))
    with pytest.warns(UserWarning, match="cell C4.*may never have been calculated"):
        assert frames.count(path).to_table() == [[1, 0], [1, 1]]


def test_a_merged_count_in_a_matrix(book):
    path = book(lambda s: s.merge_range("C3:D3", 5), rows=[["", "a", "b"], ["a"], ["b", 2, 3]])
    with pytest.warns(UserWarning, match="C3:D3.*merged number"):
        assert frames.count(path, matrix_rows="actual").to_table() == [[5, 0], [2, 3]]
