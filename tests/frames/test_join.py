"""Truth that is joined by key gives what one table of both would."""

import duckdb
import ibis
import numpy as np
import polars as pl
import pytest

import confusion as cf
from confusion import frames
from tests.helpers import refused


def whole(rows=600):
    generator = np.random.default_rng(0)
    actual = generator.integers(2, size=rows)
    score = (0.3 * actual + 0.7 * generator.random(rows)).round(2)
    return pl.DataFrame(
        {
            "id": generator.permutation(rows),
            "actual": actual,
            "predicted": (score > 0.5).astype(int),
            "old": generator.integers(2, size=rows),
            "score": score,
            "site": generator.choice(["north", "south"], rows),
            "age": generator.integers(20, 80, rows),
            "w": generator.integers(1, 4, rows),
            "day": [f"2026-03-{day:02}" for day in generator.integers(1, 9, rows)],
            "usage": generator.choice(["public", "private"], rows),
        }
    )


def apart(frame):
    return frame.drop("actual", "usage"), frame.select("id", "actual", "usage").sort("id")


def in_sqlite(frame, name, database):
    types = {pl.Int64: "INTEGER", pl.Float64: "REAL", pl.String: "TEXT"}
    columns = ", ".join(f"{column} {types[type(t)]}" for column, t in frame.schema.items())
    database.con.execute(f"CREATE TABLE {name} ({columns})")
    marks = ", ".join("?" * frame.width)
    database.con.executemany(f"INSERT INTO {name} VALUES ({marks})", frame.rows())
    return database.table(name)


@pytest.fixture(params=["polars", "csv", "parquet", "pandas", "duckdb", "sqlite"])
def evaluate(request, tmp_path):
    """Evaluates two Polars frames, once they are in each kind of source."""
    kind = request.param

    def stored(frame, name, database):
        if kind in ("csv", "parquet"):
            path = tmp_path / f"{name}.{kind}"
            getattr(frame, f"write_{kind}")(path)
            return path
        if kind == "sqlite":
            return in_sqlite(frame, name, database)
        if kind == "duckdb":
            return duckdb.from_arrow(frame.to_arrow())
        return frame.to_pandas() if kind == "pandas" else frame

    def run(predictions, truth, on="id", **options):
        database = ibis.sqlite.connect() if kind == "sqlite" else None
        left, right = stored(predictions, "p", database), stored(truth, "t", database)
        return frames.evaluate(left, truth=right, on=on, **options)

    return run


def excluded(ev):
    return {each.reason: each.rows for each in ev.rows.excluded}


def notes(ev):
    return " ".join(note.text for note in ev.notes)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"by": ["site", "usage"], "weight": "w"},
        {"score": "score", "baseline": "old", "predicted": "predicted"},
        {"where": ["usage=public", "age>=40"], "time": "day", "count": "w"},
        {"bins": {"age": [40]}, "cluster": "id", "id": "id"},
        {"probabilities": "score", "explore": "age"},
    ],
    ids=lambda options: "-".join(options),
)
@pytest.mark.parametrize("lacks_some", [False, True])
def test_a_join_equals_one_table(evaluate, options, lacks_some):
    frame = whole()
    predictions, truth = apart(frame)
    if lacks_some:
        key = pl.col("id")
        predictions, truth = predictions.filter(key >= 20), truth.filter(key < 570)
        frame = frame.filter(key >= 20, key < 570)
        options = {**options, "missing": "drop"}
    joined, expected = evaluate(predictions, truth, **options), frames.evaluate(frame, **options)
    assert joined.matrix.to_table() == expected.matrix.to_table()
    assert [(g.key, g.matrix.to_table()) for g in joined.groups] == [
        (g.key, g.matrix.to_table()) for g in expected.groups
    ]
    for name, estimate in expected.metrics.items():
        assert joined.metrics[name].value == pytest.approx(estimate.value)
    assert cf.Evaluation.from_json(joined.to_json()).to_json() == joined.to_json()


def test_every_row_is_accounted_for(evaluate):
    predictions, truth = apart(whole())
    predictions, truth = predictions.filter(pl.col("id") >= 20), truth.filter(pl.col("id") < 570)
    with refused("no truth: 30.*no prediction: 20.*--missing drop"):
        evaluate(predictions, truth)
    # A truth with no prediction is no wrong answer, whatever is done with those.
    ev = evaluate(predictions, truth, missing="drop", invalid="wrong")
    assert excluded(ev) == {"the actual class is missing": 30, "the prediction is missing": 20}
    assert (ev.rows.read, ev.rows.counted) == (600, 550)


def test_a_filter_on_both_tables_leaves_out_the_truth_of_other_days(evaluate):
    frame = whole()
    predictions = frame.filter(day="2026-03-02").select("id", "predicted", "day")
    ev = evaluate(predictions, frame.select("id", "actual", "day"), where="day=2026-03-02")
    assert excluded(ev) == {"'day' is not '2026-03-02'": 600 - len(predictions)}


def test_both_tables_may_call_their_column_label(evaluate):
    submission = pl.DataFrame({"id": [1, 2, 3], "label": ["a", "b", "b"]})
    solution = pl.DataFrame({"id": [3, 2, 1], "label": ["a", "b", "a"]})
    ev = evaluate(submission, solution, actual="label", predicted="label")
    assert ev.matrix.to_table() == [[1, 1], [0, 1]]


PREDICTIONS = pl.DataFrame({"id": [1, 2, 3], "predicted": [1, 1, 0]})


def corrections(versions):
    return pl.DataFrame({"id": [1, 1, 2, 2, 3], "actual": [0, 1, 1, 1, 0], "v": versions})


@pytest.mark.parametrize(
    "versions",
    [
        [9, 10, 1, 1, None],
        ["9", "10", "1", "2", "1"],
        ["2026-03-01T12:00+02:00", "2026-03-01T11:00Z", *["2026-03-01T00:00Z"] * 3],
    ],
)
def test_the_latest_label_counts(evaluate, versions):
    ev = evaluate(PREDICTIONS, corrections(versions), latest="v")
    assert ev.matrix.to_table() == [[1, 0], [0, 2]]
    assert "replaced 2 rows of the truth, and corrected 1 label" in notes(ev)


def test_repeated_keys_are_refused_and_shown(evaluate):
    with refused("truth has the key '[12]'.*--latest"):
        evaluate(PREDICTIONS, corrections([1, 2, 1, 2, 1]))
    for versions in ([1, 1, 1, 2, 1], [None, 1, 1, 2, 1]):
        with refused("several rows for the key '1'"):
            evaluate(PREDICTIONS, corrections(versions), latest="v")
    with refused("predictions have the key '1'"):
        evaluate(PREDICTIONS[[0, 0, 1, 2]], corrections([1, 2, 1, 2, 1]), latest="v")


def test_an_empty_key_matches_nothing(evaluate):
    predictions = pl.DataFrame({"id": ["a", None, None], "predicted": [1, 1, 0]})
    truth = pl.DataFrame({"id": ["a", None], "actual": [1, 0]})
    ev = evaluate(predictions, truth, missing="drop")
    assert excluded(ev) == {"the actual class is missing": 2, "the prediction is missing": 1}


def test_a_key_of_two_columns(evaluate):
    predictions = pl.DataFrame({"a": ["1", "11"], "b": ["12", "2"], "predicted": [0, 1]})
    truth = pl.DataFrame({"a": ["11", "1"], "b": ["2", "12"], "actual": [1, 0]})
    assert evaluate(predictions, truth, on=["a", "b"]).metrics["accuracy"].value == 1


def test_leading_zeros_matter(evaluate):
    predictions = pl.DataFrame({"id": ["007", "7"], "predicted": [0, 1]})
    truth = pl.DataFrame({"id": ["7", "007"], "actual": [1, 0]})
    assert evaluate(predictions, truth).metrics["accuracy"].value == 1


def test_text_joins_integers_only_where_nothing_is_lost(file):
    truth = pl.DataFrame({"id": [7, 8], "actual": [1, 0]})
    ev = frames.evaluate(file("id,predicted\n 8,0\n7,1\n"), truth=truth, on="id")
    assert ev.metrics["accuracy"].value == 1
    with refused("number in one table, and text such as '007'"):
        frames.evaluate(file("id,predicted\n8,0\n007,1\n"), truth=truth, on="id")
    with refused("may have been rounded"):
        frames.evaluate(PREDICTIONS, truth=truth.with_columns(id=2.0**53), on="id")


def test_when_almost_nothing_matches_a_key_of_each_side_is_shown(evaluate):
    predictions, truth = apart(whole())
    predictions = predictions.with_columns(pl.format("row-{}", "id").alias("id"))
    with refused(r"Only 0 of 600.*such as 'row-\d+'.*such as '\d+'"):
        evaluate(predictions, truth.cast({"id": pl.String}), missing="drop")


def test_a_prediction_that_is_in_two_files_is_refused(file):
    parts = [file("id,predicted\n1,1\n", "a.csv"), file("id,predicted\n2,0\n1,1\n", "b.csv")]
    with refused("predictions have the key '1'"):
        frames.evaluate(parts, truth=file("id,actual\n1,1\n2,0\n"), on="id")


def test_a_gap_in_the_truth_is_not_blamed_on_the_predictions(file):
    truth = file("id,actual\n2,0\n1,\n", "t.csv")
    with refused("row of the truth that matches .*p.csv, line 2"):
        frames.evaluate(file("id,predicted\n1,1\n2,0\n", "p.csv"), truth=truth, on="id")


def test_a_row_with_no_truth_yet_is_not_a_row_with_no_labels(file):
    predictions = file("id,tags\n1,a;b\n2,a\n3,b\n", "p.csv")
    truth = file("id,tags\n1,a;b\n2,\n4,a\n", "t.csv")
    options = {"actual": "tags", "predicted": "tags", "split": ";", "missing": "drop"}
    ev = frames.evaluate(predictions, truth=truth, on="id", **options)
    assert excluded(ev) == {"the truth is missing": 1, "the prediction is missing": 1}
    assert ev.metrics["subset_accuracy"].value == 0.5


def test_an_engine_does_the_join_itself():
    predictions, truth = (duckdb.from_arrow(frame.to_arrow()) for frame in apart(whole()))
    assert "fetched" not in notes(frames.evaluate(predictions, truth=truth, on="id", by="site"))
    assert "fetched" in notes(frames.evaluate(predictions, truth=truth.pl(), on="id"))


@pytest.mark.spark
def test_spark_does_the_join_itself(spark):
    predictions = spark.createDataFrame([*PREDICTIONS.rows(), (4, 0)], PREDICTIONS.columns)
    truth = spark.createDataFrame(corrections([1, 2, 1, 2, 1]).rows(), ["id", "actual", "v"])
    ev = frames.evaluate(predictions, truth=truth, on="id", latest="v", missing="drop")
    assert ev.matrix.to_table() == [[1, 0], [0, 2]]
    assert "fetched" not in notes(ev)


def test_days_that_share_a_file_of_truth_add(file):
    truth = file("id,actual\n1,1\n2,0\n3,1\n4,0\n", "t.csv")
    days = [
        frames.evaluate(file(rows, f"{day}.csv"), truth=truth, on="id", missing="drop", as_of=day)
        for day, rows in (
            ("2026-03-01", "id,predicted\n1,1\n2,0\n"),
            ("2026-03-02", "id,predicted\n3,0\n4,0\n"),
        )
    ]
    assert cf.combine(days).matrix.to_table() == [[2, 0], [1, 1]]


def test_repeated_ids_are_noticed():
    frame = whole()
    assert "Ids repeat" not in notes(frames.evaluate(frame, id="id"))
    assert "Ids repeat: in 7 rows" in notes(frames.evaluate(pl.concat([frame, frame[:7]]), id="id"))
