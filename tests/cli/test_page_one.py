"""What readers ask first is answered, and in the words that they use."""

import json

import pytest

HIRING = ("--no-actual", "--predicted", "decision", "--favourable", "hired", "--count", "n")


@pytest.fixture
def said(cli):
    """What `confusion report` prints, on one line."""
    return lambda *arguments: " ".join(cli("report", *arguments).stdout.split())


def findings_in(text):
    return text.partition("Findings")[2].partition("By race")[0]


def test_every_group_under_four_fifths_is_named(said, data):
    path = data.parent / "cases/under_four_fifths.csv"
    findings = findings_in(said(path, *HIRING, "--by", "race", "--min-share", 0.02))
    assert "Black" in findings
    assert "Hispanic" in findings


def test_a_group_that_is_left_out_is_named_with_its_counts(said, data):
    path = data.parent / "cases/left_out_group.csv"
    text = said(path, *HIRING, "--by", "sex", "--by", "race", "--min-share", 0.02)
    assert "0 of 19" in findings_in(text)
    assert "Nothing stands out" not in text


def test_a_class_error_has_its_interval(said, data):
    # Wilson's interval for 3 of 13.
    columns = ("--multilabel", "--actual", "actual_*", "--predicted", "dnn_*")
    assert "AF 23.1% (8.2% to 50.3%)" in said(data / "ecg_multilabel.csv", *columns)


def test_selected_is_explained_by_the_favourable_class(said, data, file):
    names = file("label,name\n0,low risk\n1,high risk\n", "names.csv")
    text = said(data / "compas.csv", "--by", "race", "--names", names, "--favourable", "low risk")
    assert "selected means the prediction “low risk”" in text


def test_the_demo_tells_its_drop_once(cli, tmp_path):
    cli("demo", "demo")
    findings = json.loads((tmp_path / "demo/report.json").read_text())["findings"]
    (drop,) = (finding for finding in findings if "Riverside" in finding["text"])
    assert "since 2026-03-26" in drop["headline"]
    assert {"changed", "group_gap"} <= {drop["kind"], *drop["also"]}


def test_four_counts_need_no_file(cli, said):
    text = said("--tp", 10, "--fp", 35, "--fn", 40, "--tn", 15)
    assert "Sensitivity (recall) 20.0%" in text
    assert "worse than guessing" in text
    assert "swapped" in text
    assert "Add --fn and --tn" in cli("report", "--tp", 1, "--fp", 2, status=2).stderr


def test_a_file_in_place_of_a_command_gets_the_command(cli):
    assert "confusion report pets.csv" in cli("pets.csv", status=2).stderr


def test_the_short_help_fits_a_screen_and_the_long_one_has_the_rest(cli):
    short, whole = cli("report", "--help").stdout, cli("report", "--help-all").stdout
    assert len(short.splitlines()) <= 60
    assert "--spellings" not in short
    assert "--spellings" in whole


def test_two_classes_without_a_positive_one_get_a_hint(said, file):
    assert "with --positive" in said(file("actual,predicted\ncat,dog\ndog,dog\n"))
