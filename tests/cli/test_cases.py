"""The small files in ../shared/cases, through the command, against the values listed there."""

import json

import pytest

ILL = "--positive ill --matrix-rows"


@pytest.fixture(scope="module")
def cases(data):
    return data.with_name("cases")


@pytest.mark.parametrize(
    ("command", "metric", "value"),
    [
        ("counted.csv --count count", "accuracy", 0.925),
        ("stray_quotes.csv --quotes literal", "accuracy", 1),
        ("long_replies.csv", "accuracy", 0.75),
        ("caret.csv", "accuracy", 0.75),
        (f"corner_matrix.csv {ILL} predicted", "recall", 0.8),
        (f"headed_matrix.csv {ILL} actual", "recall", 0.8),
        (f"bare_matrix.csv {ILL} actual --label ill --label well", "recall", 0.8),
        ("four_counts.csv", "recall", 0.8),
        ("four_counts.csv --by model", "recall", 0.8),
        ("gold_pred.csv", "accuracy", 0.75),
        ("nested.jsonl --actual truth --predicted output.label", "accuracy", 0.75),
        ("wrapped.json", "accuracy", 0.75),
    ],
)
def test_the_right_value(cli, cases, command, metric, value):
    name, *flags = command.split()
    result = json.loads(cli("report", cases / name, *flags, "--json").stdout)
    assert result["overall"]["metrics"][metric]["value"] == pytest.approx(value)


@pytest.mark.parametrize(
    ("command", "said"),
    [
        ("counted.csv", "--count"),
        ("stray_quotes.csv", "--quotes"),
        (f"corner_matrix.csv {ILL} actual", "rows are predicted"),
        ("headed_matrix.csv --positive ill", "--matrix-rows"),
    ],
)
def test_it_stops_with_the_remedy(cli, cases, command, said):
    name, *flags = command.split()
    assert said in cli("report", cases / name, *flags, status=2).stderr
