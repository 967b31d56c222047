"""Folders and patterns: no row that is not current, and no file left out without a word."""

import os

import pytest

from confusion import frames
from confusion._store.atomic import write_all
from tests.helpers import refused

ROW = "actual,predicted\n1,1\n"


@pytest.fixture
def unlistable(monkeypatch):
    """As mode 333 makes a folder called `locked`, which the superuser could list all the same."""

    def guarded(function):
        def call(path="."):
            if not isinstance(path, int) and os.path.basename(os.path.abspath(path)) == "locked":
                raise PermissionError(13, "Permission denied")
            return function(path)

        return call

    for name in ("listdir", "scandir"):
        monkeypatch.setattr(os, name, guarded(getattr(os, name)))


@pytest.mark.parametrize("log", ["_delta_log/0.json", ".hoodie/x", "metadata/snap-1.avro"])
@pytest.mark.parametrize(
    "given", [".", "lake", "lake/t", "lake/t/day=1", "lake/*/*/*.csv", "**/a.csv"]
)
def test_a_table_with_a_log_is_refused_by_every_way_in(file, tmp_path, log, given):
    file("{}", f"lake/t/{log}")
    file(ROW, "lake/t/day=1/a.csv")
    with refused("deleted rows"):
        frames.count(tmp_path / given)


def test_only_a_single_file_of_such_a_table_can_be_named(file):
    file("{}", "t/_delta_log/0.json")
    parts = [file(ROW, "t/a.csv"), file(ROW, "t/b.csv")]
    with refused("deleted rows"):
        frames.count(parts)
    with pytest.warns(UserWarning, match="deleted rows"):
        assert frames.count(parts[0]).total == 1


@pytest.mark.parametrize("given", ["out", "out/*", "out/**/*.csv"])
def test_unfinished_output_is_left_out(file, tmp_path, given):
    for name in ("a.csv", "_temporary/0/b.csv", "_committed_12"):
        file(ROW, f"out/{name}")
    with pytest.warns(UserWarning, match="Left out.*_temporary"):
        assert frames.count(tmp_path / given).total == 1


def test_a_file_with_an_underscore_is_counted_or_named(file, tmp_path):
    file(ROW, "a.csv")
    file(ROW + "0,0\n", "_x.csv")
    with pytest.warns(UserWarning, match="Left out.*_x.csv"):
        assert frames.count(tmp_path).total == 1
    assert frames.count(tmp_path / "*.csv").total == 3


@pytest.mark.usefixtures("unlistable")
@pytest.mark.parametrize("given", ["in", "in/*/*.csv", "in/**/*.csv"])
def test_a_folder_that_cannot_be_listed_is_not_empty(file, tmp_path, given):
    file(ROW, "in/open/a.csv")
    file(ROW, "in/locked/a.csv")
    with refused("Cannot list.*locked"):
        frames.count(tmp_path / given)


@pytest.mark.usefixtures("unlistable")
def test_nor_is_a_history(cli, file, tmp_path):
    file(ROW)
    (tmp_path / "locked").mkdir()
    job = file('files = "rows.csv"\nhistory = "locked"\n', "job.toml")
    assert "Cannot list" in cli("run", job, status=2).stderr


def test_the_drafts_of_a_killed_run_are_removed_by_the_next(file, tmp_path):
    old, _, own = (file("", n) for n in (f".a.{'0' * 12}.tmp", f".b.{'f' * 12}.tmp", ".mine.tmp"))
    for path in (old, own):
        os.utime(path, (0, 0))
    write_all({tmp_path / "c.json": b"{}"})
    assert sorted(os.listdir(tmp_path)) == [f".b.{'f' * 12}.tmp", ".mine.tmp", "c.json"]


def test_an_empty_file_in_a_folder_is_noted(file):
    file("", "days/b.csv")
    folder = file("actual,predicted\n1,1\n0,1\n", "days/a.csv").parent
    assert "b.csv'. Check that the export" in frames.evaluate(folder).notes[0].text


def many_files(file, **odd):
    """Enough for the later ones to be grouped together. `odd` has the last line of some."""
    for i in range(60):
        last = odd.get(f"day{i}", "dog,dog\n")
        folder = file(
            "actual,predicted\ncat,cat\n" + "cat,dog\n" * i + last, f"days/{i:02}.csv"
        ).parent
    return folder


def test_many_files_count_as_each_does_alone(file):
    ev = frames.evaluate(many_files(file, day55="Dog,dog\n", day56="dog,dog"))
    assert ev.matrix.to_table() == [[60, sum(range(60))], [0, 60]]
    assert [each.rows for each in ev.sources] == [i + 2 for i in range(60)]
    assert frames.evaluate(many_files(file)).matrix == ev.matrix


@pytest.mark.parametrize(
    ("last", "cause"),
    [("dog,\n", "57.csv, line 60: the prediction is missing"), ("dog,do", "57.csv' looks cut off")],
)
def test_a_fault_in_one_of_many_files_names_that_file(file, last, cause):
    with refused(cause):
        frames.evaluate(many_files(file, day57=last))
