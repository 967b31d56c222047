import datetime
import json
from dataclasses import replace

import duckdb
import numpy as np
import polars as pl
import pytest

import confusion as cf
from benchmarks import searches
from confusion import frames, report
from tests.helpers import csv_of, kinds, refused

JOB = """
files = "rows.csv"
time = "day"
by = "site"
history = "history"
output = ["out/{date}.xml", "last.html"]

[[rule]]
fresh = true

[[rule]]
metric = "recall"
each = "group"
max_drop = 0
"""


def text(days=range(10, 20), broken=range(16, 20)):
    def day(n):
        found = 40 if n in broken else 80
        return csv_of(80, 10, 20, 90 + n, f",a,2026-03-{n}") + csv_of(
            found, 10, 100 - found, 90, f",b,2026-03-{n}"
        )

    return "actual,predicted,site,day\n" + "".join(map(day, days))


def dates_of(values, **options):
    frame = pl.DataFrame({"t": values}).with_columns(actual=1, predicted=1)
    return [each.key[0] for each in frames.evaluate(frame, time="t", **options).periods]


def test_a_shift_is_dated_stored_and_drawn(file):
    ev = frames.evaluate(file(text()), time="day", by="site")
    first = json.loads(ev.to_json())["shifts"][0]
    assert [first[key] for key in ("metric", "by", "key", "since")] == [
        "recall",
        ["site"],
        ["b"],
        "2026-03-16",
    ]
    assert (first["before"]["value"], first["after"]["value"]) == (0.8, 0.4)
    assert [each.key for each in ev.shifts] == [("b",), ()]
    assert kinds(ev)[0] == "shift"
    assert cf.Evaluation.from_json(ev.to_json()) == ev
    assert "From 80.0% to 40.0% on 2026-03-16" in report.html(cf.Evaluation.from_json(ev.to_json()))


def test_a_fault_that_is_mended_is_two_shifts(file):
    ev = frames.evaluate(file(text(range(10, 30), range(15, 24))), time="day", by="site")
    assert sorted(each.since.day for each in ev.shifts if each.key) == [15, 24]


def test_results_add_and_engines_agree(file):
    options = {"time": "day", "by": "site"}
    parts = (
        frames.evaluate(file(text(days), f"{days[0]}.csv"), **options)
        for days in (range(10, 16), range(16, 20))
    )
    month, whole = cf.combine(parts), frames.evaluate(file(text()), **options)
    assert (month.periods, month.shifts) == (whole.periods, whole.shifts)
    frame = pl.read_csv(file(text()), try_parse_dates=True)
    expected = frames.evaluate(frame, **options).to_json()
    for other in (frame.to_pandas(), duckdb.from_arrow(frame.to_arrow())):
        assert frames.evaluate(other, **options).to_json() == expected


@pytest.mark.parametrize("size", [1, 10])
def test_noise_names_no_shift(size):
    generator = np.random.default_rng(0)
    assert sum(bool(searches.shift(generator, 0, size)) for _ in range(8)) <= 1


@pytest.mark.parametrize(
    "values",
    [
        ["2026-03-04", "2026-03-14"],
        ["2026-03-04T23:59:59.5+05:30", "2026-03-14 00:00:00Z"],
        ["2026/3/4", "20260314"],
        ["04/03/2026", "14/03/2026 9:30"],
        ["3/4/26", "3/14/26 9:30 PM"],
        ["4.3.2026", "14. 3. 2026"],
        ["4-Mar-26", "Saturday, March 14th, 2026"],
        ["Wed Mar  4 10:00:00 UTC 2026", "14 March 2026"],
        [20260304, 20260314],
        [datetime.date(2026, 3, 4), datetime.date(2026, 3, 14)],
        [datetime.datetime(2026, 3, 4, 23, 59), datetime.datetime(2026, 3, 14)],
    ],
    ids=str,
)
def test_dates_as_they_are_written(values):
    assert dates_of(values) == ["2026-03-04", "2026-03-14"]
    assert dates_of(values, every="week") == ["2026-03-02", "2026-03-09"]
    assert dates_of(values, every="month") == ["2026-03-01"]


def test_a_day_is_in_the_zone_of_its_column():
    times = pl.Series([datetime.datetime(2026, 3, 4, 20)]).dt.replace_time_zone("UTC")
    frame = pl.DataFrame(
        {"t": times.dt.convert_time_zone("Asia/Tokyo"), "actual": 1, "predicted": 1}
    )
    ev = frames.evaluate(frame, time="t")
    assert ev.periods[0].key == ("2026-03-05",)
    assert any("Asia/Tokyo" in note.text for note in ev.notes)


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        (["04/03/2026", "05/03/2026"], "day or the month first"),
        (["14/03/2026", "03/14/2026"], "month first in '03/14/2026'"),
        (["2026-03-04", "2026-02-30"], "row 2.*no date"),
        (["26-03-01", "26-03-20"], "year first"),
        ([1772600000], "count of seconds"),
        (["2026-03-04", None], "time is missing"),
    ],
)
def test_dates_that_cannot_be_read_stop_the_run(values, cause):
    with refused(cause):
        dates_of(values)


def test_a_backfill_equals_running_each_period_in_turn(cli, file):
    file(text(), "at once/rows.csv")
    at_once, in_turn = file(JOB, "at once/job.toml"), file(JOB, "in turn/job.toml")
    said = cli("run", at_once, "--backfill", status=1).stdout
    for day in range(10, 20):
        file(text([day]), "in turn/rows.csv")
        cli("run", in_turn, "--as-of", f"2026-03-{day}", status=int(day >= 16))
        ours, theirs = (
            cf.Evaluation.from_json((job.parent / f"history/2026-03-{day}.json").read_text())
            for job in (at_once, in_turn)
        )
        assert replace(ours, sources=()) == replace(theirs, sources=())
    assert ours.rules[1].checks[0].since == datetime.date(2026, 3, 16)
    page_one = (at_once.parent / "last.html").read_text().partition("</section>")[0]
    for shown in (
        " ".join(said.split()),
        page_one,
        (at_once.parent / "out/2026-03-19.xml").read_text(),
    ):
        assert "The check has failed since 2026-03-16" in shown
    month = json.loads(cli("render", at_once.parent / "history", "--json").stdout)
    assert month["shifts"][0]["since"] == "2026-03-16"


def test_a_backfill_of_probabilities_takes_each_periods_rows(cli, file):
    file("actual,p,day\n0,0.2,13/1/26\n1,0.9,13/1/26\n0,0.6,2/2/26\n1,0.7,2/2/26\n", "rows.csv")
    job = file('files = "rows.csv"\nprobabilities = "p"\ntime = "day"\nhistory = "h"', "job.toml")
    last = json.loads(cli("run", job, "--backfill", "--json").stdout)
    assert last["settings"]["as_of"] == "2026-02-02"
    assert last["overall"]["metrics"]["brier"]["value"] == pytest.approx((0.36 + 0.09) / 2)
    assert (
        "time" in cli("run", file('files = "rows.csv"', "bare.toml"), "--backfill", status=2).output
    )


def test_a_file_is_not_new_for_having_been_taken_by_periods(cli, file):
    file(text(range(10, 13)), "rows.csv")
    job = file(JOB, "job.toml")
    cli("run", job, "--backfill")
    assert "byte for byte" in cli("run", job, "--as-of", "2026-03-20", status=1).stdout
    assert "same input" in cli("render", job.parent / "history", status=2).output


def test_a_backfill_goes_on_through_odd_periods_and_says_what_has_no_date(cli, file):
    days = ["ham,ham", "spam,ham\nham,ham", ",ham", "ham,spam\nham,ham"]
    lines = [f"{row},2026-03-1{i}" for i, own in enumerate(days) for row in own.split("\n")]
    file("\n".join(["actual,predicted,day", *lines, "ham,ham,"]), "rows.csv")
    options = 'time = "day"\npositive = "spam"\nmissing = "drop"\ninvalid = "drop"\nhistory = "h"'
    job = file(f'files = "rows.csv"\n{options}', "job.toml")
    last = json.loads(cli("run", job, "--backfill", "--json").stdout)
    assert (last["invalid"]["rows"], last["overall"]["metrics"]["accuracy"]["value"]) == (0, 0.5)
    assert any("lack a date" in note["text"] for note in last["notes"])
    assert len(list(job.parent.glob("h/*.json"))) == 4


def test_an_undetermined_run_does_not_restart_a_failure():
    history, rule = [], cf.Rule(metric="recall", at_least=0.9)
    for day, (tp, fn) in enumerate([(10, 0), (5, 5), (0, 0), (5, 5)], 1):
        ev = cf.evaluate(cf.Counts(tp=tp, fn=fn, fp=1, tn=9), as_of=f"2026-01-0{day}")
        history.append(cf.check(ev, [rule], history=history).evaluation)
    assert history[-1].rules[0].checks[0].since == datetime.date(2026, 1, 2)


def test_a_shift_quotes_the_stretch_that_it_names(data):
    ev = frames.evaluate(data.parent / "cases/dip.csv", count="n", time="day")
    texts = [finding.text for finding in ev.findings if finding.kind == "shift"]
    assert texts
    found = {1: 95, 2: 50, 3: 0, 4: 30, 5: 30}
    for shift in ev.shifts:
        days = range(shift.since.day, shift.until.day + 1 if shift.until else 6)
        assert shift.after_support.part == sum(found[day] for day in days)
        assert any(f"from {shift.since} on" in text for text in texts) <= (shift.until is None)
    assert all("too few days" in text for text in texts)


def test_a_dip_is_one_finding_with_both_its_dates(file):
    ev = frames.evaluate(file(text(range(10, 30), range(15, 24))), time="day", by="site")
    [said] = (finding.text for finding in ev.findings if finding.kind == "shift")
    assert "was lower from 2026-03-15 to 2026-03-23: 40.0% (360 of 900)" in said
    assert "It then moved to 80.0% on 2026-03-24" in said


def test_a_shift_in_accuracy_that_comes_from_the_mix_of_classes_says_so():
    rows = [
        (f"2026-03-{day}", *cell)
        for day in range(10, 30)
        for cats in [400 if day >= 20 else 100]
        for cell in (("cat", "cat", cats // 2), ("cat", "dog", cats // 2), ("dog", "dog", 600))
    ]
    frame = pl.DataFrame(rows, ["day", "actual", "predicted", "n"], orient="row")
    ev = frames.evaluate(frame, time="day", count="n")
    assert "“cat” went from 14.3% to 40.0% of the rows" in ev.findings[0].text
