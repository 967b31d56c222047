"""Files, truth, history and outputs in an S3 server on loopback."""

import datetime
import json
import os
import re
import uuid
from pathlib import Path

import pytest

from confusion import frames
from confusion._store import services
from tests import servers
from tests.helpers import csv_of

pytestmark = pytest.mark.tools
ROWS = "actual,predicted\n" + csv_of(8, 1, 2, 9)


@pytest.fixture(scope="module")
def server():
    with servers.s3() as environment:
        yield environment


class Bucket:
    def __init__(self):
        import boto3

        self.name, self.client = f"b{uuid.uuid4().hex}", boto3.Session().client("s3")
        self.client.create_bucket(Bucket=self.name)
        self.url = f"s3://{self.name}"

    def put(self, key, text):
        self.client.put_object(Bucket=self.name, Key=key, Body=text.encode())

    def get(self, key):
        return self.client.get_object(Bucket=self.name, Key=key)["Body"].read()

    def under(self, prefix):
        listed = self.client.list_objects_v2(Bucket=self.name, Prefix=prefix).get("Contents", [])
        return [each["Key"].removeprefix(prefix) for each in listed]


@pytest.fixture
def bucket(server, monkeypatch):
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    for name, value in server.items():
        monkeypatch.setenv(name, value)
    return Bucket()


def test_folders_and_patterns_are_read_as_on_disk(bucket):
    bucket.put("t/site=a/part-0.csv", ROWS)
    bucket.put("t/site=b/part-0.csv", ROWS)
    bucket.put("t/_SUCCESS", "")
    bucket.put("t/site=a/", "")
    bucket.put("t/_temporary/0/part-0.csv", ROWS)
    for name in ("t", "t/", "t/site=*/*.csv"):
        ev = frames.evaluate(f"{bucket.url}/{name}", by="site")
        assert (ev.rows.counted, [group.key for group in ev.groups]) == (40, [("a",), ("b",)])
    assert ev.sources[0].name == f"{bucket.url}/t/site=a/part-0.csv"


def test_a_table_with_a_log_is_refused(bucket, cli):
    bucket.put("t/part-0.csv", ROWS)
    bucket.put("t/_delta_log/0.json", "{}")
    shown = cli("report", f"{bucket.url}/t/*.csv", status=2).stderr
    assert f"'{bucket.url}/t' is a table with a log" in shown


def test_data_in_a_bucket_is_never_overwritten(bucket, cli):
    bucket.put("a.csv", ROWS)
    bucket.put("b.csv", ROWS)
    for key, cause in (("a.csv", "also an input"), ("b.csv", "may be data")):
        output = f"{bucket.url}/{key}"
        assert cause in cli("report", f"{bucket.url}/a.csv", "-o", output, status=2).stderr
        assert bucket.get(key) == ROWS.encode()


def test_faults_are_named_and_nothing_is_written(bucket, cli, file, monkeypatch):
    def error(*arguments):
        return cli("report", *arguments, "-o", "out.json", status=2).output

    monkeypatch.setenv("CONFUSION_DEBUG", "1")
    assert "There is no file" in error(f"{bucket.url}/absent.csv")
    assert "Cannot write" in error(file(ROWS), "-o", "s3://no-such-bucket/out.html")
    assert "horse" not in error(f"s3://tester:{servers.PASSWORD}@{bucket.name}/a.csv")
    monkeypatch.setattr(services, "PATIENCE", 2)
    monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{servers.free_port()}")
    assert "Cannot reach" in error(f"{bucket.url}/a.csv")
    assert not Path("out.json").exists()


def test_a_refused_login_is_not_taken_for_an_empty_history(bucket, cli, file, monkeypatch):
    from moto import settings

    file(ROWS)
    job = file(f'files = "rows.csv"\nhistory = "{bucket.url}/history"', "job.toml")
    monkeypatch.setattr(settings, "INITIAL_NO_AUTH_ACTION_COUNT", 0)
    shown = cli("run", job, status=2).stderr
    assert "Cannot reach" in shown
    assert servers.PASSWORD not in shown


@pytest.mark.usefixtures("pango")
def test_the_job_in_the_docs(bucket, cli, file):
    page = (Path(__file__).parents[2] / "docs/jobs.md").read_text(encoding="utf-8")
    (text,) = (t for t in re.findall(r"```toml\n(.*?)```", page, re.S) if "s3://" in t)
    job = file(text.replace("s3://models", bucket.url), "job.toml")

    def night(day, found, status):
        """Of 100 frauds in 600 payments, so many are found. 60 labels have not come."""
        date = datetime.date(2026, 3, day)
        logged = date - datetime.timedelta(9)
        flags = "".join(f"{day}-{i},{int(i < found)}\n" for i in range(600))
        labels = "".join(f"{day}-{i},{int(i < 100)},{date}\n" for i in range(600) if i % 10 != 9)
        bucket.put(f"predictions/{logged}.csv", f"payment,flagged\n{flags}")
        bucket.put(f"labels/{logged}/0.csv", f"payment,fraud,decided_at\n{labels}")
        bucket.put(f"labels/{logged}/1.csv", f"payment,fraud,decided_at\n{day}-0,0,{logged}\n")
        cli("run", job, "--as-of", date, status=status)
        result = json.loads(bucket.get(f"history/{date}.json"))
        return [rule["status"] for rule in result["rules"]]

    assert night(10, 90, status=0) == ["warn", "pass"]
    assert night(11, 50, status=0) == ["warn", "warn"]
    assert night(12, 50, status=1) == ["warn", "fail"]
    assert night(12, 90, status=0) == ["warn", "pass"]
    assert bucket.under("history/replaced/") == ["2026-03-12.1.json"]
    assert bucket.get("reports/2026-03-12.pdf").startswith(b"%PDF-")
    assert "confusion_rule_failed" in Path("fraud.prom").read_text()
    added = json.loads(cli("render", f"{bucket.url}/history", "--json").stdout)
    assert added["rows"]["counted"] == 3 * 540
    assert frames.history(f"{bucket.url}/history")["date"].n_unique() == 3
