import json

import numpy as np
import polars as pl
import pytest
from sklearn import metrics as peer

import confusion as cf
from benchmarks.multilabel import as_frame, tagged
from confusion import frames, report
from tests.helpers import kinds, other_engines, published, refused, stored_without_route

NAMES = ["big cat", "it's", "red"]
PATTERNS = {"multilabel": True, "actual": "actual_*", "predicted": "predicted_*"}
EVERYTHING = {"multilabel": True, "baseline": "old", "by": "site", "cluster": "id", "weight": "w"}


def rows(seed=0, size=300):
    generator = np.random.default_rng(seed)
    sides = tagged(generator, size, 3, 0.4, models=2)
    lists = [[[NAMES[i] for i in np.flatnonzero(row)] for row in side] for side in sides]
    return pl.DataFrame(dict(zip(("actual", "predicted", "old"), lists, strict=True))).with_columns(
        site=generator.integers(2, size=size),
        id=generator.integers(size // 3, size=size),
        w=generator.integers(8, size=size) / 4,
    )


def test_the_worked_cases(cli, data):
    tags, indicators = (data.parent / f"cases/{name}.csv" for name in ("tags", "indicator_text"))
    assert "--split ';'" in cli("report", tags, status=2).output
    assert "--multilabel" in cli("report", indicators, status=2).output
    metrics = json.loads(cli("report", tags, "--split", ";", "--json").stdout)["overall"]["metrics"]
    names = ("micro(f1)", "macro(f1)", "samples(f1)", "hamming_loss", "subset_accuracy")
    found = [metrics[name]["value"] for name in names]
    assert found == pytest.approx([8 / 9, 31 / 35, 8 / 9, 1 / 9, 2 / 3])
    assert frames.evaluate(indicators, multilabel=True).labels == (0, 1, 2)


@pytest.mark.parametrize(
    "labels",
    [["animal|cat", "animal|dog", "plant"], ["a,x", "a,y", "b,x", "b,y"], ["1,5", "1", "5"]],
)
def test_classes_that_only_hold_a_separator_stay_classes(labels):
    frame = pl.DataFrame({"actual": labels, "predicted": labels})
    assert len(frames.evaluate(frame).labels) == len(labels)


def test_declared_classes_are_never_split():
    labels = ["a", "b", "a;b"]
    frame = pl.DataFrame({"actual": labels, "predicted": labels})
    assert frames.evaluate(frame, labels=labels).labels == tuple(labels)


@pytest.mark.parametrize("doctors", ["cardio", "emerg", "stud"])
def test_the_published_ecg_tables(data, expected, doctors):
    figures = expected["ecg_multilabel.csv"]["published"]
    path, options = data / "ecg_multilabel.csv", {"actual": "actual_*", "multilabel": True}
    for who in ("dnn", doctors):
        for each in frames.evaluate(path, **options, predicted=f"{who}_*").classes:
            own = figures["per_label"][f"{who}_{each.label}"]
            assert each.counts == cf.Counts(
                **{name: own[name] for name in ("tp", "fp", "fn", "tn")}
            )
            assert each.metrics["f1"].value == published(own["f1"])
    page = report.html(frames.evaluate(path, **options, predicted="dnn_*", baseline=f"{doctors}_*"))
    table = page.partition("Label by label")[2].partition("</table>")[0]
    for label, p_value in figures["mcnemar_p_uncorrected"][f"dnn vs {doctors}"].items():
        row = table.partition(f">{label}<")[2].partition("</tr>")[0]
        assert row.endswith(f">{p_value}</td>"), label


def test_every_way_to_write_them_gives_the_same_counts(tmp_path):
    frame = rows().select("actual", "predicted")
    expected = cf.count_multilabel(actual=frame["actual"], predicted=frame["predicted"])
    marks = {
        f"{side}_{name}": pl.col(side).list.contains(name)
        for side, names in (("actual", NAMES), ("predicted", NAMES[::-1]))
        for name in names
    }
    joined = frame.select(pl.all().list.join(" | "))
    frame.write_parquet(tmp_path / "a.parquet")
    frame.write_ndjson(tmp_path / "a.jsonl")
    frame.to_pandas().to_csv(tmp_path / "numpy.csv")
    frame.to_pandas().map(list).to_csv(tmp_path / "lists.csv")
    frame.to_pandas().map(set).to_csv(tmp_path / "sets.csv")
    joined.write_csv(tmp_path / "joined.csv")
    joined.with_row_index().write_excel(tmp_path / "joined.xlsx")
    frame.select(**marks).write_csv(tmp_path / "marks.csv")
    frame.select(**marks).cast(pl.Int8).write_excel(tmp_path / "marks.xlsx")
    for path in tmp_path.iterdir():
        options = {"joined": {"split": "|"}, "marks": PATTERNS}.get(path.stem, {"multilabel": True})
        assert frames.evaluate(path, **options).overall.multilabel == expected, path.name


@other_engines
def test_every_engine_gives_the_same_bytes(convert, monkeypatch):
    expected = frames.evaluate(rows(), **EVERYTHING).to_json()
    monkeypatch.setattr("confusion.frames._sources.table.VALUES_AT_ONCE", 200)
    assert stored_without_route(frames.evaluate(convert(rows()), **EVERYTHING)) == expected


def test_days_are_stored_rendered_and_added():
    days = [frames.evaluate(rows(day), **EVERYTHING) for day in (1, 2)]
    stored = [cf.Evaluation.from_json(each.to_json()) for each in days]
    assert stored == days
    assert json.loads(days[0].to_json())["version"] == 2
    month, whole = cf.combine(stored), frames.evaluate(pl.concat([rows(1), rows(2)]), **EVERYTHING)
    for part in ("overall", "classes", "groups", "disparities", "comparison", "clusters"):
        assert getattr(month, part) == getattr(whole, part), part
    assert "Number of labels in a row" in report.html(month)
    assert "Micro F1" in report.markdown(month)


def test_rows_that_are_copies_are_worth_one():
    once = rows(size=250).with_row_index("row")
    plain = frames.evaluate(once, multilabel=True, baseline="old")
    copies = frames.evaluate(pl.concat([once] * 9), multilabel=True, baseline="old", cluster="row")
    for ours, theirs in (
        (copies.metrics, plain.metrics),
        (copies.comparison.differences, plain.comparison.differences),
        (copies.classes[0].metrics, plain.classes[0].metrics),
    ):
        for name, e in theirs.items():
            width = pytest.approx(e.high - e.low, rel=0.2, nan_ok=True)
            assert ours[name].high - ours[name].low == width, name


def test_what_is_given_in_place_of_a_missed_label(file):
    path = file("actual,predicted\n" + "cat;big,dog;big\n" * 30 + ",\ndog,dog\n" * 20)
    ev = frames.evaluate(path, split=";")
    assert "“cat”. It misses the whole class (30 rows). The model says “dog”" in ev.findings[0].text
    assert "no actual label in 20 of 70 rows" in " ".join(note.text for note in ev.notes)


def test_probabilities_with_a_threshold():
    generator = np.random.default_rng(0)
    y, _ = tagged(generator, 400, 4, 0.3)
    values = (0.3 * y + 0.7 * generator.random(y.shape)).round(2)
    frame = as_frame(y, values)
    ev = frames.evaluate(
        frame, multilabel=True, actual="actual_*", probabilities="predicted_*", threshold=0.6
    )
    assert ev.metrics["micro(f1)"].value == pytest.approx(
        peer.f1_score(y, values >= 0.6, average="micro")
    )
    for name, theirs in (
        ("roc_auc", peer.roc_auc_score),
        ("average_precision", peer.average_precision_score),
    ):
        found = [each.metrics[name].value for each in ev.classes]
        assert found == pytest.approx(theirs(y, values, average=None))
    assert cf.Evaluation.from_json(ev.to_json()) == ev
    assert "How well each class is ranked" in report.html(ev)


def test_a_job_with_rules_and_history(cli, file):
    job = file(
        'files = "d.jsonl"\nmultilabel = true\nbaseline = "old"\nby = "site"\nhistory = "h"\n'
        '[[rule]]\nmetric = "recall"\nclass = "big cat"\nmax_drop = 0\n'
        '[[rule]]\nmetric = "micro(f1)"\nmax_drop = 0\nagainst = "baseline"\n'
        '[[rule]]\nmetric = "hamming_loss"\nmax_gap = 0.2\n'
        '[[rule]]\nmetric = "subset_accuracy"\neach = "group"\nat_least = 0.3\n',
        "job.toml",
    )
    worse = rows(3).with_columns(pl.col("predicted").list.set_difference(["big cat"]))
    for day, (frame, status) in enumerate([(rows(1), 0), (rows(2), 0), (worse, 1)], 1):
        file(frame.write_ndjson(), "d.jsonl")
        cli("run", job, "--as-of", f"2026-01-0{day}", "-o", "r.html", "-o", "r.xml", status=status)
    ev = cf.Evaluation.from_json((job.parent / "h/2026-01-03.json").read_text())
    assert [rule.status for rule in ev.rules] == ["fail", "fail", "pass", "pass"]
    assert {"never_predicted", "regression"} <= set(kinds(ev))
    assert frames.history(job.parent / "h").height
    file("actual,predicted,old,site\n", "d.jsonl")
    cli("run", job, "--as-of", "2026-01-04", "-o", "r.html", status=3)


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ("actual_a,actual_b,predicted_a\n1,0,1\n", PATTERNS, "--predicted has no column for 'b'"),
        ("actual_a,predicted_a\n1,1\n1,0.7\n", PATTERNS, "line 3.*--probabilities"),
        ("actual_a,predicted_a\n1,1\n1,\n", PATTERNS, "line 3.*missing"),
        ("actual_a,predicted_a\n1,0\n", PATTERNS | {"multilabel": False}, "add --multilabel"),
        ("actual,predicted\na;b,a\nb,b\n", {"multilabel": True}, "--split"),
        ("actual,predicted\nRed;big,red\nred,big\n", {"split": ";"}, "--spellings"),
        ("actual,predicted\na;b,c\n", {"split": ";", "labels": ["a", "b"]}, "'c', outside"),
        ("actual,predicted\n['a'],['a']\n", {"split": ","}, "piece of a list"),
        ('actual,predicted\n"a,b",a\nb,b\n', {"split": ";"}, "--split ','"),
        ("actual,predicted\na;b,L0\nb,L1\n", {"split": ";"}, "no label in common"),
        ("actual,predicted\n[1 0 0],[1 0]\n[0 1],[0 1]\n", {"multilabel": True}, "more than once"),
        ("actual,predicted\na,a\n", {"split": ";", "invalid": "wrong"}, "one label a row"),
    ],
)
def test_what_cannot_be_counted_names_its_cause(file, text, options, cause):
    with refused(cause):
        frames.evaluate(file(text), **options)


def test_an_empty_cell_among_lists_of_marks(file):
    text = "actual,predicted\n[0 1 0],[1 0 0]\n[1 0 0],\n[0 0 1],[0 0 1]\n"
    frame = pl.DataFrame(
        {"actual": [[0, 1, 0], [1, 0, 0], [0, 0, 1]], "predicted": [[1, 0, 0], None, [0, 0, 1]]}
    )
    for source in (file(text), frame):
        assert frames.evaluate(source, multilabel=True).metrics["subset_accuracy"].value == 1 / 3


def test_a_model_that_gives_every_label_does_not_pass_unremarked(file):
    path = file("actual,predicted\n" + "a,a;b\nb,a;b\n,a;b\n" * 50)
    assert kinds(frames.evaluate(path, split=";")) == ["no_better_than_majority", "false_alarms"]


def test_a_day_without_any_label(cli, file):
    path = file("actual,predicted,site\n,,a\n,,b\n")
    assert "100%" in cli("report", path, "--split", ";", "--by", "site", "-o", "r.html").stdout
