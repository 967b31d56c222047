import errno
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

import confusion as cf
from confusion import frames
from tests.helpers import csv_of, words

JOB = """
files = "days/{date}.csv"
by = ["site"]
output = ["out/{date}.html", "out/{date}.xml"]
history = "history"
min-count = 10

[about]
model = "v7"

[[rule]]
metric = "recall"
each = "group"
max_drop = 0.0
"""
HEADER = "actual,predicted,site\n"


@pytest.fixture
def job(file):
    return file(JOB, "job[1]/job.toml")


@pytest.fixture
def night(cli, file, job):
    def run(day, found=160, status=0, text=None):
        date = f"2026-01-{day:02}"
        rows = csv_of(160, 20, 40, 100 + day, ",a") + csv_of(found, 20, 200 - found, 180, ",b")
        file(HEADER + rows if text is None else text, f"job[1]/days/{date}.csv")
        return cli("run", job, "--as-of", date, status=status)

    return run


def test_a_failed_rule_still_writes_every_report(night, job):
    assert "no previous runs" in night(1).stdout
    assert "site “b” is 50.0% (100 of 200" in " ".join(night(2, found=100, status=1).stdout.split())
    assert "Trend" in (job.parent / "out/2026-01-02.html").read_text()
    suite = ElementTree.parse(job.parent / "out/2026-01-02.xml").find("testsuite")
    assert (suite.get("tests"), suite.get("failures")) == ("2", "1")
    stored = json.loads((job.parent / "history/2026-01-02.json").read_text())
    assert (stored["verdict"], stored["sources"][0]["name"]) == ("fail", "days/2026-01-02.csv")


def test_a_day_without_rows_and_a_vanished_group_are_undetermined(night):
    night(1)
    assert "no rows" in night(2, text=HEADER, status=3).stdout
    assert "has none now" in " ".join(
        night(3, text=HEADER + csv_of(160, 20, 40, 180, ",a"), status=3).stdout.split()
    )
    night(4)


def test_a_rare_positive_class_that_misses_a_day_is_undetermined(cli, file):
    job = file(
        'files = "d.csv"\npositive = "ill"\nhistory = "h"\n[[rule]]\nmetric = "recall"\nat_least '
        "= 0.5",
        "job.toml",
    )
    for day, rows, status in ((1, "ill,ill\nwell,well\n", 0), (2, "well,well\n", 3)):
        file("actual,predicted\n" + rows, "d.csv")
        cli("run", job, "--as-of", f"2026-01-0{day}", status=status)


def test_a_date_can_be_run_again_and_past_dates_filled_in(night, job):
    night(5)
    night(6, found=100, status=1)
    night(6)
    night(2, found=100)
    table = frames.history(job.parent / "history").filter(group="b", metric="recall")
    assert [(d.day, v, r) for d, v, r in table.select("date", "verdict", "value").rows()] == [
        (2, "pass", 0.5),
        (5, "pass", 0.8),
        (6, "pass", 0.8),
    ]


def test_a_pin_is_a_path_from_the_job(night, job):
    night(1)
    night(2, found=150)
    job.write_text(JOB + 'pin = "history/2026-01-01.json"\n')
    assert "pinned" in night(3, found=110, status=1).stdout


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: text[:-99], "damaged"),
        (lambda text: text.replace('"version": 1', '"version": 9'), "version 9"),
        (
            lambda text: text.replace('"as_of":"2026-01-01"', '"as_of":"2025-01-01"'),
            "holds the result of",
        ),
    ],
)
def test_a_bad_file_in_the_history_is_named(night, job, damage, cause):
    night(1)
    path = job.parent / "history/2026-01-01.json"
    path.write_text(damage(path.read_text()))
    message = night(2, status=2).stderr
    assert "2026-01-01.json" in message
    assert cause in message
    night(1, status=2 if "version" in cause else 0)  # running that date again mends it


@pytest.mark.parametrize(
    ("old", "new", "hint"),
    [
        ("history =", "histroy =", "Did you mean 'history'"),
        ("max_drop", "max_dorp", "rule 1: There is no key 'max_dorp'. Did you mean 'max_drop'"),
        ('"recall"', '"recal"', "Did you mean 'recall'"),
        ('"group"', '"groups"', "Did you mean 'group'"),
        ('each = "group"', 'class = "11"', "Did you mean '1'"),
        ("0.0", '"none"', "max_drop cannot be 'none'"),
        ('model = "v7"', "positive = 0", "under [about]"),
        ('history = "history"', "", "Add history"),
        ("[about]", "[about", "not valid TOML"),
    ],
)
def test_a_mistake_in_a_job_is_refused_before_any_output(night, job, old, new, hint):
    job.write_text(JOB.replace(old, new))
    assert hint in night(1, status=2).stderr
    written = {path.suffix for path in job.parent.rglob("*.*")} - {".toml", ".csv"}
    assert written <= {".xml"}  # which holds the error


def test_render_adds_days_with_no_data_at_hand(night, cli, job):
    for day in (1, 2, 3):
        night(day, found=150 + day)
    whole = json.loads(
        cli("report", job.parent / "days", "--by", "site", "--min-count", 10, "--json").stdout
    )
    shutil.rmtree(job.parent / "days")
    month = json.loads(cli("render", job.parent / "history", "--json").stdout)
    assert all(
        month[key] == whole[key] for key in ("rows", "overall", "classes", "groups", "findings")
    )


def test_the_history_that_version_1_stored_is_a_baseline(cli, tmp_path):
    shutil.copytree(Path(__file__).parents[1] / "fixtures/v1", tmp_path / "v1")
    (tmp_path / "today.csv").write_text(
        HEADER + csv_of(160, 20, 40, 180, ",a") + csv_of(100, 20, 100, 180, ",b")
    )
    assert "pools 2 runs" in words(
        cli("run", "v1/job.toml", "today.csv", "--as-of", "2026-02-01", status=1)
    )


@pytest.mark.parametrize(
    "error", [OSError(errno.ENOSPC, "No space left on device"), KeyboardInterrupt()]
)
def test_a_full_disk_or_ctrl_c_leaves_earlier_outputs_whole(night, job, monkeypatch, error):
    def written():
        return {
            path: path.read_bytes()
            for folder in ("out", "history")
            for path in (job.parent / folder).iterdir()
            if path.suffix != ".xml"  # which tells of the error
        }

    night(1)
    before, calls = written(), iter([None, None, error])

    def fsync(_):
        if failure := next(calls, None):
            raise failure

    monkeypatch.setattr(os, "fsync", fsync)
    night(1, found=10, status=2)
    assert written() == before


DIE = """
import os, sys
left = int(sys.argv.pop(1))
def dying(real):
    def step(*arguments):
        global left
        if (left := left - 1) < 0:
            os._exit(137)
        return real(*arguments)
    return step
os.fsync, os.replace = dying(os.fsync), dying(os.replace)
from confusion._cli.main import main
main()
"""


def start(job, *arguments, die_at=99):
    command = [
        sys.executable,
        "-c",
        DIE,
        die_at,
        "run",
        job,
        *arguments,
        "--as-of",
        "2026-01-01",
        "-o",
        job.parent / "o.md",
    ]
    return subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL)


def stored_recall(job):
    return (
        cf.Evaluation.from_json((job.parent / "history/2026-01-01.json").read_bytes())
        .metrics["recall"]
        .value
    )


def test_a_run_killed_at_any_step_of_writing_leaves_the_history_whole(night, job, file):
    night(1)
    other = file(HEADER + csv_of(1, 1, 1, 1, ",a"))
    assert [child.wait() for child in [start(job, other, die_at=step) for step in range(4)]] == [
        137
    ] * 4
    assert stored_recall(job) == 0.8
    night(2)


def test_two_runs_at_once_leave_one_whole_result(job, file):
    files = [file(HEADER + csv_of(tp, 1, 4 - tp, 1, ",a"), f"{tp}.csv") for tp in (1, 3)]
    assert [child.wait() for child in [start(job, each) for each in files]] == [0, 0]
    assert stored_recall(job) in (0.25, 0.75)
    assert len(list((job.parent / "history").glob("*.*"))) == 1


def test_a_fact_may_have_the_name_of_a_newer_key(cli, file):
    file("actual,predicted\n1,1\n0,1\n")
    job = file('files = ["rows.csv"]\n[about]\nsplit = "test"\nmodel = "v7"\n', "job.toml")
    said = cli("run", job).stderr
    assert "'split' stands under [about]" in said
    assert "model" not in said
