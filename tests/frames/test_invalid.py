import json

import duckdb
import numpy as np
import polars as pl
import pytest
from sklearn import metrics as peer

import confusion as cf
from confusion import frames, report
from tests.helpers import count, csv_of, kinds, predictions, refused


def answers(seed=0, classes=4, size=600):
    generator = np.random.default_rng(seed)
    names = np.array([f"c{i}" for i in range(classes)], object)
    y, p = predictions(seed, classes, size)
    strays = np.array(["I cannot say", "i cannot say.", None, "<b>none</b>"], object)

    def said(right):
        return np.where(generator.random(size) < 0.15, generator.choice(strays, size), names[right])

    columns = {"actual": names[y], "predicted": said(p), "old": said(y)}
    return pl.DataFrame({name: each.tolist() for name, each in columns.items()}).with_columns(
        site=generator.integers(2, size=size), id=generator.integers(size // 3, size=size)
    )


def test_the_worked_case(cli, data):
    path = data.parent / "cases/answers.csv"
    stored = json.loads(cli("report", path, "--invalid", "wrong", "--json").stdout)
    found = [
        stored["overall"]["metrics"][n]["value"] for n in ("accuracy", "macro(f1)", "invalid_rate")
    ]
    assert found == pytest.approx([2 / 3, 7 / 9, 1 / 3])
    assert stored["invalid"] == {"rows": 2, "commonest": [[None, 1]]}
    assert (stored["version"], stored["labels"]) == (2, ["A", "B", "C"])
    assert "(invalid)" in cli("report", path, "--invalid", "wrong").stdout
    assert "line 5" in cli("report", path, "--invalid", "error", status=2).output


@pytest.mark.parametrize("classes", [2, 4, 30])
def test_wrong_is_what_scikit_learn_does_with_labels(classes):
    frame = answers(classes=classes)
    asked = ["micro(f1)", "weighted(precision)", "mutual_information", "gwet_ac1"]
    ev = frames.evaluate(frame, invalid="wrong", metrics=asked, baseline="old", by="site")
    y, labels = frame["actual"], list(ev.labels)
    p = [each if each in labels else "?" for each in frame["predicted"]]
    expected = {
        "accuracy": peer.accuracy_score(y, p),
        "macro(f1)": peer.f1_score(y, p, labels=labels, average="macro"),
        "micro(f1)": peer.f1_score(y, p, labels=labels, average="micro"),
        "weighted(precision)": peer.precision_score(y, p, labels=labels, average="weighted"),
        "kappa": peer.cohen_kappa_score(y, p),
        "mcc": peer.matthews_corrcoef(y, p),
        "invalid_rate": p.count("?") / len(p),
    }
    for name, value in expected.items():
        found = ev.metrics[name]
        assert found.value == pytest.approx(value), name
        assert value - 0.08 < found.low < value < found.high < value + 0.08, name
    assert cf.Evaluation.from_json(ev.to_json()) == ev
    assert "&lt;b&gt;none" in report.html(ev)
    assert "(invalid)" in str(ev.matrix) or classes > 20


def test_silence_never_raises_specificity(file):
    path = file("actual,predicted\n" + csv_of(8, 1, 2, 9) + "0,unclear\n" * 10 + "1,\n" * 6)
    wrong, dropped = (frames.evaluate(path, invalid=way) for way in ("wrong", "drop"))
    assert wrong.matrix.counts("1") == cf.Counts(tp=8, fp=11, fn=8, tn=9)
    assert dropped.matrix.counts("1") == cf.Counts(tp=8, fp=1, fn=2, tn=9)
    assert (dropped.rows.read, dropped.rows.counted) == (36, 20)
    for ev in (wrong, dropped):
        assert ev.metrics["invalid_rate"].value == 16 / 36
        assert "invalid_answers" in kinds(ev)
        both_ways = report.html(ev).partition("Counted as wrong,")[2].partition("</table>")[0]
        assert "45.0%" in both_ways
        assert "90.0%" in both_ways


@pytest.mark.parametrize("way", ["wrong", "drop"])
def test_engines_and_days_agree(way):
    options = {"invalid": way, "baseline": "old", "by": "site", "cluster": "id"}
    frame = pl.concat([answers(1), answers(2)])
    whole = frames.evaluate(frame, **options)
    for other in (frame.to_pandas(), duckdb.from_arrow(frame.to_arrow())):
        assert frames.evaluate(other, **options).to_json() == whole.to_json()
    stored = (frames.evaluate(answers(day), **options).to_json() for day in (1, 2))
    month = cf.combine(map(cf.Evaluation.from_json, stored))
    for part in ("rows", "invalid", "overall", "groups", "comparison"):
        assert getattr(month, part) == getattr(whole, part), part


def test_a_group_of_nothing_but_invalid_answers_is_still_shown(file):
    path = file("actual,predicted,site\n" + csv_of(8, 1, 2, 9, ",a") + "0,?,b\n")
    ev = frames.evaluate(path, invalid="drop", by="site")
    assert [each.metrics["invalid_rate"].value for each in ev.groups] == [0, 1]
    assert "Invalid rate" in report.html(cf.Evaluation.from_json(ev.to_json()))


def test_spellings_of_a_class_and_its_unseen_partner_are_valid(file):
    ev = frames.evaluate(file("actual,predicted\nyes,Yes.\nyes,no\nyes,maybe\n"), invalid="drop")
    assert (ev.invalid.rows, ev.matrix.to_table()) == (1, [[0, 0], [1, 1]])


def test_stray_answers_are_no_classes_however_many():
    size = 120_000
    frame = pl.DataFrame({"actual": ["a", "b"] * (size // 2)}).with_columns(
        predicted=pl.format("{} {}", pl.lit("long " * 30), pl.int_range(size))
    )
    with refused("--invalid"):
        frames.evaluate(frame)
    ev = frames.evaluate(frame, invalid="wrong")
    assert (ev.invalid.rows, ev.labels) == (size, ("a", "b"))
    assert len(ev.to_json()) < 20_000


def test_without_the_flag_a_warning_names_it_and_no_rule_passes_blind():
    ev = frames.evaluate(answers(), missing="drop", spellings="keep")
    assert any(note.warning and "--invalid" in note.text for note in ev.notes)
    with refused("--invalid"):
        cf.check(ev, [cf.Rule(metric="invalid_rate", at_most=0.1)])


def test_confidence_in_an_invalid_answer_is_confidence_in_a_wrong_one(file):
    path = file("actual,predicted,sure\na,a,0.9\nb,b,0.9\na,?,0.9\nb,,0.9\n")
    ev = frames.evaluate(path, invalid="wrong", confidence="sure")
    assert ev.metrics["calibration_error"].value == pytest.approx(0.4)


FINE = """actual,predicted,p_pug,p_lab,p_cat
pug,lab,0.3,0.3,0.4
lab,lab,0.1,0.8,0.1
cat,pug,0.5,0.25,0.25
"""


def test_relabelling_as_rows_are_read_and_later(cli, file):
    path, flags = file(FINE), ["--relabel", "pug=dog", "--relabel", "Lab=dog"]
    cli("report", path, "-o", "fine.json")
    cli("render", "fine.json", *flags, "-o", "later.json")
    cli("report", path, *flags, "-o", "now.json")
    later, now = (
        cf.Evaluation.from_json((path.parent / f"{n}.json").read_text()) for n in ("later", "now")
    )
    assert now.matrix.to_table() == [[0, 1], [0, 2]]
    assert (later.overall, later.reading) == (now.overall, now.reading)
    assert (
        "Did you mean 'pug'" in cli("render", "fine.json", "--relabel", "pugs=dog", status=2).output
    )
    assert "No row has 'pugs'" in cli("report", path, "--relabel", "pugs=dog").stdout
    assert "pug=dog" in cli("report", path, "--relabel", "pug", status=2).output


def test_the_probabilities_of_merged_classes_add(file):
    ev = frames.evaluate(file(FINE), probabilities="p_*", relabel={"pug": "dog", "lab": "dog"})
    assert ev.metrics["log_loss"].value == pytest.approx(-np.log([0.6, 0.9, 0.25]).mean())
    assert ev.metrics["accuracy"].value == 2 / 3


def test_a_matrix_keeps_its_declared_order_and_weights_when_relabelled():
    fine = count([3, 2, 1], [2, 2, 3], labels=[3, 2, 1], weights=[1, 2, 4])
    coarse = count(["high", "high", "1"], ["high"] * 3, labels=["high", "1"], weights=[1, 2, 4])
    assert fine.relabel({3: "high", 2: "high"}) == coarse
    assert fine.relabel({1: 3, 3: 1}).cell(actual=3, predicted=1) == 4


@pytest.mark.parametrize("actual", [[0, 1, 1, 0, 1], [False, True, True, False, True]])
def test_text_answers_name_the_classes_of_any_type(actual):
    frame = pl.DataFrame({"actual": actual, "predicted": ["0", "1", "1", "0", "dunno"]})
    assert frames.evaluate(frame, invalid="wrong").metrics["accuracy"].value == 0.8


def test_a_day_that_took_a_class_for_an_invalid_answer_does_not_add(file):
    texts = ("actual,predicted\na,a\nb,b\na,c\n", "actual,predicted\na,a\nb,b\nc,c\n")
    paths = [file(text, f"{i}.csv") for i, text in enumerate(texts)]
    with refused("no class 'c'.*--label"):
        cf.combine(frames.evaluate(path, invalid="drop") for path in paths)
    days = (frames.evaluate(path, invalid="drop", labels=list("abc")) for path in paths)
    assert cf.combine(days).metrics["accuracy"].value == 5 / 6


def test_a_class_with_a_probability_is_a_valid_answer(file):
    path = file("actual,predicted,p_a,p_b,p_c\na,c,0.3,0.3,0.4\nb,?,0.1,0.8,0.1\n")
    options = {"probabilities": "p_*", "invalid": "wrong"}
    assert frames.evaluate(path, **options, predicted="predicted").invalid.rows == 1
    with refused("--predicted"):
        frames.evaluate(path, **options)


def test_an_invalid_answer_is_not_lost_for_what_else_it_lacks(file):
    path, options = (
        file("actual,predicted,s\n0,0,0.6\n1,1,0.9\n1,,\n"),
        {"predicted": "predicted", "invalid": "wrong", "missing": "drop"},
    )
    assert frames.evaluate(path, **options, confidence="s").metrics["accuracy"].value == 2 / 3
    for role in ("score", "probabilities"):
        with refused("counts as wrong"):
            frames.evaluate(path, **options, **{role: "s"})


def test_dropped_answers_count_against_max_excluded(file):
    ev = frames.evaluate(file("actual,predicted\n0,0\n1,1\n1,\n"), invalid="drop")
    assert cf.check(ev, [cf.Rule(max_excluded=0.2)]).verdict == "fail"


def test_relabelling_to_two_classes_makes_silence_a_false_alarm_either_way(cli, tmp_path):
    answers(classes=3).write_csv(tmp_path / "a.csv")
    flags = ["a.csv", "--invalid", "wrong", "--positive", "c0", "--baseline", "old"]
    cli("report", *flags, "-o", "fine.json")
    later = cli("render", "fine.json", "--relabel", "c2=c1", "--json").stdout
    now = cli("report", *flags, "--relabel", "c2=c1", "--json").stdout
    assert json.loads(later)["overall"] == json.loads(now)["overall"]
