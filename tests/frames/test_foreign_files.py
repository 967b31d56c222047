"""A file that we do not read is named for what it is, and one past a limit is refused."""

import bz2
import gzip
import sqlite3
import tarfile
from contextlib import closing

import duckdb
import numpy as np
import polars as pl
import pyarrow.orc
import pytest

from confusion import frames
from confusion.frames._sources import delimited
from tests.helpers import refused

FRAME = pl.DataFrame({"actual": [0, 1], "predicted": [1, 1]})


def database(connect):
    def write(path):
        with closing(connect(str(path))) as connection:
            connection.execute("CREATE TABLE t (actual INT)")

    return write


def tar(path):
    with tarfile.open(path, "w:gz") as archive:
        archive.addfile(tarfile.TarInfo("rows.csv"))


def packed_parquet(path):
    FRAME.write_parquet(path)
    path.write_bytes(gzip.compress(path.read_bytes()))


WRITERS = {
    "SQLite.*Export": database(sqlite3.connect),
    "DuckDB.*Export": database(duckdb.connect),
    "ORC.*Export": lambda path: pyarrow.orc.write_table(
        FRAME.to_pandas().pipe(pyarrow.table), path
    ),
    "bzip2.*Unpack": lambda path: path.write_bytes(bz2.compress(b"actual,predicted\n", 1)),
    "tar archive.*Unpack": tar,
    "compressed Parquet.*Unpack": packed_parquet,
    "inside an archive": lambda path: path.write_bytes(gzip.compress(gzip.compress(b"a,b\n"))),
    "ARFF.*Export": lambda path: path.write_text("% Iris\n\n@RELATION iris\n"),
    "git lfs pull": lambda path: path.write_text("version https://git-lfs.github.com/spec/v1\n"),
    "NumPy matrix.*--label": lambda path: path.write_text(str(np.array([[40, 10], [5, 145]]))),
    "printed NumPy": lambda path: path.write_text(repr(np.eye(2))),
    "Weka.*--matrix-rows": lambda path: path.write_text(
        "=== Confusion Matrix ===\n\n  a  b   <-- classified as\n 40 10 |  a = ill\n"
    ),
}


@pytest.mark.parametrize("said", WRITERS)
@pytest.mark.parametrize("name", ["rows", "rows.parquet"])
def test_it_is_named_with_a_remedy(tmp_path, said, name):
    WRITERS[said](tmp_path / "made")
    with refused(said):
        frames.count((tmp_path / "made").rename(tmp_path / name))


@pytest.mark.parametrize("first", ["ORCID", "PAR1", "ARROW1", "BZh", "12345678DUCK"])
def test_a_header_is_never_taken_for_one(file, first):
    assert frames.count(file(f"{first},actual,predicted\nx,1,1\n")).total == 1


@pytest.mark.parametrize("form", ["{}\n", '{{"actual":1,"predicted":1}}\n{}\n', "[{}]"])
@pytest.mark.parametrize("opening", ["[", '{"x":'])
def test_json_may_be_nested_500_deep(file, form, opening):
    def nested(depth):
        value = opening * depth + "1" + ("]" if opening == "[" else "}") * depth
        return file(form.format(f'{{"actual":1,"predicted":1,"x":{value}}}'))

    assert frames.count(nested(498)).labels == ("1",)
    with refused("500 levels deep, the limit"):
        frames.count(nested(200_000))


@pytest.mark.parametrize("above", ["", "actual,predicted\n"])
def test_a_line_has_a_limit(file, monkeypatch, above):
    monkeypatch.setattr(delimited, "LONGEST_LINE", 1 << 20)
    with refused("line of over 1 MB"):
        frames.count(file(above + "a" * (1 << 20) + ",b\n"))


@pytest.mark.parametrize(
    "above", ["", "actual,predicted\n", "actual,predicted\n" + "a,b\n" * 70_000], ids=len
)
def test_columns_have_a_limit(file, above):
    with refused("1,000,000 columns"):
        frames.count(file(above + "a," * 1_000_000))


def test_separators_inside_a_field_are_no_columns(file):
    assert frames.count(file(f'actual,predicted,x\na,a,"{"0," * 1_000_000}"\n')).total == 1


def test_a_quote_that_never_closes_does_not_take_in_the_whole_file(file):
    with refused("line 2.*limit is 1,000,000 lines"):
        frames.count(file('actual,predicted\na,"b\n' + "a,b\n" * 1_000_000))


@pytest.mark.parametrize("after", ["", "\n"])
def test_a_repeated_json_key_matters_only_if_it_is_used(file, after):
    path = file(f'{{"actual":1,"predicted":1,"id":1,"id":2}}\n{after}' * 2)
    assert frames.count(path).total == 2
    with refused("'id' is there twice"):
        frames.count_by(path, by="id")


def test_half_an_emoji_matters_only_if_it_is_used(file):
    path = file('{"actual":1,"predicted":1,"reply":"\\ud83d"}\n')
    assert frames.count(path).total == 1
    with refused("half a character"):
        frames.count_by(path, by="reply")


@pytest.mark.parametrize("above", ["```json", "// exported", "# exported"])
def test_a_line_above_json_is_named(file, above):
    with refused("line 1.*not JSON"):
        frames.count(file(f'{above}\n{{"actual":1,"predicted":1}}\n'))


@pytest.mark.parametrize("name", ["rows.xlsx", "rows.parquet"])
def test_no_bytes_are_an_empty_file_in_any_format(file, name):
    with refused("is empty"):
        frames.count(file("", name))
