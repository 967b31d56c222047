"""Columns of every name and type, used or not."""

import datetime
import json
import pickle

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.feather
import pyarrow.parquet
import pytest

import confusion as cf
from confusion import frames
from tests.helpers import refused

TABLE = [[1, 1], [0, 2]]
LABELS = {"actual": ["a", "a", "b", "b"], "predicted": ["a", "b", "b", "b"]}
RECORDS = pl.DataFrame(LABELS).to_dicts()


@pytest.fixture(params=["arrow", "pandas", "arrow pandas", "polars", "duckdb", "parquet", "ipc"])
def source(request, tmp_path):
    """Turns a PyArrow table into each kind of source."""

    def saved(write):
        return lambda table: write(table, tmp_path / "rows") or tmp_path / "rows"

    return {
        "arrow": lambda table: table,
        "pandas": pa.Table.to_pandas,
        "arrow pandas": lambda table: table.to_pandas(types_mapper=pd.ArrowDtype),
        "polars": pl.from_arrow,
        "duckdb": duckdb.from_arrow,
        "parquet": saved(pyarrow.parquet.write_table),
        "ipc": saved(pyarrow.feather.write_feather),
    }[request.param]


@pytest.mark.parametrize(("dtype", "cut"), [(np.float16, 0.1), (np.float32, 0.7)])
def test_a_narrow_score_equals_the_threshold_with_its_digits(source, request, dtype, cut):
    if dtype is np.float16 and request.node.callspec.params["source"] == "duckdb":
        pytest.skip("DuckDB has no float16")
    scores = pa.array(np.array([0.05, cut, 0], dtype), mask=np.array([False, False, True]))
    rows = source(pa.table({"actual": [0, 1, 1], "s": scores}))
    ev = frames.evaluate(rows, score="s", threshold=dtype(cut), missing="drop")
    assert ev.matrix.to_table() == [[1, 0], [0, 1]]


def test_a_null_in_a_dictionary_is_missing(source):
    coded = pa.chunked_array([pa.array(["a", None, "b"]).dictionary_encode()])
    with refused("actual class is missing"):
        frames.count(source(pa.table({"actual": coded, "predicted": ["a", "b", "b"]})))


def test_the_hour_that_repeats_is_two_groups(source):
    # Berlin's clocks went back at 01:00 UTC, so both of these are 02:30 there.
    times = [
        datetime.datetime(2025, 10, 26, hour, 30, tzinfo=datetime.UTC) for hour in (0, 0, 1, 1)
    ]
    column = pa.array(times, pa.timestamp("us", "Europe/Berlin"))
    groups = frames.count_by(source(pa.table({**LABELS, "at": column})), by="at")
    assert [matrix.total for matrix in groups.values()] == [2, 2]


@pytest.mark.parametrize("write", [pyarrow.parquet.write_table, pyarrow.feather.write_feather])
def test_a_zone_may_be_an_offset(tmp_path, write):
    at = pa.array([0] * 4, pa.timestamp("us", "+05:30"))
    write(pa.table({**LABELS, "at": at, "n": [1] * 4}), tmp_path / "rows")
    assert frames.count(tmp_path / "rows").to_table() == TABLE
    assert list(frames.count_by(tmp_path / "rows", by="at")) == [("1970-01-01 05:30:00+05:30",)]


@pytest.mark.parametrize("value", ["INTERVAL 1 DAY", "'infinity'::DATE", "{'a': {'b': now()}}"])
def test_an_unused_column_may_hold_what_python_cannot(tmp_path, value):
    rows = duckdb.sql(f"SELECT 1 actual, 1 predicted, i AS n, {value} AS odd FROM range(4) t(i)")
    rows.write_parquet(str(tmp_path / "rows"))
    assert frames.count(rows).total == frames.count(tmp_path / "rows").total == 4


def test_names_that_a_join_repeats():
    joined = duckdb.sql(
        "SELECT * FROM (SELECT 1 id, 1 actual) a JOIN (SELECT 1 id, 0 predicted) b ON a.id = b.id"
    )
    names = joined.columns
    arrow = pa.table([[1], [1], [1], [0]], names=names)
    for frame in (joined, arrow, pd.DataFrame([[1, 1, 1, 0]], columns=names)):
        assert frames.count(frame).cells == {(1, 0): 1}
        with refused("2 columns called 'id'"):
            frames.count_by(frame, by="id")


def test_numbered_columns_and_a_multiindex():
    frame = pd.DataFrame(LABELS)
    assert frames.count(frame.set_axis([1, 0], axis=1), actual=1, predicted=0).to_table() == TABLE
    frame.columns = pd.MultiIndex.from_tuples([("y", ""), ("model", 1)])
    assert frames.count(frame, actual="y", predicted="model.1").to_table() == TABLE
    with refused("MultiIndex with dots"):
        frames.count(frame, actual="y", predicted=("model", 1))


def test_gold_and_pred_labels_are_a_usual_pair(file):
    assert frames.count(file("gold_label,pred_label\na,b\nb,b\n")).to_table() == [[0, 1], [0, 1]]


def test_printed_indicator_rows_are_not_classes(file):
    with refused("a row has several labels, add --multilabel"):
        frames.count(file("actual,predicted\n[1 0 1],[1 0 1]\n[0 1 0],[0 1 1]\n"))


class TestOrderedGroups:
    def test_the_bins_of_cut(self):
        frame = pd.DataFrame({**LABELS, "age": pd.cut([-20, -5, 5, 50], [-30, -10, 0, 9, 99])})
        order = ["(-30, -10]", "(-10, 0]", "(0, 9]", "(9, 99]"]
        assert [age for (age,) in frames.count_by(frame[::-1], by="age")] == order

    @pytest.mark.parametrize(
        "convert",
        [
            lambda f: f,
            pa.table,
            lambda f: pa.table(f).to_pandas(types_mapper=pd.ArrowDtype),
            duckdb.from_df,
            lambda f: pl.from_pandas(f).cast({"risk": pl.Enum(["low", "mid", "high"])}),
        ],
    )
    def test_the_order_survives(self, convert):
        risk = pd.Categorical(["high", None, "low", "mid"], ["low", "mid", "high"], ordered=True)
        frame = pd.DataFrame({**LABELS, "risk": risk, "site": "north"})
        groups = frames.count_by(convert(frame), by=["site", "RISK"])
        for each in (
            groups,
            groups + groups,
            groups.marginal("RISK"),
            pickle.loads(pickle.dumps(groups)),
        ):
            assert [key[-1] for key in each] == ["low", "mid", "high", None]


class TestNested:
    ROWS = tuple({"y": r["actual"], "out": {"best": {"label": r["predicted"]}}} for r in RECORDS)

    def test_a_dotted_name_reaches_in(self, file, tmp_path):
        arrow = pa.Table.from_pylist(list(self.ROWS))
        pyarrow.parquet.write_table(arrow, tmp_path / "rows.parquet")
        lines = "".join(f"{json.dumps(row)}\n" for row in self.ROWS)
        for rows in (
            file(lines, "a.jsonl"),
            file(lines.replace("\n", "\n\n"), "b.jsonl"),
            file(json.dumps(self.ROWS), "c.json"),
            tmp_path / "rows.parquet",
            arrow,
            duckdb.from_arrow(arrow),
            pl.from_arrow(arrow),
        ):
            assert frames.count(rows, actual="y", predicted="out.best.label").to_table() == TABLE
            with refused("one plain value"):
                frames.count(rows, actual="y", predicted="out")

    def test_a_column_of_that_very_name_goes_first(self, file):
        row = {"actual": "a", "out": {"label": "b"}, "out.label": "a"}
        for rows in (file(json.dumps(row)), pl.DataFrame([row]), pa.Table.from_pylist([row])):
            assert frames.count(rows, predicted="out.label").cells == {("a", "a"): 1}

    @pytest.mark.parametrize("other", ['"refused"', "null", "{}", "[]"])
    def test_a_row_without_the_inner_key_lacks_its_label(self, file, other):
        path = file(f'{{"actual":"a","out":{{"label":"a"}}}}\n{{"actual":"a","out":{other}}}\n')
        with refused("line 2: the prediction is missing"):
            frames.count(path, predicted="out.label")

    @pytest.mark.parametrize("indent", [None, 2])
    def test_records_under_one_key(self, file, indent):
        run = {"run": "r7", "steps": [{"loss": 1}], "results": RECORDS}
        assert frames.count(file(json.dumps(run, indent=indent))).to_table() == TABLE
        with refused("several keys: 'results' and 'train'"):
            frames.count(file(json.dumps({**run, "train": RECORDS}, indent=indent)))

    def test_a_record_that_has_the_columns_is_a_row_whatever_it_holds(self, file):
        assert frames.count(file(json.dumps({**RECORDS[0], "parts": RECORDS}))).total == 1


class TestIgnore:
    TEXT = "actual,predicted\n0,0\n1,0\n-100,\n-100.0,0.37\n"

    def test_rows_are_excluded_with_their_reason(self, file):
        path = file(self.TEXT)
        for rows in (path, pd.read_csv(path), pl.read_csv(path)):
            ev = frames.evaluate(rows, ignore=[-100], labels=[0, 1])
            assert (ev.matrix.to_table(), ev.rows.read) == ([[1, 0], [1, 0]], 4)
            assert [(each.reason, each.rows) for each in ev.rows.excluded] == [
                ("the actual class is '-100', which is ignored", 2)
            ]
            assert cf.Evaluation.from_json(ev.to_json()) == ev

    def test_as_a_flag_and_a_job_key(self, cli, file):
        job = file('files = "rows.csv"\nignore = -100\n', "job.toml")
        for command in (["report", file(self.TEXT), "--ignore", "-100"], ["run", job]):
            assert json.loads(cli(*command, "--json").stdout)["rows"]["counted"] == 2

    def test_predicting_an_ignored_label_is_a_miss(self, file):
        path = file("actual,predicted\n1,1\n1,255\n255,1\n")
        assert frames.count(path, ignore=[255]).cells == {("1", "1"): 1, ("1", None): 1}

    @pytest.mark.parametrize(
        ("ignore", "spellings", "rows"), [("o", None, 2), ("o", "merge", 1), ("PAD", None, 2)]
    )
    def test_a_near_twin_goes_too_only_if_it_is_the_same_class(self, file, ignore, spellings, rows):
        path = file(f"actual,predicted\n{ignore.lower()},O\nO,O\nx,x\n")
        assert frames.count(path, ignore=ignore, spellings=spellings).total == rows

    def test_every_row_may_be_ignored(self, file):
        with refused("no rows to count.*ignored"):
            frames.evaluate(file("actual,predicted\n9,1\n"), ignore=[9])

    def test_a_label_that_never_occurs_is_noted(self):
        ev = frames.evaluate(pl.DataFrame(LABELS), ignore=["c"])
        assert any("'c' to ignore" in note.text for note in ev.notes)
