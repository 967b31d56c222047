"""Tonight is compared with earlier nights on the same classes, groups and days."""

import datetime
import json

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import confusion as cf
from confusion import frames
from tests.helpers import csv_of, table


@pytest.fixture
def night(cli, file):
    def run(job, day, text, status=0):
        file(text, "day.csv")
        path = file(f'files = "day.csv"\nhistory = "h"\n{job}', "job.toml")
        result = cli("run", path, "--as-of", f"2026-01-0{day}", "--json", status=status)
        return cf.Evaluation.from_json(result.stdout)

    return run


@pytest.mark.parametrize("versions", [(["2.0"], ["2.0", "2.1"]), (["2.0", "2.1"], ["2.0", "3.0"])])
def test_a_group_is_the_same_with_and_without_its_decimals(night, cli, versions):
    job = 'by = "v"\n[[rule]]\nmetric = "recall"\neach = "group"\nmax_drop = 0\nmin_count = 100'
    for day, found in enumerate((160, 100, 101), 1):
        first, *others = versions[day > 1]
        rows = csv_of(found, 20, 200 - found, 180, f",{first}")
        rows += "".join(csv_of(8, 1, 2, 9, f",{version}") for version in others)
        ev = night(job, day, f"actual,predicted,v\n{rows}", status=int(day > 1))
    [check] = ev.rules[0].checks
    assert (check.baseline.value, check.since) == (0.8, datetime.date(2026, 1, 2))
    month = cf.Evaluation.from_json(cli("render", "h", "--json").stdout)
    assert [g.matrix.total for g in month.groups if g.key[0] in ("2", "2.0")] == [1200]
    assert month.groups[0].key == ("2.0",)


def test_a_class_is_the_same_with_and_without_its_decimals(night, cli, file):
    job = 'positive = "2.0"\n[[rule]]\nmetric = "recall"\nmax_drop = 0'
    days = [
        "actual,predicted\n" + "1.0,1.0\n" * 100 + "2.0,2.0\n" * 100,
        "actual,predicted\n" + "1.0,1.0\n" * 100 + "2.0,2.0\n2.0,2.5\n" * 50 + "2.5,2.5\n",
    ]
    night(job, 1, days[0])
    assert night(job, 2, days[1], status=1).rules[0].checks[0].drop.value == 0.5
    whole = frames.evaluate([file(text, f"{i}.csv") for i, text in enumerate(days)], positive="2.0")
    month = cf.Evaluation.from_json(cli("render", "h", "--json").stdout)
    assert (month.matrix, month.positive) == (whole.matrix, "2.0")


def test_scores_of_classes_with_decimals_add(file):
    def result(name, rows):
        path = file(f"actual,s,g\n{rows}", name)
        return frames.evaluate(path, score="s", positive="2.5", labels=["1.0", "2.5"], by="g")

    total = cf.combine([result("a", "1.0,0.2,1.0\n2.5,0.9,1.5\n"), result("b", "1.0,0.7,1.0\n")])
    assert (total.labels, total.scores.roc_auc.value) == (("1.0", "2.5"), 1)
    assert [group.key for group in total.groups] == [("1.0",), ("1.5",)]


def tagged(day, wrong, rare):
    """Of 1,000 rows, some lack the label a. Each of the `rare` labels is right in one row."""
    actual = [["a", "b"]] * 1000 + [[f"rare{i}"] for i in range(rare)]
    counts = cf.count_multilabel(actual=actual, predicted=[["b"]] * wrong + actual[wrong:])
    return cf.evaluate(counts, as_of=f"2026-01-0{day}")


@pytest.mark.parametrize("metric", ["hamming_loss", "macro(f1)", "macro(recall)"])
def test_more_labels_neither_hide_a_drop_nor_make_one(metric):
    rules = [cf.Rule(metric=metric, max_drop=0)]
    tripled = cf.check(tagged(2, 300, rare=10), rules, history=[tagged(1, 100, rare=0)])
    assert tripled.verdict == "fail"
    assert cf.check(tagged(2, 100, rare=0), rules, history=[tagged(1, 100, rare=10)])


def test_the_drop_is_over_the_labels_that_it_names():
    rules = [cf.Rule(metric=name, max_drop=0) for name in ("hamming_loss", "macro(recall)")]
    outcome = cf.check(tagged(2, 300, rare=10), rules, history=[tagged(1, 100, rare=0)])
    hamming, macro = (rule.checks[0] for rule in outcome.rules)
    assert hamming.drop.value == pytest.approx(300 / 1010 / 12 - 100 / 1000 / 12)
    assert macro.drop.value == pytest.approx((0.9 + 1) / 2 - (0.7 + 1) / 2)
    assert "over the 2 labels that both have" in macro.text


def test_a_hard_class_that_is_absent_does_not_hide_a_drop():
    before = table([[900, 100, 0], [100, 900, 0], [400, 400, 200]])
    after = table([[750, 250], [250, 750]])
    history = [cf.evaluate(before, positive=1, as_of="2026-01-01")]
    rule = cf.Rule(metric="balanced_accuracy", max_drop=0)
    [check] = cf.check(cf.evaluate(after), [rule], history=history).rules[0].checks
    assert (check.status, check.drop.value) == ("fail", pytest.approx(0.15))


@pytest.mark.parametrize("way", ["drop", "wrong", "error"])
def test_a_class_without_rows_today_is_still_a_valid_answer(night, way):
    job = f'invalid = "{way}"\n[[rule]]\nmetric = "accuracy"\nat_least = 0.9'
    night(job, 1, "actual,predicted\n" + "cat,cat\ndog,dog\nfox,fox\n" * 5)
    ev = night(job, 2, "actual,predicted\n" + "cat,cat\ndog,fox\n" * 5, status=1)
    assert ev.matrix.cell(actual="dog", predicted="fox") == 5
    assert ev.metrics["accuracy"].value == 0.5


def test_the_positive_class_is_a_valid_answer_with_no_history(cli, file):
    path = file("actual,predicted\nham,ham\nham,spam\n")
    result = cli("report", path, "--positive", "spam", "--invalid", "drop", "--json")
    assert json.loads(result.stdout)["overall"]["metrics"]["accuracy"]["value"] == 0.5


@pytest.mark.parametrize("time", ["2026-03-15 01:30+05:30", "2026-03-15 23:30-03:30"])
@pytest.mark.parametrize("form", ["pandas", "pyarrow", "parquet", "objects"])
def test_a_time_with_an_offset_is_on_the_day_that_it_shows(time, form, tmp_path):
    frame = pd.DataFrame({"t": pd.to_datetime([time, None]), "actual": 1, "predicted": 1})
    source = frame if form == "pandas" else pa.Table.from_pandas(frame)
    if form == "parquet":
        pq.write_table(source, source := tmp_path / "rows.parquet")
    if form == "objects":
        times = [datetime.datetime.fromisoformat(t) for t in (time, "2026-03-15 23:59-08:00")]
        source = frame.assign(t=times)
    ev = frames.evaluate(source, time="t", missing="drop")
    assert [period.key for period in ev.periods] == [("2026-03-15",)]


@pytest.mark.spark
def test_sparks_days_are_in_the_zone_of_its_session(spark):
    zone = spark.conf.get("spark.sql.session.timeZone")
    frames.evaluate(spark.sql("SELECT current_timestamp() t, 1 actual, 1 predicted"), time="t")
    spark.conf.set("spark.sql.session.timeZone", "Asia/Kolkata")
    try:
        rows = spark.sql("SELECT timestamp'2026-03-15 01:30:00' t, 1 actual, 1 predicted")
        ev = frames.evaluate(rows, time="t")
    finally:
        spark.conf.set("spark.sql.session.timeZone", zone)
    assert ev.periods[0].key == ("2026-03-15",)
    assert any("Asia/Kolkata" in note.text for note in ev.notes)
