"""Counts that were made elsewhere: a cell to a row, a matrix, or TN, FP, FN and TP."""

import duckdb
import pandas as pd
import polars as pl
import pytest

import confusion as cf
from confusion import frames
from tests.frames.test_formats import WRITERS
from tests.helpers import refused

CELLS = {("ill", "ill"): 40, ("ill", "well"): 10, ("well", "ill"): 5, ("well", "well"): 145}


def counts(name="count"):
    rows = [(*pair, n) for pair, n in CELLS.items()]
    return pl.DataFrame(rows, schema=["actual", "predicted", name], orient="row")


class TestACellToARow:
    @pytest.mark.parametrize("name", ["count", "Freq", "n", "count(*)", "count_star()", "len", "0"])
    def test_it_stops_and_names_the_flag(self, file, name):
        path = file(counts(name).write_csv())
        with refused("table of counts.*--count"):
            frames.count(path)
        assert cf.accuracy(frames.count(path, count=name)) == 185 / 200

    @pytest.mark.parametrize("suffix", WRITERS)
    def test_in_every_format_and_with_groups_that_are_not_used(self, tmp_path, suffix):
        both = counts().join(pl.DataFrame({"site": ["north", "south"]}), how="cross")
        WRITERS[suffix](both, tmp_path / f"counts.{suffix}")
        with refused("--count"):
            frames.count(tmp_path / f"counts.{suffix}")

    @pytest.mark.parametrize(
        "convert",
        [pl.DataFrame.lazy, pl.DataFrame.to_pandas, lambda f: duckdb.from_arrow(f.to_arrow())],
    )
    def test_in_a_frame(self, convert):
        with refused("count="):
            frames.count(convert(counts()))

    def test_with_row_numbers_and_shares(self, file):
        table = counts("n").with_columns(prop=pl.col("n") / 200).to_pandas()
        with refused("--count 'n'"):
            frames.count(file(table.to_csv()))

    def test_with_a_row_in_each_file(self, file, tmp_path):
        for i in range(4):
            file(counts()[i].write_csv(), f"part-{i}.csv")
        with refused("--count"):
            frames.count(tmp_path)

    @pytest.mark.parametrize("odd", ["1e+05", "NA", "", '"1,040"'])
    def test_with_a_count_as_r_or_a_spreadsheet_writes_it(self, file, odd):
        with refused("table of counts"):
            frames.count(file(f"actual,predicted,Count of id\na,a,{odd}\na,b,3\nb,b,9\n"))

    @pytest.mark.parametrize("cells", [3, 4])
    @pytest.mark.parametrize("folds", [[1], [1, 2]])
    def test_under_any_other_name_it_gets_a_warning(self, cells, folds):
        table = pl.DataFrame({"fold": folds}).join(counts("patients").head(cells), how="cross")
        with pytest.warns(UserWarning, match="--count 'patients'"):
            frames.count(table)

    def test_a_single_row_has_no_shape_to_be_refused_for(self):
        with pytest.warns(UserWarning, match="--count 'size'"):
            assert frames.count(counts("size").head(1)).total == 1

    @pytest.mark.filterwarnings("error")
    @pytest.mark.parametrize("more", [{"id": pl.int_range(8)}, {"text": pl.Series([*"stuvwxyz"])}])
    def test_an_ordinary_column_called_count_is_not_one(self, more):
        rows = pl.concat([counts(), counts()]).with_columns(**more)
        assert frames.count(rows).to_table() == [[2, 2], [2, 2]]


class TestHeadings:
    @pytest.mark.parametrize(
        "text",
        [
            ",Predicted ill,Predicted well\nActual ill,40,10\nActual well,5,145\n",
            "n=200,Predicted: ill,Predicted: well,Total\n"
            "Actual: ill,40,10,50\nActual: well,5,145,150\n",
            ",pred_ill,pred_well\ntrue_ill,40,10\ntrue_well,5,145\n",
            ",ill (predicted),well (predicted)\nill,40,10\nwell,5,145\n",
            "Actual \\ Predicted,ill,well\nill,40,10\nwell,5,145\n",
            "Predicted →,ill,well\nill,40,10\nwell,5,145\n",
            "actual ↓ predicted →,ill,well\nill,40,10\nwell,5,145\n",
            ",,Predicted,\n,,ill,well\nActual,ill,40,10\n,well,5,145\n",
            "TrueLabel,ill,well\nill,40,10\nwell,5,145\n",
            "Columns are predicted\n,ill,well\nill,40,10\nwell,5,145\n",
            ",Predicted class,\n,ill,well\nill,40,10\nwell,5,145\n",
        ],
    )
    def test_they_must_agree_with_the_flag(self, file, text):
        assert frames.count(file(text), matrix_rows="actual").cells == CELLS
        with refused("says that the rows are actual"):
            frames.count(file(text), matrix_rows="predicted")
        with refused("--matrix-rows"):
            frames.count(file(text))

    def test_a_corner_names_the_rows_first(self, file):
        path = file("predicted/actual,ill,well\nill,40,5\nwell,10,145\n")
        with refused("corner"):
            frames.count(path, matrix_rows="actual")
        assert frames.count(path, matrix_rows="predicted").cells == CELLS

    def test_classes_may_start_with_such_words(self, file):
        path = file(",true a,true b\ntrue a,1,2\ntrue b,3,4\n")
        assert frames.count(path, matrix_rows="actual").labels == ("true a", "true b")

    @pytest.mark.parametrize(
        "text",
        ["40,10\n5,145\n", "4.0e+01 1.0e+01\n5.0e+00 1.45e+02\n", "ill,well\n40,10\n5,145\n"],
    )
    def test_a_bare_grid_takes_the_declared_classes(self, file, text):
        assert frames.count(file(text), matrix_rows="actual", labels=["ill", "well"]).cells == CELLS
        for labels in (None, ["ill", "well", "unsure"]):
            with refused("a --label for each row"):
                frames.count(file(text), matrix_rows="actual", labels=labels)


class TestFourCounts:
    ONE = "model,TN,FP,FN,TP\nforest,145,5,10,40\n"

    def test_one_row_is_a_matrix(self, file):
        path = file(self.ONE)
        for source in (path, pd.read_csv(path), pl.read_csv(path)):
            assert frames.count(source).to_table() == [[145, 5], [10, 40]]
        assert frames.evaluate(path).sources[0].rows == 1

    @pytest.mark.parametrize(
        "options",
        [
            {},
            {"positive": "ill"},
            {"positive": "0"},
            {"positive": "ill", "labels": ["ill", "well"]},
        ],
    )
    def test_tp_stands_for_the_positive_class(self, file, options):
        assert frames.evaluate(file(self.ONE), **options).overall.metrics["recall"].value == 0.8

    def test_more_rows_are_groups_and_never_added_unasked(self, file):
        path = file(self.ONE + "tree,1,2,3,4\n")
        assert frames.count_by(path, by="model")[("tree",)].to_table() == [[1, 2], [3, 4]]
        assert any("add up the rows" in n.text for n in frames.evaluate(path, by="model").notes)
        with refused("--by, from 'model'"):
            frames.count(path)
        with refused("sum of the others"):
            frames.count_by(file(self.ONE + "Total,145,5,10,40\n"), by="model")

    def test_a_share_is_no_count(self, file):
        with refused("line 2.*whole number"):
            frames.count(file("tn,fp,fn,tp\n0.7,0.1,0.1,0.1\n"))

    def test_labels_go_first(self, file):
        assert frames.count(file("actual,predicted,tn,fp,fn,tp\n1,1,0,0,0,1\n")).total == 1
