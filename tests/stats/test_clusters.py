import json

import duckdb
import numpy as np
import polars as pl
import pytest
import statsmodels.api as sm
from statsmodels.stats.proportion import proportion_confint

import confusion as cf
from benchmarks.designs import clustered_rows
from confusion import frames, report
from tests.helpers import published, refused

EVERYTHING = {"cluster": "id", "score": "score", "baseline": "old", "weight": "w", "by": "site"}


def rows(seed, clusters=300, size=8, correlation=0.4):
    generator = np.random.default_rng(seed)
    frame = clustered_rows(generator, clusters, size, correlation)
    return frame.with_columns(
        w=generator.integers(1, 8, len(frame)) / 4,
        site=generator.integers(3, size=len(frame)),
    )


def width(estimate):
    return estimate.high - estimate.low


def test_the_published_design_effect_of_rat_litters(data, cli):
    ev = frames.evaluate(data / "rat_litters.csv", cluster="litter")
    assert (ev.clusters.count, ev.clusters.design_effect) == (16, published("3.952861"))
    said = " ".join(cli("report", data / "rat_litters.csv", "--cluster", "litter").stdout.split())
    assert "only 16 clusters" in said
    assert "design effect" in report.html(ev)


@pytest.mark.parametrize("weight", [None, "w"])
def test_accuracy_against_cluster_robust_errors(weight):
    frame = rows(0, clusters=150)
    right = (frame["actual"] == frame["predicted"]).cast(float).to_numpy()
    model = sm.WLS(right, np.ones(len(right)), frame["w"].to_numpy() if weight else 1)
    peer = model.fit(cov_type="cluster", cov_kwds={"groups": frame["id"].to_numpy()}, use_t=True)
    found = cf.interval(cf.accuracy, frames.count(frame, cluster="id", weight=weight))
    assert width(found) == pytest.approx(np.ptp(peer.conf_int()), rel=0.04)


def test_rows_that_are_copies_are_worth_one():
    once = rows(1, clusters=200, size=1)
    copies = frames.evaluate(pl.concat([once] * 9), cluster="id", score="score", baseline="old")
    plain = frames.evaluate(once, score="score", baseline="old")
    for name, estimate in plain.metrics.items():
        assert width(copies.metrics[name]) == pytest.approx(width(estimate), rel=0.1), name
    assert copies.comparison.p_value == pytest.approx(plain.comparison.chi_squared_p_value, rel=0.1)


def test_clusters_of_one_row_change_next_to_nothing():
    frame = rows(2, clusters=3000, size=1)
    right = (frame["actual"] == frame["predicted"]).sum()
    found = cf.interval(cf.accuracy, frames.count(frame, cluster="id"))
    assert width(found) == pytest.approx(np.ptp(proportion_confint(right, 3000)), rel=0.06)


@pytest.mark.parametrize(
    "convert",
    [
        lambda frame: frame.to_pandas(),
        lambda frame: frame.cast({"id": float}).to_pandas(),
        lambda frame: frame.cast({"id": str}).to_arrow(),
        lambda frame: duckdb.from_arrow(frame.to_arrow()),
        lambda frame: frame.sample(fraction=1, shuffle=True, seed=0).lazy(),
    ],
    ids=["pandas", "float ids", "text ids", "duckdb", "shuffled"],
)
def test_every_engine_gives_the_same_bytes(convert):
    frame = rows(3)
    expected = frames.evaluate(frame, **EVERYTHING).to_json()
    assert frames.evaluate(convert(frame), **EVERYTHING).to_json() == expected


def test_days_add_up_though_clusters_come_back():
    frame = rows(4, clusters=200)
    days = [frame[:100], frame[100::2], frame[101::2]]
    stored = [frames.evaluate(day, **EVERYTHING).to_json() for day in days]
    month = cf.combine(map(cf.Evaluation.from_json, stored))
    whole = frames.evaluate(frame, **EVERYTHING)
    for part in ("clusters", "overall", "classes", "groups", "disparities", "comparison"):
        assert getattr(month, part) == getattr(whole, part), part
    with refused("cluster column"):
        cf.combine([whole, frames.evaluate(frame, **EVERYTHING | {"cluster": None})])


def test_a_result_keeps_no_id_and_does_not_grow():
    def stored(clusters):
        frame = rows(5, clusters, size=2).with_columns(pl.format("patient-{}", "id").alias("id"))
        return frames.evaluate(frame, cluster="id").to_json()

    few, many = stored(3_000), stored(100_000)
    assert "patient" not in many
    assert len(many) < 1.2 * len(few)
    assert json.loads(many)["version"] == 2
    assert json.loads(many)["clusters"]["count"] == 100_000


def test_a_row_without_a_cluster_is_missing(file):
    path = file("actual,predicted,id\n1,1,a\n0,0,\n0,1, a \n1,0,b\n")
    with refused("line 3: the cluster is missing"):
        frames.evaluate(path, cluster="id")
    ev = frames.evaluate(path, cluster="id", missing="drop")
    assert (ev.rows.counted, ev.clusters.count) == (3, 2)


def test_one_cluster_is_worth_about_one_row():
    frame = rows(6).with_columns(id=0)
    assert width(frames.evaluate(frame, **EVERYTHING).metrics["accuracy"]) > 0.7


def test_a_rule_does_not_take_one_bad_cluster_for_evidence():
    frame = pl.DataFrame({"id": np.arange(1000) // 50, "actual": 1})
    frame = frame.with_columns(predicted=(pl.col("id") > 2).cast(int))  # 85% right
    rule = cf.Rule(metric="accuracy", at_least=0.9, decide="significant")
    assert not cf.check(frames.evaluate(frame), [rule])
    assert cf.check(frames.evaluate(frame, cluster="id"), [rule])


def test_a_group_or_a_day_without_a_bad_cluster_may_just_be_lucky():
    cluster, row = np.divmod(np.arange(6000), 10)
    is_lucky = cluster < 30  # with a tenth of the clusters bad, that has a chance of 4%
    wrong = np.where(is_lucky, (row == 0) & (cluster % 3 == 0), cluster % 10 == 0)
    frame = pl.DataFrame({"id": cluster, "site": cluster // 30, "actual": row % 3})
    frame = frame.with_columns(
        predicted=(pl.col("actual") + wrong * 1) % 3, day=(20_000 + pl.col("site")).cast(pl.Date)
    )
    ev = frames.evaluate(frame, cluster="id", time="day")
    assert not ev.shifts
    two = frames.evaluate(frame.with_columns(site=is_lucky), cluster="id", by="site")
    assert not two.disparities[0].clearest
