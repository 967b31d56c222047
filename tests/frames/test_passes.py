"""How often the rows are read, and what an engine sends back."""

import dataclasses
import json
import math
import sqlite3

import duckdb
import ibis
import numpy as np
import polars as pl
import pytest

from confusion import frames
from confusion._counts.kinds import KINDS
from confusion.frames import _opening
from confusion.frames._grouping import engine_frames, in_batches, in_engine
from tests.helpers import refused, stored_without_route

CLASSES = np.array(["a", "b", "c"])
LABELS = {"actual": "y", "predicted": "p"}
SCORES = {"actual": "t", "score": "s"}
PROBABILITIES = {"actual": "y", "probabilities": "p_*"}
SEVERAL = {"actual": "tags", "predicted": "given", "split": ";"}


def synthetic(size):
    generator = np.random.default_rng(0)
    actual = generator.integers(3, size=size)
    # Sixteenths make ties, zeros and few distinct values, and are exact in every type.
    sixteenths = generator.multinomial(16, 0.2 + 0.4 * np.eye(3)[actual]) / 16
    answers = sixteenths.argmax(axis=1)
    marks = generator.random((2, size, 3)) < 0.4
    return pl.DataFrame(
        {
            "y": CLASSES[actual],
            "p": CLASSES[answers],
            "q": CLASSES[generator.integers(3, size=size)],
            **{f"p_{name}": sixteenths[:, i] for i, name in enumerate(CLASSES)},
            "sure": sixteenths.max(axis=1),
            "t": (actual == 0).astype(int),
            "s": sixteenths[:, 0],
            "old": sixteenths[:, 1],
            "fine": generator.random(size),
            "tags": [";".join(CLASSES[row]) for row in marks[0]],
            "given": [";".join(CLASSES[row]) for row in marks[1]],
            "site": generator.choice(["north", "south"], size),
            "age": generator.uniform(18, 90, size),
            "at": (1_770_000_000_000 + generator.integers(3 * 86_400_000, size=size)),
            "w": generator.choice([0, 0.25, 1.75], size),
            "user": generator.integers(40, size=size),
        }
    ).with_columns(
        pl.col("at").cast(pl.Datetime("ms")).cast(pl.Datetime("us")),
        id=pl.int_range(pl.len()),
        some_y=pl.when(pl.col("fine") > 0.1).then("y"),
        some_s=pl.when(pl.col("age") > 22).then("s"),
        answer=pl.when(pl.col("fine") > 0.1).then("p").otherwise(pl.lit("pass")),
        t_said=(pl.col("s") >= 0.5).cast(int),
        t_sure=pl.max_horizontal("s", 1 - pl.col("s")),
    )


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    file = tmp_path_factory.mktemp("rows") / "rows.parquet"
    synthetic(25_000).write_parquet(file)
    return file


@pytest.fixture
def passes(monkeypatch):
    """A list that gains an item each time that a file's rows are read."""
    reads = []

    def open_table(*arguments, open_table=_opening.open_table):
        table = open_table(*arguments)
        return dataclasses.replace(table, batches=lambda: reads.append(1) or table.batches())

    monkeypatch.setattr(_opening, "open_table", open_table)
    return reads


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (LABELS, 1),
        (LABELS | {"baseline": "q", "models": ["answer"], "invalid": "wrong", "weight": "w"}, 1),
        (LABELS | {"time": "at", "bins": {"age": [40]}, "where": "site=north"}, 1),
        (LABELS | {"cluster": "user", "actual": "some_y", "missing": "drop"}, 1),
        (SCORES | {"score": "fine"}, 1),
        (SCORES | {"baseline_score": "old", "id": "id"}, 2),
        (PROBABILITIES | {"actual": "some_y", "missing": "drop", "id": "id", "cluster": "id"}, 2),
        (LABELS | {"confidence": "sure"}, 2),
        (SEVERAL | {"id": "id", "time": "at"}, 2),
        ({"no_actual": True, "score": "fine", "by": "site"}, 2),
        (PROBABILITIES | {"explore": ["age", "old"], "id": "id"}, 4),
        (SEVERAL | {"explore": ["age", "old"], "id": "id"}, 3),  # no slice is worth a recount
    ],
)
def test_a_file_is_read_no_more_often_than_is_promised(path, passes, options, expected):
    frames.evaluate(path, **options)
    assert len(passes) == expected


def test_every_kind_of_count_is_made_from_a_file(path):
    counted = set()
    for options in (
        LABELS | {"baseline": "q", "models": ["answer"], "invalid": "wrong"},
        {"actual": "t", "probabilities": "s", "baseline_score": "old"},
        SEVERAL | {"baseline": "q"},
        {"no_actual": True, "score": "s"},
        {"no_actual": True, "predicted": "t"},
        LABELS | {"judge": "q"},
    ):
        counted |= frames.evaluate(path, **options).overall.kinds.keys()
    assert counted == {kind.key for kind in KINDS} - {"matches", "detections"}  # see test_objects


@pytest.mark.parametrize(
    "options",
    [LABELS | {"invalid": "drop", "predicted": "answer"}, SCORES | {"score": "fine", "time": "at"}],
)
def test_many_clusters_hashed_in_a_second_pass_give_the_same(path, monkeypatch, passes, options):
    options |= {"cluster": "id", "by": "site", "where": "user!=3"}
    expected = frames.evaluate(path, **options).to_json()
    monkeypatch.setattr(in_batches, "MOST_RECORDS_WITH_IDS", 100)
    monkeypatch.setattr("confusion.frames._counting.passes.rows_at_once", lambda *_: 2000)
    assert frames.evaluate(path, **options).to_json() == expected
    assert len(passes) == 1 + 2


def test_weights_in_a_second_pass_add_to_the_same_in_any_order(monkeypatch):
    monkeypatch.setattr(in_batches, "MOST_RECORDS_WITH_IDS", 100)
    monkeypatch.setattr("confusion.frames._counting.passes.rows_at_once", lambda *_: 200)
    rows, options = synthetic(3000), LABELS | {"weight": "fine", "cluster": "id"}
    forwards, backwards = (frames.count(frame, **options) for frame in (rows, rows.reverse()))
    assert forwards == backwards
    cell = rows.filter(y="a", p="a")["fine"]
    assert forwards.cell(actual="a", predicted="a") == math.fsum(cell)


@pytest.fixture(params=["duckdb", "ibis", pytest.param("spark", marks=pytest.mark.spark)])
def in_an_engine(request, tmp_path):
    def convert(frame):
        if request.param == "duckdb":
            return duckdb.from_arrow(frame.to_arrow())
        arrow = frame.to_arrow(compat_level=pl.CompatLevel.oldest())
        if request.param == "ibis":
            frame.write_parquet(file := tmp_path / "rows.parquet")
            return ibis.duckdb.connect().read_parquet(file)
        return request.getfixturevalue("spark").createDataFrame(arrow).cache()

    return convert


@pytest.fixture
def fetched(monkeypatch):
    """The number of records of each GROUP BY that reaches us. Fetching rows fails the test."""
    sizes = []

    def records(self, columns, keys, records=in_engine.EngineRows.records):
        sizes.append(len(columns["lines"]))
        return records(self, columns, keys)

    monkeypatch.setattr(in_engine.EngineRows, "records", records)
    monkeypatch.setattr(engine_frames, "_chunks", lambda *_: pytest.fail("Rows were fetched."))
    return sizes


def assert_close(ours, theirs, where=""):
    """Engines add floats in their own order."""
    if isinstance(ours, dict):
        assert ours.keys() == theirs.keys(), where
        for key in ours:
            assert_close(ours[key], theirs[key], f"{where}.{key}")
    elif isinstance(ours, list):
        assert len(ours) == len(theirs), where
        for one, other in zip(ours, theirs, strict=True):
            assert_close(one, other, where)
    elif isinstance(ours, int | float):
        assert theirs == pytest.approx(ours, rel=1e-7, abs=1e-12), where
    else:
        assert ours == theirs, where


@pytest.mark.parametrize(
    "options",
    [
        LABELS | {"bins": {"age": [30, 60.5]}, "time": "at", "where": "site=north"},
        LABELS | {"cluster": "user", "models": ["q"], "weight": "w"},
        LABELS | {"confidence": "sure", "predicted": "answer", "invalid": "wrong", "by": "site"},
        {"actual": "t", "predicted": "t_said", "confidence": "t_sure", "weight": "w"},
        PROBABILITIES | {"by": "site", "weight": "w", "where": "q!=a"},
        PROBABILITIES | {"actual": "some_y", "missing": "drop", "relabel": {"b": "c"}},
        {"actual": "t", "probabilities": "some_s", "missing": "drop", "time": "at"},
    ],
    ids=[
        "bins",
        "clusters",
        "confidence",
        "two sided",
        "probabilities",
        "unlabelled",
        "one column",
    ],
)
def test_an_engine_counts_as_polars_does_and_sends_no_rows(in_an_engine, fetched, options):
    rows = synthetic(12_000)
    theirs = frames.evaluate(in_an_engine(rows), **options)
    assert 0 < sum(fetched) < len(rows) / 5
    theirs = dataclasses.replace(
        theirs, notes=tuple(n for n in theirs.notes if "zone" not in n.text)
    )
    assert_close(*(json.loads(ev.to_json()) for ev in (frames.evaluate(rows, **options), theirs)))


def test_an_engine_rounds_many_probabilities_to_the_same_grid(fetched):
    generator = np.random.default_rng(0)
    shares = generator.dirichlet([1, 1, 1], 40_000)
    rows = pl.DataFrame({"y": generator.integers(3, size=len(shares)), "p": shares})
    rows = rows.cast({"p": pl.List(pl.Float64)})
    options = {"actual": "y", "probabilities": "p", "labels": [0, 1, 2]}
    ours = frames.evaluate(rows, **options).overall.kinds["rankings"].histograms
    theirs = frames.evaluate(duckdb.from_arrow(rows.to_arrow()), **options)
    assert ours.bits < 32
    assert theirs.overall.kinds["rankings"].histograms == ours


@pytest.mark.parametrize(
    ("options", "is_fetched"),
    [
        (LABELS | {"bins": {"age": [30]}, "time": "at", "cluster": "user"}, False),
        (SCORES | {"score": "fine", "weight": "w"}, False),
        (PROBABILITIES, True),
    ],
)
def test_sqlite_counts_as_polars_does(options, is_fetched):
    rows, connection = synthetic(25_000), sqlite3.connect(":memory:")
    rows.to_pandas().to_sql("predictions", connection, index=False)
    theirs = frames.evaluate(
        ibis.sqlite.from_connection(connection).table("predictions"), **options
    )
    assert stored_without_route(theirs) == frames.evaluate(rows, **options).to_json()
    assert any("were fetched" in note.text for note in theirs.notes) == is_fetched


def test_a_note_says_when_rows_were_fetched():
    rows = duckdb.from_arrow(synthetic(200).to_arrow())
    notes = [note.text for note in frames.evaluate(rows, **LABELS, id="id").notes]
    assert (
        "The columns that are used were fetched from the engine, since it cannot count" in notes[0]
    )


def test_an_engine_refuses_what_a_file_would():
    rows = synthetic(200)
    doubled = duckdb.from_arrow(rows.with_columns(pl.col("p_a") / 2).to_arrow())
    with refused("add up to .* and not to 1"):
        frames.evaluate(doubled, **PROBABILITIES)
    plain = duckdb.from_arrow(rows.with_columns(huge=math.inf).to_arrow())
    with refused("a probability is missing"):
        frames.evaluate(plain, actual="t", probabilities="some_s")
    with refused("finite number"):
        frames.evaluate(plain, **LABELS, bins={"huge": [1]})
    with refused("suggests that there are more"):
        frames.evaluate(plain, actual="t", predicted="t_said", confidence="s")


@pytest.mark.parametrize("convert", [duckdb.from_arrow, lambda table: table], ids=["sql", "arrow"])
@pytest.mark.parametrize(
    ("column", "mark", "null"),
    [("w", math.nan, []), ("w", 9, ["9"]), ("s", -1, ["NA", "-1"]), ("s", math.nan, ["NaN"])],
)
def test_an_engine_takes_a_number_as_missing_where_polars_does(convert, column, mark, null):
    marked = pl.when(pl.col("fine") < 0.1).then(mark).otherwise(column).alias(column)
    rows = synthetic(200).with_columns(marked)
    options = SCORES | {"weight": "w", "null": null, "missing": "drop"}
    expected = frames.evaluate(rows, **options).to_json()
    assert frames.evaluate(convert(rows.to_arrow()), **options).to_json() == expected


def test_a_fault_in_rows_fetched_from_duckdb_is_located():
    rows = synthetic(200).with_columns(w=pl.when(id=6).then(-1.0).otherwise("w"))
    connection = duckdb.connect()
    connection.from_arrow(rows.to_arrow()).create("predictions")
    with refused("row 7: the column 'w' holds '-1.0'"):
        frames.evaluate(connection.table("predictions"), **LABELS, weight="w", id="id")
