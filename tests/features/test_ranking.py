"""Several models on the same rows."""

from itertools import combinations

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import f1_score
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.multitest import multipletests

import confusion as cf
from confusion import frames, report
from tests.helpers import kinds, other_engines, refused

RIGHT = {"predicted": 0.76, "m_a": 0.6, "m_b": 0.8, "m_c": 0.7, "m_d": 0.69}


def contest(seed=0, rows=900, right=RIGHT):
    generator = np.random.default_rng(seed)
    actual = generator.integers(3, size=rows)
    models = {
        name: (actual + (generator.random(rows) > share) * generator.integers(1, 3, rows)) % 3
        for name, share in right.items()
    }
    return pl.DataFrame({"actual": actual, **models, "site": generator.integers(2, size=rows)})


def test_who_beats_whom_is_mcnemar_with_holm():
    frame = contest()
    ev = frames.evaluate(frame, models="m_*", by="site")
    right = {name: frame[name] == frame["actual"] for name in RIGHT}
    order = sorted(right, key=lambda name: -right[name].mean())
    pairs = list(combinations(order, 2))
    tables = (
        [[0, (right[a] & ~right[b]).sum()], [(right[b] & ~right[a]).sum(), 0]] for a, b in pairs
    )
    shown = multipletests([mcnemar(table).pvalue for table in tables], method="holm")[0]
    assert 0 < shown.sum() < len(pairs)
    assert [each.name for each in ev.models] == order
    assert [(each.name, other) for each in ev.models for other in each.beats] == [
        pair for pair, holds in zip(pairs, shown, strict=True) if holds
    ]
    for each in ev.models:
        expected = f1_score(frame["actual"], frame[each.name], average="macro")
        assert each.metrics["macro(f1)"].value == pytest.approx(expected)
    assert ev.metrics == frames.evaluate(frame).metrics
    assert cf.Evaluation.from_json(ev.to_json()) == ev


def test_a_class_on_which_the_first_is_beaten():
    frame = contest(rows=3000, right={"predicted": 0.9, "other": 0.7})
    perfect_on_one = pl.when(pl.col("actual") == 2).then(2).otherwise("other")
    ev = frames.evaluate(frame.with_columns(other=perfect_on_one), models=["other"])
    leads = {each.name: [lead.label for lead in each.better_on] for each in ev.models}
    assert leads == {"predicted": [0, 1], "other": [2]}
    assert kinds(ev)[:2] == ["ranking", "class_difference"]
    assert "Recall on the classes where they differ" in report.html(ev)


def test_equal_models_seldom_get_a_winner():
    equal = dict.fromkeys(RIGHT, 0.7)
    results = (frames.evaluate(contest(seed, 150, equal), models="m_*") for seed in range(100))
    assert sum(any(each.beats for each in ev.models) for ev in results) <= 5


def test_clusters_are_respected():
    frame = contest(rows=120, right={"predicted": 0.72, "other": 0.66}).with_row_index("patient")
    copied = pl.concat([frame] * 30)
    assert frames.evaluate(copied, models="other").models[0].beats
    assert not frames.evaluate(copied, models="other", cluster="patient").models[0].beats


def test_results_add():
    frame = contest()
    parts = (frames.evaluate(part, models="m_*") for part in (frame[:300], frame[300:]))
    assert cf.combine(parts).models == frames.evaluate(frame, models="m_*").models


@other_engines
def test_other_engines(convert):
    expected = frames.evaluate(contest(), models="m_*").models
    assert frames.evaluate(convert(contest()), models=[*RIGHT]).models == expected


def test_every_model_is_read_as_the_prediction_is(file):
    path = file("actual,predicted,old\n" + "yes,yes,Yes\nno,no,No\n" * 4 + "no,no,\nyes,yes,Hmm\n")
    with refused("prediction of 'old' is missing"):
        frames.evaluate(path, models="old")
    with refused("'old' holds 'Hmm'.*--invalid"):
        frames.evaluate(path, models="old", missing="drop")
    old = frames.evaluate(path, models="old", invalid="wrong").models[1]
    assert (old.metrics["recall"].value, old.metrics["specificity"].value) == (0.8, 0.8)
    assert frames.evaluate(path, models="old", invalid="drop").rows.counted == 8


def test_limits():
    many = contest(rows=30, right={"predicted": 0.7} | {f"m{i}": 0.7 for i in range(20)})
    assert len(frames.evaluate(many.drop("m0"), models="m*").models) == 20
    with refused("2 to 20 models.* 21"):
        frames.evaluate(many, models="m*")
    with refused("given twice"):
        frames.evaluate(many, models="actual")
