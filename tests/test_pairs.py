"""Every two options work together, or are refused in one line before any data is read."""

import datetime
import re
from itertools import combinations

import duckdb
import numpy as np
import polars as pl
import pytest

import confusion as cf
from confusion import frames, report
from confusion._jobs.verify import verify

OPTIONS = {
    "by": {"by": ["site"]},
    "reference": {"by": ["site"], "reference": ["site=1"], "favourable": 1},
    "weight": {"weight": "w"},
    "count": {"count": "times"},
    "cluster": {"cluster": "patient"},
    "where": {"where": ["site!=2"]},
    "ignore": {"ignore": [-100]},
    "relabel": {"relabel": {"0": "no", "1": "yes"}},
    "invalid": {"invalid": "wrong"},
    "baseline": {"baseline": "old"},
    "model": {"models": ["old", "older"]},
    "score": {"score": "s"},
    "reverse-score": {"score": "s", "reverse_score": True, "threshold": 0.5},
    "baseline-score": {"score": "s", "baseline_score": "old_s"},
    "probabilities": {"probabilities": ["s"]},
    "confidence": {"confidence": "sure"},
    "multilabel": {"multilabel": True, "actual": "y_*", "predicted": "p_*"},
    "no-actual": {"no_actual": True},
    "bins": {"bins": {"age": [40]}},
    "explore": {"explore": ["age"]},
    "time": {"time": "day"},
    "id": {"id": "row"},
    "sampled-by": {"sampled_by": ["site"], "actual": "some"},
    "judge": {"judge": "judge", "actual": "some"},
    "sizes": {
        "actual": "actual",
        "sampled_by": ["site"],
        "sizes": pl.DataFrame({"site": [1, 2, 3], "rows": [900, 2000, 5000]}),
    },
    "truth": {"on": ["row"]},  # `evaluated` adds the table
    "background": {"background": 0},
    "spans": {"spans": True, "actual": "tags", "predicted": "found_tags"},
    "boxes": {"boxes": True, "actual": "things", "predicted": "found_things", "box_format": "xywh"},
}
NOT_FOR_OBJECTS = (
    "reference score reverse-score baseline-score probabilities confidence baseline model "
    "multilabel no-actual invalid explore sampled-by sizes judge"
)
APART = {
    "no-actual": "ignore invalid baseline model baseline-score probabilities confidence "
    "multilabel "
    "explore id",
    "multilabel": "ignore invalid model score baseline-score confidence",
    "confidence": "relabel score baseline-score probabilities",
    "probabilities": "relabel score baseline-score",
    "reverse-score": "probabilities confidence multilabel no-actual invalid",
    "sampled-by": "weight cluster multilabel no-actual ignore explore",
    "judge": "weight cluster multilabel no-actual ignore explore probabilities",
    "sizes": "weight cluster multilabel no-actual ignore explore where judge",
    "truth": "no-actual",
    "background": NOT_FOR_OBJECTS,
    "spans": NOT_FOR_OBJECTS + " boxes",
    "boxes": NOT_FOR_OBJECTS,
}
REFUSED = {frozenset((one, other)) for one, others in APART.items() for other in others.split()}
PAIRS = [(name, name) for name in OPTIONS] + list(combinations(OPTIONS, 2))
WORKING = [pair for pair in PAIRS if frozenset(pair) not in REFUSED]


@pytest.fixture(scope="module")
def rows():
    generator, size = np.random.default_rng(0), 240
    actual = generator.integers(2, size=size)
    scores = (0.3 * actual + 0.7 * generator.random((3, size))).round(2)
    said = (scores >= 0.5).astype(int)
    ranges = {"site": 3, "patient": 30, "age": 80, "times": 3, "w": 4, "day": 3}
    frame = pl.DataFrame(
        {"row": range(size), "actual": actual, "s": scores[0], "old_s": scores[1]}
        | dict(zip(("predicted", "old", "older"), said, strict=True))
        | {name: 1 + generator.integers(n, size=size) for name, n in ranges.items()}
        | {"sure": np.maximum(scores[0], 1 - scores[0]).round(2)}
        | {"y_a": actual, "y_b": said[2], "p_a": said[0], "p_b": said[1]}
        | {"o_a": said[1], "o_b": said[0], "s_a": scores[0], "s_b": scores[1]}
    )
    some = pl.when(pl.col("row") % 3 > 0).then("actual")
    return frame.with_columns(
        pl.col("day").cast(pl.Date),
        some=some,
        judge="older",
        tags=as_tags(actual, said[2]),
        found_tags=as_tags(said[0], said[1]),
        things=as_boxes(actual, said[2]),
        found_things=as_boxes(said[0], said[1]),
    )


def as_tags(has_first, has_second):
    """For each row a sentence, with an entity of the class 1 and one of the class 2, or without."""
    pairs = zip(has_first, has_second, strict=True)
    return pl.Series([["B-1" if a else "O", "O", "B-2" if b else "O"] for a, b in pairs])


def as_boxes(first_label, second_label):
    pairs = zip(first_label.tolist(), second_label.tolist(), strict=True)
    return pl.Series(
        [
            [{"label": 1 + a, "box": [0, 0, 9, 9]}, {"label": 1 + b, "box": [20, 20 * a, 9, 9]}]
            for a, b in pairs
        ]
    )


def evaluated(rows, pair):
    """The rows are their own table of truth, where the pair calls for one."""
    return frames.evaluate(rows, **options_of(pair), truth=rows if "truth" in pair else None)


def options_of(pair):
    options = {"as_of": datetime.date(2026, 1, 1), "summary": "**Fit** for use."}
    options |= OPTIONS[pair[0]] | OPTIONS[pair[1]]
    if "multilabel" in pair:
        wide = {
            "baseline": "o_*",
            "probabilities": ["s_*"],
            "relabel": {"a": "c"},
            "favourable": "a",
        }
        return options | {name: value for name, value in wide.items() if name in options}
    if "relabel" in options and "favourable" in options:
        options["favourable"] = "yes"
    return options | ({"predicted": "predicted"} if "invalid" in pair else {})


def judged(ev, earlier=None):
    """With a rule of each kind, against the day before: by default, the same result."""
    metric = "selection_rate" if ev.reading.no_actual else "macro(f1)"
    metric = "scoring_rate" if "scoring_rate" in ev.metrics else metric
    rules = [cf.Rule(metric=metric, at_least=0.01, min_rows=1)]
    rules += [] if metric == "scoring_rate" else [cf.Rule(metric=metric, max_drop=0)]
    rules += [cf.Rule(metric=metric, max_gap=0.9, min_count=1)] * bool(ev.groups)
    before = cf.Evaluation.from_json((earlier or ev).to_json().replace("2026-01-01", "2025-12-31"))
    return cf.check(ev, rules, history=[before])


def figures(ev):
    return pytest.approx(ev.flat(), rel=1e-9, abs=1e-12, nan_ok=True)


@pytest.mark.parametrize("pair", PAIRS, ids=" and ".join)
def test_a_pair(pair, rows):
    if frozenset(pair) in REFUSED:
        with pytest.raises(cf.ConfusionError, match=r"\A[^\n]*--[^\n]*\Z") as refusal:
            evaluated("never read.csv", pair)
        assert "never read" not in str(refusal.value)
        return
    ev = evaluated(rows, pair)
    assert evaluated(duckdb.from_arrow(rows.to_arrow()), pair).flat() == figures(ev)
    halves = (evaluated(half, pair) for half in (rows[:100], rows[100:]))
    added = cf.combine(halves, overlap="add")
    assert added.rows == ev.rows
    assert (added.clusters and added.clusters.count) == (ev.clusters and ev.clusters.count)
    if ev.reading.matches_objects and "cluster" not in pair:  # blocks follow the rows' places
        assert added.overall.matrix.cells == ev.overall.matrix.cells
    elif not ev.sampling:  # or each half has strata of its own
        assert added.flat() == figures(ev)
    outcome = judged(ev)
    assert outcome
    assert cf.Evaluation.from_json(outcome.evaluation.to_json()) == outcome.evaluation
    assert verify(outcome.evaluation, []).changed == verify(added, []).changed == []
    assert "nan" not in report.markdown(outcome.evaluation).split()


@pytest.mark.parametrize("name", [name for name in OPTIONS if name != "no-actual"])
def test_a_model_that_got_worse_is_reported(name, rows):
    many = pl.concat([rows] * 3).with_columns(row=pl.int_range(pl.len()))
    answers = pl.col("predicted", "s", "p_a", "p_b", "found_tags", "found_things")
    worse = many.with_columns(answers.shuffle(seed=0))
    good, bad = (evaluated(frame, (name, "by")) for frame in (many, worse))
    if name == "reverse-score":  # under which the score is worse than chance
        good, bad = bad, good
    outcome = judged(bad, good)
    assert outcome.evaluation.verdict == "fail"
    assert "previous run" in report.markdown(outcome.evaluation)
    assert "does worse" in report.markdown(cf.compare({"good": good, "bad": bad}))


@pytest.mark.tools
@pytest.mark.parametrize("pair", WORKING, ids=" and ".join)
def test_a_pair_is_rendered(pair, rows):
    page = report.html(judged(evaluated(rows, pair)).evaluation)
    assert not re.search(
        r"\b(nan|inf|None)\b(?! of)", page.partition("<body>")[2].partition("<script>")[0]
    )


@pytest.mark.spark
@pytest.mark.parametrize("pair", WORKING, ids=" and ".join)
def test_a_pair_on_spark(pair, rows, on_spark):
    assert evaluated(on_spark, pair).flat() == figures(evaluated(rows, pair))


@pytest.fixture(scope="module")
def on_spark(spark, rows):
    return (
        spark.createDataFrame(rows.to_arrow(compat_level=pl.CompatLevel.oldest()))
        .coalesce(2)
        .cache()
    )
