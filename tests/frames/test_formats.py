import datetime
import gzip
import json
import unicodedata
from collections import Counter

import pandas as pd
import polars as pl
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from confusion import frames
from confusion.frames._class_names import read_names
from confusion.frames._sources.text import zstd
from tests.helpers import refused

AWKWARD = [
    "01",
    "1",
    "1.10",
    "1.1",
    "a,b",
    'say "x"',
    "two\nlines",
    "a;b|c\td",
    "猫",
    "é",
    "=1+1",
    "<b>",
    "total",
    "#x",
    "[x]",
    "'",
]


def workbook(path, **sheets):
    with xlsxwriter.Workbook(path, {"strings_to_formulas": False}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for i, row in enumerate(rows):
                sheet.write_row(i, 0, row)
    return path


WRITERS = {
    "csv": pl.DataFrame.write_csv,
    "tsv": lambda frame, path: frame.write_csv(path, separator="\t"),
    "csv.gz": lambda frame, path: path.write_bytes(gzip.compress(frame.write_csv().encode())),
    "csv.zst": lambda frame, path: path.write_bytes(zstd.compress(frame.write_csv().encode())),
    "parquet": pl.DataFrame.write_parquet,
    "parts": lambda frame, path: frame.write_parquet(path, partition_by="site"),
    "arrow": pl.DataFrame.write_ipc,
    "arrows": pl.DataFrame.write_ipc_stream,
    "jsonl": pl.DataFrame.write_ndjson,
    "json": pl.DataFrame.write_json,
    "xlsx": lambda frame, path: workbook(path, Sheet1=[frame.columns, *frame.rows()]),
}


@pytest.mark.parametrize("suffix", WRITERS)
@settings(max_examples=12)
@given(
    st.lists(
        st.tuples(
            *[st.sampled_from(AWKWARD)] * 2, st.sampled_from([*AWKWARD, None]), st.floats(1e-9, 1e6)
        ),
        max_size=12,
    )
)
def test_every_format_gives_its_counts_back(tmp_path_factory, suffix, rows):
    rows = [("x", "x", "x", 1.0), *rows]
    path = tmp_path_factory.mktemp("formats") / f"rows[1].{suffix}"
    WRITERS[suffix](
        pl.DataFrame(rows, schema=["actual", "predicted", "site", "w"], orient="row"), path
    )
    expected = Counter()
    for *key, weight in rows:
        expected[tuple(key)] += weight
    groups = frames.count_by(path, by="site", weight="w")
    found = {(*pair, *key): n for key, m in groups.items() for pair, n in m.cells.items()}
    assert found == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize("suffix", ["parquet", "arrow", "xlsx", "json", "jsonl"])
def test_a_cut_off_file_is_refused(tmp_path, suffix):
    path = tmp_path / f"rows.{suffix}"
    WRITERS[suffix](pl.DataFrame({"actual": [0, 1] * 50, "predicted": [1, 1] * 50}), path)
    path.write_bytes(path.read_bytes()[:-9])
    with refused("cut off"):
        frames.count(path)


@pytest.mark.filterwarnings("ignore:Matched spellings")
def test_several_files_count_as_one_whatever_their_order_and_types(file, tmp_path):
    file("predicted,actual\n1.0,1\n0.0,1\n", "a.csv")
    pl.DataFrame({"Actual": [False], "x": [1], "Predicted": [True]}).write_parquet(
        tmp_path / "b.parquet"
    )
    file('{"actual": 0, "predicted": "0"}\n\n{"predicted": 0, "actual": 0}', "c.jsonl")
    assert frames.count(tmp_path / "*.*").to_table() == [[2, 1], [1, 1]]


def test_a_folder_has_its_partitions_and_leaves_out_markers(file, tmp_path):
    for site in ("a%20b", "__HIVE_DEFAULT_PARTITION__"):
        (tmp_path / f"out/site={site}").mkdir(parents=True)
        pl.DataFrame({"actual": [1], "predicted": [1]}).write_parquet(
            tmp_path / f"out/site={site}/0.parquet"
        )
    file("", "out/_SUCCESS")
    file("x", "out/.0.parquet.crc")
    assert list(frames.count_by(tmp_path / "out", by="site")) == [("a b",), (None,)]
    file("{}", "out/_delta_log/0.json")
    with refused("deleted rows"):
        frames.count(tmp_path / "out")


def test_text_after_many_numbers_in_a_sheet_is_kept(tmp_path):
    rows = [["Title"], [], ["actual", "predicted"], *[[1, 1]] * 1500, [], ["other", 1]]
    assert frames.count(workbook(tmp_path / "a.xlsx", data=rows)).cells == {
        ("1", "1"): 1500,
        ("other", "1"): 1,
    }


def test_a_sheet_is_chosen_only_where_one_fits(tmp_path):
    one, two = [["actual", "predicted"], [1, 1]], [["actual", "predicted"], [0, 0]]
    assert frames.count(workbook(tmp_path / "a.xlsx", notes=[["read me"]], data=one)).total == 1
    path = workbook(tmp_path / "b.xlsx", train=one, test=two)
    with refused("--sheet"):
        frames.count(path)
    with refused("Did you mean 'test'"):
        frames.count(path, sheet="tset")
    assert frames.count(path, sheet="test").labels == ("0",)


def test_json_that_python_wrote(file):
    lines = [json.dumps({"actual": a, "predicted": p}) for a, p in ((1, 1), (float("nan"), 1))]
    with refused("line 2: the actual class is missing"):
        frames.count(file("\n".join(lines)))
    with refused("a list of several values"):
        frames.count(file('{"actual": [1, 0], "predicted": [1]}'))


def test_json_numbers_keep_their_digits(file):
    path = file('{"actual": 1.10, "predicted": 1.1}\n{"actual": 1.1, "predicted": 1.1}\n')
    assert frames.count(path).labels == ("1.1", "1.10")


def test_folders_can_give_every_column(tmp_path):
    frame = pl.DataFrame({"actual": [0, 1, 1], "predicted": [0, 1, 1], "id": [1, 2, 3]})
    frame.to_pandas().to_parquet(tmp_path / "out", partition_cols=["actual", "predicted"])
    assert frames.count(tmp_path / "out").to_table() == [[1, 0], [0, 2]]


def test_dates_and_bytes_equal_their_text_twins(file, tmp_path):
    file("actual,predicted,day\na,a,2024-01-01\n", "a.csv")
    typed = {"actual": [b"a"], "predicted": ["a"], "day": [datetime.datetime(2024, 1, 1)]}
    pl.DataFrame(typed).write_parquet(tmp_path / "b.parquet")
    groups = frames.count_by(tmp_path, by="day")
    assert {key: m.cells for key, m in groups.items()} == {("2024-01-01",): {("a", "a"): 2}}


def test_a_type_with_no_text_is_named(tmp_path):
    frame = pd.DataFrame(
        {"actual": [1], "predicted": [1], "month": pd.period_range("2024-01", periods=1, freq="M")}
    )
    frame.to_parquet(tmp_path / "a.parquet")
    with refused("'month'"):
        frames.count_by(tmp_path / "a.parquet", by="month")


@pytest.mark.parametrize(
    "text", ['idx,label,name\n1,0,"cat, tabby"\n0,1,dog\n', "0\tcat, tabby\n1\tdog,\n"]
)
def test_a_file_of_names(file, text):
    assert read_names(file(text), "utf-8")["0"] == "cat, tabby"


def test_composition_never_matters(file):
    assert (
        len(frames.count(file(f"actual,predicted\né,{unicodedata.normalize('NFD', 'é')}\n")).labels)
        == 1
    )


class TestFinishedMatrix:
    @pytest.mark.parametrize(
        "text",
        [
            "actual,cat,dog\ncat,15,35\ndog,40,10\n",
            "actual,cat,dog,All\ncat,15,35,50\ndog,40,10,50\nAll,55,45,100\n",
            '"","cat","dog","Sum"\n"cat",15,35,50\n"dog",40,10,50\n',
            '"cat"\t"dog"\n"cat"\t15\t35\n"dog"\t40\t10\n',
            "Results\n\n;dog;cat\ncat;35,0;15,0\ndog;10,0;40,0\nTotal;45;55\n",
            "predicted,cat,dog\nactual,,\ncat,15,35\ndog,40,10\n",
        ],
    )
    def test_as_pandas_and_r_write_it(self, file, text):
        assert frames.count(file(text), matrix_rows="actual").to_table() == [[15, 35], [40, 10]]

    def test_in_a_workbook_and_the_other_way(self, tmp_path):
        path = workbook(
            tmp_path / "m.xlsx", m=[[], ["", "", 0, 1], ["", 0, 15, 40], ["", 1, 35, 10]]
        )
        assert frames.count(path, matrix_rows="predicted").to_table() == [[15, 35], [40, 10]]

    def test_not_square(self, file):
        ev = frames.evaluate(file("actual,dog\ncat,5\ndog,95\n"), matrix_rows="actual")
        assert (ev.matrix.to_table(), ev.rows.read) == ([[0, 5], [0, 95]], 100)

    def test_a_class_called_total_can_be_declared(self, file):
        path = file(",none,total\nnone,3,1\ntotal,2,4\n")
        with refused("--label"):
            frames.count(path, matrix_rows="actual")
        assert frames.count(path, matrix_rows="actual", labels=["none", "total"]).total == 10

    @pytest.mark.parametrize(
        ("text", "cause"),
        [
            (",cat,dog\ncat,0.3,0.7\ndog,0.8,0.2\n", "shares"),
            (",cat,dog\ncat,0.0,1.0\ndog,0.0,1.0\n", "shares"),
            (",cat,dog\ncat,30.0,70.0\ndog,80.0,20.0\n", "shares"),
            (",cat,dog\ncat,30%,70%\ndog,80%,20%\n", "shares"),
            (",0,1\ncat,15,35\ndog,40,10\n", "no name in common"),
            (",cat,dog,All\ncat,15,35,51\ndog,40,10,50\n", "add up to 50"),
            ("Predicted label,cat,dog\ncat,15,35\ndog,40,10\n", "corner"),
            ("0,1,2\n5,1,0\n2,7,1\n0,3,9\n", "no names"),
            (",a,b,Overall\na,3,1,4\nb,0,2,2\nOverall,3,3,6\n", "'Overall' is the sum"),
            (",a,b,support\na,3,1,4\nb,0,2,2\n", "'support' is the sum"),
            (",cat,dog\ncat,15,35\ndog,40\n", "cut off"),
            (",cat,dog\ncat,15,-3\ndog,40,1\n", "not a count"),
        ],
    )
    def test_refusals(self, file, text, cause):
        with refused(cause):
            frames.count(file(text), matrix_rows="actual")
