import contextlib
import json
import os
import subprocess
import sys

import pytest

import confusion as cf
from confusion._cli import commands
from confusion.report._exports import pdf as _pdf
from tests.helpers import csv_of

ROWS = "actual,predicted\n" + csv_of(10, 35, 40, 15)


def python(*arguments, **options):
    return subprocess.run([sys.executable, *map(str, arguments)], text=True, check=False, **options)


def test_the_compas_audit(cli, data, tmp_path):
    result = cli(
        "report",
        data / "compas.csv",
        "--by",
        "race",
        "--by",
        "sex",
        "-o",
        "a.html",
        "-o",
        "a.json",
        "-o",
        "a.md",
    )
    assert all(rate in result.stdout for rate in ("44.85%", "23.45%", "27.99%", "47.72%"))
    assert result.stderr == ""
    cli("render", "a.json", "-o", "b.html")
    assert (tmp_path / "a.html").read_bytes() == (tmp_path / "b.html").read_bytes()


def test_json_is_alone_on_stdout_and_stdin_is_a_file(cli, file):
    names = file("label,name\n0,well\n1,ill\n", "names.csv")
    flags = [
        "--names",
        names,
        "--label",
        1,
        "--label",
        0,
        "--metric",
        "fbeta(2)",
        "--as-of",
        "2026-01-31",
    ]
    ev = cf.Evaluation.from_json(
        cli("report", "-", *flags, "--json", "-o", "a.html", stdin=ROWS).stdout
    )
    assert (ev.labels, ev.settings.names["1"], str(ev.settings.as_of)) == (
        ("1", "0"),
        "ill",
        "2026-01-31",
    )
    assert ev.metrics["fbeta(2)"].value == 50 / (50 + 160 + 35)


def test_a_threshold_that_keeps_a_metric(cli, file):
    path = file("actual,p\n0,0.1\n1,0.3\n0,0.4\n1,0.7\n")
    stored = json.loads(
        cli("report", path, "--score", "p", "--keep", "precision=1", "--json").stdout
    )
    assert stored["scores"]["choices"][-1] == {
        "metric": "recall",
        "keep": {"precision": 1},
        "threshold": 0.7,
    }


@pytest.mark.parametrize(
    ("arguments", "hint"),
    [
        (["row.csv"], "Did you mean 'rows.csv'"),
        (["rows.csv", "--actual", "actaul"], "Did you mean 'actual'"),
        (["rows.csv", "--positive", "yes"], "Choose from '0' and '1'"),
        (["rows.csv", "--metric", "f_1"], "Did you mean 'f1'"),
        (["rows.csv", "--as-of", "31/01/2026"], "2026-03-31"),
        (["rows.csv", "--keep", "recall"], "recall=0.95"),
        (["rows.csv", "--encoding", "klingon"], "no --encoding"),
        (["rows.csv", "-o", "a.docx"], ".html, .pdf"),
        (["rows.csv", "-o", "a.xml"], "confusion run"),
        (["rows.csv", "-o", "rows.csv/a.html"], "Cannot write"),
    ],
)
def test_a_mistake_is_one_line_and_exit_2(cli, file, tmp_path, arguments, hint):
    file(ROWS)
    result = cli("report", *arguments, "-o", "ok.json", status=2)
    [line] = result.stderr.splitlines()
    assert hint in line
    assert (result.stdout, os.listdir(tmp_path)) == ("", ["rows.csv"])


def test_an_output_never_overwrites_an_input(cli, file, tmp_path):
    text = '[{"actual": 1, "predicted": 1}]'
    (tmp_path / "link.json").symlink_to(file(text, "rows.json"))
    assert "also an input" in cli("report", "rows.json", "-o", "link.json", status=2).stderr
    assert (tmp_path / "rows.json").read_text() == text


def test_a_crash_never_looks_like_a_failed_rule(cli, monkeypatch):
    monkeypatch.setattr(commands, "run_job", lambda *_: 1 / 0)
    assert "Traceback" not in cli("report", "rows.csv", status=2).stderr


def test_a_closed_pipe_never_looks_like_a_failed_rule(file):
    reading, writing = os.pipe()
    os.close(reading)
    result = python("-m", "confusion", "report", file(ROWS), stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert result.returncode == 2


def test_users_text_stays_text_in_the_terminal(cli, file):
    output = cli(
        "report", file("actual,predicted\n[bold]x:smile:,\x1b[2Jy\n\x1b[2Jy,\x1b[2Jy\n")
    ).stdout
    assert "[bold]x:smile:" in output
    assert "\x1b" not in output


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
def test_progress_shows_on_a_terminal(file):
    screen, terminal = os.openpty()
    python(
        "-m",
        "confusion",
        "report",
        file(ROWS),
        stdout=subprocess.DEVNULL,
        stderr=terminal,
        env={**os.environ, "TERM": "xterm"},
    )
    os.close(terminal)
    shown = b""
    with contextlib.suppress(OSError):
        while chunk := os.read(screen, 4096):
            shown += chunk
    os.close(screen)
    assert b"100 rows read" in shown


@pytest.fixture
def _no_pango(monkeypatch, file):
    folder = file("print('advice'); raise OSError('libpango')", "broken/weasyprint.py").parent
    monkeypatch.syspath_prepend(folder)
    monkeypatch.delitem(sys.modules, "weasyprint", raising=False)
    with pytest.raises(_pdf.NoPangoError):
        _pdf.load_weasyprint()


@pytest.mark.usefixtures("_no_pango")
def test_without_pango_the_html_is_still_written(cli, file, tmp_path):
    result = cli("report", file(ROWS), "-o", "a.pdf", "-o", "a.html", status=2)
    assert "PDFs need Pango" in result.stderr
    assert "advice" not in result.stdout
    assert (tmp_path / "a.html").exists()


@pytest.mark.usefixtures("_no_pango")
def test_the_demo_says_that_it_is_synthetic_and_has_one_real_regression(cli, tmp_path):
    result = cli("demo", "out")
    assert "synthetic" in result.stdout
    assert "confusion report FILE" in result.stdout
    assert len(result.stderr.splitlines()) == 1
    verdicts = [
        json.loads(path.read_text())["verdict"]
        for path in sorted(tmp_path.glob("out/history/*.json"))
    ]
    assert verdicts == ["pass"] * 22 + ["fail"] * 6
    [shift, *_] = json.loads(cli("render", "out/history", "--json").stdout)["shifts"]
    assert (shift["key"], shift["since"]) == (["Riverside"], "2026-03-26")
    last = json.loads((tmp_path / "out/report.json").read_text())
    assert [each["column"] for each in last["slices"][0]["where"]] == ["age"]


def test_the_demo_overwrites_no_one_elses_job(cli, file):
    file("files = 'mine.csv'", "job.toml")
    assert "would overwrite" in cli("demo", ".", status=2).stderr


def test_metrics_and_version(cli):
    listed = cli("metrics").stdout
    assert all(metric.name in listed for metric in cf.catalogue)
    assert "tp / (tp + fn)" in cli("metrics", "sensitivity").stdout
    assert cli("--version").stdout == f"confusion {cf.__version__}\n"


@pytest.mark.parametrize(
    ("code", "unloaded"),
    [
        ("import confusion", "polars numpy weasyprint scipy jinja2 msgspec narwhals typer rich"),
        (
            "from confusion._cli.main import app; app(['report', '--help'], standalone_mode=False)",
            "polars numpy weasyprint",
        ),
    ],
)
def test_nothing_heavy_is_loaded_until_it_is_needed(code, unloaded):
    result = python("-c", f"{code}\nimport sys; print(*sys.modules)", capture_output=True)
    loaded = set(result.stdout.splitlines()[-1].split())
    assert "confusion" in loaded
    assert loaded.isdisjoint(unloaded.split())


def test_a_repeated_flag_of_one_value_is_named(cli, file):
    flags = ["--predicted", "actual", "--predicted=predicted", "--label", "0", "--label", "1"]
    result = cli("report", file(ROWS), *flags, "--json", "--json")
    assert json.loads(result.stdout)["reading"]["predicted"] == "predicted"
    assert result.stderr == (
        "warning: --predicted takes one value and is given 2 times. Only the last is used.\n"
    )
