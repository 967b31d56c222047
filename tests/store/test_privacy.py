"""What a result keeps of its input, and which files an output may replace."""

import json
import os
import subprocess
import sys
from datetime import date
from pathlib import Path

import polars as pl
import pytest
import xlsxwriter

import confusion as cf
from confusion import frames, report

ROWS = "actual,predicted\n1,1\n0,1\n"


def answered(answers, **options):
    rows = pl.DataFrame({"actual": "a", "predicted": ["a", *answers]}).with_row_index("row")
    return frames.evaluate(rows, invalid="wrong", **options)


def test_a_rare_invalid_answer_is_kept_only_for_examples():
    answers = ["Ask Maria Lopez"] * 4 + ["I cannot say"] * 5
    ev = answered(answers)
    assert ev.invalid.commonest == (("I cannot say", 5),)
    assert "Lopez" not in ev.to_json() + report.html(ev)
    assert "Lopez" in answered(answers, id="row").to_json()
    assert "most often" not in report.html(answered(answers[:4]))


def test_added_results_claim_no_commonest_answer_that_they_cannot_know():
    hidden = [answered([name] * 5 + ["x"] * 4, as_of=date(2026, 3, int(name))) for name in "123"]
    assert cf.combine(hidden).invalid.commonest == ()  # x leads, with 12
    known = [answered(["x"] * 9 + [name], as_of=date(2026, 3, int(name))) for name in "123"]
    assert cf.combine(known).invalid.commonest == (("x", 27),)


def test_escape_bytes_stay_text(cli, file):
    path = file("actual,predicted\n" + "a,a\nb,b\na,\x1b[31mno\x07\n" * 5)
    result = cli("report", path, "--invalid", "wrong", "-o", "r.md", "-o", "r.html")
    assert "31mno" in result.stdout
    for text in (result.stdout, Path("r.md").read_text(), Path("r.html").read_text()):
        assert not {"\x1b", "\x07"} & set(text)


def test_a_result_has_no_absolute_path(cli, file, tmp_path):
    cli("report", file(ROWS, "in/rows.csv"), "-o", "pin.json")
    text = f"files = '{tmp_path}/in/*.csv'\n[[rule]]\nmetric = 'accuracy'\nmax_drop = 0\n"
    job = file(f"{text}pin = '{tmp_path}/pin.json'\n", "jobs/job.toml")
    for stored in (Path("pin.json").read_text(), cli("run", job, "--json").stdout):
        assert tmp_path.name not in stored
        assert json.loads(stored)["sources"][0]["name"] == "rows.csv"


@pytest.mark.parametrize("name", ["today.csv", "today.json", "today.xlsx"])
def test_an_output_replaces_only_our_own(cli, file, name):
    source, output = file(ROWS), file(ROWS, name)
    if name.endswith("xlsx"):
        xlsxwriter.Workbook(output).close()
    before = output.read_bytes()
    assert "may be data" in " ".join(cli("report", source, "-o", output, status=2).stderr.split())
    with pytest.raises(cf.ConfusionError):
        report.write(frames.evaluate(source), output)
    assert output.read_bytes() == before
    output.unlink()
    cli("report", source, "-o", output)
    cli("report", source, "-o", output)


@pytest.mark.skipif(sys.platform != "linux", reason="it limits the size of a file")
def test_json_that_does_not_fit_is_an_error(file, tmp_path):
    import resource

    with (tmp_path / "out.json").open("wb") as out:
        done = subprocess.run(
            [sys.executable, "-B", "-m", "confusion", "report", file(ROWS), "--json"],
            stdout=out,
            stderr=subprocess.PIPE,
            env=os.environ | {"PYTHONUNBUFFERED": "1"},
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)),
            check=False,
        )
    assert done.returncode == 2
