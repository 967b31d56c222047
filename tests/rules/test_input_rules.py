import json

import pytest

import confusion as cf
from confusion import frames
from tests.helpers import binary, csv_of, kinds, refused

HEADER = "actual,predicted\n"
MOSTLY_UNLABELLED = HEADER + csv_of(8, 1, 1, 7) + ",1\n,0\n" * 230


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ({"min_rows": 17}, "pass"),
        ({"min_rows": 18}, "fail"),
        ({"max_excluded": 0.1}, "fail"),
        ({"max_excluded": 460 / 477}, "pass"),
        ({"metric": "accuracy", "at_least": 0.5, "max_excluded": 0.1}, "fail"),
        ({"metric": "accuracy", "at_least": 0.5}, "pass"),
    ],
)
def test_a_night_with_460_of_477_labels_missing(file, rule, expected):
    ev = frames.evaluate(file(MOSTLY_UNLABELLED), missing="drop")
    outcome = cf.check(ev, [cf.Rule(**rule)])
    assert outcome.verdict == expected
    assert kinds(outcome.evaluation)[0] == "rows_excluded"
    assert cf.Evaluation.from_json(outcome.evaluation.to_json()) == outcome.evaluation


def test_rows_that_are_left_out_on_purpose_do_not_lack_a_label(file):
    path = file("actual,predicted,w\n" + csv_of(4, 0, 0, 4, ",1") + csv_of(9, 0, 0, 9, ",0"))
    assert cf.check(frames.evaluate(path, weight="w"), [cf.Rule(max_excluded=0)])


@pytest.mark.parametrize(("rule", "status"), [("", 0), ("[[rule]]\nfresh = true", 1)])
def test_yesterdays_file_is_named_and_fails_only_a_rule_that_asks(cli, file, rule, status):
    job = file(f'files = "d.csv"\nhistory = "h"\noutput = "r.html"\n{rule}', "job.toml")
    file(HEADER + csv_of(40, 5, 5, 50), "d.csv")
    for _ in range(2):  # a day that is run again is not compared with itself
        assert "byte for byte" not in cli("run", job, "--as-of", "2026-01-01").stdout
    said = cli("run", job, "--as-of", "2026-01-02", status=status).stdout
    assert "byte for byte" in " ".join(said.split())
    assert "byte for byte" in (job.parent / "r.html").read_text()
    stored = json.loads((job.parent / "h/2026-01-02.json").read_text())
    assert stored["findings"][0]["kind"] == "same_input"
    file(HEADER + csv_of(41, 5, 5, 50), "d.csv")
    cli("run", job, "--as-of", "2026-01-03")


def test_fresh_cannot_pass_blind(cli, file):
    assert (
        cf.check(cf.evaluate(binary(1, 1, 1, 1)), [cf.Rule(fresh=True)]).verdict == "undetermined"
    )
    file(HEADER + csv_of(1, 1, 1, 1), "d.csv")
    job = file('files = "d.csv"\n[[rule]]\nfresh = true', "job.toml")
    assert "history" in cli("run", job, status=2).output


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        ({}, "needs a metric"),
        ({"min_rows": 5, "at_least": 0.5}, "needs a metric"),
        ({"min_rows": -1}, "number of rows"),
        ({"max_excluded": 10}, "0.1 for 10%"),
    ],
)
def test_a_rule_on_the_input_that_cannot_mean_anything(rule, cause):
    with refused(cause):
        cf.Rule(**rule)


def test_a_reader_of_version_one_is_told_that_it_cannot_open_such_a_rule():
    outcome = cf.check(cf.evaluate(cf.Counts(tp=1, fp=1, fn=1, tn=1)), [cf.Rule(min_rows=1)])
    assert '"version": 2' in outcome.evaluation.to_json()
