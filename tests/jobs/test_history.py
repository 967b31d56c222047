"""A history loses nothing, and counts nothing twice."""

import json
import os
from pathlib import Path
from xml.etree import ElementTree

import pytest

import confusion as cf
from confusion import frames, report
from confusion.frames import _read
from tests.helpers import binary, csv_of, refused, words

HEADER = "actual,predicted,day\n"
JOB = 'files = "rows.csv"\nhistory = "h"\n'
RULE = '[[rule]]\nmetric = "recall"\nat_least = 0.5\n'


def days(*numbers, found=8):
    return HEADER + "".join(csv_of(found, 1, 10 - found, 9, f",2026-03-{n:02}") for n in numbers)


def stored(path):
    return cf.Evaluation.from_json(Path(path).read_bytes())


@pytest.fixture
def run(cli, file):
    def run_job(text, *flags, job=JOB, status=0):
        file(text, "rows.csv")
        flags = flags or ("--as-of", "2026-03-01")
        return words(cli("run", file(job, "job.toml"), *flags, status=status))

    return run_job


def test_a_date_that_is_run_again_keeps_each_earlier_result(run, cli):
    contents = []
    for found in (8, 7, 6):
        assert "replaced" not in run(days(1, found=found))
        contents.append(Path("h/2026-03-01.json").read_bytes())
    run(days(1, found=6))  # the very same result loses nothing
    kept = sorted(Path("h/replaced").iterdir())
    assert [path.name for path in kept] == ["2026-03-01.1.json", "2026-03-01.2.json"]
    assert [path.read_bytes() for path in kept] == contents[:2]
    assert json.loads(cli("render", "h", "--json").stdout)["rows"]["counted"] == 20
    assert frames.history("h")["date"].n_unique() == 1


def test_an_empty_export_says_what_it_replaced(run):
    run(days(1), job=JOB + RULE)
    assert "had more rows (20, against 0 now)" in run(HEADER, job=JOB + RULE, status=3)
    assert stored("h/replaced/2026-03-01.1.json").rows.counted == 20


@pytest.mark.parametrize("other", ['title = "B"', "positive = 0", '[about]\nmodel = "v8"'])
def test_another_job_says_what_it_replaced(run, other):
    run(days(1))
    assert "may have come from another job" in run(days(1), job=JOB + other)


def test_a_damaged_result_is_kept_too(run):
    run(days(1))
    Path("h/2026-03-01.json").write_text("{")
    run(days(1))
    assert Path("h/replaced/2026-03-01.1.json").read_text() == "{"


@pytest.mark.parametrize("copies", [1, 9], ids=["fewer rows", "more rows"])
def test_a_backfill_keeps_a_whole_week_that_a_newer_file_has_two_days_of(run, copies):
    job = f'{JOB}time = "day"\nevery = "week"'
    run(days(*range(2, 11)), "--backfill", job=job)
    said = run(days(*[7, 8] * copies, *range(9, 16)), "--backfill", job=job)
    assert "2026-03-02: kept the stored result, since it covers 5 days" in said
    assert [stored(f"h/2026-03-0{day}.json").rows.counted for day in (2, 9)] == [140, 140]
    assert stored("h/replaced/2026-03-09.1.json").rows.counted == 40


def test_a_backfill_keeps_a_whole_day_that_its_file_starts_within(run):
    job = f'{JOB}time = "day"'
    run(days(1, 1, 2, 2, 3), "--backfill", job=job)
    said = run(days(1, 2, 3, 6), "--backfill", job=job)
    assert [stored(f"h/2026-03-0{day}.json").rows.counted for day in (1, 2)] == [40, 20]
    assert "had more rows (40, against 20 now)" in said
    assert "no rows for 2 days: 2026-03-04 to 2026-03-05" in said


@pytest.mark.parametrize("flags", [(), ("--backfill",)])
def test_an_input_that_changes_during_the_run_stops_it(run, monkeypatch, flags):
    def clean_after_a_new_export(*arguments, clean=_read.clean):
        status = os.stat("rows.csv")
        Path("rows.csv").write_text(days(1, found=7))  # of the same size and, below, the same time
        os.utime("rows.csv", ns=(status.st_atime_ns, status.st_mtime_ns))
        return clean(*arguments)

    monkeypatch.setattr(_read, "clean", clean_after_a_new_export)
    assert "changed while it was being read" in run(
        days(1), *flags, job=f'{JOB}time = "day"', status=2
    )
    assert not Path("h").exists()


def test_trailing_windows_are_not_added_twice(run, cli):
    for last in range(7, 14):
        text = days(*range(last - 6, last + 1), found=last - 5)
        run(text, "--as-of", f"2026-03-{last:02}", job=f'{JOB}time = "day"')
    assert "--overlap latest" in words(cli("render", "h", status=2))
    added, latest = (
        cf.Evaluation.from_json(cli("render", "h", "--overlap", way, "--json").stdout)
        for way in ("add", "latest")
    )
    assert (added.rows.counted, latest.rows.counted) == (7 * 7 * 20, 13 * 20)
    # Days 1 to 6 were last seen by the runs of days 7 to 12, and the rest by that of day 13.
    assert latest.matrix.counts("1").tp == sum(range(2, 8)) + 7 * 8


def test_the_latest_result_does_not_cut_a_week_short(file):
    def result(first, last):
        path = file(days(*range(first, last + 1)), f"{last}.csv")
        return frames.evaluate(path, time="day", every="week", as_of=f"2026-03-{last:02}")

    results = [result(2, 8), result(7, 13)]
    for order in (results, results[::-1]):
        assert cf.combine(order, overlap="latest").rows.counted == 12 * 20
    with refused("same date"):
        cf.combine([results[0], results[0]], overlap="latest")


def result_of(day, tp=8, **settings):
    return cf.evaluate(binary(tp, 1, 2, 9), as_of=f"2026-03-{day:02}", **settings)


def test_two_models_for_one_date_are_not_pooled():
    with refused("different models: 'v7' and 'v8'"):
        cf.combine([result_of(1, about={"model": "v7"}), result_of(1, 9, about={"model": "v8"})])
    titled = [result_of(1, title="Old model"), result_of(1, 9, title="New model")]
    with refused("different titles"):
        cf.combine(titled)
    assert cf.combine(titled, overlap="add").rows.counted == 41


def test_page_one_names_a_change_of_model_and_the_missing_days():
    models = {1: "v7", 2: "v7", 4: "v8", 8: "v8"}
    month = cf.combine(result_of(day, about={"model": name}) for day, name in models.items())
    page_one = report.html(month).partition("</section>")[0].replace("&#39;", "'")
    assert "'v7' (2026-03-01 to 2026-03-02) and 'v8' (2026-03-04 to 2026-03-08)" in page_one
    assert "no rows for 4 days: 2026-03-03 and 2026-03-05 to 2026-03-07" in page_one
    assert month.settings.about["model"] == "v7, then v8"


def test_a_weekly_job_lacks_weeks_and_not_days():
    assert not any(note.warning for note in cf.combine(map(result_of, (2, 9, 16))).notes)
    assert "1 week: 2026-03-09" in cf.combine(map(result_of, (2, 16, 23))).notes[0].text


@pytest.mark.parametrize(
    ("text", "more", "cause"),
    [
        ("nothing,useful\n1,1\n", "", "Cannot tell which columns"),
        (days(1), "max_dorp = 0", "no key 'max_dorp'"),
        (days(1), "[about", "not valid TOML"),
    ],
    ids=["input", "key", "syntax"],
)
def test_a_run_that_cannot_run_replaces_the_green_junit_file(run, text, more, cause):
    job = f'{JOB}output = ["junit.xml"]\n{RULE}'
    run(days(1), job=job)
    run(text, job=job + more, status=2)
    [suite] = ElementTree.parse("junit.xml").getroot()
    assert (suite.get("tests"), suite.get("errors")) == ("1", "1")
    assert cause in suite.find("testcase/error").get("message")


def test_an_error_does_not_replace_an_xml_file_of_another_kind(run, file):
    other = file("<data/>", "other.xml")
    run("", job=f'{JOB}output = "other.xml"\n{RULE}', status=2)
    assert other.read_text() == "<data/>"


def test_junit_names_are_unique_and_classes_have_no_dot(run):
    rules = '[[rule]]\nmetric = "mcc"\nat_least = 0.5\nmin_rows = 5\n'
    run(days(1), job=f'{JOB}output = "junit.xml"\n{rules}{rules}min_count = 3')
    cases = [case.attrib for case in ElementTree.parse("junit.xml").iter("testcase")]
    assert len({(case["classname"], case["name"]) for case in cases}) == len(cases) == 4
    assert not any("." in case["classname"] for case in cases)
