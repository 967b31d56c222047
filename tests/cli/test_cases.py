"""The small files in ../shared/cases, through the command, against the values listed there."""

import json

import pytest

ILL = "--positive ill --matrix-rows"
ONE_ITEM = "one_item.jsonl --actual target --invalid wrong --predicted"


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
        ("ignored_prediction.csv --ignore O --invalid drop", "accuracy", 0.5),
        ("ignored_prediction.csv --ignore O --invalid drop", "invalid_rate", 0),
        ("ignored_prediction.csv --ignore O --invalid error", "accuracy", 0.5),
        ("ignored_macro.csv --ignore 0 --metric macro(jaccard)", "macro(jaccard)", 5 / 6),
        ("tie.csv --actual actual --probabilities p_*", "recall", 1),
        ("versions.csv --where v=1.1", "accuracy", 1),
        ("versions.csv --where v=1.10", "accuracy", 0),
        ("printed_lists.csv --multilabel", "micro(f1)", 1),
        ("printed_lists.csv", "accuracy", 1),
        ("one_hot.csv --actual *_won --probabilities p_*", "accuracy", 1),
        (f"{ONE_ITEM} resps", "accuracy", 1 / 3),
        (f"{ONE_ITEM} resps", "invalid_rate", 1 / 3),
        (f"{ONE_ITEM} resps.0", "accuracy", 1 / 3),
        ("list_excluded.jsonl --where kind=choice", "accuracy", 0.5),
        ("matrix_with_area.csv --matrix-rows predicted", "accuracy", 388 / 400),
        ("two_days_counted.csv --count n", "accuracy", 0.925),
        ("unlabelled_tags.csv --split ; --null NA --missing drop", "micro(precision)", 1),
        ("low_risk.csv --actual actual --probabilities p --count n", "calibration_error", 0.15),
        ("no_final_newline.csv --bins age=50", "accuracy", 2 / 3),
        ("r_table.txt", "accuracy", 2 / 3),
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
        ("thousands.csv --bins income=30000", "thousands"),
        ("one_hot.csv --actual *_won --probabilities p_* --multilabel", "Leave out --multilabel"),
        ("list_excluded.jsonl", "'actual.0'"),
        ("tag_sequence.jsonl --multilabel", "sequences of tags"),
        ("tag_sequence.jsonl", "sequences of tags"),
        ("two_days_counted.csv", "--count 'n'"),
        ("unlabelled_tags.csv --split ; --null NA", "--missing drop"),
    ],
)
def test_it_stops_with_the_remedy(cli, cases, command, said):
    name, *flags = command.split()
    assert said in cli("report", cases / name, *flags, status=2).stderr


@pytest.fixture
def report(cli, cases):
    def run(command):
        name, *flags = command.split()
        return json.loads(cli("report", cases / name, *flags, "--json").stdout)

    return run


def by_group(result, metric):
    return {group["key"][0]: group["metrics"][metric]["value"] for group in result["groups"]}


def test_an_invalid_answer_is_no_selection(report):
    result = report("invalid_selected.csv --invalid wrong --favourable yes --by g --min-count 1")
    assert by_group(result, "selection_rate") == {"a": 0.2, "b": 0.2}
    assert by_group(result, "impact_ratio") == {"a": 1, "b": 1}


def test_a_two_digit_year_of_the_last_century(report):
    assert '"1998-03-14"' in json.dumps(report("two_digit_year.csv --time day"))


def test_an_unknown_group_is_not_the_reference(report):
    flags = "--no-actual --predicted decision --favourable hired --count n --by sex"
    assert by_group(report(f"unknown_group.csv {flags}"), "impact_ratio")["f"] == pytest.approx(0.8)


def test_the_guess_is_tested_on_the_same_rows(report):
    result = report("majority.csv --count n")
    assert result["majority_p_value"] == pytest.approx(2 * (1 + 32 + 496) / 2**32)
    assert "no_better_than_majority" not in [each["kind"] for each in result["findings"]]


def test_a_miss_that_was_not_seen_would_weigh_as_its_prediction_does(report):
    recall = report("reviewed.csv --weight w --count n")["overall"]["metrics"]["recall"]
    assert recall["value"] == 1
    assert 0.5 < recall["low"] < 0.65


def test_a_class_whose_probability_is_too_sure(cli, data):
    flags = ["--actual", "obs", *(f"--probabilities={name}" for name in ("VF", "F", "M", "L"))]
    result = json.loads(cli("report", data / "yardstick_hpc_cv.csv", *flags, "--json").stdout)
    [text] = (f["text"] for f in result["findings"] if f["kind"] == "miscalibrated_class")
    assert text.startswith("When the model says 98% for “L”, the true share is 67%: 72 of 108.")


def test_clustered_models_are_compared_as_obuchowski_does(cli, data):
    flags = ["--actual=truth", "--predicted=pet", "--baseline=spect", "--cluster=patient"]
    result = json.loads(cli("report", data / "thyroids.csv", *flags, "--json").stdout)
    assert result["comparison"]["p_value"] == pytest.approx(0.091, abs=5e-4)


def test_a_total_above_the_other_matrices_is_refused(cli, file):
    path = file("site,tn,fp,fn,tp\nTotal,2,2,2,2\na,1,1,1,1\nb,1,1,1,1\n")
    assert "the sum of the others" in cli("report", path, "--by", "site", status=2).stderr


def test_a_short_note_within_an_indented_matrix_is_no_crash(cli, file):
    path = file(",,a,b\n,a,1,2\nnote\n,b,3,4\n")
    assert "Unexpected" not in cli("report", path, "--matrix-rows", "actual", status=2).stderr
