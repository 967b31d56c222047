"""`--database` and `--sql`, against real databases."""

import json
import socket
import sqlite3
import sys

import duckdb
import pytest

from confusion._store import services
from tests import servers

SETUP = """
CREATE TABLE log (id INTEGER, day DATE, site TEXT, actual INTEGER, predicted INTEGER, p FLOAT8);
INSERT INTO log VALUES (1, '2026-03-01', 'a', 1, 1, 0.9), (2, '2026-03-01', 'a', 1, 0, 0.4),
    (3, '2026-03-01', 'b', 0, 0, 0.1), (4, '2026-03-02', 'b', 0, 1, 0.6);
"""
ALL = "SELECT * FROM log"


@pytest.fixture(scope="module")
def postgres():
    import psycopg

    with servers.postgres() as url:
        with psycopg.connect(url) as connection:
            connection.execute(SETUP)
        yield url


@pytest.fixture(params=["sqlite", "duckdb", pytest.param("postgres", marks=pytest.mark.tools)])
def url(request, tmp_path):
    if request.param == "postgres":
        return request.getfixturevalue("postgres")
    path = tmp_path / "log.db"
    if request.param == "sqlite":
        sqlite3.connect(path).executescript(SETUP).connection.close()
    else:
        duckdb.connect(path).execute(SETUP).close()
    return f"{request.param}://{path}"


def cells(result):
    """With labels as text, which is how a file has them."""
    slices = (result["overall"], *result["groups"], *result["periods"])
    return [[list(map(str, cell)) for cell in each["cells"]] for each in slices]


@pytest.mark.parametrize(
    "flags",
    [
        ["--by", "site"],
        ["--score", "p", "--weight", "id", "--time", "day", "--cluster", "site"],
        ["--probabilities", "p", "--where", "id<9", "--bins", "id=3"],
    ],
)
def test_a_query_gives_what_its_rows_do_in_a_file(cli, url, file, flags):
    rows = duckdb.connect().execute(SETUP).sql(ALL).pl().write_csv()
    of_query = json.loads(cli("report", "--database", url, "--sql", ALL, *flags, "--json").stdout)
    of_file = json.loads(cli("report", file(rows), *flags, "--json").stdout)
    assert cells(of_query) == cells(of_file)


@pytest.mark.tools
@pytest.mark.parametrize("flag", ["--score", "--probabilities"])
def test_postgres_rounds_many_scores_as_polars_does(cli, postgres, file, flag):
    query = """SELECT i % 2 AS actual, CAST(i * 7919 % 30011 + 1 AS FLOAT8) / 30013
        / (1 + i % 3 * 1e6) AS p FROM generate_series(1, 30000) AS t(i)"""
    rows = file(duckdb.sql(query).pl().write_csv())
    of_query, of_file = (
        json.loads(cli("report", *source, flag, "p", "--json").stdout)["overall"]["metrics"]
        for source in (("--database", postgres, "--sql", query), (rows,))
    )
    for name, estimate in of_file.items():
        assert of_query[name]["value"] == pytest.approx(estimate["value"], abs=1e-9)


def test_a_job_records_its_query_and_no_secret(cli, url, file, monkeypatch, tmp_path):
    monkeypatch.setenv("WAREHOUSE", url)
    job = file(
        """database = "$WAREHOUSE"
        sql = "SELECT * FROM log WHERE day = '{date-9}' AND site NOT LIKE '%{x}';"
        history = "history"
        output = ["out.html", "out.json"]""",
        "job.toml",
    )
    shown = cli("run", job, "--as-of", "2026-03-10").output
    result = json.loads((tmp_path / "out.json").read_text())
    page = (tmp_path / "out.html").read_text()
    assert result["rows"]["counted"] == 3
    assert "day = '2026-03-01'" in result["sources"][0]["query"]
    assert "Query: SELECT * FROM log" in page
    assert "fetched" not in shown
    assert servers.PASSWORD not in f"{shown}{result}{page}"
    cli("run", job, "--as-of", "2026-03-11")
    assert json.loads(cli("render", "history", "--json").stdout)["rows"]["counted"] == 4


def test_truth_in_a_file_joins_a_query(cli, url, file):
    truth = file("id,label\n1,1\n2,0\n3,0\n4,1\n")
    query = ("--database", url, "--sql", "SELECT id, predicted FROM log")
    result = json.loads(cli("report", *query, "--truth", truth, "--on", "id", "--json").stdout)
    assert result["overall"]["metrics"]["accuracy"]["value"] == 1


def test_faults_are_named_and_nothing_is_written(cli, url, tmp_path):
    def error(sql):
        return cli("report", "--database", url, "--sql", sql, "-o", "out.json", status=2).stderr

    assert "no rows to count" in error(f"{ALL} WHERE id < 0")
    assert "The query failed" in error("SELECT * FROM nowhere")
    error("DELETE FROM log")
    assert not (tmp_path / "out.json").exists()
    assert "4 counted" in cli("report", "--database", url, "--sql", ALL).stdout


def test_a_missing_file_is_not_created(cli, tmp_path):
    shown = cli("report", "--database", "sqlite://typo.db", "--sql", ALL, status=2).stderr
    assert "There is no file" in shown
    assert not (tmp_path / "typo.db").exists()


@pytest.mark.tools
@pytest.mark.parametrize(
    "password", ["wrong-horse", "wrong%40horse", "wrong/horse?x#y", "wr@horse"]
)
def test_a_refused_login_shows_no_password(cli, postgres, password, monkeypatch):
    monkeypatch.setenv("CONFUSION_DEBUG", "1")
    url = postgres.replace(servers.PASSWORD, password)
    shown = cli("report", "--database", url, "--sql", ALL, status=2).output
    assert "Cannot connect" in shown
    assert "horse" not in shown


@pytest.mark.tools
def test_a_server_that_never_answers_is_given_up_on(cli, monkeypatch):
    monkeypatch.setattr(services, "PATIENCE", 2)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"postgres://tester@127.0.0.1:{silent.getsockname()[1]}/x"
        assert "no answer" in cli("report", "--database", url, "--sql", ALL, status=2).stderr


def test_a_missing_extra_gets_its_command(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "ibis", None)
    monkeypatch.setitem(sys.modules, "fsspec", None)
    shown = cli("report", "--database", "sqlite://x.db", "--sql", ALL, status=2).stderr
    assert "pip install 'confusion-audit[sql]'" in shown
    assert "pip install 'confusion-audit[cloud]'" in cli("report", "s3://b/x.csv", status=2).stderr
