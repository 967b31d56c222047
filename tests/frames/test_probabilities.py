import json

import numpy as np
import polars as pl
import pytest

import confusion as cf
from benchmarks.probabilities import model
from confusion import frames, report
from tests.helpers import kinds, other_engines, published, refused, stored_without_route

NAMES = ["cat", "dog", "hen"]
EVERYTHING = {"probabilities": "p_*", "by": "site", "cluster": "id", "count": "n"}


def rows(seed=0, size=600):
    generator = np.random.default_rng(seed)
    y, values = model(generator, size, 3)
    return pl.DataFrame(
        {
            "actual": np.array(NAMES)[y],
            **{f"p_{NAMES[i]}": values[:, i] for i in (2, 0, 1)},
            "site": generator.choice(["north", "south"], size),
            "id": generator.integers(size // 4, size=size),
            "n": generator.integers(3, size=size),
            "w": generator.integers(8, size=size) / 4,
        }
    )


def values_of(ev):
    return {name: each.value for name, each in ev.metrics.items()}


@pytest.mark.parametrize("weight", [None, "weight"])
def test_the_published_figures(data, expected, weight):
    how = "weighted" if weight else "unweighted"
    ev = frames.evaluate(
        data / "yardstick_hpc_cv.csv",
        actual="obs",
        probabilities=["VF", "F", "M", "L"],
        weight=weight,
    )
    figures = expected["yardstick_hpc_cv.csv"]["published"][how]
    for ours, theirs in {"log_loss": "log_loss", "macro(roc_auc)": "roc_auc_ovr_macro"}.items():
        assert ev.metrics[ours].value == published(figures[theirs])
    figures = expected["yardstick_two_class_example.csv"]["published"][how]
    for columns in (["Class1"], ["Class2", "Class1"]):
        ev = frames.evaluate(
            data / "yardstick_two_class_example.csv",
            actual="truth",
            probabilities=columns,
            positive="Class1",
            weight=weight,
        )
        for name in ("log_loss", "roc_auc", "average_precision", "kappa"):
            assert ev.metrics[name].value == published(figures[name])


def test_the_worked_cases(cli, data):
    cases = data.parent / "cases"
    flags = ["--actual", "actual", "--probabilities", "p_*", "--json"]
    metrics = json.loads(cli("report", cases / "probabilities.csv", *flags).stdout)["overall"][
        "metrics"
    ]
    found = [metrics[name]["value"] for name in ("log_loss", "brier", "top_k_accuracy(2)")]
    assert found == pytest.approx([0.7726465683, 0.444, 0.7])

    columns = {"actual": "actual", "predicted": "predicted"}
    mistaken = frames.evaluate(cases / "confidence.csv", **columns, score="confidence")
    assert "--confidence" in report.html(mistaken).partition("</section>")[0]
    ev = frames.evaluate(cases / "confidence.csv", **columns, confidence="confidence")
    assert ev.metrics["roc_auc"].value == 0.9375


def test_a_score_that_runs_the_wrong_way_is_the_first_finding():
    y, values = model(np.random.default_rng(0), 200, 2)
    frame = pl.DataFrame({"actual": y, "wrong": values[:, 0], "right": values[:, 1]})
    assert kinds(frames.evaluate(frame, score="wrong"))[0] == "reversed_score"
    ev = frames.evaluate(
        frame.with_columns(predicted=values.argmax(axis=1)), predicted="predicted", score="right"
    )
    assert "reversed_score" not in kinds(ev)
    assert not any(note.warning for note in ev.notes)


@pytest.mark.parametrize("weight", [None, "w"])
def test_a_frame_gives_what_its_arrays_do(weight):
    frame = rows()
    p = cf.count_probabilities(
        actual=frame["actual"],
        probabilities=frame.select("^p_.*$"),
        labels=NAMES,
        weights=frame["w"] if weight else None,
    )
    assert frames.evaluate(frame, probabilities="p_*", weight=weight).overall.probabilities == p


def test_a_count_stands_for_so_many_rows():
    frame = rows()
    repeated = frame[np.repeat(np.arange(len(frame)), frame["n"])]
    ev = frames.evaluate(frame, **EVERYTHING)
    assert ev.groups == frames.evaluate(repeated, **EVERYTHING | {"count": None}).groups


@other_engines
def test_every_engine_gives_the_same_bytes(convert, monkeypatch):
    expected = frames.evaluate(rows(), **EVERYTHING)
    monkeypatch.setattr("confusion.frames._sources.table.VALUES_AT_ONCE", 400)
    assert (
        stored_without_route(frames.evaluate(convert(rows()), **EVERYTHING)) == expected.to_json()
    )
    lists = rows().with_columns(p=pl.concat_list(f"p_{name}" for name in NAMES))
    ev = frames.evaluate(convert(lists), **EVERYTHING | {"probabilities": "p"}, labels=NAMES)
    assert ev.groups == expected.groups


def test_every_format_gives_the_same_counts(tmp_path):
    frame = rows().with_columns(pl.col("^p_.*$").round(8))
    lists = frame.select("actual", p=pl.concat_list(f"p_{name}" for name in NAMES))
    expected = frames.evaluate(frame, probabilities="p_*").overall
    frame.write_csv(tmp_path / "a.csv", separator=";", decimal_comma=True)
    frame.write_excel(tmp_path / "a.xlsx")
    frame[:100].write_parquet(tmp_path / "part1.parquet")
    frame[100:].select(frame.columns[::-1]).write_ndjson(tmp_path / "part2.jsonl")
    for name in ("a.csv", "a.xlsx", "part*"):
        assert frames.evaluate(tmp_path / name, probabilities="p_*").overall == expected, name
    lists.write_ndjson(tmp_path / "b.jsonl")
    lists.cast({"p": pl.Array(float, 3)}).write_parquet(tmp_path / "b.parquet")
    lists.to_pandas().to_csv(tmp_path / "b.csv")  # which prints each as NumPy does
    for name in ("b.jsonl", "b.parquet", "b.csv"):
        assert frames.evaluate(tmp_path / name, probabilities="p", labels=NAMES).overall == expected


def test_days_are_stored_rendered_and_added():
    days = [frames.evaluate(rows(day), **EVERYTHING, weight="w") for day in (1, 2)]
    stored = [cf.Evaluation.from_json(each.to_json()) for each in days]
    assert stored == days
    month = cf.combine(stored)
    whole = frames.evaluate(pl.concat([rows(1), rows(2)]), **EVERYTHING, weight="w")
    assert values_of(month) == pytest.approx(values_of(whole))
    assert month.classes == whole.classes
    assert "Calibration" in report.html(month)


def test_clusters_widen_every_interval():
    once = rows(size=200).with_row_index("row")
    options = {"probabilities": "p_*", "metrics": "average_precision"}
    plain = frames.evaluate(once, **options)
    copies = frames.evaluate(pl.concat([once] * 9), cluster="row", **options)
    for name, estimate in plain.metrics.items():
        found = copies.metrics[name]
        assert found.high - found.low == pytest.approx(estimate.high - estimate.low, rel=0.2), name


def test_rules_on_probabilities(cli, file):
    job = file(
        'files = "d.csv"\nprobabilities = "p_*"\nby = "site"\nhistory = "h"\n'
        '[[rule]]\nmetric = "log_loss"\neach = "group"\nmax_drop = 0\n'
        '[[rule]]\nmetric = "roc_auc"\neach = "class"\nat_least = 0.6\n'
        '[[rule]]\nmetric = "calibration_error"\nmax_gap = 0.5\n'
        '[[rule]]\nmetric = "macro(roc_auc)"\nmax_gap = 0.5\n',
        "job.toml",
    )
    worse = rows(3).with_columns(pl.col("actual").shuffle(seed=0))
    for day, (frame, status) in enumerate([(rows(1), 0), (rows(2), 0), (worse, 1)], 1):
        file(frame.write_csv(), "d.csv")
        cli("run", job, "--as-of", f"2026-01-0{day}", "-o", "r.html", status=status)
    stored = json.loads((job.parent / "h/2026-01-03.json").read_text())
    assert [rule["status"] for rule in stored["rules"]] == ["fail", "fail", "pass", "pass"]
    assert "Log loss" in cli("render", job.parent / "h").stdout


def test_confidence_alone_gives_calibration_and_no_log_loss():
    frame = rows()
    values = frame.select(f"p_{name}" for name in NAMES).to_numpy()
    frame = frame.with_columns(
        predicted=np.array(NAMES)[values.argmax(axis=1)], sure=values.max(axis=1)
    )
    ev = frames.evaluate(frame, confidence="sure")
    assert ev.calibration == frames.evaluate(frame, probabilities="p_*").calibration
    assert "Calibration" in report.html(cf.Evaluation.from_json(ev.to_json()))
    with refused("each class's probability"):
        frames.evaluate(frame, confidence="sure", metrics="log_loss")


def test_a_threshold_cuts_the_positive_class(file):
    path = file("actual,p_0,p_1\n0,0.8,0.2\n1,0.7,0.3\n1,0.1,0.9\n")
    assert frames.evaluate(path, probabilities="p_*").matrix.to_table() == [[1, 0], [1, 1]]
    assert frames.evaluate(path, probabilities="p_1", threshold=0.3).metrics["accuracy"].value == 1


def test_every_row_is_accounted_for(file):
    path = file("actual,p_a,p_b\na,0.9,0.1\n,0.5,0.5\nb,,\nx,7,7\nb,0.2,0.8\n")
    ev = frames.evaluate(path, probabilities="p_*", missing="drop", ignore="x")
    assert (ev.rows.read, ev.rows.counted, len(ev.rows.excluded)) == (5, 2, 3)
    assert ev.metrics["brier"].value == pytest.approx(0.025)


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ("actual,p_a,p_b\na,0.5,0.5\nb,0.9,0.8\n", {}, "line 3: the probabilities add up to 1.7"),
        ("actual,p_a,p_b\na,0.5,0.5\nb,,1\n", {}, "line 3: a probability is missing"),
        ("actual,p_a,p_b\na,0.5,0.5\nb,NaN,1\n", {}, "line 3.*finite"),
        ("actual,p_a,p_b\na,0.5,0.5\nb,low,1\n", {}, "line 3.*'low'"),
        ("actual,p_a,p_b\na,50,50\nb,1,99\n", {}, "percentages"),
        ("actual,p_a,p_b\nc,0.5,0.5\n", {}, "No column of probabilities is for 'c'"),
        ("actual,q\na,0.5\n", {}, "fits 'p_\\*'"),
        ("actual,p_0\n0,0.5\n1,0.2\n", {}, "called after '0'"),
        ("actual,p_x\na,0.5\nb,0.2\n", {}, "--positive"),
        ("actual,p_x\na,0.5\nb,0.2\nc,0.1\n", {}, "--confidence"),
        ('actual,p_x\na,"[0.5, 0.5]"\n', {}, "--label"),
        ('actual,p_x\na,"[0.5, 0.5]"\n', {"labels": list("abc")}, "holds 2 values"),
        ("actual,p_a,p_b,p_c\na,1,0,0\n", {"threshold": 0.5}, "likeliest"),
        ("actual,p_a,p_b,s\na,1,0,0\n", {"score": "s"}, "Give one of them"),
    ],
)
def test_what_cannot_be_counted_names_its_cause(file, text, options, cause):
    with refused(cause):
        frames.evaluate(file(text), probabilities="p_*", **options)


def warnings_of(frame, **options):
    return " ".join(note.text for note in frames.evaluate(frame, **options).notes if note.warning)


def test_probabilities_given_as_logits_or_in_another_order_get_a_warning():
    frame = rows().with_columns(p=pl.concat_list(f"p_{name}" for name in NAMES))
    frame = frame.with_columns(said=pl.lit(pl.Series(NAMES)).gather(pl.col("p").list.arg_max()))
    assert "--logits" in warnings_of(frame, probabilities="p_*", logits=True)
    assert not warnings_of(frame, probabilities="p", predicted="said", labels=NAMES)
    turned = [*NAMES[1:], NAMES[0]]
    assert "likeliest" in warnings_of(frame, probabilities="p", predicted="said", labels=turned)


def test_a_masked_class_has_no_probability(file):
    ev = frames.evaluate(file("actual,a,b,c\na,0,0,-inf\n"), probabilities=list("abc"), logits=True)
    assert ev.metrics["log_loss"].value == pytest.approx(np.log(2))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"confidence": "s"}, "line 3.*--label"),
        ({"confidence": "s", "relabel": {0: 1}}, "coarser"),
        ({"probabilities": "s", "relabel": {2: 1}}, "a column for each"),
        ({"probabilities": "s", "logits": True, "threshold": 0}, "is a probability"),
    ],
)
def test_one_number_that_may_not_mean_what_it_is_taken_to(file, options, cause):
    with refused(cause):
        frames.evaluate(file("actual,predicted,s\n0,0,0.9\n1,1,0.4\n"), **options)
