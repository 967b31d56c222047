"""Every kind of frame gives what Polars does."""

import datetime

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import confusion as cf
from confusion import frames
from tests.helpers import binary, by_site, count, refused, stored_without_route


def sample(size=600):
    generator = np.random.default_rng(0)

    def of(*values):
        return pl.Series(values).gather(generator.integers(len(values), size=size))

    return pl.DataFrame(
        {
            "y.true": of(0, 1, 1, 0, None),
            "p": of(0.0, 1.0),
            "old": of(True, False),
            "site name": of("north", " north", "south", None),
            "day": of(datetime.date(2026, 1, 1), datetime.date(2026, 1, 2)),
            "w": of(0.0, 0.25, 1.5, 3.0, None),
            "n": of(0, 1, 5),
            "s": of(0.1, 0.7, 0.9).cast(pl.Float32),
            "fine": generator.random(size),
        }
    )


@pytest.fixture(
    params=[
        "lazy",
        "pandas",
        "nullable pandas",
        "pyarrow",
        "duckdb",
        pytest.param("spark", marks=pytest.mark.spark),
    ]
)
def convert(request):
    if request.param == "spark":
        session = request.getfixturevalue("spark")
        return lambda frame: session.createDataFrame(
            frame.to_arrow(compat_level=pl.CompatLevel.oldest())
        ).repartition(2)
    return {
        "lazy": pl.DataFrame.lazy,
        "pandas": lambda frame: frame.to_pandas(date_as_object=True),
        "nullable pandas": lambda frame: frame.to_pandas(use_pyarrow_extension_array=True),
        "pyarrow": pl.DataFrame.to_arrow,
        "duckdb": lambda frame: duckdb.from_arrow(frame.to_arrow()),
    }[request.param]


@pytest.mark.parametrize(
    "options",
    [
        {"predicted": "p", "by": ["site name", "day"]},
        {"predicted": "p", "baseline": "old", "weight": "w", "count": "n", "by": "site name"},
        {"score": "s", "threshold": 0.7, "weight": "w"},
    ],
    ids=["groups", "weights", "scores"],
)
def test_the_same_result_as_polars(convert, options):
    ours, theirs = (
        frames.evaluate(each, actual="y.true", missing="drop", **options)
        for each in (sample(), convert(sample()))
    )
    assert theirs.to_json() == ours.to_json()


def test_the_same_grid_as_polars(convert):
    frame = sample(25_000)
    ours, theirs = (
        frames.evaluate(each, actual="old", score="fine", threshold=0.3)
        for each in (frame, convert(frame))
    )
    assert not ours.scores.exact
    assert theirs.overall.scores == ours.overall.scores


def test_the_same_refusals_as_polars(convert):
    frame = convert(sample().with_columns(bad=-pl.col("fine")))
    with refused("actual class is missing"):
        frames.count(frame, actual="y.true", predicted="p")
    with refused("A weight is zero, or"):
        frames.count(frame, actual="old", predicted="p", weight="bad")


@pytest.mark.parametrize(
    "options",
    [
        {"cluster": "patient", "invalid": "wrong", "where": "age!=30"},
        {"probabilities": "p", "labels": [0, 1], "cluster": "patient", "by": "site"},
        {"actual": "tags", "predicted": "said", "multilabel": True, "by": "site"},
        {"explore": ["age", "site"], "time": "day", "bins": {"age": [40]}, "id": "patient"},
    ],
    ids=["clusters", "probabilities", "labels", "searches"],
)
def test_every_question_gives_the_same_bytes_as_polars(convert, options):
    i = pl.int_range(600)
    frame = pl.select(
        actual=i % 2,
        predicted=pl.when(i % 60 > 45).then(1 - i % 2).otherwise(i % 2),
        p=pl.concat_list(1 - (i % 7 + 1) / 8, (i % 7 + 1) / 8),
        tags=pl.concat_list(i % 3, i % 5 + 3).list.head(i % 3),
        said=pl.concat_list(i % 3, i % 4 + 3),
        patient=pl.format("p{}", i % 97),
        age=20 + i % 60,
        site=pl.format("s{}", i % 3),
        day=(20_000 + i // 100).cast(pl.Date),
    )
    expected = frames.evaluate(frame, **options).to_json()
    assert stored_without_route(frames.evaluate(convert(frame), **options)) == expected


@pytest.mark.spark
def test_spark_has_two_executors(spark):
    spark.range(100, numPartitions=4).count()
    assert spark.sparkContext._jsc.sc().getExecutorMemoryStatus().size() == 3  # with the driver


def test_polars_counts_what_lists_do():
    frame = sample().drop_nulls()
    expected = count(frame["y.true"].to_list(), frame["p"].to_list(), weights=frame["w"].to_list())
    assert frames.count(frame, actual="y.true", predicted="p", weight="w") == expected


def test_a_frame_keeps_its_types_so_text_never_matches_a_number():
    with refused("mix text|no label in common"):
        frames.count(pd.DataFrame({"actual": ["1", "0"], "predicted": [1, 0]}))


def test_arrow_chunks_may_have_different_categories():
    parts = [
        pa.table({"actual": pa.array([k]).dictionary_encode(), "predicted": [k]}) for k in "ab"
    ]
    assert frames.count(pa.concat_tables(parts)).to_table() == [[1, 0], [0, 1]]


def test_lists_in_a_pandas_column_are_refused():
    with refused("a list of several values"):
        frames.count(pd.DataFrame({"actual": [1], "predicted": [np.array([1, 0])]}))


def test_a_table_has_a_row_for_each_group_or_class():
    groups = by_site(north=binary(3, 1, 1, 5), south=binary(0, 0, 0, 4))
    found = frames.table(groups, [cf.accuracy, "recall"])
    assert found.rows(named=True) == [
        {"site": "north", "accuracy": 0.8, "recall": 0.75},
        {"site": "south", "accuracy": 1, "recall": None},
    ]
    assert frames.table(groups[("north",)], [cf.recall]).rows() == [(0, 5 / 6), (1, 0.75)]


def test_rows_that_come_to_the_driver(convert):
    rows = pl.DataFrame(
        {"actual": [0, 1], "predicted": [1, 1], "day": ["2026-03-01", "2026-03-02"]}
    )
    periods = frames.evaluate(convert(rows), time="day").periods
    assert [(each.key, each.matrix.total) for each in periods] == [
        (("2026-03-01",), 1),
        (("2026-03-02",), 1),
    ]


@pytest.mark.spark
def test_spark_ml_vectors_are_probabilities(spark):
    from pyspark.ml.linalg import Vectors

    rows = [(0, Vectors.dense(0.5, 0.25, 0.25)), (1, Vectors.sparse(3, {1: 0.25, 2: 0.75}))]
    frame = spark.createDataFrame(rows, ["actual", "probability"])
    ev = frames.evaluate(frame, probabilities="probability", labels=[0, 1, 2])
    assert ev.metrics["log_loss"].value == pytest.approx(1.5 * np.log(2))


@pytest.mark.spark
def test_a_collation_does_not_merge_spellings(spark):
    frame = spark.sql(
        "SELECT a COLLATE UTF8_LCASE actual, 'cat' predicted FROM VALUES ('Cat'), ('cat') t(a)"
    )
    assert frames.count(frame, spellings="keep").cells == {("Cat", "cat"): 1, ("cat", "cat"): 1}
