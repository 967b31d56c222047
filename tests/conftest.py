import json
import os
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from typer.testing import CliRunner

from confusion._cli.main import app

DATA = Path(__file__).parents[2] / "shared" / "data"

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    if not DATA.is_dir():
        pytest.skip("the published predictions in ../shared/data are not here")
    return DATA


@pytest.fixture(scope="session")
def expected(data):
    return json.loads((data / "expected.json").read_text())


@pytest.fixture
def file(tmp_path):
    """Writes text or bytes, exactly, and gives the path."""

    def write(content, name="rows.csv"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def cli(tmp_path, monkeypatch):
    """Runs the command in a scratch folder, and checks its exit status."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("CONFUSION_DEBUG", raising=False)

    def run(*arguments, status=0, stdin=None):
        result = CliRunner().invoke(app, list(map(str, arguments)), input=stdin)
        assert result.exit_code == status, result.output
        return result

    return run


@pytest.fixture(scope="session")
def pango():
    from confusion.report._exports.pdf import NoPangoError, load_weasyprint

    try:
        load_weasyprint()
    except NoPangoError as error:
        pytest.skip(str(error))


@pytest.fixture(scope="session")
def spark():
    os.environ.update(SPARK_LOCAL_IP="127.0.0.1", PYSPARK_PYTHON=sys.executable)
    import pyspark
    from pyspark.sql import SparkSession

    os.environ.setdefault("SPARK_HOME", os.path.dirname(pyspark.__file__))
    settings = {"ui.enabled": "false", "driver.host": "127.0.0.1", "sql.shuffle.partitions": "2"}
    builder = SparkSession.builder.master("local-cluster[2,1,1024]")
    session = builder.config(
        map={f"spark.{key}": value for key, value in settings.items()}
    ).getOrCreate()
    yield session
    session.stop()
